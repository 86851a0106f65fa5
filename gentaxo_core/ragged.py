"""Lists of different lengths in two flat arrays, so that graph walks need no Python loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]


def counting_up(lengths: Ints) -> Ints:
    """0 to n - 1 for each length n, end to end."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def rank_in_group(groups: Ints) -> Ints:
    """The place of each item among its equals, in a sorted array."""
    return counting_up(np.bincount(groups))


@dataclass(frozen=True)
class Ragged:
    offsets: Ints
    """(rows + 1,)"""
    values: Ints
    """(items, ...)"""

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Ragged:
        return cls.of_lengths(np.fromiter(map(len, rows), np.int64), np.fromiter(chain.from_iterable(rows), np.int64))

    @classmethod
    def of_lengths(cls, lengths: Ints, values: Ints) -> Ragged:
        return cls(np.concatenate([[0], np.cumsum(lengths)]), values)

    @classmethod
    def grouped(cls, owners: Ints, values: Ints, rows: int) -> Ragged:
        """Each value goes to the row of its owner. Their order is kept."""
        return cls.of_lengths(np.bincount(owners, minlength=rows), values[np.argsort(owners, kind="stable")])

    @classmethod
    def joined(cls, parts: Sequence[Ragged]) -> Ragged:
        return cls.of_lengths(np.concatenate([p.lengths for p in parts]), np.concatenate([p.values for p in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take(self, rows: Ints) -> Ragged:
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        return Ragged.of_lengths(lengths, self.values[np.repeat(starts, lengths) + counting_up(lengths)])

    def padded(self, filler: int = 0) -> Ints:
        """(rows, longest row, ...)"""
        table = np.full((len(self), self.lengths.max(initial=1), *self.values.shape[1:]), filler)
        table[self.owners, counting_up(self.lengths)] = self.values
        return table

    def reduce(self, operation: np.ufunc, items: np.ndarray) -> np.ndarray:
        """Reduce (..., items) to (..., rows). An empty row gives 0."""
        filled = self.lengths > 0
        reduced = np.zeros((*items.shape[:-1], len(self)), items.dtype)
        if filled.any():
            reduced[..., filled] = operation.reduceat(items, self.offsets[:-1][filled], axis=-1)
        return reduced
