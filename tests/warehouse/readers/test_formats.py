"""What holds for every format."""

import csv
import gzip
import io
import textwrap
from contextlib import suppress
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gentaxo_core.errors import InputError
from gentaxo_core.settings.corpus import CorpusFormat
from tests.warehouse.corpus_files import article, ingest_files, json_lines, pubmed_xml, read_file, write
from warehouse.readers import FORMATS
from warehouse.readers.record import MAX_RECORD_SIZE

COLUMNS = ("title", "abstract", "year", "pmid")


def as_dicts(papers):
    return [dict(zip(COLUMNS, paper, strict=True)) for paper in papers]


def as_csv(papers):
    text = io.StringIO()
    csv.writer(text).writerows([COLUMNS, *papers])
    return text.getvalue().encode()


def as_parquet(papers):
    content = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(as_dicts(papers)), content, compression="zstd")
    return content.getvalue()


def as_xml(papers):
    entries = [article(pmid, escape(title), escape(text), f"<Year>{year}</Year>") for title, text, year, pmid in papers]
    return pubmed_xml(*entries).encode()


def tagged(template, indent, start=""):
    def as_tagged(papers):
        records = (
            template.format(title, f"\n{indent}".join(textwrap.wrap(text, 30, break_on_hyphens=False)), year, pmid)
            for title, text, year, pmid in papers
        )
        return (start + "\n".join(records)).encode()

    return as_tagged


WRITERS = {
    "parquet": as_parquet,
    "pubmed-xml": as_xml,
    "json": lambda papers: json_lines(*as_dicts(papers)).encode(),
    "medline": tagged("PMID- {3}\nTI  - {0}\nAB  - {1}\nDP  - {2}\n", " " * 6),
    "ris": tagged("TY  - JOUR\nTI  - {0}\nAB  - {1}\nPY  - {2}\nPM  - {3}\nER  - \n", " "),
    "wos": tagged("PT J\nTI {0}\nAB {1}\nPY {2}\nPM {3}\nER\n", " " * 3, "FN Export\nVR 1.0\n"),
    "table": as_csv,
}
each_format = pytest.mark.parametrize("name", WRITERS)
seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None)
sentences = st.lists(st.text("abER-é漢\"',;<&\\{", min_size=1, max_size=8), max_size=12).map(
    lambda words: " ".join(["On", *words]).replace(";", " ;").replace("  ", " ")
)
papers = st.lists(st.tuples(sentences, sentences, st.integers(1800, 2030), st.integers(1, 10**8).map(str)), min_size=1)


def test_every_format_is_covered():
    assert {*WRITERS, "text"} == set(FORMATS) == set(CorpusFormat.__args__)


@each_format
@seeded
@given(papers=papers)
def test_round_trip(tmp_path_factory, name, papers):
    path = write(tmp_path_factory.mktemp("trip") / f"a{FORMATS[name].suffixes[0]}", WRITERS[name](papers))
    assert [row[:4] for row in read_file(path)[0]] == papers


@each_format
@seeded
@given(start=st.integers(0, 200), length=st.integers(0, 100), noise=st.text('\n "<{-,;é', max_size=8).map(str.encode))
def test_later_damage_gives_a_message_or_spares_the_first_record(tmp_path_factory, name, start, length, noise):
    first = ("Rye", "It grew well in the cold and in the wet.", 2001, "1")
    content = WRITERS[name]([first, *[("Oats", "They fell.", 2002, "2")] * 3])
    start += len(WRITERS[name]([first])) + 12
    path = tmp_path_factory.mktemp("damage") / f"a{FORMATS[name].suffixes[0]}"
    write(path, content[:start] + noise + content[start + length :])
    with suppress(InputError):
        assert read_file(path)[0][0][:4] == first


@each_format
def test_a_record_past_the_limit_is_refused(tmp_path, name):
    content = WRITERS[name]([("a" * (MAX_RECORD_SIZE + 1), "", 2001, "1")])
    with pytest.raises(InputError, match=r"limit|may hold"):
        ingest_files(tmp_path, write(tmp_path / f"a{FORMATS[name].suffixes[0]}", content))


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.ris.gz"])
def test_gzip_that_expands_too_far_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="300 times its size"):
        ingest_files(tmp_path, write(tmp_path / name, gzip.compress(b"\n" * 2**20) * 100))


def test_parquet_that_expands_too_far_is_refused(tmp_path):
    with pytest.raises(InputError, match="300 times its size"):
        ingest_files(tmp_path, write(tmp_path / "a.parquet", as_parquet([("a" * 2**19, "", 2001, "1")] * 100)))


def test_deep_json_is_refused(tmp_path):
    with pytest.raises(InputError, match="nested too deeply"):
        ingest_files(tmp_path, write(tmp_path / "a.json", "[" * 100_000))
