"""One source's records as immutable Parquet shards. A source needs no other, so any worker can do it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import InputError
from gentaxo_core.files import digest, file_digest
from gentaxo_core.formats.tables import header_key
from gentaxo_core.settings.corpus import CorpusSettings
from warehouse.readers import FORMATS, read_records
from warehouse.readers.cleaning import ShardRow, shard_row
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading, Tally
from warehouse.sources import Source
from warehouse.store import Outcome, Result, Store
from warehouse.workers import in_order

SHARDS_VERSION = 3
STORE_KIND = "shards"
SHARD_ROWS = 10_000
SHARD_CHARACTERS = 32 * 2**20

_TYPES = {"year": pa.int32(), "version": pa.int32(), "has_abstract": pa.bool_()}
SCHEMA = pa.schema([("row", pa.int32()), *((name, _TYPES.get(name, pa.string())) for name in ShardRow._fields)])


def shard_sources(sources: Sequence[Source], settings: CorpusSettings, store: Store) -> list[Result]:
    """The folder of each source's shards, which are named `NUMBER-HASH.parquet`.

    The notes don't name the source. The figures have a key for each `*_column` setting whose column it has.
    """
    reading = settings.for_reading()
    builds = [(digest(SHARDS_VERSION, s.digest, reading), partial(_write_shards, s, settings), s.size) for s in sources]
    return store.get_all(STORE_KIND, builds, "Reading the corpus")


def _write_shards(source: Source, settings: CorpusSettings, folder: Path) -> Outcome:
    tally = Tally()
    records = usable = with_abstract = 0
    with ThreadPoolExecutor(1) as writer:  # Arrow packs one shard while Python reads the next.
        batches = enumerate(_batches(_rows(source, settings, tally)))
        for rows in in_order((writer.submit(_write_shard, rows, number, folder) for number, rows in batches), 1):
            records += len(rows)
            usable += sum(row.status == "live" for row in rows)
            with_abstract += sum(row.has_abstract for row in rows)
    if not records:
        raise InputError(source.name, "; ".join(["no usable record", *tally.notes()]))
    notes = [f"kept {usable:,} {'record' if usable == 1 else 'records'}", *tally.notes()]
    if tally.columns and not with_abstract:
        notes.append("no record has an abstract; if a column holds them, add --set corpus.abstract_column=NAME")
    elif header_key(tally.columns.get("abstract", "abstract")) not in ("abstract", "ab", "abstractinvertedindex"):
        notes.append(f"the column {tally.columns['abstract']!r} was read as the abstract")
    found = {
        f"{field}_column": 1
        for field, column in tally.columns.items()
        if header_key(column) == header_key(getattr(settings, f"{field}_column", None) or "")
    }
    return Outcome(figures={"records": usable, **found}, notes=notes)


def _write_shard(rows: list[ShardRow], number: int, folder: Path) -> list[ShardRow]:
    table = pa.Table.from_arrays([range(len(rows)), *zip(*rows, strict=True)], schema=SCHEMA)
    pq.write_table(table, scratch := folder / "shard", compression="zstd", use_dictionary=False, write_statistics=False)
    scratch.rename(folder / f"{number:06}-{file_digest(scratch)}.parquet")
    return rows


def _rows(source: Source, settings: CorpusSettings, tally: Tally) -> Iterator[ShardRow]:
    format_name = settings.format or source.format
    if not format_name:
        problem = f"unknown format; if it is one of {', '.join(FORMATS)}, add --set corpus.format=FORMAT"
        raise InputError(source.name, f"{problem}. Unpack an archive first, and save .xls as .xlsx")
    for file in source.files:
        place = ""
        try:
            with file.local_copy() as path:
                for record in read_records(format_name, Reading(path, file.label, settings, tally)):
                    place = record.place
                    if len(record.title) + len(record.abstract) > MAX_RECORD_SIZE:
                        raise InputError(path, RECORD_TOO_LARGE, place)
                    if row := shard_row(record, tally):
                        if row.status != "live":
                            tally.add(f"marked as {row.status}", place)
                        yield row
        except InputError as error:  # A reader knows only the local copy.
            raise InputError(file.name, error.problem, error.place) from error
        except RecursionError as error:
            raise InputError(file.name, "a record is nested too deeply", place and f"after {place}") from error
        except (OSError, UnicodeError) as error:
            raise InputError(file.name, f"cut short or damaged ({error})", place and f"after {place}") from error


def _batches(rows: Iterator[ShardRow]) -> Iterator[list[ShardRow]]:
    batch: list[ShardRow] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += len(row.title) + len(row.abstract)
        if len(batch) == SHARD_ROWS or characters >= SHARD_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
