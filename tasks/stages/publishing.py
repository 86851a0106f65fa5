"""The stage that writes a run's files."""

from __future__ import annotations

from collections import Counter

from gentaxo_core.formats import write_completed
from gentaxo_core.settings.taxonomy import TaxonomySettings
from tasks.stage import InputFile, Workspace, stage
from tasks.stages.completing import load_state
from tasks.stages.mining import PHRASES, read_parquet
from tasks.stages.reading import CorpusText, load_hierarchy
from warehouse.mentions import find_passages
from warehouse.store import Outcome, Result

SYNONYM_PASSAGES = 8


@stage(version=1, shown=("*",))
def publish(
    work: Workspace,
    file: InputFile,
    settings: TaxonomySettings,
    taxonomy: Result,
    last_iteration: Result,
    phrases: Result | None,
    text: CorpusText | None,
    summary: dict[str, str],
    notes: list[str],
) -> Outcome:
    from gentaxo_core.publishing.proposals import Publication
    from gentaxo_core.publishing.report import write_report
    from gentaxo_core.publishing.synonyms import restatements, write_synonyms
    from gentaxo_core.publishing.tables import write_proposals
    from gentaxo_core.vectors import Vectors

    start = load_hierarchy(taxonomy)
    publication = Publication(start, load_state(last_iteration), Vectors.load(last_iteration.folder))
    ids = write_completed(file.path, publication.changes(), work.folder, settings)
    proposals, runners_up = publication.proposals(), publication.runners_up()
    write_proposals(work.folder, proposals, runners_up, ids)
    write_report(work.folder / "report.html", proposals, summary, notes)
    suggestions = restatements(start, read_parquet(phrases, PHRASES)) if phrases else []
    asked = [suggestion.concept() for suggestion in suggestions]
    passages = find_passages(text.open(work.store), SYNONYM_PASSAGES, 0, asked) if text else None
    write_synonyms(work.folder / "synonyms.tsv", suggestions, passages)

    origins = Counter(proposal.finding.candidate.origin for proposal in proposals)
    figures = {
        "proposals": len(proposals),
        "expected_right": sum(proposal.finding.confidence for proposal in proposals),
        "runners_up": len(runners_up),
        "synonym_suggestions": len(suggestions),
    }
    return Outcome(figures=figures | {f"proposals_{o}": origins[o] for o in ("given", "extracted", "generated")})
