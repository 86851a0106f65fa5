"""The cells of a delimited text file or a worksheet, under a header that is found by its column names."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import MAX_LINE_CHARACTERS, ReadOptions, plain_suffix, read_lines

HEADER_SEARCH_ROWS = 50
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SEPARATORS = "\t,;|"
# What a spreadsheet would take for a formula in a CSV file, after any apostrophes that already guard it.
_FORMULA = re.compile(r"'*[=+@-](?![\d.]*\Z)")

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))

HeaderScore = Callable[[Sequence[str]], int]


class Record(NamedTuple):
    """Cells, and the first and last line (or the row) that they stand on, counted from 1."""

    first: int
    last: int
    cells: Sequence[str]


@dataclass(frozen=True)
class Grid:
    """A text file has a `separator`, and a workbook a `sheet`."""

    header: Record
    records: Iterator[Record]
    separator: str = ""
    sheet: str = ""

    def place(self, number: int) -> str:
        return f"sheet {self.sheet}, row {number}" if self.sheet else f"line {number}"


def best_header(rows: Sequence[Sequence[str]], score: HeaderScore) -> int | None:
    """The index of the first row that names the most known columns."""
    scores = [score(cells) for cells in rows]
    return scores.index(max(scores)) if any(scores) else None


def open_grid(path: Path, score: HeaderScore, options: ReadOptions) -> Grid | None:
    """None if no row near the top is a header."""
    if plain_suffix(path) in WORKBOOK_SUFFIXES:
        from gentaxo_core.formats.workbooks import open_sheet

        return open_sheet(path, score, options)
    lines = read_lines(path, options)
    top = list(islice(lines, HEADER_SEARCH_ROWS))
    if not any(line.strip() for line in top):
        raise InputError(path, "the file is empty")
    start = best_header([re.split(f"[{_SEPARATORS}]", line, maxsplit=1000) for line in top], score)
    if start is None:
        return None
    import clevercsv

    dialect = clevercsv.Detector().detect(top[start][:10_000].replace("\0", ""), delimiters=list(_SEPARATORS))
    separator = (dialect and dialect.delimiter) or "\t"  # A lone column has none, and its commas are text.
    records = _records(path, chain(top[start:], lines), start, separator, options)
    return Grid(next(records), records, separator)


def _records(path: Path, lines: Iterable[str], skipped: int, separator: str, options: ReadOptions) -> Iterator[Record]:
    quote = '"' if options.quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    last = skipped
    try:
        for cells in reader:
            first, last = last + 1, skipped + reader.line_num
            yield Record(first, last, cells)
    except csv.Error as error:
        problem = (
            "a cell opens with a quotation mark and doesn't end with one. If the file isn't cut short, "
            f"put the whole cell in quotes and double those inside it{options.hint('quoted=false')}"
        )
        raise InputError(path, problem, f"line {last + 1}") from error


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
