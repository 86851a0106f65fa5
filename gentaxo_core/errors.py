"""The faults that a user can mend. The command line prints them as one message, with no traceback."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

LEAST_FREE_BYTES = 2**20


class GenTaxoError(Exception):
    """A fault in the inputs, the settings or the installation."""


class InputError(GenTaxoError):
    """A file that can't be used. `place` says where in it, such as "line 12"."""

    def __init__(self, path: str | PathLike[str], problem: str, place: str = "") -> None:
        super().__init__(path, problem, place)  # All the arguments, so that it can cross a process boundary.
        self.path, self.problem, self.place = path, problem, place

    def __str__(self) -> str:
        return f"{self.path}, {self.place}: {self.problem}" if self.place else f"{self.path}: {self.problem}"


@contextmanager
def reporting_full_disk(*folders: Path) -> Iterator[None]:
    """Each library has its own error for a full disk, and few of them say so."""
    try:
        yield
    except Exception as error:
        for folder in folders:
            if folder.exists() and shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
                advice = (
                    "free some space (`gentaxo clean` may help) and run the command again; finished stages are kept"
                )
                raise DiskFullError(f"the disk of {folder} is full; {advice}") from error
        raise


class DiskFullError(GenTaxoError):
    pass


class SettingsError(GenTaxoError):
    """A setting that is unknown, out of range, or impossible on this machine."""
