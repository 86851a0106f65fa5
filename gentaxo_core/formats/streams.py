"""Files as bytes or text, gzipped or not, with their faults turned into messages."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import chardet

from gentaxo_core.errors import InputError
from gentaxo_core.files import atomic_file

MAX_LINE_CHARACTERS = 16 * 2**20
_SAMPLE_BYTES = 4 * 2**20
# Unicode, and the Windows code pages that a few letters are enough to tell apart.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@dataclass(frozen=True)
class ReadOptions:
    """What a file can't always say of itself. Messages name these as settings of `section`, where there is one."""

    encoding: str = ""
    sheet: str = ""
    quoted: bool = True
    section: str = ""

    def hint(self, assignment: str) -> str:
        return f", or pass --set {self.section}.{assignment}" if self.section else ""


DEFAULT_OPTIONS = ReadOptions()


def plain_suffix(path: Path) -> str:
    """The suffix that names the format: ".obo" for "go.OBO.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is gzipped, whatever its name."""
    try:
        with path.open("rb") as file:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(path, "the gzip data is cut short or damaged; copy or download the file again") from error
    except OSError as error:
        raise InputError(path, error.strerror or "can't be read") from error


def encoding_of(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    if options.encoding:
        return options.encoding
    with open_bytes(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    return str(chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"])


def read_lines(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[str]:
    """Stream the lines, each with the line end that it has."""
    encoding = encoding_of(path, options)
    with open_bytes(path) as stream:
        text = io.TextIOWrapper(stream, encoding, newline="")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(path, f"a line may hold {MAX_LINE_CHARACTERS:,} characters", f"line {number}")
                yield line
        except UnicodeError as error:
            problem = f"this is not {encoding} text; save it as UTF-8{options.hint('encoding=NAME')}"
            raise InputError(path, problem) from error


@contextmanager
def create_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Write atomically, and gzipped if the name ends in .gz."""
    try:
        with atomic_file(path) as scratch, scratch.open("wb") as file:
            if path.suffix.lower() == ".gz":
                with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield file
    except OSError as error:
        raise InputError(path, f"can't be written ({error.strerror})") from error


@contextmanager
def create_text(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    with create_bytes(path) as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
        yield text
