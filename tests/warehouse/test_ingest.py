import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from gentaxo_core.errors import InputError, SettingsError
from gentaxo_core.settings.corpus import CorpusSettings
from tests.warehouse.corpus_files import article, deletion, ingest_files, json_lines, pubmed_xml, write
from warehouse import shards


def ingest_records(home, *files, **settings):
    paths = [write(home / f"{number}.jsonl", json_lines(*records)) for number, records in enumerate(files)]
    return ingest_files(home, *paths, **settings)


def test_a_record_with_both_ids_joins_those_with_one(tmp_path):
    by_pmid = {"pmid": 1, "title": "Rye", "year": 2001}
    by_doi = {"doi": "https://doi.org/10.1000/RYE", "title": "Rye!", "abstract": "It grew."}
    both = {"id": "PMID:1", "doi": "10.1000/rye", "title": "Rye?"}
    found = ingest_records(tmp_path, [by_pmid], [by_doi], [both])
    assert found.documents == [("PMID:1", "Rye!", "It grew.", 2001)]
    assert "records merged with another of the same paper: 2" in found.notes


def test_different_pmids_stay_apart_under_one_doi(tmp_path):
    letters = [{"pmid": pmid, "doi": "10.1000/letters", "title": "Letter"} for pmid in (1, 2)]
    assert ingest_records(tmp_path, letters).ids == ["PMID:1", "PMID:2"]


def test_own_ids_count_only_within_their_file(tmp_path):
    first = [{"id": 1, "title": "Draft"}, {"id": 1, "title": "Rye"}, {"id": "1.10", "title": "Oats"}]
    found = ingest_records(tmp_path, first, [{"id": 1, "title": "Barley"}, {"id": "1.1", "title": "Spelt"}])
    expected = [("1", "Rye"), ("1.10", "Oats"), ("1#2", "Barley"), ("1.1", "Spelt")]
    assert [document[:2] for document in found.documents] == expected


def test_a_database_s_ids_count_in_every_file(tmp_path):
    old, new = {"id": "arXiv:0704.0001v1", "title": "Old"}, {"id": "arxiv:0704.0001v2", "title": "New"}
    assert ingest_records(tmp_path, [old], [new]).documents == [("arXiv:0704.0001", "New", "", None)]


def test_records_with_no_shared_id_are_known_by_content(tmp_path):
    rye, oats = {"title": "Rye", "abstract": "It grew."}, {"title": "Oats", "abstract": "They fell."}
    editorials = [{"title": "Editorial", "year": year} for year in (2001, 2002)]
    first = [rye | {"pmid": 1}, oats | {"id": "a"}, oats | {"id": "b"}]
    found = ingest_records(tmp_path, first, [rye | {"title": "RYE."}, oats | {"id": "c"}, *editorials, editorials[0]])
    assert found.ids[:3] == ["b", "PMID:1", "c"]
    assert [document[3] for document in found.documents[3:]] == [2002, 2001]


@pytest.mark.parametrize(
    "retraction",
    [
        article(
            1,
            extra="<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>",
        ),
        article(1, links='<CommentsCorrections RefType="RetractionIn"><PMID>2</PMID></CommentsCorrections>'),
        article(2, links='<CommentsCorrections RefType="RetractionOf"><PMID>1</PMID></CommentsCorrections>'),
    ],
    ids=["type", "link", "notice"],
)
def test_a_retraction_holds_against_later_files(tmp_path, retraction):
    xml = write(tmp_path / "a.xml", pubmed_xml(retraction, article(2)))
    later = write(tmp_path / "b.jsonl", json_lines({"pmid": 1, "title": "Rye", "abstract": "It flew."}))
    found = ingest_files(tmp_path, xml, later)
    assert found.ids == ["PMID:2"]
    assert "retracted papers left out: 1 (such as PMID:1)" in found.notes


def test_a_higher_version_beats_a_later_record(tmp_path):
    xml = write(tmp_path / "a.xml", pubmed_xml(article(1, "Second", version=2), article(1, "First")))
    assert ingest_files(tmp_path, xml).documents == [("PMID:1", "Second", "", 2019)]


@settings(max_examples=10, derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.tuples(st.integers(1, 4), st.booleans()), min_size=1, max_size=6), max_size=4))
def test_updates_act_as_if_applied_in_order(tmp_path_factory, updates):
    home = tmp_path_factory.mktemp("updates")
    expected = {}
    for number, update in enumerate([[(9, False)], *updates]):
        entries = []
        for pmid, deleted in update:
            title = f"Revision {number} {len(entries)}"
            entries.append(deletion(pmid) if deleted else article(pmid, title))
            expected[f"PMID:{pmid}"] = None if deleted else title
        write(home / f"update-{number}.xml", pubmed_xml(*entries))
    found = ingest_files(home, home / "*.xml")
    assert sorted(document[:2] for document in found.documents) == sorted(item for item in expected.items() if item[1])


def test_years_are_inclusive_and_apply_after_revisions(tmp_path):
    records = [{"id": f"y{year}", "title": f"Of {year}", "year": year} for year in (2000, 2001, 2002, 2003, None)]
    records += [{"id": "moved", "title": "Moved", "year": year} for year in (2001, 2005)]
    found = ingest_records(tmp_path, records, since=2001, until=2002)
    assert found.ids == ["y2001", "y2002"]
    assert "corpus.keep_undated=true" in found.notes
    assert ingest_records(tmp_path, records, until=2000, keep_undated=True).ids == ["y2000", "yNone"]
    with pytest.raises(InputError, match=r"no document is left.*papers outside the chosen years: 5"):
        ingest_records(tmp_path, records, since=2020)


@pytest.mark.parametrize("values", [{"since": 2002, "until": 2001}, {"encoding": "klingon"}])
def test_impossible_settings(values):
    with pytest.raises(ValidationError):
        CorpusSettings(**values)


def test_a_new_file_or_other_years_leave_the_old_shards_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ROWS", 2)
    old = [{"title": f"Paper {number}", "year": 2001} for number in range(5)]
    before = ingest_records(tmp_path, old).corpus.shards
    written = [shard.path.stat().st_mtime_ns for shard in before]
    after = ingest_records(tmp_path, old, [{"title": "New", "year": 2002}], since=2000).corpus.shards
    assert (after[:3], len({shard.key for shard in after})) == (before, 4)
    assert [shard.path.stat().st_mtime_ns for shard in before] == written


def test_the_description_is_the_same_in_any_home(tmp_path):
    records = [{"title": f"Paper {number % 7}"} for number in range(20)]
    first, second = (ingest_records(tmp_path / home, records).corpus.folder for home in "ab")
    assert {path.name: path.read_bytes() for path in first.iterdir()} == {
        path.name: path.read_bytes() for path in second.iterdir()
    }


def test_a_file_given_twice_counts_once(tmp_path):
    assert ingest_records(tmp_path, *[[{"id": 1, "title": "Rye"}]] * 2).ids == ["1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml.gz", gzip.compress(pubmed_xml(*map(article, range(1, 500))).encode())[:-20], "cut short"),
        ("a.jsonl", "", "no usable record"),
        ("a.jsonl", '{"title": " "}\n', "no usable record; skipped, no title or abstract: 1"),
        ("a.jsonl", '{"heading": "Rye"}\n', "among 'heading'; name them with --set corpus.title_column"),
        ("a.csv", "heading,words\nRye,It grew.\n", "--set corpus.abstract_column"),
        ("a.parquet", b"PAR1", "not a whole Parquet file"),
        ("a.dat", "Rye", "--set corpus.format"),
    ],
    ids=["cut", "empty", "blank", "keys", "columns", "parquet", "unknown"],
)
def test_a_refusal_names_the_file_and_leaves_no_shard(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(shards, "SHARD_ROWS", 100)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        ingest_files(tmp_path, write(tmp_path / name, content))
    assert not list((tmp_path / "store").rglob("*.parquet"))


def test_a_named_column_must_be_in_some_file(tmp_path):
    files = [{"heading": "Rye"}], [{"title": "Oats"}]
    assert [found[1] for found in ingest_records(tmp_path, *files, title_column="heading").documents] == ["Rye", "Oats"]
    with pytest.raises(SettingsError, match=r"corpus\.title_column is 'haeding'"):
        ingest_records(tmp_path, files[1], title_column="haeding")


def test_the_format_setting_reads_any_name(tmp_path):
    assert ingest_files(tmp_path, write(tmp_path / "a.dat", "title\nRye\n"), format="table").documents[0][1] == "Rye"
