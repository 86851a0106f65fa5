"""What a command was asked to work on."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, field_validator, model_validator

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.files import digest
from gentaxo_core.settings import Settings
from warehouse.runs import Run, Runs
from warehouse.storage import Storage
from warehouse.store import Store
from warehouse.workers import Cores, Workers

if TYPE_CHECKING:
    from warehouse.verdicts import VerdictLog

OF_THIS_MACHINE = ("home", "storage", "device", "workers")


class Job(BaseModel, frozen=True, extra="forbid"):
    taxonomy: Path | None = None
    corpus: list[str] = []
    """Files, folders, globs or URLs."""
    settings: Settings = Settings()
    home: Path = Path()

    @field_validator("corpus", mode="before")
    @classmethod
    def _as_texts(cls, given: str | Path | list[str | Path]) -> list[str]:
        return [str(given)] if isinstance(given, str | Path) else [str(pattern) for pattern in given]

    @model_validator(mode="before")
    @classmethod
    def _with_home(cls, given: dict[str, Any]) -> dict[str, Any]:
        configured = dict(given.get("settings", {})).get("home")
        home = given.get("home") or os.environ.get("GENTAXO_HOME") or configured or ".gentaxo"
        return given | {"home": Path(home).expanduser().absolute()}

    @classmethod
    def configured(cls, settings: Settings) -> Job:
        """On whatever the `inputs` of the settings hold now."""
        job = cls(corpus=settings.inputs.corpus, settings=settings)
        return job.model_copy(update={"taxonomy": job.fetch(settings.inputs.taxonomy)})

    def fetch(self, pattern: str | None) -> Path | None:
        """A file on this machine for a path, a URL or a glob. Of several matches, the last by name."""
        from warehouse.readers.locations import expand

        if pattern is None:
            return None
        file = expand(pattern)[1][-1]
        if file.is_local:
            return Path(file.address)
        with file.local_copy() as copy:
            (kept := Storage(str(self.home / "downloads" / digest(file.address) / copy.name))).upload(copy)
        return kept.local_path

    def continuing(self, recorded: dict[str, Any]) -> Job:
        """A job that another machine may have recorded, with this machine's home, storage and workers."""
        ours = self.settings.model_dump(include=set(OF_THIS_MACHINE))
        return Job.model_validate(recorded | {"settings": recorded["settings"] | ours, "home": self.home})

    @property
    def taxonomy_path(self) -> Path:
        if self.taxonomy is None:
            raise GenTaxoError("this needs a taxonomy; pass --taxonomy, or a settings file that names one")
        return self.taxonomy

    @property
    def storage(self) -> Storage:
        return Storage(self.settings.storage or str(self.home))

    @property
    def unneeded_modules(self) -> tuple[str, ...]:
        """By the work on the corpus."""
        return (
            ("pandas",) if self.settings.sentences.pipeline or self.settings.device == "cuda" else ("pandas", "torch")
        )

    @property
    def store(self) -> Store:
        workers: Workers
        if address := self.settings.workers.dask:
            from tasks.dask_workers import DaskWorkers

            workers = DaskWorkers(address, 60 * self.settings.workers.wait_minutes)
        else:
            workers = Cores(self.settings.workers.processes, self.unneeded_modules)
        folder = self.storage.local_path
        return Store((folder or self.home) / "store", None if folder else self.storage / "store", workers)

    @property
    def runs(self) -> Runs:
        return Runs(self.storage)

    def verdicts(self, project: str) -> VerdictLog:
        from warehouse.verdicts import VerdictLog

        return VerdictLog(self.storage, project)

    def project(self) -> str | None:
        """None if neither the settings nor a taxonomy tell."""
        if self.settings.project or not self.taxonomy:
            return self.settings.project
        from gentaxo_core.formats import read_taxonomy
        from gentaxo_core.hierarchy import Hierarchy
        from warehouse.projects import project_of

        hierarchy = Hierarchy.of(read_taxonomy(self.taxonomy, self.settings.taxonomy))
        return project_of(self.storage, hierarchy, self.taxonomy.name)

    def finished_run(self, wanted: str | None = None) -> Run:
        """By default, the latest of this job's project."""
        return self.runs.finished(wanted, None if wanted else self.project())
