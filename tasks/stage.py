"""A stage is a function that fills a folder. Its key is made from all its arguments, so it can't be stale."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from pydantic import BaseModel

from gentaxo_core.files import digest, file_digest
from warehouse.sources import Source
from warehouse.store import Outcome, Result, Store

Arguments = ParamSpec("Arguments")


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

    def run(self, store: Store) -> Result:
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
        def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Call:
            assert not positional, "a stage's arguments are passed by name"
            kind, parameters = function.__name__.replace("_", "-"), _fingerprint(named)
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
            return {name: _fingerprint(item) for name, item in value.items()}
        case list():
            return [_fingerprint(item) for item in value]
    return {f.name: _fingerprint(getattr(value, f.name)) for f in fields(value)} if is_dataclass(value) else value
