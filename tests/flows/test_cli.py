import pyarrow.parquet as pq
import pytest
import torch

HEADER = "id\tname\tparents\n"


@pytest.fixture
def inputs(example):
    return ["--taxonomy", example / "taxonomy.tsv", "--corpus", example / "corpus.jsonl"]


def test_place_answers_from_the_trained_home(gentaxo, demo, inputs, rows):
    folder = demo[0]
    (folder / "terms.csv").write_text("ID;Name\nq;walnut oil\n")
    done = gentaxo(folder, "place", *inputs, "--concepts", "terms.csv", "--top", "3", "--out", "placed.tsv")
    assert "train" not in done.stderr
    placed = rows(folder / "placed.tsv")
    assert [(row["concept_id"], row["rank"]) for row in placed] == [("q", "1"), ("q", "2"), ("q", "3")]
    assert (placed[0]["parent_name"], placed[0]["child_id"]) == ("vegetable oil", "")


def test_name_answers_with_new_names_in_order(gentaxo, demo, inputs, rows, food):
    folder, ids = demo[0], {concept.name: concept.id for concept in food.concepts}
    children = "|".join(key for name, key in ids.items() if name.endswith(" vinegar"))
    (folder / "positions.tsv").write_text(f"id\tparents\tchildren\np\t{ids['condiment']}\t{children}\n")
    gentaxo(folder, "name", *inputs, "--positions", "positions.tsv", "--top", "5", "--out", "names.tsv")
    named = rows(folder / "names.tsv")
    scores = [float(row["score"]) for row in named]
    assert len(named) == 5 and scores == sorted(scores, reverse=True)
    assert "vinegar" in [row["name"] for row in named] and all(row["name"] not in ids for row in named)


def test_ingest_and_mine_write_parquet(gentaxo, tmp_path, example, inputs, food):
    gentaxo(tmp_path, "ingest", example / "corpus.jsonl", "--since", "2025", "--out", "documents.parquet")
    assert set(pq.read_table(tmp_path / "documents.parquet")["year"].to_pylist()) == {2025, 2026}
    gentaxo(tmp_path, "mine", *inputs, "--out", "mentions.parquet")
    garlic = food.concepts[food.names.index("garlic")].id
    mentions = pq.read_table(tmp_path / "mentions.parquet", filters=[("concept_id", "=", garlic)]).to_pylist()
    assert {row["sentence"][row["start"] : row["end"]].lower() for row in mentions} == {"garlic"}
    assert not (tmp_path / ".gentaxo/prefect").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (None, "bad.tsv: No such file"),
        ("", "bad.tsv"),
        (HEADER + "a\tA\t\na\tB\t\n", "bad.tsv, line 3"),
        (HEADER + "a\tA\t\nb\tB\tz\n", "bad.tsv, line 3"),
        (HEADER + "a\tA\t\nb\tB\ta\n", "bad.tsv: too small to learn from"),
    ],
    ids=["missing", "empty", "duplicate id", "unknown parent", "too small"],
)
def test_a_bad_taxonomy_is_refused_before_anything_starts(gentaxo, tmp_path, text, said):
    if text is not None:
        (tmp_path / "bad.tsv").write_text(text)
    done = gentaxo(tmp_path, "refresh", "--taxonomy", "bad.tsv", "--out", "out")
    assert done.returncode == 1 and said in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "out").exists() and not (tmp_path / ".gentaxo").exists()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--corpus", "absent.xml"], "absent.xml"),
        (["--concepts", "absent.tsv"], "absent.tsv"),
        (["--set", "loop.max_itr=1"], "did you mean loop.max_iter?"),
        pytest.param(
            ["--device", "cuda"], "no GPU", marks=pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU is here")
        ),
    ],
)
def test_a_bad_flag_is_refused_before_anything_starts(gentaxo, tmp_path, inputs, flags, said):
    done = gentaxo(tmp_path, "refresh", *inputs, *flags, "--out", "out")
    assert done.returncode == 1 and said in done.stderr and not (tmp_path / ".gentaxo").exists()


@pytest.mark.parametrize(
    "arguments", [["refresh", "--out", "."], ["place", "--concepts", "completed.tsv", "--out", "./completed.tsv"]]
)
def test_no_input_is_written_over(gentaxo, tmp_path, example, arguments):
    original = (example / "taxonomy.tsv").read_bytes()
    (tmp_path / "completed.tsv").write_bytes(original)
    done = gentaxo(tmp_path, *arguments, "--taxonomy", "completed.tsv")
    assert done.returncode == 1 and "this is an input" in done.stderr
    assert (tmp_path / "completed.tsv").read_bytes() == original


def test_without_dgl_models_train_and_files_convert_and_the_rest_says_what_it_needs(gentaxo, demo, inputs, tmp_path):
    (tmp_path / "dgl.py").write_text("raise ImportError('no DGL')")
    folder, env = demo[0], {"PYTHONPATH": str(tmp_path)}
    assert gentaxo(folder, "convert", inputs[1], "food.csv", env=env).returncode == 0
    (folder / "one.tsv").write_text("id\tparents\tname\np\tF001\tlard\n")
    for command, flag, model in [("name", "--positions", "generator"), ("place", "--concepts", "taxoexpan")]:
        done = gentaxo(folder, command, *inputs, flag, "one.tsv", "--out", "o.tsv", f"--set={model}.epochs=1", env=env)
        assert f"train-{model.replace('generator', 'gentaxo')}: " in done.stderr
        assert done.returncode == 1 and "pip install ./dgl_wheel" in done.stderr


def test_relevance_is_learned_from_the_taxonomy_and_the_corpus(gentaxo, demo, inputs, rows):
    (demo[0] / "asked.csv").write_text("Term\nwalnut oil\nsmoked salmon\n")
    flags = ["--domain", "Vegetable Oils", "--terms", "asked.csv", "--out", "relevance.tsv"]
    assert gentaxo(demo[0], "relevance", *inputs, *flags).returncode == 0
    oil, salmon = (float(row["relevance"]) for row in rows(demo[0] / "relevance.tsv"))
    assert oil > 2 * salmon


def test_sql_reads_the_warehouse_and_changes_nothing(gentaxo, demo):
    counts = "(FROM mentions SELECT count(DISTINCT document_id) WHERE concept = 'olive oil')"
    asked = f"SELECT {counts} AS found, (FROM phrases SELECT documents WHERE text = 'olive oil') AS counted"
    header, (found, counted) = map(str.split, gentaxo(demo[0], "sql", asked).stdout.splitlines())
    assert header == ["found", "counted"] and found == counted != "0"
    for statement, said in {
        "COPY documents TO 'out.csv'": "read-only",
        "FROM 'gentaxo-demo/proposals.tsv'": "disabled",
    }.items():
        done = gentaxo(demo[0], "sql", statement)
        assert done.returncode == 1 and said in done.stderr
