"""Which of a parent's children move under a new concept."""

from __future__ import annotations

import numpy as np

from gentaxo_core.placing.scene import PAIRS, Compared, Scene
from gentaxo_core.ragged import Floats, Ints, Ragged, counting_up

MOST_CHILDREN = 40
LEAF = -1


def child_options(scene: Scene, compared: Compared, asking: Ints, parents: Ints) -> tuple[Ragged, Floats]:
    """For each (query, parent), the option LEAF and the children most like the query; and each option's features.

    LEAF has the highest features of any child, since it is right when no child is.
    """
    family = scene.hierarchy.down.take(parents)
    closeness = compared.at(asking[family.owners], family.values)
    likest = closeness[compared.names.index("over_concept")] + closeness[compared.names.index("held_by_concept")]
    kept = np.lexsort((-likest, family.owners))[counting_up(family.lengths) < MOST_CHILDREN]
    children = Ragged.of_lengths(np.minimum(family.lengths, MOST_CHILDREN), family.values[kept])
    owners, closeness, known = children.owners, closeness[:, kept], scene.known

    to_parent = compared.at(asking, parents)
    query_facts, facts = (np.hstack([d["facts"], d["shape"]]) for d in (compared.queries, known))
    query_facts = query_facts[asking].T
    # Whether the child is closer to the query than to the parent that it has now.
    edges = {"kin": "kin", "over_concept": "raised", "letters": "letters"}
    old_edge = [
        (known[f][children.values] * known[PAIRS[name][0]][parents[owners]]).sum(1) for name, f in edges.items()
    ]
    new_edge = closeness[[compared.names.index(name) for name in edges]]
    per_child = np.concatenate(
        [
            closeness,
            closeness - to_parent[:, owners],
            new_edge - old_edge,
            facts[children.values].T - query_facts[:, owners],
            [np.log1p(scene.hierarchy.down.lengths[children.values])],
        ]
    )
    highest = children.reduce(np.maximum, per_child)
    typical = children.reduce(np.add, closeness) / np.maximum(1, children.lengths)
    shared = np.concatenate(
        [
            to_parent,
            query_facts,
            [children.reduce(np.add, per_child[-1]) / np.maximum(1, children.lengths)],
            query_facts - facts[parents].T,
            [np.log1p(family.lengths)],
        ]
    )
    gaps = [closeness - highest[: len(closeness), owners], closeness - typical[:, owners]]
    leaf_gaps = [np.zeros_like(typical), highest[: len(closeness)] - typical]
    child_rows = np.concatenate([per_child, *gaps, shared[:, owners], [np.zeros(len(owners))]])
    leaf_rows = np.concatenate([highest, *leaf_gaps, shared, [np.ones(len(parents))]])

    everyone = np.concatenate([np.arange(len(parents)), owners])
    options = Ragged.grouped(everyone, np.concatenate([np.full(len(parents), LEAF), children.values]), len(parents))
    features = np.concatenate([leaf_rows, child_rows], axis=1, dtype=np.float32).T
    return options, features[np.argsort(everyone, kind="stable")]
