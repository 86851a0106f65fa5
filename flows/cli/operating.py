"""The commands that set up and look after unattended runs."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from flows.cli.options import READING, USUAL_CONFIG, Flags, command
from gentaxo_core.errors import GenTaxoError

app, PANEL = typer.Typer(), "Operate"
Port = Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1. With 0, any free one.")]


@command(app, PANEL, *READING, "project")
def init(flags: Flags, out: Annotated[Path, typer.Option(help="The settings file to write.")] = USUAL_CONFIG) -> None:
    """Write a commented settings file for your taxonomy and corpus."""
    from flows.setting_up import write_settings

    inputs = {f"inputs.{name}": flags.given[name] for name in ("taxonomy", "corpus") if flags.given[name]}
    flags.config = flags.given["config"]
    print(f"Wrote {' and '.join(map(str, write_settings(flags.settings(**inputs), out)))}.")
    print("Check it with `gentaxo doctor`. Then run `gentaxo refresh` now, or `gentaxo serve` for the yearly schedule.")


@command(app, PANEL)
def serve(flags: Flags, prefect_port: Port = 4200, mlflow_port: Port = 5000) -> None:
    """Start Prefect, MLflow and the workers on this machine, with the yearly schedule."""
    from flows import serving

    if not flags.config or flags.given["set"]:
        raise GenTaxoError("scheduled runs take all their settings from a file; write one with `gentaxo init`")
    with (
        suppress(KeyboardInterrupt),
        serving.serve(flags.bare_job(), flags.config, prefect_port, mlflow_port) as services,
    ):
        print(f"Prefect: {services.prefect_url}\nMLflow:  {services.mlflow_url}\nStop with Ctrl-C.", flush=True)
        while True:
            services.check()
            time.sleep(1)


@command(app, PANEL, *READING)
def doctor(flags: Flags) -> None:
    """Check the inputs, disk, servers, workers and model cache."""
    from flows.doctor import examine, report

    report(examine(flags.job() if flags.given["taxonomy"] else flags.bare_job()))


@command(app, PANEL, "project")
def runs(flags: Flags) -> None:
    """List the runs, with their state and figures."""
    job = flags.bare_job()
    found = job.runs.all(flags.given["project"])
    width = max((len(run.project) for run in found), default=0)
    for run in found:
        minutes = (
            f"{(run.ended - run.started).total_seconds() / 60:.1f} min" if run.ended and run.state != "crashed" else ""
        )
        continued = f" Continues {run.continues}." if run.continues else ""
        said = " ".join(run.headline.split()) + continued
        print(f"{run.id}  {run.project:{width}}  {run.kind:8}  {run.state:8}  {minutes:>9}  {said}")
    if not found:
        print(f"{job.storage} has no runs yet.")


@command(app, PANEL)
def clean(
    flags: Flags,
    keep: Annotated[int, typer.Option(min=1, help="The last runs of each project that can still be continued.")] = 2,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be freed.")] = False,
) -> None:
    """Free the space of stored results that no kept run needs. Verdicts and outputs stay."""
    from flows import housekeeping

    results, size = housekeeping.clean(flags.bare_job(), keep, dry_run)
    print(f"{'Would free' if dry_run else 'Freed'} {size / 2**20:,.1f} MiB, from {results:,} stored results.")
