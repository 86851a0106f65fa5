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

_STARTS_ONE_VALUE = re.compile(r"\s*(\[|\{\s*$)")
_match_keys = lru_cache(maxsize=256)(match_columns)


def read(reading: Reading) -> Iterator[Record]:
    keys: tuple[str, ...] = ()
    found_text = False
    for place, entry in _entries(reading):
        if not isinstance(entry, dict):
            reading.tally.add("skipped, not a JSON object", place)
            continue
        _lift_nested(entry)
        keys = tuple(entry)
        columns = _match_keys(tuple(key for key in keys if entry[key] is not None), reading.settings)
        found_text = found_text or "title" in columns or "abstract" in columns
        yield record_from({field: entry[key] for field, key in columns.items()}, place)
    if keys and not found_text:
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
    broken: InputError | None = None
    first = True
    for number, line in lines:
        if not line.strip():
            continue
        if broken:
            reading.tally.add("skipped, not valid JSON", broken.place)
        if first and _STARTS_ONE_VALUE.match(line):
            line = join_lines(reading, chain([(number, line)], lines))
        first, broken = False, None
        try:
            yield number, json.loads(line.lstrip("\ufeff"), strict=False)  # Joined files keep their byte-order marks.
        except ValueError as error:
            place = f"line {number + line.rstrip().count(chr(10), 0, getattr(error, 'pos', 0))}"
            broken = InputError(reading.path, f"cut short, or not JSON ({getattr(error, 'msg', error)})", place)
    if broken:
        raise broken


def _lift_nested(entry: dict[str, Any]) -> None:
    """Bring up the values that OpenAlex and arXiv keep below the top level."""
    if isinstance(ids := entry.get("ids"), dict):
        entry.update({f"ids.{kind}": value for kind, value in ids.items()})
    match entry:
        case {"id": str(arxiv_id), "versions": [{"created": created}, *_]}:
            entry["id"] = f"arXiv:{arxiv_id}"
            entry.setdefault("date", created)
