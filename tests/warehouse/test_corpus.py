from functools import partial

import pyarrow.parquet as pq
import pytest

from gentaxo_core.settings.corpus import CorpusSettings
from tests.warehouse.corpus_files import article, deletion, ingest_files, json_lines, pubmed_xml, write
from warehouse.corpus import Corpus
from warehouse.database import connect
from warehouse.ingest import ingest
from warehouse.sources import find_sources
from warehouse.store import Store


@pytest.fixture
def found(tmp_path):
    home = tmp_path / "O'Neil [1]*" / "year=1999"
    baseline = write(home / "a.xml", pubmed_xml(article(1, "Rye"), article(2, "Oats", "They fell.")))
    update = write(home / "b.xml", pubmed_xml(deletion(1)))
    return ingest_files(home, baseline, update, write(home / "c.jsonl", json_lines({"text": "Spelt."})))


def test_shard_and_row_point_into_the_shards(found):
    with connect() as connection:
        found.corpus.attach(connection)
        rows = connection.sql("SELECT shard, row, title, abstract FROM documents ORDER BY ALL").fetchall()
    assert rows == [(0, 1, "Oats", "They fell."), (2, 0, "", "Spelt.")]
    for shard, row, *text in rows:
        stored = pq.ParquetFile(found.corpus.shards[shard].path).read().to_pylist()[row]
        assert [stored["row"], stored["title"], stored["abstract"]] == [row, *text]


def test_an_export_reads_back_the_same(found, tmp_path):
    found.corpus.export(tmp_path / "out.parquet")
    assert pq.read_schema(tmp_path / "out.parquet").names == ["id", "title", "abstract", "year"]
    assert ingest_files(tmp_path, tmp_path / "out.parquet").documents == found.documents


def test_a_lost_shard_is_rebuilt_by_the_next_run(tmp_path):
    store, sources = Store(tmp_path), find_sources([str(write(tmp_path / "a.txt", "Rye"))])

    def open_corpus():
        return Corpus.open(store.get("ingest", "key", partial(ingest, sources, CorpusSettings(), store)).folder, store)

    open_corpus().shards[0].path.unlink()
    assert open_corpus().shards[0].path.exists()
