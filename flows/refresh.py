"""The annual refresh, as a Prefect flow."""

from __future__ import annotations

import shutil
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from prefect import flow
from pydantic import BaseModel

from flows.job import Job
from flows.pipeline import Pipeline
from gentaxo_core.files import atomic_file
from tasks.prefect_runner import PrefectRunner
from tasks.stage import InputFile
from tasks.stages.reading import read_given
from tasks.tracking import Tracker
from warehouse.store import Outcome


class Refreshed(BaseModel):
    files: list[Path]
    figures: dict[str, float]
    headline: str
    mlflow_uri: str
    mlflow_run: str


@flow(name="gentaxo-refresh", persist_result=False)
def refresh_flow(job: Job, out: Path, concepts: Path | None = None) -> Refreshed:
    tracker, name = Tracker(job.home), f"{job.taxonomy and job.taxonomy.name} {datetime.now():%Y-%m-%d %H:%M}"
    with tracker.run(name, job.settings.model_dump()) as run:
        pipeline = Pipeline(job, PrefectRunner(job.store, tracker, run))
        inputs = {"taxonomy_hash": pipeline.held_out.taxonomy.content}
        given = pipeline.run(read_given(file=InputFile.of(concepts))) if concepts else None
        inputs |= {"concepts_hash": given.content} if given else {}
        inputs |= {"corpus_hash": pipeline.ingested.content} if pipeline.text else {}
        tracker.log_parameters(run, inputs)

        # The first iteration calls for mining, pre-training, training and the rehearsal: see `Pipeline`.
        latest = pipeline.iterate(1, None, given)
        for number in range(2, job.settings.loop.max_iter + 1):
            if not latest.figures["inserted"]:
                break
            latest = pipeline.iterate(number, latest, given)
        published = pipeline.publish(latest)

        files = [out / name for name in published.sizes]
        pipeline.protect_inputs(files, concepts)
        with ExitStack() as copies:  # No file is replaced until all are copied.
            for file in files:
                shutil.copyfile(published.folder / file.name, copies.enter_context(atomic_file(file)))
        figures = published.figures | pipeline.placing.placer.figures
        headline = (
            "{proposals:,.0f} proposals ({proposals_given:,.0f} given, {proposals_extracted:,.0f} extracted, "
            "{proposals_generated:,.0f} generated); about {expected_right:,.0f} are expected to be right."
        ).format_map(figures)
        tracker.log_outcome(run, Outcome(figures=figures, notes=pipeline.notes))
        tracker.log_files(run, published, ("*",))
        tracker.describe(run, headline)
    return Refreshed(files=files, figures=figures, headline=headline, mlflow_uri=tracker.uri, mlflow_run=run)
