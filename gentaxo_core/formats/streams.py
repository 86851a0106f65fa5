"""Files as bytes or text, gzipped or not, with their faults turned into messages."""

from __future__ import annotations

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from isal import igzip, isal_zlib

from gentaxo_core.errors import InputError
from gentaxo_core.files import atomic_file

MAX_LINE_CHARACTERS = 16 * 2**20
MAX_GZIP_RATIO = 300  # Real files reach about 30.
_FREE_GZIP_BYTES = 64 * 2**20
_SAMPLE_BYTES = 4 * 2**20
# No other code page: a few accented letters are too little to tell them apart.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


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


class _Unpacked(io.RawIOBase):
    """Gzipped content, refused as soon as it grows out of all proportion."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._path, self._file, self._content = path, file, igzip.GzipFile(fileobj=file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._content.read(min(len(buffer), 2**20))
        if self._content.tell() > max(_FREE_GZIP_BYTES, MAX_GZIP_RATIO * self._file.tell()):
            raise InputError(self._path, f"the gzip data unpacks to over {MAX_GZIP_RATIO} times its size")
        buffer[: len(chunk)] = chunk
        return len(chunk)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is gzipped, whatever its name."""
    try:
        with path.open("rb") as file:
            yield io.BufferedReader(_Unpacked(path, file), 2**16) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, isal_zlib.error, gzip.BadGzipFile) as error:  # type: ignore[misc]
        raise InputError(path, "the gzip data is cut short or damaged; copy or download the file again") from error
    except OSError as error:
        raise InputError(path, error.strerror or "can't be read") from error


def require_size(path: Path, most_bytes: int) -> None:
    """Going through the bytes is far quicker than parsing them, so a refusal comes at once."""
    with open_bytes(path) as stream:
        size = 0
        while chunk := stream.read(2**20):
            if (size := size + len(chunk)) > most_bytes:
                raise InputError(path, f"the file holds more than the limit of {most_bytes:,} bytes")


def encoding_of(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> str:
    if options.encoding:
        return options.encoding
    with open_bytes(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    import chardet

    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if found in ("ascii", None) else str(found)  # What follows a plain sample may not be plain.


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
