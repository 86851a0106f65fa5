"""A folder or a bucket that several machines and people write to. A file appears whole, or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gentaxo_core.errors import GenTaxoError, InputError
from gentaxo_core.files import atomic_file


@dataclass(frozen=True)
class Storage:
    address: str
    """An absolute path, or an fsspec URL such as s3://bucket/prefix."""

    def __truediv__(self, name: str) -> Storage:
        return Storage(f"{self.address.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return self.address

    @property
    def local_path(self) -> Path | None:
        return None if "://" in self.address else Path(self.address)

    def exists(self) -> bool:
        with self._opened() as (filesystem, path):
            return bool(filesystem.exists(path))

    def names(self) -> list[str]:
        """What is in this folder, without files that are still being written."""
        with self._opened() as (filesystem, path):
            try:
                found = {entry.rstrip("/").rpartition("/")[2] for entry in filesystem.ls(path, detail=False)}
            except FileNotFoundError, NotADirectoryError:
                return []
        return sorted(name for name in found if not name.startswith("."))

    def read(self) -> bytes:
        with self._opened() as (filesystem, path):
            return bytes(filesystem.cat_file(path))

    def read_each(self, names: Sequence[str]) -> list[bytes]:
        with self._opened() as (filesystem, path):
            paths, ends = [f"{path}/{name}" for name in names], [None] * len(names)
            found = filesystem.cat_ranges(paths, ends, ends) if names else []
            if fault := next((content for content in found if isinstance(content, Exception)), None):
                raise fault
        return list(found)

    def write(self, content: bytes) -> None:
        """When this returns, the content outlasts a crash."""
        with self._opened() as (filesystem, path):
            if not self.local_path:
                filesystem.pipe_file(path, content)
                return
            with atomic_file(self.local_path) as scratch, scratch.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())

    def upload(self, source: Path) -> None:
        with self._opened() as (filesystem, path):
            if not self.local_path:
                filesystem.put_file(str(source), path)
                return
            with atomic_file(self.local_path) as scratch:
                shutil.copyfile(source, scratch)

    def download(self, target: Path) -> None:
        with self._opened() as (filesystem, path), atomic_file(target) as scratch:
            filesystem.get_file(path, str(scratch))

    def size(self) -> int:
        with self._opened() as (filesystem, path):
            return int(filesystem.du(path))

    def remove(self) -> None:
        with self._opened() as (filesystem, path):
            if self.local_path and self.local_path.is_dir():
                shutil.rmtree(self.local_path)
            elif self.local_path:
                self.local_path.unlink(missing_ok=True)
            elif filesystem.exists(path):
                filesystem.rm(path, recursive=True)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        try:
            # Others write here too, so no listing is remembered.
            yield fsspec.url_to_fs(self.address, use_listings_cache=False)
        except GenTaxoError, FileNotFoundError:
            raise
        except Exception as error:  # Each back end has its own errors, and names its package if that is missing.
            raise InputError(self.address, f"can't be used ({getattr(error, 'strerror', None) or error})") from error
