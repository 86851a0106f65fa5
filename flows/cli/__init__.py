"""The `gentaxo` command. It imports the work only when a command runs, so `--help` is quick."""

import gc
import signal
import sys
from typing import Annotated

import typer

from flows import tune_own_process
from flows.cli import asking, curating, operating, proposing
from gentaxo_core.errors import GenTaxoError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in (proposing, curating, asking, operating):
    app.add_typer(module.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("gentaxo"))
        raise typer.Exit


@app.callback()
def gentaxo(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Propose the concepts that a taxonomy lacks. State is kept in $GENTAXO_HOME, or else in ./.gentaxo."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a stopped run tidies up, as after Ctrl-C.
    tune_own_process()
    try:
        app()
    except GenTaxoError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    finally:
        gc.freeze()  # Python would otherwise walk them all once more as it exits.
