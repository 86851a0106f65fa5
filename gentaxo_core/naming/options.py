"""The names that a position could have, from every source, and what the ranker reads about each."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import expit

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import is_well_formed, name_key, natural_order, stems, variant_key
from gentaxo_core.naming.decoding import Named
from gentaxo_core.naming.stock import FACTS, Stock
from gentaxo_core.placing.geometry import Geometry
from gentaxo_core.placing.scene import best
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.vectors import Vectors, full_text

MOST_DECODED, MOST_PARTS, MOST_PLACED, MOST_NEAR = 12, 6, 50, 12
MOST_RESPELT = 6
MOST_SIBLINGS = 1000
LONGEST_PART = 4
FLOOR = 1e-4
PRIOR = [0.5, 0.5, 0.3]
"""The weights that the first features have until the taxonomy teaches better: decoded, placed, and judged."""
Family = tuple[list[int], list[int], list[int]]
"""A position's parents, children and siblings."""


@dataclass(frozen=True)
class Options:
    hierarchy: Hierarchy
    lexicon: Lexicon
    conventions: Conventions
    stock: Stock
    phrases: Phrases | None
    vectors: Vectors

    @cached_property
    def _concept_vectors(self) -> Floats:
        return self.vectors([full_text(concept) for concept in self.hierarchy.concepts])

    @cached_property
    def _geometry(self) -> Geometry:
        return Geometry(self.hierarchy, self._concept_vectors)

    @cached_property
    def _known(self) -> dict[str, Floats]:
        return self._geometry.fields(self._concept_vectors)

    @cached_property
    def _stocked_kin(self) -> Floats:
        return self._geometry.kin(self.stock.vectors.reshape(-1, self._concept_vectors.shape[1]))

    def __call__(self, positions: Sequence[Position], decoded: Sequence[Named]) -> Iterator[tuple[list[str], Floats]]:
        """For each position, its names and their features (names, features)."""
        pairs = zip(progress(positions, "Gathering names"), decoded, strict=True)
        offers = [self._offered(position, named) for position, named in pairs]
        names = list(dict.fromkeys(name for offer in offers for name in offer))
        numbers, keys = {name: number for number, name in enumerate(names)}, list(map(variant_key, names))
        stocked = np.array([self.stock.rows.get(key, -1) for key in keys], int)
        new = [natural_order(name) for name, row in zip(names, stocked, strict=True) if row < 0]
        vectors = np.zeros((len(names), self._concept_vectors.shape[1]), np.float32)
        vectors[stocked < 0], vectors[stocked >= 0] = self.vectors(new), self.stock.vectors[stocked[stocked >= 0]]
        fields, words = self._geometry.fields(vectors), list(map(stems, names))
        forms = np.array(list(map(_form, names))).reshape(-1, 4)
        facts = [self.stock.facts[stocked], fields["shape"], forms]
        facts += [self.phrases.numbers[self.phrases.rows(keys)]] if self.phrases else []
        table = np.hstack(facts, dtype=np.float32)

        for position, named, offer in zip(progress(positions, "Ranking names"), decoded, offers, strict=True):
            rows = np.array([numbers[name] for name in offer], int)
            their_words, family = [words[row] for row in rows], self._family(position)
            spelt, total = dict(named), defaultdict[str, float](float)
            for name, probability in named:
                total[variant_key(name)] += probability
            placed = self.stock.placed_under(position.parents, stocked[rows])
            beliefs = [
                np.log1p(np.array([total[keys[row]] for row in rows]) / FLOOR),
                np.log1p(placed.sum(1) / FLOOR / 10),
                table[rows, 0],
                np.log1p(np.array([spelt.get(name, 0) for name in offer]) / FLOOR),
                np.log1p(placed.sum(1) * expit(table[rows, 0]) / FLOOR),
                *self._closeness(family, fields["kin"][rows], fields["raised"][rows]),
            ]
            columns = [
                *beliefs,
                *(belief - belief.max(initial=-1) for belief in beliefs),
                placed[:, 0],
                (placed > 0).sum(1),
                *self.stock.placed_over(position.children, stocked[rows]),
                *np.log1p(list(map(len, family)))[:, None].repeat(len(rows), 1),
                *(table[rows, FACTS : FACTS + 2].T * (1 if position.children else -1)),
                table[rows, FACTS + 2] - np.log1p(min(1 + self.hierarchy.depths[list(position.parents)], default=0)),
                *self._overlaps(family, their_words),
                *self._habits(family, their_words, forms[rows, 2:]),
                [row >= 0 and self.stock.names[row] != name for row, name in zip(stocked[rows], offer, strict=True)],
                *table[rows, 1:].T,
            ]
            yield offer, np.array(columns, np.float32).T

    def _family(self, position: Position) -> Family:
        beside = {child for parent in position.parents for child in self.hierarchy.children[parent][:MOST_SIBLINGS]}
        return list(position.parents), list(position.children), sorted(beside - {*position.children})

    def _offered(self, position: Position, named: Named) -> list[str]:
        """Decoded names, parts of the children's names, and the stock that is placed here or is like the relatives."""
        worth = expit(self.stock.facts[:-1, 0])
        placed = self.stock.chances_under(position.parents) * worth
        near = self._stocked_kin @ self._known["kin"][list(position.children or position.parents)].mean(0)
        rows = _highest(placed, MOST_PLACED), _highest(near, MOST_NEAR)
        names = [name for name, _ in named[:MOST_DECODED]] + self._parts(position)
        names += [self.stock.names[row] for source in rows for row in source]
        names += [name for source in rows for row in source[:MOST_RESPELT] for name in self._respelt(row)]
        return list({name_key(name): name for name in reversed(names)}.values())

    def _respelt(self, row: int) -> list[str]:
        """A name in stock in either number, inverted and not."""
        natural = natural_order(self.stock.names[row])
        names = [natural_order(self.conventions.written(natural, in_plural)) for in_plural in (False, True)]
        parts = (name.rpartition(" ") for name in names if self.conventions.inverts)
        names += [self.conventions.cased(f"{head}, {front}") for front, _, head in parts if front]
        return [name for name in names if variant_key(name) == self.stock.keys[row]]

    def _habits(self, family: Family, names: list[list[str]], forms: Floats) -> Iterator[Floats]:
        """How far each kind of relative agrees on inversion and number: all of them, and those with the same head."""
        signs, (_, children, _) = 2 * forms - 1, family
        for relatives in family:
            votes: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
            for name in (self.hierarchy.names[node] for node in relatives):
                votes[stems(name)[-1]] += 2 * np.array(_form(name)[2:]) - 1
            yield from (signs * sum(votes.values()) / max(1, len(relatives))).T
            yield from (signs * np.tanh([votes[name[-1]] for name in names]).reshape(-1, 2)).T
        yield from (signs * bool(children)).T

    def _parts(self, position: Position) -> list[str]:
        counts: Counter[tuple[str, ...]] = Counter()
        for child in position.children:
            words = natural_order(self.hierarchy.names[child]).split()
            sizes = range(1, min(LONGEST_PART + 1, len(words)))
            counts.update(dict.fromkeys((tuple(words[a : a + n]) for n in sizes for a in range(len(words) - n + 1)), 1))
        parts = (" ".join(part) for part in sorted(counts, key=lambda part: (-counts[part], -len(part))))
        new = [part for part in parts if is_well_formed(part) and self.lexicon.is_new(variant_key(part))][:MOST_PARTS]
        return [self.conventions.written(part, in_plural) for part in new for in_plural in (False, True)]

    def _closeness(self, family: Family, kin: Floats, raised: Floats) -> Iterator[Floats]:
        """The highest, mean and lowest likeness to each kind of relative."""
        (parents, children, siblings), known = family, self._known
        relatives = [known["kin"][parents], known["kin"][children], known["raised"][children]]
        tables = [kin @ vectors.T for vectors in (*relatives, known["kin"][siblings])]
        for likeness in (*tables, raised @ relatives[0].T):
            yield from (f(likeness, axis=1) if likeness.size else np.zeros(len(kin)) for f in (np.max, np.mean, np.min))

    def _overlaps(self, family: Family, names: list[list[str]]) -> Iterator[Floats]:
        """The share of each kind of relative that has the name's words, its head, and its ending."""
        for relatives in family:
            theirs = [stems(self.hierarchy.names[node]) for node in relatives]
            having = Counter(word for words in theirs for word in set(words))
            heads, endings = Counter(words[-1] for words in theirs), Counter(words[-1][-4:] for words in theirs)
            rows = [
                (min(counts), max(counts), sum(counts) / len(counts), heads[name[-1]], endings[name[-1][-4:]])
                for name in names
                for counts in [[having[word] for word in name]]
            ]
            yield from np.sqrt(np.reshape(rows, (-1, 5)).T / max(1, len(theirs)))


def _highest(scores: Floats, most: int) -> Ints:
    """The rows of the highest positive scores, best first."""
    rows = best(scores[None], most)[0]
    return rows[scores[rows] > 0]


@lru_cache(maxsize=1 << 16)
def _form(name: str) -> tuple[float, ...]:
    """Its words, its letters, and whether it is inverted and plural."""
    natural, words = natural_order(name), stems(name)
    return np.log(len(words)), np.log(len(name)), natural != name, not name_key(natural).endswith(words[-1])
