"""Find concepts' names and synonyms in sentences, by walking a trie of words from every word at once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.names import name_key, written_forms
from gentaxo_core.ragged import Flags, Ints, Ragged
from gentaxo_core.taxonomy import Concept
from warehouse.arrays import characters, folded, split_words

MOST_FORMS_SIFTED = 100
SCHEMA = pa.schema({**dict.fromkeys(("line", "row", "concept", "start", "end"), pa.int32()), "verbatim": pa.bool_()})
"""`concept` is a place in the list that was asked about, and `verbatim` tells whether it is the name word for word."""


def _places(values: Ints | pa.Array, among: Ints | pa.Array) -> Ints:
    return pc.index_in(values, pa.array(among)).fill_null(-1).to_numpy()


class Matcher:
    """Matches whole words of folded text. A name inside a longer name counts too."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        meanings: dict[str, list[tuple[int, bool]]] = defaultdict(list)
        for number, concept in enumerate(concepts):
            key = name_key(concept.name)
            for form in sorted(set().union(*map(written_forms, (concept.name, *concept.synonyms)))):
                meanings[form].append((number, key == " ".join(form.split())))
        pairs = np.array([pair for group in meanings.values() for pair in group], np.int32).reshape(-1, 2)
        self._meanings = Ragged.of_lengths(np.fromiter(map(len, meanings.values()), np.int64), pairs)  # type: ignore[arg-type]
        self._any_form = "|".join(rf"\Q{form}\E" for form in meanings) if len(meanings) <= MOST_FORMS_SIFTED else None

        spelt, starts = split_words(pa.array(list(meanings), pa.string()))
        encoded, lengths = pc.dictionary_encode(spelt), np.diff(starts)
        self._lexicon, words = encoded.dictionary, encoded.indices.to_numpy()
        self._levels: list[tuple[Ints, Ints, Flags]] = []
        """For each depth: the (state, word) step to each state, the form that ends there or -1, and if any goes on."""
        forms, states = np.arange(len(lengths)), np.zeros(len(lengths), np.int64)
        for depth in range(lengths.max(initial=0)):
            steps, states = np.unique(states << 32 | words[starts[forms] + depth], return_inverse=True)
            ending, ends = np.full(len(steps), -1), lengths[forms] == depth + 1
            ending[states[ends]] = forms[ends]
            forms, states = forms[~ends], states[~ends]
            self._levels.append((steps, ending, np.bincount(states, minlength=len(steps)) > 0))
        self._openings = _places(np.arange(len(self._lexicon)), np.unique(words[starts[:-1]]).astype(np.int64))

    def find(self, sentences: pa.RecordBatch) -> pa.Table:
        """Every mention, in SCHEMA and in the order of the text."""
        texts, places = folded(sentences["text"]), sentences.select(["line", "row"])
        if self._any_form:  # For a few names, most sentences can be dropped sooner than they could be split.
            kept = pc.match_substring_regex(texts, self._any_form)
            texts, places = texts.filter(kept), places.filter(kept)
        spelt, begins = split_words(texts)
        words = _places(spelt, self._lexicon)
        has_next = np.roll(words >= 0, -1)
        has_next[begins[1:] - 1] = False

        found, firsts = [np.zeros((3, 0), np.int64)], np.flatnonzero(words >= 0)
        states = self._openings.take(words.take(firsts))
        for depth, (steps, ending, continues) in enumerate(self._levels):
            if depth:
                states = _places(states.astype(np.int64) << 32 | words.take(firsts + depth), steps)
            kept = np.flatnonzero(states >= 0)
            firsts, states = firsts[kept], states[kept]
            ends = np.flatnonzero(ending[states] >= 0)
            found.append(np.array([firsts[ends], firsts[ends] + depth, ending[states[ends]]]))
            kept = np.flatnonzero(continues[states] & has_next[firsts + depth])
            firsts, states = firsts[kept], states[kept]
        matches = np.concatenate(found, axis=1)
        firsts, finals, forms = matches[:, np.argsort(matches[0], kind="stable")]

        meanings = self._meanings.take(forms)
        firsts, finals = firsts[meanings.owners], finals[meanings.owners]
        lines, (bytes_before, content) = np.searchsorted(begins, firsts, side="right") - 1, characters(spelt)
        inner_bytes = np.flatnonzero(content[: bytes_before[-1]].view(np.int8) < -64)  # Those that start no character.

        def offset(word: Ints) -> Ints:
            return bytes_before[word] - np.searchsorted(inner_bytes, bytes_before[word])

        spans = offset(firsts) - offset(begins[:-1])[lines], offset(finals + 1) - 1 - offset(begins[:-1])[lines]
        concepts, verbatim = meanings.values.T
        return pa.table([*places.take(lines).columns, concepts, *spans, verbatim.astype(bool)], schema=SCHEMA)


@lru_cache(maxsize=1)
def matcher_of(concepts: tuple[Concept, ...]) -> Matcher:
    return Matcher(concepts)
