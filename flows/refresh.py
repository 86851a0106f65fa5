"""The annual refresh and the iterations that continue it, as Prefect flows."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from prefect import flow
from pydantic import BaseModel, Field

from flows.curation import load_review
from flows.job import Job
from flows.pipeline.inputs import Trainer
from flows.registry import register
from flows.tracked import Finished, TrackedRun, tracked
from gentaxo_core.curation.applying import apply_verdicts
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats import load
from gentaxo_core.publishing.review import Review
from gentaxo_core.settings.completion import Probability
from tasks.stage import VERSIONS, InputFile
from tasks.stages.completing import load_state, waiting_given
from tasks.stages.reading import kept_file, load_hierarchy, read_given
from warehouse.projects import remember_project
from warehouse.runs import REVIEW, Run
from warehouse.store import Result

HEADLINE = (
    "{proposals:,.0f} proposals ({proposals_given:,.0f} given, {proposals_extracted:,.0f} extracted, "
    "{proposals_generated:,.0f} generated); about {expected_right:,.0f} are expected to be right."
)
TABLE = ("name", "parents", "children", "confidence", "relevance", "origin", "iteration", "documents", "new")


class Continuation(BaseModel, extra="forbid"):
    run: str | None = None
    iterations: int = Field(default=1, ge=1)
    tau: Probability | None = None
    min_confidence: Probability | None = None
    retrain: bool = False


def refresh(job: Job, out: Path | None, concepts: Path | None, trainer: Trainer | None = None) -> Finished:
    with tracked(job, "refresh", trainer) as run:
        given = run.pipeline.run(read_given(file=InputFile.of(concepts))) if concepts else None
        remember_project(job.storage, run.record.project, load_hierarchy(run.pipeline.held_out.taxonomy))
        earlier = [other for other in job.runs.all(run.record.project) if other.has_proposals]
        return _propose(run, given, earlier[-1] if earlier else None, HEADLINE, out, concepts)


def iterate(
    job: Job, out: Path | None, concepts: Path | None, asked: Continuation, trainer: Trainer | None = None
) -> Finished:
    earlier = job.finished_run(asked.run)
    job, pins = continued_job(job, earlier, asked), earlier.pins
    everywhere = job.settings.candidates.tau < earlier.job["settings"]["candidates"]["tau"]
    if asked.retrain:
        job, pins = _with_accepted(job, earlier), {"ingested": pins["ingested"]} if "ingested" in pins else {}
    with tracked(job, "iterate", trainer, earlier, pins) as run:
        given = run.pipeline.run(read_given(file=InputFile.of(concepts))) if concepts else None
        if asked.retrain:
            given = run.pipeline.run(
                waiting_given(last_iteration=job.store.at(str(earlier.pins["last_iteration"])), more=given)
            )
        return _propose(run, given, earlier, f"{{proposals_new:,.0f}} new among {HEADLINE}", out, concepts, everywhere)


def continued_job(job: Job, earlier: Run, asked: Continuation) -> Job:
    """The earlier run's job with what was asked for. Fails if its results can't serve."""
    needed = ["source", "last_iteration", "ingested"] if asked.retrain else list(earlier.pins)
    addresses = [address for name in needed if name != "published" and (address := earlier.pins.get(name))]
    if not all(job.store.find(*address.split("/")) for address in addresses):
        raise GenTaxoError(f"the stored results of run {earlier.id} are gone or damaged; run `gentaxo refresh` again")
    if any(VERSIONS.get(kind := address.partition("/")[0]) != earlier.versions[kind] for address in addresses):
        raise GenTaxoError(f"run {earlier.id} was made by another version of GenTaxo; run `gentaxo refresh` again")
    recorded = earlier.model_copy(deep=True).job
    loop, candidates = recorded["settings"]["loop"], recorded["settings"]["candidates"]
    done = 1 if asked.retrain else load_state(job.store.at(str(earlier.pins["last_iteration"]))).iteration
    loop["max_iter"] = done + asked.iterations
    loop["min_confidence"] = loop["min_confidence"] if asked.min_confidence is None else asked.min_confidence
    candidates["tau"] = candidates["tau"] if asked.tau is None else asked.tau
    return job.continuing(recorded)


def _with_accepted(job: Job, earlier: Run) -> Job:
    source, settings = kept_file(job.store.at(str(earlier.pins["source"]))), job.settings.taxonomy
    target = job.home / "downloads" / earlier.id / f"with-accepted{load(source, settings).completed_suffix}"
    apply_verdicts(source, job.verdicts(earlier.project).standing(), target, settings)
    return job.model_copy(update={"taxonomy": target})


def _propose(
    run: TrackedRun,
    given: Result | None,
    earlier: Run | None,
    headline: str,
    out: Path | None,
    concepts: Path | None,
    everywhere: bool = False,
) -> Finished:
    pipeline, project = run.pipeline, run.record.project
    trains, standing = "placer" not in pipeline.pins, pipeline.job.verdicts(project).standing()
    run.log_inputs(given)
    _ = pipeline.source
    before = load_review(pipeline.job, earlier) if earlier else None
    previous = {entry.key: before.concepts[entry.node].name for entry in before.entries} if before else None
    published = pipeline.publish(pipeline.complete(given, standing, everywhere), project, previous)

    figures = published.figures | pipeline.placer.figures | {"concepts": pipeline.taxonomy.figures["concepts"]}
    figures |= {"documents": pipeline.ingested.figures["documents"]} if pipeline.text else {}
    if counts := Counter(verdict.decision for verdict in standing):
        figures |= {f"verdicts_{decision}": count for decision, count in counts.items()}
        figures["acceptance_rate"] = counts["accept"] / counts.total()
    review = Review.model_validate_json((published.folder / REVIEW).read_bytes())
    run.tracker.log_table(run.id, "proposals.table.json", TABLE, _rows(review))
    if trains and pipeline.settings.register_models:
        pipeline.tell(*register(pipeline, run.tracker, run.id, project))
    return run.finish(published, figures, headline, out, concepts)


def _rows(review: Review) -> list[list[object]]:
    rows: list[list[object]] = []
    for entry in review.entries:
        concept = review.concepts[entry.node]
        relatives = (
            "; ".join(review.concepts[n].name for n in nodes)
            for nodes in (concept.parents, review.children[entry.node])
        )
        evidence = entry.confidence, entry.relevance, entry.origin, entry.iteration, entry.documents, entry.is_new
        rows.append([concept.name, *relatives, *evidence])
    return rows


@flow(name="gentaxo-refresh", persist_result=False)
def refresh_flow(job: Job, out: Path | None, concepts: Path | None = None) -> Finished:
    return refresh(job, out, concepts)


@flow(name="gentaxo-iterate", persist_result=False)
def iterate_flow(job: Job, out: Path | None, concepts: Path | None, asked: Continuation) -> Finished:
    return iterate(job, out, concepts, asked)
