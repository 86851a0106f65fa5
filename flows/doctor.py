"""`gentaxo doctor`: find now what would stop the next refresh."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

from flows.api import check_inputs
from flows.embedded import served_api
from flows.job import Job
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.pretrained import load_pretrained, revision_of
from gentaxo_core.requests import read_concepts
from warehouse.readers.locations import without_secrets
from warehouse.runs import now
from warehouse.sources import find_sources
from warehouse.store import MANIFEST, inspect

LEAST_FREE_BYTES = 2 * 2**30
STORE_PER_CORPUS_BYTE = 8
ANNUAL = "gentaxo-refresh/annual"
HORIZON = timedelta(days=400)


@dataclass(frozen=True)
class Check:
    subject: str
    passed: bool
    finding: str


class _Doctor:
    """Each public method is a check. It says what it found, or raises."""

    def __init__(self, job: Job) -> None:
        self._job, self._settings, self._concepts, self._corpus_bytes = job, job.settings, 0, 0

    def taxonomy(self) -> str:
        job = (
            self._job
            if self._job.taxonomy
            else Job.configured(self._settings).model_copy(update={"home": self._job.home})
        )
        self._concepts, project = len(check_inputs(job)), job.project()
        if concepts := job.fetch(self._settings.inputs.concepts):
            read_concepts(concepts)
        verdicts = len(job.verdicts(str(project)).history())
        return f"{job.taxonomy} has {self._concepts:,} concepts; its project {project} has {verdicts:,} verdicts"

    def corpus(self) -> str:
        """New files are read, so that a damaged one shows now. The refresh then finds them done."""
        from warehouse.shards import shard_sources

        patterns, store = self._job.corpus if self._job.taxonomy else self._settings.inputs.corpus, self._job.store
        if not (sources := find_sources(patterns, store)):
            return "none is configured"
        read = shard_sources(sources, self._settings.corpus, store)
        self._corpus_bytes = sum(sum(result.sizes.values()) for result in read)
        return f"{len(sources):,} sources hold {sum(result.figures['records'] for result in read):,.0f} records"

    def storage(self) -> str:
        (probe := self._job.storage / "processes" / f"{uuid.uuid4().hex}.probe").write(b"")
        probe.remove()
        return f"{self._job.storage} can be written to, and holds {len(self._job.runs.all()):,} runs"

    def disk(self) -> str:
        (root := self._job.store.root).mkdir(parents=True, exist_ok=True)
        used = sum(file.stat().st_size for file in root.glob("*/*/*") if file.parent.suffix == "")
        needed, free = (
            LEAST_FREE_BYTES + max(0, STORE_PER_CORPUS_BYTE * self._corpus_bytes - used),
            shutil.disk_usage(root).free,
        )
        if free < needed:
            raise GenTaxoError(
                f"{root} has {free / 2**30:.1f} GiB free, and a refresh needs about {needed / 2**30:.1f}"
            )
        return f"{free / 2**30:,.1f} GiB are free, and the store takes {used / 2**30:,.1f}"

    def stored_results(self) -> str:
        folders = [
            manifest.parent for manifest in self._job.store.root.glob(f"*/*/{MANIFEST}") if not manifest.parent.suffix
        ]
        damaged = [folder for folder in folders if not inspect(folder, thorough=True)]
        for folder in damaged:
            shutil.rmtree(folder, ignore_errors=True)
        removed = f"; {len(damaged):,} damaged ones were removed, and will be built again" if damaged else ""
        return f"{len(folders) - len(damaged):,} are whole{removed}"

    def models(self) -> str:
        from gentaxo_core.devices import choose_device
        from gentaxo_core.graphs import require_dgl

        require_dgl()
        wanted = {"vectors.model": self._settings.vectors.for_size(self._concepts).model}
        wanted |= {"encoder.bert": self._settings.encoder.bert} if self._settings.encoder.kind == "bert" else {}
        for setting, model in wanted.items():
            load_pretrained(model, setting)
        cached = "; ".join(f"{model} loads, at {revision_of(model)}" for model in wanted.values())
        return f"{cached}; this machine trains on {choose_device('auto')}"

    def mlflow(self) -> str:
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
        from tasks.tracking import Tracker

        return f"{without_secrets(Tracker(self._job.home).uri)} answers"

    @cached_property
    def _api(self) -> str | None:
        return os.environ.get("PREFECT_API_URL") or served_api(self._job.home)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        from prefect import get_client
        from prefect.exceptions import ObjectNotFound
        from prefect.settings import temporary_settings

        with temporary_settings({"api.url": self._api}), get_client(sync_client=True) as client:
            if problem := client.api_healthcheck():
                raise GenTaxoError(
                    f"the Prefect server at {without_secrets(str(self._api))} does not answer: {problem}"
                )
            try:
                yield client
            except ObjectNotFound as error:
                raise GenTaxoError("the Prefect server lacks the deployments; run `prefect deploy --all`") from error

    def schedule(self) -> str:
        """A server looks only 100 days ahead by itself, so it is asked to look further."""
        if not self._api:
            return "no Prefect server is running, so nothing is scheduled; `gentaxo serve` starts one"
        from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter

        with self._client() as client:
            annual = client.read_deployment_by_name(ANNUAL)
            ahead = {"end_time": (now() + HORIZON).isoformat(), "min_runs": 1}
            client.request("POST", f"/deployments/{annual.id}/schedule", json=ahead)
            runs = client.read_flow_runs(
                deployment_filter=DeploymentFilter.model_validate({"id": {"any_": [annual.id]}}),
                flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": ["SCHEDULED"]}}}),
            )
        if not runs or annual.paused:
            raise GenTaxoError(f"the deployment {ANNUAL} is paused, or has no run in the next {HORIZON.days} days")
        return f"the next refresh is at {min(run.expected_start_time for run in runs):%Y-%m-%d %H:%M %Z}"

    def workers(self) -> str:
        found = []
        if address := self._settings.workers.dask:
            from tasks.dask_workers import connect

            with connect(address) as cluster:
                found.append(("the Dask cluster", len(cluster.nthreads())))
        if self._api:
            from flows.gpu_pool import DEPLOYMENT, live_workers

            with self._client() as client:
                names = [ANNUAL, DEPLOYMENT] if self._settings.workers.gpu_pool else [ANNUAL]
                pools = [client.read_deployment_by_name(name).work_pool_name for name in names]
                found += [(f"the pool {pool}", len(live_workers(client, pool))) for pool in pools]
        if empty := [name for name, count in found if not count]:
            raise GenTaxoError(f"there is no worker in {' or '.join(empty)}")
        return "; ".join(f"{name} has {count}" for name, count in found) or "commands run in their own process"


def examine(job: Job) -> Iterator[Check]:
    doctor = _Doctor(job)
    checks: list[Callable[[], str]] = [getattr(doctor, name) for name in vars(_Doctor) if not name.startswith("_")]
    for check in checks:
        subject = check.__name__.replace("_", " ")
        try:
            yield Check(subject, True, check())
        except (GenTaxoError, OSError) as error:
            yield Check(subject, False, str(error))


def report(checks: Iterator[Check]) -> None:
    """Print each, and fail if any did."""
    failed = []
    for check in checks:
        print(f"{'ok    ' if check.passed else 'FAILED'} {check.subject}: {check.finding}", flush=True)
        failed += [] if check.passed else [f"{check.subject}: {check.finding}"]
    if failed:
        raise GenTaxoError(f"the next refresh would fail. {'. '.join(failed)}")
