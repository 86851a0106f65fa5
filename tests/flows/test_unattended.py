"""Real Prefect and MLflow servers, a worker in each pool, and storage in a folder or on a local S3 server."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
import tomlkit
from mlflow import MlflowClient
from playwright.sync_api import expect
from prefect.client.base import PrefectHttpxSyncClient

from flows import curation
from flows.job import Job
from gentaxo_core.settings import load_settings
from warehouse.runs import now
from warehouse.storage import Storage

BIN, ROOT = Path(sys.executable).parent, Path(__file__).parents[2]
WATCH_HOSTS = """
import os, socket
def watched(function, host_of):
    def call(*arguments, **named):
        with open(os.environ["CONTACTED"], "a") as file:
            print(host_of(*arguments) if arguments else named["host"], file=file)
        return function(*arguments, **named)
    return call
socket.getaddrinfo = watched(socket.getaddrinfo, lambda host, *_: host)
for name in ("connect", "connect_ex"):
    setattr(socket.socket, name, watched(getattr(socket.socket, name), lambda _, to: to[0]))
"""


def eventually(find, seconds=400):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(1)
    return found


@pytest.fixture(scope="module")
def bucket():
    import s3fs
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
            patch.setenv(name, "test")
        s3fs.S3FileSystem().mkdir("team")
        yield "s3://team/gentaxo"
    server.stop()


@pytest.fixture(scope="module")
def served(gentaxo, demo, example, bucket, tmp_path_factory):
    """`init` and `serve` on a copy of the demo's home, from a folder with the user's own `flows` and `tasks`."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(demo[0] / ".gentaxo", folder / ".gentaxo")
    inputs = ["--taxonomy", example / "taxonomy.tsv", "--corpus", example / "*.jsonl", "--project", "food"]
    more = [f"--set=inputs.concepts={example / 'concepts.tsv'}", "--set=schedule.timezone=Asia/Tokyo"]
    assert gentaxo(folder, "init", *inputs, *more).returncode == 0
    (watch := folder / "watch").mkdir()
    (watch / "sitecustomize.py").write_text(WATCH_HOSTS)
    env = os.environ | {
        "PYTHONPATH": str(watch),
        "CONTACTED": str(watch / "hosts"),
        "PREFECT_WORKER_QUERY_SECONDS": "2",
    }
    command = [BIN / "gentaxo", "serve", "--prefect-port", "0", "--mlflow-port", "0"]
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            prefect, mlflow = (process.stdout.readline().split()[-1] for _ in range(2))
            env |= {"PREFECT_API_URL": f"{prefect}/api", "PREFECT_HOME": str(folder / "client")}
            yield SimpleNamespace(folder=folder, prefect=Prefect(prefect), mlflow=mlflow, env=env, pid=process.pid)
        finally:
            family = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0 and not psutil.wait_procs(family, 10)[1]
    hosts = set((watch / "hosts").read_text().split())
    assert {host for host in hosts if not host.startswith("/")} <= {"127.0.0.1", "b'127.0.0.1'", "localhost", "None"}


class Prefect:
    """Through Prefect's own HTTP client, which tries again when the server says that SQLite is busy."""

    def __init__(self, url):
        self._client = PrefectHttpxSyncClient(
            base_url=f"{url}/api", enable_csrf_support=True, trust_env=False, timeout=60
        )

    def __call__(self, method, path, **body):
        answer = self._client.request(method, path, json=body.get("body", body))
        return answer.json() if answer.content else None

    def deployment(self, name):
        return self("GET", f"/deployments/name/gentaxo-{name}")

    def runs(self, name):
        return self("POST", "/flow_runs/filter", deployments={"id": {"any_": [self.deployment(name)["id"]]}})

    def next_to_end(self, name, start):
        """The state of the first run of that deployment to end after `start` is called."""

        def ended():
            return {
                run["id"]: run["state"]
                for run in self.runs(name)
                if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")
            }

        before = ended()
        start()
        return eventually(lambda: next((state for key, state in ended().items() if key not in before), None))

    def run(self, name, **parameters):
        start = f"/deployments/{self.deployment(name)['id']}/create_flow_run"
        return self.next_to_end(name, lambda: self("POST", start, parameters=parameters))


def test_the_deployment_file_is_the_one_that_the_package_ships():
    assert (ROOT / "prefect.yaml").read_text() == (ROOT / "flows/prefect.yaml").read_text()


def test_the_next_refresh_is_visible_the_form_is_described_and_the_doctor_is_content(served):
    annual = served.prefect.deployment("refresh/annual")
    assert annual["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"
    for name in ("refresh/annual", "iterate/iterate", "ingest/ingest", "train/train", "backtest/backtest"):
        assert all(
            field["description"]
            for field in served.prefect.deployment(name)["parameter_openapi_schema"]["properties"].values()
        )
    state = served.prefect.run("doctor/monthly")
    assert state["type"] == "COMPLETED", state
    assert re.search(r"-01-14T18:00", served.prefect.runs("refresh/annual")[0]["expected_start_time"])
    sockets = (c for p in psutil.Process(served.pid).children(recursive=True) for c in p.net_connections())
    assert {c.laddr.ip for c in sockets if c.status == "LISTEN"} == {"127.0.0.1"}


def test_an_earlier_run_s_report_works_in_mlflow_s_viewer(served, page):
    (run,) = MlflowClient(served.mlflow).search_runs(
        ["1"], "tags.kind = 'refresh'", order_by=["start_time"], max_results=1
    )
    page.goto(f"{served.mlflow}/#/experiments/1/runs/{run.info.run_id}/artifacts/report.html")
    report = page.frame_locator("iframe")
    report.get_by_label("Search").fill("peanut oil", timeout=90_000)
    expect(report.locator("#detail mark").first).to_have_text("peanut oil", ignore_case=True)
    page.screenshot(path=served.folder / "mlflow.png")


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_a_schedule_fires_and_an_event_iterates_with_a_verdict_from_another_home(served, bucket, kind, tmp_path):
    storage = Storage(bucket if kind == "s3" else str(tmp_path / "shared"))
    if storage.local_path:
        shutil.copytree(served.folder / ".gentaxo/store", storage.local_path / "store")
    settings = tomlkit.parse((served.folder / "gentaxo.toml").read_text()).unwrap() | {"storage": str(storage)}
    settings["taxoexpan"]["epochs"] = 3 if kind == "s3" else 2
    settings["register_models"] = kind == "folder"
    (storage / "gentaxo.toml").write(tomlkit.dumps(settings).encode())
    deploy = [BIN / "prefect", "--no-prompt", "deploy", "--all"]
    env = served.env | {"GENTAXO_CONFIG": str(storage / "gentaxo.toml")}
    shutil.copy(ROOT / "prefect.yaml", tmp_path)
    subprocess.run(deploy, cwd=tmp_path, env=env, check=True)

    def schedule():
        annual, soon = served.prefect.deployment("refresh/annual")["id"], (now() + timedelta(seconds=3)).isoformat()
        served.prefect(
            "POST", f"/deployments/{annual}/schedules", body=[{"schedule": {"interval": 10**7, "anchor_date": soon}}]
        )
        served.prefect("POST", f"/deployments/{annual}/schedule")

    trained = len(served.prefect.runs("train-stage/gpu"))
    state = served.prefect.next_to_end("refresh/annual", schedule)
    assert state["type"] == "COMPLETED", state
    assert len(served.prefect.runs("train-stage/gpu")) == trained + 1

    laptop = Job(settings=load_settings(None, {"storage": str(storage)}), home=tmp_path / "laptop")
    (tmp_path / "sheet.csv").write_text("name,verdict\npeanut oil,reject\n")
    curation.import_sheet(laptop, tmp_path / "sheet.csv")
    event = {
        "event": "gentaxo.iterate.requested",
        "resource": {"prefect.resource.id": "test"},
        "occurred": now().isoformat(),
    }
    event |= {"id": os.urandom(16).hex(), "payload": {"iterations": 1}}
    state = served.prefect.next_to_end("iterate/iterate", lambda: served.prefect("POST", "/events", body=[event]))
    assert state["type"] == "COMPLETED", state

    first, second = laptop.runs.all()
    assert second.continues == first.id and first.out == str(storage / "results/food" / first.id)
    for run, has_it in ((first, True), (second, False)):
        table = httpx.get(
            f"{served.mlflow}/get-artifact",
            params={"run_uuid": run.mlflow_run, "path": "proposals.tsv"},
            trust_env=False,
            timeout=60,
        )
        assert (
            table.content == (Storage(run.out) / "proposals.tsv").read() and ("\tpeanut oil\t" in table.text) == has_it
        )


def test_a_failed_training_run_fails_its_parent_and_an_empty_pool_ends_in_a_message(served):
    changes = {"encoder.kind": "bert", "encoder.bert": "no/such-model"}
    config = str(served.folder / "gentaxo.toml")
    state = served.prefect.run("train/train", config=config, changes=changes)
    assert state["type"] == "FAILED" and "can't load no/such-model" in state["message"]

    served.prefect("POST", "/work_pools/", name="empty", type="process")
    served.prefect(
        "PATCH", f"/deployments/{served.prefect.deployment('train-stage/gpu')['id']}", work_pool_name="empty"
    )
    state = served.prefect.run("train/train", config=config, changes=changes | {"workers.wait_minutes": 0.02})
    assert state["type"] == "FAILED" and "the work pool empty has had no worker" in state["message"]
