"""A run in MLflow: one parent run, and a child for each stage and iteration."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import (
    MLFLOW_DATASET_CONTEXT,
    MLFLOW_LOGGED_ARTIFACTS,
    MLFLOW_PARENT_RUN_ID,
    MLFLOW_RUN_NOTE,
)

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.settings import flatten
from tasks.stage import Call
from warehouse.readers.locations import without_secrets
from warehouse.store import Outcome, Result

EXPERIMENT = "gentaxo"
OWNER = "gentaxo.run"
"""The tag with the id of the run that an MLflow run is part of."""
LONGEST_PARAMETER = 6000


@contextmanager
def reporting_mlflow() -> Iterator[None]:
    """MLflow's client has tried again for some minutes before it gives up."""
    try:
        yield
    except MlflowException as error:
        reason = without_secrets(error.message.splitlines()[0])[:300]
        raise GenTaxoError(f"MLflow can't be used; finished stages are kept for the next run ({reason})") from error


def local_uri(home: Path) -> str:
    return f"sqlite:///{home / 'mlflow.db'}"


class Tracker:
    def __init__(self, home: Path, owner: str = "", local: bool = False) -> None:
        server = None if local else os.environ.get("MLFLOW_TRACKING_URI")
        self.uri, self._owner = server or local_uri(home), owner
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "mlflow.lock"), reporting_mlflow():  # Two first runs would both create the tables.
            self.client = MlflowClient(self.uri, self.uri)
            found = self.client.get_experiment_by_name(EXPERIMENT)
            artifacts = None if server else (home / "artifacts").as_uri()
            kind = {"mlflow.experimentKind": "custom_model_development"}
            self.experiment = (
                found.experiment_id if found else self.client.create_experiment(EXPERIMENT, artifacts, kind)
            )
            if found and found.lifecycle_stage == "deleted":
                self.client.restore_experiment(self.experiment)

    @contextmanager
    def run(self, name: str, parameters: Mapping[str, Any], parent: str | None = None) -> Iterator[str]:
        """Yield a new run's id. The run ends as finished, failed or killed."""
        tags = {OWNER: self._owner} | ({MLFLOW_PARENT_RUN_ID: parent} if parent else {})
        with reporting_mlflow():
            run = self.client.create_run(self.experiment, tags=tags, run_name=name).info.run_id
            try:
                self.log_parameters(run, parameters)
                yield run
            except MlflowException:
                raise  # It is out of reach. The next start closes the run.
            except BaseException as error:
                if not isinstance(error.__cause__, MlflowException):
                    with suppress(MlflowException):
                        self.end(run, "FAILED" if isinstance(error, Exception) else "KILLED", str(error))
                raise
            self.client.set_terminated(run)

    def end(self, run: str, status: str, reason: str) -> None:
        self.tag(run, {"error": reason})
        self.client.set_terminated(run, status)

    def close_abandoned(self, ended: Mapping[str, str]) -> None:
        """End what is still running of those runs, each given by its id with what became of it."""
        with reporting_mlflow():
            for run in self.client.search_runs([self.experiment], "attributes.status = 'RUNNING'"):
                if (reason := ended.get(run.data.tags.get(OWNER, ""))) is not None:
                    self.end(run.info.run_id, "KILLED", reason)

    def tag(self, run: str, tags: Mapping[str, str]) -> None:
        self.client.log_batch(run, tags=[RunTag(key, value[:LONGEST_PARAMETER]) for key, value in tags.items()])

    def describe(self, run: str, text: str) -> None:
        self.tag(run, {MLFLOW_RUN_NOTE: text})

    def log_parameters(self, run: str, parameters: Mapping[str, Any]) -> None:
        texts = {key: without_secrets(str(value)) for key, value in flatten(parameters).items()}
        self.client.log_batch(run, params=[Param(key, text[:LONGEST_PARAMETER]) for key, text in texts.items()])

    def log_dataset(self, run: str, role: str, name: str, result: Result) -> None:
        source, profile = json.dumps({"uri": name[:2000]}), json.dumps(result.figures)
        dataset = Dataset(name.rpartition("/")[2][:200] or role, result.content, "local", source, profile=profile)
        self.client.log_inputs(run, [DatasetInput(dataset, [InputTag(MLFLOW_DATASET_CONTEXT, role)])])

    def log_table(self, run: str, name: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """As MLflow's own `log_table` does, except that a second try doesn't append."""
        self.client.log_text(run, json.dumps({"columns": columns, "data": rows}), name)
        self.tag(run, {MLFLOW_LOGGED_ARTIFACTS: json.dumps([{"path": name, "type": "table"}])})

    def log_outcome(self, run: str, outcome: Outcome) -> None:
        now = int(time.time() * 1000)
        curves = {name: [value] for name, value in outcome.figures.items()} | outcome.curves
        metrics = [Metric(name, value, now, step) for name, curve in curves.items() for step, value in enumerate(curve)]
        self.client.log_batch(run, metrics=metrics)
        if outcome.notes:
            self.client.log_text(run, "\n".join(outcome.notes), "notes.txt")

    def log_files(self, run: str, result: Result, patterns: Collection[str]) -> None:
        for name in result.sizes:
            if any(map(Path(name).match, patterns)):
                self.client.log_artifact(run, str(result.folder / name))

    def log_stage(self, run: str, call: Call, result: Result, reused: bool) -> None:
        self.log_outcome(run, result.model_copy(update={"figures": result.figures | {"build_seconds": result.seconds}}))
        self.tag(run, {"reused": str(reused).lower(), "cache_key": call.key, "content": result.content})
        self.log_files(run, result, call.shown)
