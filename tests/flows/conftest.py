import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from flows.job import Job
from gentaxo_core.settings import load_settings


@pytest.fixture(scope="session")
def rows():
    def read(path):
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t"))

    return read


@pytest.fixture(scope="session")
def gentaxo(quick):
    """Run the installed command in a folder that has a `flows` and a `tasks` of the user's own."""

    def run(folder, *arguments, env=None):
        (folder / "flows").mkdir(exist_ok=True)
        for module in ("flows/__init__.py", "tasks.py"):
            (folder / module).write_text("raise RuntimeError('the wrong module was imported')")
        assignments = [f"--set={key}={value}" for key, value in quick.items()]
        command = [Path(sys.executable).with_name("gentaxo"), arguments[0], *assignments, *arguments[1:]]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | (env or {}))
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def demo(gentaxo, tmp_path_factory):
    """The folder of one whole refresh on real Prefect, DuckDB and MLflow, and what the command printed."""
    folder = tmp_path_factory.mktemp("it's a demo")
    done = gentaxo(folder, "demo")
    assert done.returncode == 0, done.stderr
    return folder, done


@pytest.fixture
def job_of(example, quick, demo, tmp_path):
    """A job on a copy of the demo's home."""
    shutil.copytree(demo[0] / ".gentaxo/store", tmp_path / "home/store")

    def build(overrides=None, **fields):
        fields = {"taxonomy": example / "taxonomy.tsv", "corpus": example / "corpus.jsonl"} | fields
        return Job(**{"home": tmp_path / "home"} | fields, settings=load_settings(None, quick | (overrides or {})))

    return build


@pytest.fixture
def used_folder(demo, tmp_path):
    """With a copy of the demo's home, whose databases take long to create."""
    shutil.copytree(demo[0] / ".gentaxo", tmp_path / ".gentaxo")
    return tmp_path
