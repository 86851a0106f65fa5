"""GenTaxo's training examples: each concept masked in turn, and invalid positions."""

from __future__ import annotations

import numpy as np

from gentaxo_core.folds import Fold
from gentaxo_core.graphs import build_contexts
from gentaxo_core.hierarchy import Hierarchy, Position, reachable
from gentaxo_core.models.inputs import MASKED, Examples
from gentaxo_core.settings.models import ContextSettings

THINNED_SHARE = 0.25


def training_examples(hierarchy: Hierarchy, settings: ContextSettings, seed: int) -> Examples:
    random = np.random.default_rng(seed)
    placed = np.flatnonzero(hierarchy.up.lengths)
    thinned = (
        hierarchy.without(random.choice(placed, int(THINNED_SHARE * len(placed)), replace=False).tolist())
        for _ in range(settings.thinned_copies)
    )
    return Examples.joined([_mask_each(copy, settings, random) for copy in (hierarchy, *thinned)])


def validation_examples(fold: Fold, settings: ContextSettings) -> Examples:
    return Examples(build_contexts(fold.reduced, fold.positions, settings), np.array(fold.held))


def _mask_each(hierarchy: Hierarchy, settings: ContextSettings, random: np.random.Generator) -> Examples:
    placed = np.flatnonzero(hierarchy.up.lengths).tolist()
    drawn = random.choice(placed, round(settings.r_neg * len(placed))).tolist()
    invalid = [(node, position) for node in drawn if (position := _corrupt(hierarchy, node, random))]
    positions = [hierarchy.position(node) for node in placed] + [position for _, position in invalid]
    masked = np.array(placed + [node for node, _ in invalid])
    return Examples(build_contexts(hierarchy, positions, settings, masked), np.array(placed + [MASKED] * len(invalid)))


def _corrupt(hierarchy: Hierarchy, node: int, random: np.random.Generator) -> Position | None:
    """The concept's position with one relative swapped for a stranger, if one turns up in a few draws."""
    family = {node} | reachable([node], hierarchy.parents) | reachable([node], hierarchy.children)
    draws = (hierarchy.members[index] for index in random.integers(len(hierarchy.members), size=8))
    stranger = next((draw for draw in draws if draw not in family), None)
    if stranger is None:
        return None
    parent_count = len(hierarchy.parents[node])
    relatives = [*hierarchy.parents[node], *hierarchy.children[node]]
    relatives[random.integers(len(relatives))] = stranger
    return Position(tuple(relatives[:parent_count]), tuple(relatives[parent_count:]))
