"""The record of each run, kept where every machine of a team can read it."""

from __future__ import annotations

import os
import socket
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import psutil
from pydantic import BaseModel, Field, ValidationError

from gentaxo_core.errors import GenTaxoError, InputError
from warehouse.storage import Storage

RECORD, REVIEW = "run.json", "review.json"
BEAT_SECONDS = 30
SILENCE = timedelta(minutes=15)
"""After this long without a beat, a run on another machine is taken to have died."""
Pins = dict[str, str | None]
"""The addresses of a pipeline's results, by their names in it."""


def now() -> datetime:
    return datetime.now(UTC)


class Process(BaseModel):
    host: str
    pid: int
    since: float

    @classmethod
    def of(cls, pid: int | None = None) -> Process:
        return cls(host=socket.gethostname(), pid=pid or os.getpid(), since=psutil.Process(pid).create_time())

    @property
    def is_here(self) -> bool:
        return self.host == socket.gethostname()

    def alive_here(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if self.is_here and abs(process.create_time() - self.since) < 2 and process.status() != "zombie":
                return process
        return None


class Run(BaseModel):
    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: f"{now():%Y-%m-%d-%H%M%S}-{uuid.uuid4().hex[:4]}")
    kind: str
    project: str
    state: Literal["running", "finished", "failed", "stopped", "crashed"] = "running"
    started: datetime = Field(default_factory=now)
    ended: datetime | None = None
    process: Process = Field(default_factory=Process.of)
    job: dict[str, Any]
    continues: str = ""
    pins: Pins = {}
    used: list[str] = []
    """The addresses of all its stages' results."""
    versions: dict[str, int] = {}
    """Of the stages that built the pinned results."""
    figures: dict[str, float] = {}
    headline: str = ""
    """Or what went wrong."""
    out: str = ""
    mlflow_run: str = ""
    prefect_run: str = ""

    @property
    def has_proposals(self) -> bool:
        return self.state == "finished" and self.kind in ("refresh", "iterate")


@contextmanager
def beating(file: Storage, seconds: float = BEAT_SECONDS) -> Iterator[None]:
    """Write the time to a file again and again, to show other machines that this process lives."""
    done = threading.Event()

    def beat() -> None:
        while not done.is_set():
            with suppress(GenTaxoError, OSError):
                file.write(now().isoformat().encode())
            done.wait(seconds)
        with suppress(GenTaxoError, OSError):
            file.remove()

    (thread := threading.Thread(target=beat, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def last_beat(file: Storage) -> datetime | None:
    with suppress(FileNotFoundError):
        return datetime.fromisoformat(file.read().decode())
    return None


@dataclass(frozen=True)
class Runs:
    storage: Storage

    def folder(self, run: Run) -> Storage:
        return self.storage / "runs" / run.id

    def save(self, run: Run) -> None:
        (self.folder(run) / RECORD).write(run.model_dump_json(indent=1).encode())

    def all(self, project: str | None = None) -> list[Run]:
        """Oldest first. One whose process has died shows as crashed."""
        runs = []
        for file in (self.storage / "runs" / name / RECORD for name in (self.storage / "runs").names()):
            try:
                runs.append(Run.model_validate_json(file.read()))
            except FileNotFoundError, NotADirectoryError:
                continue
            except ValidationError as error:
                raise InputError(str(file), "damaged, or written by a later GenTaxo; upgrade, or remove it") from error
            if runs[-1].state == "running" and not self._lives(runs[-1]):
                runs[-1] = Run.model_validate_json(file.read())  # It may just have ended.
            if runs[-1].state == "running" and not self._lives(runs[-1]):
                runs[-1].state, runs[-1].headline = "crashed", "Its process died. The same command goes on from there."
        return sorted((run for run in runs if project in (None, run.project)), key=lambda run: run.started)

    def _lives(self, run: Run) -> bool:
        if run.process.is_here:
            return bool(run.process.alive_here())
        return now() - (last_beat(self.folder(run) / "beat") or run.started) < SILENCE

    def finished(self, wanted: str | None, project: str | None) -> Run:
        """The run with that id or MLflow id, or else the latest with proposals."""
        runs = [run for run in self.all(None if wanted else project) if wanted in (None, run.id, run.mlflow_run)]
        if wanted and not runs:
            raise GenTaxoError(f"{self.storage} has no run {wanted}; `gentaxo runs` lists them")
        if wanted and not runs[0].has_proposals:
            raise GenTaxoError(f"run {wanted} has no proposals: it is a {runs[0].kind} whose state is {runs[0].state}")
        if not (runs := [run for run in runs if run.has_proposals]):
            whose = f" of the project {project}" if project else ""
            raise GenTaxoError(f"{self.storage} has no finished refresh{whose}; run `gentaxo refresh` first")
        return runs[-1]
