"""Parquet, read a batch at a time and only in the columns that we use."""

from __future__ import annotations

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from gentaxo_core.errors import InputError
from warehouse.readers.columns import match_columns, no_text_error, record_from
from warehouse.readers.record import MAX_RECORD_SIZE, Reading, Record

BATCH_ROWS = 256
SUSPICIOUS_EXPANSION = 50
MAX_EXPANSION = 300
EXPANDS_TOO_FAR = f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"


def read(reading: Reading) -> Iterator[Record]:
    try:
        with reading.path.open("rb") as stream, pq.ParquetFile(stream) as file:
            columns = match_columns(file.schema_arrow.names, reading.settings)
            if not columns.keys() & {"title", "abstract"}:
                raise no_text_error(reading, file.schema_arrow.names)
            reading.tally.columns.update(columns)
            wanted = list(set(columns.values()))
            remaining, number = _size_limit(reading), 0
            for batch in file.iter_batches(_batch_rows(reading, file), columns=wanted, use_threads=False):
                if (remaining := remaining - batch.nbytes) < 0:
                    raise InputError(reading.path, EXPANDS_TOO_FAR)
                cells = [_values(batch[column]) for column in columns.values()]
                for row in zip(*cells, strict=True):
                    number += 1
                    yield record_from(dict(zip(columns, row, strict=True)), f"row {number}")
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(reading.path, f"not a whole Parquet file ({error})") from error


def _values(column: pa.Array) -> list[object]:
    """Asking for maps as dicts takes twice as long, so only nested columns are asked."""
    return column.to_pylist(maps_as_pydicts="lossy" if pa.types.is_nested(column.type) else None)


def _size_limit(reading: Reading) -> int:
    return 2 * MAX_RECORD_SIZE + MAX_EXPANSION * reading.path.stat().st_size


def _batch_rows(reading: Reading, file: pq.ParquetFile) -> int:
    """Few rows at a time where a small file claims much content, since one stored value can fill every row."""
    claimed = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
    if claimed > _size_limit(reading):
        raise InputError(reading.path, EXPANDS_TOO_FAR)
    return 1 if claimed > SUSPICIOUS_EXPANSION * reading.path.stat().st_size else BATCH_ROWS
