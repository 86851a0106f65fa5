"""The annual refresh, as a Prefect flow."""

from __future__ import annotations

from pathlib import Path

from prefect import flow

from flows.job import Job
from flows.tracked import Finished, tracked
from tasks.stage import InputFile
from tasks.stages.reading import read_given

HEADLINE = (
    "{proposals:,.0f} proposals ({proposals_given:,.0f} given, {proposals_extracted:,.0f} extracted, "
    "{proposals_generated:,.0f} generated); about {expected_right:,.0f} are expected to be right."
)


@flow(name="gentaxo-refresh", persist_result=False)
def refresh_flow(job: Job, out: Path, concepts: Path | None = None) -> Finished:
    with tracked(job, "refresh") as run:
        pipeline = run.pipeline
        given = pipeline.run(read_given(file=InputFile.of(concepts))) if concepts else None
        run.log_inputs(given)
        published = pipeline.publish(pipeline.complete(given))
        return run.finish(published, published.figures | pipeline.placing.placer.figures, HEADLINE, out, concepts)
