"""A taxonomy as its file states it, and the changes that a run proposes to it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    name: str
    parents: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    definition: str = ""


@dataclass(frozen=True)
class Taxonomy:
    """Live concepts with distinct ids and known parents. It may hold cycles, but no concept is its own parent.

    `retired_names` are those of obsolete terms, which are not proposed again.
    `notes` tell the user what the reader skipped, repaired or found odd.
    """

    concepts: tuple[Concept, ...]
    retired_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def cycles(self) -> Iterator[list[str]]:
        """Each cycle as ids from the top down. Without the edge from each one's last id to its first, none is left.

        The rule is fixed whatever the order of the rows: walk down depth first, roots first, in the order of ids.
        """
        ordered = sorted(self.concepts, key=lambda concept: (bool(concept.parents), concept.id))
        children = defaultdict(list)
        for concept in ordered:
            for parent in concept.parents:
                children[parent].append(concept.id)
        finished: set[str] = set()
        path: dict[str, int] = {}
        pending = [iter([concept.id for concept in ordered])]
        while pending:
            key = next(pending[-1], None)
            if key is None:
                pending.pop()
                if path:
                    finished.add(path.popitem()[0])
            elif key in path:
                yield list(path)[path[key] :]
            elif key not in finished:
                path[key] = len(path)
                pending.append(iter(children[key]))


@dataclass(frozen=True)
class Changes:
    """New concepts under temporary ids, which their `parents` may also name. Edges are (parent id, child id).

    `added_edges` hang existing concepts under new ones. `removed_edges` are the user's edges that those split.
    """

    additions: tuple[Concept, ...] = ()
    added_edges: tuple[tuple[str, str], ...] = ()
    removed_edges: tuple[tuple[str, str], ...] = ()
    synonyms: tuple[tuple[str, str], ...] = ()
    """(id, text), for concepts that exist."""
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The ids of the documents that support each new concept."""
