"""A large hierarchy as overlapping regions of like concepts. A name is compared only with those of its own region."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import normalize

from gentaxo_core.hierarchy import Hierarchy, Position, reachable
from gentaxo_core.placing.children import LEAF
from gentaxo_core.placing.descriptions import Descriptions
from gentaxo_core.placing.geometry import Geometry
from gentaxo_core.placing.scene import Scene, best
from gentaxo_core.ragged import Floats, Ints

MOST_IN_ONE_REGION = 40_000
CONCEPTS_PER_CENTRE = 3000
REGIONS_PER_CONCEPT = 4
SAMPLE_PER_CENTRE, ROUNDS = 500, 8


@dataclass(frozen=True)
class Region:
    scene: Scene
    """Its concepts are numbered afresh."""
    nodes: Ints
    """Their numbers in the whole hierarchy, in order."""
    rows: Ints
    """The queries that fall here."""

    def outside(self, numbers: Ints) -> Ints:
        return np.where(numbers == LEAF, LEAF, self.nodes[numbers])

    def inside(self, position: Position) -> Position:
        """Without the relatives that are elsewhere."""

        def kept(nodes: tuple[int, ...]) -> tuple[int, ...]:
            places = np.searchsorted(self.nodes, nodes).clip(max=len(self.nodes) - 1)
            return tuple(places[self.nodes[places] == nodes].tolist())

        return Position(kept(position.parents), kept(position.children))


def regions(
    hierarchy: Hierarchy, known: Descriptions, anchors: Floats, comparisons: Sequence[str], queries: Floats
) -> Iterator[Region]:
    """Those that the queries fall in, by their text vectors. A region holds all the ancestors of its concepts."""
    geometry, members = Geometry(hierarchy, known["text"]), np.array(hierarchy.members)
    if len(members) <= MOST_IN_ONE_REGION:
        scene = Scene(hierarchy, known, anchors, comparisons, geometry)
        yield Region(scene, np.arange(len(hierarchy)), np.arange(len(queries)))
        return
    vectors = geometry.kin(known["text"][members])
    centres = _centres(vectors, len(members) // CONCEPTS_PER_CENTRE)
    nearest, homes = (
        best(vectors @ centres.T, REGIONS_PER_CONCEPT),
        (geometry.kin(queries) @ centres.T).argmax(1),
    )
    for centre in np.unique(homes):
        near = members[(nearest == centre).any(1)].tolist()
        nodes = sorted(reachable(near, hierarchy.parents).union(near))
        numbers = {node: number for number, node in enumerate(nodes)}
        parents = [tuple(numbers[parent] for parent in hierarchy.parents[node]) for node in nodes]
        part, rows = Hierarchy([hierarchy.concepts[node] for node in nodes], parents), np.array(nodes)
        scene = Scene(part, known.take(rows), anchors[rows], comparisons, geometry)
        yield Region(scene, rows, np.flatnonzero(homes == centre))


def _centres(vectors: Floats, count: int) -> Floats:
    """Spherical k-means on a sample."""
    sample = vectors[np.random.default_rng(0).permutation(len(vectors))[: count * SAMPLE_PER_CENTRE]]
    centres = sample[:count]
    for _ in range(ROUNDS):
        centres = normalize(np.eye(count, dtype=np.float32)[(sample @ centres.T).argmax(1)].T @ sample + centres / 100)
    return centres
