"""What a command was asked to work on."""

from __future__ import annotations

import os
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from gentaxo_core.settings import Settings
from warehouse.store import Store


def default_home() -> Path:
    return Path(os.environ.get("GENTAXO_HOME") or ".gentaxo")


class Job(BaseModel, frozen=True, extra="forbid"):
    taxonomy: Path | None = None
    corpus: list[str] = []
    """Files, folders, globs or URLs."""
    settings: Settings = Settings()
    home: Path = Field(default_factory=default_home, validate_default=True)

    @field_validator("corpus", mode="before")
    @classmethod
    def _as_texts(cls, given: str | Path | list[str | Path]) -> list[str]:
        return [str(given)] if isinstance(given, str | Path) else [str(pattern) for pattern in given]

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @property
    def store(self) -> Store:
        return Store(self.home / "store")
