"""What every flow does around its stages: the parent run in MLflow, and the files handed to the user."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from flows.job import Job
from flows.pipeline import Pipeline
from gentaxo_core.files import atomic_file
from tasks.prefect_runner import PrefectRunner
from tasks.tracking import Tracker
from warehouse.store import Outcome, Result


class Finished(BaseModel):
    files: list[Path]
    figures: dict[str, float]
    headline: str
    mlflow_uri: str
    mlflow_run: str


@dataclass(frozen=True)
class TrackedRun:
    pipeline: Pipeline
    tracker: Tracker
    id: str

    def log_inputs(self, given: Result | None) -> None:
        """This reads every input, so a faulty one is refused before anything trains."""
        text = self.pipeline.text
        inputs = {"taxonomy": self.pipeline.held_out.taxonomy, "concepts": given, "corpus": text and text.ingested}
        self.tracker.log_parameters(self.id, {f"{name}_hash": r.content for name, r in inputs.items() if r})

    def finish(
        self, result: Result, figures: dict[str, float], headline: str, out: Path, *inputs: Path | None
    ) -> Finished:
        """Copy the result's files to `out` and to MLflow. `headline` is filled in from the figures."""
        files, headline = [out / name for name in result.sizes], headline.format_map(figures)
        self.pipeline.protect_inputs(files, *inputs)
        with ExitStack() as copies:  # No file is replaced until all are copied.
            for file in files:
                shutil.copyfile(result.folder / file.name, copies.enter_context(atomic_file(file)))
        self.tracker.log_outcome(self.id, Outcome(figures=figures, notes=self.pipeline.notes))
        self.tracker.log_files(self.id, result, ("*",))
        self.tracker.describe(self.id, headline)
        return Finished(
            files=files, figures=figures, headline=headline, mlflow_uri=self.tracker.uri, mlflow_run=self.id
        )


@contextmanager
def tracked(job: Job, kind: str) -> Iterator[TrackedRun]:
    tracker, name = Tracker(job.home), f"{kind} {job.taxonomy and job.taxonomy.name} {datetime.now():%Y-%m-%d %H:%M}"
    with tracker.run(name, job.settings.model_dump()) as run:
        yield TrackedRun(Pipeline(job, PrefectRunner(job.store, tracker, run)), tracker, run)
