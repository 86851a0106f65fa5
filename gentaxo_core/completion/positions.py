"""The places where a concept could be missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.cluster.hierarchy import linkage

from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.training import batches
from gentaxo_core.names import stems
from gentaxo_core.ragged import Floats

LARGEST_CLUSTER = 12
FARTHEST_CLUSTER = 0.55
CLUSTERED_TOGETHER = 300
"""A larger family is clustered in blocks of like names, so that the work grows in step with it."""


def enumerate_positions(hierarchy: Hierarchy, vectors: Floats, parents: Iterable[int]) -> list[Position]:
    """A new leaf under each parent, and a new concept over each group of its children that have something in common."""
    positions = []
    for parent in parents:
        words = {child: stems(hierarchy.names[child]) for child in hierarchy.children[parent]}
        alone = ([child] for child, name in words.items() if len(name) > 1)
        groups = [[], *alone, *_by_word(words), *_by_vector(sorted(words, key=lambda c: words[c][::-1]), vectors)]
        positions += [Position((parent,), group) for group in dict.fromkeys(tuple(sorted(group)) for group in groups)]
    return positions


def _by_word(words: dict[int, list[str]]) -> list[list[int]]:
    holders = defaultdict(list)
    for child, name in words.items():
        for word in dict.fromkeys(name):
            holders[word].append(child)
    return [group for group in holders.values() if len(group) > 1]


def _by_vector(children: list[int], vectors: Floats) -> Iterator[list[int]]:
    for block in batches(np.array(children), CLUSTERED_TOGETHER):
        if len(block) > 1:
            clusters = [[child] for child in block.tolist()]
            for first, second, distance, size in linkage(vectors[block], "average", "cosine"):
                clusters.append(clusters[int(first)] + clusters[int(second)])
                if size <= LARGEST_CLUSTER and distance <= FARTHEST_CLUSTER:
                    yield clusters[-1]
