"""Everything that is known about a concept apart from its place, as vectors that can be compared."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from gentaxo_core.names import fold, is_plural, singular, stems
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.sparse import strongest
from gentaxo_core.taxonomy import Concept
from gentaxo_core.vectors import Vectors, full_text, name_text

BUCKETS = 1 << 20
CONTEXT_WORDS = 64
NEAR_WORDS = 5
LEAD_DECAY = 0.85
FACTS = ["documents", "verbatim", "words", "letters", "defined", "inverted", "plural", "digits"]
WEIGHTED = ["words", "letters", "definition", "context", "beside"]


@dataclass(frozen=True)
class Descriptions:
    """A row for each concept in every field. `Describer` says what the fields are."""

    fields: dict[str, Any]
    """Dense arrays, or sparse ones of BUCKETS columns."""

    def __len__(self) -> int:
        return len(self.fields["facts"])

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def fact(self, name: str) -> Floats:
        return self.fields["facts"][:, FACTS.index(name)]

    def take(self, rows: Ints) -> Descriptions:
        return Descriptions({name: field[rows] for name, field in self.fields.items()})

    def __add__(self, other: Descriptions) -> Descriptions:
        pairs = {name: [field, other[name]] for name, field in self.fields.items()}
        return Descriptions(
            {
                n: sparse.vstack(pair, "csr") if sparse.issparse(pair[0]) else np.vstack(pair)
                for n, pair in pairs.items()
            }
        )

    def without_definitions(self) -> Descriptions:
        facts = self["facts"].copy()
        facts[:, FACTS.index("defined")] = 0
        empty = sparse.csr_array((len(self), BUCKETS), dtype=np.float32)
        return Descriptions(self.fields | {"text": self["name"], "definition": empty, "lead": empty, "facts": facts})

    def save(self, path: Path) -> None:
        arrays: dict[str, np.ndarray] = {}
        for name, field in self.fields.items():
            parts = ("data", "indices", "indptr")
            arrays |= {f"{name}.{p}": getattr(field, p) for p in parts} if sparse.issparse(field) else {name: field}
        save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> Descriptions:
        arrays = load_file(path)
        fields = {name: array for name, array in arrays.items() if "." not in name}
        for name in [name.removesuffix(".data") for name in arrays if name.endswith(".data")]:
            parts = arrays[f"{name}.data"], arrays[f"{name}.indices"], arrays[f"{name}.indptr"]
            fields[name] = sparse.csr_array(parts, shape=(len(arrays["facts"]), BUCKETS))
        return cls(fields)


@dataclass
class Describer:
    vectors: Vectors
    rarity: dict[str, Floats]
    """Inverse frequencies of each WEIGHTED field. If it is empty, the first concepts described fill it."""

    def __call__(self, concepts: Sequence[Concept], passages: pa.Table) -> Descriptions:
        words = [stems(concept.name) for concept in concepts]
        aliases = [[word for synonym in concept.synonyms for word in stems(synonym)] for concept in concepts]
        definitions = [_definition_words(concept) for concept in concepts]
        counts = {
            "words": _hashed(words),
            "letters": _hashed(map(_letter_groups, words)),
            "definition": _hashed(definitions),
            **_corpus_words(passages, len(concepts)),
        }
        if not self.rarity:
            frequencies = {field: np.bincount(counts[field].indices, minlength=BUCKETS) for field in WEIGHTED}
            self.rarity = {f: np.log1p(len(concepts) / (1 + n)).astype(np.float32) for f, n in frequencies.items()}
        weighted = {field: _weighted(counts[field], self.rarity[field]) for field in WEIGHTED}
        leads = ({word: LEAD_DECAY**place for place, word in reversed(list(enumerate(d)))} for d in definitions)
        fields = {
            "name": self.vectors([name_text(concept) for concept in concepts]),
            "text": self.vectors([full_text(concept) for concept in concepts]),
            "facts": _facts(concepts, words, passages),
            "words": _unit(weighted["words"]),
            "letters": _unit(weighted["letters"]),
            "aliases": _unit(_weighted(_hashed(map(_letter_groups, aliases)), self.rarity["letters"])),
            # The product of one name's shares and another's bag is how much of the first is in the second.
            "shares": _unit(weighted["words"], "l1"),
            "bag": counts["words"].sign(),
            "head": _hashed(name[-1:] for name in words),
            "modifier": _hashed(name[:1] for name in words),
            "ending": _hashed([name[-1][-size:] for size in (3, 4, 5, 6)] for name in words) / 2,
            "definition": _unit(weighted["definition"]),
            "lead": FeatureHasher(BUCKETS, dtype=np.float32, alternate_sign=False).transform([*leads, {}])[:-1],
            "context": _unit(strongest(weighted["context"], CONTEXT_WORDS)),
            "beside": _unit(weighted["beside"]),
            "near": counts["near"],
        }
        return Descriptions(
            {n: sparse.csr_array(f, dtype=np.float32) if sparse.issparse(f) else f for n, f in fields.items()}
        )


def _hashed(rows: Iterable[Sequence[str]]) -> sparse.csr_array:
    hasher = FeatureHasher(BUCKETS, input_type="string", dtype=np.float32, alternate_sign=False)
    return sparse.csr_array(hasher.transform([*rows, []]))[:-1]  # The hasher refuses to make no rows.


def _unit(matrix: sparse.csr_array, norm: str = "l2") -> sparse.csr_array:
    return normalize(matrix, norm) if matrix.nnz else matrix


def _weighted(counts: sparse.csr_array, rarity: Floats) -> sparse.csr_array:
    return sparse.csr_array(
        (np.sqrt(counts.data) * rarity[counts.indices], counts.indices, counts.indptr), counts.shape
    )


def _letter_groups(words: list[str]) -> list[str]:
    return [
        f" {word} "[start : start + size] for word in words for size in (3, 5) for start in range(len(word) + 3 - size)
    ]


def _stemmed(text: str) -> list[str]:
    return [singular(word) for word in fold(text).split()]


def _definition_words(concept: Concept) -> list[str]:
    """Without the name, where the definition opens by repeating it."""
    words, own = _stemmed(concept.definition), stems(concept.name)
    rest = words[len(own) :] if sorted(words[: len(own)]) == sorted(own) else words
    return [word for word in rest if not re.fullmatch("is|are|an?|the|to|any|of|or|and", word)]


def _corpus_words(passages: pa.Table, concepts: int) -> dict[str, sparse.csr_array]:
    """Words of the same sentence (`context`), of the next few (`near`, per sentence), and the very next (`beside`)."""
    spans = zip(*(passages[column].to_pylist() for column in ("sentence", "start", "end")), strict=True)
    sides = [(_stemmed(sentence[:start]), _stemmed(sentence[end:])) for sentence, start, end in spans]
    owners = passages["concept"].to_numpy()
    gather = sparse.csr_array(
        (np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))), (concepts, len(owners))
    )
    near = _hashed(left[-NEAR_WORDS:] + right[:NEAR_WORDS] for left, right in sides).sign()
    beside = (
        [f"<{' '.join(left[-size:])}" for size in (1, 2)] + [f">{' '.join(right[:size])}" for size in (1, 2)]
        for left, right in sides
    )
    return {
        "context": gather @ _hashed(left + right for left, right in sides).sign(),
        "near": (_unit(gather, "l1") @ near).sqrt(),
        "beside": gather @ _hashed(beside),
    }


def _facts(concepts: Sequence[Concept], words: list[list[str]], passages: pa.Table) -> Floats:
    facts = np.zeros((len(concepts), len(FACTS)), np.float32)
    owners = passages["concept"].to_numpy()
    facts[owners, 0], facts[owners, 1] = np.log1p(passages["documents"].to_numpy()), passages["verbatim"].to_numpy()
    for row, (concept, stemmed) in enumerate(zip(concepts, words, strict=True)):
        natural = name_text(concept)
        shape = (
            bool(concept.definition),
            natural != concept.name,
            is_plural(concept.name),
            any(map(str.isdigit, natural)),
        )
        facts[row, 2:] = np.log(len(stemmed)), np.log1p(len(natural)), *shape
    return facts
