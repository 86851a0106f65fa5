"""Learn which of a taxonomy's patterns are worth continuing, by holding concepts out, and continue them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.patterns import BARE, Patterns
from gentaxo_core.completion.records import Analogy, Candidate
from gentaxo_core.folds import Fold
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import is_well_formed, name_key, variant_key
from gentaxo_core.scorer import Rows, Scorer

ROUNDS = 200
PER_CONCEPT = 2


def train_analogies(folds: Sequence[Fold], seed: int) -> tuple[Scorer | None, float]:
    """The scorer, if any fold had a suggestion, and the share of the held-out names that were suggested."""
    training, validation = Rows(), Rows()
    recalls = []
    for fold in folds:
        patterns, held = Patterns(fold.reduced), {name_key(fold.whole.names[node]) for node in fold.held}
        frames, fillers, features = patterns.suggestions()
        keys = list(map(name_key, map(patterns.name, frames.tolist(), fillers.tolist(), strict=True)))
        recalls.append(len(held.intersection(keys)) / len(held))
        if keys:
            (training if validation.labels else validation).add(features, np.array([key in held for key in keys]))
    if not training.labels:
        return None, 0.0
    return Scorer.fit(training.table(), validation.table(), ROUNDS, seed), float(np.mean(recalls))


def find_analogies(scorer: Scorer, hierarchy: Hierarchy, lexicon: Lexicon, most: int) -> list[Candidate]:
    """The likeliest new names, each in its likeliest spelling."""
    patterns, conventions = Patterns(hierarchy), Conventions(hierarchy.member_names)
    frames, fillers, features = patterns.suggestions()
    chances = expit(scorer(features)) if len(features) else np.zeros(0)
    found: dict[str, tuple[str, Analogy]] = {}
    for row in np.argsort(-chances, kind="stable").tolist():
        frame, filler, chance = int(frames[row]), int(fillers[row]), float(chances[row])
        if (key := variant_key(name := patterns.name(frame, filler))) in found:
            name, analogy = found[key]
            found[key] = name, replace(analogy, total=analogy.total + chance)
        elif len(found) == min(most, PER_CONCEPT * len(hierarchy)):
            break
        elif is_well_formed(name) and lexicon.is_new(key):
            model = hierarchy.names[patterns.model(frame, filler)]
            found[key] = patterns.spelt(frame, filler, conventions.cased), Analogy(model, frame == BARE, chance, chance)
    return [Candidate(name, "generated", analogy=analogy) for name, analogy in found.values()]
