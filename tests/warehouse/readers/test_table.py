import datetime

import openpyxl
import pytest

from gentaxo_core.errors import InputError
from tests.warehouse.corpus_files import read_file, texts, write


def test_scopus(tmp_path):
    header = "Source title,Title,Year,DOI,Abstract,PubMed ID,Document Type,EID\n"
    rows = "Crops,Rye,2019,10.1000/R,[No abstract available],123.0,Article,2-s2.0-1\nCrops,Oats,,,No.,,Retracted,\n"
    (rye, oats), notes = read_file(write(tmp_path / "scopus.csv", header + rows + header))
    assert rye[:6] == ("Rye", "", 2019, "123", "10.1000/r", "Scopus:2-s2.0-1")
    assert oats.status == "retracted"
    assert notes == "skipped, the header again: 1 (line 4)"


def test_web_of_science_has_bare_quotes_and_keywords_under_id(tmp_path):
    content = 'PT\tTI\tID\tAB\tPY\tUT\r\nJ\t"Wild" rye\tCROPS\tA 2" ear.\t2011\tWOS:0001\t\r\n'
    [row], _ = read_file(write(tmp_path / "savedrecs.txt", content, "utf-16"))
    assert (*row[:3], row.database_id, row.own_id) == ('"Wild" rye', 'A 2" ear.', 2011, "WOS:0001", None)


def test_workbook_with_a_banner_and_typed_cells(tmp_path):
    workbook = openpyxl.Workbook()
    for cells in (["Search of May"], [], ["Article Title", "Date"], ["Rye", datetime.date(2015, 3, 4)]):
        workbook.active.append(cells)
    workbook.save(tmp_path / "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == [("Rye", "", 2015)]


def test_an_inverted_abstract_in_a_cell(tmp_path):
    content = 'display_name,abstract_inverted_index\nRye,"{""grew."": [1], ""It"": [0]}"\n'
    assert texts(write(tmp_path / "a.csv", content)) == [("Rye", "It grew.", None)]


def test_a_txt_file_is_a_table_only_if_it_starts_with_a_header(tmp_path):
    assert texts(write(tmp_path / "a.txt", "Year,Title,Link,Abstract\n2001,Rye,,Grew.\n")) == [("Rye", "Grew.", 2001)]
    assert texts(write(tmp_path / "a.txt", "Abstract\tRye grew.\n")) == [("", "Abstract Rye grew.", None)]


def test_a_named_column_beats_the_usual_one(tmp_path):
    path = write(tmp_path / "a.csv", "title;abstract;Résumé;An\nRye;Short.;Long.;1999\n")
    assert texts(path, abstract_column="résumé", year_column="An") == [("Rye", "Long.", 1999)]


def test_only_a_last_row_that_stops_early_means_a_cut(tmp_path):
    content = "title,abstract,year\nRye,Grew.,2001\nOats,Gr"
    with pytest.raises(InputError, match="line 3: cut short"):
        texts(write(tmp_path / "a.csv", content))
    assert len(texts(write(tmp_path / "a.csv", content + "\n"))) == 2
