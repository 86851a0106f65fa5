"""A refresh on a taxonomy whose missing concepts are known, as a Prefect flow."""

from __future__ import annotations

from pathlib import Path

from prefect import flow

from flows.job import Job
from flows.pipeline.inputs import Trainer
from flows.tracked import Finished, tracked
from tasks.stages import backtesting

HEADLINE = (
    "Of {missing:,.0f} missing concepts, {proposals:,.0f} proposals recover {recall:.1%} (F1 {f1:.1%}). "
    "Given its name, a concept's first parent is right {parent_hit1:.1%} of the time."
)


def backtest(job: Job, out: Path | None, later: Path | None, trainer: Trainer | None = None) -> Finished:
    with tracked(job, "backtest", trainer) as run:
        pipeline = run.pipeline
        _, given = pipeline.hold_out(later)
        run.log_inputs(given)
        completed = pipeline.complete(given)
        scored = pipeline.run(backtesting.score_backtest(placing=pipeline.placing, last_iteration=completed))
        return run.finish(scored, scored.figures, HEADLINE, out, later)


@flow(name="gentaxo-backtest", persist_result=False)
def backtest_flow(job: Job, out: Path, later: Path | None = None) -> Finished:
    return backtest(job, out, later)
