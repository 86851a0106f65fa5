"""What every flow does around its stages: its record, its parent run in MLflow, and the files handed to the user."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from prefect import get_client
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run
from prefect.states import Crashed
from pydantic import BaseModel

from flows.delivery import deliver
from flows.job import Job
from flows.pipeline import Pipeline
from flows.pipeline.inputs import Trainer
from gentaxo_core.errors import GenTaxoError, reporting_full_disk
from tasks.prefect_runner import PrefectRunner
from tasks.stage import VERSIONS
from tasks.tracking import Tracker
from warehouse.readers.locations import without_secrets
from warehouse.runs import REVIEW, Pins, Run, beating, now
from warehouse.storage import Storage
from warehouse.store import Outcome, Result


class Finished(BaseModel):
    run: str
    project: str
    out: str
    files: list[Path]
    """Names alone, if `out` is in a bucket."""
    figures: dict[str, float]
    headline: str
    mlflow_uri: str
    mlflow_run: str


@dataclass(frozen=True)
class TrackedRun:
    pipeline: Pipeline
    tracker: Tracker
    record: Run

    @property
    def id(self) -> str:
        """In MLflow."""
        return self.record.mlflow_run

    def log_inputs(self, given: Result | None) -> None:
        """This reads every input, so a faulty one is refused before anything trains."""
        job, text = self.pipeline.job, self.pipeline.text
        corpus = ", ".join(without_secrets(pattern).rstrip("/").rpartition("/")[2] for pattern in job.corpus[:3])
        inputs = {
            "taxonomy": (str(job.taxonomy), self.pipeline.held_out.taxonomy if job.taxonomy else None),
            "concepts": ("given concepts", given),
            "corpus": (corpus, text.ingested if text else None),
        }
        for role, (name, result) in inputs.items():
            if result:
                self.tracker.log_parameters(self.id, {f"{role}_hash": result.content})
                self.tracker.log_dataset(self.id, role, name, result)

    def finish(
        self, result: Result, figures: dict[str, float], headline: str, out: Path | None, *inputs: Path | None
    ) -> Finished:
        """Copy the result's files to `out`, or to a folder of the run's own, and to MLflow.

        `headline` is filled in from the figures.
        """
        pipeline, record = self.pipeline, self.record
        target = Storage(str(out.absolute())) if out else pipeline.job.storage / "results" / record.project / record.id
        names, shown = [name for name in result.sizes if name != REVIEW], out or target.local_path or Path()
        pipeline.protect_inputs([shown / name for name in names if target.local_path], *inputs)
        pipeline.tell(*deliver(result.folder, names, target, pipeline.job.home))
        if REVIEW in result.sizes:
            (pipeline.job.runs.folder(record) / REVIEW).upload(result.folder / REVIEW)
        record.out = str(target)
        self.conclude(figures, headline)
        self.tracker.log_files(self.id, result, names)
        return Finished(
            run=record.id,
            project=record.project,
            out=str(out or target),
            files=[shown / name for name in names],
            figures=figures,
            headline=record.headline,
            mlflow_uri=self.tracker.uri,
            mlflow_run=self.id,
        )

    def conclude(self, figures: dict[str, float], headline: str) -> None:
        pipeline, record = self.pipeline, self.record
        record.figures, record.headline = figures, headline.format_map(figures)
        results = [pipeline.job.store.at(address) for address in pipeline.pins.values() if address]
        revisions = {model: revision for result in results for model, revision in result.revisions.items()}
        self.tracker.tag(self.id, {"revisions": "; ".join(f"{model} at {at}" for model, at in revisions.items())})
        self.tracker.log_outcome(self.id, Outcome(figures=figures, notes=pipeline.notes))
        facts = {"Project": record.project, "Run": record.id, "Continues": record.continues, "Files": record.out}
        listed = (f"- {label}: {_plain(text)}" for label, text in facts.items() if text)
        self.tracker.describe(self.id, "\n".join([f"**{record.headline}**", "", *listed]))


def _plain(text: str) -> str:
    """MLflow shows a description as Markdown."""
    return re.sub(r"[\\`*_<>\[\]!&]", r"\\\g<0>", text)


def close_abandoned(job: Job, tracker: Tracker) -> None:
    """A killed run could not say that it ended, so the next one does."""
    runs = job.runs.all()
    tracker.close_abandoned({run.id: run.headline for run in runs if run.state != "running"})
    for run in (run for run in runs if run.state == "crashed" and not run.ended):
        with suppress(PrefectException), get_client(sync_client=True) as client:
            client.set_flow_run_state(run.prefect_run, Crashed(message=run.headline))
        job.runs.save(run.model_copy(update={"ended": now()}))


@contextmanager
def tracked(
    job: Job, kind: str, trainer: Trainer | None = None, continues: Run | None = None, pins: Pins | None = None
) -> Iterator[TrackedRun]:
    project = continues.project if continues else job.project() or "corpus"
    recorded = Pipeline(job).recorded_job()
    record = Run(kind=kind, project=project, job=recorded, prefect_run=flow_run.get_id() or "", pins=pins or {})
    record.continues = continues.id if continues else ""
    job.runs.save(record)
    try:
        with beating(job.runs.folder(record) / "beat"), reporting_full_disk(job.home):
            close_abandoned(job, tracker := Tracker(job.home, record.id))
            name = f"{project}: {kind} {record.started.astimezone():%Y-%m-%d %H:%M}"
            with tracker.run(name, job.settings.model_dump() | {"project": project}) as record.mlflow_run:
                tags = {"project": project, "kind": kind, "year": str(record.started.year)}
                tracker.tag(record.mlflow_run, tags | ({"continues": continues.mlflow_run} if continues else {}))
                pipeline = Pipeline(job, PrefectRunner(job.store, tracker, record.mlflow_run), pins, trainer)
                job.runs.save(record)
                record.pins, record.used = pipeline.pins, pipeline.used
                yield TrackedRun(pipeline, tracker, record)
                pipeline.note_as_latest()
        record.state = "finished"
    except BaseException as error:
        record.state, record.headline = "failed" if isinstance(error, Exception) else "stopped", str(error)
        raise
    finally:
        kinds = {address.partition("/")[0] for address in record.pins.values() if address}
        record.ended, record.versions = now(), {kind: VERSIONS[kind] for kind in sorted(kinds)}
        with suppress(*(() if record.state == "finished" else (GenTaxoError, OSError))):
            job.runs.save(record)
