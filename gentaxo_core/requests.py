"""The tables in which users ask for something: concepts to place, and positions to name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gentaxo_core.errors import GenTaxoError, InputError
from gentaxo_core.formats.tables import Row, read_table, split_list
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import tidy
from gentaxo_core.taxonomy import Concept

LONGEST_NAME = 1000
CONCEPT_COLUMNS = {"id": ["concept id"], "name": ["term", "label", "concept"], "definition": ["description"]}
POSITION_COLUMNS = {
    "id": ["position id"],
    "parents": ["parent", "parent ids", "parent id"],
    "children": ["child", "child ids", "child id"],
}


def read_concepts(path: Path) -> list[Concept]:
    """A concept with no id is known by its row's number."""
    rows = _identified(path, read_table(path, CONCEPT_COLUMNS, ["name"]))
    return [Concept(key, checked_name(row, "name"), definition=tidy(row["definition"])) for key, row in rows]


def read_terms(path: Path) -> list[str]:
    terms = [checked_name(row, "term") for row in read_table(path, {"term": ["name", "label", "concept"]}, ["term"])]
    if not terms:
        raise InputError(path, "there is no row under the header")
    return terms


def checked_name(row: Row, column: str) -> str:
    if not 0 < len(name := tidy(row[column])) <= LONGEST_NAME:
        raise InputError(row.table.path, f"a {column} must have 1 to {LONGEST_NAME:,} characters", row.place)
    return name


def read_positions(path: Path, hierarchy: Hierarchy) -> dict[str, Position]:
    positions = {}
    for key, row in _identified(path, read_table(path, POSITION_COLUMNS, ["parents"])):
        try:
            positions[key] = position_of(hierarchy, split_list(row["parents"]), split_list(row["children"]))
        except GenTaxoError as error:
            raise InputError(path, str(error), row.place) from None
    return positions


def position_of(hierarchy: Hierarchy, parents: Sequence[str], children: Sequence[str]) -> Position:
    if unknown := [relative for relative in (*parents, *children) if relative not in hierarchy.numbers]:
        raise GenTaxoError(f"the taxonomy has no concept with the id {unknown[0]!r}")
    if not parents and not children:
        raise GenTaxoError("a position needs a parent or a child")
    return Position(*(tuple(hierarchy.numbers[key] for key in ids) for ids in (parents, children)))


def _identified(path: Path, rows: Iterable[Row]) -> Iterator[tuple[str, Row]]:
    places: dict[str, str] = {}
    for number, row in enumerate(rows, start=1):
        key = row["id"] or f"row-{number}"
        if key in places:
            raise InputError(path, f"the id {key!r} is already used on {places[key]}", row.place)
        places[key] = row.place
        yield key, row
    if not places:
        raise InputError(path, "there is no row under the header")
