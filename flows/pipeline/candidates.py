"""The stages that find candidate names and learn to judge them, for real and in a rehearsal on a held-out fold."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from flows.pipeline.inputs import pinned
from flows.pipeline.models import Models
from gentaxo_core.folds import FEWEST_PLACED_CONCEPTS
from gentaxo_core.relevance.core import find_domain
from gentaxo_core.requests import read_terms
from tasks.stage import Call, InputFile
from tasks.stages import (
    completing,
    naming,
    reading,
    relevance,
    training,
)
from tasks.stages.naming import Naming
from warehouse.store import Result


class Candidates(Models):
    def _run_for(self, rehearsal: bool, call: Call) -> Result:
        return self.run(replace(call, title=f"{call.title} for the rehearsal") if rehearsal else call)

    def _ranked(self, rehearsal: bool) -> Result | None:
        if not self.phrases:
            return None
        call = completing.rank_phrases(held_out=self.held_out, phrases=self.phrases, rehearsal=rehearsal)
        return self._run_for(rehearsal, call)

    def _surveyed(self, rehearsal: bool) -> Result:
        call = completing.survey_names(
            generating=self.generating,
            placing=self.placing,
            ranked=self.rehearsal_ranked if rehearsal else self.ranked,
            vectors=self.vectors if rehearsal else self.rehearsal_survey,
            rehearsal=rehearsal,
        )
        return self._run_for(rehearsal, call)

    @pinned
    def ranked(self) -> Result | None:
        return self._ranked(rehearsal=False)

    @pinned
    def rehearsal_ranked(self) -> Result | None:
        return self._ranked(rehearsal=True)

    @pinned
    def survey(self) -> Result:
        return self._surveyed(rehearsal=False)

    @pinned
    def rehearsal_survey(self) -> Result:
        return self._surveyed(rehearsal=True)

    def core_terms(self, table: InputFile | None = None) -> Result:
        """The described terms that relevance is learned from. They need no large taxonomy."""
        held_out, background = training.HeldOut(self.taxonomy, self.settings.seed), None
        if self.text and sum(map(bool, reading.load_hierarchy(self.taxonomy).parents)) >= FEWEST_PLACED_CONCEPTS:
            assert self.ranked
            limits = self.settings.candidates.max_extracted, self.settings.relevance.background
            background = relevance.Background(self.ranked, self.text, *limits)
        return self.run(relevance.gather_core(held_out=held_out, source=table or self.mined, background=background))

    @pinned
    def field_relevance(self) -> Result | None:
        if not self.settings.relevance.enabled or not self.text:
            return None
        if not relevance.has_negatives(core := self.core_terms()):
            return None
        return self.run(
            relevance.learn_relevance(
                held_out=self.held_out,
                core=core,
                domain=None,
                examples=[],
                vectors=self.survey,
                survey=self.survey,
                settings=self.settings.relevance,
            )
        )

    @pinned
    def focus_relevance(self) -> Result | None:
        """To the domain or the examples' topic. A branch too small to learn from is still kept to."""
        domain, examples = self.settings.focus.domain, self.job.fetch(self.settings.focus.examples)
        if not examples and not (domain and self.settings.relevance.enabled):
            return None
        core, hierarchy = self.core_terms(), reading.load_hierarchy(self.taxonomy)
        if domain and not examples and not relevance.can_learn(core, hierarchy, find_domain(hierarchy, domain)):
            self.tell("The domain has too few concepts inside or outside it, so relevance is to the whole taxonomy.")
            return None
        call = relevance.learn_relevance(
            held_out=self.held_out,
            core=core,
            domain=domain,
            examples=read_terms(examples) if examples else [],
            vectors=self.vectors,
            survey=None,
            settings=self.settings.relevance,
        )
        return self.run(replace(call, title=f"{call.title} for the domain"))

    @pinned
    def rehearsed(self) -> Result:
        return self.run(
            completing.rehearse(
                survey=self.rehearsal_survey,
                placing=self.placing,
                placed=self.settings.candidates.extraction,
            )
        )

    @cached_property
    def naming(self) -> Naming:
        return Naming(self.held_out, self.generator, self.vectors, self.device)

    @cached_property
    def pooled_naming(self) -> Naming:
        return replace(self.naming, abstractor=self.abstractor)

    @pinned
    def namer(self) -> Result | None:
        if not self.settings.naming.pooled:
            return None
        return self.run(
            naming.train_namer(
                naming=self.pooled_naming,
                crafted=self.run(naming.learn_craft(held_out=self.held_out, phrases=self.phrases)),
                rehearsed=self.rehearsed,
                ranked=self.rehearsal_ranked,
                rehearsal=self.rehearsal_survey,
                real=self.survey,
            )
        )
