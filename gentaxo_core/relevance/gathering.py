"""Where core terms come from: a table of them, or the taxonomy's concepts and the corpus's background phrases."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from gentaxo_core.completion.extraction import PER_CONCEPT, Phrases
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.errors import InputError
from gentaxo_core.formats.tables import read_table, split_list
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.names import tidy
from gentaxo_core.passages import quotations
from gentaxo_core.relevance.core import CoreTerm
from gentaxo_core.requests import checked_name

SENTENCES = 4
CORE_COLUMNS = {
    "term": ["name", "label", "concept"],
    "categories": ["category", "category ids", "parents"],
    "description": ["definition", "text"],
}


def read_core(path: Path, hierarchy: Hierarchy) -> list[CoreTerm]:
    """A term with no category lies outside the taxonomy."""
    terms = []
    for row in read_table(path, CORE_COLUMNS, list(CORE_COLUMNS)):
        categories = split_list(row["categories"])
        if unknown := [key for key in categories if key not in hierarchy.numbers]:
            raise InputError(path, f"the taxonomy has no concept with the id {unknown[0]!r}", row.place)
        nodes = tuple(hierarchy.numbers[key] for key in categories)
        terms.append(CoreTerm(checked_name(row, "term"), tidy(row["description"]), nodes))
    if not terms:
        raise InputError(path, "there is no row under the header")
    return terms


def sentences_of(passages: pa.Table, count: int) -> list[str]:
    return [" ".join(q.before + q.term + q.after for q in found) for found in quotations(passages, count, SENTENCES)]


def described_concepts(hierarchy: Hierarchy, passages: pa.Table) -> list[CoreTerm]:
    """Each concept is its own category, and is described by its definition or else by its corpus sentences."""
    concepts, told = hierarchy.concepts, sentences_of(passages, len(hierarchy))
    return [
        CoreTerm(concepts[node].name, concepts[node].definition or told[node], (node,)) for node in hierarchy.members
    ]


def background_phrases(
    phrases: Phrases, hierarchy: Hierarchy, most_extracted: int, most: int, seed: int
) -> Sequence[str]:
    """Phrases that are no concept and no candidate. Half just missed being candidates, and half are drawn at random."""
    rows = phrases.new_rows(Lexicon(hierarchy))
    rest = rows[min(most_extracted, PER_CONCEPT * len(hierarchy), 2 * len(rows) // 3) :]
    half = min(most, len(hierarchy)) // 2
    chosen = [*rest[:half], *np.random.default_rng(seed).permutation(rest[half:])[:half]]
    return list(phrases.table["text"].take(np.array(chosen, np.int64)).to_pylist())
