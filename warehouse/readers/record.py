"""What every reader is given and what it yields."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from gentaxo_core.settings.corpus import CorpusSettings

MAX_RECORD_SIZE = 16 * 2**20
RECORD_TOO_LARGE = f"a record is larger than the limit of {MAX_RECORD_SIZE // 2**20} MiB"
PLACES_SHOWN = 3

Status = Literal["live", "retracted", "retracted by a notice", "deleted"]


class Record(NamedTuple):
    """One entry of a file, with its values as the file spells them."""

    place: str
    title: str = ""
    abstract: str = ""
    date: str = ""
    id: str = ""
    pmid: str = ""
    doi: str = ""
    status: Status = "live"
    """Any but "live" withdraws the paper. The last two only point to a paper, and are no record of it."""
    version: int = 1
    label: str = ""
    """What to call a document that has no id. It plays no part in merging."""


@dataclass
class Tally:
    """What was skipped or repaired: how often, and the first places."""

    counts: dict[str, int] = field(default_factory=dict)
    places: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    """The column that each field was read from, in formats that have columns."""

    def add(self, event: str, place: str) -> None:
        self.counts[event] = self.counts.get(event, 0) + 1
        if self.counts[event] <= PLACES_SHOWN:
            self.places.setdefault(event, []).append(place)

    def notes(self) -> list[str]:
        return [
            f"{event}: {count:,} ({'; '.join(self.places[event])}{'; ...' if count > PLACES_SHOWN else ''})"
            for event, count in self.counts.items()
        ]


@dataclass(frozen=True)
class Reading:
    """One file on this machine, being read."""

    path: Path
    label: str
    """Its path within the folder that the user named."""
    settings: CorpusSettings
    tally: Tally
