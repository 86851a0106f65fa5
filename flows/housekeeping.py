"""`gentaxo clean`."""

from __future__ import annotations

import json
from collections import defaultdict

from flows.job import Job
from flows.pipeline.inputs import LATEST
from gentaxo_core.errors import GenTaxoError
from warehouse.pruning import prune


def clean(job: Job, keep: int = 2, dry_run: bool = False) -> tuple[int, int]:
    """Keep what each project's last `keep` finished runs and all since used. Gives the results and bytes freed."""
    projects = defaultdict(list)
    for run in job.runs.all():
        if run.state == "running":
            raise GenTaxoError(f"run {run.id} is still going, and may need any result; clean when it has ended")
        projects[run.project].append(run)
    kept: list[str] = []
    for runs in projects.values():
        finished = [place for place, run in enumerate(runs) if run.has_proposals][-keep:]
        for run in runs[finished[0] if finished else -keep :]:
            kept += [*run.used, *filter(None, run.pins.values())]
    if (latest := job.home / LATEST).exists():
        kept += filter(None, json.loads(latest.read_bytes())["pins"].values())
    return prune(job.store, kept, dry_run)
