"""How a taxonomy writes its names: letter case, singular or plural, and inversion."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from gentaxo_core.names import natural_order, plural, singular, stems

_WORD = re.compile(r"(?<!['’])\b[^\W_]+")


def numbered(phrase: str, in_plural: bool) -> str:
    """With its last word in that number."""
    *front, last = phrase.split()
    stem, dash, head = last.rpartition("-")
    base = singular(head.lower())
    if head[1:].islower() and head.isalpha() and in_plural != (base != head.lower()):
        head = head[0] + (plural(base) if in_plural else base)[1:]
    return " ".join([*front, stem + dash + head])


class Conventions:
    def __init__(self, names: Sequence[str]) -> None:
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        openings: dict[str, Counter[str]] = defaultdict(Counter)
        first: Counter[bool] = Counter()
        later: Counter[bool] = Counter()
        self._inversions: Counter[tuple[str, ...]] = Counter()
        for name in names:
            for place, word in enumerate(_WORD.findall(name)):
                if place or not word[1:].islower():
                    spellings[word.lower()][word] += 1
                if not place:
                    openings[word.lower()][word] += 1
                if len(word) > 3 and word[1:].islower():
                    (later if place else first)[word[0].isupper()] += 1
            words = stems(name)
            if natural_order(name) != name:
                self._inversions[tuple(stems(name.partition(", ")[0]))] += 1
            else:
                self._inversions.subtract(tuple(words[start:]) for start in range(1, len(words)))
        self.inverts = any(votes > 0 for votes in self._inversions.values())
        self._capital_first, self._capital_later = first[True] > first[False], later[True] > later[False]
        self._small_openings = {word for word, counts in openings.items() if 2 * counts[word] > counts.total()}
        self._spellings = {word: word for word in self._small_openings if self._capital_first}
        self._spellings |= {word: counts.most_common(1)[0][0] for word, counts in spellings.items()}

    def cased(self, name: str) -> str:
        """Words that the taxonomy has keep its spelling, and so does a word such as "mRNA" or an opening "beta"."""

        def spell(match: re.Match[str]) -> str:
            word = self._spellings.get(match[0].lower())
            if word is None:
                word = match[0]
                if word[1:].islower():
                    word = word.capitalize() if self._capital_later else word if self._capital_first else word.lower()
            opens = not match.start() and self._capital_first and word not in self._small_openings
            return word.capitalize() if opens and word.islower() else word

        return _WORD.sub(spell, name)

    def written(self, phrase: str, in_plural: bool) -> str:
        """A corpus phrase as this taxonomy would name it. Names with the same head decide whether it is inverted."""
        words = numbered(phrase, in_plural).split()
        for start in range(1, len(words)):
            if votes := self._inversions[tuple(stems(lead := " ".join(words[start:])))]:
                return self.cased(f"{lead}, {' '.join(words[:start])}" if votes > 0 else " ".join(words))
        return self.cased(" ".join(words))
