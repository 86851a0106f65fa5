"""Stored counts of phrases: of each shard, and sums of many, so that an update need not add them all up again.

Each shard is counted once, whole. The records that are revised, deleted or repeated later are counted apart, to be
subtracted.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from itertools import batched, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from gentaxo_core.files import digest
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints
from warehouse.abbreviations import find_abbreviations
from warehouse.database import connect, create_parquet_view, query
from warehouse.phrase_uses import phrase_uses
from warehouse.store import Outcome, Result, Store
from warehouse.text import Part, Text

COUNTS_VERSION = 2
COUNTS, ABBREVIATIONS = "counts.parquet", "abbreviations.parquet"
ROWS_PER_GROUP = 2**16
ROWS_PER_RANGE = 8_000_000
"""The counts are sorted by key, and summed a range of keys at a time, so that each sum fits in memory."""
MOST_SUMMED, SUMMED_STEP = 128, 16
"""A stored sum has at most so many shards, and grows by so many at a time."""


class Counted(NamedTuple):
    result: Result
    shard: int
    """For a sum, its first."""
    sign: int


def count_shards(text: Text, max_words: int) -> list[Counted]:
    places, works = [], []
    for shard, part in enumerate(text.parts):
        live, rows = text.live_rows(shard), np.arange(pq.read_metadata(text.corpus.shards[shard].path).num_rows)
        dead = np.setdiff1d(rows, live)
        for sign, chosen in [(1, live)] if len(dead) > len(live) else [(1, rows), (-1, dead)]:
            if len(chosen):
                places.append((shard, sign))
                rest = [COUNTS_VERSION, max_words, sha256(chosen.astype("<i4").tobytes()).hexdigest()]
                works.append((part, rest, partial(_count, chosen, max_words)))
    stored = text.keep("phrase-counts", works, "Counting phrases", is_native=False)
    return [Counted(result, *place) for result, place in zip(stored, places, strict=True)]


def with_sums(counted: Sequence[Counted], store: Store) -> list[Counted]:
    """The same totals in fewer rows. What is subtracted changes with each update, so it stays apart."""
    fewer = [part for part in counted if part.sign < 0]
    for group in batched((part for part in counted if part.sign > 0), MOST_SUMMED, strict=False):
        if summed := group[: len(group) - len(group) % SUMMED_STEP]:
            result = store.get("phrase-sums", _key(summed), partial(_sum, summed, store))
            fewer.append(Counted(result, group[0].shard, 1))
        fewer += group[len(summed) :]
    return fewer


def create_signed_view(connection: DuckDBPyConnection, name: str, counted: Sequence[Counted], file: str) -> None:
    """The rows of that file of each part, with the part's `shard` and `sign`."""
    results, shards, signs = zip(*counted, strict=True)
    connection.register(f"{name}_parts", pa.table({"file": range(len(counted)), "shard": shards, "sign": signs}))
    create_parquet_view(connection, f"{name}_rows", [result.folder / file for result in results])
    connection.sql(f"SELECT * EXCLUDE (file) FROM {name}_rows JOIN {name}_parts USING (file)").create_view(name)


def create_counts_view(connection: DuckDBPyConnection, counted: Sequence[Counted]) -> None:
    """From here on, a join holds its right side in memory. Left to itself, DuckDB may pick the huge side."""
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    create_signed_view(connection, "stored_counts", counted, COUNTS)
    connection.execute(query("counts"))


def key_ranges(counted: Sequence[Counted], rows: int) -> Iterator[dict[str, int]]:
    """`low` and `high` bounds, with about so many rows between each pair."""
    ranges = max(1, math.ceil(sum(part.result.figures["phrases"] for part in counted) / rows))
    for number in progress(range(ranges), "Summing phrases"):
        yield {"low": 2**64 * number // ranges, "high": 2**64 * (number + 1) // ranges - 1}


def _key(summed: Sequence[Counted]) -> str:
    return digest([(part.result.address, part.shard - summed[0].shard) for part in summed])


def _count(rows: Ints, max_words: int, part: Part, folder: Path) -> Outcome:
    sentences = part.read()
    sentences = sentences.filter(np.isin(sentences["row"].to_numpy(), rows))
    with connect(folder, threads=1) as connection:
        connection.register("uses", pa.concat_tables(phrase_uses(sentences, max_words)))
        pq.write_table(find_abbreviations(connection, sentences), folder / ABBREVIATIONS, compression="zstd")
        return _write([connection.sql(query("phrase_counts")).to_arrow_table()], folder)


def _sum(summed: Sequence[Counted], store: Store, folder: Path) -> Outcome:
    """It goes on from the longest shorter sum that is stored."""
    first, parts = summed[0].shard, summed
    for length in range(len(summed) - SUMMED_STEP, 0, -SUMMED_STEP):
        if shorter := store.find("phrase-sums", _key(summed[:length])):
            parts = [Counted(shorter, first, 1), *summed[length:]]
            break
    with connect(folder) as connection:
        create_counts_view(connection, [part._replace(shard=part.shard - first) for part in parts])
        sums = (connection.sql(query("phrase_sums"), params=bounds) for bounds in key_ranges(parts, ROWS_PER_RANGE))
        return _write((relation.to_arrow_table() for relation in sums), folder)


def _write(ranges: Iterable[pa.Table], folder: Path) -> Outcome:
    tables = iter(ranges)
    first = next(tables)
    options = {"use_dictionary": first.column_names[2:], "write_statistics": ["key"]}
    with pq.ParquetWriter(folder / COUNTS, first.schema, compression={"example": "zstd"}, **options) as writer:
        for table in chain([first], tables):
            writer.write_table(table.take(np.argsort(table["key"].to_numpy())), ROWS_PER_GROUP)
    return Outcome(figures={"phrases": pq.read_metadata(folder / COUNTS).num_rows})
