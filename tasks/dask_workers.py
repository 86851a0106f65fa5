"""The work on shards, on a Dask cluster. Workers need the package, and the corpus and store at the same paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gentaxo_core.errors import GenTaxoError, SettingsError
from warehouse.workers import Answer, Item, Load, in_order

CONNECT_SECONDS = 30
POLL_SECONDS = 2


def connect(address: str, seconds: float = CONNECT_SECONDS) -> Any:
    try:
        from prefect_dask.client import PrefectDaskClient

        return PrefectDaskClient(address, timeout=seconds, set_as_default=False)
    except ImportError as error:
        raise SettingsError("setting workers.dask: this needs the `dask` extra: pip install '.[dask]'") from error
    except (OSError, ValueError) as error:
        raise SettingsError(f"setting workers.dask: no scheduler answers at {address}") from error


@dataclass(frozen=True)
class DaskWorkers:
    address: str
    wait_seconds: float

    def map(self, function: Callable[[Item], Answer], items: Sequence[Item], load: Load) -> Iterator[Answer]:
        """Dask gives a lost worker's shards to another."""
        if not items:
            return
        with connect(self.address, min(CONNECT_SECONDS, self.wait_seconds)) as client:
            from distributed import KilledWorker
            from prefect import task
            from prefect.cache_policies import NO_CACHE
            from prefect.context import FlowRunContext

            def shard(item: Item) -> Answer:
                return function(item)

            # Another machine can report to a team's Prefect server, but not to the embedded one on loopback.
            reports = FlowRunContext.get() and os.environ.get("PREFECT_API_URL")
            work = task(persist_result=False, cache_policy=NO_CACHE)(shard) if reports else shard
            futures = (_Awaited(client.submit(work, item, pure=False), client, self) for item in items)
            try:
                yield from in_order(futures, 2 * max(2, sum(client.nthreads().values())))
            except KilledWorker as error:
                raise GenTaxoError("several Dask workers died on one shard, perhaps for lack of memory") from error

    def require_worker(self, client: Any) -> None:
        try:
            client.wait_for_workers(1, timeout=self.wait_seconds)
        except (TimeoutError, OSError) as error:
            waited = f"{self.wait_seconds / 60:g} minutes (workers.wait_minutes)"
            raise GenTaxoError(f"the Dask cluster at {self.address} had no worker for {waited}") from error


@dataclass(frozen=True)
class _Awaited:
    future: Any
    client: Any
    workers: DaskWorkers

    def result(self) -> Any:
        while True:
            try:
                return self.future.result(timeout=POLL_SECONDS)
            except TimeoutError:
                if self.future.status == "error":
                    raise
                self.workers.require_worker(self.client)
