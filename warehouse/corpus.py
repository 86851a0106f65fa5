"""An ingested corpus: its shards, and which of their rows are its documents."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.formats.streams import create_bytes
from warehouse.database import create_parquet_view
from warehouse.store import Store

SHARD_LIST = "shards.json"
LIVE_ROWS = "documents.parquet"


@dataclass(frozen=True)
class Shard:
    path: Path
    """Parquet with `row`, `title` and `abstract`, none of them null. Not all its rows need be live."""

    @property
    def key(self) -> str:
        """A hash of the shard's content."""
        return self.path.stem.partition("-")[2]


@dataclass(frozen=True)
class Corpus:
    folder: Path
    shards: tuple[Shard, ...]

    @classmethod
    def open(cls, folder: Path, store: Store) -> Corpus:
        """Open the folder that `ingest` wrote."""
        names = json.loads((folder / SHARD_LIST).read_bytes())
        for address in {name.rpartition("/")[0] for name in names}:
            store.at(address)
        return cls(folder, tuple(Shard(store.root / name) for name in names))

    def attach(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Create the view `documents(shard, row, id, title, abstract, year)`. `shard` is an index into `shards`."""
        create_parquet_view(connection, "shard_rows", [shard.path for shard in self.shards])
        create_parquet_view(connection, "live_rows", [self.folder / LIVE_ROWS])
        connection.execute(
            """CREATE OR REPLACE VIEW documents AS
            SELECT live.shard, live.row, live.id, stored.title, stored.abstract, live.year
            FROM live_rows AS live JOIN shard_rows AS stored ON stored.file = live.shard AND stored.row = live.row"""
        )

    def export(self, path: Path) -> None:
        """Write `id`, `title`, `abstract` and `year` as Parquet, in the order of the sources."""
        schema = pa.schema({"id": pa.string(), "title": pa.string(), "abstract": pa.string(), "year": pa.int32()})
        with create_bytes(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            for index, shard in enumerate(self.shards):
                live = pq.read_table(self.folder / LIVE_ROWS, filters=[("shard", "=", index)], partitioning=None)
                text = pq.ParquetFile(shard.path).read(["title", "abstract"]).take(live["row"])
                writer.write_table(pa.table([live["id"], *text.columns, live["year"]], schema=schema))
