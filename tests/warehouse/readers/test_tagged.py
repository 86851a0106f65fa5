import pytest

from gentaxo_core.errors import InputError
from tests.warehouse.corpus_files import read_file, texts, write

MEDLINE = """Sent on Monday

PMID- 1
DP  - 2018 Jun 3
TI  - Crème fraîche at
      low heat.
AB  - Curds formed

      slowly.
LID - S0001 [pii]
LID - 10.1000/AB [doi]
SO  - Dairy 1.

PMID- 2
TI  - Whey.
PT  - Journal Article
PT  - Retracted Publication
SO  - Dairy 2.
"""
RIS = """Exported from a library

TY  - JOUR
T1  - Crème fraîche at
low heat.
N2  - Curds formed
N2  - slowly.
Y1  - 2018/06/03/
UR  - https://doi.org/10.1000/AB
DB  - PubMed
AN  - 1
ER  -

2.
TY - JOUR
TI - RETRACTED: Whey.
ER -
"""
WOS = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Roe, D
   Lee, C
TI Crème fraîche at
   low heat.
AB Curds formed slowly.
PY 2018
DI 10.1000/AB
PM 1
ER

PT J
TI Whey.
DT Article; Retracted Publication
ER

EF
"""
each_format = pytest.mark.parametrize("content", [MEDLINE, RIS, WOS], ids=["medline", "ris", "wos"])


@each_format
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_an_export_saved_as_txt_reads_however_it_was_saved(tmp_path, content, encoding, line_end):
    (first, second), _ = read_file(write(tmp_path / "export.txt", content.replace("\n", line_end), encoding))
    assert first[:5] == ("Crème fraîche at low heat.", "Curds formed slowly.", 2018, "1", "10.1000/ab")
    assert (first.status, second.status) == ("live", "retracted")


@each_format
def test_joined_exports_read_as_one(tmp_path, content):
    assert len(texts(write(tmp_path / "export.txt", f"\ufeff{content}\n" * 2))) == 4


@each_format
def test_a_last_record_that_stops_early_is_an_error(tmp_path, content):
    with pytest.raises(InputError, match=r"line \d+: cut short"):
        texts(write(tmp_path / "export.txt", content[: content.index("Whey") + 2]))


def test_a_missing_end_tag_in_the_middle_is_repaired(tmp_path):
    rows, notes = read_file(write(tmp_path / "a.ris", "TY  - JOUR\nTI  - Rye\nTY  - JOUR\nTI  - Oats\nER  - \n"))
    assert [row.title for row in rows] == ["Rye", "Oats"]
    assert notes == "repaired, record with no closing ER line: 1 (line 1)"


def test_a_medline_notice_retracts_the_paper_that_it_names(tmp_path):
    rows, _ = read_file(write(tmp_path / "a.nbib", "PMID- 9\nTI  - Notice.\nROF - Dairy. 2001;1:2. PMID:\n      4\n"))
    assert [(row.pmid, row.status) for row in rows] == [("9", "live"), ("4", "retracted by a notice")]


def test_an_accession_number_is_a_pmid_only_in_pubmed(tmp_path):
    [row], _ = read_file(write(tmp_path / "a.ris", "TY  - JOUR\nTI  - Rye\nDB  - CINAHL\nAN  - 123\nER  - \n"))
    assert row.pmid is None
