import sqlite3

import pytest

from flows import api
from flows.pipeline import Pipeline
from gentaxo_core.errors import GenTaxoError
from gentaxo_core.formats import read_taxonomy
from gentaxo_core.hierarchy import Hierarchy, reachable
from gentaxo_core.names import name_key
from gentaxo_core.settings import Settings
from tasks.direct_runner import DirectRunner
from tasks.stage import InputFile
from tasks.stages.reading import read_given

TRAINING = {"pretrain-mct", "train-gentaxo", "train-taxoexpan", "train-placer"}
JUDGING = {"survey-names", "learn-relevance", "rehearse", "estimate-missing"}
LOOP = {"iteration", "publish"}


def stages_run(job, concepts):
    """Run the stages without Prefect. Gives the kinds that had to be built, and the published result."""
    built = set()

    def runner(call):
        if not job.store.find(call.kind, call.key):
            built.add(call.kind)
        return DirectRunner(job.store)(call)

    pipeline = Pipeline(job, runner)
    given = pipeline.run(read_given(file=InputFile.of(concepts)))
    return built, pipeline.publish(pipeline.complete(given))


def runs_in(home):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{home / 'mlflow.db'}")
    return client, client.search_runs([client.get_experiment_by_name("gentaxo").experiment_id], order_by=["start_time"])


def test_the_proposals_are_ranked_new_and_leave_no_given_concept_out(demo, rows, example, food):
    out = demo[0] / "gentaxo-demo"
    proposals = rows(out / "proposals.tsv")
    confidences = [float(row["confidence"]) for row in proposals]
    assert confidences == sorted(confidences, reverse=True) and 0 < confidences[-1] <= confidences[0] <= 1
    assert {name_key(row["name"]) for row in proposals}.isdisjoint(map(name_key, food.names))
    given = [row["name"] for row in proposals + rows(out / "runners-up.tsv") if row["origin"] == "given"]
    assert sorted(given) == sorted(row["name"] for row in rows(example / "concepts.tsv"))
    oil = next(row for row in proposals if row["name"] == "peanut oil")
    assert oil["parent_names"] == "vegetable oil" and "peanut oil" in oil["evidence"].lower()
    assert "report.html" in demo[1].stdout and "mlflow ui --backend-store-uri" in demo[1].stdout
    assert "Warning" not in demo[1].stderr and "leaked" not in demo[1].stderr


def test_the_completed_taxonomy_is_the_old_one_with_the_proposals(demo, rows, food):
    out = demo[0] / "gentaxo-demo"
    taxonomy = read_taxonomy(out / "completed.tsv", Settings().taxonomy)
    completed, proposals = Hierarchy.of(taxonomy), rows(out / "proposals.tsv")
    assert not list(taxonomy.cycles()) and len(completed) == len(food) + len(proposals)
    ids = {key: key for key in food.numbers} | {row["id"]: row["completed_id"] for row in proposals}
    for row in proposals:
        node = completed.numbers[ids[row["id"]]]
        for column, links in (("parents", completed.parents), ("children", completed.children)):
            assert set(links[node]) == {completed.numbers[ids[key]] for key in row[column].split("|") if key}
    assert not any(set(parents) & reachable(parents, completed.parents) for parents in completed.parents)


def test_mlflow_has_a_parent_run_and_a_child_for_each_stage(demo):
    client, (parent, *children) = runs_in(demo[0] / ".gentaxo")
    by_name = {
        run.info.run_name: run for run in children if run.data.tags.get("mlflow.parentRunId") == parent.info.run_id
    }
    assert set(by_name) >= {*TRAINING, "read-taxonomy", "ingest-corpus", "mine-sentences", "iteration 1", "iteration 2"}
    assert {run.info.status for run in (parent, *by_name.values())} == {"FINISHED"}
    assert {"taxonomy_hash", "corpus_hash", "generator.epochs"} <= set(parent.data.params)
    assert parent.data.metrics["proposals"] > 0 and "validation_parent_hit1" in parent.data.metrics
    published = {artifact.path for artifact in client.list_artifacts(parent.info.run_id)}
    assert {"proposals.tsv", "runners-up.tsv", "completed.tsv", "report.html"} <= published
    assert {entry.dataset.name for entry in parent.inputs.dataset_inputs} >= {"taxonomy.tsv", "corpus.jsonl"}
    assert parent.info.run_name.startswith("food: refresh") and "proposals" in parent.data.tags["mlflow.note.content"]
    assert len(client.load_table(parent.info.experiment_id, "proposals.table.json")) == parent.data.metrics["proposals"]
    assert parent.data.tags["revisions"] and "learn-relevance" in by_name
    generator = by_name["train-gentaxo"].info.run_id
    assert len(client.get_metric_history(generator, "validation_loss")) > 1
    assert "gentaxo.safetensors" in {artifact.path for artifact in client.list_artifacts(generator)}


def test_a_rerun_from_python_takes_every_task_from_the_cache_and_a_failure_spoils_nothing(
    demo, job_of, example, tmp_path
):
    home, out = demo[0] / ".gentaxo", tmp_path / "out"
    api.refresh(job_of(home=home), out, example / "concepts.tsv")
    proposals = (out / "proposals.tsv").read_bytes()
    assert proposals == (demo[0] / "gentaxo-demo/proposals.tsv").read_bytes()
    with sqlite3.connect(home / "prefect/prefect.db") as database:
        states = dict(database.execute("SELECT state_name, count(*) FROM task_run GROUP BY 1"))
    assert set(states) == {"Completed", "Cached"} and states["Cached"] == states["Completed"] - 2  # Each publishes.

    (broken := tmp_path / "broken.xml").write_text("<PubmedArticleSet><PubmedArticle>")
    with pytest.raises(GenTaxoError, match=r"broken\.xml"):
        api.refresh(job_of(home=home, corpus=broken), out)
    assert (out / "proposals.tsv").read_bytes() == proposals
    failed = [run.info.run_name for run in runs_in(home)[1] if run.info.status != "FINISHED"]
    assert len(failed) == 2 and "ingest-corpus" in failed
    assert stages_run(job_of(home=home), example / "concepts.tsv")[0] <= {"publish"}


def test_the_same_seed_gives_the_same_proposals_from_an_empty_home(demo, job_of, example, tmp_path):
    built, published = stages_run(job_of(home=tmp_path / "empty"), example / "concepts.tsv")
    assert built >= TRAINING
    for name in ("proposals.tsv", "runners-up.tsv"):
        assert (published.folder / name).read_bytes() == (demo[0] / "gentaxo-demo" / name).read_bytes()


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"loop.min_confidence": 0.5}, LOOP),
        ({"generator.epochs": 2}, {"train-gentaxo", *JUDGING, *LOOP}),
        (
            {"taxoexpan.epochs": 2},
            {"train-taxoexpan", "train-placer", *JUDGING, *LOOP},
        ),
    ],
)
def test_a_changed_setting_runs_only_the_stages_after_it(job_of, example, overrides, expected):
    assert stages_run(job_of(overrides), example / "concepts.tsv")[0] == expected


def test_a_new_corpus_file_runs_only_the_stages_after_it(job_of, example, tmp_path):
    (more := tmp_path / "more.jsonl").write_text('{"title": "Garlic", "abstract": "Fry garlic in olive oil."}\n')
    built, _ = stages_run(job_of(corpus=[example / "corpus.jsonl", more]), example / "concepts.tsv")
    assert built >= {"ingest-corpus", "mine-sentences", "mine-phrases", *LOOP}
    assert built.isdisjoint(
        {"read-taxonomy", "encode-concepts", "build-subgraphs", "build-ego-nets", "train-taxoexpan"}
    )
    assert len(list((tmp_path / "home/store/sentences").glob("*/sentences.parquet"))) == 2


def test_with_no_corpus_mining_and_pre_training_are_skipped(job_of, example, rows, capsys):
    built, published = stages_run(job_of(corpus=[]), example / "concepts.tsv")
    assert "No corpus was given" in capsys.readouterr().err
    assert built.isdisjoint({"mine-sentences", "pretrain-mct"}) and rows(published.folder / "proposals.tsv")


def test_the_paper_preset_runs_on_taxoexpan_alone(job_of, example, rows):
    small = {"generator.epochs": 1, "taxoexpan.width": 8, "taxoexpan.output_width": 16, "loop.min_confidence": 0.01}
    _, published = stages_run(job_of({"preset": "paper", **small}), example / "concepts.tsv")
    given = [row for row in rows(published.folder / "proposals.tsv") if row["origin"] == "given"]
    assert given and not any(row["children"].startswith("F") for row in given)


def test_a_corpus_that_names_no_concept_still_gives_proposals(job_of, example, tmp_path, rows):
    (other := tmp_path / "other.jsonl").write_text('{"title": "Quasars", "abstract": "They are far."}\n')
    assert rows(stages_run(job_of(corpus=other), example / "concepts.tsv")[1].folder / "proposals.tsv")


def test_the_smallest_taxonomy_runs(job_of, example, tmp_path, rows):
    (flat := tmp_path / "flat.tsv").write_text(
        "id\tname\tparents\nr\tfood\t\n" + "".join(f"{n}\tdish {n}\tr\n" for n in range(20))
    )
    proposals = rows(stages_run(job_of(taxonomy=flat), example / "concepts.tsv")[1].folder / "proposals.tsv")
    assert proposals[0]["parents"] == "r"


def test_given_concepts_alone_are_placed_with_no_corpus_and_no_generation(job_of, example, rows):
    built, published = stages_run(job_of({"candidates.generation": False}, corpus=[]), example / "concepts.tsv")
    assert {row["origin"] for row in rows(published.folder / "proposals.tsv")} == {"given"}
    assert "train-gentaxo" not in built


def test_given_concepts_are_refused_when_nothing_could_place_them(job_of, example):
    with pytest.raises(GenTaxoError, match=r"candidates\.extraction"):
        stages_run(job_of({"candidates.extraction": False}), example / "concepts.tsv")


def test_a_domain_or_examples_keep_the_proposals_to_their_part(job_of, example, rows, food, tmp_path):
    oils = [name for name in food.names if name.endswith(" oil")]
    (examples := tmp_path / "examples.tsv").write_text("\n".join(["term", *oils]))
    for focus in ({"focus.domain": "vegetable oil"}, {"focus.examples": examples}):
        folder = stages_run(job_of(focus), example / "concepts.tsv")[1].folder
        proposals = rows(folder / "proposals.tsv")
        assert proposals[0]["name"] == "peanut oil" and {"wok", "poaching"}.isdisjoint(r["name"] for r in proposals)
        if "focus.domain" in focus:
            assert all(row["parent_names"].endswith("oil") and row["relevance"] for row in proposals)
        else:
            assert min(float(row["relevance"]) for row in proposals) >= Settings().relevance.min_topic
        assert any(row["reason"].startswith("outside the") for row in rows(folder / "runners-up.tsv"))


def test_a_large_taxonomy_is_placed_region_by_region(job_of, monkeypatch, food):
    from gentaxo_core.placing import regions
    from gentaxo_core.taxonomy import Concept

    for name, value in {"MOST_IN_ONE_REGION": 50, "CONCEPTS_PER_CENTRE": 20}.items():
        monkeypatch.setattr(regions, name, value)
    asked = [Concept(name, name) for name in ("walnut oil", "plum vinegar", "rye bread flour")]
    placed = api.place(job_of({"placer.rounds": 10}), asked, top=1).to_pylist()
    assert [row["concept_id"] for row in placed] == [concept.id for concept in asked]
    assert placed[0]["parent_name"] == "vegetable oil" and all(row["parent_id"] in food.numbers for row in placed)
