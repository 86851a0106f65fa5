"""A name's number and word order, as its relatives and the rest of the taxonomy would have them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gentaxo_core.completion.conventions import Conventions, numbered
from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import is_plural, name_key, natural_order, stems, variant_key
from gentaxo_core.naming.wording import Family, Wording
from gentaxo_core.ragged import Floats

MOST_WORDS_INVERTED = 6
MOST_RELATIVES = 100
HABITS = 12
PRIOR = [0.2] * 4 * HABITS
"""Until the taxonomy teaches better, every habit counts the same."""
Habit = tuple[object, ...]
"""A circumstance, such as the head "disease", and last what a name does in it, such as being plural."""


class _Spelt(NamedTuple):
    words: list[str]
    is_plural: bool
    lead: int
    """How many words an inversion puts first."""

    @classmethod
    def of(cls, name: str, words: list[str]) -> _Spelt:
        return cls(words, is_plural(name), len(stems(name.partition(", ")[0])) if natural_order(name) != name else 0)

    def habits(self) -> tuple[Habit, ...]:
        words, plural, lead = self
        first, head, last_two, size = words[0], words[-1], " ".join(words[-2:]), len(words)
        long, inverted = size > 1, lead > 0
        return (
            *((0, long, plural), (1, head, plural), (2, head, long, plural), (3, last_two, plural)),
            *((4, head[-3:], long, plural), (5, head[-5:], long, plural)),
            *((6, size, lead), (7, head, size, lead), (8, last_two, size > 2, lead), (9, head, long, inverted)),
            *((10, first, long, inverted), (11, first[-2:], head, long, inverted)),
        )


class _Votes:
    """How often some names have each habit."""

    def __init__(self, habits: Iterator[Habit]) -> None:
        self._ayes = Counter(listed := list(habits))
        self._cast = Counter([habit[:-1] for habit in listed])

    def log_odds(self, habits: Sequence[Habit]) -> Floats:
        """(names, HABITS)"""
        ayes = np.array([self._ayes.get(habit, 0) for habit in habits])
        cast = np.array([self._cast.get(habit[:-1], 0) for habit in habits])
        return np.log((ayes + 0.4) / (cast - ayes + 0.4)).reshape(-1, HABITS)


def spellings(name: str, conventions: Conventions) -> list[str]:
    """The name first, and then its other number and word orders."""
    found, key = [name], variant_key(name)
    for text in (numbered(natural_order(name), in_plural) for in_plural in (False, True)):
        words = text.split()
        starts = range(1, len(words)) if conventions.inverts and len(words) <= MOST_WORDS_INVERTED else ()
        found += [text, *(f"{' '.join(words[start:])}, {' '.join(words[:start])}" for start in starts)]
    distinct = {name_key(text): text for text in found[1:] if variant_key(text) == key}
    return [name, *(text for spelt, text in distinct.items() if spelt != name_key(name))]


class Spellings:
    def __init__(self, wording: Wording, lexicon: Lexicon, phrases: Phrases | None) -> None:
        self._wording, self._lexicon, self._phrases = wording, lexicon, phrases
        self._habits = [_Spelt.of(*pair).habits() for pair in zip(wording.hierarchy.names, wording.words, strict=True)]
        self._overall = self._votes(wording.hierarchy.members)

    def _votes(self, nodes: Sequence[int]) -> _Votes:
        return _Votes(habit for node in nodes for habit in self._habits[node])

    def __call__(self, positions: Sequence[Position], names: Sequence[list[str]]) -> Iterator[Floats]:
        """For each position, the features (names, features) of its names, of which it has at least one."""
        keys = [variant_key(text) for group in names for name in group for text in (name, stems(name)[-1])]
        shares = self._phrases.plural_shares(keys) if self._phrases else np.full(len(keys), np.nan)
        in_corpus = np.split(shares.reshape(-1, 2), np.cumsum(list(map(len, names)), dtype=int))
        for position, group, share in zip(positions, names, in_corpus[:-1], strict=True):
            yield self._features(Family.of(self._wording.hierarchy, position), group, share)

    def _features(self, family: Family, names: list[str], shares: Floats) -> Floats:
        """`shares` is (names, 2): how much of the corpus's use of the name, and of its head, is plural."""
        spelt, family = [_Spelt.of(name, stems(name)) for name in names], Family(*(r[:MOST_RELATIVES] for r in family))
        habits = [habit for one in spelt for habit in one.habits()]
        texts = [" |".join(f" {name_key(self._wording.hierarchy.names[n])}" for n in kin) + " |" for kin in family]
        plural, inverted = np.array([(2 * one.is_plural - 1, 2 * bool(one.lead) - 1) for one in spelt]).T[..., None]
        tails = [self._wording.tails[one.words[0]] * (len(one.words) == 1) for one in spelt]
        children = np.full((len(names), 2), [bool(family.children), np.log1p(len(family.children))])
        corpus = [np.isnan(shares), shares == 0, np.sqrt(np.nan_to_num(shares))]
        columns = [
            *(votes.log_odds(habits) for votes in (self._overall, *map(self._votes, family))),
            np.log1p([self._echoes(name, texts) for name in names]),
            np.array([(one.is_plural, bool(one.lead), one.lead, len(one.words)) for one in spelt]),
            plural * np.column_stack([children, *corpus, np.log1p(tails)]),
            inverted * np.column_stack([children, corpus[0]]),
        ]
        return np.hstack(columns, dtype=np.float32)

    def _echoes(self, name: str, relatives: list[str]) -> list[int]:
        """How often each kind of relative has this very text; and whether the halves of an inversion are names."""
        key, halves = name_key(name), [name_key(half) if ", " in name else "|" for half in name.partition(", ")[::2]]
        texts = f" {key} ", f"{key} ", f"| {halves[0]} "
        found = [f"|{joined}".count(text) for joined in relatives for text in texts]
        return found + [half in self._lexicon.exact for half in halves]
