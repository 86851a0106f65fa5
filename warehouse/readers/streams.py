"""Corpus files as streams of bytes or lines, within limits."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import ReadOptions, open_bytes, read_lines
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading

GZIP_MAGIC = b"\x1f\x8b"
CHUNK_SIZE = 2**16
MAX_EXPANSION = 100
FREE_EXPANSION = 32 * 2**20
EXPANDS_TOO_FAR = f"it unpacks to more than the limit of {MAX_EXPANSION} times its size"


def unpacked_size_limit(path: Path) -> int:
    return FREE_EXPANSION + MAX_EXPANSION * path.stat().st_size


def read_chunks(path: Path) -> Iterator[bytes]:
    remaining = unpacked_size_limit(path)
    with open_bytes(path) as file:
        while chunk := file.read(CHUNK_SIZE):
            if (remaining := remaining - len(chunk)) < 0:
                raise InputError(path, EXPANDS_TOO_FAR)
            yield chunk


def check_expansion(path: Path) -> None:
    """Unpacking is far quicker than parsing, so a file that is too large or cut short is refused at once."""
    for _ in read_chunks(path):
        pass


def read_options(reading: Reading) -> ReadOptions:
    settings = reading.settings
    return ReadOptions(encoding=settings.encoding, sheet=settings.sheet, quoted=settings.quoted, section="corpus")


def numbered_lines(reading: Reading) -> Iterator[tuple[int, str]]:
    check_expansion(reading.path)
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
