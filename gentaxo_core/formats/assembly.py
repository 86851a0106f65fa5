"""The checks and repairs that every taxonomy reader shares."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.taxonomy import Concept, Taxonomy

MAX_CONCEPTS = 5_000_000
_EXAMPLES_SHOWN = 5
_CYCLES_SHOWN = 10
_SPACING = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


def tidy(text: str) -> str:
    """One line with single spaces, no control characters, and composed accents."""
    return _SPACING.sub(" ", unicodedata.normalize("NFC", text)).strip()


class Assembly:
    """Collects a file's concepts as a reader finds them, and what the user should be told about them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.concepts: dict[str, Concept] = {}
        self.places: dict[str, str] = {}
        self._retired_ids: set[str] = set()
        self._retired_names: dict[str, None] = {}
        self._findings: dict[str, list[str]] = defaultdict(list)

    def add(self, concept: Concept, place: str = "") -> None:
        if concept.id in self.concepts:
            raise InputError(self.path, f"the id {concept.id!r} is already used at {self.places[concept.id]}", place)
        if len(self.concepts) >= MAX_CONCEPTS:
            raise InputError(self.path, f"a taxonomy may hold {MAX_CONCEPTS:,} concepts", place)
        self.concepts[concept.id], self.places[concept.id] = concept, place

    def retire(self, key: str, name: str) -> None:
        self._retired_ids.add(key)
        # Ontologies rename a term that they retire; what must not come back is the name that it had.
        if name := re.sub(r"(?i)^obsolete[ _:.]+|\s*[(\[](obsolete|deprecated)[)\]]$", "", tidy(name)):
            self._retired_names[name] = None
        self.note("Obsolete terms left out", key)

    def note(self, finding: str, example: str) -> None:
        self._findings[finding].append(example)

    def finish(self, *, outside_parents: bool = False) -> Taxonomy:
        """`outside_parents` is for formats in which a parent may belong to another file."""
        if not self.concepts:
            raise InputError(self.path, "the file holds no live concept")
        concepts = tuple(self._checked(concept, outside_parents) for concept in self.concepts.values())
        notes = [
            f"{finding}: {len(found):,} ({_abridged(found, ', ', _EXAMPLES_SHOWN)})"
            for finding, found in self._findings.items()
        ]
        taxonomy = Taxonomy(concepts, tuple(self._retired_names))
        cycles = taxonomy.cycles()
        for cycle in islice(cycles, _CYCLES_SHOWN):
            steps = [f"{self.concepts[key].name} [{key}]" for key in (*cycle, cycle[0])]
            notes.append(f"A cycle, kept as it is: {_abridged(steps, ' > ', 12)}")
        if next(cycles, None):
            notes.append(f"There are more than {_CYCLES_SHOWN} cycles; all are kept.")
        return replace(taxonomy, notes=tuple(notes))

    def _checked(self, concept: Concept, outside_parents: bool) -> Concept:
        name = tidy(concept.name)
        if not name:
            name = re.split(r"[#/]", concept.id.rstrip("#/"))[-1] or concept.id
            self.note("Concepts with no name, named after their ids", concept.id)
        synonyms = dict.fromkeys(map(tidy, concept.synonyms))
        return Concept(
            concept.id,
            name,
            tuple(self._live_parents(concept, outside_parents)),
            tuple(synonym for synonym in synonyms if synonym and synonym != name),
            tidy(concept.definition),
        )

    def _live_parents(self, concept: Concept, outside_parents: bool) -> Iterable[str]:
        place = self.places[concept.id]
        for parent in dict.fromkeys(concept.parents):
            if parent == concept.id:
                self.note("Edges from a concept to itself, dropped", f"{parent} at {place}" if place else parent)
            elif parent in self.concepts:
                yield parent
            elif parent in self._retired_ids:
                self.note("Edges from obsolete parents, left out", f"{parent} > {concept.id}")
            elif outside_parents:
                self.note("Edges from parents that the file doesn't define, left out", f"{parent} > {concept.id}")
            else:
                problem = f"the parent {parent!r} of {concept.name!r} is not the id of any concept in the file"
                raise InputError(self.path, problem, place)


def _abridged(parts: list[str], separator: str, most: int) -> str:
    return separator.join(parts[:most] + ["..."] * (len(parts) > most))
