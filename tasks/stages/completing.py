"""The stages of the GenTaxo++ loop: the rehearsal that calibrates it, and its iterations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.outlook import Outlook
from gentaxo_core.completion.records import Assessment, Candidate, State
from gentaxo_core.completion.survey import Survey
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
    from gentaxo_core.completion.extraction import Phrases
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

    ranked = Phrases(read_parquet(phrases, PHRASES)).ranked(held_out.hierarchy(rehearsal), held_out.seed)
    pq.write_table(ranked.table, work.folder / PHRASES, compression="zstd")
    return Outcome()


@stage(version=2)
def survey_names(
    work: Workspace, placing: Placing, generating: Generating, ranked: Result | None, vectors: Result, rehearsal: bool
) -> Outcome:
    """Extract, generate and place. A rehearsal does so with a fifth of the concepts held out."""
    from gentaxo_core.completion.candidates import pool

    hierarchy, known = placing.held_out.hierarchy(rehearsal), load_descriptions(placing.described)
    phrases, lexicon = load_phrases(ranked), load_lexicon(placing.held_out, hierarchy)
    assessor = replace(placing.assessor(work.store, vectors), phrases=phrases, places=generating.settings.extraction)
    if rehearsal:
        assessor = replace(assessor, taxoexpans=assessor.taxoexpans[:1])
    most = generating.settings.max_extracted if assessor.places else 0
    extracted = phrases.candidates(hierarchy, lexicon, most) if phrases and most else []
    generated = generating.candidates(hierarchy, known, lexicon, hierarchy.members)
    Survey(extracted, generated, assessor.assess(hierarchy, known, pool(extracted, generated))).save(work.folder)
    assessor.describer.vectors.save(work.folder)
    return Outcome(figures={"extracted": len(extracted), "generated": len(generated)})


@stage(version=2, shown=("judge-*.json",))
def rehearse(work: Workspace, placing: Placing, survey: Result, placed: bool) -> Outcome:
    """Learn which of a rehearsal's candidates are concepts."""
    from gentaxo_core.completion.judge import Judge

    fold, assessments = placing.held_out.folds[0], Survey.load(survey.folder).assessments
    verbatim = load_descriptions(placing.described).fact("verbatim") > 0
    judge = Judge.fit(fold, assessments, verbatim, placed, placing.held_out.seed)
    judge.save(work.folder)
    found = Counter(assessment.candidate.origin for assessment in compress(assessments, judge.rehearsal.held))
    recalls = {f"{origin}_recall": found[origin] / len(fold.held) for origin in ("extracted", "generated")}
    return Outcome(figures={"held_out": len(fold.held), "candidates": len(assessments), **recalls})


@stage(version=2, shown=("*",))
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
    survey: Result,
    rehearsed: Result,
    estimated: Result,
    given: Result | None,
    previous: Result | None,
    settings: LoopSettings,
) -> Outcome:
    from gentaxo_core.completion import loop
    from gentaxo_core.completion.judge import Judge

    start, judge = load_hierarchy(placing.held_out.taxonomy), Judge.load(rehearsed.folder)
    lexicon = load_lexicon(placing.held_out, start)
    assessor = placing.assessor(work.store, previous or survey)
    assessor = replace(assessor, phrases=load_phrases(ranked), places=generating.settings.extraction)
    outlook = OUTLOOK.validate_json((estimated.folder / "outlook.json").read_bytes())
    surveyed = Survey([], [], []) if previous else Survey.load(survey.folder)
    if previous:
        state = load_state(previous)
    else:
        offered = [Candidate(concept.name, "given", concept.definition) for concept in load_given(given)]
        state = loop.start_state(offered, surveyed.extracted, lexicon, outlook.expected)
    known = load_descriptions(placing.described)
    if state.inserted:
        known += assessor.describe([finding.candidate.concept() for finding in state.inserted])

    def generate(hierarchy: Hierarchy, parents: Iterable[int]) -> list[Candidate]:
        return generating.candidates(hierarchy, known, lexicon, parents) if previous else surveyed.generated

    def assess(hierarchy: Hierarchy, candidates: Sequence[Candidate]) -> list[Assessment]:
        return surveyed.assess(candidates, partial(assessor.assess, hierarchy, known))

    steps = loop.Steps(generate, assess, lambda assessments: judge(assessments, outlook))
    state = loop.iterate(start, lexicon, state, steps, settings)
    (work.folder / "state.json").write_bytes(STATE.dump_json(state))
    assessor.describer.vectors.save(work.folder)
    added = [finding for finding in state.inserted if finding.iteration == state.iteration]
    origins = Counter(finding.candidate.origin for finding in added)
    figures = {"inserted": len(added), "expected_right": sum(finding.confidence for finding in added)}
    figures |= {"cut_off": state.cut_off or 0, "expected_missing": state.expected_missing}
    return Outcome(figures=figures | {f"inserted_{origin}": count for origin, count in origins.items()})


def load_lexicon(held_out: HeldOut, hierarchy: Hierarchy) -> Lexicon:
    return Lexicon(hierarchy, load_taxonomy(held_out.taxonomy).retired_names)


def load_phrases(ranked: Result | None) -> Phrases | None:
    from gentaxo_core.completion.extraction import Phrases

    return Phrases(read_parquet(ranked, PHRASES)) if ranked else None


def load_state(result: Result) -> State:
    return STATE.validate_json((result.folder / "state.json").read_bytes())
