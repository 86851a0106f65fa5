"""The commands that answer directly."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.options import READING, TRAINING, Flags, Table, command
from gentaxo_core.errors import GenTaxoError

if TYPE_CHECKING:
    from flows.job import Job

app, PANEL = typer.Typer(), "Ask"
Top = Annotated[int, typer.Option(min=1, help="The most answers for each row.")]


def _lean(job: Job) -> Job:
    from warehouse.workers import hide

    hide(job.unneeded_modules)
    return job


@command(app, PANEL, *TRAINING)
def name(
    flags: Flags,
    positions: Annotated[Path, typer.Option(help="Positions to name: id, parents, children.")],
    out: Table,
    top: Top = 10,
) -> None:
    """Generate names for given positions."""
    from flows import api

    print(f"Wrote {len(api.name(flags.job(), positions, top, out)):,} names to {out}.")


@command(app, PANEL, *TRAINING)
def place(
    flags: Flags,
    concepts: Annotated[Path, typer.Option(help="Concepts to place: name, optional id and definition.")],
    out: Table,
    top: Top = 10,
) -> None:
    """Rank parents and children for given concepts."""
    from flows import api

    print(f"Wrote {len(api.place(flags.job(), concepts, top, out)):,} placements to {out}.")


@command(app, PANEL, *TRAINING, "domain", "examples")
def relevance(
    flags: Flags,
    terms: Annotated[Path, typer.Option(help="The terms to score: a table with the column term.")],
    out: Table,
    core: Annotated[Path | None, typer.Option(help="Terms to learn from: term, categories, description.")] = None,
) -> None:
    """Score how surely terms lie in a domain."""
    from flows import api

    print(f"Wrote the relevance of {len(api.relevance(flags.job(), terms, core, out)):,} terms to {out}.")


@command(app, PANEL, "since", "until")
def ingest(
    flags: Flags,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Files, folders, globs or URLs, in order.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A Parquet file for the documents.")] = None,
) -> None:
    """Read corpus files into the warehouse."""
    from flows import api

    job = _lean(flags.bare_job())
    job = job.model_copy(update={"corpus": files or job.settings.inputs.corpus})
    print(f"{api.ingest(job, out)['documents']:,.0f} documents are in {out or job.home}.")


@command(app, PANEL, *READING)
def mine(
    flags: Flags, out: Annotated[Path | None, typer.Option(help="A Parquet file for the mentions.")] = None
) -> None:
    """Find every mention of the taxonomy's concepts in a corpus."""
    from flows import api

    found = api.mine(job := _lean(flags.job()), out)
    print(f"{found['mentions']:,.0f} mentions of {found['concepts_mentioned']:,.0f} concepts are in {out or job.home}.")


@command(app, PANEL, *READING)
def sql(
    flags: Flags,
    query: Annotated[str | None, typer.Argument(help="Without one, each line that you type is a query.")] = None,
    out: Annotated[Path | None, typer.Option(help="A table or a Parquet file for the whole answer.")] = None,
) -> None:
    """Query documents, sentences, concepts, mentions and phrases, read-only."""
    from flows import querying

    pipeline = querying.pipeline_of(_lean(flags.job()))
    if query or not sys.stdin.isatty():
        querying.show(pipeline, query or sys.stdin.read(), out)
        return
    print(f"The views are {', '.join(querying.VIEWS)}. Try DESCRIBE documents. An empty line ends.")
    while line := typer.prompt("sql", "", show_default=False).strip():
        try:
            querying.show(pipeline, line, out)
        except GenTaxoError as error:
            print(f"error: {error}", file=sys.stderr)


@command(app, PANEL, "language")
def convert(
    flags: Flags,
    source: Annotated[Path, typer.Argument(metavar="IN", help="A taxonomy in any supported format.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="Its suffix picks the format; .tsv is the table.")],
) -> None:
    """Write a taxonomy in another format."""
    from gentaxo_core import formats

    taxonomy = formats.convert(source, target, flags.settings().taxonomy)
    for note in taxonomy.notes:
        print(f"{source}: {note}", file=sys.stderr)
    print(f"Wrote {len(taxonomy.concepts):,} concepts to {target}.")
