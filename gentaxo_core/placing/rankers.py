"""The extraction step's interface, and its two implementations."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from gentaxo_core.placing.network import RankingNetwork
from gentaxo_core.placing.scene import FLOOR, Compared, Scene, best
from gentaxo_core.ragged import Flags, Floats, Ints

VOTERS = {"blend": 14.0, "name": 20.0, "kin": 16.0, "letters": 10.0, "context": 25.0, "definition": 15.0}
"""The comparisons whose nearest concepts vote for parents, and how much the very nearest count."""
BLEND = {"name": 0.2, "kin": 0.5, "letters": 0.2, "context": 0.6, "definition": 0.3, "head": 0.05, "ending": 0.05}
LEVEL_WEIGHTS = [0.6, 1.0, 0.5, 0.2]


@dataclass(frozen=True)
class Ranking:
    parents: Ints
    """(queries, candidates), in any order"""
    scores: Floats
    """(queries, candidates), before their softmax"""
    evidence: Floats
    """(queries, candidates, features)"""


class Ranker(Protocol):
    def __call__(self, scene: Scene, compared: Compared, candidates: int) -> Ranking: ...


def rank_by_taxoexpan(scene: Scene, compared: Compared, candidates: int) -> Ranking:
    matches = np.where(scene.hierarchy.present, compared["taxoexpan"], -1)
    parents = best(matches, min(candidates, len(scene.hierarchy.members)))
    scores = np.take_along_axis(matches, parents, 1)
    return Ranking(parents, scores * -FLOOR, scores[..., None])


@dataclass(frozen=True)
class Reranker:
    network: RankingNetwork

    def __call__(self, scene: Scene, compared: Compared, candidates: int) -> Ranking:
        parents, features, links = retrieve(scene, compared, candidates)
        return Ranking(parents, self.network.scores(features, links), features)


def retrieve(scene: Scene, compared: Compared, candidates: int) -> tuple[Ints, Floats, Flags]:
    """Likely parents (queries, candidates), their features (queries, candidates, features), and their links.

    The links are (queries, candidates, candidates): whether the first candidate is a child of the second.
    """
    hierarchy = scene.hierarchy
    blend = np.tensordot(np.array([BLEND.get(name, 0) for name in compared.names], np.float32), compared.likeness, 1)
    votes = [
        scene.votes(blend if name == "blend" else compared[name], sharpness)
        for name, sharpness in VOTERS.items()
        if name in ("blend", *compared.names)
    ]
    support: sparse.csr_array = sum(
        np.float32(w) * level for levels in [votes[0], *votes] for w, level in zip(LEVEL_WEIGHTS, levels, strict=True)
    )
    promise = support.sqrt().toarray() + np.exp((compared["taxoexpan"] - 1) * -FLOOR / 2) * 1.5
    for name in ("holds_concept", "defined_by_concept", "near_concept"):
        if name in compared.names:
            promise += np.square(compared[name]) * np.float32(0.4)
    promise[:, scene.absent] = -1
    parents = best(promise, min(candidates, len(hierarchy.members)))

    asking, flat = np.arange(len(parents)).repeat(parents.shape[1]), parents.ravel()
    below, above = hierarchy.down.take(flat), hierarchy.up.take(flat)
    own = compared.at(asking, flat)
    to_children = compared.at(asking[below.owners], below.values)
    nearest_child = below.reduce(np.maximum, to_children)
    relative = np.concatenate([own, nearest_child]).reshape(-1, *parents.shape)
    ballots = np.array([level[asking, flat] for levels in votes for level in levels])
    child_facts = below.reduce(np.add, scene.known["facts"][below.values].T) / np.maximum(1, below.lengths)
    query_facts = compared.queries["facts"][asking].T
    ahead = [
        np.log(1e-3 + table)
        for table in (
            promise[asking, flat],
            below.reduce(np.maximum, promise[asking[below.owners], below.values]),
            above.reduce(np.maximum, promise[asking[above.owners], above.values]),
        )
    ]
    query_shape, depths = compared.queries["shape"][asking].T, np.log1p(hierarchy.depths[flat])
    typical_child = below.reduce(np.add, to_children) / np.maximum(1, below.lengths)
    symmetric, cohesion = [compared.names.index(name) for name in scene.symmetric], scene.cohesion[:, flat]
    columns = [
        own,
        nearest_child,
        typical_child,
        (own[1:] - scene.usual_edge[:, flat]) * (below.lengths > 0),
        cohesion,
        typical_child[symmetric] / (cohesion + 1e-3),
        above.reduce(np.maximum, compared.at(asking[above.owners], above.values)),
        (relative - relative.max(2, keepdims=True)).reshape(len(relative), -1),
        np.sqrt(ballots),
        [*ahead, ahead[0] - ahead[1], ahead[0] - ahead[2]],
        [np.log1p(np.tile(np.arange(parents.shape[1]), len(parents)))],
        query_shape,
        query_shape - scene.known["shape"][flat].T,
        [np.abs(query_shape[2] - np.log1p(hierarchy.depths[flat] + 1))],
        [np.log1p(below.lengths), below.lengths == 0, np.log1p(above.lengths), depths],
        [np.log1p(below.reduce(np.add, hierarchy.down.lengths[below.values].astype(np.float32)))],
        query_facts,
        query_facts - scene.known["facts"][flat].T,
        np.abs(query_facts - child_facts) * (below.lengths > 0),
    ]
    slots = np.full(promise.shape, -1, np.int16)
    slots[asking, flat] = np.tile(np.arange(parents.shape[1]), len(parents))
    links, higher = np.zeros((len(flat), parents.shape[1]), bool), slots[asking[above.owners], above.values]
    links[above.owners[higher >= 0], higher[higher >= 0]] = True
    features = np.concatenate(columns, dtype=np.float32).T
    return parents, features.reshape(*parents.shape, -1), links.reshape(*parents.shape, -1)
