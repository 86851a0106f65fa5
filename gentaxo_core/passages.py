"""What a corpus says about some names. The warehouse supplies it; the core needs no database."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa

from gentaxo_core.taxonomy import Concept

SCHEMA = pa.schema(
    {
        "concept": pa.int64(),  # A place in the list of concepts that was asked about.
        "documents": pa.int64(),  # How many documents mention that concept in any form.
        "verbatim": pa.bool_(),  # Whether any of them has the name word for word.
        "document_id": pa.string(),
        "sentence": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
    }
)

FindPassages = Callable[[Sequence[Concept]], pa.Table]
"""Gives a sample of each concept's mentions, in SCHEMA, sorted by concept."""


def no_passages(concepts: Sequence[Concept]) -> pa.Table:
    return SCHEMA.empty_table()


@dataclass(frozen=True)
class Quotation:
    document_id: str
    before: str
    term: str
    after: str

    def __str__(self) -> str:
        return f"[{self.document_id}] {self.before}{self.term}{self.after}"


def quotations(passages: pa.Table, concepts: int, limit: int) -> list[list[Quotation]]:
    found: list[list[Quotation]] = [[] for _ in range(concepts)]
    for row in passages.to_pylist():
        if len(found[row["concept"]]) < limit:
            text, start, end = row["sentence"], row["start"], row["end"]
            found[row["concept"]].append(Quotation(row["document_id"], text[:start], text[start:end], text[end:]))
    return found
