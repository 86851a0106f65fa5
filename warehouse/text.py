"""A corpus as sentences. Each shard is split once, whatever the taxonomy, and whichever of its records are live."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.files import digest
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Ints, Ragged
from gentaxo_core.settings.completion import SentenceSettings
from warehouse.corpus import LIVE_ROWS, Corpus
from warehouse.database import connect, create_parquet_view, query
from warehouse.sentences import SENTENCE_FILE, SENTENCES_VERSION, read_sentences, write_sentences
from warehouse.store import Outcome, Result, Store
from warehouse.workers import Answer, Load

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


@dataclass(frozen=True)
class Part:
    """One shard's sentences, as a worker on any machine gets at them."""

    store: Store
    key: str
    size: int

    def read(self) -> pa.RecordBatch:
        return read_sentences(self.store.at(f"sentences/{self.key}").folder / SENTENCE_FILE)


class Text:
    def __init__(self, corpus: Corpus, store: Store, settings: SentenceSettings) -> None:
        self.corpus, self.store, self.settings = corpus, store, settings

    @cached_property
    def split(self) -> list[Result]:
        """Each shard's sentences."""
        builds = [
            (
                digest(SENTENCES_VERSION, shard.key, self.settings.model_dump()),
                partial(write_sentences, shard.path, self.settings),
                shard.path.stat().st_size,
            )
            for shard in self.corpus.shards
        ]
        return self.store.get_all("sentences", builds, "Splitting sentences", is_native=not self.settings.pipeline)

    @cached_property
    def parts(self) -> list[Part]:
        return [Part(self.store, result.folder.name, result.sizes[SENTENCE_FILE]) for result in self.split]

    @cached_property
    def live(self) -> Ragged:
        """Each shard's live rows, in order."""
        shards, rows = (c.to_numpy() for c in pq.ParquetFile(self.corpus.folder / LIVE_ROWS).read(["shard", "row"]))
        return Ragged.of_lengths(np.bincount(shards, minlength=len(self.corpus.shards)), rows)

    def live_rows(self, shard: int) -> Ints:
        return self.live.values[self.live.offsets[shard] : self.live.offsets[shard + 1]]

    def keep(
        self,
        kind: str,
        works: Sequence[tuple[Part, object, Callable[[Part, Path], Outcome]]],
        description: str,
        is_native: bool,
    ) -> list[Result]:
        """Stored results of work on single parts. Each is (part, all else that the work depends on, the work)."""
        builds = [(digest(part.key, rest), partial(work, part), part.size) for part, rest, work in works]
        return self.store.get_all(kind, builds, description, is_native)

    def each(self, work: Callable[[Part], Answer], description: str) -> Iterator[Answer]:
        answers = self.store.workers.map(work, self.parts, Load(sum(part.size for part in self.parts), is_native=True))
        return iter(progress(answers, description, len(self.parts)))

    @contextmanager
    def connect(self) -> Iterator[DuckDBPyConnection]:
        """A database with the views `documents` and `sentences`."""
        with connect(self.store.root) as connection:
            self.corpus.attach(connection)
            create_parquet_view(connection, "stored_sentences", [r.folder / SENTENCE_FILE for r in self.split])
            connection.execute(query("sentences"))
            yield connection
