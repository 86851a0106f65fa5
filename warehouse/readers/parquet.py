"""Parquet, read a batch at a time and only in the columns that we use."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import InputError
from warehouse.readers.columns import match_columns, no_text_error, record_from
from warehouse.readers.record import Reading, Record
from warehouse.readers.streams import EXPANDS_TOO_FAR, unpacked_size_limit

BATCH_ROWS = 256
SUSPICIOUS_EXPANSION = 50


def read(reading: Reading) -> Iterator[Record]:
    try:
        with reading.path.open("rb") as stream, pq.ParquetFile(stream) as file:
            columns = match_columns(file.schema_arrow.names, reading.settings)
            if not columns.keys() & {"title", "abstract"}:
                raise no_text_error(reading, file.schema_arrow.names)
            reading.tally.columns.update(columns)
            wanted = list(set(columns.values()))
            remaining, number = unpacked_size_limit(reading.path), 0
            for batch in file.iter_batches(_batch_rows(reading, file), columns=wanted, use_threads=False):
                if (remaining := remaining - batch.nbytes) < 0:
                    raise InputError(reading.path, EXPANDS_TOO_FAR)
                cells = [batch[column].to_pylist(maps_as_pydicts="lossy") for column in columns.values()]
                for row in zip(*cells, strict=True):
                    number += 1
                    yield record_from(dict(zip(columns, row, strict=True)), f"row {number}")
    except pa.ArrowException as error:
        raise InputError(reading.path, f"not a whole Parquet file ({error})") from error


def _batch_rows(reading: Reading, file: pq.ParquetFile) -> int:
    """Few rows at a time where a small file claims much content, since one stored value can fill every row."""
    claimed = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
    if claimed > unpacked_size_limit(reading.path):
        raise InputError(reading.path, EXPANDS_TOO_FAR)
    return 1 if claimed > SUSPICIOUS_EXPANSION * reading.path.stat().st_size else BATCH_ROWS
