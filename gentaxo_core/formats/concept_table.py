"""The concept table: one row for each concept."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import tidy
from gentaxo_core.formats.changes import edges_by_child, synonyms_by_id
from gentaxo_core.formats.table_document import PARENT_COLUMNS, RowEdits, TableDocument
from gentaxo_core.formats.tables import Row, join_list, split_list, write_table
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

# What databases and spreadsheets put for "no parent". A concept with such an id is still that concept.
_NO_PARENT = {"0", "-1", "-", "null", "none", "nan", "na", "n/a", "#n/a", r"\n"}
_YES = {"true", "yes", "y", "1", "x", "obsolete", "deprecated"}


class ConceptTable(TableDocument):
    holds_synonyms = True

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        self.column("name")
        self.has_ids = any(row["id"] for row in self.rows)
        self._parent_column = next(iter(self.table.present(PARENT_COLUMNS)), "parents")
        self._ids = {self._id(row) for row in self.rows}
        self._ids_by_name = defaultdict(set)
        for row in self.rows:
            self._ids_by_name[tidy(row["name"])].add(self._id(row))
        references = {reference for row in self.rows for reference in self._references(row)}
        by_name = [name for name in references - self._ids if tidy(name) in self._ids_by_name]
        self._parents_are_names = not self.has_ids or len(by_name) > len(references & self._ids)
        self.taxonomy = self._assemble()

    def _assemble(self) -> Taxonomy:
        assembly = self.assembly
        if not self.table.has(self._parent_column):
            finding = "Tables read as flat, for want of a `parents` column (--set taxonomy.parent_column=HEADER)"
            assembly.note(finding, self.path.name)
        for row in self.rows:
            if not tidy(row["name"]):
                raise InputError(self.path, "this row has no name", row.place)
            if row["obsolete"].casefold() in _YES:
                assembly.retire(self._id(row), row["name"])
                continue
            parents = []
            for reference in self._references(row):
                if parent := self._resolve(reference, row):
                    parents.append(parent)
                else:
                    assembly.note("Parents read as 'no parent'", f"{reference} at {row.place}")
            synonyms = split_list(row["synonyms"], self.settings.list_separator)
            concept = Concept(self._id(row), row["name"], tuple(parents), synonyms, row["definition"])
            (assembly.add if self.has_ids else assembly.merge)(concept, row.place)
        return assembly.finish()

    def _id(self, row: Row) -> str:
        return row["id"] or tidy(row["name"])

    def _references(self, row: Row) -> tuple[str, ...]:
        cell = row[self._parent_column]
        return (cell,) if cell in self._ids else split_list(cell, self.settings.list_separator)

    def _resolve(self, reference: str, row: Row) -> str:
        """The id of the parent that a cell names, or nothing if it says that there is none."""
        if reference in self._ids:
            return reference
        named = sorted(self._ids_by_name.get(tidy(reference), ()))
        if self._parents_are_names and len(named) == 1:
            return named[0]
        whole = reference.removesuffix(".0")  # pandas writes a column with gaps as decimals.
        for spelling in (whole, f"{whole}.0"):
            if spelling in self._ids:
                return spelling
        if not named and whole.casefold() in _NO_PARENT:
            return ""
        problem = f"unknown parent {reference!r}: no row has that {'id' if self.has_ids else 'name'}"
        if named:
            problem += f". It is the name of {' and '.join(named[:5])}; give the id"
        elif marks := [mark for mark in ";,/|" if mark in reference and reference.split(mark)[0].strip() in self._ids]:
            problem += f". If this is a list, pass --set 'taxonomy.list_separator={marks[0]}'"
        elif not self.has_ids:
            problem += ". If parents need no rows of their own, pass --set taxonomy.format=edges"
        raise InputError(self.path, problem, row.place)

    def reserved_ids(self) -> Iterable[str]:
        return self._ids

    def write(self, changes: Changes, target: Path) -> None:
        names = {concept.id: concept.name for concept in (*self.taxonomy.concepts, *changes.additions)}
        added, removed = edges_by_child(changes.added_edges), edges_by_child(changes.removed_edges)
        edits, synonyms, separator = RowEdits(), synonyms_by_id(changes), self.settings.list_separator
        uses = Counter(names.values())

        def parent_cells(parents: Sequence[str]) -> dict[str, str]:
            """The column that is read, and any others that repeat the parents by name."""
            labels = [names.get(parent, parent) for parent in parents]
            cells = dict.fromkeys(self.table.present(PARENT_COLUMNS), join_list(labels, separator))
            if self._parents_are_names:  # A name that two concepts share can't stand for either.
                parents = [name if uses[name] == 1 else key for key, name in zip(parents, labels, strict=True)]
            return cells | {self._parent_column: join_list(parents, separator)}

        for row in self.rows:
            key, cells = self._id(row), dict[str, str]()
            if key in added or key in removed:
                stated = [self._resolve(reference, row) for reference in self._references(row)]
                kept = [parent for parent in stated if parent and parent not in removed.get(key, ())]
                cells |= parent_cells([*kept, *added.pop(key, ())])
            if key in synonyms:
                cells["synonyms"] = join_list([*split_list(row["synonyms"], separator), *synonyms.pop(key)], separator)
            edits.changed += [(row, cells)] if cells else []
        for concept in changes.additions:
            cells = {"name": concept.name, "synonyms": join_list(concept.synonyms, separator)}
            cells |= {"definition": concept.definition, "id": concept.id if self.has_ids else ""}
            if self.table.has("sources"):
                cells["sources"] = join_list(changes.sources.get(concept.id, ()), separator)
            cells = {column: text for column, text in cells.items() if text}
            edits.appended.append(cells | parent_cells(concept.parents))
        self.write_rows(edits, target)


load = ConceptTable


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    rows = ((c.id, c.name, join_list(c.parents), join_list(c.synonyms), c.definition) for c in taxonomy.concepts)
    write_table(path, ("id", "name", "parents", "synonyms", "definition"), rows)
