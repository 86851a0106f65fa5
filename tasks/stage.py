"""A stage is a function that fills a folder. Its key is made from all its arguments, so it can't be stale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from pydantic import BaseModel

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.files import digest, file_digest
from warehouse.sources import Source
from warehouse.store import Outcome, Result, Store

Arguments = ParamSpec("Arguments")
VERSIONS: dict[str, int] = {}
"""Of every stage, by kind."""


@dataclass(frozen=True)
class Workspace:
    folder: Path
    store: Store
    checkpoint: Path
    """A file that outlasts a failed attempt, for the next one to go on from."""


@dataclass(frozen=True)
class InputFile:
    path: Path
    digest: str

    @classmethod
    def of(cls, path: Path) -> InputFile:
        return cls(path, file_digest(path))


@dataclass(frozen=True)
class Call:
    """A stage with its arguments."""

    kind: str
    title: str
    key: str
    parameters: dict[str, Any]
    """Settings, and the hashes of inputs."""
    shown: tuple[str, ...]
    """Patterns of the files that belong in MLflow."""
    build: Callable[[Workspace], Outcome]
    elsewhere: Callable[[], None] | None = None
    """Has another machine put the result into the store."""

    def run(self, store: Store) -> Result:
        if self.elsewhere:
            self.elsewhere()
            if found := store.find(self.kind, self.key):
                return found
            problem = "its worker needs the same `storage` setting and the same version of GenTaxo"
            raise GenTaxoError(f"{self.title} ended on another machine, but its result is not here: {problem}")
        checkpoint = store.folder(self.kind, self.key).with_suffix(".checkpoint")
        result = store.get(self.kind, self.key, lambda folder: self.build(Workspace(folder, store, checkpoint)))
        checkpoint.unlink(missing_ok=True)
        return result


Runner = Callable[[Call], Result]


def stage(
    version: int, shown: tuple[str, ...] = ()
) -> Callable[[Callable[Concatenate[Workspace, Arguments], Outcome]], Callable[Arguments, Call]]:
    """Make a function return a `Call`. Raise `version` whenever the same arguments would give another result."""

    def decorate(function: Callable[Concatenate[Workspace, Arguments], Outcome]) -> Callable[Arguments, Call]:
        VERSIONS[kind := function.__name__.replace("_", "-")] = version

        def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Call:
            assert not positional, "a stage's arguments are passed by name"
            parameters = _fingerprint(named)
            return Call(kind, kind, digest(kind, version, parameters), parameters, shown, partial(function, **named))

        return call

    return decorate


def _fingerprint(value: Any) -> Any:
    match value:
        case Result():
            return value.content
        case Source():
            return f"{value.name} {value.digest}"
        case Path():
            return str(value)
        case BaseModel():
            return value.model_dump(mode="json")
        case dict():
            # A model is as good whichever device trained it, so a laptop reuses what a GPU worker made.
            return {name: _fingerprint(item) for name, item in value.items() if name != "device"}
        case list():
            return [_fingerprint(item) for item in value]
    return _fingerprint({f.name: getattr(value, f.name) for f in fields(value)}) if is_dataclass(value) else value
