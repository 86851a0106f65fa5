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
    if text.isascii() and text.isprintable() and "  " not in text:  # As nearly all are.
        return text.strip()
    return _SPACING.sub(" ", unicodedata.normalize("NFC", text)).strip()


class Assembly:
    """Collects a file's concepts as a reader finds them, and what the user should be told about them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.concepts: dict[str, Concept] = {}
        self.places: dict[str, str] = {}
        self.later_parents: dict[str, list[str]] = defaultdict(list)
        self._later_synonyms: dict[str, list[str]] = defaultdict(list)
        self._retired_ids: set[str] = set()
        self._retired_names: dict[str, None] = {}
        self._findings: dict[str, list[str]] = defaultdict(list)

    def add(self, concept: Concept, place: str = "") -> None:
        if concept.id in self.concepts:
            problem = f"the id {concept.id!r} is a duplicate: {self.places[concept.id]} already uses it"
            raise InputError(self.path, problem, place)
        if len(self.concepts) >= MAX_CONCEPTS:
            raise InputError(self.path, f"a taxonomy may hold {MAX_CONCEPTS:,} concepts", place)
        self.concepts[concept.id], self.places[concept.id] = concept, place

    def merge(self, concept: Concept, place: str) -> None:
        """For formats that state a concept in several places. They must agree on its name."""
        known = self.concepts.get(concept.id)
        if known is None or (known.name and concept.name and tidy(known.name) != tidy(concept.name)):
            self.add(concept, place)
        else:
            name, definition = known.name or concept.name, known.definition or concept.definition
            self.concepts[concept.id] = Concept(known.id, name, known.parents, known.synonyms, definition)
            self.later_parents[concept.id] += concept.parents
            self._later_synonyms[concept.id] += concept.synonyms

    def retire(self, key: str, name: str) -> None:
        self._retired_ids.add(key)
        # Ontologies rename a term that they retire; what must not come back is the name that it had.
        if name := re.sub(r"(?i)^obsolete[ _:.]+|\s*[(\[](obsolete|deprecated)[)\]]$", "", tidy(name)):
            self._retired_names[name] = None
        self.note("Obsolete terms left out", key)

    def note(self, finding: str, example: str) -> None:
        self._findings[finding].append(example)

    def finish(self) -> Taxonomy:
        for key in self._retired_ids:
            self.concepts.pop(key, None)
        if not self.concepts:
            raise InputError(self.path, "the file holds no live concept")
        concepts = tuple(self._checked(concept) for concept in self.concepts.values())
        spellings: dict[str, str] = {}
        for key in self.concepts:
            first = spellings.setdefault(unicodedata.normalize("NFKC", key).casefold().rstrip("."), key)
            if first != key:
                self.note("Spellings that differ only slightly, read as different concepts", f"{first} and {key}")
        notes = [
            f"{finding}: {len(found):,} ({_abridged(found, ', ', _EXAMPLES_SHOWN)})"
            for finding, found in self._findings.items()
        ]
        taxonomy = Taxonomy(concepts, tuple(self._retired_names))
        cycles = taxonomy.cycles()
        for cycle in islice(cycles, _CYCLES_SHOWN):
            steps = [self._label(key) for key in (*cycle, cycle[0])]
            notes.append(f"A cycle, kept as it is: {_abridged(steps, ' > ', 12)}")
        if next(cycles, None):
            notes.append(f"There are more than {_CYCLES_SHOWN} cycles; all are kept.")
        return replace(taxonomy, notes=tuple(notes))

    def _label(self, key: str) -> str:
        name = self.concepts[key].name
        return key if name in (key, "") else f"{name} ({key})"

    def _checked(self, concept: Concept) -> Concept:
        name = tidy(concept.name)
        if not name:
            name = re.split(r"[#/]", concept.id.rstrip("#/"))[-1] or concept.id
            self.note("Concepts with no name, named after their ids", concept.id)
        synonyms = dict.fromkeys(map(tidy, (*concept.synonyms, *self._later_synonyms.get(concept.id, ()))))
        return Concept(
            concept.id,
            name,
            tuple(self._live_parents(concept)),
            tuple(synonym for synonym in synonyms if synonym and synonym != name),
            tidy(concept.definition),
        )

    def _live_parents(self, concept: Concept) -> Iterable[str]:
        place = self.places[concept.id]
        for parent in dict.fromkeys((*concept.parents, *self.later_parents.get(concept.id, ()))):
            if parent == concept.id:
                self.note("Edges from a concept to itself, dropped", f"{parent} at {place}" if place else parent)
            elif parent in self.concepts:
                yield parent
            elif parent in self._retired_ids:
                self.note("Edges from obsolete parents, left out", f"{parent} > {concept.id}")
            else:  # In OBO and RDF it may belong to another file.
                self.note("Edges from parents that the file doesn't define, left out", f"{parent} > {concept.id}")


def _abridged(parts: list[str], separator: str, most: int) -> str:
    return separator.join(parts[:most] + ["..."] * (len(parts) > most))
