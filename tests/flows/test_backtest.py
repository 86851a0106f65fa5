import json

from mlflow import MlflowClient


def test_a_backtest_on_two_releases_logs_its_figures_and_plots(gentaxo, demo, example, rows, used_folder):
    later, out = demo[0] / "gentaxo-demo/completed.tsv", used_folder / "backtest"
    inputs = ["--taxonomy", example / "taxonomy.tsv", "--corpus", example / "corpus.jsonl"]
    done = gentaxo(used_folder, "backtest", *inputs, "--later", later, "--offer", "all")
    assert done.returncode == 0, done.stderr
    figures = json.loads((out / "figures.json").read_bytes())
    assert figures["missing"] == len(rows(demo[0] / "gentaxo-demo/proposals.tsv"))
    assert 0.3 < figures["parent_hit1"] <= figures["parent_hit5"] and figures["f1"] > 0.3

    client = MlflowClient(f"sqlite:///{used_folder / '.gentaxo/mlflow.db'}")
    experiment = client.get_experiment_by_name("gentaxo").experiment_id
    run = client.search_runs([experiment], "tags.kind = 'backtest'")[0]
    assert {name: run.data.metrics[name] for name in figures} == figures
    logged = {artifact.path for artifact in client.list_artifacts(run.info.run_id)}
    assert {"precision.png", "reliability.png"} <= logged
    assert (out / "reliability.png").read_bytes().startswith(b"\x89PNG")
