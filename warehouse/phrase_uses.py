"""Every use of a phrase in some sentences, and how it behaves there."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.names import singular
from gentaxo_core.ragged import Flags, counting_up
from warehouse.arrays import folded

ARTICLES = ["a", "an", "the"]
PREPOSITIONS = ["of", "with", "for", "by", "in", "to", "on", "from", "as"]
CONJUNCTIONS = ["and", "or"]
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
MARGIN = "    "


def phrase_uses(sentences: pa.RecordBatch, max_words: int) -> Iterator[pa.Table]:
    """Every run of up to `max_words` content words with no punctuation between them, as one table for each length."""
    from spacy.lang.en.stop_words import STOP_WORDS

    # Folding leaves an empty word wherever there was a mark beside a space, and one more ends each sentence.
    split = pc.split_pattern(pc.binary_join_element_wise(folded(sentences["text"]), "", " "), " ")
    encoded = pc.dictionary_encode(split.flatten())
    lexicon, words = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    sentence, place = pc.list_parent_indices(split).to_numpy(), counting_up(np.diff(split.offsets).astype(np.int64))
    lengths = np.array([len(word) for word in lexicon], np.int64)[words]
    starts = np.cumsum(lengths + 1) - lengths - 1
    in_sentence = starts - starts[place == 0][sentence]
    characters = np.frombuffer(("  ".join(sentences["text"].to_pylist()) + MARGIN).encode("utf-32-le"), "<U1")

    def among(wanted: list[str]) -> Flags:
        return pc.is_in(encoded.dictionary, pa.array(wanted)).to_numpy(zero_copy_only=False)[words]

    stems = [singular(word) for word in lexicon]
    hashes = np.frombuffer(b"".join(blake2b(stem.encode(), digest_size=8).digest() for stem in stems), np.uint64)[words]
    is_plural = np.array([stem != word for stem, word in zip(stems, lexicon, strict=True)], bool)[words]
    is_number = np.array([not any(map(str.isalpha, word)) for word in lexicon], bool)[words]
    content = ~among(["", *STOP_WORDS])
    article, preposition, conjunction, of = map(among, (ARTICLES, PREPOSITIONS, CONJUNCTIONS, ["of"]))
    before, after = characters[starts - 1], characters[starts + lengths]
    joins = (after == " ") | (after == "-") | (after == "'")
    is_title = (sentences["number"].to_numpy() == 0)[sentence]

    first = np.flatnonzero(content & ~is_number & (before != "-"))
    keys = hashes[first]
    for extra in range(max_words):
        if extra:
            goes_on = content[first + extra] & joins[first + extra - 1]
            first = first[goes_on]
            keys = keys[goes_on] * MULTIPLIER + hashes[first + extra]
        whole = after[first + extra] != "-"
        left, right = first[whole], first[whole] + extra
        end, inside = starts[right] + lengths[right], ~is_title[left] & (place[left] > 0)
        yield pa.table(
            {name: sentences[name].take(sentence[left]) for name in ("line", "row")}
            | {
                "key": keys[whole],
                "start": in_sentence[left],
                "length": end - starts[left],
                "inside": inside,
                "title": is_title[left],
                "opens": ~content[left - 1],
                "closes": ~content[right + 1],
                "alone": ~content[left - 1] & ~content[right + 1],
                "plural": is_plural[right],
                "capital": inside & np.strings.isupper(characters[starts[left]]),
                "abbreviated": (characters[end + 1] == "(") & np.strings.isupper(characters[end + 2]),
                "bracketed": (before[left] == "(") & (after[right] == ")"),
                "after_article": article[left - 1],
                "after_preposition": preposition[left - 1],
                "before_of": of[right + 1],
                "listed": (after[right] == ",") | conjunction[right + 1] | conjunction[left - 1],
            }
        )
