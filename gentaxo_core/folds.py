"""Rehearsals: existing concepts are held out, so that the models can be judged on concepts that are really missing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from gentaxo_core.hierarchy import Hierarchy, Position

PARTS = 5
FEWEST_PLACED_CONCEPTS = 20


@dataclass(frozen=True)
class Fold:
    whole: Hierarchy
    held: list[int]

    @cached_property
    def reduced(self) -> Hierarchy:
        return self.whole.without(self.held)

    @cached_property
    def positions(self) -> list[Position]:
        """Where each held-out concept is missing from the reduced hierarchy."""
        return [self.whole.position(node, self.reduced.removed) for node in self.held]


def make_folds(hierarchy: Hierarchy, seed: int) -> list[Fold]:
    """Disjoint fifths of the concepts that have a parent. No model trains on the first one.

    A concept's lot depends on its name, so next year's first fold is nearly the same, and the models can be compared.
    """
    placed = np.flatnonzero(hierarchy.up.lengths).tolist()
    placed.sort(key=lambda node: sha256(f"{seed} {hierarchy.names[node]}".encode()).digest())
    return [Fold(hierarchy, sorted(part.tolist())) for part in np.array_split(placed, PARTS)]


def folds_for(hierarchy: Hierarchy, examples: int) -> int:
    """How many folds give that many training examples, besides the first."""
    return 1 + min(PARTS - 1, math.ceil(examples * PARTS / np.count_nonzero(hierarchy.up.lengths)))
