"""Edge lists: one row for each parent and child, given by name, by id, or by both."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from gentaxo_core.formats.assembly import tidy
from gentaxo_core.formats.changes import edges_by_child
from gentaxo_core.formats.table_document import CHILD_COLUMNS, PARENT_COLUMNS, RowEdits, TableDocument
from gentaxo_core.formats.tables import Row, join_list, split_list
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept


@dataclass(frozen=True)
class _End:
    """The columns of one end of an edge. They are the same one where names serve as ids."""

    key: str
    name: str

    def key_of(self, row: Row) -> str:
        return tidy(row[self.key])

    def name_of(self, row: Row) -> str:
        return row[self.name] if self.name != self.key else ""

    def cells(self, key: str, name: str) -> dict[str, str]:
        return {self.name: name, self.key: key}


class EdgeList(TableDocument):
    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        children = CHILD_COLUMNS if self.table.present(CHILD_COLUMNS) else ("id", "name")
        alike = [pair for pair in zip(PARENT_COLUMNS, CHILD_COLUMNS, strict=True) if all(map(self.table.has, pair))]
        parent_key, child_key = alike[0] if alike else (self.column(*PARENT_COLUMNS), self.column(*children))
        self._parent = _End(parent_key, self.column(*reversed(PARENT_COLUMNS)))
        self._child = _End(child_key, self.column(*reversed(children)))
        self.has_ids = self._child.key != self._child.name
        assembly, seen = self.assembly, set()
        for row in self.rows:
            edge = parent, child = self._parent.key_of(row), self._child.key_of(row)
            if edge in seen:
                assembly.note("Repeated edges, read once", row.place)
            seen.add(edge)
            if parent:
                assembly.merge(Concept(parent, self._parent.name_of(row) if self.has_ids else parent), row.place)
            if child:
                name = self._child.name_of(row) if self.has_ids else child
                synonyms = split_list(row["synonyms"], settings.list_separator)
                assembly.merge(
                    Concept(child, name, (parent,) if parent else (), synonyms, row["definition"]), row.place
                )
            elif not parent:
                assembly.note("Rows with neither a child nor a parent, skipped", row.place)
        self.taxonomy = assembly.finish()

    def write(self, changes: Changes, target: Path) -> None:
        names = {concept.id: concept.name for concept in (*self.taxonomy.concepts, *changes.additions)}
        added, removed, edits = edges_by_child(changes.added_edges), set(changes.removed_edges), RowEdits()

        def above(parent: str) -> dict[str, str]:
            return self._parent.cells(parent, names.get(parent, ""))

        for row in self.rows:
            parent, child = self._parent.key_of(row), self._child.key_of(row)
            if (not parent or (parent, child) in removed) and added.get(child):
                edits.changed.append((row, above(added[child].pop(0))))  # The row's other cells stay with the child.
            elif (parent, child) in removed:
                edits.dropped.append(row)
        for concept in changes.additions:
            details = {
                "synonyms": join_list(concept.synonyms, self.settings.list_separator),
                "definition": concept.definition,
            }
            cells = {column: details[column] for column in self.table.present(details)}
            cells |= self._child.cells(concept.id, concept.name)
            edits.appended += [cells | above(parent) for parent in concept.parents or [""]]
        for child, parents in added.items():
            edits.appended += [self._child.cells(child, names[child]) | above(parent) for parent in parents]
        self.write_rows(edits, target)


load = EdgeList
