"""The commands, for Python. Each takes a `Job`, trains what it needs, and reuses what the job's home already has."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from flows.embedded import prefect_server
from flows.job import Job
from flows.pipeline import Pipeline, check_size
from gentaxo_core.devices import choose_device
from gentaxo_core.errors import GenTaxoError, InputError, SettingsError
from gentaxo_core.formats import read_taxonomy
from gentaxo_core.formats.tables import write_table
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.requests import read_concepts, read_positions
from gentaxo_core.settings.variants import STUDIES
from gentaxo_core.taxonomy import Concept
from tasks.stages.mining import MENTIONS
from tasks.stages.reading import load_hierarchy
from warehouse.corpus import Corpus
from warehouse.mentions import export_mentions

if TYPE_CHECKING:
    from flows.tracked import Finished

REFRESH_FILES = ("proposals.tsv", "runners-up.tsv", "synonyms.tsv", "report.html", "completed.*", "changes.*")


def refresh(job: Job, out: str | Path, concepts: str | Path | None = None) -> Finished:
    """Propose the missing concepts."""
    out, concepts = Path(out), Path(concepts) if concepts else None
    if concepts:
        read_concepts(concepts)
    with _checked_start(job, out, REFRESH_FILES, concepts):
        from flows.refresh import refresh_flow

        return refresh_flow(job, out, concepts)


def backtest(job: Job, out: str | Path, later: str | Path | None = None) -> Finished:
    """Measure a refresh on concepts that are held out at random, or on those that a `later` release added."""
    out, later = Path(out), Path(later) if later else None
    if later:
        read_taxonomy(later, job.settings.taxonomy)
    with _checked_start(job, out, ("figures.json", "*.png"), later):
        from flows.backtest import backtest_flow

        return backtest_flow(job, out, later)


def ablate(job: Job, out: str | Path, studies: Sequence[str] = STUDIES) -> Finished:
    """Compare the paper's variants, one factor at a time, on concepts that are held out at random."""
    if unknown := [study for study in studies if study not in STUDIES]:
        raise SettingsError(f"there is no study called {unknown[0]}; choose from {', '.join(STUDIES)}")
    with _checked_start(job, Path(out), ("ablation.tsv",), None):
        from flows.ablate import ablate_flow

        return ablate_flow(job, Path(out), list(dict.fromkeys(studies)))


def _checked_start(
    job: Job, out: Path, written: Sequence[str], other_input: Path | None
) -> AbstractContextManager[None]:
    """Refuse what can be refused quickly, and only then start Prefect."""
    pipeline = Pipeline(job)
    path = pipeline.taxonomy_file.path
    check_size(path, Hierarchy.of(read_taxonomy(path, job.settings.taxonomy)))
    if out.exists() and not out.is_dir():
        raise InputError(out, "this is a file, and the output needs a folder")
    pipeline.protect_inputs([file for pattern in written for file in out.glob(pattern)], other_input)
    choose_device(job.settings.device)

    from gentaxo_core.graphs import require_dgl

    require_dgl()
    out.mkdir(parents=True, exist_ok=True)
    return prefect_server(job.home)


def name(job: Job, positions: str | Path, top: int = 10, out: str | Path | None = None) -> pa.Table:
    """Generate names for the positions of a table."""
    pipeline = _started(job, out, positions)
    asked = read_positions(Path(positions), load_hierarchy(pipeline.held_out.taxonomy))
    _ = pipeline.text  # A faulty corpus is refused before anything trains.
    namer = pipeline.namer
    found = pipeline.naming.names(list(asked.values()), namer, pipeline.ranked if namer else None)
    rows = [
        (key, rank, *scored)
        for key, names in zip(asked, found, strict=True)
        for rank, scored in enumerate(names[:top], 1)
    ]
    return _answer(["position_id", "rank", "name", "score"], rows, out)


def place(job: Job, concepts: str | Path | Sequence[Concept], top: int = 10, out: str | Path | None = None) -> pa.Table:
    """Rank (parent, child) pairs for each concept. A leaf's child is empty."""
    if isinstance(concepts, str | Path):
        pipeline, concepts = _started(job, out, concepts), read_concepts(Path(concepts))
    else:
        pipeline = _started(job, out)
    placed = pipeline.placing.pairs(job.store, pipeline.vectors, concepts, top)
    rows = [
        (concept.id, concept.name, rank, parent.id, parent.name, child.id, child.name, chance)
        for concept, pairs in zip(concepts, placed, strict=True)
        for rank, (parent, child, chance) in enumerate(pairs, start=1)
    ]
    header = ["concept_id", "concept_name", "rank", "parent_id", "parent_name", "child_id", "child_name", "score"]
    return _answer(header, rows, out)


def ingest(job: Job, out: str | Path | None = None) -> dict[str, float]:
    """Read the job's corpus into the warehouse, and return the counts. `out` gets the documents, as Parquet."""
    result = _started(job, out).ingested
    if out:
        Corpus.open(result.folder, job.store).export(Path(out))
    return result.figures


def mine(job: Job, out: str | Path | None = None) -> dict[str, float]:
    """Find every mention of every concept, and return the counts. `out` gets the mentions, as Parquet."""
    pipeline = _started(job, out)
    if not job.corpus or not pipeline.mined or not pipeline.text:
        raise GenTaxoError("there is nothing to mine without a corpus; pass --corpus")
    if out:
        concepts = load_hierarchy(pipeline.taxonomy).concepts
        export_mentions(pipeline.text.open(job.store), pipeline.mined.folder / MENTIONS, concepts, Path(out))
    return pipeline.mined.figures


def _started(job: Job, out: str | Path | None, *inputs: str | Path) -> Pipeline:
    pipeline = Pipeline(job)
    if out and Path(out).is_dir():
        raise InputError(out, "this is a folder, and the output needs a file name")
    pipeline.protect_inputs([Path(out)] if out else [], *map(Path, inputs))
    if job.settings.device == "cuda":
        choose_device("cuda")
    return pipeline


def _answer(header: list[str], rows: Sequence[tuple[object, ...]], out: str | Path | None) -> pa.Table:
    """The last column is a score."""
    if out:
        write_table(Path(out), header, ((*row[:-1], f"{row[-1]:.6g}") for row in rows))
    return pa.table({column: [row[place] for row in rows] for place, column in enumerate(header)})
