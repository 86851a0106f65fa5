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
from gentaxo_core.names import name_key, variant_key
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


def is_well_formed(name: str) -> bool:
    """No stutter, no stray mark at an end, no open bracket, and no joining word left hanging."""
    words = name_key(name).split()
    joins = {"and", "or", "of", "for", "with", "the", "in", "by", "from", "to", "on", "at"}
    return (
        name[0].isalnum()
        and (name[-1].isalnum() or name[-1] in ")]+#")
        and name.count("(") == name.count(")")
        and any(map(str.isalpha, name))
        and all(words.count(word) == 1 for word in words if len(word) > 3)
        and joins.isdisjoint([words[0], words[-1]])
    )


def pool(*groups: Sequence[Candidate]) -> list[Candidate]:
    """One candidate for each name, in any spelling. Earlier groups win, and given concepts are never merged.

    A phrase that is also generated takes the generator's spelling, which knows the neighbours' habits.
    """
    pooled: list[Candidate] = []
    places: dict[str, int] = {}
    for candidate in (candidate for group in groups for candidate in group):
        place = places.setdefault(variant_key(candidate.name), len(pooled))
        if place == len(pooled) or candidate.origin == "given":
            pooled.append(candidate)
        elif candidate.generation and not (first := pooled[place]).generation:
            respelt = first.origin != "given" and name_key(first.name) != name_key(candidate.name)
            pooled[place] = replace(
                first, name=candidate.name if respelt else first.name, generation=candidate.generation
            )
    return pooled
