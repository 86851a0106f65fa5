from mlflow import MlflowClient


def test_an_ablation_compares_its_variants_as_mlflow_runs(gentaxo, example, rows, used_folder):
    inputs = ["--taxonomy", example / "taxonomy.tsv", "--corpus", example / "corpus.jsonl"]
    done = gentaxo(used_folder, "ablate", *inputs, "--study", "methods")
    assert done.returncode == 0, done.stderr
    table = {row["variant"]: row for row in rows(used_folder / "ablation/ablation.tsv")}
    assert len(table) == 4 and done.stderr.count("train-gentaxo: ") == 1
    assert table["TaxoExpan alone"]["name_hit1"] == "" and float(table["GenTaxo alone"]["name_hit10"]) > 0
    assert table["GenTaxo alone"]["precision"] == table["GenTaxo alone"]["recall"]
    assert float(table["GenTaxo++ with our additions"]["f1"]) > float(table["GenTaxo alone"]["f1"])

    client = MlflowClient(f"sqlite:///{used_folder / '.gentaxo/mlflow.db'}")
    experiment = client.get_experiment_by_name("gentaxo").experiment_id
    (run,) = client.search_runs([experiment], "attributes.run_name = 'methods: GenTaxo alone'")
    assert run.data.params["candidates.extraction"] == "False"
    assert round(run.data.metrics["f1"], 4) == float(table["GenTaxo alone"]["f1"])


def test_an_unknown_study_is_refused(gentaxo, example, tmp_path):
    done = gentaxo(tmp_path, "ablate", "--taxonomy", example / "taxonomy.tsv", "--study", "table9")
    assert done.returncode == 1 and "choose from methods, sentences" in done.stderr
