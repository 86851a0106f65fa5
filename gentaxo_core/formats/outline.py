"""A taxonomy unfolded into a tree, as path lists and MeSH tree numbers state it. A concept may stand in many places."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.text_file import LineEdits
from gentaxo_core.taxonomy import Changes, Taxonomy

MAX_DEPTH = 200


@dataclass(eq=False, repr=False)
class Position:
    """`line` is where the file states it, if it does. `step` is what it adds to its parent's address."""

    concept: str
    parent: Position | None = None
    line: int = 0
    step: str = ""
    children: list[Position] = field(default_factory=list)
    is_changed: bool = False

    def lineage(self) -> list[Position]:
        """From its root down to itself."""
        chain = [self]
        while chain[-1].parent:
            chain.append(chain[-1].parent)
        return chain[::-1]


class Outline:
    def __init__(self) -> None:
        self.roots: list[Position] = []
        self.places: dict[str, list[Position]] = defaultdict(list)
        self.merged: list[Position] = []

    @classmethod
    def of(cls, taxonomy: Taxonomy, target: Path) -> Outline:
        """One position for each edge. A concept's children stand under its highest position."""
        outline, children = cls(), defaultdict(list)
        for concept in taxonomy.concepts:
            for parent in concept.parents:
                children[parent].append(concept.id)
        for concept in sorted(taxonomy.concepts, key=lambda concept: bool(concept.parents)):
            pending = deque([] if concept.id in outline.places else [outline.add(concept.id, None)])
            while pending:
                position = pending.popleft()
                if len(position.lineage()) > MAX_DEPTH:
                    raise InputError(target, f"this format can hold {MAX_DEPTH} levels; write .tsv instead")
                pending.extend(outline.add(child, position) for child in children.pop(position.concept, ()))
        return outline

    def add(self, concept: str, parent: Position | None, line: int = 0, step: str = "") -> Position:
        position = Position(concept, parent, line, step)
        self._siblings(position).append(position)
        self.places[concept].append(position)
        return position

    def walk(self, start: Position | None = None) -> Iterator[Position]:
        pending = [start] if start else self.roots[::-1]
        while pending:
            yield (position := pending.pop())
            pending += reversed(position.children)

    def apply(self, changes: Changes, *, one_place_each: bool = False) -> None:
        """A child whose edge is split moves, with all that is below it, under the new concept."""
        for concept in changes.additions:
            above: list[Position | None] = [place for key in concept.parents for place in self._placed(key)]
            for parent in above[: 1 if one_place_each else None] or [None]:
                self.add(concept.id, parent).is_changed = True
        removed = set(changes.removed_edges)

        def is_loose(position: Position) -> bool:
            return position.parent is None or (position.parent.concept, position.concept) in removed

        for new, child in changes.added_edges:
            targets = list(self.places[new])
            for position in filter(is_loose, list(self.places[child])):
                free = [target for target in targets if position not in target.lineage()]
                near = [target for target in free if position.parent in target.lineage()]
                if free:
                    targets.remove(target := (near or free)[0])
                    self._move(position, target)
            if len(targets) == len(self.places[new]) and not one_place_each:
                self.add(child, targets[0]).is_changed = True
        for _, child in changes.removed_edges:
            for position in [place for place in self.places[child] if place.parent and is_loose(place)]:
                kept = [
                    place for place in self.places[child] if not is_loose(place) and position not in place.lineage()
                ]
                if kept and position in self.places[child]:
                    self._merge(position, kept[0])

    def line_edits(self, render: Callable[[Position], str], last_line: int) -> LineEdits:
        """Write each new or moved position after the one that comes before it in the tree."""
        edits = LineEdits()
        edits.dropped.update(position.line for position in self.merged)
        anchor = last_line
        for position in self.walk():
            if position.is_changed:
                edits.dropped.add(position.line)
                edits.after[anchor].append(render(position))
            elif position.line:
                anchor = position.line
        return edits

    def _siblings(self, position: Position) -> list[Position]:
        return position.parent.children if position.parent else self.roots

    def _placed(self, concept: str) -> list[Position]:
        if not self.places[concept]:
            self.add(concept, None).is_changed = True
        return self.places[concept]

    def _move(self, position: Position, parent: Position) -> None:
        self._siblings(position).remove(position)
        position.parent = parent
        parent.children.append(position)
        for below in self.walk(position):
            below.is_changed = True

    def _merge(self, position: Position, twin: Position) -> None:
        """Drop a position, and keep the edges below it under another of the same concept."""
        self._siblings(position).remove(position)
        self.places[position.concept].remove(position)
        self.merged.append(position)
        for child in list(position.children):
            if same := [other for other in twin.children if other.concept == child.concept]:
                self._merge(child, same[0])
            else:
                self._move(child, twin)
