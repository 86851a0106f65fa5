"""The flags that commands share, and the job that they describe."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gentaxo_core.errors import SettingsError

if TYPE_CHECKING:
    from flows.job import Job
    from gentaxo_core.settings import Settings

USUAL_CONFIG = Path("gentaxo.toml")
FLAGS: dict[str, tuple[type, str, str]] = {
    "taxonomy": (Path, "", "The taxonomy file, in any supported format."),
    "corpus": (list[str], "", "A corpus file, folder, glob or URL. May repeat."),
    "domain": (str, "focus.domain", "A branch of the taxonomy, by id or name."),
    "examples": (Path, "focus.examples", "10 to 20 terms of a topic that has no concept yet."),
    "min_confidence": (float, "loop.min_confidence", "Replace the cut-off that the run would choose."),
    "max_proposals": (int, "loop.max_proposals", "Propose at most this many concepts."),
    "generation": (bool, "candidates.generation", "Generate names, besides placing known ones."),
    "offer": (str, "backtest.offer", "The missing names to give: found, all or nothing."),
    "preset": (str, "preset", "default or paper."),
    "seed": (int, "seed", "Seeds every random choice."),
    "device": (str, "device", "auto, cpu or cuda."),
    "language": (str, "taxonomy.language", "The language of the labels."),
    "since": (int, "corpus.since", "The first year of documents to use."),
    "until": (int, "corpus.until", "The last year of documents to use."),
    "project": (str, "project", "The name that verdicts are kept under."),
    "config": (Path, "", "A TOML file of settings. By default $GENTAXO_CONFIG, or ./gentaxo.toml."),
    "set": (list[str], "", "One setting as KEY=VALUE, such as loop.max_iter=3. May repeat."),
}
"""Each flag's type, the setting behind it, and its help."""
READING = ("taxonomy", "corpus", "language", "since", "until")
TRAINING = (*READING, "preset", "seed", "device")
_UNDER_SETTINGS = ("preset", "seed", "device", "language", "since", "until", "project", "config", "set")

Table = Annotated[Path, typer.Option(help="The table to write.")]
RunId = Annotated[str | None, typer.Option(help="A run's id, or MLflow's. By default, the latest.")]
Concepts = Annotated[Path | None, typer.Option(help="Concepts to add: name, optional definition.")]


@dataclass
class Flags:
    given: dict[str, Any]

    @cached_property
    def config(self) -> Path | None:
        found = self.given["config"] or os.environ.get("GENTAXO_CONFIG") or (USUAL_CONFIG.is_file() and USUAL_CONFIG)
        return Path(found) if found else None

    def settings(self, **more: Any) -> Settings:
        from gentaxo_core.settings import load_settings

        overrides = {}
        for assignment in self.given["set"] or ():
            key, equals, value = assignment.partition("=")
            if not equals:
                raise SettingsError(f"--set {assignment}: write it as KEY=VALUE")
            overrides[key.strip()] = value
        overrides |= {
            FLAGS[flag][1]: value for flag, value in self.given.items() if FLAGS[flag][1] and value is not None
        }
        return load_settings(self.config, overrides | more)

    def job(self) -> Job:
        """A taxonomy on the command line sets all the inputs of the settings file aside."""
        from flows.job import Job

        settings, taxonomy, corpus = self.settings(), self.given.get("taxonomy"), self.given.get("corpus")
        if not taxonomy:
            job = Job.configured(settings)
            return job.model_copy(update={"corpus": corpus or job.corpus})
        return Job(
            taxonomy=taxonomy,
            corpus=corpus or [],
            settings=settings.model_copy(update={"inputs": type(settings.inputs)()}),
        )

    def bare_job(self) -> Job:
        """With a home and a storage, and no inputs."""
        from flows.job import Job

        return Job(settings=self.settings())


def command(
    app: typer.Typer, panel: str | None, *flags: str, name: str | None = None
) -> Callable[[Callable[..., None]], None]:
    """Register a command that also takes these flags, `--config` and `--set`. It gets them as its first argument."""
    flags = (*flags, "config", "set")

    def declared(flag: str) -> inspect.Parameter:
        kind, _, text = FLAGS[flag]
        option = typer.Option(help=text, rich_help_panel="Settings" if flag in _UNDER_SETTINGS else None)
        return inspect.Parameter(
            flag, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
        )

    def register(function: Callable[..., None]) -> None:
        def run(**given: Any) -> None:
            function(Flags({flag: given.pop(flag) for flag in flags}), **given)

        own = [p.replace(kind=p.KEYWORD_ONLY) for p in list(inspect.signature(function).parameters.values())[1:]]
        parameters = sorted(
            [*map(declared, flags), *own], key=lambda parameter: parameter.name not in ("taxonomy", "corpus")
        )
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name or function.__name__, help=function.__doc__, rich_help_panel=panel)(run)

    return register
