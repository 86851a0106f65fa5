"""What a run reads when nobody is there to say, where it runs, and when."""

from __future__ import annotations

from zoneinfo import ZoneInfo

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from gentaxo_core.settings.section import Section


class InputSettings(Section):
    taxonomy: str | None = None
    """The taxonomy: a file, a URL, or a glob whose last match is taken."""
    corpus: list[str] = []
    """Corpus files, folders, globs or URLs."""
    concepts: str | None = None
    """A table of concepts to add."""

    @field_validator("corpus", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given


class FocusSettings(Section):
    domain: str | None = None
    """Propose only under this concept, given by id or name."""
    examples: str | None = None
    """A table of 10 to 20 terms. Propose only for their topic."""


class WorkerSettings(Section):
    processes: PositiveInt | None = None
    """The processes that work on corpus shards. By default, one for each core."""
    dask: str | None = None
    """The address of a Dask scheduler, such as tcp://host:8786, whose workers do that work instead."""
    gpu_pool: bool = True
    """In a deployed run, send training to the GPU work pool."""
    wait_minutes: PositiveFloat = 30
    """How long to wait for a pool or a cluster that has no worker, or for a training run that has gone silent."""


class ScheduleSettings(Section):
    cron: str = Field(default="0 3 15 1 *", pattern=r"^[\w*/,#-]+( +[\w*/,#?-]+){4}$")
    """When the refresh runs: minute, hour, day, month and weekday."""
    timezone: str = "UTC"
    """The time zone of that, such as Europe/Berlin."""

    @field_validator("timezone")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            return ZoneInfo(name).key
        except (KeyError, OSError) as error:
            raise ValueError("give a time zone such as Europe/Berlin") from error
