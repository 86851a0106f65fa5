"""The concept table: one row for each concept."""

from __future__ import annotations

from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.tables import join_list, read_table, split_list, write_table
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

COLUMNS = {"id": (), "name": ("label",), "parents": ("parent id", "parent"), "synonyms": (), "definition": ()}


def read(path: Path, settings: TaxonomySettings) -> Taxonomy:
    assembly = Assembly(path)
    for row in read_table(path, COLUMNS, ["name"]):
        if not row["name"]:
            raise InputError(path, "this row has no name", row.place)
        lists = split_list(row["parents"]), split_list(row["synonyms"])
        assembly.add(Concept(row["id"] or row["name"], row["name"], *lists, row["definition"]), row.place)
    return assembly.finish()


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    rows = ((c.id, c.name, join_list(c.parents), join_list(c.synonyms), c.definition) for c in taxonomy.concepts)
    write_table(path, list(COLUMNS), rows)


def complete(source: Path, changes: Changes, target: Path, settings: TaxonomySettings) -> None:
    write(apply_changes(read(source, settings), changes), target, settings)


def apply_changes(taxonomy: Taxonomy, changes: Changes) -> Taxonomy:
    concepts = []
    for c in taxonomy.concepts:
        kept = [parent for parent in c.parents if (parent, c.id) not in changes.removed_edges]
        added = [parent for parent, child in changes.added_edges if child == c.id]
        concepts.append(Concept(c.id, c.name, (*kept, *added), c.synonyms, c.definition))
    return Taxonomy((*concepts, *changes.additions))
