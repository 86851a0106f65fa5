"""Every name that the corpus and the generator suggest for a hierarchy, placed. It is the costly part of a refresh."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter
from safetensors.numpy import load_file, save_file

from gentaxo_core.completion.records import Assessment, Candidate
from gentaxo_core.hierarchy import Position
from gentaxo_core.passages import Quotation

_Row = tuple[Candidate, Position, list[tuple[int, float]], int, bool, list[Quotation]]
_STORED = TypeAdapter(tuple[list[Candidate], list[Candidate], list[_Row]])


@dataclass(frozen=True)
class Survey:
    extracted: list[Candidate]
    generated: list[Candidate]
    assessments: list[Assessment]
    """Of the two lists, pooled."""

    def assess(
        self, candidates: Sequence[Candidate], afresh: Callable[[Sequence[Candidate]], list[Assessment]]
    ) -> list[Assessment]:
        """Only candidates that the survey lacks are placed."""
        ready = {assessment.candidate: assessment for assessment in self.assessments}
        ready |= {new.candidate: new for new in afresh([c for c in candidates if c not in ready])}
        return [ready[candidate] for candidate in candidates]

    def save(self, folder: Path) -> None:
        rows = [(a.candidate, a.position, a.parents, a.documents, a.verbatim, a.quotations) for a in self.assessments]
        (folder / "survey.json").write_bytes(_STORED.dump_json((self.extracted, self.generated, rows)))
        features = np.array([assessment.features for assessment in self.assessments], np.float32)
        save_file({"features": features}, folder / "survey.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Survey:
        extracted, generated, rows = _STORED.validate_json((folder / "survey.json").read_bytes())
        pairs = zip(rows, load_file(folder / "survey.safetensors")["features"], strict=True)
        return cls(extracted, generated, [Assessment(*row, features) for row, features in pairs])
