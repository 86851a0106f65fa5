"""A run's changes in the shapes that writers need."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from graphlib import TopologicalSorter

from gentaxo_core.formats.assembly import tidy
from gentaxo_core.taxonomy import Changes, Concept


def edges_by_child(edges: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    parents: dict[str, list[str]] = {}
    for parent, child in edges:
        parents.setdefault(child, []).append(parent)
    return parents


def synonyms_by_id(changes: Changes) -> dict[str, list[str]]:
    return edges_by_child((text, key) for key, text in changes.synonyms)


def new_edges(changes: Changes) -> list[tuple[str, str]]:
    """Those above the additions, and then those below them."""
    return [
        *((parent, concept.id) for concept in changes.additions for parent in concept.parents),
        *changes.added_edges,
    ]


def prepared(changes: Changes) -> Changes:
    """The additions with their text on one line, and each after its parents."""
    additions = {
        c.id: Concept(c.id, tidy(c.name), c.parents, tuple(map(tidy, c.synonyms)), tidy(c.definition))
        for c in changes.additions
    }
    order = TopologicalSorter({key: [p for p in c.parents if p in additions] for key, c in additions.items()})
    synonyms = tuple((key, tidy(text)) for key, text in changes.synonyms)
    return replace(changes, additions=tuple(additions[key] for key in order.static_order()), synonyms=synonyms)


def with_ids(changes: Changes, ids: Mapping[str, str]) -> Changes:
    def final(keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(ids.get(key, key) for key in keys)

    return Changes(
        tuple(replace(concept, id=ids[concept.id], parents=final(concept.parents)) for concept in changes.additions),
        tuple((ids.get(parent, parent), ids.get(child, child)) for parent, child in changes.added_edges),
        changes.removed_edges,
        changes.synonyms,
        {ids[key]: cited for key, cited in changes.sources.items()},
    )
