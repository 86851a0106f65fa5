"""Parquet, read a batch at a time and only in the columns that we use."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import InputError
from warehouse.readers.columns import match_columns, no_text_error, record_from
from warehouse.readers.record import Reading, Record

BATCH_ROWS = 256


def read(reading: Reading) -> Iterator[Record]:
    try:
        with reading.path.open("rb") as stream, pq.ParquetFile(stream) as file:
            columns = match_columns(file.schema_arrow.names, reading.settings)
            if not columns.keys() & {"title", "abstract"}:
                raise no_text_error(reading, file.schema_arrow.names)
            number = 0
            for batch in file.iter_batches(BATCH_ROWS, columns=list(set(columns.values())), use_threads=False):
                cells = [batch[column].to_pylist(maps_as_pydicts="lossy") for column in columns.values()]
                for row in zip(*cells, strict=True):
                    number += 1
                    yield record_from(dict(zip(columns, row, strict=True)), f"row {number}")
    except pa.ArrowException as error:
        raise InputError(reading.path, f"not a whole Parquet file ({error})") from error
