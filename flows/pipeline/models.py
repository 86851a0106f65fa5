"""The stages that train on the taxonomy."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, partial

from flows.pipeline.inputs import Inputs, pinned
from gentaxo_core.folds import folds_for
from gentaxo_core.pretrained import folder_digests
from tasks.stage import Call
from tasks.stages import (
    completing,
    placing,
    reading,
    training,
)
from warehouse.store import Result


class Models(Inputs):
    def _train(self, name: str, call: Call) -> Result:
        elsewhere = partial(self.trainer, self.job, self.pins, name) if self.trainer else None
        return self.run(replace(call, elsewhere=elsewhere))

    @pinned
    def vectors(self) -> Result:
        taxonomy = self.held_out.taxonomy
        settings = self.settings.vectors.for_size(taxonomy.figures["concepts"])
        files = folder_digests(settings.model)
        return self.run(training.encode_concepts(taxonomy=taxonomy, settings=settings, files=files, device=self.device))

    @pinned
    def pretrained(self) -> Result | None:
        if not self.mined or not self.settings.pretraining.enabled:
            return None
        return self._train(
            "pretrained",
            training.pretrain_mct(
                held_out=self.held_out,
                mined=self.mined,
                encoder=self.settings.encoder,
                settings=self.settings.pretraining,
                device=self.device,
            ),
        )

    @pinned
    def generator(self) -> Result:
        return self._train(
            "generator",
            training.train_gentaxo(
                held_out=self.held_out,
                subgraphs=self.run(training.build_subgraphs(held_out=self.held_out, settings=self.settings.contexts)),
                vectors=self.vectors,
                pretrained=self.pretrained,
                encoder=self.settings.encoder,
                settings=self.settings.generator,
                device=self.device,
            ),
        )

    @pinned
    def abstractor(self) -> Result | None:
        if not (settings := self.settings.abstractor).enabled:
            return None
        files = folder_digests(settings.model)
        return self.run(
            training.tune_abstractor(held_out=self.held_out, settings=settings, files=files, device=self.device)
        )

    @pinned
    def taxoexpan(self) -> Result:
        placer, settings, held_out = self.settings.placer, self.settings.taxoexpan, self.held_out
        folds = folds_for(reading.load_hierarchy(self.taxonomy), placer.examples if placer.method == "reranker" else 0)
        nets = self.run(training.build_ego_nets(held_out=held_out, folds=folds, children=settings.children))
        return self._train(
            "taxoexpan",
            training.train_taxoexpan(
                held_out=held_out, ego_nets=nets, vectors=self.vectors, settings=settings, device=self.device
            ),
        )

    @pinned
    def described(self) -> Result:
        return self.run(placing.describe_concepts(taxonomy=self.taxonomy, vectors=self.vectors, mined=self.mined))

    @pinned
    def placer(self) -> Result:
        return self.run(
            placing.train_placer(
                held_out=self.held_out,
                described=self.described,
                taxoexpan=self.taxoexpan,
                settings=self.settings.placer,
                device=self.device,
            )
        )

    @cached_property
    def placing(self) -> placing.Placing:
        models = self.described, self.taxoexpan, self.placer
        return placing.Placing(self.held_out, *models, self.text, self.settings.mining, self.device)

    @pinned
    def analogies(self) -> Result | None:
        settings = self.settings.candidates
        wanted = settings.generation and settings.extraction and settings.max_analogies
        return self.run(completing.learn_analogies(held_out=self.held_out)) if wanted else None

    @cached_property
    def generating(self) -> completing.Generating:
        settings = self.settings.candidates
        return completing.Generating(
            self.generator if settings.generation else None, self.analogies, settings, self.device
        )
