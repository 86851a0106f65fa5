"""Disturb a refresh of the shipped example, run it again, and compare its proposals with an undisturbed run's.

    python benchmarks/faults.py SCRATCH_FOLDER [--set KEY=VALUE ...]

The full disk needs the right to mount a tmpfs, and is skipped without it.
"""

import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
from measuring import GENTAXO
from mlflow import MlflowClient

SCRATCH, COMMAND = Path(sys.argv[1]).absolute(), [GENTAXO, "demo", *sys.argv[2:]]


def start(home: Path, **environment: str) -> subprocess.Popen[str]:
    variables = os.environ | {"GENTAXO_HOME": str(home)} | environment
    command = [*COMMAND, "--out", str(SCRATCH / "out" / home.name)]
    return subprocess.Popen(
        command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def last_line(process: subprocess.Popen[str]) -> str:
    said = process.communicate()[1]
    return f"status {process.returncode}: {said.splitlines()[-1][:200]}" + " WITH A TRACEBACK" * ("Traceback" in said)


def building(process: subprocess.Popen[str], home: Path, besides: set[str]) -> str | None:
    """Wait until it builds a stage of another kind, or ends. Unlike `Path.glob`, this bears a folder that vanishes."""
    while process.poll() is None:
        partial = glob.glob("*/*.partial", root_dir=home / "store")  # noqa: PTH207
        if kinds := {Path(folder).parent.name for folder in partial} - besides:
            return kinds.pop()
        time.sleep(0.001)
    return None


def check(fault: str, home: Path, **environment: str) -> None:
    ended = last_line(start(home, **environment))
    same = len({(SCRATCH / "out" / name / "proposals.tsv").read_bytes() for name in ("undisturbed", home.name)}) == 1
    client = MlflowClient(environment.get("MLFLOW_TRACKING_URI", f"sqlite:///{home / 'mlflow.db'}"))
    running = len(client.search_runs(["1"], "attributes.status = 'RUNNING'"))
    print(f"{fault}\n  rerun: {ended[:8]}, same proposals: {same}, MLflow runs still running: {running}", flush=True)


def kills() -> None:
    home, killed = SCRATCH / "killed", set[str]()
    while kind := building(process := start(home), home, killed):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        killed.add(kind)
    check(f"kill -9 in each of {', '.join(sorted(killed))}", home)


def corruption() -> None:
    shutil.copytree(SCRATCH / "undisturbed", home := SCRATCH / "corrupted")
    for result in home.glob("store/*/*/"):
        largest = max(result.iterdir(), key=lambda file: file.stat().st_size)
        content = largest.read_bytes()
        largest.write_bytes(content[:-16] + bytes(len(content[-16:])))
    check("the largest file of every stored result changed in place", home)


def full_disk() -> None:
    (home := SCRATCH / "full").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", home], check=False).returncode:
        return
    try:
        process = start(home)
        while process.poll() is None and not (home / "store/build-ego-nets").exists():
            time.sleep(0.01)
        with suppress(OSError):
            (home / "filler").write_bytes(bytes(200 << 20))
        said = last_line(process)
        (home / "filler").unlink()
        check(f"a full disk; {said}", home)
    finally:
        subprocess.run(["umount", "--lazy", home], check=True)


def outage() -> None:
    home = SCRATCH / "outage"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"

    def serve() -> subprocess.Popen[bytes]:
        stores = [
            "--backend-store-uri",
            f"sqlite:///{SCRATCH}/server.db",
            "--artifacts-destination",
            f"{SCRATCH}/artifacts",
        ]
        command = [
            sys.executable,
            "-m",
            "mlflow",
            "server",
            "--port",
            url.rpartition(":")[2],
            "--workers",
            "1",
            *stores,
        ]
        variables = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_DISABLE_TELEMETRY": "true"}
        server = subprocess.Popen(
            command, env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )
        while True:
            with suppress(httpx.HTTPError):
                httpx.get(f"{url}/health", trust_env=False)
                return server
            time.sleep(0.5)

    server = serve()
    for fault, retries in {"for longer than the client waits": "1", "until the server is back": "7"}.items():
        shutil.rmtree(home / "store", ignore_errors=True)
        building(process := start(home, MLFLOW_TRACKING_URI=url, MLFLOW_HTTP_REQUEST_MAX_RETRIES=retries), home, set())
        os.killpg(server.pid, signal.SIGKILL)
        said = last_line(process) if retries == "1" else ""
        server = serve()
        check(f"MLflow unreachable {fault}; {said or last_line(process)}", home, MLFLOW_TRACKING_URI=url)
    os.killpg(server.pid, signal.SIGTERM)


if __name__ == "__main__":
    print(f"undisturbed; {last_line(start(SCRATCH / 'undisturbed'))}")
    for trial in (corruption, full_disk, outage, kills):
        trial()
