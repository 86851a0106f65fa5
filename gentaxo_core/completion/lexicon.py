"""The names that a taxonomy already has."""

from __future__ import annotations

from collections.abc import Iterable

from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import is_abbreviation, name_key, variant_key

REPEATING_SHARE = 0.01


class Lexicon:
    def __init__(self, hierarchy: Hierarchy, retired_names: Iterable[str] = ()) -> None:
        members = [(node, hierarchy.concepts[node]) for node in hierarchy.members]
        labels = [(node, synonym) for node, concept in members for synonym in concept.synonyms]
        labels += [(node, concept.name) for node, concept in members]
        self.exact = {name_key(label): node for node, label in labels}
        """Concepts by the `name_key` of their names and synonyms."""
        self.variants = {variant_key(label): node for node, label in labels}
        self.abbreviations = {variant_key(label): node for node, label in labels if is_abbreviation(label)}
        self.retired = set(map(variant_key, retired_names))
        repeats = len(members) - len({name_key(concept.name) for _, concept in members})
        self.repeats_names = repeats > REPEATING_SHARE * len(members)
        """Whether one name under several parents is a habit here, rather than an accident."""

    def is_new(self, key: str) -> bool:
        """Whether a `variant_key` restates no concept, live or obsolete."""
        return key not in self.variants and key not in self.retired
