"""The decoder's own names for given positions."""

from __future__ import annotations

from collections.abc import Sequence

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.graphs import build_contexts
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.generator import Generator
from gentaxo_core.names import is_well_formed, variant_key
from gentaxo_core.ragged import Floats

BEAM = 12
LEAST_PROBABILITY = 1e-5
Named = list[tuple[str, float]]


def decode_names(
    generator: Generator,
    hierarchy: Hierarchy,
    vectors: Floats,
    positions: Sequence[Position],
    lexicon: Lexicon,
    conventions: Conventions,
) -> list[Named]:
    """For each position, new names with their probabilities, best first."""
    contexts = build_contexts(hierarchy, positions, generator.blueprint.contexts)
    found = generator.decode(hierarchy.names, vectors, contexts, BEAM, LEAST_PROBABILITY)
    return [new_names(decoded.names, lexicon, conventions) for decoded in found]


def new_names(written: Named, lexicon: Lexicon, conventions: Conventions) -> Named:
    """Those that are well formed and restate no concept, in the taxonomy's letter case."""
    return [(conventions.cased(n), p) for n, p in written if is_well_formed(n) and lexicon.is_new(variant_key(n))]


def merge_spellings(named: Named) -> Named:
    """Spellings of one name count as one: the likeliest, with the chances of all. Best first."""
    merged: dict[str, tuple[str, float]] = {}
    for name, chance in sorted(named, key=lambda pair: -pair[1]):
        spelling, total = merged.get(key := variant_key(name), (name, 0.0))
        merged[key] = spelling, min(1.0, total + chance)
    return sorted(merged.values(), key=lambda pair: -pair[1])
