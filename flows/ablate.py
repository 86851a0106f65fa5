"""The paper's ablations on any taxonomy, as a Prefect flow. Finished stages are stored, so a rerun goes on."""

from __future__ import annotations

from pathlib import Path

from prefect import flow

from flows.job import Job
from flows.pipeline import Pipeline
from flows.tracked import Finished, TrackedRun, tracked
from gentaxo_core.progress import console
from gentaxo_core.settings.variants import Variant, variants_of
from tasks.prefect_runner import PrefectRunner
from tasks.stages import backtesting
from warehouse.store import Result

HEADLINE = "Compared {variants:,.0f} variants on {missing:,.0f} held-out concepts."


@flow(name="gentaxo-ablate", persist_result=False)
def ablate_flow(job: Job, out: Path, studies: list[str]) -> Finished:
    with tracked(job, "ablate") as run:
        split, given = run.pipeline.hold_out(later=None)
        run.log_inputs(given)
        missing = int(split.figures["missing"])
        variants = [variant for study in studies for variant in variants_of(study, missing)]
        rows = [(variant.study, variant.name, _measure(run, variant, given)) for variant in variants]
        table = run.pipeline.run(backtesting.compare_variants(rows=rows))
        return run.finish(table, {"variants": len(rows), "missing": missing}, HEADLINE, out)


def _measure(run: TrackedRun, variant: Variant, given: Result) -> dict[str, float]:
    """One MLflow run, with a child for each stage that no earlier variant has built."""
    shared, title = run.pipeline, f"{variant.study}: {variant.name}"
    settings, store = variant.applied_to(shared.settings), shared.job.store
    console.print(title)
    with run.tracker.run(title, settings.model_dump(), run.id) as child:
        job, runner = shared.job.model_copy(update={"settings": settings}), PrefectRunner(store, run.tracker, child)
        pipeline = Pipeline(job, lambda call: store.find(call.kind, call.key) or runner(call), shared.pins)
        scored = pipeline.run(
            backtesting.score_variant(
                held_out=pipeline.held_out,
                last_iteration=pipeline.complete(given if settings.candidates.extraction else None),
                naming=pipeline.naming if settings.candidates.generation else None,
            )
        )
        run.tracker.log_outcome(child, scored)
    return scored.figures
