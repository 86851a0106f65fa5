"""A corpus as sentences. Each shard is split once, whatever the taxonomy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path

import duckdb
import pyarrow as pa

from gentaxo_core.files import digest
from gentaxo_core.progress import progress
from gentaxo_core.settings.completion import SentenceSettings
from warehouse.corpus import Corpus, Shard, create_parquet_view
from warehouse.database import connect
from warehouse.sentences import SENTENCES_VERSION, write_sentences
from warehouse.store import Outcome, Store

SENTENCE_FILE = "sentences.parquet"


def query(name: str) -> str:
    return files("warehouse").joinpath("sql", f"{name}.sql").read_text(encoding="utf-8")


class Text:
    def __init__(self, corpus: Corpus, store: Store, settings: SentenceSettings) -> None:
        self.corpus, self.store, self.settings = corpus, store, settings

    @cached_property
    def paths(self) -> list[Path]:
        """Each shard's sentences."""
        keyed = [(digest(SENTENCES_VERSION, s.key, self.settings.model_dump()), s) for s in self.corpus.shards]
        return [
            self.store.get("sentences", key, partial(self._split, shard)).folder / SENTENCE_FILE
            for key, shard in progress(keyed, "Splitting sentences")
        ]

    def _split(self, shard: Shard, folder: Path) -> Outcome:
        write_sentences(shard.path, folder / SENTENCE_FILE, self.settings)
        return Outcome()

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A database with the views `documents` and `sentences`."""
        with connect() as connection:
            self.corpus.attach(connection)
            create_parquet_view(connection, "stored_sentences", self.paths)
            connection.execute(query("sentences"))
            yield connection

    def shards(self, connection: duckdb.DuckDBPyConnection, columns: list[str], description: str) -> Iterator[pa.Table]:
        """Those columns of `sentences`, shard by shard and in order."""
        for shard in progress(range(len(self.paths)), description):
            found = connection.table("sentences").filter(f"shard = {shard}").order("line")
            if table := found.select(*columns).to_arrow_table():
                yield table
