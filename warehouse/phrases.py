"""Count the corpus's phrases, and how each behaves in its sentences. No taxonomy is involved."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.names import singular
from gentaxo_core.ragged import Flags, counting_up
from gentaxo_core.settings.completion import PhraseSettings
from warehouse.text import Text, query

ARTICLES = ["a", "an", "the"]
PREPOSITIONS = ["of", "with", "for", "by", "in", "to", "on", "from", "as"]
CONJUNCTIONS = ["and", "or"]
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
MARGIN = "    "


def count_phrases(text: Text, settings: PhraseSettings) -> pa.Table:
    """One row for each phrase, singular and plural together: its `text`, its counts, and the shares of its uses.

    Years are left out. Existing concepts are older than missing ones, so a model would learn to shun new phrases.
    """
    with text.connect() as connection:
        columns = ["shard", "line", "row", "number", "text", "folded"]
        connection.execute(query("phrase_counts"))
        for sentences in text.shards(connection, columns, "Counting phrases"):
            connection.register("uses", pa.concat_tables(_uses(sentences, settings.max_words)))
            connection.execute(query("add_phrase_counts"))
        return connection.sql(query("phrases"), params={"min_documents": settings.min_documents}).to_arrow_table()


def _uses(sentences: pa.Table, max_words: int) -> Iterator[pa.Table]:
    """Every run of up to `max_words` content words with no punctuation between them, as one table for each length."""
    from spacy.lang.en.stop_words import STOP_WORDS

    # Folding leaves an empty word wherever there was a mark beside a space, and one more ends each sentence.
    split = pc.split_pattern(pc.binary_join_element_wise(sentences["folded"], "", " ").combine_chunks(), " ")
    encoded = pc.dictionary_encode(split.flatten())
    lexicon, words = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    sentence, place = pc.list_parent_indices(split).to_numpy(), counting_up(np.diff(split.offsets).astype(np.int64))
    lengths = np.array([len(word) for word in lexicon])[words]
    starts = np.cumsum(lengths + 1) - lengths - 1
    in_sentence = starts - starts[place == 0][sentence]
    characters = np.frombuffer(("  ".join(sentences["text"].to_pylist()) + MARGIN).encode("utf-32-le"), "<U1")

    def among(wanted: list[str]) -> Flags:
        return np.isin(lexicon, wanted)[words]

    stems = [singular(word) for word in lexicon]
    hashes = np.frombuffer(b"".join(blake2b(stem.encode(), digest_size=8).digest() for stem in stems), np.uint64)[words]
    is_plural = np.array([stem != word for stem, word in zip(stems, lexicon, strict=True)])[words]
    is_number = np.array([not any(map(str.isalpha, word)) for word in lexicon])[words]
    content = ~among(["", *STOP_WORDS])
    article, preposition, conjunction, of = map(among, (ARTICLES, PREPOSITIONS, CONJUNCTIONS, ["of"]))
    before, after = characters[starts - 1], characters[starts + lengths]
    is_title = (sentences["number"].to_numpy() == 0)[sentence]

    first = np.flatnonzero(content & ~is_number & (before != "-"))
    keys = hashes[first]
    for extra in range(max_words):
        if extra:
            goes_on = content[first + extra] & np.isin(after[first + extra - 1], [" ", "-", "'"])
            first = first[goes_on]
            keys = keys[goes_on] * MULTIPLIER + hashes[first + extra]
        whole = after[first + extra] != "-"
        left, right = first[whole], first[whole] + extra
        end, inside = starts[right] + lengths[right], ~is_title[left] & (place[left] > 0)
        yield pa.table(
            {name: sentences[name].take(sentence[left]) for name in ("shard", "line", "row")}
            | {
                "key": keys[whole],
                "start": in_sentence[left],
                "length": end - starts[left],
                "inside": inside,
                "title": is_title[left],
                "opens": ~content[left - 1],
                "closes": ~content[right + 1],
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
