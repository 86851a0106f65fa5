import json

import pytest

from gentaxo_core.errors import InputError
from tests.warehouse.corpus_files import json_lines, read_file, texts, write

RECORDS = [{"title": "Rye", "year": 2001}, {"Title": "Oats", "text": ["One.", "Two."], "year": float("nan")}]


@pytest.mark.parametrize(
    "content",
    [
        json_lines(*RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"meta": {}, "results": RECORDS}, indent=1),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
    ids=["lines", "list", "indented", "api-page", "jq"],
)
def test_layouts(tmp_path, content):
    assert texts(write(tmp_path / "a.json", content)) == [("Rye", "", 2001), ("Oats", "One. Two.", None)]


def test_openalex(tmp_path):
    work = {
        "id": "https://openalex.org/W1",
        "title": None,
        "display_name": "<i>Secale</i> &amp; rye",
        "publication_year": 2020,
        "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/12", "doi": "https://doi.org/10.1000/A%3C1"},
        "abstract_inverted_index": {"rye": [3, 0], "is": [1], "hardy": [2]},
    }
    (row, other), _ = read_file(write(tmp_path / "part_000", json_lines(work, work | {"is_retracted": True})))
    assert row[:6] == ("Secale & rye", "rye is hardy rye", 2020, "12", "10.1000/a<1", "OpenAlex:W1")
    assert other.status == "retracted"


def test_arxiv_is_dated_by_its_first_version(tmp_path):
    versions = [{"created": "Mon, 2 Apr 2007 19:18:42 GMT"}, {"created": "Tue, 1 Jul 2008 10:00:00 GMT"}]
    paper = {"id": "0704.0010", "title": "Two\n  lines", "versions": versions, "update_date": "2009-01-01"}
    [row], _ = read_file(write(tmp_path / "a.json", json_lines(paper)))
    assert (row.title, row.year, row.database_id) == ("Two lines", 2007, "arXiv:0704.0010")


def test_bad_lines_are_counted_and_the_rest_is_read(tmp_path):
    rows, notes = read_file(write(tmp_path / "a.jsonl", '{"title": "Rye"}\n{"title\n7\n{}\n{"title": "Oats"}'))
    assert [row.title for row in rows] == ["Rye", "Oats"]
    assert notes.splitlines() == [
        "skipped, not valid JSON: 1 (line 2)",
        "skipped, not a JSON object: 1 (line 3)",
        "skipped, no title or abstract: 1 (line 4)",
    ]


@pytest.mark.parametrize("content", ['{"title": "Rye"}\n{"title": "Oa', '[{"title": "Rye"},\n{"title": "Oats"}\n'])
def test_a_file_cut_short_is_an_error(tmp_path, content):
    with pytest.raises(InputError, match="line 2: cut short"):
        texts(write(tmp_path / "a.json", content))
