"""From the loop's numbered findings to proposals with ids, names and evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gentaxo_core.completion.records import Finding, State
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import variant_key
from gentaxo_core.publishing.review import Entry, Node, key_of
from gentaxo_core.taxonomy import Changes, Concept
from gentaxo_core.vectors import Vectors, name_text

SIBLINGS_SHOWN = 3
SIBLINGS_SEARCHED = 500
LEAST_SHOWN_CHANCE = 0.02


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
        added = sorted(enumerate(state.inserted, len(start)), key=lambda pair: -pair[1].confidence)
        self._ranked = [(node, finding) for node, finding in added if finding.candidate.origin != "accepted"]
        self._concepts = list(self._grown.concepts)
        for prefix, group in {"accepted": added, "new": self._ranked}.items():
            free_ids = start.free_ids(prefix)
            for node, _ in group:
                self._concepts[node] = replace(self._concepts[node], id=next(free_ids))

    @cached_property
    def proposals(self) -> list[Proposal]:
        """Most confident first, each where it stands after the last iteration."""
        return [self._describe(self._concepts[n].id, finding, self._position(n)) for n, finding in self._ranked]

    def runners_up(self) -> list[Proposal]:
        return [self._describe("", finding, finding.position) for finding in self._state.waiting + self._state.refused]

    def changes(self) -> Changes:
        return Hierarchy(self._concepts, self._grown.parents).changes_from(self._start)

    def nodes(self) -> list[Node]:
        return [Node(c.id, c.name, parents) for c, parents in zip(self._concepts, self._grown.parents, strict=True)]

    def entries(self, years: Sequence[dict[int, int]], earlier_keys: Container[str]) -> list[Entry]:
        numbers = {concept.id: node for node, concept in enumerate(self._concepts)}
        uses, entries = Counter(variant_key(p.finding.candidate.name) for p in self.proposals), []
        for proposal, by_year in zip(self.proposals, years, strict=True):
            finding, candidate = proposal.finding, proposal.finding.candidate
            sense = (candidate.definition or candidate.name) if uses[variant_key(candidate.name)] > 1 else ""
            entries.append(
                Entry(
                    node=numbers[proposal.id],
                    key=(key := key_of(candidate.name, sense)),
                    sense=sense,
                    origin=candidate.origin,
                    iteration=finding.iteration,
                    confidence=round(finding.confidence, 4),
                    relevance=finding.relevance and round(finding.relevance, 4),
                    definition=candidate.definition,
                    documents=finding.documents,
                    years=by_year,
                    quotations=[(q.document_id, q.before, q.term, q.after) for q in finding.quotations],
                    siblings=[numbers[sibling.id] for sibling in proposal.siblings],
                    other_parents=[
                        (numbers[p.id], round(chance, 3))
                        for p, chance in proposal.other_parents
                        if chance >= LEAST_SHOWN_CHANCE and p not in proposal.children
                    ],
                    resembles=finding.resembles,
                    modelled_on=candidate.analogy.model
                    if candidate.analogy and candidate.origin == "generated"
                    else "",
                    is_new=key not in earlier_keys,
                )
            )
        return entries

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
