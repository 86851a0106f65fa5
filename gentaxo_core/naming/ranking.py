"""One ranker over the names of every source, trained on the positions of held-out concepts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from scipy.special import expit

from gentaxo_core.folds import Fold
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import name_key
from gentaxo_core.naming.decoding import Named, merge_spellings
from gentaxo_core.naming.options import PRIOR
from gentaxo_core.ragged import Floats
from gentaxo_core.scorer import Rows, Scorer

MOST_POSITIONS = 6000
PARTS = 5
ROUNDS = 300


def held_names(fold: Fold) -> dict[Position, set[str]]:
    """The `name_key`s that are missing from each position."""
    names = defaultdict(set)
    for node, position in zip(fold.held, fold.positions, strict=True):
        names[position].add(name_key(fold.whole.names[node]))
    return dict(list(names.items())[:: 1 + len(names) // MOST_POSITIONS])


def train_ranker(
    options: Iterable[tuple[list[str], Floats]], truths: Iterable[set[str]], seed: int
) -> tuple[Scorer, dict[str, float]]:
    """Every fifth position only stops the training, and gives the figures."""
    training, validation = Rows(), Rows()
    for number, ((names, features), truth) in enumerate(zip(options, truths, strict=True)):
        labels = np.array([name_key(name) in truth for name in names], bool)
        (training if number % PARTS else validation).add(features, labels)
    prior = np.pad(PRIOR, (0, validation.features[0].shape[1] - len(PRIOR)))
    ranker = Scorer.fit((training if training.labels else validation).table(), validation.table(), ROUNDS, seed, prior)
    lists = list(zip(validation.features, validation.labels, strict=True))
    return ranker, {
        "pool_recall": float(np.mean([labels.any() for _, labels in lists])),
        "name_accuracy": float(np.mean([labels.any() and labels[ranker(rows).argmax()] for rows, labels in lists])),
    }


def rank_names(ranker: Scorer, options: Iterable[tuple[list[str], Floats]]) -> list[Named]:
    """Each name's score is the chance that it is missing there, given that something is."""
    return [merge_spellings(list(zip(names, expit(ranker(rows)).tolist(), strict=True))) for names, rows in options]
