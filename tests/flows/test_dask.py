import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow.parquet as pq
import pytest

from flows.job import Job
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.settings import load_settings


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two worker processes."""

    def start(program, *arguments):
        shared = [
            "--host",
            "127.0.0.1",
            "--scheduler-file",
            tmp_path / "scheduler.json",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *shared, "--no-dashboard", *arguments]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)),
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=120) as client:
            client.wait_for_workers(2, 120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_what_one_machine_gives(cluster, example, tmp_path):
    (address, workers), lines = cluster, (example / "corpus.jsonl").read_text().splitlines()
    (corpus := tmp_path / "corpus").mkdir()
    for number in range(12):
        (corpus / f"{number}.jsonl").write_text("\n".join(lines[number::12]))

    def mined(home, **settings):
        settings = load_settings(None, {"workers": settings})
        pipeline = Pipeline(
            Job(taxonomy=example / "taxonomy.tsv", corpus=corpus, home=tmp_path / home, settings=settings)
        )
        return pq.read_table(pipeline.mined.folder / "passages.parquet"), pq.read_table(
            pipeline.phrases.folder / "phrases.parquet"
        )

    with ThreadPoolExecutor(1) as thread:
        spread = thread.submit(mined, "spread", dask=address)
        while not spread.done() and not list(tmp_path.glob("spread/store/sentences/*.partial")):
            time.sleep(0.005)
        workers[0].kill()
        assert not spread.done() and spread.result() == mined("alone")
    workers[1].kill()
    with pytest.raises(GenTaxoError, match="had no worker"):
        mined("empty", dask=address, wait_minutes=0.05)
