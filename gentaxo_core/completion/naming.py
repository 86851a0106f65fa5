"""Names for positions that a user asks about."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gentaxo_core.completion.candidates import is_well_formed
from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.graphs import build_contexts
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.generator import Generator
from gentaxo_core.names import variant_key
from gentaxo_core.ragged import Floats

BEAM = 12
LEAST_PROBABILITY = 1e-5


def name_positions(
    generator: Generator,
    hierarchy: Hierarchy,
    vectors: Floats,
    positions: Sequence[Position],
    retired_names: Iterable[str],
    top: int,
) -> list[list[tuple[str, float]]]:
    """For each position, new names with their probabilities, best first. Spellings of one name count as one."""
    lexicon, conventions = Lexicon(hierarchy, retired_names), Conventions(hierarchy.member_names)
    contexts = build_contexts(hierarchy, positions, generator.blueprint.contexts)
    answers = []
    for decoded in generator.decode(hierarchy.names, vectors, contexts, BEAM, LEAST_PROBABILITY):
        merged: dict[str, tuple[str, float]] = {}
        for name, probability in decoded.names:
            if is_well_formed(name) and lexicon.is_new(key := variant_key(name)):
                spelling, total = merged.get(key, (name, 0.0))
                merged[key] = spelling, total + probability
        ranked = sorted(merged.values(), key=lambda pair: -pair[1])[:top]
        answers.append([(conventions.cased(name), probability) for name, probability in ranked])
    return answers
