"""The acyclic graph that the models work on, and its two edits: removing concepts and inserting one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import count

import numpy as np

from gentaxo_core.ragged import Flags, Ints, Ragged
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

Links = Sequence[Sequence[int]]


@dataclass(frozen=True, slots=True)
class Position:
    """A place for a concept: under these parents, best first, and over these children."""

    parents: tuple[int, ...]
    children: tuple[int, ...] = ()


def reachable(start: Iterable[int], links: Links) -> set[int]:
    """All that lies one or more links away."""
    found: set[int] = set()
    pending = list(start)
    while pending:
        fresh = [node for node in links[pending.pop()] if node not in found]
        found.update(fresh)
        pending += fresh
    return found


def invert(links: Links) -> list[list[int]]:
    inverse: list[list[int]] = [[] for _ in links]
    for node, targets in enumerate(links):
        for target in targets:
            inverse[target].append(node)
    return inverse


@dataclass(frozen=True)
class Hierarchy:
    """Concepts by number. `parents` holds the edges; the concepts' own `parents` are left empty.

    A removed concept keeps its number, with no edges, so that arrays by concept serve every edited copy.
    """

    concepts: Sequence[Concept]
    parents: Sequence[tuple[int, ...]]
    removed: frozenset[int] = frozenset()

    @classmethod
    def of(cls, taxonomy: Taxonomy) -> Hierarchy:
        """Numbered in the order of ids, with each cycle broken."""
        concepts = sorted(taxonomy.concepts, key=lambda concept: concept.id)
        number = {concept.id: index for index, concept in enumerate(concepts)}
        broken = {(cycle[-1], cycle[0]) for cycle in taxonomy.cycles()}
        parents = [tuple(sorted({number[p] for p in c.parents if (p, c.id) not in broken})) for c in concepts]
        return cls([replace(concept, parents=()) for concept in concepts], parents)

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def names(self) -> list[str]:
        return [concept.name for concept in self.concepts]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {concept.id: number for number, concept in enumerate(self.concepts)}

    @cached_property
    def children(self) -> list[list[int]]:
        return invert(self.parents)

    @cached_property
    def up(self) -> Ragged:
        return Ragged.of(self.parents)

    @cached_property
    def down(self) -> Ragged:
        return Ragged.of(self.children)

    @cached_property
    def present(self) -> Flags:
        return ~np.isin(np.arange(len(self)), list(self.removed))

    @cached_property
    def members(self) -> list[int]:
        """The concepts that have not been removed."""
        return np.flatnonzero(self.present).tolist()

    @cached_property
    def member_names(self) -> list[str]:
        return [self.names[node] for node in self.members]

    @cached_property
    def top_down(self) -> list[int]:
        return list(TopologicalSorter(dict(enumerate(self.parents))).static_order())

    @cached_property
    def depths(self) -> Ints:
        depths = [0] * len(self)
        for node in self.top_down:
            depths[node] = min((depths[parent] + 1 for parent in self.parents[node]), default=0)
        return np.array(depths)

    def position(self, node: int, removed: Collection[int] = ()) -> Position:
        """Where a concept would be missing from: its nearest relatives that are not among `removed`."""
        return Position(_nearest(node, self.parents, removed), _nearest(node, self.children, removed))

    def free_ids(self, prefix: str) -> Iterator[str]:
        """`PREFIX-1`, `PREFIX-2` and so on, without those that a concept has."""
        return (key for number in count(1) if (key := f"{prefix}-{number}") not in self.numbers)

    def changes_from(self, start: Hierarchy) -> Changes:
        """What insertions into `start` have changed."""
        ids, before, after = [concept.id for concept in self.concepts], start.parents, self.parents
        return Changes(
            tuple(
                replace(self.concepts[n], parents=tuple(ids[p] for p in after[n])) for n in range(len(start), len(self))
            ),
            tuple((ids[p], ids[n]) for n, old in enumerate(before) for p in after[n] if p not in old),
            tuple((ids[p], ids[n]) for n, old in enumerate(before) for p in old if p not in after[n]),
        )

    def without(self, nodes: Iterable[int]) -> Hierarchy:
        """Remove concepts and bridge over them, leaving out the bridges that another path implies."""
        removed = self.removed | frozenset(nodes)
        parents = list(self.parents)
        for node in self.top_down:
            if node in removed:
                parents[node] = ()
            elif not removed.isdisjoint(own := parents[node]):
                nearest = _nearest(node, self.parents, removed)
                implied = reachable(nearest, parents)
                parents[node] = tuple(parent for parent in nearest if parent in own or parent not in implied)
        return Hierarchy(self.concepts, parents, removed)


def _nearest(node: int, links: Links, removed: Collection[int]) -> tuple[int, ...]:
    seen = set(links[node])
    pending = [relative for relative in seen if relative in removed]
    while pending:
        fresh = set(links[pending.pop()]) - seen
        seen |= fresh
        pending += [relative for relative in fresh if relative in removed]
    return tuple(sorted(relative for relative in seen if relative not in removed))


class Growth:
    """A hierarchy that takes insertions.

    Every child of an inserted concept already descends from each of its parents, so no insertion changes which of the
    earlier concepts lies under which. Hence no cycle forms, and only the edges that it splits become redundant.
    """

    def __init__(self, start: Hierarchy) -> None:
        self.concepts = list(start.concepts)
        self.parents = list(start.parents)
        self._removed = start.removed

    def tighten(self, wanted: Position) -> Position:
        """The part of a position that can stand. The first parent always stays, and earlier relatives win."""
        first, *others = dict.fromkeys(wanted.parents)
        above = {node: reachable([node], self.parents) for node in (*wanted.parents, *wanted.children)}
        under_first = dict.fromkeys(child for child in wanted.children if first in above[child])
        children = [child for child in under_first if not any(higher in under_first for higher in above[child])]
        parents = [first]
        for parent in others:
            unrelated = all(parent not in above[kept] and kept not in above[parent] for kept in parents)
            if unrelated and all(parent in above[child] for child in children):
                parents.append(parent)
        return Position(tuple(parents), tuple(children))

    def insert(self, concept: Concept, wanted: Position) -> Position:
        return self.attach(concept, self.tighten(wanted))

    def attach(self, concept: Concept, position: Position) -> Position:
        """Exactly there. No child may be at or above one of the parents."""
        node = len(self.concepts)
        self.concepts.append(concept)
        self.parents.append(position.parents)
        for child in position.children:
            rerouted = (node if parent in position.parents else parent for parent in self.parents[child])
            self.parents[child] = tuple(dict.fromkeys((*rerouted, node)))
        return position

    def hierarchy(self) -> Hierarchy:
        return Hierarchy(list(self.concepts), list(self.parents), self._removed)
