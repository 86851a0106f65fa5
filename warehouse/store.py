"""Results, each in a folder named by the hash of what it was made from. A bucket can share them between machines."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from gentaxo_core.errors import GenTaxoError, reporting_full_disk
from gentaxo_core.files import digest, file_digest
from gentaxo_core.progress import progress
from warehouse.storage import Storage
from warehouse.workers import Cores, Load, Workers

FORMAT = 1
MANIFEST = "result.json"


class Outcome(BaseModel):
    """What a piece of work has to say: figures, curves with one value per step, and messages for the user."""

    figures: dict[str, float] = {}
    curves: dict[str, list[float]] = {}
    notes: list[str] = []
    revisions: dict[str, str] = {}
    """Of the pretrained models that it used."""
    needs: list[str] = []
    """The addresses of other results that this one points into."""


class Manifest(Outcome):
    format: int
    seconds: float
    content: str
    """The hash of the result's files. Later work is keyed by it."""
    sizes: dict[str, int]


class Result(Manifest):
    folder: Path

    @property
    def address(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}"


Build = Callable[[Path], Outcome]


@dataclass(frozen=True)
class Store:
    root: Path
    bucket: Storage | None = None
    """If there is one, it has every result, and `root` is this machine's copy of those that it has used."""
    workers: Workers = field(default_factory=Cores)

    def folder(self, kind: str, key: str) -> Path:
        return self.root / kind / key

    def find(self, kind: str, key: str) -> Result | None:
        """The stored result, if it is whole, and so are those that it needs."""
        found = inspect(folder := self.folder(kind, key))
        if not found and self.bucket and (self.bucket / kind / key / MANIFEST).exists():
            with _locked(folder):
                found = inspect(folder) or _download(self.bucket / kind / key, folder)
        return self._shared(found) if found and all(map(self._has, found.needs)) else None

    def _has(self, address: str) -> bool:
        """A part that is in the bucket stays there until it is read."""
        if not self.bucket or (self.root / address).exists():
            return self.find(*address.split("/")) is not None
        return (self.bucket / address / MANIFEST).exists()

    def at(self, address: str) -> Result:
        if found := self.find(*address.split("/")):
            return found
        raise GenTaxoError(f"{self.bucket or self.root}/{address} is missing or damaged; a refresh builds it again")

    def get(self, kind: str, key: str, build: Build) -> Result:
        """The stored result, or else what `build` writes into the empty folder that it is given.

        The folder appears by one rename, so a failure leaves nothing. A second process waits for the first.
        """
        if found := self.find(kind, key):
            return found
        with _locked(folder := self.folder(kind, key)):
            built = inspect(folder)
            if not built or not all(map(self._has, built.needs)):
                built = _build(folder, build)
            return self._shared(built, replace=True)

    def get_all(
        self, kind: str, builds: Sequence[tuple[str, Build, int]], description: str, is_native: bool = False
    ) -> list[Result]:
        """The same for many (key, build, bytes to read). The workers build those that are missing."""
        found = {key: self.find(kind, key) for key, _, _ in builds}
        missing = list({work[0]: work for work in builds if not found[work[0]]}.values())
        built = self.workers.map(
            partial(_get, self, kind), missing, Load(sum(size for _, _, size in missing), is_native)
        )
        for address in progress(built, description, len(missing)):
            found[address.partition("/")[2]] = self.at(address)
        return [result for key, _, _ in builds if (result := found[key])]

    def _shared(self, result: Result, replace: bool = False) -> Result:
        """The manifest goes last, and the files lie under their hash, so two uploads at once can't be mixed."""
        if self.bucket and (replace or not (self.bucket / result.address / MANIFEST).exists()):
            for name in result.sizes:
                (self.bucket / result.address / result.content / name).upload(result.folder / name)
            (self.bucket / result.address / MANIFEST).upload(result.folder / MANIFEST)
        return result


def inspect(folder: Path, thorough: bool = False) -> Result | None:
    """The result in a folder, if it is whole. Files are hashed if one was written after the manifest, or on demand."""
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        sealed, files = (folder / MANIFEST).stat(), {name: (folder / name).stat() for name in manifest.sizes}
        if manifest.format != FORMAT or any(files[name].st_size != size for name, size in manifest.sizes.items()):
            return None
        if thorough or any(file.st_mtime_ns >= sealed.st_mtime_ns for file in files.values()):
            if _content(folder, list(files)) != manifest.content:
                return None
            with suppress(OSError):  # A reader may have no right to write.
                (folder / MANIFEST).touch()
    except OSError, ValidationError, GenTaxoError:
        return None
    return Result(folder=folder, **dict(manifest))


def _get(store: Store, kind: str, work: tuple[str, Build, int]) -> str:
    return store.get(kind, *work[:2]).address


def _content(folder: Path, names: list[str]) -> str:
    return digest({name: file_digest(folder / name) for name in names})


def _locked(folder: Path) -> FileLock:
    folder.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(folder.with_suffix(".lock"))


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    scratch = folder.with_suffix(".partial")
    shutil.rmtree(scratch, ignore_errors=True)  # Left by a killed process.
    scratch.mkdir()
    try:
        yield scratch
        shutil.rmtree(folder, ignore_errors=True)  # A damaged result.
        scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _build(folder: Path, build: Build) -> Result:
    with _replacing(folder) as scratch, reporting_full_disk(folder.parent):
        started = time.monotonic()
        outcome = build(scratch)
        names = sorted(path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file())
        manifest = Manifest(
            format=FORMAT,
            seconds=time.monotonic() - started,
            content=_content(scratch, names),
            sizes={name: (scratch / name).stat().st_size for name in names},
            **dict(outcome),
        )
        (scratch / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")
    return Result(folder=folder, **dict(manifest))


def _download(source: Storage, folder: Path) -> Result | None:
    """None if the bucket's copy is damaged."""
    with suppress(FileNotFoundError, ValueError), _replacing(folder) as scratch:
        manifest = Manifest.model_validate_json(text := (source / MANIFEST).read())
        for name in manifest.sizes:
            (scratch / name).resolve().relative_to(scratch.resolve())
            (source / manifest.content / name).download(scratch / name)
        (scratch / MANIFEST).write_bytes(text)
        if not inspect(scratch, thorough=True):
            raise FileNotFoundError(source)
    return inspect(folder)
