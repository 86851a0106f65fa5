import csv
import gzip

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gentaxo_core.errors import InputError
from gentaxo_core.formats import streams
from gentaxo_core.formats.streams import ReadOptions
from gentaxo_core.formats.tables import join_list, read_table, split_list, write_table

COLUMNS = {"id": (), "name": ("label",), "note": ()}
CLEAN = "id,name\n007,Sjögren’s\n1.10,NaN\n"


def cells(path, options=streams.DEFAULT_OPTIONS):
    return [(row["id"], row["name"]) for row in read_table(path, COLUMNS, ["name"], options)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in ("\t", ";", "|", ", ")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "\n\n", ",\n", "\n,\n", "\n# a comment\n")),
        gzip.compress(CLEAN.encode()),
        "Names by id, 2026\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        CLEAN.replace("id,name", '"ID"," Label "'),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(files, content):
    assert cells(files.save("table.csv", content)) == [("007", "Sjögren’s"), ("1.10", "NaN")]


def test_commas_in_a_lone_column_are_text(files):
    path = files.save("names.csv", 'name\nPneumonia, Necrotizing\n"Apples, cooking"\n')
    assert cells(path) == [("", "Pneumonia, Necrotizing"), ("", "Apples, cooking")]


def test_a_place_is_the_line_where_the_row_starts(files):
    path = files.save("table.csv", 'Title\nid,name\n1,"two\nlines"\n\n2,b\n')
    assert [row.place for row in read_table(path, COLUMNS, ["name"])] == ["line 3", "line 6"]


def test_an_accent_beyond_the_sampled_start_is_utf8(files, monkeypatch):
    monkeypatch.setattr(streams, "_SAMPLE_BYTES", 12)
    assert cells(files.save("table.csv", "id,name\n1,plain\n2,café\n"))[1] == ("2", "café")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no header row with a column 'name' or 'label'"),
        ("id,name\n1,Apples, cooking\n", "line 2: this row has 3 cells"),
        ('id,name\n1,a\n2,"open\n3,c\n', "line 3: a cell opens with a quotation mark"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(files, content, message):
    with pytest.raises(InputError, match=message):
        cells(files.save("table.csv", content))


def test_options_settle_the_encoding_and_the_quotes(files):
    path = files.save("table.tsv", 'id\tname\n1\t"Синий" фенол\n'.encode("cp1251"))
    assert cells(path, ReadOptions(encoding="cp1251", quoted=False)) == [("1", '"Синий" фенол')]


def test_a_workbook_gives_numbers_as_shown_and_asks_which_sheet(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me"])
    sheet = book.create_sheet("Terms")
    for row in (["Title"], ["ID", "Name"], [7, "a"], [1.1, "b"], [3.0, 1984]):
        sheet.append(row)
    sheet["A3"].number_format, sheet["A4"].number_format = "000", "0.00"
    book.save(path)
    expected = [("007", "a"), ("1.10", "b"), ("3", "1984")]
    assert cells(path) == expected
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match=r"--set taxonomy\.sheet=NAME"):
        cells(path, ReadOptions(section="taxonomy"))
    assert cells(path, ReadOptions(sheet="Terms")) == expected


def test_text_never_becomes_a_formula(tmp_path):
    for suffix in ("xlsx", "csv", "tsv"):
        write_table(tmp_path / f"table.{suffix}", ["id", "name"], [(-1, "=1+1")])
        assert cells(tmp_path / f"table.{suffix}") == [("-1", "=1+1")]
    assert openpyxl.load_workbook(tmp_path / "table.xlsx").active["B2"].data_type == "s"
    assert (tmp_path / "table.csv").read_text("utf-8-sig") == "id,name\n-1,'=1+1\n"
    assert (tmp_path / "table.tsv").read_text() == "id\tname\n-1\t=1+1\n"


def test_a_failed_write_leaves_the_earlier_file(files):
    path = files.save("table.tsv", "earlier")
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["id"], ([1 / number] for number in (1, 0)))
    assert [other.read_text() for other in files.folder.iterdir()] == ["earlier"]


TEXTS = st.text("ab|\\\"',;\t\r\n =@é\x01_", min_size=1).map(str.strip).filter(bool)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_written_cells_and_lists_read_back(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("tables")
    for name in ("table.csv.gz", "table.xlsx", "table.tsv"):
        write_table(folder / name, ["id", "name"], rows)
        assert cells(folder / name) == rows
    with (folder / "table.tsv").open(encoding="utf-8", newline="") as file:
        assert list(map(tuple, csv.reader(file, delimiter="\t")))[1:] == rows
    values = tuple(dict.fromkeys(text for row in rows for text in row))
    assert split_list(join_list(values)) == values
