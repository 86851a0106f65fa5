"""Abbreviations that the corpus defines, as in "tumor necrosis factor (TNF)"."""

from __future__ import annotations

from collections import Counter

from gentaxo_core.names import fold
from warehouse.text import Text, query


def find_abbreviations(text: Text) -> Counter[tuple[str, str]]:
    """How often each (short form, long form) is defined."""
    definitions: Counter[tuple[str, str]] = Counter()
    with text.connect() as connection:
        for batch in connection.sql(query("abbreviations")).to_arrow_reader():
            for short, before, uses in zip(*batch.to_pydict().values(), strict=True):
                if long := long_form(short, before):
                    definitions[short, long] += uses
    return definitions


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
