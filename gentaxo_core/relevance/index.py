"""Search for a term in the core terms' descriptions, with BM25."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import tantivy
from scipy import sparse

from gentaxo_core.names import stems, variant_key
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ints, Ragged

PHRASE_HITS, LOOSE_HITS = 20, 30
FIELD = "description"
_COMMAND = re.compile(r"\\[A-Za-z]+")
_FILLERS = frozenset({"a", "an", "and", "for", "in", "is", "of", "on", "or", "the", "to", "with"})


@dataclass(frozen=True)
class Hits:
    """For each term, the descriptions that were found, best first."""

    found: Ragged
    scores: Floats

    def table(self, values: Floats, width: int) -> sparse.csr_array:
        return sparse.csr_array((values, self.found.values, self.found.offsets), (len(self.found), width))


def words_of(text: str) -> list[str]:
    """Folded and in the singular, without TeX's commands."""
    return stems(_COMMAND.sub(" ", text).replace(", ", " ")) if text.strip() else []


class Index:
    def __init__(self, terms: Sequence[str], descriptions: Sequence[str]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field(FIELD, tokenizer_name="whitespace")
        builder.add_unsigned_field("number", fast=True)
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        writer = index.writer(heap_size=10**9, num_threads=1)  # One segment, so that ties always fall the same way.
        for number, text in enumerate(descriptions):
            document = tantivy.Document(description=" ".join(words_of(text)))
            document.add_unsigned("number", number)
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()
        self._own: dict[str, set[int]] = {}
        for number, term in enumerate(terms):
            self._own.setdefault(variant_key(term), set()).add(number)

    def search(self, terms: Sequence[str], leave_out_own: bool) -> tuple[Hits, Hits]:
        """The descriptions that hold each term as a phrase, and those that match its words best."""
        phrases, loose = [], []
        for term in progress(terms, "Searching descriptions"):
            own = self._own.get(variant_key(term), set()) if leave_out_own else set()
            words = stems(term)
            singles = [tantivy.Query.term_query(self._schema, FIELD, word) for word in words]
            whole = tantivy.Query.phrase_query(self._schema, FIELD, list(words)) if len(words) > 1 else singles[0]
            parts = [(tantivy.Occur.Should, q) for q, word in zip(singles, words, strict=True) if word not in _FILLERS]
            phrases.append(self._hits(whole, PHRASE_HITS, own))
            loose.append(self._hits(tantivy.Query.boolean_query(parts), LOOSE_HITS, own))
        return _gathered(phrases), _gathered(loose)

    def _hits(self, query: tantivy.Query, most: int, own: set[int]) -> list[tuple[int, float]]:
        hits = self._searcher.search(query, most + len(own), count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return [(int(n or 0), score) for n, (score, _) in zip(numbers, hits, strict=True) if n not in own][:most]


def _gathered(lists: list[list[tuple[int, float]]]) -> Hits:
    lengths: Ints = np.array([len(hits) for hits in lists], np.int64)
    numbers, scores = np.array([hit for hits in lists for hit in hits]).reshape(-1, 2).T
    return Hits(Ragged.of_lengths(lengths, numbers.astype(np.int64)), scores.astype(np.float32))
