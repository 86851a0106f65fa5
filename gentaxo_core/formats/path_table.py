"""Tables of paths: a column that holds `A > B > C`, or one column for each level."""

from __future__ import annotations

from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import tidy
from gentaxo_core.formats.paths import PathDocument, PathEntry, Separator
from gentaxo_core.formats.table_document import LEVELS, RowEdits, TableDocument
from gentaxo_core.formats.tables import Row, join_list, split_list
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes


class PathTable(TableDocument, PathDocument):
    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        levels = self.table.present(LEVELS)
        self._levels = levels if len(levels) > 1 and not self.table.has("path") else []
        self._column = "" if self._levels else self.column("path", "name")
        separator = Separator(settings.path_separator, (row[self._column] for row in self.rows if self._column))
        paths = [self._level_names(row) if self._levels else separator.split(row[self._column]) for row in self.rows]
        # Beside a column of names, the paths may stop at the parent.
        others = {self.table.positions[column] for column in self._levels or [self._column]}
        self._has_names = self.table.has("name") and self.table.positions["name"] not in others
        names = [tidy(row["name"]) if self._has_names else "" for row in self.rows]
        repeats = sum(names_above[-1:] == (name,) for names_above, name in zip(paths, names, strict=True))
        self._ends_at_parent = self._has_names and 2 * repeats < len(names)
        if self._ends_at_parent:
            paths = [(*above, name) if name else above for above, name in zip(paths, names, strict=True)]
        entries = []
        for row, steps in zip(self.rows, paths, strict=True):
            synonyms = split_list(row["synonyms"], settings.list_separator)
            entries.append(PathEntry(steps, row.record.first, row.place, row["id"], synonyms, row["definition"]))
        self.assemble(entries, separator, self.assembly)

    def _level_names(self, row: Row) -> tuple[str, ...]:
        names = [tidy(row[level]) for level in self._levels]
        while names and not names[-1]:
            names.pop()
        if not all(names):
            raise InputError(self.path, "a level is empty above one that isn't; fill it in on every row", row.place)
        return tuple(names)

    def _path_cells(self, path: list[str]) -> dict[str, str]:
        cells = {"name": path[-1]} if self._has_names else {}
        steps = path[:-1] if self._ends_at_parent else path
        if not self._levels:
            return cells | {self._column: self.separator.join(steps)}
        levels = [*self._levels, *LEVELS[LEVELS.index(self._levels[-1]) + 1 :]]
        if len(steps) > len(levels):
            raise InputError(self.path, f"a table of levels can't hold a path of {len(steps)} names")
        return cells | dict.fromkeys(self._levels, "") | dict(zip(levels, steps, strict=False))

    def write(self, changes: Changes, target: Path) -> None:
        rows, edits = {row.record.first: row for row in self.rows}, RowEdits()
        additions = {concept.id: concept for concept in changes.additions}
        with_ids = {*(row["id"] for row in self.rows), *(additions if self.has_ids else ())}
        for position, path in self.rearranged(changes).items():
            cells = self._path_cells(path)
            if position.line:
                edits.changed.append((rows[position.line], cells))
                continue
            details = {"id": position.concept} if position.concept in with_ids else {}
            if concept := additions.get(position.concept):
                details["synonyms"] = join_list(concept.synonyms, self.settings.list_separator)
                details["definition"] = concept.definition
            edits.appended.append(cells | {column: details[column] for column in self.table.present(details)})
        edits.dropped += [rows[position.line] for position in self.outline.merged if position.line]
        self.write_rows(edits, target)


load = PathTable
