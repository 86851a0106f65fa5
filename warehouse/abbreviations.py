"""Abbreviations that the corpus defines, as in "tumor necrosis factor (TNF)"."""

from __future__ import annotations

from collections import Counter

import duckdb
import pyarrow as pa

from gentaxo_core.names import fold, variant_key
from warehouse.database import query

SCHEMA = pa.schema({"short": pa.string(), "long": pa.string(), "uses": pa.int32()})


def find_abbreviations(connection: duckdb.DuckDBPyConnection, sentences: pa.RecordBatch) -> pa.Table:
    """How often each short form is defined as each long form. Both are given by their `variant_key`."""
    definitions: Counter[tuple[str, str]] = Counter()
    connection.register("sentences", pa.table(sentences))
    for short, before, uses in connection.sql(query("abbreviations")).fetchall():
        if long := long_form(short, before):
            definitions[variant_key(short), variant_key(long)] += uses
    rows = [{"short": short, "long": long, "uses": uses} for (short, long), uses in sorted(definitions.items())]
    return pa.Table.from_pylist(rows, SCHEMA)


def long_form(short: str, before: str) -> str | None:
    """The fewest last words that hold the short form's letters in order, the first at a word's start.

    This is the rule of Schwartz and Hearst (2003).
    """
    first, *rest = list(fold(short).replace(" ", ""))
    folded = f" {fold(before)}"
    place = len(folded)
    for wanted in [*reversed(rest), f" {first}"]:
        if (place := folded.rfind(wanted, 0, place)) < 0:
            return None
    long = before[place:]
    return long if len(long) > len(short) and len(long.split()) <= min(len(short) + 5, 2 * len(short)) else None
