"""`benchmarks/faults.py` tries these in every stage, and more."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
from mlflow import MlflowClient


def test_after_a_kill_and_a_corrupted_file_the_rerun_tidies_up_and_gives_the_same(gentaxo, demo, quick, tmp_path):
    shutil.copytree(demo[0] / ".gentaxo", home := tmp_path / ".gentaxo")
    shutil.rmtree(home / "store/train-gentaxo")
    command = [Path(sys.executable).with_name("gentaxo"), "demo", *(f"--set={k}={v}" for k, v in quick.items())]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not list(home.glob("store/train-gentaxo/*.checkpoint")):
            assert not psutil.wait_procs([psutil.Process(process.pid)], 0.02)[0]
        orphans = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert "crashed" in gentaxo(tmp_path, "runs").stdout.splitlines()[-1]
    for file in home.glob("store/train-placer/*/reranker.safetensors"):
        file.write_bytes(file.read_bytes()[:-64] + bytes(64))

    done = gentaxo(tmp_path, "demo")
    assert (
        done.returncode == 0 and "train-placer: reused" not in done.stderr and "train-taxoexpan: reused" in done.stderr
    )
    assert (tmp_path / "gentaxo-demo/proposals.tsv").read_bytes() == (
        demo[0] / "gentaxo-demo/proposals.tsv"
    ).read_bytes()
    states = {run.info.status for run in MlflowClient(f"sqlite:///{home / 'mlflow.db'}").search_runs(["1"])}
    assert "KILLED" in states and "RUNNING" not in states
    assert orphans and all(not p.is_running() or p.status() == "zombie" for p in orphans)


def test_the_doctor_names_each_fault(gentaxo, example, tmp_path):
    (tmp_path / "broken.xml").write_text("<PubmedArticleSet><PubmedArticle>")
    inputs = ["--taxonomy", example / "taxonomy.tsv", "--corpus", "broken.xml"]
    done = gentaxo(tmp_path, "doctor", *inputs, "--set=vectors.model=no/such-model")
    failed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert done.returncode == 1 and failed == ["corpus:", "models:"]
