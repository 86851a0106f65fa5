"""MeSH tree files (mtrees): a heading and one of its tree numbers on each line."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly, tidy
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.outline import MAX_DEPTH, Outline, Position
from gentaxo_core.formats.streams import create_text
from gentaxo_core.formats.text_file import TextFile
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

TREE_NUMBER = re.compile(rf"[A-Z][0-9]*(?:\.[0-9A-Za-z]+){{0,{MAX_DEPTH}}}")


class Entry(NamedTuple):
    concept: str
    line: int


def enter(entries: dict[str, Entry], number: str, entry: Entry, assembly: Assembly) -> None:
    place = f"line {entry.line}"
    if not TREE_NUMBER.fullmatch(number):
        raise InputError(assembly.path, f"{number[:60]!r} is not a tree number such as A01.236", place)
    if (known := entries.setdefault(number, entry)).concept != entry.concept:
        raise InputError(assembly.path, f"the tree number {number} already belongs to {known.concept!r}", place)


def link(entries: Mapping[str, Entry], assembly: Assembly) -> Outline:
    """Give the assembly's concepts their parents: for each tree number, the holder of the nearest one above it."""
    outline, positions = Outline(), dict[str, Position]()
    for number in sorted(entries):
        above = direct = number.rpartition(".")[0]
        while above and above not in positions:
            above = above.rpartition(".")[0]
        if above != direct:
            assembly.note("Tree numbers whose parent is not in the file, put under the nearest that is", number)
        key, line = entries[number]
        parent = positions.get(above)
        positions[number] = outline.add(key, parent, line, number.removeprefix(above).lstrip("."))
        if parent:
            assembly.later_parents[key].append(parent.concept)
    return outline


def tree_lines(outline: Outline, concepts: Iterable[Concept]) -> dict[Position, str]:
    """Each position's line. Steps that are new, or that a move made clash, are numbered after their siblings'."""
    names, numbers = {concept.id: concept.name for concept in concepts}, dict[Position | None, str]()
    for parent in (None, *outline.walk()):
        siblings = parent.children if parent else outline.roots
        taken = {position.step.partition(".")[0] for position in siblings}
        highest = max((int(step) for step in taken if step.isdigit() and len(step) <= 3), default=0)
        fresh = (
            (f"{step:03}" for step in chain(range(highest + 10, 1000, 10), range(999, 0, -1), count(1000)))
            if parent
            else (f"X{step:02}" for step in count(1))  # MeSH has no category X.
        )
        kept = set()
        for position in siblings:
            step = position.step
            if not step or step in kept or (parent and position.is_changed and not step.isdigit()):
                step = next(step for step in fresh if step not in taken)
                taken.add(step)
            kept.add(step)
            numbers[position] = f"{numbers[parent]}.{step}" if parent else step
    return {position: f"{names[position.concept]};{numbers[position]}" for position in outline.walk()}


def write_trees(outline: Outline, concepts: Iterable[Concept], path: Path) -> None:
    with create_text(path) as file:
        file.writelines(f"{line}\n" for line in tree_lines(outline, concepts).values())


class TreeFile(Document):
    has_ids = False
    lossless_suffixes = (".bin",)

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        self._text, assembly, entries = TextFile(path, self.options), Assembly(path), dict[str, Entry]()
        self._repeats = []
        for line, text in self._text.content(comment_marks=("```",)):
            heading, _, number = (tidy(part) for part in text.rpartition(";"))
            if text.startswith("#") and not TREE_NUMBER.fullmatch(number):
                continue
            if not heading:
                raise InputError(path, "expected a heading, a semicolon and a tree number", f"line {line}")
            if number in entries:
                assembly.note("Repeated lines, read once", f"line {line}")
                self._repeats.append((line, entries[number].line))
            assembly.merge(Concept(heading, heading), f"line {line}")
            enter(entries, number, Entry(heading, line), assembly)
        self._outline = link(entries, assembly)
        self.taxonomy = assembly.finish()

    def write(self, changes: Changes, target: Path) -> None:
        self._outline.apply(changes)
        lines = tree_lines(self._outline, (*self.taxonomy.concepts, *changes.additions))
        edits = self._outline.line_edits(lines.__getitem__, len(self._text.lines))
        edits.dropped.update(repeat for repeat, first in self._repeats if first in edits.dropped)
        self._text.write_edited(edits, target)


load = TreeFile


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    [(name, uses)] = Counter(concept.name for concept in taxonomy.concepts).most_common(1)
    if uses > 1:
        raise InputError(path, f"a tree file has no ids, so it can't hold {uses} concepts named {name!r}")
    write_trees(Outline.of(taxonomy, path), taxonomy.concepts, path)
