"""Send a training stage to the GPU work pool, and wait for it, but never for ever."""

from __future__ import annotations

import os
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from prefect import get_client
from prefect.deployments import run_deployment
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Cancelled

from flows.job import Job
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from warehouse.runs import BEAT_SECONDS, Pins, beating, last_beat, now
from warehouse.storage import Storage

DEPLOYMENT = "gentaxo-train-stage/gpu"
POLL_SECONDS = 1
MISSED_HEARTBEATS = 3


def live_workers(client: Any, pool: str) -> list[str]:
    return [
        worker.name
        for worker in client.read_workers_for_work_pool(pool)
        if worker.last_heartbeat_time
        and now() - worker.last_heartbeat_time
        < MISSED_HEARTBEATS * timedelta(seconds=worker.heartbeat_interval_seconds or 30)
    ]


def _beat_file(job: Job, run: object) -> Storage:
    return job.storage / "processes" / f"{run}.beat"


def train_in_pool(job: Job, pins: Pins, result: str) -> None:
    recorded = Pipeline(job).recorded_job()
    recorded["settings"]["storage"] = str(job.storage)
    try:
        parameters = {"job": recorded, "pins": pins, "result": result}
        started: Any = run_deployment(DEPLOYMENT, parameters=parameters, flow_run_name=f"train {result}", timeout=0)
    except ObjectNotFound as error:
        raise GenTaxoError(
            f"there is no deployment {DEPLOYMENT}; deploy it, or set workers.gpu_pool = false"
        ) from error
    with get_client(sync_client=True) as client:
        try:
            state = _wait(client, job, started)
        except BaseException:
            client.set_flow_run_state(started.id, Cancelled(message="The run that asked for it has ended."), force=True)
            raise
    if not state.is_completed():
        raise GenTaxoError(f"the training run {started.id} ({result}) ended as {state.name}: {state.message}")


def _wait(client: Any, job: Job, run: Any) -> Any:
    """A run that is queued waits as long as its pool has a worker. One that has begun waits as long as it beats."""
    minutes, last_sign, last_life = job.settings.workers.wait_minutes, None, time.monotonic()
    while not (state := client.read_flow_run(run.id).state).is_final():
        if state.is_scheduled():
            sign: object = time.monotonic() if live_workers(client, run.work_pool_name) else last_sign
        else:
            sign = state.type, last_beat(_beat_file(job, run.id))
        if sign != last_sign:
            last_sign, last_life = sign, time.monotonic()
        elif time.monotonic() - last_life > 60 * minutes:
            waited = f"for {minutes:g} minutes (workers.wait_minutes)"
            if not state.is_scheduled():
                raise GenTaxoError(f"the training run {run.id} has been silent {waited}; its worker may have died")
            advice = (
                f"start one with `prefect worker start --pool {run.work_pool_name}`, or set workers.gpu_pool = false"
            )
            raise GenTaxoError(f"the work pool {run.work_pool_name} has had no worker {waited}; {advice}")
        time.sleep(POLL_SECONDS)
    return state


def train_here(recorded: dict[str, Any], pins: Pins, result: str) -> None:
    job = Job.model_validate(recorded | {"home": os.environ.get("GENTAXO_HOME") or Path.home() / ".gentaxo"})
    with beating(_beat_file(job, flow_run.get_id()), min(BEAT_SECONDS, 15 * job.settings.workers.wait_minutes)):
        getattr(Pipeline(job, pins=pins), result)
