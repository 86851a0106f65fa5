"""Count the corpus's phrases, and how each behaves in its sentences. No taxonomy is involved.

Each shard is counted once, whole. The records that are revised, deleted or repeated later are counted apart and
subtracted, so an update costs only its own records, and the sum over the shards.
"""

from __future__ import annotations

import math
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gentaxo_core.names import is_abbreviation, variant_key
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints
from gentaxo_core.settings.completion import PhraseSettings
from warehouse.abbreviations import find_abbreviations
from warehouse.arrays import by_distinct
from warehouse.database import connect, create_parquet_view, query
from warehouse.phrase_uses import phrase_uses
from warehouse.store import Outcome, Result
from warehouse.text import Part, Text

COUNTS_VERSION = 1
COUNTS, ABBREVIATIONS = "counts.parquet", "abbreviations.parquet"
ROWS_PER_GROUP = 2**16
ROWS_PER_RANGE = 30_000_000
"""The counts are sorted by key, and summed a range of keys at a time, so that each sum fits in memory."""


def count_phrases(text: Text, settings: PhraseSettings) -> tuple[pa.Table, list[Result]]:
    """One row for all the spellings of a phrase, as `Phrases` describes it, and the shards' counts that it came from.

    Years are left out. Existing concepts are older than missing ones, so a model would learn to shun new phrases.
    """
    shards, signs, works = [], [], []
    for shard, part in enumerate(text.parts):
        live, rows = text.live_rows(shard), np.arange(pq.read_metadata(text.corpus.shards[shard].path).num_rows)
        dead = np.setdiff1d(rows, live)
        for sign, chosen in [(1, live)] if len(dead) > len(live) else [(1, rows), (-1, dead)]:
            if len(chosen):
                shards.append(shard)
                signs.append(sign)
                counting = partial(_write_counts, chosen, settings.max_words)
                works.append(
                    (
                        part,
                        [COUNTS_VERSION, settings.max_words, sha256(chosen.astype("<i4").tobytes()).hexdigest()],
                        counting,
                    )
                )
    stored = text.keep("phrase-counts", works, "Counting phrases", is_native=False)
    with text.connect() as connection:
        connection.register("parts", pa.table({"file": range(len(stored)), "shard": shards, "sign": signs}))
        create_parquet_view(connection, "stored_counts", [result.folder / COUNTS for result in stored])
        create_parquet_view(connection, "stored_abbreviations", [result.folder / ABBREVIATIONS for result in stored])
        ranges = max(1, math.ceil(sum(result.figures["phrases"] for result in stored) / ROWS_PER_RANGE))
        connection.execute("CREATE TABLE frequent (key UBIGINT, documents BIGINT)")
        for number in progress(range(ranges), "Summing phrases"):
            bounds = {"low": 2**64 * number // ranges, "high": 2**64 * (number + 1) // ranges - 1}
            limits = {"least": settings.min_documents, "most": settings.max_phrases}
            connection.execute(query("frequent_phrases"), bounds | limits)
        counted = connection.sql(query("phrases")).to_arrow_table()
        meanings = connection.sql(query("meanings")).to_arrow_table()
    return _folded(counted, meanings), stored


def _write_counts(rows: Ints, max_words: int, part: Part, folder: Path) -> Outcome:
    sentences = part.read()
    sentences = sentences.filter(np.isin(sentences["row"].to_numpy(), rows))
    with connect(folder, threads=1) as connection:
        connection.register("uses", pa.concat_tables(phrase_uses(sentences, max_words)))
        counts = connection.sql(query("phrase_counts")).to_arrow_table()
        pq.write_table(find_abbreviations(connection, sentences), folder / ABBREVIATIONS, compression="zstd")
    options = {"use_dictionary": counts.column_names[2:], "write_statistics": ["key"], "row_group_size": ROWS_PER_GROUP}
    by_key = counts.take(np.argsort(counts["key"].to_numpy()))
    pq.write_table(by_key, folder / COUNTS, compression={"example": "zstd"}, **options)
    return Outcome(figures={"phrases": len(counts)})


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
