"""The faults that a user can mend. The command line prints them as one message, with no traceback."""

from __future__ import annotations

from os import PathLike


class GenTaxoError(Exception):
    """A fault in the inputs, the settings or the installation."""


class InputError(GenTaxoError):
    """A file that can't be used. `place` says where in it, such as "line 12"."""

    def __init__(self, path: str | PathLike[str], problem: str, place: str = "") -> None:
        super().__init__(path, problem, place)  # All the arguments, so that it can cross a process boundary.
        self.path, self.problem, self.place = path, problem, place

    def __str__(self) -> str:
        return f"{self.path}, {self.place}: {self.problem}" if self.place else f"{self.path}: {self.problem}"


class SettingsError(GenTaxoError):
    """A setting that is unknown, out of range, or impossible on this machine."""
