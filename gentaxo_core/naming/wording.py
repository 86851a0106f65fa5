"""The words of a hierarchy's names, counted over all of it and over a position's relatives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import stems

MOST_SIBLINGS = 300
ENDING = 4
"""Letters."""
COUNTS = 6
"""How many a tally gives for a name."""


class Family(NamedTuple):
    parents: Sequence[int]
    children: Sequence[int]
    siblings: Sequence[int]

    @classmethod
    def of(cls, hierarchy: Hierarchy, position: Position) -> Family:
        beside = {child for parent in position.parents for child in hierarchy.children[parent][:MOST_SIBLINGS]}
        return cls(list(position.parents), list(position.children), sorted(beside - {*position.children}))


class Tally:
    """How many of some names have each word, each head, and each ending."""

    def __init__(self, names: Sequence[list[str]]) -> None:
        self.size = max(1, len(names))
        self.having = Counter(word for words in names for word in set(words))
        self.heads = Counter(words[-1] for words in names)
        self.endings = Counter(words[-1][-ENDING:] for words in names)

    def counts(self, words: list[str]) -> tuple[float, ...]:
        """For a name's rarest, commonest, average and first word, and then for its head and its ending."""
        having = [self.having.get(word, 0) for word in words]
        ends = self.heads.get(words[-1], 0), self.endings.get(words[-1][-ENDING:], 0)
        return min(having), max(having), sum(having) / len(having), having[0], *ends


class Wording:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy, self.words = hierarchy, list(map(stems, hierarchy.names))

    def tally(self, nodes: Sequence[int]) -> Tally:
        return Tally([self.words[node] for node in nodes])

    @cached_property
    def overall(self) -> Tally:
        return self.tally(self.hierarchy.members)

    @cached_property
    def inner(self) -> Tally:
        """Of the concepts that have children."""
        return self.tally([node for node in self.hierarchy.members if self.hierarchy.children[node]])

    @cached_property
    def pairs(self) -> Counter[tuple[str, str]]:
        return Counter(pair for node in self.hierarchy.members for pair in pairwise(self.words[node]))

    @cached_property
    def tails(self) -> Counter[str]:
        """How many words end in each string, as "benzothiazole" does in "thiazole"."""
        return Counter(word[start:] for word in self.overall.having for start in range(2, len(word) - 3))
