"""A text file is one document. A first line that stands alone is its title."""

from __future__ import annotations

import re
from collections.abc import Iterator

from warehouse.readers.record import Reading, Record
from warehouse.readers.streams import join_lines, numbered_lines

_TITLE = re.compile(r"(?:#+ )?(.{1,300})\n[^\S\n]*\n")


def read(reading: Reading) -> Iterator[Record]:
    text = join_lines(reading, numbered_lines(reading), "a text file is one document, so split it").strip()
    title, body = (match[1], text[match.end() :]) if (match := _TITLE.match(text)) else ("", text)
    yield Record(reading.label, title, body, label=reading.label)
