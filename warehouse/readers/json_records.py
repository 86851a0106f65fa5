"""JSON Lines, as OpenAlex and arXiv publish it, and JSON that holds a list of records."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from gentaxo_core.errors import InputError
from warehouse.readers.columns import match_columns, no_text_error, record_from
from warehouse.readers.record import Reading, Record
from warehouse.readers.streams import join_lines, numbered_lines

NEWLINE = "\n"
_SPANS_LINES = re.compile(r"\s*\[|\s*\{(.*\[)?\s*$")
_NOT_SPACE = re.compile(r"[^\s,]")
_DECODER = json.JSONDecoder(strict=False)
_match_keys = lru_cache(maxsize=256)(match_columns)


def read(reading: Reading) -> Iterator[Record]:
    keys: tuple[str, ...] = ()
    for place, entry in _entries(reading):
        if not isinstance(entry, dict):
            reading.tally.add("skipped, not a JSON object", place)
            continue
        _lift_nested(entry)
        keys = tuple(entry)
        columns = _match_keys(tuple(key for key in keys if entry[key] is not None), reading.settings)
        reading.tally.columns.update(columns)
        yield record_from({field: entry[key] for field, key in columns.items()}, place)
    if keys and not reading.tally.columns.keys() & {"title", "abstract"}:
        raise no_text_error(reading, keys)


def _entries(reading: Reading) -> Iterator[tuple[str, Any]]:
    for line_number, value in _values(reading):
        if isinstance(value, dict) and "meta" in value and "results" in value:  # A page from OpenAlex's API.
            value = value["results"]
        if isinstance(value, list):
            yield from ((f"line {line_number}, item {number}", item) for number, item in enumerate(value, start=1))
        else:
            yield f"line {line_number}", value


def _values(reading: Reading) -> Iterator[tuple[int, Any]]:
    lines = numbered_lines(reading)
    first = True
    for number, line in lines:
        if not line.strip():
            continue
        spans_lines = first and _SPANS_LINES.match(line)
        text = (
            join_lines(reading, chain([(number, line)], lines), "save the list as JSON Lines") if spans_lines else line
        )
        first = False
        try:
            yield from _decode(text, number)
        except ValueError as error:
            place = f"line {number + text.rstrip().count(NEWLINE, 0, getattr(error, 'pos', 0))}"
            if spans_lines or not text.endswith(("\n", "\r")):
                problem = f"cut short, or not JSON ({getattr(error, 'msg', error)})"
                raise InputError(reading.path, problem, place) from error
            reading.tally.add("skipped, not valid JSON", place)


def _decode(text: str, line_number: int) -> Iterator[tuple[int, Any]]:
    """Each value in the text, with its first line. `jq` writes indented values one after another."""
    start = end = 0
    while following := _NOT_SPACE.search(text, end):
        line_number += text.count(NEWLINE, start, following.start())
        start = following.start()
        value, end = _DECODER.raw_decode(text, start)
        yield line_number, value


def _lift_nested(entry: dict[str, Any]) -> None:
    """Bring up the values that OpenAlex and arXiv keep below the top level."""
    if isinstance(ids := entry.get("ids"), dict):
        entry.update({f"ids.{kind}": value for kind, value in ids.items()})
    match entry:
        case {"id": str(arxiv_id), "versions": [{"created": created}, *_]}:
            entry["id"] = f"arXiv:{arxiv_id}"
            entry.setdefault("date", created)
