"""The stages of the GenTaxo++ loop: the rehearsal that calibrates it, and its iterations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.outlook import Outlook
from gentaxo_core.completion.records import Candidate, State
from gentaxo_core.completion.survey import Survey
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import variant_key
from gentaxo_core.settings.completion import CandidateSettings
from tasks.stage import Workspace, stage
from tasks.stages.mining import PHRASES, read_parquet
from tasks.stages.placing import Placing, load_descriptions
from tasks.stages.reading import CorpusText, load_given, load_hierarchy, load_taxonomy, save_given
from tasks.stages.training import HeldOut
from warehouse.mentions import find_verbatim
from warehouse.store import Outcome, Result

if TYPE_CHECKING:
    from gentaxo_core.completion.extraction import Phrases
    from gentaxo_core.placing.descriptions import Descriptions

STATE, OUTLOOK = TypeAdapter(State), TypeAdapter(Outlook)
ANALOGIES = "analogies.json"


@dataclass(frozen=True)
class Generating:
    generator: Result | None
    analogies: Result | None
    settings: CandidateSettings
    device: str

    def candidates(
        self, hierarchy: Hierarchy, known: Descriptions, lexicon: Lexicon, parents: Sequence[int]
    ) -> list[Candidate]:
        """Names for the positions under those concepts, and names that are modelled on theirs."""
        from gentaxo_core.completion.analogies import find_analogies
        from gentaxo_core.completion.candidates import generate_candidates
        from gentaxo_core.models.generator import Generator
        from gentaxo_core.scorer import Scorer

        if not self.generator:
            return []
        generator, conventions = Generator.load(self.generator.folder, self.device), Conventions(hierarchy.member_names)
        found = generate_candidates(generator, hierarchy, known, parents, lexicon, conventions, self.settings)
        if not self.analogies or ANALOGIES not in self.analogies.sizes:
            return found
        scorer, models = Scorer.load(self.analogies.folder / ANALOGIES), {hierarchy.names[node] for node in parents}
        analogies = find_analogies(scorer, hierarchy, lexicon, self.settings.max_analogies)
        return [candidate for candidate in analogies if candidate.analogy and candidate.analogy.model in models] + found


@stage(version=1, shown=(ANALOGIES,))
def learn_analogies(work: Workspace, held_out: HeldOut) -> Outcome:
    from gentaxo_core.completion.analogies import train_analogies

    scorer, recall = train_analogies(held_out.folds[1:], held_out.seed)
    if scorer:
        scorer.save(work.folder / ANALOGIES)
    return Outcome(figures={"validation_recall": recall})


@stage(version=1)
def rank_phrases(work: Workspace, held_out: HeldOut, phrases: Result, rehearsal: bool) -> Outcome:
    """For a rehearsal, the held-out concepts are unknown."""
    from gentaxo_core.completion.extraction import Phrases

    ranked = Phrases(read_parquet(phrases, PHRASES)).ranked(held_out.hierarchy(rehearsal), held_out.seed)
    pq.write_table(ranked.table, work.folder / PHRASES, compression="zstd")
    return Outcome()


@stage(version=4)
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


@stage(version=3, shown=("judge-*.json",))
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
def waiting_given(work: Workspace, last_iteration: Result, more: Result | None) -> Outcome:
    """The concepts that an earlier run was given, and some more."""
    state = load_state(last_iteration)
    earlier = [f.candidate.concept() for f in (*state.inserted, *state.waiting) if f.candidate.origin == "given"]
    return save_given([*earlier, *load_given(more)], work.folder)


def load_lexicon(held_out: HeldOut, hierarchy: Hierarchy) -> Lexicon:
    return Lexicon(hierarchy, load_taxonomy(held_out.taxonomy).retired_names)


def load_phrases(ranked: Result | None) -> Phrases | None:
    from gentaxo_core.completion.extraction import Phrases

    return Phrases(read_parquet(ranked, PHRASES)) if ranked else None


def load_state(result: Result) -> State:
    return STATE.validate_json((result.folder / "state.json").read_bytes())
