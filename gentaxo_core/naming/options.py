"""The names that a position could have, from every source, and what the ranker reads about each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.extraction import Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import name_key, natural_order, stems, variant_key
from gentaxo_core.naming.crafting import Craft
from gentaxo_core.naming.decoding import Named, merge_spellings
from gentaxo_core.naming.spelling import Spellings
from gentaxo_core.naming.stock import Stock
from gentaxo_core.naming.wording import COUNTS, Family, Wording
from gentaxo_core.placing.geometry import Geometry
from gentaxo_core.placing.scene import best
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.vectors import Vectors, full_text

MOST_WRITTEN, MOST_PLACED, MOST_NEAR = 12, 50, 12
FLOOR = 1e-4
FLOORS = np.array([[FLOOR], [3 * FLOOR], [10 * FLOOR]])
"""About the least chance that the decoder, the deriver and the abstractor give."""
PRIOR = [0.4, 0.3, 0.3, 0.5, 0.3]
"""The first features' weights until the taxonomy teaches better: those three, and then placed and judged."""
Chances = dict[str, tuple[str, float]]
"""Names and their chances, by `variant_key`."""


@dataclass(frozen=True)
class Options:
    hierarchy: Hierarchy
    lexicon: Lexicon
    conventions: Conventions
    stock: Stock
    phrases: Phrases | None
    vectors: Vectors
    craft: Craft

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.hierarchy)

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

    def __call__(
        self, positions: Sequence[Position], decoded: Sequence[Named], abstracted: Sequence[Named]
    ) -> Iterator[tuple[list[str], Floats]]:
        """For each position, its names in one spelling each, and their features (names, features)."""
        derived = self.craft.derive(self._wording, self.lexicon, self.phrases, positions)
        sources = [list(map(_by_key, lists)) for lists in zip(decoded, derived, abstracted, strict=True)]
        pairs = zip(progress(positions, "Gathering names"), sources, strict=True)
        offers = [self._offered(position, chances) for position, chances in pairs]
        keys = list(dict.fromkeys(key for offer in offers for key in offer))
        numbers = {key: number for number, key in enumerate(keys)}
        stocked = np.array([self.stock.rows.get(key, -1) for key in keys], int)
        new = {name for offer in offers for key, name in offer.items() if key not in self.stock.rows}
        self.vectors(list(map(natural_order, new)))  # All at once is quicker.
        facts = [self.stock.facts[stocked]]
        facts += [self.phrases.numbers[self.phrases.rows(keys)]] if self.phrases else []
        table = np.hstack(facts, dtype=np.float32)

        for position, offer, chances in zip(progress(positions, "Ranking names"), offers, sources, strict=True):
            rows, family = np.array([numbers[key] for key in offer], int), Family.of(self.hierarchy, position)
            fields, words = self._fields(list(offer.values()), stocked[rows]), list(map(stems, offer.values()))
            written = np.array([[source.get(key, ("", 0))[1] for key in offer] for source in chances])
            placed = self.stock.placed_under(position.parents, stocked[rows])
            beliefs = [
                *np.log1p(written / FLOORS),
                np.log1p(placed.sum(1) / FLOOR / 10),
                table[rows, 0],
                np.log1p(placed.sum(1) * expit(table[rows, 0]) / FLOOR),
                *self._closeness(family, fields["kin"], fields["raised"]),
            ]
            beliefs += [belief - belief.max(initial=-1) for belief in beliefs]
            columns = [
                *beliefs,
                *(belief * bool(position.children) for belief in beliefs),
                placed[:, 0],
                (placed > 0).sum(1),
                *self.stock.placed_over(position.children, stocked[rows]),
                *np.log1p(list(map(len, family)))[:, None].repeat(len(rows), 1),
                *(fields["shape"][:, :2].T * (1 if position.children else -1)),
                fields["shape"][:, 2] - np.log1p(min(1 + self.hierarchy.depths[family.parents], default=0)),
                *self._overlaps(family, words),
                *np.log([list(map(len, words)), list(map(len, offer))]),
                *fields["shape"].T,
                *table[rows, 1:].T,
            ]
            yield list(offer.values()), np.array(columns, np.float32).T

    def spelt(self, positions: Sequence[Position], answers: Sequence[Named]) -> list[Named]:
        spellings = Spellings(self._wording, self.lexicon, self.phrases)
        return self.craft.spell(spellings, self.conventions, positions, answers)

    def _offered(self, position: Position, sources: list[Chances]) -> dict[str, str]:
        """Each source's best names, and the stock that is placed here or is like the relatives; by `variant_key`."""
        placed = self.stock.chances_under(position.parents) * expit(self.stock.facts[:-1, 0])
        near = self._stocked_kin @ self._known["kin"][list(position.children or position.parents)].mean(0)
        rows = *_highest(placed, MOST_PLACED), *_highest(near, MOST_NEAR)
        decoded, derived, abstracted = ({key: by[key][0] for key in list(by)[:MOST_WRITTEN]} for by in sources)
        derived = {key: self.conventions.cased(name) for key, name in derived.items()}
        offer = abstracted | derived | {self.stock.keys[row]: self.stock.names[row] for row in rows}
        # The decoder knows the neighbours' number and word order best, but is careless with hyphens.
        return offer | {key: name for key, name in decoded.items() if name_key(name) != name_key(offer.get(key, ""))}

    def _fields(self, names: list[str], stocked: Ints) -> dict[str, Floats]:
        vectors = np.zeros((len(names), self._concept_vectors.shape[1]), np.float32)
        new = [natural_order(name) for name, row in zip(names, stocked, strict=True) if row < 0]
        vectors[stocked < 0], vectors[stocked >= 0] = self.vectors(new), self.stock.vectors[stocked[stocked >= 0]]
        return self._geometry.fields(vectors)

    def _closeness(self, family: Family, kin: Floats, raised: Floats) -> Iterator[Floats]:
        """The highest, mean and lowest likeness to each kind of relative."""
        (parents, children, siblings), known = family, self._known
        relatives = [known["kin"][parents], known["kin"][children], known["raised"][children]]
        tables = [kin @ vectors.T for vectors in (*relatives, known["kin"][siblings])]
        for likeness in (*tables, raised @ relatives[0].T):
            yield from (f(likeness, axis=1) if likeness.size else np.zeros(len(kin)) for f in (np.max, np.mean, np.min))

    def _overlaps(self, family: Family, names: list[list[str]]) -> Iterator[Floats]:
        """The share of each kind of relative that has the name's words, its head, and its ending."""
        for tally in map(self._wording.tally, family):
            yield from np.sqrt(np.reshape(list(map(tally.counts, names)), (-1, COUNTS)).T / tally.size)


def _by_key(named: Named) -> Chances:
    return {variant_key(name): (name, chance) for name, chance in merge_spellings(named)}


def _highest(scores: Floats, most: int) -> Ints:
    """The rows of the highest positive scores, best first."""
    rows = best(scores[None], most)[0]
    return rows[scores[rows] > 0]
