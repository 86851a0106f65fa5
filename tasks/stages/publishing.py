"""The stage that writes a run's files."""

from __future__ import annotations

from collections import Counter

from gentaxo_core.formats import write_completed
from gentaxo_core.settings.taxonomy import TaxonomySettings
from tasks.stage import Workspace, stage
from tasks.stages.completing import load_state
from tasks.stages.mining import PHRASES, read_parquet
from tasks.stages.reading import CorpusText, kept_file, load_hierarchy
from warehouse.mentions import count_by_year, find_passages
from warehouse.runs import REVIEW
from warehouse.store import Outcome, Result

SYNONYM_PASSAGES = 8


@stage(version=2)
def publish(
    work: Workspace,
    source: Result,
    settings: TaxonomySettings,
    taxonomy: Result,
    last_iteration: Result,
    phrases: Result | None,
    text: CorpusText | None,
    project: str,
    summary: dict[str, str],
    notes: list[str],
    previous: dict[str, str] | None,
) -> Outcome:
    """`previous` has the names of the previous run's proposals, by their keys."""
    from gentaxo_core.publishing.proposals import Publication
    from gentaxo_core.publishing.report import render_report
    from gentaxo_core.publishing.review import Review
    from gentaxo_core.publishing.synonyms import restatements, write_synonyms
    from gentaxo_core.publishing.tables import write_proposals
    from gentaxo_core.vectors import Vectors

    start, state = load_hierarchy(taxonomy), load_state(last_iteration)
    publication = Publication(start, state, Vectors.load(last_iteration.folder))
    ids = write_completed(kept_file(source), publication.changes(), work.folder, settings)
    proposals, runners_up = publication.proposals, publication.runners_up()
    write_proposals(work.folder, proposals, runners_up, ids)
    named = [proposal.finding.candidate.concept() for proposal in proposals]
    entries = publication.entries(
        count_by_year(text.open(work.store), named) if text else [{}] * len(named), previous or ()
    )
    keys = {entry.key for entry in entries}
    dropped = None if previous is None else [name for key, name in previous.items() if key not in keys]
    review = Review(
        project=project,
        summary=summary,
        notes=notes,
        cut_off=state.cut_off or 0,
        concepts=publication.nodes(),
        existing=len(start),
        entries=entries,
        dropped=dropped,
    )
    (work.folder / REVIEW).write_text(review.model_dump_json(), encoding="utf-8")
    (work.folder / "report.html").write_text(render_report(review), encoding="utf-8")
    suggestions = restatements(start, read_parquet(phrases, PHRASES)) if phrases else []
    asked = [suggestion.concept() for suggestion in suggestions]
    passages = find_passages(text.open(work.store), SYNONYM_PASSAGES, 0, asked) if text else None
    write_synonyms(work.folder / "synonyms.tsv", suggestions, passages)

    origins = Counter(proposal.finding.candidate.origin for proposal in proposals)
    figures = {
        "proposals": len(proposals),
        "expected_right": sum(proposal.finding.confidence for proposal in proposals),
        "proposals_new": sum(entry.is_new for entry in entries),
        "proposals_per_1000_concepts": 1000 * len(proposals) / len(start),
        "runners_up": len(runners_up),
        "synonym_suggestions": len(suggestions),
    }
    return Outcome(figures=figures | {f"proposals_{o}": origins[o] for o in ("given", "extracted", "generated")})
