"""A project's life: verdicts, an iteration, applying, and next year's refresh."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from mlflow import MlflowClient

from flows import api, curation, housekeeping, registry, trial
from flows.job import Job
from flows.packed_model import PackedModel, pack, unpack
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats import read_taxonomy
from gentaxo_core.formats.tables import write_table
from gentaxo_core.settings import load_settings
from tasks.tracking import Tracker


@pytest.fixture(scope="module")
def project(demo, example, quick, tmp_path_factory):
    """A job on a copy of the demo's home, with verdicts on its run."""
    folder = tmp_path_factory.mktemp("project")
    shutil.copytree(demo[0] / ".gentaxo", folder / "home")
    inputs = {"taxonomy": example / "taxonomy.tsv", "corpus": example / "corpus.jsonl"}
    job = Job(**inputs, settings=load_settings(None, quick), home=folder / "home")
    review = curation.open_review(job)[1]
    others = [name for entry in review.entries if (name := review.concepts[entry.node].name) != "peanut oil"]
    rejected, deferred = others[:2]
    sheet = [("peanut oil", "accept", "groundnut oil"), (rejected, "reject", ""), (deferred, "defer", "")]
    write_table(folder / "sheet.csv", ["name", "verdict", "new name"], sheet)
    curation.import_sheet(job, folder / "sheet.csv")
    return job, rejected, deferred


def test_an_iteration_honours_verdicts_trains_nothing_and_leaves_the_earlier_run_alone(project, rows, tmp_path, capsys):
    job, rejected, deferred = project
    earlier = job.finished_run()
    (more := tmp_path / "more.tsv").write_text(f"name\nroasted groundnut oil\n{rejected.upper()}S\n")
    with pytest.raises(GenTaxoError, match="earlier run's results"):
        api.iterate(job, earlier.out)
    done = api.iterate(job, concepts=more, tau=0.1, min_confidence=0.01)
    assert "train-" not in capsys.readouterr().err and job.finished_run(earlier.id) == earlier
    proposals = {row["name"]: row for row in rows(Path(done.out, "proposals.tsv"))}
    assert proposals.keys().isdisjoint({"peanut oil", "groundnut oil", rejected, f"{rejected.upper()}S", deferred})
    assert proposals["roasted groundnut oil"]["iteration"] == "3"
    completed = read_taxonomy(Path(done.out, "completed.tsv"), job.settings.taxonomy)
    assert [concept.name for concept in completed.concepts].count("groundnut oil") == 1
    assert done.figures["proposals_new"] >= 1 and done.figures["verdicts_reject"] == 1
    assert MlflowClient(done.mlflow_uri).get_run(done.mlflow_run).data.tags["continues"] == earlier.mlflow_run


def test_next_year_has_each_accepted_concept_once_and_no_rejected_one(project, example, rows, tmp_path):
    job, rejected, deferred = project
    assert curation.apply(job, tmp_path / "food-2028.tsv").added == 1
    new = ({"title": f"On {name}", "abstract": f"The {name} is good.", "year": 2027} for name in (rejected, deferred))
    (tmp_path / "2027.jsonl").write_text("\n".join(map(json.dumps, new)))
    job = job.model_copy(
        update={"taxonomy": tmp_path / "food-2028.tsv", "corpus": [*job.corpus, str(tmp_path / "2027.jsonl")]}
    )
    done = api.refresh(job, tmp_path / "out", example / "concepts.tsv")
    proposed = {row["name"] for row in rows(tmp_path / "out/proposals.tsv")}
    assert (
        done.project == "food"
        and deferred in proposed
        and proposed.isdisjoint({rejected, "peanut oil", "groundnut oil"})
    )
    assert curation.apply(job, tmp_path / "food-2029.tsv").added == 0
    for path in (tmp_path / "food-2029.tsv", tmp_path / "out/completed.tsv"):
        assert [concept.name for concept in read_taxonomy(path, job.settings.taxonomy).concepts].count(
            "groundnut oil"
        ) == 1
    assert "neither was trained on" in MlflowClient(done.mlflow_uri).get_model_version("gentaxo-food", "2").description

    assert housekeeping.clean(job, keep=1)[1] > 0 and len(curation.history(job)) == 3
    assert all(job.store.find(*address.split("/")) for address in job.finished_run().used)
    with pytest.raises(GenTaxoError, match="gone or damaged"):
        api.iterate(job, run=job.runs.all()[0].id)


def test_the_champion_moves_only_to_models_that_are_as_good(job_of, tmp_path, monkeypatch):
    def trained(changes):
        _ = (pipeline := Pipeline(job_of({"candidates.generation": False} | changes))).placing
        return pipeline

    tracker, champions = Tracker(tmp_path / "home"), []
    poor, good, poorer = ({"placer.method": "taxoexpan", "taxoexpan.epochs": 2}, {}, {"placer.method": "taxoexpan"})
    for changes in (poor, good, good, poorer):
        with tracker.run("train", {}) as run:
            registry.register(trained(changes), tracker, run, "food")
        champions.append(int(tracker.client.get_model_version_by_alias("gentaxo-food", "champion").version))
    assert champions == [1, 2, 2, 2] and len(tracker.client.search_model_versions()) == 3

    pack(trained({"seed": 1}), tmp_path / "other")
    new, old = trained({}), unpack(tmp_path / "other")
    seen = {name for side in (new, old) for name in side.held_out.folds[0].reduced.member_names}
    assert (asked := trial.questions(new, old)) and seen.isdisjoint(question.concept.name for question in asked)


def test_a_model_of_format_1_still_opens_and_answers(food, tmp_path, monkeypatch):
    """Users' registries hold such models. If a stage that they pack changes, `unpack` has to migrate them."""
    shutil.unpack_archive(Path(__file__).with_name("model-format-1.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)  # It names its encoder by a relative path.
    (model := PackedModel()).load_context(SimpleNamespace(artifacts={"models": "models"}))
    assert model.predict(None, {"name": ["walnut oil"]})["parent_name"][0] == "vegetable oil"
    names = model.predict(None, {"parents": [food.concepts[food.names.index("vegetable oil")].id]})["name"]
    assert names.str.endswith(" oil").any()


def test_a_registered_model_places_and_names_in_a_fresh_process(demo, food, tmp_path):
    parent = food.concepts[food.names.index("vegetable oil")].id
    script = f"""if True:
        import mlflow, pandas
        mlflow.set_tracking_uri({f"sqlite:///{demo[0]}/.gentaxo/mlflow.db"!r})
        model = mlflow.pyfunc.load_model("models:/gentaxo-food@champion")
        print(*model.predict(pandas.DataFrame({{"name": ["walnut oil"]}}), params={{"top": 1}})["parent_name"])
        print(*model.predict(pandas.DataFrame({{"parents": [{parent!r}]}}))["name"])
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    placed, named = done.stdout.splitlines()
    assert placed == "vegetable oil" and named and not list((demo[0] / ".gentaxo/artifacts").rglob("*.pkl"))
    required = "".join(file.read_text() for file in (demo[0] / ".gentaxo/artifacts").rglob("requirements.txt"))
    assert "mlflow" in required and "gentaxo" not in required
