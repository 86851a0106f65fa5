"""`gentaxo sql`: questions to the warehouse, which can change nothing."""

from __future__ import annotations

import glob
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from flows.job import Job
from flows.pipeline import Pipeline
from flows.pipeline.inputs import LATEST
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.files import atomic_file
from gentaxo_core.formats.tables import format_row, write_table
from tasks.stages.mining import PHRASES, stored_mentions
from tasks.stages.reading import load_taxonomy
from warehouse.database import connect, create_parquet_view, query
from warehouse.mentions import MENTIONS

VIEWS = ("documents", "sentences", "concepts", "mentions", "phrases")


def pipeline_of(job: Job) -> Pipeline:
    """Without a corpus of its own, on the one that this home used last."""
    if job.corpus:
        return Pipeline(job)
    if not (job.home / LATEST).exists():
        raise GenTaxoError(f"{job.home} has read no corpus yet; pass --corpus")
    latest = json.loads((job.home / LATEST).read_bytes())
    if job.taxonomy:
        latest = {"job": latest["job"] | {"taxonomy": job.taxonomy}, "pins": {"ingested": latest["pins"]["ingested"]}}
    return Pipeline(job.continuing(latest["job"]), pins=latest["pins"])


@contextmanager
def answered(pipeline: Pipeline, statement: str) -> Iterator[duckdb.DuckDBPyRelation]:
    """What the statement names is built first, if it is not stored yet."""
    store, words = pipeline.job.store, set(re.findall(r"\w+", statement.lower()))
    assert pipeline.text
    with (
        pipeline.text.open(store).connect() if words & {"sentences", "mentions"} else connect(store.root) as connection
    ):
        pipeline.text.open(store).corpus.attach(connection)
        if words & {"concepts", "mentions"}:
            concepts = load_taxonomy(pipeline.taxonomy).concepts
            columns = {
                name: [getattr(c, name) for c in concepts]
                for name in ("id", "name", "parents", "synonyms", "definition")
            }
            connection.register("concepts", pa.table(columns | {"number": range(len(concepts))}))
        if "mentions" in words and pipeline.mined:
            create_parquet_view(
                connection, "stored_mentions", [r.folder / MENTIONS for r in stored_mentions(pipeline.mined, store)]
            )
            connection.execute(query("mentions"))
        if "phrases" in words and pipeline.phrases:
            create_parquet_view(connection, "stored_phrases", [pipeline.phrases.folder / PHRASES])
            connection.execute(
                "CREATE VIEW phrases AS SELECT * EXCLUDE (file) "
                "REPLACE (documents::BIGINT AS documents) FROM stored_phrases"
            )
        _lock(connection, store.root)
        try:
            statements = connection.extract_statements(statement)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise GenTaxoError("the warehouse is read-only, and takes one query at a time")
            yield connection.sql(statement)
        except duckdb.Error as error:
            raise GenTaxoError(f"{error}\nThe views are {', '.join(VIEWS)}.") from error


def _lock(connection: duckdb.DuckDBPyConnection, root: Path) -> None:
    connection.execute("SET allowed_directories = $roots", {"roots": [str(root), glob.escape(str(root))]})
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")


def show(pipeline: Pipeline, statement: str, out: Path | None) -> None:
    """Write the answer to a file. Or else print it: its ends on a terminal, and all of it as TSV into a pipe."""
    pipeline.protect_inputs([out] if out else [], *map(Path, pipeline.job.corpus))
    with answered(pipeline, statement) as answer:
        if out and out.suffix == ".parquet":
            batches = answer.to_arrow_reader()
            with atomic_file(out) as scratch, pq.ParquetWriter(scratch, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        elif not out and sys.stdout.isatty():
            answer.show()
        else:
            rows = chain.from_iterable(
                zip(*(c.to_pylist() for c in batch), strict=True) for batch in answer.to_arrow_reader(10_000)
            )
            if out:
                write_table(out, answer.columns, rows)
            else:
                texts = (["" if cell is None else str(cell) for cell in row] for row in chain([answer.columns], rows))
                sys.stdout.writelines(format_row(row, "\t") for row in texts)
