"""Turn sources into a corpus with one document for each paper."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import GenTaxoError, InputError, SettingsError
from gentaxo_core.settings.corpus import CorpusSettings
from warehouse.corpus import LIVE_ROWS, SHARD_LIST
from warehouse.database import connect, create_parquet_view, query
from warehouse.readers.record import Tally
from warehouse.shards import SHARDS_VERSION, shard_sources
from warehouse.sources import Source
from warehouse.store import Outcome, Store

MERGE_VERSION = 2
INGEST_VERSION = 1000 * SHARDS_VERSION + MERGE_VERSION

FATES = {
    "merged": "records merged with another of the same paper",
    "deleted": "papers deleted by an update",
    "retracted": "retracted papers left out",
    "outside": "papers outside the chosen years",
    "undated": "papers with no year left out (--set corpus.keep_undated=true keeps them)",
}


def ingest(sources: Sequence[Source], settings: CorpusSettings, store: Store, folder: Path) -> Outcome:
    """Shard the sources that the store lacks, and describe the corpus in `folder`. The sources' order counts."""
    if not sources:
        raise GenTaxoError("no corpus file was given")
    notes = []
    ignored = Tally()
    unseen_columns = {key: name for key, name in settings if key.endswith("_column") and name}
    sizes_by_source: dict[Path, dict[str, int]] = {}
    results = shard_sources(sources, settings, store)
    for source, result in zip(sources, results, strict=True):
        repeated = sizes_by_source.pop(result.folder, None)  # A file given twice counts in its last place.
        sizes_by_source[result.folder] = result.sizes
        said = ["the same content as an earlier file"] if repeated else result.notes
        notes += [f"{source.name}: {note}" for note in said]
        unseen_columns = {key: name for key, name in unseen_columns.items() if key not in result.figures}
        for name in source.ignored:
            ignored.add("files of no known format skipped", name)
    for key, name in unseen_columns.items():
        raise SettingsError(f"corpus.{key} is {name!r}, but no corpus file has such a column")
    shards = [
        (number, source_folder / name, size)
        for number, (source_folder, sizes) in enumerate(sizes_by_source.items(), start=1)
        for name, size in sizes.items()
    ]
    listing = {path.relative_to(store.root).as_posix(): size for _, path, size in shards}
    (folder / SHARD_LIST).write_text(json.dumps(listing, indent=0), encoding="utf-8")
    fates = _merge([path for _, path, _ in shards], [number for number, _, _ in shards], settings, folder)

    counts = {fate: fates.get(fate, (0, []))[0] for fate in ("kept", *FATES)}
    left_out = [
        f"{meaning}: {counts[fate]:,} (such as {', '.join(fates[fate][1])})"
        for fate, meaning in FATES.items()
        if fate in fates
    ]
    if not (documents := counts.pop("kept")):
        names = sources[0].name + (f" and {len(sources) - 1:,} more" if len(sources) > 1 else "")
        raise InputError(names, "; ".join(["no document is left", *left_out]))
    notes += [*ignored.notes(), *left_out, f"documents in the corpus: {documents:,}"]
    return Outcome(figures={"documents": documents, **counts}, notes=notes, needs=[r.address for r in results])


def _merge(
    shards: list[Path], source_numbers: list[int], settings: CorpusSettings, folder: Path
) -> dict[str, tuple[int, list[str]]]:
    """Write the live rows. For each fate, return how many records met it, and the first few ids."""
    with connect(folder) as connection:
        create_parquet_view(connection, "shard_rows", shards)
        connection.register("shard_sources", pa.table({"file": range(len(shards)), "source": source_numbers}))
        years = {"since": settings.since, "until": settings.until, "keep_undated": settings.keep_undated}
        connection.execute(query("merge"), years)
        live = connection.sql("SELECT shard, row, id, year FROM fates WHERE fate = 'kept' ORDER BY shard, row")
        # Arrow writes it, in batches of a fixed size, so that the bytes don't depend on DuckDB's threads.
        with pq.ParquetWriter(
            folder / LIVE_ROWS, (batches := live.to_arrow_reader(100_000)).schema, compression="zstd"
        ) as writer:
            for batch in batches:
                writer.write_batch(batch)
        found = connection.execute("SELECT fate, count(*), min_by(id, position, 3) FROM fates GROUP BY fate").fetchall()
    return {fate: (count, examples) for fate, count, examples in found}
