"""The corpus's frequent phrases, and how each behaves in its sentences. No taxonomy is involved."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gentaxo_core.names import is_abbreviation, variant_key
from gentaxo_core.settings.completion import PhraseSettings
from warehouse.arrays import by_distinct
from warehouse.database import query
from warehouse.phrase_counts import (
    ABBREVIATIONS,
    count_shards,
    create_counts_view,
    create_signed_view,
    key_ranges,
    with_sums,
)
from warehouse.store import Result
from warehouse.text import Text

ROWS_PER_RANGE = 30_000_000
"""Only their documents are summed to find the frequent phrases, so this many rows fit in memory."""


def count_phrases(text: Text, settings: PhraseSettings) -> tuple[pa.Table, list[Result]]:
    """One row for all the spellings of a phrase, as `Phrases` describes it, and the stored counts that it came from.

    Years are left out. Existing concepts are older than missing ones, so a model would learn to shun new phrases.
    """
    counted = count_shards(text, settings.max_words)
    summed = with_sums(counted, text.store)
    with text.connect() as connection:
        create_counts_view(connection, summed)
        create_signed_view(connection, "stored_abbreviations", counted, ABBREVIATIONS)
        connection.execute("CREATE TABLE frequent (key UBIGINT, documents BIGINT)")
        limits = {"least": settings.min_documents, "most": settings.max_phrases}
        for bounds in key_ranges(summed, ROWS_PER_RANGE):
            connection.execute(query("frequent_phrases"), bounds | limits)
        phrases = connection.sql(query("phrases")).to_arrow_table()
        meanings = connection.sql(query("meanings")).to_arrow_table()
    return _folded(phrases, meanings), list({part.result.address: part.result for part in counted + summed}.values())


def _folded(counted: pa.Table, meanings: pa.Table) -> pa.Table:
    """The row of the commonest spelling, with the documents of all. Both tables have the commonest first."""
    words = pc.split_pattern(counted["text"].combine_chunks(), " ")
    keys = pc.binary_join(
        pa.ListArray.from_arrays(words.offsets, by_distinct(variant_key, words.values, pa.string())), ""
    )
    groups = pc.dictionary_encode(keys).indices.to_numpy()
    merged = counted.add_column(0, "key", keys).take(np.unique(groups, return_index=True)[1])
    documents = np.bincount(groups, counted["documents"].to_numpy()).astype(np.float32)
    merged = merged.set_column(merged.column_names.index("documents"), "documents", pa.array(documents))

    as_short, as_long = (pc.index_in(merged["key"], meanings[side].combine_chunks()) for side in ("short", "long"))
    abbreviated = as_short.is_valid().to_numpy()
    abbreviated[abbreviated] = list(map(is_abbreviation, merged["text"].filter(abbreviated).to_pylist()))
    longs = pc.if_else(abbreviated, meanings["long"].take(as_short), None)
    return merged.add_column(2, "long", longs).add_column(3, "short", meanings["short"].take(as_long))
