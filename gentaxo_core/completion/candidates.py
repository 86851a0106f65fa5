"""Names that might be missing, and where each came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.positions import enumerate_positions
from gentaxo_core.completion.records import Candidate, Generation
from gentaxo_core.graphs import build_contexts
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.models.generator import Generator
from gentaxo_core.names import is_well_formed, name_key, variant_key
from gentaxo_core.placing.descriptions import Descriptions
from gentaxo_core.settings.completion import CandidateSettings

LEAST_PROBABILITY = 0.004
"""The beam search at an enumerated position stops below this."""


def generate_candidates(
    generator: Generator,
    hierarchy: Hierarchy,
    known: Descriptions,
    parents: Iterable[int],
    lexicon: Lexicon,
    conventions: Conventions,
    settings: CandidateSettings,
) -> list[Candidate]:
    """The likeliest new names over all the positions under these parents."""
    positions = enumerate_positions(hierarchy, known["name"], parents)
    if not positions:
        return []
    contexts = build_contexts(hierarchy, positions, generator.blueprint.contexts)
    decoded = generator.decode(hierarchy.names, known["name"], contexts, settings.beam, LEAST_PROBABILITY)
    sightings = defaultdict(list)
    for position, result in zip(positions, decoded, strict=True):
        for name, probability in result.names if result.validity >= settings.tau else ():
            if is_well_formed(name) and lexicon.is_new(key := variant_key(name)):
                sightings[key].append((probability, name, position, result.validity))
    found = []
    for seen in sightings.values():
        probability, name, position, validity = max(seen, key=lambda sighting: sighting[0])
        total = sum(sighting[0] for sighting in seen)
        found.append((name, Generation(position, probability, validity, total, len(seen))))
    found.sort(key=lambda pair: -pair[1].probability)
    return [Candidate(conventions.cased(name), "generated", "", how) for name, how in found[: settings.max_generated]]


def pool(*groups: Sequence[Candidate]) -> list[Candidate]:
    """One candidate for each name, in any spelling. Earlier groups win, and given concepts are never merged."""
    pooled: list[Candidate] = []
    places: dict[str, int] = {}
    for candidate in (candidate for group in groups for candidate in group):
        place = places.setdefault(variant_key(candidate.name), len(pooled))
        if place == len(pooled) or candidate.origin == "given":
            pooled.append(candidate)
        else:
            pooled[place] = _merged(pooled[place], candidate)
    return pooled


def _merged(first: Candidate, other: Candidate) -> Candidate:
    """A phrase that is also generated takes that spelling, which knows the neighbours' habits."""
    respelt = _knows_habits(other) and not _knows_habits(first) and name_key(first.name) != name_key(other.name)
    return replace(
        first,
        name=other.name if respelt else first.name,
        generation=first.generation or other.generation,
        analogy=first.analogy or other.analogy,
    )


def _knows_habits(candidate: Candidate) -> bool:
    framed = candidate.analogy and not candidate.analogy.is_part
    return candidate.origin == "given" or bool(candidate.generation or framed)
