"""CSV, TSV and `.xlsx` exports, such as those of Scopus, Web of Science and OpenAlex."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import ReadOptions
from gentaxo_core.formats.tables import Table, find_spelled_table
from warehouse.readers.columns import column_names, match_columns, no_text_error, record_from
from warehouse.readers.record import Reading, Record
from warehouse.readers.streams import check_unpacks, numbered_lines, read_options


def read(reading: Reading) -> Iterator[Record]:
    check_unpacks(reading)
    table = _find(reading, read_options(reading))
    header = table.grid.header.cells
    if table.grid.separator == "\t" and {"PT", "TI", "UT"}.issubset(header):  # Web of Science quotes nothing.
        table = _find(reading, replace(read_options(reading), quoted=False))
    columns = match_columns(header, reading.settings)
    if not columns.keys() & {"title", "abstract"}:
        raise no_text_error(reading, header)
    reading.tally.columns.update(columns)
    full_rows = short_rows = 0
    for row in table:
        cells = row.record.cells
        values = {field: row[field] for field in columns}
        full_rows += len(cells) >= len(header)
        short_rows += len(cells) < len(header)
        if values == columns:
            reading.tally.add("skipped, the header again", row.place)
        else:
            yield record_from(values, row.place)
    only_last_is_short = full_rows and short_rows == 1 and 1 < len(cells) < len(header)
    if table.grid.separator and only_last_is_short and not _ends_with_line_break(reading):
        problem = "cut short: the last row stops early; if the file is whole, end it with a line break"
        raise InputError(reading.path, problem, row.place)


def _find(reading: Reading, options: ReadOptions) -> Table:
    if table := find_spelled_table(reading.path, column_names(reading.settings), (), options):
        return table
    raise no_text_error(reading, ())


def _ends_with_line_break(reading: Reading) -> bool:
    _, last_line = deque(numbered_lines(reading), maxlen=1)[0]
    return last_line.endswith(("\n", "\r"))
