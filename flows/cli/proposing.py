"""The commands that are Prefect flows."""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.options import TRAINING, Concepts, Flags, RunId, command

if TYPE_CHECKING:
    from flows.tracked import Finished

app, PANEL = typer.Typer(), "Propose"
Results = Annotated[Path | None, typer.Option(help="The folder for the results. By default, a dated one in the home.")]


def _summarise(done: Finished) -> None:
    print(f"{done.headline}\nResults are in {done.out}: {', '.join(file.name for file in reversed(done.files))}")
    advice = " Give verdicts with `gentaxo review`." if "runners_up" in done.figures else ""
    print(f"This is run {done.run} of the project {done.project}.{advice}")
    if done.mlflow_uri.startswith("http"):
        print(f"It is {done.mlflow_run} on the MLflow server that MLFLOW_TRACKING_URI names.")
    else:
        mlflow = Path(sys.executable).with_name("mlflow")
        line = shlex.join([str(mlflow), "ui", "--backend-store-uri", done.mlflow_uri])
        print(f"To inspect the run in MLflow at http://127.0.0.1:5000:\n  MLFLOW_DISABLE_TELEMETRY=true {line}")


@command(app, PANEL, *TRAINING, "domain", "examples", "min_confidence", "max_proposals", "generation", "project")
def refresh(flags: Flags, out: Results = None, concepts: Concepts = None) -> None:
    """Run every stage, and write ranked proposals."""
    from flows import api

    job = flags.job()
    _summarise(api.refresh(job, out, concepts or job.fetch(job.settings.inputs.concepts)))


@command(app, PANEL, "device", "project")
def iterate(
    flags: Flags,
    run: RunId = None,
    iterations: Annotated[int, typer.Option(min=1, help="How many more iterations.")] = 1,
    concepts: Concepts = None,
    tau: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least validity of a generated name's position.")
    ] = None,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1, help="Replace the run's cut-off.")] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train again, with the accepted concepts.")] = False,
    out: Results = None,
) -> None:
    """Continue a finished run, with the verdicts given since."""
    from flows import api
    from flows.job import OF_THIS_MACHINE
    from gentaxo_core.errors import SettingsError

    for key in (assignment.partition("=")[0].strip() for assignment in flags.given["set"] or ()):
        if key.partition(".")[0] not in (*OF_THIS_MACHINE, "project"):
            raise SettingsError(
                f"--set {key}: an iteration keeps its run's settings; run `gentaxo refresh` to change it"
            )
    job = flags.bare_job() if run else flags.job()
    _summarise(
        api.iterate(
            job, out, concepts, run=run, iterations=iterations, tau=tau, min_confidence=min_confidence, retrain=retrain
        )
    )


@command(app, PANEL, *TRAINING, "offer")
def backtest(
    flags: Flags,
    out: Annotated[Path, typer.Option(help="The folder for the figures and plots.")] = Path("backtest"),
    later: Annotated[Path | None, typer.Option(help="A later release. Without it, concepts are held out.")] = None,
) -> None:
    """Measure how well a refresh works on your own taxonomy."""
    from flows import api

    _summarise(api.backtest(flags.job(), out, later))


@command(app, PANEL, *TRAINING)
def ablate(
    flags: Flags,
    out: Annotated[Path, typer.Option(help="The folder for the comparison table.")] = Path("ablation"),
    study: Annotated[
        list[str] | None, typer.Option(help="methods, sentences, graphs, fusion or negatives. May repeat.")
    ] = None,
) -> None:
    """Compare the paper's variants on your own taxonomy. A rerun goes on where it stopped."""
    from flows import api

    _summarise(api.ablate(flags.job(), out, study or api.STUDIES))


@command(app, PANEL)
def demo(
    flags: Flags, out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("gentaxo-demo")
) -> None:
    """Refresh the shipped example, a model-written taxonomy of food with gaps."""
    from flows import api
    from flows.job import Job

    example = Path(__file__).parents[1] / "example"
    settings = flags.settings(**{"project": "food", "focus.domain": None, "focus.examples": None})
    job = Job(taxonomy=example / "taxonomy.tsv", corpus=[str(example / "corpus.jsonl")], settings=settings)
    _summarise(api.refresh(job, out, example / "concepts.tsv"))
