"""Whole positions with calibrated chances, from any ranker of parents."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit, log_softmax

from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.training import save_weights
from gentaxo_core.placing.children import LEAF, child_options
from gentaxo_core.placing.descriptions import Descriptions
from gentaxo_core.placing.network import RankingNetwork
from gentaxo_core.placing.rankers import Ranker, Ranking, Reranker, rank_by_taxoexpan
from gentaxo_core.placing.regions import Region, regions
from gentaxo_core.placing.scene import Compared, best
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.scorer import Scorer

SECOND_PARENT_CHANCE = 0.45
CHILD_CHANCE = 0.4
SCORERS = ("calibration", "child_picker")
NETWORK = "reranker.safetensors"


@dataclass(frozen=True)
class Placement:
    parents: list[int]
    """Best first."""
    chances: list[float]
    """For each, the chance that it is a true parent."""
    options: list[dict[int, float]]
    """For each of the first few parents, the chance of each child that might move, and of LEAF, given that parent."""
    evidence: Floats
    """The ranker's features of the first parent, and its share of the ranker's belief."""

    def position(self) -> Position:
        others = [
            p for p, chance in zip(self.parents[1:], self.chances[1:], strict=True) if chance > SECOND_PARENT_CHANCE
        ]
        options = self.options[0]
        ranked = sorted((child for child in options if child != LEAF), key=lambda child: -options[child])
        is_inner = ranked and options[ranked[0]] > options[LEAF]
        children = [ranked[0], *(child for child in ranked[1:] if options[child] > CHILD_CHANCE)] if is_inner else []
        return Position((self.parents[0], *others), tuple(children))

    def pairs(self) -> list[tuple[int, int, float]]:
        """(parent, child or LEAF, chance), best first."""
        guesses = [*self.options, *[{LEAF: 0.5}] * (len(self.parents) - len(self.options))]
        found = zip(self.parents, self.chances, guesses, strict=True)
        pairs = [
            (parent, child, chance * share) for parent, chance, options in found for child, share in options.items()
        ]
        return sorted(pairs, key=lambda pair: -pair[2])


def shortlist(ranking: Ranking, top: int) -> tuple[Ints, Floats]:
    """The columns of the best parents (queries, top), and what calibration reads (queries, top, features)."""
    columns = best(ranking.scores, top)
    beliefs = np.take_along_axis(log_softmax(ranking.scores, axis=1), columns, 1).clip(-12, -1e-3)
    odds = beliefs - np.log(-np.expm1(beliefs))
    scores = np.take_along_axis(ranking.scores, columns, 1)
    return columns, np.stack([odds, beliefs, np.exp(beliefs), scores], axis=-1)


@dataclass(frozen=True)
class Placer:
    comparisons: list[str]
    candidates: int
    calibration: Scorer
    reranker: RankingNetwork | None = None
    """Without it, TaxoExpan alone ranks the parents."""
    child_picker: Scorer | None = None
    """Without it, every concept is attached as a leaf."""

    @property
    def ranker(self) -> Ranker:
        return Reranker(self.reranker) if self.reranker else rank_by_taxoexpan

    def place(
        self,
        hierarchy: Hierarchy,
        known: Descriptions,
        anchors: Floats,
        queries: Descriptions,
        top: int,
        with_children: int = 1,
    ) -> list[Placement]:
        """The `top` parents of each query, and the options for children under the first `with_children` of them."""
        placed: dict[int, Placement] = {}
        for region in regions(hierarchy, known, anchors, self.comparisons, queries["text"]):
            chunks, count = region.scene.compare(queries.take(region.rows)), len(region.rows) / region.scene.chunk_size
            found = (
                placement
                for compared in progress(chunks, "Placing", math.ceil(count))
                for placement in self._place(region, compared, top, with_children)
            )
            placed.update(zip(region.rows.tolist(), found, strict=True))
        return [placed[row] for row in range(len(queries))]

    def _place(self, region: Region, compared: Compared, top: int, with_children: int) -> Iterator[Placement]:
        ranking = self.ranker(region.scene, compared, max(top, self.candidates))
        columns, beliefs = shortlist(ranking, top)
        rows, parents = np.arange(len(columns)), np.take_along_axis(ranking.parents, columns, 1)
        chances = np.minimum.accumulate(expit(self.calibration(beliefs)), axis=1)
        evidence = np.concatenate([ranking.evidence[rows, columns[:, 0]], beliefs[:, 0]], axis=1, dtype=np.float32)
        first = parents[:, :with_children]
        options = [{LEAF: 1.0}] * first.size
        if self.child_picker:
            offered, features = child_options(region.scene, compared, rows.repeat(first.shape[1]), first.ravel())
            pairs = region.outside(offered.values), expit(self.child_picker(features))
            options = [
                dict(zip(children.tolist(), shares.tolist(), strict=True)) if len(children) > 1 else {LEAF: 1.0}
                for children, shares in zip(*(np.split(side, offered.offsets[1:-1]) for side in pairs), strict=True)
            ]
        for row, start in enumerate(range(0, first.size, first.shape[1])):
            own = options[start : start + first.shape[1]]
            yield Placement(region.outside(parents[row]).tolist(), chances[row].tolist(), own, evidence[row])

    def save(self, folder: Path) -> None:
        (folder / "placer.json").write_text(json.dumps([self.comparisons, self.candidates]), encoding="utf-8")
        for name in SCORERS:
            if scorer := getattr(self, name):
                scorer.save(folder / f"{name}.json")
        if self.reranker:
            save_weights(self.reranker, folder / NETWORK)

    @classmethod
    def load(cls, folder: Path) -> Placer:
        comparisons, candidates = json.loads((folder / "placer.json").read_bytes())
        scorers = {name: Scorer.load(path) for name in SCORERS if (path := folder / f"{name}.json").exists()}
        reranker = RankingNetwork.load(folder / NETWORK) if (folder / NETWORK).exists() else None
        return cls(comparisons, candidates, reranker=reranker, **scorers)
