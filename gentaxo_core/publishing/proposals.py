"""From the loop's numbered findings to proposals with ids, names and evidence."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from gentaxo_core.completion.records import Finding, State
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.taxonomy import Changes, Concept
from gentaxo_core.vectors import Vectors, name_text

SIBLINGS_SHOWN = 3
SIBLINGS_SEARCHED = 500


@dataclass(frozen=True)
class Proposal:
    id: str
    finding: Finding
    parents: list[Concept]
    children: list[Concept]
    siblings: list[Concept]
    """The existing ones with the likest names."""
    other_parents: list[tuple[Concept, float]]
    resembles: Concept | None


class Publication:
    def __init__(self, start: Hierarchy, state: State, vectors: Vectors) -> None:
        self._start, self._state, self._grown, self._vectors = start, state, state.grown(start), vectors
        self._table = vectors([name_text(concept) for concept in start.concepts])
        self._ranked = sorted(enumerate(state.inserted, len(start)), key=lambda pair: -pair[1].confidence)
        free_ids = (key for number in count(1) if (key := f"new-{number}") not in start.numbers)
        self._concepts = list(self._grown.concepts)
        for node, _ in self._ranked:
            self._concepts[node] = replace(self._concepts[node], id=next(free_ids))

    def proposals(self) -> list[Proposal]:
        """Most confident first, each where it stands after the last iteration."""
        return [self._describe(self._concepts[n].id, finding, self._position(n)) for n, finding in self._ranked]

    def runners_up(self) -> list[Proposal]:
        return [self._describe("", finding, finding.position) for finding in self._state.waiting + self._state.refused]

    def changes(self) -> Changes:
        ids = [concept.id for concept in self._concepts]
        before, after = self._start.parents, self._grown.parents
        return Changes(
            tuple(replace(self._concepts[n], parents=tuple(ids[p] for p in after[n])) for n, _ in self._ranked),
            tuple((ids[p], ids[n]) for n, old in enumerate(before) for p in after[n] if p not in old),
            tuple((ids[p], ids[n]) for n, old in enumerate(before) for p in old if p not in after[n]),
        )

    def _position(self, node: int) -> Position:
        return Position(self._grown.parents[node], tuple(self._grown.children[node]))

    def _named(self, nodes: Iterable[int]) -> list[Concept]:
        return [self._concepts[node] for node in nodes]

    def _describe(self, key: str, finding: Finding, position: Position) -> Proposal:
        families = (self._start.children[p][:SIBLINGS_SEARCHED] for p in position.parents if p < len(self._start))
        siblings = sorted({child for family in families for child in family}.difference(position.children))
        if siblings:
            likeness = self._table[siblings] @ self._vectors([name_text(finding.candidate.concept())])[0]
            siblings = [siblings[place] for place in np.argsort(-likeness, kind="stable")[:SIBLINGS_SHOWN]]
        return Proposal(
            key,
            finding,
            self._named(position.parents),
            self._named(position.children),
            self._named(siblings),
            [(self._concepts[node], chance) for node, chance in finding.other_parents if node not in position.parents],
            None if finding.resembles is None else self._concepts[finding.resembles],
        )
