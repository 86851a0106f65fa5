"""The core terms, and their automatic labels at each level from the broadest category down to the domain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.hierarchy import Hierarchy, reachable
from gentaxo_core.names import name_key, variant_key
from gentaxo_core.ragged import Ints

UNLABELLED = -1
FEWEST = 5
"""Of each kind, positive and negative."""
MOST_LEVELS = 3
MOST_TERMS = 20_000


@dataclass(frozen=True)
class CoreTerm:
    term: str
    description: str
    categories: tuple[int, ...] = ()
    """Empty for a term from outside the taxonomy."""


@dataclass(frozen=True)
class Core:
    terms: list[str]
    descriptions: list[str]
    labels: Ints
    """(levels, terms), broad to narrow: 1, 0 or UNLABELLED"""


def find_domain(hierarchy: Hierarchy, wanted: str) -> int:
    """By id, or else by name or synonym in any spelling."""
    if wanted in hierarchy.numbers:
        return hierarchy.numbers[wanted]

    def listed(nodes: Sequence[int]) -> str:
        return "; ".join(f"{hierarchy.names[node]} ({hierarchy.concepts[node].id})" for node in nodes)

    concepts = list(enumerate(hierarchy.concepts))
    named = [node for node, c in concepts if name_key(c.name) == name_key(wanted) or c.id.lower() == wanted.lower()]
    named = named or [node for node, c in concepts if variant_key(wanted) in map(variant_key, (c.name, *c.synonyms))]
    if len(named) > 1:
        raise GenTaxoError(f"the domain {wanted!r} names several concepts, so give its id: {listed(named)}")
    if named:
        return named[0]
    numbers = {name_key(concept.name): node for node, concept in concepts}
    nearest = [numbers[key] for key in get_close_matches(name_key(wanted), numbers, n=5, cutoff=0.3)]
    hint = f"; the nearest names are {listed(nearest)}" if nearest else ""
    raise GenTaxoError(f"the taxonomy has no domain {wanted!r}{hint}")


def label(
    hierarchy: Hierarchy, described: Sequence[CoreTerm], domain: int | None, examples: Sequence[str], seed: int
) -> Core:
    """Without a `domain`, the field is the whole taxonomy. `examples` are the positives of a narrower topic in it."""
    wanted = {variant_key(example): example for example in examples}
    has = {variant_key(core.term) for core in described} if wanted else set()
    terms = [*described, *(CoreTerm(example, "") for key, example in wanted.items() if key not in has)]
    is_example = np.array([bool(wanted) and variant_key(core.term) in wanted for core in terms], bool)

    levels = [np.array([bool(core.categories) for core in terms], bool) | is_example]
    for category in _path_to(hierarchy, domain):
        branch = reachable([category], hierarchy.children) | {category}
        levels.append(np.array([not branch.isdisjoint(core.categories) for core in terms], bool) | is_example)
    what = "the taxonomy" if domain is None else f"the domain {hierarchy.names[domain]!r}"
    _check(int(levels[-1].sum()), int((~levels[-1]).sum()), len(wanted), what)
    levels = [level for level in {level.tobytes(): level for level in levels}.values() if (~level).sum() >= FEWEST]
    labels = [level.astype(np.int64) for level in (*levels[:-1][:1], *levels[1:-1][2 - MOST_LEVELS :], *levels[-1:])]
    if wanted:
        labels.append(np.where(is_example, 1, np.where(labels[-1] == 1, UNLABELLED, 0) if labels else UNLABELLED))

    # Of a very large core, the examples and the narrowest level get a fair share.
    draws = np.random.default_rng(seed).random(len(terms)) * ~is_example
    inside = labels[-1] != 0
    kept = np.sort(np.argsort(draws * np.where(inside, inside.sum(), (~inside).sum()), kind="stable")[:MOST_TERMS])
    return Core([terms[row].term for row in kept], [terms[row].description for row in kept], np.array(labels)[:, kept])


def _path_to(hierarchy: Hierarchy, node: int | None) -> list[int]:
    """From a root, by the shortest way."""
    path = [] if node is None else [node]
    while path and (parents := hierarchy.parents[path[0]]):
        path.insert(0, min(parents, key=lambda parent: hierarchy.depths[parent]))
    return path


def _check(inside: int, outside: int, examples: int, what: str) -> None:
    if 0 < examples < FEWEST:
        raise GenTaxoError(f"{examples} different examples are too few to define a topic; give 10 to 20")
    if inside < FEWEST:
        raise GenTaxoError(
            f"{what} has {inside} terms to learn from, and {FEWEST} are needed; choose a broader domain and give "
            "10 to 20 terms of this one with --examples, or give more of its terms with --core"
        )
    if outside < FEWEST and not examples:
        raise GenTaxoError(
            f"{outside} terms lie outside {what}, and {FEWEST} are needed as negatives; give a --corpus, whose phrases "
            "serve as such, or terms of other fields with --core, or choose a narrower --domain"
        )
