"""The tables that `place` and `name` answer with, whether the models come from a home or from MLflow's registry."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from flows.pipeline import Pipeline
from gentaxo_core.formats.tables import write_table
from gentaxo_core.hierarchy import Position
from gentaxo_core.taxonomy import Concept


@dataclass(frozen=True)
class Answer:
    header: list[str]
    rows: Sequence[tuple[object, ...]]
    """The last column is a score."""

    def table(self, out: str | Path | None = None) -> pa.Table:
        if out:
            write_table(Path(out), self.header, ((*row[:-1], f"{row[-1]:.6g}") for row in self.rows))
        return pa.table({column: [row[place] for row in self.rows] for place, column in enumerate(self.header)})


def placements(pipeline: Pipeline, concepts: Sequence[Concept], top: int) -> Answer:
    placed = pipeline.placing.pairs(pipeline.job.store, pipeline.vectors, concepts, top)
    rows = [
        (concept.id, concept.name, rank, parent.id, parent.name, child.id, child.name, chance)
        for concept, pairs in zip(concepts, placed, strict=True)
        for rank, (parent, child, chance) in enumerate(pairs, start=1)
    ]
    return Answer(
        ["concept_id", "concept_name", "rank", "parent_id", "parent_name", "child_id", "child_name", "score"], rows
    )


def names(pipeline: Pipeline, positions: Mapping[str, Position], top: int) -> Answer:
    naming = pipeline.pooled_naming if (namer := pipeline.namer) else pipeline.naming
    found = naming.names(list(positions.values()), top, namer, pipeline.ranked if namer else None)
    ranked = zip(positions, found, strict=True)
    rows = [(key, rank, *scored) for key, named in ranked for rank, scored in enumerate(named, 1)]
    return Answer(["position_id", "rank", "name", "score"], rows)
