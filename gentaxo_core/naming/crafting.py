"""What a taxonomy's own names teach about deriving and spelling new ones. Every concept is an example."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.folds import PARTS, make_folds
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import is_well_formed, variant_key
from gentaxo_core.naming import derivation, spelling
from gentaxo_core.naming.cores import Swaps, learn_swaps
from gentaxo_core.naming.decoding import Named
from gentaxo_core.naming.wording import Wording
from gentaxo_core.progress import progress
from gentaxo_core.scorer import Lists, Scorer

MOST_EXAMPLES = 15_000
WRONG_SHARE = 0.3
"""Of the wrong derivations, so many are trained on."""
ROUNDS = 300
MOST_DERIVED = 40
OFFERED_BONUS = 0.7
"""The log-odds that a spelling gains for being the one in which the name was offered."""
FILES = "swaps.json", "deriver.json", "speller.json"


@dataclass(frozen=True)
class Craft:
    swaps: Swaps
    deriver: Scorer | None
    speller: Scorer | None

    @classmethod
    def learn(cls, hierarchy: Hierarchy, phrases: Phrases | None, seed: int) -> Craft:
        derived, spelt, random = Lists(), Lists(), np.random.default_rng(seed)
        conventions, names = Conventions(hierarchy.member_names), hierarchy.names
        for fold in progress(make_folds(hierarchy, seed), "Learning from the names"):
            wording, lexicon = Wording(fold.reduced), Lexicon(fold.reduced)
            held = dict(zip(fold.held, fold.positions, strict=True))
            inner = [node for node in held if held[node].children][: MOST_EXAMPLES // PARTS // 3]
            derivations = derivation.Derivations(wording, lexicon, learn_swaps(fold.reduced), phrases)
            for node, found in zip(inner, derivations([held[node] for node in inner]), strict=True):
                labels = np.array(found.keys) == variant_key(names[node])
                kept = labels | (random.random(len(labels)) < WRONG_SHARE)
                derived.add(found.features[kept], labels[kept])
            nodes = fold.held[:: 1 + len(fold.held) * PARTS // MOST_EXAMPLES]
            choices = [spelling.spellings(names[node], conventions) for node in nodes]
            for features in spelling.Spellings(wording, lexicon, phrases)([held[node] for node in nodes], choices):
                if len(features) > 1:
                    spelt.add(features, np.arange(len(features)) == 0)
        scorers = derived.fit(ROUNDS, seed, derivation.PRIOR), spelt.fit(ROUNDS, seed, spelling.PRIOR)
        return cls(learn_swaps(hierarchy), *scorers)

    def derive(
        self, wording: Wording, lexicon: Lexicon, phrases: Phrases | None, positions: Sequence[Position]
    ) -> list[Named]:
        """Each position's likeliest derived names, best first. A leaf has none."""
        inner, found = [position for position in positions if position.children], {}
        if inner and self.deriver:
            derived = derivation.Derivations(wording, lexicon, self.swaps, phrases)(inner)
            for position, (_, names, features) in zip(progress(inner, "Deriving names"), derived, strict=True):
                chances = expit(self.deriver(features) + np.log(WRONG_SHARE)) if names else np.zeros(0)
                rows = np.argsort(-chances, kind="stable")[:MOST_DERIVED]
                found[position] = [(names[row], chances[row]) for row in rows if is_well_formed(names[row])]
        return [found.get(position, []) for position in positions]

    def spell(
        self,
        spellings: spelling.Spellings,
        conventions: Conventions,
        positions: Sequence[Position],
        answers: Sequence[Named],
    ) -> list[Named]:
        """The same names and chances, each name in its likeliest spelling."""
        asked = [number for number, named in enumerate(answers) if named]
        choices = [[spelling.spellings(name, conventions) for name, _ in answers[number]] for number in asked]
        tables = spellings([positions[n] for n in asked], [[text for c in group for text in c] for group in choices])
        spelt = list(answers)
        for number, groups, features in zip(asked, choices, progress(tables, "Spelling", len(asked)), strict=True):
            scores = self.speller(features) if self.speller else np.zeros(len(features))
            starts = np.cumsum([0, *map(len, groups[:-1])])
            scores[starts] += OFFERED_BONUS
            picks = [group[part.argmax()] for group, part in zip(groups, np.split(scores, starts[1:]), strict=True)]
            spelt[number] = [
                (name if pick == name else conventions.cased(pick), chance)
                for pick, (name, chance) in zip(picks, answers[number], strict=True)
            ]
        return spelt

    def save(self, folder: Path) -> None:
        (folder / FILES[0]).write_text(json.dumps(self.swaps), encoding="utf-8")
        for name, scorer in zip(FILES[1:], (self.deriver, self.speller), strict=True):
            if scorer:
                scorer.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Craft:
        deriver, speller = (Scorer.load(folder / name) if (folder / name).exists() else None for name in FILES[1:])
        return cls(json.loads((folder / FILES[0]).read_bytes()), deriver, speller)
