"""What the tabular taxonomy formats share: the headers that they know, and rows edited in place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.document import Document, read_options
from gentaxo_core.formats.grids import Record, guard_formula
from gentaxo_core.formats.tables import Row, Table, find_spelled_table, format_row, header_key
from gentaxo_core.formats.text_file import LineEdits, TextFile
from gentaxo_core.settings.taxonomy import TaxonomySettings

LEVELS = tuple(f"level {depth}" for depth in range(21))
_KINDS = ("concept", "term", "category", "class", "node")
_COLUMNS: dict[str, tuple[str, ...]] = {
    "id": (*(f"{kind} id" for kind in _KINDS), "identifier", "code", "uri", "iri"),
    "name": (
        *("label", "pref label", "preferred label", "preferred term", "preferred name"),
        *(f"{kind} name" for kind in _KINDS),
        *("term", "concept", "heading", "category", "title"),
    ),
    "parent id": ("parent ids", *(f"parent {kind} id" for kind in _KINDS), "parent code", "broader id"),
    "parents": ("parent", *(f"parent {kind}" for kind in _KINDS), "broader", "broader term", "hypernym", "is a"),
    "parent name": ("parent label",),
    "child id": ("child code", "narrower id"),
    "child": (*(f"child {kind}" for kind in _KINDS), "narrower", "narrower term", "hyponym"),
    "child name": ("child label",),
    "synonyms": ("synonym", "alt labels", "alt label", "alternative labels", "aliases"),
    "definition": ("definitions", "description", "scope note"),
    "sources": ("citations", "references"),
    "obsolete": ("is obsolete", "deprecated"),
    "path": ("full path", "category path", "breadcrumb", "hierarchy"),
    **{level: (f"tier {depth}", f"category {depth}", f"category {level}") for depth, level in enumerate(LEVELS)},
}
_COLUMNS["level 1"] += ("category",)
_COLUMNS["level 2"] += ("subcategory",)
_COLUMNS["level 3"] += ("sub-subcategory",)
PARENT_COLUMNS = ("parent id", "parents", "parent name")
CHILD_COLUMNS = ("child id", "child", "child name")
NO_HEADER = (
    "found no header row with a `name` column, or with `child` and `parent` columns. Add one, or name yours with "
    "--set taxonomy.name_column=HEADER (or child_column) and --set taxonomy.parent_column=HEADER. "
    "For a list of paths, pass --set taxonomy.format=paths, and --set taxonomy.path_separator=SIGN if it isn't >"
)


def find_taxonomy_table(path: Path, settings: TaxonomySettings) -> Table | None:
    chosen = {
        "id": settings.id_column,
        "name": settings.name_column,
        "parents": settings.parent_column,
        "child": settings.child_column,
    }
    chosen = {column: header for column, header in chosen.items() if header}
    spellings = {column: (column, *others) for column, others in _COLUMNS.items()}
    if settings.parent_column:
        spellings["parent id"] = spellings["parent name"] = ()
    taken = set(map(header_key, chosen.values()))
    for column, names in spellings.items():
        spellings[column] = (
            (chosen[column],) if column in chosen else (*(n for n in names if header_key(n) not in taken),)
        )
    table = find_spelled_table(path, spellings, list(chosen), read_options(settings))
    if table is None and chosen:
        raise InputError(path, f"found no header row with {' and '.join(map(repr, chosen.values()))}")
    return table


@dataclass
class RowEdits:
    """Cells are given by our names for their columns. A column that the table lacks is added."""

    changed: list[tuple[Row, Mapping[str, str]]] = field(default_factory=list)
    dropped: list[Row] = field(default_factory=list)
    appended: list[Mapping[str, str]] = field(default_factory=list)


class TableDocument(Document):
    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        table = find_taxonomy_table(path, settings)
        if table is None:
            raise InputError(path, NO_HEADER)
        self.table, self.rows, self.assembly = table, list[Row](), Assembly(path)
        known = table.present(table.positions)
        for row in table:
            if any(row[column] for column in known):
                self.rows.append(row)
            else:
                self.assembly.note("Rows with text only in other columns, skipped", row.place)

    def column(self, *choices: str) -> str:
        """The first of these that the table has."""
        if found := self.table.present(choices):
            return found[0]
        raise InputError(self.path, NO_HEADER)

    def write_rows(self, edits: RowEdits, target: Path) -> None:
        grid, positions = self.table.grid, {c: i for c, i in self.table.positions.items() if i is not None}
        width = max(len(record.cells) for record in (grid.header, *(row.record for row in self.rows if grid.sheet)))
        named = dict.fromkeys(column for cells in (*(c for _, c in edits.changed), *edits.appended) for column in cells)
        added = dict(enumerate((column for column in named if column not in positions), width))
        positions |= {column: index for index, column in added.items()}

        def indexed(cells: Mapping[str, str]) -> dict[int, str]:
            return {positions[column]: text for column, text in cells.items()}

        changed = [(row.record, indexed(cells)) for row, cells in edits.changed]
        changed += [(grid.header, added)] if added else []
        dropped, appended = [row.record for row in edits.dropped], [indexed(cells) for cells in edits.appended]
        if grid.sheet:
            from gentaxo_core.formats.workbooks import edit_sheet

            edit_sheet(self.path, grid.sheet, changed, dropped, appended, target)
            return
        lines, separator = LineEdits(), grid.separator
        if width == 1 and added and self.table.is_csv:  # A lone column of a CSV file gains neighbours.
            separator, edited = ",", {record.first for record, _ in changed}
            changed += [(row.record, {1: ""}) for row in self.rows if row.record.first not in edited]
        for record in (*dropped, *(record for record, _ in changed)):
            lines.dropped.update(range(record.first, record.last + 1))
        for record, cells in changed:
            lines.after[record.last].append(self._line(record, cells, separator))
        blank = Record(0, 0, [""] * (width + len(added)))
        lines.after[self.rows[-1].record.last].extend(self._line(blank, cells, separator) for cells in appended)
        TextFile(self.path, self.options).write_edited(lines, target)

    def _line(self, record: Record, changed: Mapping[int, str], separator: str) -> str:
        cells = [*record.cells, *[""] * (max(changed) + 1 - len(record.cells))]
        for index, text in changed.items():
            cells[index] = guard_formula(text) if self.table.is_csv else text
        needs_quotes = self.options.quoted or any(separator in text for text in changed.values())
        return format_row(cells, separator, "") if needs_quotes else separator.join(cells)
