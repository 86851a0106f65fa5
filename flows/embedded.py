"""Prefect for one run: the user's own server if there is one, or else a temporary one on SQLite under the home."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gentaxo_core.errors import GenTaxoError

STARTUP_SECONDS = 180


@contextmanager
def prefect_server(home: Path) -> Iterator[None]:
    folder, own_server = home / "prefect", os.environ.get("PREFECT_API_URL")
    folder.mkdir(parents=True, exist_ok=True)
    if not own_server:
        os.environ.setdefault("PREFECT_HOME", str(folder))
    # Stages report for themselves, and a fault reaches the user once, as a message.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")

    from prefect import get_client
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.server.api.server import SubprocessASGIServer
    from prefect.settings import temporary_settings

    with temporary_settings({"results.local_storage_path": folder / "results"}):
        if own_server:
            with get_client(sync_client=True) as client:
                if problem := client.api_healthcheck():
                    raise GenTaxoError(f"the Prefect server that PREFECT_API_URL names does not answer: {problem}")
            yield
            return
        database = f"sqlite+aiosqlite:///{folder / 'prefect.db'}"
        server = SubprocessASGIServer()
        with temporary_settings({"server.database.connection_url": database}):
            server.start(STARTUP_SECONDS)
        try:
            with temporary_settings({"api.url": server.api_url}):
                yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()
            server.stop()
