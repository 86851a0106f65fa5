"""The `gentaxo` command. It imports the work only when a command runs, so `--help` is quick."""

import gc
import shlex
import signal
import sys
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gentaxo_core.errors import GenTaxoError, SettingsError

if TYPE_CHECKING:
    from flows.job import Job
    from flows.tracked import Finished
    from gentaxo_core.settings import Settings

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

SETTINGS = "Settings"
Taxonomy = Annotated[Path, typer.Option(help="The taxonomy file, in any supported format.")]
Corpus = Annotated[list[str] | None, typer.Option(help="A corpus file, folder, glob or URL. May repeat.")]
Top = Annotated[int, typer.Option(min=1, help="The most answers for each row.")]
Table = Annotated[Path, typer.Option(help="The table to write.")]
Config = Annotated[Path | None, typer.Option(help="A TOML file of settings.", rich_help_panel=SETTINGS)]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One setting, such as loop.max_iter=3.", rich_help_panel=SETTINGS),
]
Preset = Annotated[str | None, typer.Option(help="default or paper.", rich_help_panel=SETTINGS)]
Seed = Annotated[int | None, typer.Option(help="Seeds every random choice.", rich_help_panel=SETTINGS)]
Device = Annotated[str | None, typer.Option(help="auto, cpu or cuda.", rich_help_panel=SETTINGS)]
Language = Annotated[str | None, typer.Option(help="The language of the labels.", rich_help_panel=SETTINGS)]
Since = Annotated[int | None, typer.Option(help="The first year of documents to use.", rich_help_panel=SETTINGS)]
Until = Annotated[int | None, typer.Option(help="The last year of documents to use.", rich_help_panel=SETTINGS)]

FLAGS = {
    "preset": "preset",
    "seed": "seed",
    "device": "device",
    "language": "taxonomy.language",
    "since": "corpus.since",
    "until": "corpus.until",
    "generation": "candidates.generation",
    "min_confidence": "loop.min_confidence",
    "max_proposals": "loop.max_proposals",
    "offer": "backtest.offer",
}
"""The setting behind each flag. Commands declare the flags, and `_settings` reads them from the context."""


def _settings(context: typer.Context) -> "Settings":
    from gentaxo_core.settings import load_settings

    overrides: dict[str, Any] = {}
    for assignment in context.params["assignments"] or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise SettingsError(f"--set {assignment}: write it as KEY=VALUE")
        overrides[key.strip()] = value
    overrides |= {key: context.params[flag] for flag, key in FLAGS.items() if context.params.get(flag) is not None}
    return load_settings(context.params["config"], overrides)


def _job(context: typer.Context, taxonomy: Path | None, corpus: list[str] | None) -> "Job":
    from flows.job import Job

    return Job(taxonomy=taxonomy, corpus=corpus or [], settings=_settings(context))


def _summarise(done: "Finished", out: Path) -> None:
    print(f"{done.headline}\nResults are in {out}: {', '.join(file.name for file in reversed(done.files))}")
    if done.mlflow_uri.startswith("http"):
        print(f"The run is {done.mlflow_run} on the MLflow server that MLFLOW_TRACKING_URI names.")
    else:
        mlflow = Path(sys.executable).with_name("mlflow")
        command = shlex.join([str(mlflow), "ui", "--backend-store-uri", done.mlflow_uri])
        print(f"To inspect the run in MLflow at http://127.0.0.1:5000:\n  MLFLOW_DISABLE_TELEMETRY=true {command}")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(version("gentaxo"))
        raise typer.Exit


@app.callback()
def gentaxo(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Propose the concepts that a taxonomy lacks. State is kept in $GENTAXO_HOME, or else in ./.gentaxo."""


@app.command()
def refresh(
    context: typer.Context,
    taxonomy: Taxonomy,
    out: Annotated[Path, typer.Option(help="The folder for the proposals, completed taxonomy and report.")],
    corpus: Corpus = None,
    concepts: Annotated[Path | None, typer.Option(help="Concepts to add: name, optional definition.")] = None,
    min_confidence: Annotated[float | None, typer.Option(help="Replace the cut-off that the run would choose.")] = None,
    max_proposals: Annotated[int | None, typer.Option(help="Propose at most this many concepts.")] = None,
    generation: Annotated[bool | None, typer.Option(help="Generate names, besides placing known ones.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    preset: Preset = None,
    seed: Seed = None,
    device: Device = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Run every stage, and write ranked proposals."""
    from flows import api

    _summarise(api.refresh(_job(context, taxonomy, corpus), out, concepts), out)


@app.command()
def backtest(
    context: typer.Context,
    taxonomy: Taxonomy,
    out: Annotated[Path, typer.Option(help="The folder for the figures and plots.")] = Path("backtest"),
    corpus: Corpus = None,
    later: Annotated[Path | None, typer.Option(help="A later release. Without it, concepts are held out.")] = None,
    offer: Annotated[str | None, typer.Option(help="The missing names to give: found, all or nothing.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    preset: Preset = None,
    seed: Seed = None,
    device: Device = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Measure how well a refresh works on your own taxonomy."""
    from flows import api

    _summarise(api.backtest(_job(context, taxonomy, corpus), out, later), out)


@app.command()
def ablate(
    context: typer.Context,
    taxonomy: Taxonomy,
    out: Annotated[Path, typer.Option(help="The folder for the comparison table.")] = Path("ablation"),
    corpus: Corpus = None,
    study: Annotated[
        list[str] | None, typer.Option(help="methods, sentences, graphs, fusion or negatives. May repeat.")
    ] = None,
    config: Config = None,
    assignments: Assignments = None,
    preset: Preset = None,
    seed: Seed = None,
    device: Device = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Compare the paper's variants on your own taxonomy. A rerun goes on where it stopped."""
    from flows import api

    _summarise(api.ablate(_job(context, taxonomy, corpus), out, study or api.STUDIES), out)


@app.command()
def demo(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("gentaxo-demo"),
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Refresh the shipped example, a model-written taxonomy of food with gaps."""
    from flows import api

    example = Path(str(files("flows") / "example"))
    job = _job(context, example / "taxonomy.tsv", [str(example / "corpus.jsonl")])
    _summarise(api.refresh(job, out, example / "concepts.tsv"), out)


@app.command()
def name(
    context: typer.Context,
    taxonomy: Taxonomy,
    positions: Annotated[Path, typer.Option(help="Positions to name: id, parents, children.")],
    out: Table,
    corpus: Corpus = None,
    top: Top = 10,
    config: Config = None,
    assignments: Assignments = None,
    preset: Preset = None,
    seed: Seed = None,
    device: Device = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Generate names for given positions."""
    from flows import api

    print(f"Wrote {len(api.name(_job(context, taxonomy, corpus), positions, top, out)):,} names to {out}.")


@app.command()
def place(
    context: typer.Context,
    taxonomy: Taxonomy,
    concepts: Annotated[Path, typer.Option(help="Concepts to place: name, optional id and definition.")],
    out: Table,
    corpus: Corpus = None,
    top: Top = 10,
    config: Config = None,
    assignments: Assignments = None,
    preset: Preset = None,
    seed: Seed = None,
    device: Device = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Rank parents and children for given concepts."""
    from flows import api

    print(f"Wrote {len(api.place(_job(context, taxonomy, corpus), concepts, top, out)):,} placements to {out}.")


@app.command()
def ingest(
    context: typer.Context,
    corpus: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders, globs or URLs, in order.")],
    out: Annotated[Path | None, typer.Option(help="A Parquet file for the documents.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Read corpus files into the warehouse."""
    from flows import api

    job = _job(context, None, corpus)
    print(f"{api.ingest(job, out)['documents']:,.0f} documents are in {out or job.home}.")


@app.command()
def mine(
    context: typer.Context,
    taxonomy: Taxonomy,
    corpus: Corpus = None,
    out: Annotated[Path | None, typer.Option(help="A Parquet file for the mentions.")] = None,
    config: Config = None,
    assignments: Assignments = None,
    language: Language = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Find every mention of the taxonomy's concepts in a corpus."""
    from flows import api

    job = _job(context, taxonomy, corpus)
    found = api.mine(job, out)
    print(f"{found['mentions']:,.0f} mentions of {found['concepts_mentioned']:,.0f} concepts are in {out or job.home}.")


@app.command()
def convert(
    context: typer.Context,
    source: Annotated[Path, typer.Argument(metavar="IN", help="A taxonomy in any supported format.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Its suffix picks the format; .tsv is the table.")],
    config: Config = None,
    assignments: Assignments = None,
    language: Language = None,
) -> None:
    """Write a taxonomy in another format."""
    from gentaxo_core import formats

    taxonomy = formats.convert(source, target, _settings(context).taxonomy)
    for note in taxonomy.notes:
        print(f"{source}: {note}", file=sys.stderr)
    print(f"Wrote {len(taxonomy.concepts):,} concepts to {target}.")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a stopped run tidies up, as after Ctrl-C.
    gc.set_threshold(200_000)  # Importing torch and transformers makes millions of objects that stay.
    try:
        app()
    except GenTaxoError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    finally:
        gc.freeze()  # Python would otherwise walk them all once more as it exits.
