"""Corpus files as streams of bytes or lines, unpacked as they are read and within limits."""

from __future__ import annotations

import gzip
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from gentaxo_core.errors import InputError
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading

GZIP_MAGIC = b"\x1f\x8b"
MAX_EXPANSION = 200
FREE_EXPANSION = 64 * 2**20
BUFFER_SIZE = 2**16


class _Unpacked(io.RawIOBase):
    """The content of a gzip file, as long as it grows no faster than real text does."""

    def __init__(self, packed: IO[bytes], path: Path) -> None:
        self.packed, self.path, self.content = packed, path, gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.content.tell() > FREE_EXPANSION + MAX_EXPANSION * self.packed.tell():
            raise InputError(self.path, f"it unpacks to more than the limit of {MAX_EXPANSION} times its size")
        return self.content.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Go by content rather than by suffix, since a browser may unpack a download and keep its name."""
    with path.open("rb") as file:
        packed = file.peek().startswith(GZIP_MAGIC)
        yield io.BufferedReader(_Unpacked(file, path), BUFFER_SIZE) if packed else file


def numbered_lines(reading: Reading) -> Iterator[tuple[int, str]]:
    with open_bytes(reading.path) as file, io.TextIOWrapper(file, encoding="utf-8-sig") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_SIZE + 1), ""), start=1):
            if len(line) > MAX_RECORD_SIZE:
                raise InputError(reading.path, RECORD_TOO_LARGE, f"line {number}")
            yield number, line


def join_lines(reading: Reading, lines: Iterable[tuple[int, str]]) -> str:
    """The text of a record that spans these lines."""
    text = io.StringIO()
    for number, line in lines:
        text.write(line)
        if text.tell() > MAX_RECORD_SIZE:
            raise InputError(reading.path, RECORD_TOO_LARGE, f"line {number}")
    return text.getvalue()
