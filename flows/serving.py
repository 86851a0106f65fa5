"""`gentaxo serve`: Prefect, MLflow and the workers on one machine, on loopback."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from flows.embedded import noted, prefect_database, served_api, stop, stop_orphans
from flows.job import Job
from flows.setting_up import deployments
from gentaxo_core.errors import GenTaxoError
from warehouse.runs import Process

STARTUP_SECONDS = 300
POOLS = {"gentaxo-cpu": 2, "gentaxo-gpu": 1}
"""How many runs each pool's worker takes at a time. A run waits only for the other pool, so none can block its own."""


@dataclass
class Services:
    home: Path
    prefect_url: str
    mlflow_url: str
    environment: dict[str, str]
    running: dict[str, subprocess.Popen[bytes]] = field(default_factory=dict)

    def log_of(self, name: str) -> Path:
        return self.home / "logs" / f"{name}.log"

    def start(self, name: str, program: str, *arguments: object) -> subprocess.Popen[bytes]:
        """In a folder with no code in it, and out of reach of Ctrl-C, so that they can be stopped in order."""
        self.log_of(name).parent.mkdir(parents=True, exist_ok=True)
        with self.log_of(name).open("ab") as log:
            return subprocess.Popen(
                [sys.executable, "-m", program, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.log_of(name).parent,
                env=self.environment,
                start_new_session=True,
            )

    def check(self) -> None:
        for name, process in self.running.items():
            if process.poll() is not None:
                raise GenTaxoError(f"{name} has stopped; see {self.log_of(name)}")

    def wait_for(self, url: str) -> None:
        deadline = time.monotonic() + STARTUP_SECONDS
        while time.monotonic() < deadline:
            self.check()
            with suppress(httpx.HTTPError):
                if httpx.get(url, trust_env=False).is_success:
                    return
            time.sleep(0.3)
        raise GenTaxoError(f"{url} did not answer within {STARTUP_SECONDS} seconds; see {self.home / 'logs'}")


def _free_port(port: int, flag: str) -> int:
    try:
        with socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    except OSError as error:
        raise GenTaxoError(f"port {port} is in use; choose another with {flag}") from error


def _environment(home: Path, prefect_url: str, mlflow_url: str) -> dict[str, str]:
    return os.environ | {
        "GENTAXO_HOME": str(home),
        "MLFLOW_TRACKING_URI": mlflow_url,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "NO_PROXY": ",".join(filter(None, ["127.0.0.1", os.environ.get("NO_PROXY")])),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
        "PREFECT_API_URL": f"{prefect_url}/api",
        "PREFECT_HOME": str(home / "prefect"),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": prefect_database(home),
        "PREFECT_SERVER_SERVICES_SCHEDULER_MAX_SCHEDULED_TIME": "P400D",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "prefect" / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # Prefect would otherwise let any web page that the user opens start runs here.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": prefect_url,
        "PREFECT_SERVER_API_CSRF_PROTECTION_ENABLED": "true",
    }


@contextmanager
def serve(job: Job, config: Path, prefect_port: int = 4200, mlflow_port: int = 5000) -> Iterator[Services]:
    """On the home's own databases, so that runs made without the servers show in them."""
    stop_orphans(home := job.home)
    if running := served_api(home):
        raise GenTaxoError(f"{home} is served already, at {running.removesuffix('/api')}")
    ports = _free_port(prefect_port, "--prefect-port"), _free_port(mlflow_port, "--mlflow-port")
    prefect_url, mlflow_url = (f"http://127.0.0.1:{port}" for port in ports)
    services = Services(home, prefect_url, mlflow_url, _environment(home, prefect_url, mlflow_url))
    with ExitStack() as stack:

        def keep(name: str, *command: object, api_url: str = "") -> None:
            process = services.running[name] = services.start(name, *command)  # type: ignore[arg-type]
            stack.enter_context(noted(home, [process.pid], api_url))
            stack.callback(stop, [Process.of(process.pid)])

        (home / "prefect").mkdir(parents=True, exist_ok=True)
        keep(
            "prefect",
            "prefect",
            "server",
            "start",
            "--host",
            "127.0.0.1",
            "--port",
            ports[0],
            api_url=f"{prefect_url}/api",
        )

        from tasks.tracking import Tracker, local_uri

        Tracker(home, local=True)
        stores = "--backend-store-uri", local_uri(home), "--artifacts-destination", home / "artifacts"
        keep("mlflow", "mlflow", "server", "--host", "127.0.0.1", "--port", ports[1], "--workers", 1, *stores)
        services.wait_for(f"{prefect_url}/api/health")
        for pool, limit in POOLS.items():
            keep(pool, "prefect", "worker", "start", "--pool", pool, "--type", "process", "--limit", limit)
        for pool in POOLS:
            services.wait_for(f"{prefect_url}/api/work_pools/{pool}")
        services.wait_for(f"{mlflow_url}/health")
        (listing := home / "logs" / "prefect.yaml").write_text(
            deployments(config, job.settings.schedule), encoding="utf-8"
        )
        if services.start("deploy", "prefect", "--no-prompt", "deploy", "--all", "--prefect-file", listing).wait():
            raise GenTaxoError(f"the deployments could not be registered; see {services.log_of('deploy')}")
        yield services
