"""The stages of the GenTaxo++ loop: the rehearsal that calibrates it, and its iterations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.outlook import Outlook
from gentaxo_core.completion.records import Assessment, Candidate, State
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import variant_key
from gentaxo_core.settings.completion import CandidateSettings, LoopSettings
from tasks.stage import Workspace, stage
from tasks.stages.mining import PHRASES, read_parquet
from tasks.stages.placing import Placing, load_descriptions
from tasks.stages.reading import CorpusText, load_given, load_hierarchy, load_taxonomy
from tasks.stages.training import HeldOut
from warehouse.mentions import find_verbatim
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.placing.descriptions import Descriptions

STATE, OUTLOOK = TypeAdapter(State), TypeAdapter(Outlook)


@dataclass(frozen=True)
class Generating:
    generator: Result | None
    settings: CandidateSettings
    device: str

    def candidates(
        self, hierarchy: Hierarchy, known: Descriptions, lexicon: Lexicon, parents: Iterable[int]
    ) -> list[Candidate]:
        from gentaxo_core.completion.candidates import generate_candidates
        from gentaxo_core.models.generator import Generator

        if not self.generator:
            return []
        generator, conventions = Generator.load(self.generator.folder, self.device), Conventions(hierarchy.member_names)
        return generate_candidates(generator, hierarchy, known, parents, lexicon, conventions, self.settings)


@stage(version=1)
def rank_phrases(work: Workspace, held_out: HeldOut, phrases: Result, rehearsal: bool) -> Outcome:
    """For a rehearsal, the held-out concepts are unknown."""
    from gentaxo_core.completion.extraction import Phrases

    hierarchy = held_out.folds[0].reduced if rehearsal else load_hierarchy(held_out.taxonomy)
    ranked = Phrases(read_parquet(phrases, PHRASES)).ranked(hierarchy, held_out.seed)
    pq.write_table(ranked.table, work.folder / PHRASES, compression="zstd")
    return Outcome()


@stage(version=1, shown=("judge-*.json",))
def rehearse(
    work: Workspace, placing: Placing, generating: Generating, ranked: Result | None, vectors: Result
) -> Outcome:
    """Find candidates with a fifth of the concepts held out, and learn which candidates are concepts."""
    from gentaxo_core.completion.candidates import pool
    from gentaxo_core.completion.extraction import Phrases
    from gentaxo_core.completion.judge import Judge

    fold, known = placing.held_out.folds[0], load_descriptions(placing.described)
    phrases = Phrases(read_parquet(ranked, PHRASES)) if ranked else None
    assessor = placing.assessor(work.store, vectors)
    assessor = replace(assessor, taxoexpans=assessor.taxoexpans[:1], phrases=phrases)
    lexicon = Lexicon(fold.reduced, load_taxonomy(placing.held_out.taxonomy).retired_names)
    extracted = phrases.candidates(fold.reduced, lexicon, generating.settings.max_extracted) if phrases else []
    candidates = pool(extracted, generating.candidates(fold.reduced, known, lexicon, fold.reduced.members))
    assessments = assessor.assess(fold.reduced, known, candidates)
    judge = Judge.fit(fold, assessments, known.fact("verbatim") > 0, placing.held_out.seed)
    judge.save(work.folder)
    assessor.describer.vectors.save(work.folder)
    held = judge.rehearsal.held
    found = Counter(candidate.origin for candidate, is_held in zip(candidates, held, strict=True) if is_held)
    recalls = {f"{origin}_recall": found[origin] / len(fold.held) for origin in ("extracted", "generated")}
    return Outcome(figures={"held_out": len(fold.held), "candidates": len(candidates), **recalls})


@stage(version=1, shown=("*",))
def estimate_missing(
    work: Workspace,
    taxonomy: Result,
    rehearsed: Result,
    given: Result | None,
    text: CorpusText | None,
    share: float | None,
) -> Outcome:
    from gentaxo_core.completion.judge import Judge

    lexicon = Lexicon(load_hierarchy(taxonomy))
    offered = list({key: c for c in load_given(given) if lexicon.is_new(key := variant_key(c.name))}.values())
    verbatim = find_verbatim(text.open(work.store), offered) if text else np.zeros(len(offered), bool)
    missing = None if share is None else share * taxonomy.figures["concepts"]
    outlook = Judge.load(rehearsed.folder).rehearsal.outlook(verbatim, missing)
    (work.folder / "outlook.json").write_bytes(OUTLOOK.dump_json(outlook))
    return Outcome(figures={"missing_besides_given": outlook.expected})


@stage(version=1)
def iteration(
    work: Workspace,
    placing: Placing,
    generating: Generating,
    ranked: Result | None,
    rehearsed: Result,
    estimated: Result,
    given: Result | None,
    previous: Result | None,
    settings: LoopSettings,
) -> Outcome:
    from gentaxo_core.completion import loop
    from gentaxo_core.completion.extraction import Phrases
    from gentaxo_core.completion.judge import Judge

    start, judge = load_hierarchy(placing.held_out.taxonomy), Judge.load(rehearsed.folder)
    lexicon = Lexicon(start, load_taxonomy(placing.held_out.taxonomy).retired_names)
    phrases = Phrases(read_parquet(ranked, PHRASES)) if ranked else None
    assessor = replace(placing.assessor(work.store, previous or rehearsed), phrases=phrases)
    offered = [Candidate(concept.name, "given", concept.definition) for concept in load_given(given)]
    outlook = OUTLOOK.validate_json((estimated.folder / "outlook.json").read_bytes())
    if previous:
        state = load_state(previous)
    else:
        extracted = phrases.candidates(start, lexicon, generating.settings.max_extracted) if phrases else []
        state = loop.start_state(offered, extracted, lexicon, outlook.expected)
    known = load_descriptions(placing.described)
    if state.inserted:
        known += assessor.describe([finding.candidate.concept() for finding in state.inserted])

    def assess(hierarchy: Hierarchy, candidates: Sequence[Candidate]) -> list[Assessment]:
        return assessor.assess(hierarchy, known, candidates)

    steps = loop.Steps(
        lambda hierarchy, parents: generating.candidates(hierarchy, known, lexicon, parents),
        assess,
        lambda assessments: judge(assessments, outlook),
    )
    state = loop.iterate(start, lexicon, state, steps, settings)
    (work.folder / "state.json").write_bytes(STATE.dump_json(state))
    assessor.describer.vectors.save(work.folder)
    added = [finding for finding in state.inserted if finding.iteration == state.iteration]
    origins = Counter(finding.candidate.origin for finding in added)
    figures = {"inserted": len(added), "expected_right": sum(finding.confidence for finding in added)}
    figures |= {"cut_off": state.cut_off or 0, "expected_missing": state.expected_missing}
    return Outcome(figures=figures | {f"inserted_{origin}": count for origin, count in origins.items()})


def load_state(result: Result) -> State:
    return STATE.validate_json((result.folder / "state.json").read_bytes())
