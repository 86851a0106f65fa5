"""Corpus files as streams of lines."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import ReadOptions, read_lines, require_size
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading


def read_options(reading: Reading) -> ReadOptions:
    settings = reading.settings
    return ReadOptions(encoding=settings.encoding, sheet=settings.sheet, quoted=settings.quoted, section="corpus")


def check_unpacks(reading: Reading) -> None:
    """Unpacking is far quicker than parsing, so gzip that is cut short or expands too far is refused at once."""
    require_size(reading.path, sys.maxsize)


def numbered_lines(reading: Reading) -> Iterator[tuple[int, str]]:
    check_unpacks(reading)
    for number, line in enumerate(read_lines(reading.path, read_options(reading)), start=1):
        yield number, line.lstrip("\ufeff")  # Files that were joined keep their byte-order marks.


def join_lines(reading: Reading, lines: Iterable[tuple[int, str]], advice: str) -> str:
    """The text of a record that spans these lines, with plain line ends."""
    text = io.StringIO(newline=None)
    for number, line in lines:
        text.write(line)
        if text.tell() > MAX_RECORD_SIZE:
            raise InputError(reading.path, f"{RECORD_TOO_LARGE}; {advice}", f"line {number}")
    return text.getvalue()
