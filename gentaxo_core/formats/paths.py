"""Concepts given as paths, such as `A > B > C`, whether on lines or in a table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly, tidy
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.new_ids import named_ids
from gentaxo_core.formats.outline import MAX_DEPTH, Outline, Position
from gentaxo_core.taxonomy import Changes, Concept


@dataclass(frozen=True)
class PathEntry:
    names: tuple[str, ...]
    line: int
    place: str
    id: str = ""
    synonyms: tuple[str, ...] = ()
    definition: str = ""


class Separator:
    """If the file puts spaces around the sign anywhere, the sign without them is part of a name: "Age >65"."""

    def __init__(self, sign: str, paths: Iterable[str]) -> None:
        self.sign, paths = sign.strip(), [tidy(path) for path in paths]
        is_tight = any(self.sign in path for path in paths) and not any(f" {self.sign} " in path for path in paths)
        self.joint = self.sign if is_tight else f" {self.sign} "
        self._pattern = re.compile(re.escape(self.sign) if is_tight else rf"(?<!\S){re.escape(self.sign)}(?!\S)")

    def split(self, path: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self._pattern.split(tidy(path)))))

    def join(self, names: Iterable[str]) -> str:
        """Paths have no escape, so a sign that would split a name becomes its full-width twin."""
        twin = "".join(chr(ord(mark) + 0xFEE0) if mark.isascii() else "·" for mark in self.sign)
        return self.joint.join(self._pattern.sub(twin, name) for name in names)


class PathDocument(Document):
    """Without ids a concept's id is its path, and it has one parent. With them, it may stand on several paths."""

    def assemble(self, entries: Sequence[PathEntry], separator: Separator, assembly: Assembly) -> None:
        self._entries, self.separator = entries, separator
        self.has_ids = any(entry.id for entry in entries)
        self.outline = self._unfold(assembly)
        self.taxonomy = assembly.finish()

    def _unfold(self, assembly: Assembly) -> Outline:
        outline, at_path = Outline(), dict[tuple[str, ...], list[Position]]()

        def add(entry: PathEntry) -> None:
            rivals = at_path.get(entry.names[:-1], [])
            parent = next(
                (rival for rival in reversed(rivals) if rival.line < entry.line), rivals[0] if rivals else None
            )
            key = entry.id or self.separator.join(entry.names)
            if entry.names in at_path:
                assembly.note("Paths that are listed more than once", entry.place)
            if self.has_ids and not entry.id:
                assembly.note("Paths with no id, known by the path itself", entry.place)
            if self.separator.sign in entry.names[-1]:
                assembly.note(f"Names with {self.separator.sign!r} inside, kept whole", entry.names[-1])
            parents = (parent.concept,) if parent else ()
            assembly.merge(Concept(key, entry.names[-1], parents, entry.synonyms, entry.definition), entry.place)
            at_path.setdefault(entry.names, []).append(outline.add(key, parent, entry.line))

        for entry in sorted(self._entries, key=lambda entry: len(entry.names)):
            if not 0 < len(entry.names) <= MAX_DEPTH:
                raise InputError(self.path, f"a path must have from 1 to {MAX_DEPTH} names", entry.place)
            for depth in range(1, len(entry.names)):
                if entry.names[:depth] not in at_path:
                    add(PathEntry(entry.names[:depth], 0, entry.place))
            add(entry)
        order = {position.concept: None for position in outline.walk()}
        assembly.concepts = {key: assembly.concepts[key] for key in order}
        return outline

    def rearranged(self, changes: Changes) -> dict[Position, list[str]]:
        """Apply the changes to the outline, and give the path of each position that they add or move."""
        names = {concept.id: concept.name for concept in (*self.taxonomy.concepts, *changes.additions)}
        self.outline = self._unfold(Assembly(self.path))
        self.outline.apply(changes, one_place_each=not self.has_ids)
        changed = (position for position in self.outline.walk() if position.is_changed)
        return {position: [names[step.concept] for step in position.lineage()] for position in changed}

    def new_ids(self, changes: Changes) -> dict[str, str]:
        if self.has_ids:
            return super().new_ids(changes)
        paths = {position.concept: self.separator.join(path) for position, path in self.rearranged(changes).items()}
        return named_ids(self.path, self.taxonomy, {concept.id: paths[concept.id] for concept in changes.additions})
