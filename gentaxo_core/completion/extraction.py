"""Rank corpus phrases by how much they look like this taxonomy's concepts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.records import Candidate
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import is_plural, stems, variant_key
from gentaxo_core.ragged import Flags, Floats, Ints
from gentaxo_core.scorer import Rows, Scorer

PER_CONCEPT = 3
PARTS = 4
OTHERS_PER_PART = 40_000
ROUNDS = 200
COUNTS = ("documents", "repeats")


@dataclass(frozen=True)
class Phrases:
    table: pa.Table
    """`key`, `text`, the keys of its `long` and `short` forms if the corpus defines any, and then numbers.

    The numbers are counts, shares of uses, and once ranked, `likeness`.
    """

    def restated(self, lexicon: Lexicon) -> list[int | None]:
        """For each phrase, the concept that it is another spelling, the short form or the long form of."""
        columns = self.table.select(["key", "long", "short"]).to_pydict().values()
        return [
            lexicon.variants.get(key, lexicon.variants.get(long, lexicon.abbreviations.get(short)))
            for key, long, short in zip(*columns, strict=True)
        ]

    def restating_keys(self, lexicon: Lexicon) -> set[str]:
        pairs = zip(self.table["key"].to_pylist(), self.restated(lexicon), strict=True)
        return {key for key, concept in pairs if concept is not None}

    @cached_property
    def numbers(self) -> Floats:
        """(phrases + 1, features). The last row is for a name that is no phrase."""
        columns = {name: self.table[name].to_numpy().astype(np.float32) for name in self.table.column_names[4:]}
        columns |= {name: np.log1p(columns[name]) for name in COUNTS}
        return np.pad(np.stack(list(columns.values()), axis=1), [(0, 1), (0, 0)])

    def rows(self, keys: Sequence[str]) -> Ints:
        """The row of each `variant_key`, or -1."""
        return pc.index_in(pa.array(keys, pa.string()), self.table["key"]).fill_null(-1).to_numpy()

    def uses(self, keys: Sequence[str]) -> Floats:
        """(keys, features): the counts and shares, which do not depend on the taxonomy as `likeness` does."""
        return self.numbers[self.rows(keys)][:, np.array(self.table.column_names[4:]) != "likeness"]

    def plural_shares(self, keys: Sequence[str]) -> Floats:
        """NaN for a key that is no phrase."""
        return np.pad(self.table["plural"].to_numpy(), (0, 1), constant_values=np.nan)[self.rows(keys)]

    def single_words(self) -> list[str]:
        return self.table["key"].filter(pc.utf8_is_alpha(self.table["text"])).to_pylist()

    def ranked(self, hierarchy: Hierarchy, seed: int) -> Phrases:
        """Learn which phrases are concepts. Each part of the concepts is described by the other parts alone."""
        random = np.random.default_rng(seed)
        names = [hierarchy.names[node] for node in random.permutation(hierarchy.members)]
        rows = self.rows([variant_key(name) for name in names])
        others = np.setdiff1d(np.arange(len(self.table)), rows)
        words = _Words([stems(text) for text in self.table["text"].to_pylist()])
        training, validation = Rows(), Rows()
        for part in range(PARTS):
            found = np.setdiff1d(rows[part::PARTS], [-1])
            chosen = np.concatenate([found, random.permutation(others)[:OTHERS_PER_PART]])
            rest = [name for place, name in enumerate(names) if place % PARTS != part]
            features = np.hstack([self.numbers[chosen], words.features(rest)[chosen]])
            (training if part else validation).add(features, np.arange(len(chosen)) < len(found))
        scorer = Scorer.fit(training.table(), validation.table(), ROUNDS, seed)
        likeness = scorer(np.hstack([self.numbers[:-1], words.features(names)])).astype(np.float32)
        return Phrases(self.table.append_column("likeness", pa.array(likeness)))

    def new_rows(self, lexicon: Lexicon) -> list[int]:
        """Those that restate no concept, the likeliest first. An abbreviation is left to its long form."""
        keys, order = self.table["key"].to_pylist(), np.argsort(-self.table["likeness"].to_numpy(), kind="stable")
        restated, has_long = self.restated(lexicon), self.table["long"].is_valid().to_pylist()
        return [n for n in order.tolist() if restated[n] is None and not has_long[n] and lexicon.is_new(keys[n])]

    def candidates(self, hierarchy: Hierarchy, lexicon: Lexicon, most: int) -> list[Candidate]:
        """The likeliest new phrases, in the taxonomy's conventions."""
        chosen, texts = (
            self.new_rows(lexicon)[: min(most, PER_CONCEPT * len(hierarchy))],
            self.table["text"].to_pylist(),
        )
        plurals, conventions = self._plurals(hierarchy.member_names, chosen), Conventions(hierarchy.member_names)
        pairs = zip(chosen, plurals, strict=True)
        return [Candidate(conventions.written(texts[row], in_plural), "extracted") for row, in_plural in pairs]

    def _plurals(self, names: list[str], chosen: list[int]) -> Flags:
        """Whether this taxonomy would put each phrase in the plural, by its use and by the names that end alike."""
        plurals = np.array(list(map(is_plural, names)))
        rows = np.concatenate([self.rows([variant_key(name) for name in names]), chosen]).astype(int)
        words = [stems(text) for text in (*names, *self.table["text"].take(rows[len(names) :]).to_pylist())]
        share = self.numbers[rows, self.table.column_names[4:].index("plural")]
        single = np.array([len(name) <= 1 for name in words], bool)
        columns = [share, np.sqrt(share), share == 0, share == 1, ~single]
        votes = np.pad([plurals, ~plurals], [(0, 0), (0, len(chosen))])
        for piece in (1, 3, 4, 5):
            alike = np.unique([_pieces(name)[piece] or "-" for name in words], return_inverse=True)[1]
            ayes, noes = (np.bincount(alike, side)[alike] - side for side in votes)
            columns += [np.log((ayes + 0.5) / (noes + 0.5)), ayes + noes == 0]
        # A word that other names build on is often a class: "Thiazoles", beside "Benzothiazoles".
        inside = Counter(word for name in words[: len(names)] for word in name)
        tails = Counter(word[start:] for word, count in inside.items() for start in range(1, len(word) - 4))
        own = np.arange(len(words)) < len(names)
        for uses in ([inside[name[-1]] for name in words] - own.astype(int), [tails[name[-1]] for name in words]):
            columns += [np.log1p(uses) * single, np.log1p(uses) * single * np.sqrt(share)]
        columns += [np.sqrt(share) * single, self.numbers[rows, 0] * np.sqrt(share), self.numbers[rows, 0]]
        features, found = np.stack(columns, axis=1, dtype=np.float32), np.flatnonzero(rows[: len(names)] >= 0)
        return Scorer.fit_linear((features[found], plurals[found]))(features[len(names) :]) > 0


def _pieces(words: list[str]) -> tuple[str, ...]:
    """Whole, head, first word, two endings, all but the first word, and all but the head."""
    head = words[-1]
    return " ".join(words), head, words[0], head[-3:], head[-5:], " ".join(words[1:]), " ".join(words[:-1])


class _Words:
    """How often the pieces of each phrase occur in a list of names, and in the phrases themselves."""

    def __init__(self, phrases: list[list[str]]) -> None:
        self._lengths = np.array([[len(words), sum(map(len, words))] for words in phrases]).reshape(-1, 2)
        pieces = [_pieces(words) for words in phrases]
        columns = (pa.array([row[column] for row in pieces], pa.string()) for column in range(len(_pieces(["x"]))))
        self._pieces = [pc.dictionary_encode(column) for column in columns]

    def features(self, names: list[str]) -> Floats:
        """(phrases, features)"""
        stemmed = [stems(name) for name in names]
        kinds = [Counter(column) for column in zip(*map(_pieces, stemmed), strict=True)]
        inside = Counter(" ".join(w[a:b]) for w in stemmed for a in range(len(w)) for b in range(a + 1, len(w) + 1))
        whole, head, first, *_, tail, front = self._pieces
        pairs = [*zip(self._pieces[1:], kinds[1:], strict=True), (whole, inside), (head, inside), (first, inside)]
        pairs += [(piece, kinds[0]) for piece in (head, first, tail, front)] + [(whole, kinds[5]), (whole, kinds[6])]
        columns = [*self._lengths.T]
        for piece, counts in pairs:
            places = pc.index_in(piece.dictionary, pa.array(list(counts))).fill_null(-1).to_numpy()
            columns.append(np.array([*counts.values(), 0])[places][piece.indices.to_numpy()])
        columns += [
            np.bincount(indices)[indices] for indices in (piece.indices.to_numpy() for piece in self._pieces[1:])
        ]
        return np.log1p(np.stack(columns, axis=1, dtype=np.float32))
