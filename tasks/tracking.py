"""A refresh in MLflow: one parent run, and a child for each stage and iteration."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_PARENT_RUN_ID, MLFLOW_RUN_NOTE

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.settings import flatten
from tasks.stage import Call
from warehouse.store import Outcome, Result

EXPERIMENT = "gentaxo"
LONGEST_PARAMETER = 6000


class Tracker:
    def __init__(self, home: Path) -> None:
        server = os.environ.get("MLFLOW_TRACKING_URI")
        self.uri = server or f"sqlite:///{home / 'mlflow.db'}"
        try:
            self.client = MlflowClient(self.uri)
            found = self.client.get_experiment_by_name(EXPERIMENT)
            artifacts = None if server else (home / "artifacts").as_uri()
            self.experiment = found.experiment_id if found else self.client.create_experiment(EXPERIMENT, artifacts)
        except MlflowException as error:
            raise GenTaxoError(f"MLflow can't be used: {error.message.splitlines()[0]}") from error
        if found and found.lifecycle_stage == "deleted":
            self.client.restore_experiment(self.experiment)

    @contextmanager
    def run(self, name: str, parameters: Mapping[str, Any], parent: str | None = None) -> Iterator[str]:
        """Yield a new run's id. The run ends as finished, failed or killed."""
        tags = {MLFLOW_PARENT_RUN_ID: parent} if parent else {}
        run = self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id
        status = "KILLED"
        try:
            self.log_parameters(run, parameters)
            yield run
            status = "FINISHED"
        except Exception as error:
            status = "FAILED"
            self.client.set_tag(run, "error", str(error)[:LONGEST_PARAMETER])
            raise
        finally:
            self.client.set_terminated(run, status)

    def log_parameters(self, run: str, parameters: Mapping[str, Any]) -> None:
        values = [Param(key, str(value)[:LONGEST_PARAMETER]) for key, value in flatten(parameters).items()]
        self.client.log_batch(run, params=values)

    def log_outcome(self, run: str, outcome: Outcome) -> None:
        now = int(time.time() * 1000)
        curves = {name: [value] for name, value in outcome.figures.items()} | outcome.curves
        metrics = [Metric(name, value, now, step) for name, curve in curves.items() for step, value in enumerate(curve)]
        self.client.log_batch(run, metrics=metrics)
        if outcome.notes:
            self.client.log_text(run, "\n".join(outcome.notes), "notes.txt")

    def log_files(self, run: str, result: Result, patterns: tuple[str, ...]) -> None:
        for name in result.sizes:
            if any(map(Path(name).match, patterns)):
                self.client.log_artifact(run, str(result.folder / name))

    def log_stage(self, run: str, call: Call, result: Result, reused: bool) -> None:
        self.log_outcome(run, result)
        self.client.log_metric(run, "build_seconds", result.seconds)
        for key, value in {"reused": str(reused).lower(), "cache_key": call.key, "content": result.content}.items():
            self.client.set_tag(run, key, value)
        self.log_files(run, result, call.shown)

    def describe(self, run: str, text: str) -> None:
        self.client.set_tag(run, MLFLOW_RUN_NOTE, text)
