"""Results kept under the home, each in a folder named by the hash of what it was made from."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from gentaxo_core.files import digest, file_digest

FORMAT = 1
MANIFEST = "result.json"


class Outcome(BaseModel):
    """What a piece of work has to say: figures, curves with one value per step, and messages for the user."""

    figures: dict[str, float] = {}
    curves: dict[str, list[float]] = {}
    notes: list[str] = []


class Manifest(Outcome):
    format: int
    seconds: float
    content: str
    """The hash of the result's files. Later work is keyed by it."""
    sizes: dict[str, int]


class Result(Manifest):
    folder: Path


@dataclass(frozen=True)
class Store:
    root: Path

    def folder(self, kind: str, key: str) -> Path:
        return self.root / kind / key

    def find(self, kind: str, key: str) -> Result | None:
        """The stored result, if all its files are there at their full size."""
        folder = self.folder(kind, key)
        try:
            manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
            whole = all((folder / name).stat().st_size == size for name, size in manifest.sizes.items())
        except (OSError, ValidationError):
            return None
        return Result(folder=folder, **dict(manifest)) if whole and manifest.format == FORMAT else None

    def get(self, kind: str, key: str, build: Callable[[Path], Outcome]) -> Result:
        """The stored result, or else what `build` writes into the empty folder that it is given.

        The folder appears by one rename, so a failure leaves nothing. A second process waits for the first.
        """
        if found := self.find(kind, key):
            return found
        folder = self.folder(kind, key)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            return self.find(kind, key) or _build(folder, build)


def _build(folder: Path, build: Callable[[Path], Outcome]) -> Result:
    scratch = folder.with_suffix(".partial")
    shutil.rmtree(scratch, ignore_errors=True)  # Left by a killed process.
    scratch.mkdir()
    try:
        started = time.monotonic()
        outcome = build(scratch)
        files = {path.relative_to(scratch).as_posix(): path for path in scratch.rglob("*") if path.is_file()}
        manifest = Manifest(
            format=FORMAT,
            seconds=time.monotonic() - started,
            content=digest({name: file_digest(path) for name, path in files.items()}),
            sizes={name: files[name].stat().st_size for name in sorted(files)},
            **dict(outcome),
        )
        (scratch / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
        shutil.rmtree(folder, ignore_errors=True)  # A damaged result.
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return Result(folder=folder, **dict(manifest))
