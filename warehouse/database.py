"""DuckDB connections. They hold no data of their own, so no process locks another out."""

from __future__ import annotations

import glob
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb

from gentaxo_core.errors import GenTaxoError

MEMORY_LIMIT = "2GB"
SPILL_PREFIX = "gentaxo-"


@contextmanager
def connect(spill_in: Path | None = None, threads: int | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """An in-memory database that spills to disk and never fetches an extension."""
    with tempfile.TemporaryDirectory(prefix=SPILL_PREFIX, dir=spill_in) as spill:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
        }
        try:
            with duckdb.connect(config=config | ({"threads": threads} if threads else {})) as connection:
                connection.execute("SET enable_progress_bar = false")
                yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise GenTaxoError(f"the warehouse failed: {str(error).splitlines()[0]}") from error


def query(name: str) -> str:
    return files("warehouse").joinpath("sql", f"{name}.sql").read_text(encoding="utf-8")


def create_parquet_view(connection: duckdb.DuckDBPyConnection, name: str, paths: Sequence[Path]) -> None:
    """A view of these files, where `file` is the index of a row's file. No path is read as SQL or as a pattern."""
    found = connection.read_parquet([glob.escape(str(path)) for path in paths], hive_partitioning=False)
    found.project("file_index::INTEGER AS file, *").create_view(name)
