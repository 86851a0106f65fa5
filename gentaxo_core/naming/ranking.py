"""One ranker over the names of every source, trained on the positions of held-out concepts. It ignores spelling."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from gentaxo_core.folds import Fold
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import variant_key
from gentaxo_core.naming.decoding import Named
from gentaxo_core.naming.options import PRIOR
from gentaxo_core.ragged import Floats
from gentaxo_core.scorer import Lists, Scorer

MOST_POSITIONS = 6000
ROUNDS = 300


def held_names(fold: Fold) -> dict[Position, set[str]]:
    """The `variant_key`s that are missing from each position."""
    names = defaultdict(set)
    for node, position in zip(fold.held, fold.positions, strict=True):
        names[position].add(variant_key(fold.whole.names[node]))
    return dict(list(names.items())[:: 1 + len(names) // MOST_POSITIONS])


def train_ranker(
    options: Iterable[tuple[list[str], Floats]], truths: Iterable[set[str]], seed: int
) -> tuple[Scorer, dict[str, float]]:
    """The figures are from every sixth position, which only a small taxonomy's ranker trains on."""
    lists, width = Lists(), 0
    for (names, features), truth in zip(options, truths, strict=True):
        lists.add(features, np.array([variant_key(name) in truth for name in names], bool))
        width = features.shape[1]
    if not (ranker := lists.fit(ROUNDS, seed, PRIOR)):
        return Scorer(np.pad(PRIOR, (0, width - len(PRIOR))), 0), {}
    tried = list(zip(lists.validation.features, lists.validation.labels, strict=True))
    return ranker, {
        "pool_recall": float(np.mean([labels.any() for _, labels in tried])),
        "name_accuracy": float(np.mean([labels[ranker(rows).argmax()] for rows, labels in tried])),
    }


def rank_names(ranker: Scorer, options: Iterable[tuple[list[str], Floats]], top: int | None) -> list[Named]:
    """Each name's score is the chance that it is missing there, given that something is."""
    scored = (zip(names, expit(ranker(rows)).tolist(), strict=True) for names, rows in options)
    return [sorted(named, key=lambda pair: -pair[1])[:top] for named in scored]
