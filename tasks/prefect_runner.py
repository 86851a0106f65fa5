"""Run a stage as a Prefect task with a child run in MLflow."""

from __future__ import annotations

from dataclasses import dataclass

from prefect import task

from gentaxo_core.progress import console
from tasks.direct_runner import DirectRunner
from tasks.stage import Call
from tasks.tracking import Tracker
from warehouse.store import Result, Store


@dataclass(frozen=True)
class PrefectRunner:
    store: Store
    tracker: Tracker
    parent_run: str

    def __call__(self, call: Call) -> Result:
        direct, reused = DirectRunner(self.store), self.store.find(call.kind, call.key) is not None

        # Prefect keeps only the result's hash. The store has the files, so it decides whether a cached task holds.
        @task(
            name=call.kind,
            task_run_name=call.title,
            cache_key_fn=lambda *_: f"{call.kind}-{call.key}",
            refresh_cache=not reused,
            persist_result=True,
            result_serializer="json",
        )
        def build() -> str:
            return direct(call).content

        with self.tracker.run(call.title, call.parameters, self.parent_run) as run:
            build()
            result = direct(call)
            self.tracker.log_stage(run, call, result, reused)
        if reused:
            console.print(f"{call.title}: reused")
        return result
