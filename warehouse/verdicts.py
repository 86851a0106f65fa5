"""The verdict log. Each write is a file of its own that is never changed, so any number of writers lose nothing."""

from __future__ import annotations

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from gentaxo_core.curation.verdicts import Application, Standing, Verdict
from gentaxo_core.errors import InputError
from warehouse.storage import Storage


class Page(BaseModel):
    format: Literal[1] = 1
    verdicts: list[Verdict]
    applied: dict[str, str] = {}
    """The ids of the verdicts that `apply` wrote into a file, and the id that each new concept got there."""


class VerdictLog:
    def __init__(self, storage: Storage, project: str) -> None:
        self.folder = storage / "verdicts" / project
        self._pages: dict[str, Page] = {}

    def _names(self) -> list[str]:
        return [name for name in self.folder.names() if name[:9].isdecimal() and name.endswith(".json")]

    def history(self) -> list[Verdict]:
        """Oldest first."""
        names = self._names()
        unread = [name for name in names if name not in self._pages]
        for name, content in zip(unread, self.folder.read_each(unread), strict=True):
            try:
                self._pages[name] = Page.model_validate_json(content)
            except ValidationError as error:  # Skipping it would bring rejected proposals back.
                problem = "damaged, or written by a later GenTaxo; upgrade, or restore it from a backup"
                raise InputError(str(self.folder / name), problem) from error
        applied = defaultdict(list)
        for name in names:
            for verdict_id, concept_id in self._pages[name].applied.items():
                applied[verdict_id].append(Application(batch=name, concept_id=concept_id))
        verdicts = (verdict for name in names for verdict in self._pages[name].verdicts)
        return [v.model_copy(update={"applications": tuple(applied[v.id])}) if v.id in applied else v for v in verdicts]

    def standing(self) -> Standing:
        return Standing(self.history())

    def append(self, verdicts: Sequence[Verdict]) -> None:
        """All of them or none."""
        if verdicts:
            self._write(Page(verdicts=list(verdicts)))

    def note_applied(self, concept_ids: Mapping[str, str]) -> None:
        if concept_ids:
            self._write(Page(verdicts=[], applied=dict(concept_ids)))

    def _write(self, page: Page) -> None:
        """A page is numbered after those that its writer saw, so no clock need be right."""
        number = 1 + max((int(name[:9]) for name in self._names()), default=0)
        name = f"{number:09}-{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:12]}.json"
        (self.folder / name).write(page.model_dump_json(indent=1).encode())
