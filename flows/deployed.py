"""The flows of `prefect.yaml`. Prefect's form shows their parameters. They read the settings when they run."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from prefect import flow
from pydantic import Field

from flows import tune_own_process

if TYPE_CHECKING:
    from flows.job import Job
    from flows.pipeline.inputs import Trainer

tune_own_process()  # A worker starts a process for each run, which loads this module first.

Config = Annotated[
    str, Field(min_length=1, title="Settings file", description="A path or a URL that every worker can read.")
]
Changes = Annotated[dict[str, Any] | None, Field(description='Settings for this run alone, such as {"seed": 1}.')]
Concepts = Annotated[str | None, Field(description="A table of concepts to add: a path or a URL.")]


def _job(config: str, changes: dict[str, Any] | None = None, with_inputs: bool = True) -> Job:
    from flows.job import Job
    from gentaxo_core.settings import load_settings
    from warehouse.storage import Storage

    with tempfile.TemporaryDirectory() as folder:
        if "://" in config:
            Storage(config).download(Path(folder, "settings.toml"))
        settings = load_settings(Path(folder, "settings.toml") if "://" in config else config, changes)
    return Job.configured(settings) if with_inputs else Job(settings=settings)


def _trainer(job: Job) -> Trainer | None:
    from flows.gpu_pool import train_in_pool

    return train_in_pool if job.settings.workers.gpu_pool else None


@flow(name="gentaxo-refresh", persist_result=False)
def refresh(
    config: Config,
    concepts: Concepts = None,
    domain: Annotated[str | None, Field(description="Propose only under this concept: an id or a name.")] = None,
    changes: Changes = None,
) -> str:
    """Propose the concepts that the taxonomy lacks."""
    from flows import api, refresh

    api.check_inputs(job := _job(config, (changes or {}) | ({"focus.domain": domain} if domain else {})))
    return refresh.refresh(job, None, job.fetch(concepts or job.settings.inputs.concepts), _trainer(job)).out


@flow(name="gentaxo-iterate", persist_result=False)
def iterate(
    config: Config,
    run: Annotated[str, Field(description="The run to continue, by its id or MLflow's. By default, the latest.")] = "",
    iterations: Annotated[int, Field(ge=1, description="How many more iterations.")] = 1,
    concepts: Concepts = None,
    tau: Annotated[
        float | None, Field(ge=0, le=1, description="The least validity of a generated name's position.")
    ] = None,
    min_confidence: Annotated[float | None, Field(ge=0, le=1, description="Replaces the run's cut-off.")] = None,
    retrain: Annotated[bool, Field(description="Train again, on the taxonomy with the accepted concepts.")] = False,
) -> str:
    """Continue a finished run, with the verdicts given since."""
    from flows import refresh

    job = _job(config, with_inputs=not run)
    asked = refresh.Continuation(
        run=run or None, iterations=iterations, tau=tau, min_confidence=min_confidence, retrain=retrain
    )
    return refresh.iterate(job, None, job.fetch(concepts or None), asked, _trainer(job)).out


@flow(name="gentaxo-ingest", persist_result=False)
def ingest(config: Config, changes: Changes = None) -> None:
    """Read the corpus files that are new, and count their phrases."""
    from flows.tracked import tracked

    with tracked(_job(config, changes), "ingest") as run:
        figures = run.pipeline.ingested.figures | (run.pipeline.phrases.figures if run.pipeline.phrases else {})
        run.conclude(figures, "The corpus has {documents:,.0f} documents.")


@flow(name="gentaxo-train", persist_result=False)
def train(config: Config, changes: Changes = None) -> None:
    """Train and register the models, so that the next refresh on the same inputs need not."""
    from flows.registry import register
    from flows.tracked import tracked

    with tracked(job := _job(config, changes), "train", _trainer(job)) as run:
        run.log_inputs(None)
        _ = run.pipeline.generating, run.pipeline.placing
        if job.settings.register_models:
            run.pipeline.tell(*register(run.pipeline, run.tracker, run.id, run.record.project))
        run.conclude(
            run.pipeline.placer.figures,
            "The first parent is right for {validation_parent_hit1:.1%} of the held-out concepts.",
        )


@flow(name="gentaxo-backtest", persist_result=False)
def backtest(
    config: Config,
    later: Annotated[str | None, Field(description="A later release. Without it, concepts are held out.")] = None,
    offer: Annotated[Literal["found", "all", "nothing"], Field(description="The missing names to give.")] = "found",
    changes: Changes = None,
) -> str:
    """Measure a refresh on concepts that are known to be missing."""
    from flows import backtest

    job = _job(config, {"backtest.offer": offer} | (changes or {}))
    return backtest.backtest(job, None, job.fetch(later or None), _trainer(job)).out


@flow(name="gentaxo-doctor", persist_result=False, log_prints=True)
def doctor(config: Config) -> None:
    """Fail now if the next refresh would."""
    from flows.doctor import examine, report

    report(examine(_job(config, with_inputs=False)))


@flow(name="gentaxo-train-stage", persist_result=False)
def train_stage(
    job: Annotated[dict[str, Any], Field(description="The job of the run that asks.")],
    pins: Annotated[dict[str, str | None], Field(description="Where its results so far lie in the storage.")],
    result: Annotated[Literal["pretrained", "generator", "taxoexpan"], Field(description="What to train.")],
) -> None:
    """Train one model for another run, and leave it in the shared storage."""
    from flows.gpu_pool import train_here

    train_here(job, pins, result)
