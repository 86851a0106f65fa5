"""The mentions of concepts in a corpus: all of them, stored shard by shard, or a seeded sample."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gentaxo_core.files import atomic_file, digest
from gentaxo_core.passages import SCHEMA
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Flags, Ints, rank_in_group
from gentaxo_core.taxonomy import Concept
from warehouse.corpus import LIVE_ROWS
from warehouse.database import query
from warehouse.matcher import Matcher, matcher_of
from warehouse.store import Outcome, Result
from warehouse.text import Part, Text
from warehouse.workers import in_order

MENTIONS_VERSION = 1
MENTIONS, FIRSTS = "mentions.parquet", "firsts.parquet"


def store_mentions(text: Text, concepts: Sequence[Concept]) -> list[Result]:
    """Each shard's mentions, in live records or not, so that a revision elsewhere leaves them valid."""
    names = digest(MENTIONS_VERSION, [(concept.name, *concept.synonyms) for concept in concepts])
    work = partial(_write_mentions, matcher_of(tuple(concepts)))
    return text.keep("mentions", [(part, names, work) for part in text.parts], "Finding mentions", is_native=True)


def _write_mentions(matcher: Matcher, part: Part, folder: Path) -> Outcome:
    found = matcher.find(part.read())
    for name, table in {MENTIONS: found, FIRSTS: _firsts(found)}.items():
        pq.write_table(table, folder / name, compression="lz4", use_dictionary=False, write_statistics=False)
    return Outcome()


def _firsts(found: pa.Table) -> pa.Table:
    """Each concept's first mention in each document, with how many `uses` it has there and whether any is verbatim."""
    pairs = found["concept"].to_numpy().astype(np.int64) << 32 | found["row"].to_numpy()
    order = np.argsort(pairs, kind="stable")
    starts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
    verbatim = np.logical_or.reduceat(found["verbatim"].to_numpy()[order], starts)
    firsts = found.drop_columns("verbatim").take(order[starts]).append_column("verbatim", pa.array(verbatim))
    return firsts.append_column("uses", pa.array(np.diff(starts, append=len(order)).astype(np.int32)))


def _find_firsts(matcher: Matcher, part: Part) -> pa.Table:
    return _firsts(matcher.find(part.read()))


def read_firsts(stored: Iterable[Result]) -> Iterable[pa.Table]:
    return (pq.ParquetFile(result.folder / FIRSTS).read() for result in stored)


def find_firsts(text: Text, concepts: Sequence[Concept]) -> Iterable[pa.Table]:
    return text.each(partial(_find_firsts, Matcher(concepts)), "Finding mentions")


def _among_live(text: Text, shard: int, rows: Ints) -> tuple[Flags, Ints]:
    """Which of a shard's rows are live, and where those stand among all the live documents."""
    live = text.live_rows(shard)
    places = np.full(max(rows.max(initial=0), live.max(initial=0)) + 1, -1)
    places[live] = np.arange(len(live)) + text.live.offsets[shard]
    found = places[rows]
    return found >= 0, found[found >= 0]


def sample_mentions(
    text: Text, firsts: Iterable[pa.Table], concepts: int, most: int, seed: int
) -> tuple[pa.Table, int]:
    """Up to `most` mentions of each concept, from different documents, and how many mentions there are in all.

    A document's draw depends on its id alone, so the sample is the same however the corpus is sharded.
    """
    documents, verbatim, uses = np.zeros(concepts, np.int64), np.zeros(concepts, bool), 0
    highest, drawn = np.full(concepts, np.iinfo(np.uint64).max), []
    with text.connect() as connection:
        hashed = connection.sql("SELECT hash(hash(id), $seed) FROM live_rows", params={"seed": seed}).to_arrow_table()
        draws = hashed[0].to_numpy()
        for shard, found in enumerate(firsts):
            live, places = _among_live(text, shard, found["row"].to_numpy())
            owners, draw = found["concept"].to_numpy()[live], draws[places]
            documents += np.bincount(owners, minlength=concepts)
            verbatim[owners[found["verbatim"].to_numpy()[live]]] = True
            uses += int(found["uses"].to_numpy()[live].sum())
            hopeful = draw <= highest[owners]
            columns = found.select(["concept", "line", "start", "end"]).take(np.flatnonzero(live)[hopeful]).columns
            columns += [np.full(hopeful.sum(), shard, np.int32), draw[hopeful]]
            drawn.append(pa.table(columns, ["concept", "line", "start", "end", "shard", "draw"]))
            if sum(map(len, drawn[1:])) > len(drawn[0]):
                drawn = [_lowest(pa.concat_tables(drawn), most, highest)]
        sample = _lowest(pa.concat_tables(drawn), most, highest)
        owners = sample["concept"].to_numpy()
        counted = sample.append_column("documents", [documents[owners]]).append_column("verbatim", [verbatim[owners]])
        connection.register("drawn", counted)
        return connection.sql(query("passages")).to_arrow_table().cast(SCHEMA), uses


def _lowest(drawn: pa.Table, most: int, highest: np.ndarray) -> pa.Table:
    """Each concept's lowest draws. For those that have enough, `highest` becomes the draw that others must beat."""
    owners, draws = drawn["concept"].to_numpy(), drawn["draw"].to_numpy()
    ranks = np.empty(len(draws), np.int64)
    ranks[np.argsort(draws)] = np.arange(len(draws))
    order = np.argsort(owners.astype(np.int64) << 32 | ranks)
    places = rank_in_group(owners[order])
    last = order[places == most - 1]
    highest[owners[last]] = draws[last]
    return drawn.take(order[places < most])


def find_passages(text: Text, most: int, seed: int, concepts: Sequence[Concept]) -> pa.Table:
    if not concepts:
        return SCHEMA.empty_table()
    return sample_mentions(text, find_firsts(text, concepts), len(concepts), most, seed)[0]


def find_verbatim(text: Text, concepts: Sequence[Concept]) -> Flags:
    """Whether the corpus has each name word for word."""
    verbatim = np.zeros(len(concepts), bool)
    for shard, found in enumerate(find_firsts(text, concepts) if concepts else ()):
        live, _ = _among_live(text, shard, found["row"].to_numpy())
        verbatim[found["concept"].to_numpy()[live & found["verbatim"].to_numpy()]] = True
    return verbatim


def count_by_year(text: Text, concepts: Sequence[Concept]) -> list[dict[int, int]]:
    """How many documents of each year mention each concept. Undated ones are left out."""
    years = pq.ParquetFile(text.corpus.folder / LIVE_ROWS).read(["year"])["year"].fill_null(0).to_numpy()
    distinct, columns = np.unique(years, return_inverse=True)
    counts = np.zeros((len(concepts), len(distinct)), np.int32)
    for shard, found in enumerate(find_firsts(text, concepts) if concepts else ()):
        live, places = _among_live(text, shard, found["row"].to_numpy())
        np.add.at(counts, (found["concept"].to_numpy()[live], columns[places]), 1)
    return [{year: n for year, n in zip(distinct.tolist(), row, strict=True) if year and n} for row in counts.tolist()]


def export_mentions(text: Text, stored: Sequence[Result], concepts: Sequence[Concept], target: Path) -> None:
    """Write stored mentions with their sentences, a shard at a time. A sentence is stored once for all its mentions."""
    texts = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema(
        dict.fromkeys(("document_id", "concept_id", "sentence"), texts) | {"start": pa.int32(), "end": pa.int32()}
    )
    concept_ids = pa.array([concept.id for concept in concepts])
    document_ids = pq.ParquetFile(text.corpus.folder / LIVE_ROWS).read(["id"])["id"]

    def table_of(shard: int) -> pa.Table:
        found = pq.ParquetFile(stored[shard].folder / MENTIONS).read(use_threads=False)
        live, places = _among_live(text, shard, found["row"].to_numpy())
        found, (first, last) = found.filter(live), text.live.offsets[shard : shard + 2]
        lines = found["line"].to_numpy()
        new_line = np.diff(lines, prepend=-1) > 0
        distinct = pc.dictionary_encode(text.parts[shard].read()["text"].take(lines[new_line]))
        numbered = [
            (places - first, document_ids[first:last].combine_chunks()),
            (found["concept"].to_numpy(), concept_ids),
            (distinct.indices.to_numpy()[np.cumsum(new_line) - 1], distinct.dictionary),
        ]
        columns = [pa.DictionaryArray.from_arrays(numbers.astype(np.int32), values) for numbers, values in numbered]
        return pa.table([*columns, found["start"], found["end"]], schema=schema)

    options = {"store_schema": False, "write_statistics": False, "dictionary_pagesize_limit": 2**30}
    with (
        atomic_file(target) as scratch,
        pq.ParquetWriter(scratch, schema, **options) as writer,
        ThreadPoolExecutor(1) as ahead,
    ):
        tables = in_order((ahead.submit(table_of, shard) for shard in range(len(stored))), 1)
        for table in progress(tables, "Writing mentions", len(stored)):
            writer.write_table(table)
