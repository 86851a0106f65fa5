"""Tables with named columns, as people save them: TSV, CSV or .xlsx, gzipped or not."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.grids import WORKBOOK_SUFFIXES, Grid, Record, guard_formula, open_grid, unguard_formula
from gentaxo_core.formats.streams import DEFAULT_OPTIONS, ReadOptions, create_text, plain_suffix

Columns = Mapping[str, Sequence[str]]
"""Our name for each column, and the other spellings that its header may have, best first."""


@dataclass(frozen=True, slots=True)
class Row:
    table: Table
    record: Record

    def __getitem__(self, column: str) -> str:
        index, cells = self.table.positions[column], self.record.cells
        cell = cells[index].strip() if index is not None and index < len(cells) else ""
        return unguard_formula(cell) if self.table.is_csv else cell

    @property
    def place(self) -> str:
        return self.table.grid.place(self.record.first)


@dataclass(frozen=True)
class Table:
    """Rows that can be gone through once. `positions` has None for a column that the file lacks."""

    path: Path
    grid: Grid
    positions: dict[str, int | None]

    @cached_property
    def is_csv(self) -> bool:
        return plain_suffix(self.path) == ".csv"

    def has(self, column: str) -> bool:
        return self.positions[column] is not None

    def present(self, columns: Iterable[str]) -> list[str]:
        return list(filter(self.has, columns))

    def __iter__(self) -> Iterator[Row]:
        width = len(self.grid.header.cells)
        for record in self.grid.records:
            cells = record.cells
            is_comment = len(cells) == 1 and (cells[0] == "```" or (width > 1 and cells[0].startswith("#")))
            if is_comment or not any(map(str.strip, cells)):
                continue
            if self.grid.separator and any(map(str.strip, cells[width:])):
                problem = (
                    f"this row has {len(cells)} cells and the header has {width}; "
                    f"put text that holds {self.grid.separator!r} in quotes"
                )
                raise InputError(self.path, problem, self.grid.place(record.first))
            yield Row(self, record)


def header_key(spelling: str) -> str:
    """The same for "Parent ID", "parent_id" and "parentId"."""
    return re.sub(r"[\W_]+", "", spelling.casefold())


def find_table(
    path: Path, columns: Columns, required: Sequence[str], options: ReadOptions = DEFAULT_OPTIONS
) -> Table | None:
    """None if no row near the top names the required columns, or any column where none is required."""
    return find_spelled_table(path, {name: (name, *others) for name, others in columns.items()}, required, options)


def find_spelled_table(path: Path, columns: Columns, required: Sequence[str], options: ReadOptions) -> Table | None:
    """As `find_table`, but a header has only the spellings that are listed, which need not include our name."""
    keys = {column: [header_key(name) for name in spellings] for column, spellings in columns.items()}

    def positions(cells: Sequence[str]) -> dict[str, int | None]:
        found = {header_key(cell): index for index, cell in reversed(list(enumerate(cells))) if len(cell) < 200}
        return {column: next((found[key] for key in keys[column] if key in found), None) for column in columns}

    def score(cells: Sequence[str]) -> int:
        named = {column: index for column, index in positions(cells).items() if index is not None}
        return len(set(named.values())) if all(column in named for column in required) else 0

    grid = open_grid(path, score, options)
    return Table(path, grid, positions(grid.header.cells)) if grid and score(grid.header.cells) else None


def read_table(
    path: Path, columns: Columns, required: Sequence[str], options: ReadOptions = DEFAULT_OPTIONS
) -> Iterator[Row]:
    """Stream the rows that hold anything. Headers match whatever their case, spacing and punctuation."""
    table = find_table(path, columns, required, options)
    if table is None:
        wanted = [" or ".join(map(repr, (column, *columns[column][:3]))) for column in required or columns]
        raise InputError(path, f"found no header row with a column {', and a column '.join(wanted)}")
    return iter(table)


def split_list(cell: str, separator: str = "|") -> tuple[str, ...]:
    r"""The distinct values of a list joined by `|`. Inside a value, that sign is written `\|`."""
    if separator not in cell:
        return (value,) if (value := cell.strip()) else ()
    parts = re.split(rf"(?<!\\){re.escape(separator)}", cell)
    values = (part.strip().replace(f"\\{separator}", separator) for part in parts)
    return tuple(dict.fromkeys(filter(None, values)))


def join_list(values: Iterable[str], separator: str = "|") -> str:
    # The space keeps a value's closing backslash from escaping the separator after it.
    return separator.join(value.replace(separator, f"\\{separator}") + " " * value.endswith("\\") for value in values)


def format_row(cells: Iterable[str], separator: str, line_end: str = "\n") -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="\r\n").writerow(cells)  # So it quotes both \r and \n.
    return line.getvalue()[:-2] + line_end


def write_table(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], choices: Columns | None = None
) -> None:
    """Write atomically: .csv and .xlsx for spreadsheets, and exact UTF-8 TSV under any other name.

    With `choices`, a workbook is laid out as a form, and those columns get a list to pick from.
    """
    suffix = plain_suffix(path)
    texts = (["" if cell is None else str(cell) for cell in row] for row in chain([header], rows))
    if suffix in WORKBOOK_SUFFIXES:
        from gentaxo_core.formats.workbooks import write_workbook

        write_workbook(path, texts, choices)
    elif suffix == ".csv":
        with create_text(path, "utf-8-sig") as file:  # Excel needs the mark to read UTF-8.
            file.writelines(format_row(map(guard_formula, row), ",") for row in texts)
    else:
        with create_text(path) as file:
            file.writelines(format_row(row, "\t") for row in texts)
