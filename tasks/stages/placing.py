"""Stages that train the placer, and what loads it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from safetensors.numpy import load_file, save_file

from gentaxo_core.passages import no_passages
from gentaxo_core.settings.completion import MiningSettings, PlacerSettings
from gentaxo_core.taxonomy import Concept
from tasks.stage import Workspace, stage
from tasks.stages.mining import PASSAGES, read_parquet
from tasks.stages.reading import CorpusText, load_hierarchy
from tasks.stages.training import HeldOut, load_taxoexpans
from warehouse.mentions import find_passages
from warehouse.store import Outcome, Result, Store

if TYPE_CHECKING:
    from gentaxo_core.completion.assessment import Assessor
    from gentaxo_core.placing.descriptions import Descriptions

PARENTS_WITH_CHILDREN = 5
DESCRIPTIONS, RARITY, ANCHORS = "descriptions.safetensors", "rarity.safetensors", "anchors.safetensors"


@stage(version=1)
def describe_concepts(work: Workspace, taxonomy: Result, vectors: Result, mined: Result | None) -> Outcome:
    from gentaxo_core.placing.descriptions import Describer
    from gentaxo_core.vectors import Vectors

    describer, concepts = Describer(Vectors.load(vectors.folder), {}), load_hierarchy(taxonomy).concepts
    passages = read_parquet(mined, PASSAGES) if mined else no_passages(concepts)
    describer(concepts, passages).save(work.folder / DESCRIPTIONS)
    save_file(describer.rarity, work.folder / RARITY)
    return Outcome()


@stage(version=4, shown=("*.json", "reranker.*"))
def train_placer(
    work: Workspace, held_out: HeldOut, described: Result, taxoexpan: Result, settings: PlacerSettings, device: str
) -> Outcome:
    from gentaxo_core.placing import training
    from gentaxo_core.placing.scene import anchors_of

    models = load_taxoexpans(taxoexpan.folder, device)
    folds, known = held_out.folds[: len(models)], load_descriptions(described)
    placer, figures = training.train_placer(folds, models, known, settings, held_out.seed)
    placer.save(work.folder)
    save_file({"anchors": anchors_of(load_hierarchy(held_out.taxonomy), known, models)}, work.folder / ANCHORS)
    return Outcome(figures={f"validation_{name}": value for name, value in figures.items()})


def load_descriptions(described: Result) -> Descriptions:
    from gentaxo_core.placing.descriptions import Descriptions

    return Descriptions.load(described.folder / DESCRIPTIONS)


@dataclass(frozen=True)
class Placing:
    """All that places a new name."""

    held_out: HeldOut
    described: Result
    taxoexpan: Result
    placer: Result
    text: CorpusText | None
    mining: MiningSettings
    device: str

    def assessor(self, store: Store, vectors: Result) -> Assessor:
        """`vectors` is any result that stored the vectors met so far."""
        from gentaxo_core.completion.assessment import Assessor
        from gentaxo_core.placing.descriptions import Describer
        from gentaxo_core.placing.placer import Placer
        from gentaxo_core.vectors import Vectors

        most, seed = self.mining.sentences_per_concept, self.held_out.seed
        return Assessor(
            Describer(Vectors.load(vectors.folder, self.device), load_file(self.described.folder / RARITY)),
            partial(find_passages, self.text.open(store), most, seed) if self.text else no_passages,
            Placer.load(self.placer.folder),
            load_taxoexpans(self.taxoexpan.folder, self.device),
        )

    def pairs(
        self, store: Store, vectors: Result, concepts: Sequence[Concept], top: int
    ) -> list[list[tuple[Concept, Concept, float]]]:
        """Each concept's best (parent, child, chance). A leaf's child has an empty id and name."""
        from gentaxo_core.placing.children import LEAF

        hierarchy, assessor = load_hierarchy(self.held_out.taxonomy), self.assessor(store, vectors)
        known, queries = load_descriptions(self.described), assessor.describe(concepts)
        anchors = load_file(self.placer.folder / ANCHORS)["anchors"]
        placements = assessor.placer.place(hierarchy, known, anchors, queries, top, PARENTS_WITH_CHILDREN)
        named = dict(enumerate(hierarchy.concepts)) | {LEAF: Concept("", "")}
        return [[(named[p], named[c], chance) for p, c, chance in placed.pairs()[:top]] for placed in placements]
