"""What a hierarchy teaches about the pretrained vectors. Each part has a closed form, so it takes no training."""

from __future__ import annotations

import numpy as np

from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.ragged import Floats

RIDGE = 1.0
PRIOR_SIBLINGS = 400
"""Evenly spread differences that count as this many siblings, so that a small taxonomy changes little."""


def _unit(vectors: Floats) -> Floats:
    return (vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)).astype(np.float32)


def _ridge(inputs: Floats, targets: Floats) -> Floats:
    return np.linalg.solve(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]), inputs.T @ targets).astype(np.float32)


class Geometry:
    def __init__(self, hierarchy: Hierarchy, vectors: Floats) -> None:
        """`vectors` is (concepts, width). Those of removed concepts are not read."""
        members, down = hierarchy.members, hierarchy.down
        self._centre = vectors[members].mean(0)
        centred = vectors - self._centre
        children, parents = centred[down.values], centred[down.owners]
        families = (down.reduce(np.add, children.T).T + centred) / (down.lengths[:, None] + 1).astype(np.float32)
        differences = children - families[down.owners]
        spreads, axes = np.linalg.eigh(differences.T @ differences)
        even = spreads.mean() * (0.3 + PRIOR_SIBLINGS / len(children)) + 1e-6
        self._whitening = axes / np.sqrt(spreads + even)
        self._upward = _ridge(children, parents - children)
        shape = np.stack([down.lengths > 0, np.log1p(down.lengths), np.log1p(hierarchy.depths)], axis=1)[members]
        self._typical_shape = shape.mean(0).astype(np.float32)
        self._shape = _ridge(centred[members], shape - self._typical_shape)

    def kin(self, vectors: Floats) -> Floats:
        """Unit vectors that play down the ways in which siblings differ."""
        return _unit((vectors - self._centre) @ self._whitening)

    def fields(self, vectors: Floats) -> dict[str, Floats]:
        """`raised` is like `kin`, but moved toward the likely parent.

        `shape` is (concepts, 3): how likely it is to have children, how many, and how deep it lies.
        """
        centred = vectors - self._centre
        return {
            "kin": self.kin(vectors),
            "raised": _unit((centred + centred @ self._upward) @ self._whitening),
            "shape": centred @ self._shape + self._typical_shape,
        }
