"""Place candidates, and gather all that is known about each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.records import Assessment, Candidate
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.taxoexpan import TaxoExpan
from gentaxo_core.names import variant_key
from gentaxo_core.passages import FindPassages, quotations
from gentaxo_core.placing.children import LEAF
from gentaxo_core.placing.descriptions import Describer, Descriptions
from gentaxo_core.placing.placer import Placement, Placer
from gentaxo_core.placing.scene import anchors_of
from gentaxo_core.taxonomy import Concept

PARENTS_KEPT = 8
QUOTATIONS_KEPT = 3


@dataclass(frozen=True)
class Assessor:
    describer: Describer
    find_passages: FindPassages
    placer: Placer
    taxoexpans: Sequence[TaxoExpan]
    phrases: Phrases | None = None
    places: bool = True
    """If not, every candidate is a generated one, and stays at its own position."""

    def describe(self, concepts: Sequence[Concept]) -> Descriptions:
        return self.describer(concepts, self.find_passages(concepts))

    def assess(self, hierarchy: Hierarchy, known: Descriptions, candidates: Sequence[Candidate]) -> list[Assessment]:
        if not candidates:
            return []
        concepts = [candidate.concept() for candidate in candidates]
        passages = self.find_passages(concepts)
        queries = self.describer(concepts, passages)
        if self.places:
            anchors = anchors_of(hierarchy, known, self.taxoexpans)
            placements = self.placer.place(hierarchy, known, anchors, queries, PARENTS_KEPT)
        else:
            made = [candidate.generation.position for candidate in candidates if candidate.generation]
            placements = [Placement([position.parents[0]], [1.0], [{LEAF: 1.0}], np.zeros(0)) for position in made]
        columns = [
            queries["facts"],
            [placement.evidence for placement in placements],
            [_origin_features(*pair) for pair in zip(candidates, placements, strict=True)],
        ]
        if self.phrases:
            columns.append(self.phrases.numbers[self.phrases.rows([variant_key(c.name) for c in candidates])])
        features = np.hstack(columns, dtype=np.float32)
        documents, verbatim = np.expm1(queries.fact("documents")).round().tolist(), queries.fact("verbatim").tolist()
        quoted = quotations(passages, len(candidates), QUOTATIONS_KEPT)
        return [
            Assessment(
                c,
                self._position(c, p),
                list(zip(p.parents, p.chances, strict=True)),
                int(documents[row]),
                bool(verbatim[row]),
                quoted[row],
                features[row],
            )
            for row, (c, p) in enumerate(zip(candidates, placements, strict=True))
        ]

    def _position(self, candidate: Candidate, placement: Placement) -> Position:
        """Where the placer picks no children at all, a generated name keeps those that it was made from."""
        position = placement.position()
        if candidate.generation and not (self.places and self.placer.child_picker):
            return replace(position, children=candidate.generation.position.children)
        return position


def _origin_features(candidate: Candidate, placement: Placement) -> list[float]:
    options = placement.options[0]
    placed = [candidate.origin == "extracted", options[LEAF], max(options.values())]
    like = candidate.analogy
    placed += [1.0, like.is_part, np.log1p(1000 * like.chance), np.log1p(1000 * like.total)] if like else [0.0] * 4
    if not (made := candidate.generation):
        return [*placed, *[0.0] * 9]
    children = made.position.children
    return [
        *placed,
        1.0,
        np.log1p(1000 * made.probability),
        np.log1p(1000 * made.total),
        np.log1p(made.positions),
        made.validity,
        np.log1p(len(children)),
        made.position.parents[0] == placement.parents[0],
        made.position.parents[0] in placement.parents,
        sum(options.get(child, 0) for child in children or [LEAF]) / max(1, len(children)),
    ]
