"""The curator's commands, for Python: verdict sheets, undoing, and applying what was accepted."""

from __future__ import annotations

import getpass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from flows.job import Job
from gentaxo_core.curation import sheets
from gentaxo_core.curation.applying import Applied, apply_verdicts
from gentaxo_core.curation.verdicts import Standing, Verdict
from gentaxo_core.errors import GenTaxoError, InputError
from gentaxo_core.files import refuse_overwrite
from gentaxo_core.names import variant_key
from gentaxo_core.publishing.review import Choice, Entry, Review
from warehouse.runs import REVIEW, Run


def load_review(job: Job, run: Run) -> Review | None:
    """None if it is gone or damaged."""
    try:
        return Review.model_validate_json((job.runs.folder(run) / REVIEW).read())
    except FileNotFoundError, ValidationError:
        return None


def open_review(job: Job, wanted: str | None = None) -> tuple[Run, Review]:
    if review := load_review(job, run := job.finished_run(wanted)):
        return run, review
    raise InputError(str(job.runs.folder(run) / REVIEW), "missing or damaged; run `gentaxo refresh` again")


def export_sheet(job: Job, out: str | Path, run: str | None = None) -> int:
    """Write the undecided proposals as a sheet to fill in, and count them."""
    record, review = open_review(job, run)
    inputs = [record.job["taxonomy"], *record.job["corpus"], job.settings.inputs.concepts]
    refuse_overwrite([Path(out)], map(Path, filter(None, inputs)))
    return sheets.write_sheet(Path(out), review, job.verdicts(record.project).standing())


def import_sheet(job: Job, sheet: str | Path, run: str | None = None, who: str | None = None) -> list[Verdict]:
    """Store a sheet's verdicts, and return those that changed anything."""
    record = job.finished_run(run)
    others = [
        other for other in reversed(job.runs.all(record.project)) if other.has_proposals and other.id != record.id
    ]
    records, log = [record, *others], job.verdicts(record.project)
    review_at = cache(lambda place: load_review(job, records[place]))

    def locate(key: str) -> tuple[Review, Entry, str] | None:
        reviews = ((review_at(place), source.id) for place, source in enumerate(records))
        return next(
            ((review, review.by_key[key], source) for review, source in reviews if review and key in review.by_key),
            None,
        )

    verdicts, standing = sheets.read_sheet(Path(sheet), locate, who or getpass.getuser()), log.standing()
    log.append(new := [v for v in verdicts if not v.says_the_same(standing.on(v.proposed, v.sense))])
    return new


def history(job: Job) -> list[Verdict]:
    return job.verdicts(job.project() or job.finished_run().project).history()


def undo(job: Job, name: str, who: str | None = None) -> list[Verdict]:
    """Withdraw the verdict that holds on a proposal of any run, and return it."""
    log = job.verdicts(job.project() or job.finished_run().project)
    if not (found := [v for v in log.standing() if variant_key(name) in (v.subject[0], variant_key(v.name))]):
        raise GenTaxoError(f"there is no verdict on {name!r} in {log.folder}")
    log.append([verdict.undone(who or getpass.getuser()) for verdict in found])
    return found


def apply(job: Job, out: str | Path, min_confidence: float | None = None, run: str | None = None) -> Applied:
    """Write the taxonomy with the accepted concepts; with `min_confidence`, also with undecided ones that reach it."""
    source, record = job.taxonomy_path, job.finished_run(run)
    verdicts = list(standing := (log := job.verdicts(record.project)).standing())
    if min_confidence is not None:
        review, who = open_review(job, record.id)[1], f"a confidence of at least {min_confidence:.0%}"
        verdicts += [
            review.verdict(entry, Choice(decision="accept"), who, record.id)
            for entry in review.entries
            if entry.confidence >= min_confidence and not standing.on(review.concepts[entry.node].name, entry.sense)
        ]
    applied = apply_verdicts(source, Standing(verdicts), Path(out), job.settings.taxonomy)
    log.note_applied({verdict.id: applied.written[verdict.id] for verdict in standing if verdict.id in applied.written})
    return applied
