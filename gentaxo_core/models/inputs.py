"""What the models read about a position, as plain arrays that can be stored and sent to a GPU worker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gentaxo_core.ragged import Ints, Ragged

PARENT, CHILD, SIBLING = RELATIONS = range(3)
ANCHOR = SIBLING
"""In an ego-net, the role of the concept in the middle."""
MASKED = -1


def pack(**tables: Ragged) -> dict[str, Ints]:
    parts = ("offsets", "values")
    return {f"{name}.{p}": np.ascontiguousarray(getattr(table, p)) for name, table in tables.items() for p in parts}


def unpack(arrays: Mapping[str, Ints], name: str) -> Ragged:
    return Ragged(arrays[f"{name}.offsets"], arrays[f"{name}.values"])


@dataclass(frozen=True)
class Subgraphs:
    nodes: Ragged
    """For each position, its concepts. The first is MASKED."""
    edges: Ragged
    """For each position, (source, target) as places among its nodes."""


@dataclass(frozen=True)
class Contexts:
    relatives: Ragged
    """For each position, the (concept, relation) of each of its sentences."""
    top_down: Subgraphs
    bottom_up: Subgraphs

    def __len__(self) -> int:
        return len(self.relatives)

    def tables(self) -> list[Ragged]:
        return [self.relatives, self.top_down.nodes, self.top_down.edges, self.bottom_up.nodes, self.bottom_up.edges]

    @classmethod
    def of_tables(cls, tables: Sequence[Ragged]) -> Contexts:
        return cls(tables[0], Subgraphs(*tables[1:3]), Subgraphs(*tables[3:5]))

    def take(self, rows: Ints) -> Contexts:
        return Contexts.of_tables([table.take(rows) for table in self.tables()])


@dataclass(frozen=True)
class Examples:
    contexts: Contexts
    concepts: Ints
    """The concept that belongs at each position, or MASKED where the position is invalid."""

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        tables = zip(*(part.contexts.tables() for part in parts), strict=True)
        contexts = Contexts.of_tables([Ragged.joined(group) for group in tables])
        return cls(contexts, np.concatenate([part.concepts for part in parts]))

    def arrays(self) -> dict[str, Ints]:
        tables = {str(number): table for number, table in enumerate(self.contexts.tables())}
        return pack(**tables) | {"concepts": self.concepts}

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, Ints]) -> Examples:
        return cls(Contexts.of_tables([unpack(arrays, str(number)) for number in range(5)]), arrays["concepts"])
