"""Prefect for one run: the user's own server or that of `gentaxo serve`, or else a temporary one under the home."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock
from pydantic import BaseModel

from gentaxo_core.errors import GenTaxoError
from warehouse.runs import Process
from warehouse.storage import Storage

STARTUP_SECONDS = 180


class Started(BaseModel):
    """Processes that one of ours has started. If it is killed, the next start stops them."""

    owner: Process
    children: list[Process]
    api_url: str = ""
    """Of a server that others may use."""


def _notes(home: Path) -> dict[Path, Started]:
    notes = {}
    for path in (home / "processes").glob("[!.]*.json"):
        with suppress(OSError, ValueError):
            notes[path] = Started.model_validate_json(path.read_bytes())
    return notes


def stop(processes: list[Process], patience: float = 15) -> None:
    """Together with all that they have started."""
    parents = [alive for process in processes if (alive := process.alive_here())]
    family = list(parents)
    for parent in parents:
        with suppress(psutil.Error):
            family += parent.children(recursive=True)
            parent.terminate()
    psutil.wait_procs(parents, patience)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def stop_orphans(home: Path) -> None:
    for path, started in _notes(home).items():
        if started.owner.is_here and not started.owner.alive_here():
            stop(started.children, patience=3)
            path.unlink(missing_ok=True)


@contextmanager
def noted(home: Path, pids: list[int], api_url: str = "") -> Iterator[None]:
    note = Storage(str(home / "processes" / f"{uuid.uuid4().hex}.json"))
    started = Started(owner=Process.of(), children=list(map(Process.of, pids)), api_url=api_url)
    note.write(started.model_dump_json().encode())
    try:
        yield
    finally:
        note.remove()


def served_api(home: Path) -> str | None:
    return next((s.api_url for s in _notes(home).values() if s.api_url and s.owner.alive_here()), None)


def prefect_database(home: Path) -> str:
    return f"sqlite+aiosqlite:///{home / 'prefect' / 'prefect.db'}"


@contextmanager
def prefect_server(home: Path, meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
    """A temporary server takes seconds to start, which `meanwhile` can use."""
    folder = home / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    stop_orphans(home)
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.setdefault("PREFECT_HOME", str(folder))
    # Stages report for themselves, and a fault reaches the user once, as a message.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import temporary_settings

    with temporary_settings({"results.local_storage_path": folder / "results"}):
        if running := os.environ.get("PREFECT_API_URL") or served_api(home):
            with temporary_settings({"api.url": running}):
                with get_client(sync_client=True) as client:
                    if problem := client.api_healthcheck():
                        raise GenTaxoError(f"the Prefect server that PREFECT_API_URL names does not answer: {problem}")
                yield
            return

        from prefect.server.api.server import SubprocessASGIServer

        server = SubprocessASGIServer()

        def start() -> None:
            with (
                FileLock(folder / "start.lock"),
                temporary_settings({"server.database.connection_url": prefect_database(home)}),
            ):
                server.start(STARTUP_SECONDS)

        try:
            with ThreadPoolExecutor(1) as thread:
                starting = thread.submit(start)
                meanwhile()
                starting.result()
            assert server.server_process
            with noted(home, [server.server_process.pid]), temporary_settings({"api.url": server.api_url}):
                yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()
            server.stop()
