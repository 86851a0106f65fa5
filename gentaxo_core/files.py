"""Content hashes, and writes that either finish or leave nothing behind."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gentaxo_core.errors import InputError


def digest(*parts: object) -> str:
    """A short hash of JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """A short hash of a file's bytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError as error:
        raise InputError(path, error.strerror or "can't be read") from error


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Fail if an output is one of the inputs under any name."""
    existing = [output for output in outputs if output.exists()]
    for source in inputs:
        for output in existing:
            if source.exists() and output.samefile(source):
                raise InputError(output, "this is an input, and it would be written over; choose another output")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffixes, that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield scratch
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
