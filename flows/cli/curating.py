"""The curator's commands."""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli.options import Flags, RunId, command

if TYPE_CHECKING:
    from flows.job import Job

app, verdicts, PANEL = typer.Typer(), typer.Typer(no_args_is_help=True), "Decide"
app.add_typer(
    verdicts, name="verdicts", help="Give verdicts in a spreadsheet, list them, or undo one.", rich_help_panel=PANEL
)
Who = Annotated[str | None, typer.Option(help="Whose verdicts these are. By default, your login name.")]


def _job(flags: Flags) -> Job:
    """A taxonomy only tells the project here, so a curator's laptop need not have the configured one."""
    job = flags.bare_job()
    return job if job.settings.project else flags.job()


@command(app, PANEL, "taxonomy", "project")
def review(
    flags: Flags,
    run: RunId = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any free one.")] = 0,
    who: Who = None,
    browser: Annotated[bool, typer.Option(help="Open the page, when started from a terminal.")] = True,
) -> None:
    """Judge a run's proposals in the browser."""
    from flows.review_server import ReviewServer

    with ReviewServer(_job(flags), run, port, who) as server, suppress(KeyboardInterrupt):
        print(f"Run {server.run.id} of the project {server.run.project} is at {server.url}", flush=True)
        print("Each verdict is saved at once. Stop with Ctrl-C.", flush=True)
        if browser and sys.stdout.isatty():
            typer.launch(server.url)
        server.serve_forever()


@command(verdicts, None, "taxonomy", "project")
def export(
    flags: Flags, sheet: Annotated[Path, typer.Argument(help="An .xlsx, .csv or .tsv file.")], run: RunId = None
) -> None:
    """Write the undecided proposals as a sheet with a verdict column."""
    from flows import curation

    print(f"Wrote {curation.export_sheet(_job(flags), sheet, run):,} proposals to {sheet}.")


@command(verdicts, None, "taxonomy", "project", name="import")
def import_(
    flags: Flags,
    sheet: Annotated[Path, typer.Argument(help="The filled-in sheet.")],
    run: RunId = None,
    who: Who = None,
) -> None:
    """Store a sheet's verdicts: all of them, or none."""
    from flows import curation

    counts = Counter(verdict.decision for verdict in curation.import_sheet(_job(flags), sheet, run, who))
    print(f"Stored {counts.total():,} new verdicts{''.join(f'; {kind}: {count:,}' for kind, count in counts.items())}.")


@command(verdicts, None, "taxonomy", "project", name="list")
def list_(flags: Flags) -> None:
    """Print every verdict of the project, oldest first, as TSV."""
    from flows import curation
    from gentaxo_core.formats.tables import format_row, join_list

    rows = [["when", "who", "verdict", "proposed", "name", "parents", "synonym_of", "reason", "run"]]
    for v in curation.history(_job(flags)):
        place = join_list(parent.name for parent in v.parents), v.synonym_of.name if v.synonym_of else ""
        rows.append(
            [v.when.isoformat(timespec="seconds"), v.who, v.decision, v.proposed, v.name, *place, v.reason, v.run]
        )
    sys.stdout.writelines(format_row(row, "\t") for row in rows)


@command(verdicts, None, "taxonomy", "project")
def undo(flags: Flags, name: Annotated[str, typer.Argument(help="The proposal's name.")], who: Who = None) -> None:
    """Withdraw the verdict on a proposal of any run."""
    from flows import curation

    for verdict in curation.undo(_job(flags), name, who):
        print(f"Undid {verdict.who}'s verdict on {verdict.proposed}: {verdict.decision}.")


@command(app, PANEL, "taxonomy", "project", "language")
def apply(
    flags: Flags,
    out: Annotated[Path, typer.Option(help="The new taxonomy file, in the same format.")],
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, help="Also add undecided proposals this sure.")
    ] = None,
    run: RunId = None,
) -> None:
    """Write your taxonomy with the accepted concepts to a new file."""
    from flows import curation

    done = curation.apply(flags.job(), out, min_confidence, run)
    for conflict in done.conflicts:
        print(f"conflict: {conflict}", file=sys.stderr)
    print(f"Wrote {out} with {done.added:,} new concepts and {done.synonyms:,} new synonyms.")
    print(f"Already there: {done.already_there:,}. Conflicts: {len(done.conflicts):,}. The list is in {done.listing}.")
