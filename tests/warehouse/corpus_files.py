"""Small model-written corpus files, and a way to ingest them."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from gentaxo_core.settings.corpus import CorpusSettings
from warehouse.corpus import Corpus
from warehouse.database import connect
from warehouse.ingest import ingest
from warehouse.readers import read_records
from warehouse.readers.cleaning import shard_row
from warehouse.readers.record import Reading, Tally
from warehouse.sources import find_sources
from warehouse.store import Store


class Ingested(NamedTuple):
    documents: list[tuple]
    """The id, title, abstract and year of each."""
    notes: str
    corpus: Corpus

    @property
    def ids(self):
        return [document[0] for document in self.documents]


def ingest_files(home, *patterns, **settings):
    store = Store(home / "store")
    folder = Path(tempfile.mkdtemp(dir=home))
    outcome = ingest(find_sources([str(pattern) for pattern in patterns]), CorpusSettings(**settings), store, folder)
    corpus = Corpus.open(folder, store)
    with connect() as connection:
        corpus.attach(connection)
        documents = connection.sql("SELECT id, title, abstract, year FROM documents ORDER BY shard, row").fetchall()
    assert outcome.figures["documents"] == len(documents)
    return Ingested(documents, "\n".join(outcome.notes), corpus)


def read_file(path, **settings):
    """The cleaned rows of one file, before any merging, and the notes on it."""
    [source] = find_sources([str(path)])
    reading = Reading(path, path.name, CorpusSettings(**settings), Tally())
    rows = [shard_row(record, reading.tally) for record in read_records(source.format, reading)]
    return [row for row in rows if row], "\n".join(reading.tally.notes())


def texts(path, **settings):
    return [(row.title, row.abstract, row.year) for row in read_file(path, **settings)[0]]


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def json_lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def article(pmid, title="A title.", abstract="", date="<Year>2019</Year>", *, version=1, extra="", links="", data=""):
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<Journal><JournalIssue><PubDate>{date}</PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>{extra}</Article>"
        f"<CommentsCorrectionsList>{links}</CommentsCorrectionsList></MedlineCitation>"
        f"<PubmedData>{data}</PubmedData></PubmedArticle>\n"
    )


def deletion(pmid):
    return f'<DeleteCitation><PMID Version="1">{pmid}</PMID></DeleteCitation>\n'


def pubmed_xml(*entries, doctype=""):
    return f'<?xml version="1.0"?>\n{doctype}<PubmedArticleSet>\n{"".join(entries)}</PubmedArticleSet>\n'
