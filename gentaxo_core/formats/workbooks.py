"""Excel workbooks, read and written as text."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from gentaxo_core.errors import GenTaxoError, InputError
from gentaxo_core.formats.grids import HEADER_SEARCH_ROWS, Grid, HeaderScore, Record, best_header
from gentaxo_core.formats.streams import ReadOptions, create_bytes, open_bytes, plain_suffix

MAX_WORKBOOK_BYTES = 2**30
_MAX_CELL_CHARACTERS = 32_767  # Excel's own limit.
_NEEDS_ESCAPE = re.compile(ILLEGAL_CHARACTERS_RE.pattern + r"|[\r\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@contextmanager
def _workbook_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except GenTaxoError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile and its XML parsers raise.
        raise InputError(path, f"this is not a readable .xlsx workbook ({error})") from error


def load_workbook(path: Path, **options: bool) -> Any:
    with open_bytes(path) as stream:
        content = BytesIO(stream.read(MAX_WORKBOOK_BYTES))
    with _workbook_faults(path), warnings.catch_warnings(action="ignore"):
        if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(path, "the workbook unpacks to more than 1 GiB; save the sheet as CSV")
        return openpyxl.load_workbook(content, **options)


def open_sheet(path: Path, score: HeaderScore, options: ReadOptions) -> Grid | None:
    """The sheet whose header names the most known columns."""
    sheets = load_workbook(path, read_only=True, data_only=True).worksheets
    if options.sheet and options.sheet not in (titles := [sheet.title for sheet in sheets]):
        raise InputError(path, f"there is no sheet {options.sheet!r}; the sheets are {', '.join(titles)}")
    grids = []
    for sheet in sheets:
        if sheet.title == options.sheet or (not options.sheet and sheet.sheet_state == "visible"):
            records = _records(path, sheet)
            top = list(islice(records, HEADER_SEARCH_ROWS))
            if (start := best_header([record.cells for record in top], score)) is not None:
                grids.append(Grid(top[start], chain(top[start + 1 :], records), sheet=sheet.title))
    most = max((score(grid.header.cells) for grid in grids), default=0)
    grids = [grid for grid in grids if score(grid.header.cells) == most]
    if len(grids) > 1:
        named = " and ".join(grid.sheet for grid in grids)
        raise InputError(path, f"sheets {named} each hold such a table; keep one{options.hint('sheet=NAME')}")
    return grids[0] if grids else None


def _records(path: Path, sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # Some programs write wrong ones, which would hide rows.
    with _workbook_faults(path):
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Record(number, number, [_shown(cell) for cell in cells])


def _shown(cell: Any) -> str:
    """A number keeps the zeros that its format shows, so that 007 and 1.10 stay the ids that they look like."""
    value = cell.value
    if value is None:
        return ""
    if type(value) in (int, float):
        if zeros := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format):
            decimals = len(zeros[2] or "")
            if round(value, decimals) == value:
                return f"{value:0{len(zeros[0])}.{decimals}f}"
        return str(value).removesuffix(".0")
    return str(unescape(str(value)))


def set_text(cell: Any, text: str) -> Any:
    """Fill a cell with text that is never run as a formula."""
    cell.value = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text) or None
    if text:
        cell.data_type = "s"
    cell.number_format = "@"
    return cell


def save_workbook(workbook: Any, path: Path) -> None:
    content = BytesIO()  # A zip file needs to seek, which gzip can't.
    workbook.save(content)
    with create_bytes(path) as stream:
        stream.write(content.getvalue())


def write_workbook(
    path: Path, rows: Iterable[Sequence[str]], choices: Mapping[str, Sequence[str]] | None = None
) -> None:
    rows = list(rows)
    for number, row in enumerate(rows, 1):
        if any(len(text) > _MAX_CELL_CHARACTERS for text in row):
            raise InputError(path, "a cell is longer than Excel allows; write .tsv instead", f"row {number}")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    if choices:
        _lay_out_form(sheet, rows, choices)
    for row in rows:
        sheet.append([set_text(WriteOnlyCell(sheet), text) for text in row])
    save_workbook(workbook, path)


def _lay_out_form(sheet: Any, rows: Sequence[Sequence[str]], choices: Mapping[str, Sequence[str]]) -> None:
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
    for number, cells in enumerate(zip(*rows[:100], strict=True), 1):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = min(40, 4 + max(map(len, cells)))
        if offered := choices.get(cells[0]):
            rule = DataValidation("list", f'"{",".join(offered)}"', sqref=f"{letter}2:{letter}{len(rows) + 1}")
            sheet.data_validations.append(rule)


def edit_sheet(
    source: Path,
    title: str,
    changed: Iterable[tuple[Record, Mapping[int, str]]],
    dropped: Iterable[Record],
    appended: Sequence[Mapping[int, str]],
    target: Path,
) -> None:
    """Copy a workbook with cells changed. A dropped row is emptied, so that references to later rows stay right."""
    workbook = load_workbook(source, rich_text=True, keep_vba=plain_suffix(source) == ".xlsm")
    sheet = workbook[title]
    last = max(cell.row for row in sheet.iter_rows() for cell in row if cell.value is not None)
    for record in dropped:
        for cell in sheet[record.first]:
            if cell.value is not None:
                cell.value = None
    with _workbook_faults(source):  # Such as a merged cell, which can't be filled.
        for number, cells in (*((record.first, cells) for record, cells in changed), *enumerate(appended, last + 1)):
            for index, text in cells.items():
                set_text(sheet.cell(number, index + 1), text)
    tables = sheet.tables.values()
    for area in filter(None, (sheet.auto_filter, *tables, *(table.autoFilter for table in tables))):
        area.ref = re.sub(rf"(?<=[A-Z]){last}$", str(last + len(appended)), area.ref)
    save_workbook(workbook, target)
