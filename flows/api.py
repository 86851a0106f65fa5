"""The commands, for Python. Each takes a `Job`, trains what it needs, and reuses what the job's home already has."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from flows import answers
from flows.embedded import prefect_server
from flows.job import Job
from flows.pipeline import Pipeline
from flows.pipeline.inputs import check_size
from gentaxo_core.devices import choose_device
from gentaxo_core.errors import GenTaxoError, InputError, SettingsError
from gentaxo_core.formats import read_taxonomy
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.relevance.core import find_domain
from gentaxo_core.requests import read_concepts, read_positions, read_terms
from gentaxo_core.settings.variants import STUDIES
from gentaxo_core.taxonomy import Concept
from tasks.stage import InputFile
from tasks.stages import relevance as relevance_stages
from tasks.stages.reading import load_hierarchy
from tasks.stages.training import HeldOut
from warehouse.corpus import Corpus
from warehouse.matcher import matcher_of
from warehouse.mentions import export_mentions, store_mentions
from warehouse.sentences import load_pipeline

if TYPE_CHECKING:
    from flows.tracked import Finished

REFRESH_FILES = ("proposals.tsv", "runners-up.tsv", "synonyms.tsv", "report.html", "completed.*", "changes.*")


def refresh(job: Job, out: str | Path | None = None, concepts: str | Path | None = None) -> Finished:
    """Propose the missing concepts. Without `out`, the files go to a dated folder in the storage."""
    out, concepts = Path(out) if out else None, Path(concepts) if concepts else None
    if concepts:
        read_concepts(concepts)
    with _checked_start(job, out, REFRESH_FILES, concepts):
        from flows.refresh import refresh_flow

        return refresh_flow(job, out, concepts)


def iterate(
    job: Job,
    out: str | Path | None = None,
    concepts: str | Path | None = None,
    *,
    run: str | None = None,
    iterations: int = 1,
    tau: float | None = None,
    min_confidence: float | None = None,
    retrain: bool = False,
) -> Finished:
    """Continue a finished run, by default the project's latest, with its own inputs and models."""
    out, concepts, earlier = Path(out) if out else None, Path(concepts) if concepts else None, job.finished_run(run)
    if concepts:
        read_concepts(concepts)
    if out and any(out.resolve() == Path(other.out).resolve() for other in job.runs.all() if other.out):
        raise InputError(out, "this holds an earlier run's results, which stay as they are; choose another folder")
    with _start(job, out):
        from flows.refresh import Continuation, iterate_flow

        asked = Continuation(
            run=earlier.id, iterations=iterations, tau=tau, min_confidence=min_confidence, retrain=retrain
        )
        return iterate_flow(job, out, concepts, asked)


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
    job: Job, out: Path | None, written: Sequence[str], other_input: Path | None
) -> AbstractContextManager[None]:
    """Refuse what can be refused quickly, and only then start Prefect."""
    pipeline = Pipeline(job)
    check_inputs(job)
    pipeline.protect_inputs([file for pattern in written if out for file in out.glob(pattern)], other_input)
    return _start(job, out)


def check_inputs(job: Job) -> Hierarchy:
    path = job.taxonomy_path
    check_size(path, hierarchy := Hierarchy.of(read_taxonomy(path, job.settings.taxonomy)))
    if job.settings.focus.domain:
        find_domain(hierarchy, job.settings.focus.domain)
    if examples := job.fetch(job.settings.focus.examples):
        read_terms(examples)
    return hierarchy


def _start(job: Job, out: Path | None) -> AbstractContextManager[None]:
    if out and out.exists() and not out.is_dir():
        raise InputError(out, "this is a file, and the output needs a folder")
    choose_device(job.settings.device)

    from gentaxo_core.graphs import require_dgl

    require_dgl()
    if out:
        out.mkdir(parents=True, exist_ok=True)
    return prefect_server(job.home, meanwhile=lambda: import_module("tasks.tracking").Tracker(job.home))


def name(job: Job, positions: str | Path, top: int = 10, out: str | Path | None = None) -> pa.Table:
    """Generate names for the positions of a table."""
    pipeline = _started(job, out, positions)
    asked = read_positions(Path(positions), load_hierarchy(pipeline.held_out.taxonomy))
    _ = pipeline.text  # A faulty corpus is refused before anything trains.
    return answers.names(pipeline, asked, top).table(out)


def place(job: Job, concepts: str | Path | Sequence[Concept], top: int = 10, out: str | Path | None = None) -> pa.Table:
    """Rank (parent, child) pairs for each concept. A leaf's child is empty."""
    if isinstance(concepts, str | Path):
        pipeline, concepts = _started(job, out, concepts), read_concepts(Path(concepts))
    else:
        pipeline = _started(job, out)
    return answers.placements(pipeline, concepts, top).table(out)


def relevance(
    job: Job, terms: str | Path | Sequence[str], core: str | Path | None = None, out: str | Path | None = None
) -> pa.Table:
    """The chance that each term lies in the domain, or the examples' topic, that the `focus` settings give."""
    pipeline = _started(job, out, *filter(None, [core, terms if isinstance(terms, str | Path) else None]))
    terms, focus = read_terms(Path(terms)) if isinstance(terms, str | Path) else terms, job.settings.focus
    examples = read_terms(file) if (file := job.fetch(focus.examples)) else []
    if focus.domain:
        find_domain(load_hierarchy(pipeline.taxonomy), focus.domain)
    described = pipeline.core_terms(table=InputFile.of(Path(core)) if core else None)
    call = relevance_stages.learn_relevance(
        held_out=HeldOut(pipeline.taxonomy, job.settings.seed),
        core=described,
        domain=focus.domain,
        examples=examples,
        vectors=job.settings.vectors.for_size(described.figures["terms_inside"]),
        survey=None,
        settings=job.settings.relevance,
    )
    model = relevance_stages.load_relevance(pipeline.run(call))
    assert model
    return answers.Answer(["term", "relevance"], list(zip(terms, model(terms), strict=True))).table(out)


def ingest(job: Job, out: str | Path | None = None) -> dict[str, float]:
    """Read the job's corpus into the warehouse, and return the counts. `out` gets the documents, as Parquet."""
    result = (pipeline := _started(job, out)).ingested
    pipeline.note_as_latest()
    if out:
        Corpus.open(result.folder, job.store).export(Path(out))
    return result.figures


def mine(job: Job, out: str | Path | None = None) -> dict[str, float]:
    """Find every mention of every concept, and return the counts. `out` gets the mentions, as Parquet."""
    pipeline = _started(job, out)
    if not job.corpus:
        raise GenTaxoError("there is nothing to mine without a corpus; pass --corpus")
    _ = pipeline.taxonomy_file
    with ThreadPoolExecutor(1) as aside:  # While workers read the corpus, this process gets the rest ready.
        taxonomy = aside.submit(lambda: matcher_of(tuple(load_hierarchy(pipeline.taxonomy).concepts)))
        aside.submit(load_pipeline, job.settings.sentences.pipeline)
        _ = pipeline.text, taxonomy.result()
        if out:  # And while the stage draws its sample, the mentions are written.
            assert pipeline.text
            text, concepts = pipeline.text.open(job.store), load_hierarchy(pipeline.taxonomy).concepts
            stored = store_mentions(text, concepts)
            mined = aside.submit(lambda: pipeline.mined)
            export_mentions(text, stored, concepts, Path(out))
            mined.result()
    assert pipeline.mined
    pipeline.note_as_latest()
    return pipeline.mined.figures


def _started(job: Job, out: str | Path | None, *inputs: str | Path) -> Pipeline:
    pipeline = Pipeline(job)
    if out and Path(out).is_dir():
        raise InputError(out, "this is a folder, and the output needs a file name")
    pipeline.protect_inputs([Path(out)] if out else [], *map(Path, inputs))
    if job.settings.device == "cuda":
        choose_device("cuda")
    return pipeline
