"""Cuts a file of tagged lines into records, so that parsers that want a whole, tidy text can stream it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from gentaxo_core.errors import InputError
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading
from warehouse.readers.streams import numbered_lines

CONTINUATION = " " * 6


class Syntax(NamedTuple):
    tagged_line: re.Pattern[str]
    """Matches a line with a tag. Its groups are the tag and the value."""
    layout: str
    """How the format's parser wants those two."""
    first: str
    last: str | None = None
    """The tag that closes a record, if the format has one."""


def tagged_records(reading: Reading, syntax: Syntax) -> Iterator[tuple[str, list[str]]]:
    """The place and the lines of each record. Blank lines, and banners between records, are left out."""
    place, size, after_blank = "", 0, False
    lines: list[str] = []
    for number, line in numbered_lines(reading):
        match = syntax.tagged_line.match(line)
        tag = match and match[1]
        if tag == syntax.first:
            if lines and syntax.last:
                reading.tally.add(f"repaired, record with no closing {syntax.last} line", place)
                lines.append(syntax.layout.format(syntax.last, ""))
            if lines:
                yield place, lines
            place, size, lines = f"line {number}", 0, []
        elif not lines:
            if tag and tag == syntax.last:
                reading.tally.add(f"skipped, record with no opening {syntax.first} line", f"line {number}")
            continue
        if not line.strip():
            after_blank = True
            continue
        if match:
            lines.append(syntax.layout.format(tag, match[2].strip()))
        elif after_blank and not syntax.last and not line[0].isspace():
            reading.tally.add("skipped, line that belongs to no field", f"line {number}")
            continue
        else:
            lines.append(CONTINUATION + line.strip())
        size, after_blank = size + len(line), False
        if size > MAX_RECORD_SIZE:
            raise InputError(reading.path, RECORD_TOO_LARGE, place)
        if tag and tag == syntax.last:
            yield place, lines
            lines = []
    if lines and syntax.last:
        raise InputError(reading.path, f"cut short: the last record has no closing {syntax.last} line", place)
    if lines:
        yield place, lines
