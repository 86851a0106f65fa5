"""A refresh on a taxonomy whose missing concepts are known, as a Prefect flow."""

from __future__ import annotations

from pathlib import Path

from prefect import flow

from flows.job import Job
from flows.tracked import Finished, tracked
from tasks.stage import InputFile
from tasks.stages import backtesting, reading

HEADLINE = (
    "Of {missing:,.0f} missing concepts, {proposals:,.0f} proposals recover {recall:.1%} (F1 {f1:.1%}). "
    "Given its name, a concept's first parent is right {parent_hit1:.1%} of the time."
)


@flow(name="gentaxo-backtest", persist_result=False)
def backtest_flow(job: Job, out: Path, later: Path | None = None) -> Finished:
    settings = job.settings
    with tracked(job, "backtest") as run:
        pipeline, release = run.pipeline, None
        if later:
            release = pipeline.run(reading.read_taxonomy(file=InputFile.of(later), settings=settings.taxonomy))
        pipeline.taxonomy = split = pipeline.run(
            backtesting.split_taxonomy(
                taxonomy=pipeline.taxonomy, later=release, share=settings.backtest.share, seed=settings.seed
            )
        )
        given = pipeline.run(backtesting.offer_names(split=split, text=pipeline.text, settings=settings.backtest))
        run.log_inputs(given)
        completed = pipeline.complete(given)
        scored = pipeline.run(backtesting.score_backtest(placing=pipeline.placing, last_iteration=completed))
        return run.finish(scored, scored.figures, HEADLINE, out, later)
