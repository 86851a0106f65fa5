"""Concept tables, edge lists and tables of paths."""

from io import BytesIO

import openpyxl
import pytest
from openpyxl.worksheet.table import Table

from gentaxo_core.taxonomy import Concept


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("ID;Label;Parent ID\n1;Tools;\n1.10;Saws;1\n", {}),
        ("id,name,parent\n1,Tools,NULL\n2,Saws,1.0\n", {}),
        ("id,name,parent\n1,Tools,\n2,Saws,Tools\n", {}),
        ("name,parent,owner\nTools,,\n,,to check\nSaws,Tools,\n", {}),
        ("```csv\nchild,parent\nSaws,Tools\n```\n", {}),
        ("id,name,parents,obsolete\n1,Tools,,\n2,Saws,1|3,no\n3,Flints,,TRUE\n", {}),
        ("Tool list,\nChild,Parent\nSaws ,Tools\nSaws,Tools\n", {}),
        ("parent_id,parent_name,child_id,child_name\n1,Tools,2,Saws\n", {}),
        ("id,path\n1,Tools\n2,Tools > Saws\n", {}),
        ("name,path\nTools,\nSaws,Tools\n", {}),
        ("Category\nTools > Saws\n", {}),
        ("Category,Subcategory\nTools,Saws\n", {}),
        ("name,parent\nSaws,Tools\n", {"format": "edges"}),
        ("source,target\nTools,Saws\n", {"parent_column": "source", "child_column": "target"}),
        (
            "Nr,name,Titel,Oben\n1,x,Tools,\n2,y,Saws,1\n",
            {"id_column": "Nr", "name_column": "Titel", "parent_column": "Oben"},
        ),
    ],
)
def test_each_layout_gives_the_same_edge(files, content, settings):
    assert files.edges("tools.csv", content, **settings) == ["Tools > Saws"]


def test_concepts_are_keyed_by_id_and_their_text_is_tidied(files):
    content = 'id,name,parents,synonyms,definition\n0,None,,,\n01,Cafe\u0301,0,a|b|a,"Two\nlines"\n1,Café,0|01,,\n'
    assert files.read("t.csv", content).concepts == (
        Concept("0", "None"),
        Concept("01", "Café", ("0",), ("a", "b"), "Two lines"),
        Concept("1", "Café", ("0", "01")),
    )


def test_a_cycle_is_kept_and_a_self_edge_dropped_and_both_are_reported(files):
    taxonomy = files.read("t.csv", "id,name,parents\na,Hen,b|a\nb,Egg,a\n")
    assert [concept.parents for concept in taxonomy.concepts] == [("b",), ("a",)]
    assert "itself, dropped: 1 (a at line 2)" in taxonomy.notes[0]
    assert "Hen (a) > Egg (b) > Hen (a)" in taxonomy.notes[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n", "no live concept"),
        ("id,name\n1,a\n2,\n", "line 3: this row has no name"),
        ("id,name\n1,a\n1,b\n", "line 3: the id '1' is a duplicate: line 2"),
        ("id,name,parents\n1,a,\n2,b,zz9\n", "line 3: unknown parent 'zz9'"),
        ("id,name,parents\n1,a,\n2,a,\n3,b,a\n", "the name of 1 and 2"),
        ("id,name,parents\n1,a,\n2,b,\n3,c,1;2\n", "taxonomy.list_separator=;"),
        ("name,parent\nSaws,Tools\n", "taxonomy.format=edges"),
        ("source,target\nTools,Saws\n", "taxonomy.parent_column"),
        ("level 1,level 2\nTools,\n,Saws\n", "line 3: a level is empty"),
    ],
)
def test_a_faulty_table_is_refused_with_the_place_and_the_remedy(files, content, message):
    assert message in files.refusal("t.csv", content)


def test_guesses_are_reported_with_the_setting_that_overrules_them(files):
    encoding, flat = files.read("t.csv", "name,above\nCafé,\n".encode("cp1252")).notes
    assert "taxonomy.encoding" in encoding and "taxonomy.parent_column" in flat


def test_names_that_nearly_match_are_kept_apart_and_reported(files):
    taxonomy = files.read("t.csv", "child,parent\nSaws,Tools\nVices,TOOLS.\n")
    assert len(taxonomy.concepts) == 4 and "Tools and TOOLS." in taxonomy.notes[0]


def test_write_back_changes_only_the_rows_that_it_must(files):
    before = 'Größen\r\n"ID";"Name";"Parent";"Owner"\r\n"T08";"Tools";;"=A1"\r\n\r\nT09;Saws;T08;=A2\r\n# end'
    after = before.replace("T08;=A2\r\n", "T10;=A2\r\nT10;Hand tools;T08;\r\n")
    assert files.insert("t.csv", before.encode("cp1252"), "T08", "T09") == after.encode("cp1252")


def test_a_name_beyond_the_code_page_turns_the_file_into_unicode(files):
    completed = files.insert("t.csv", "name\nGrößen\na, b\n".encode("cp1252"), "Größen", concept="α")
    assert completed == 'name,parents\nGrößen,\n"a, b",\nα,Größen\n'.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("before", "parent", "child", "after"),
    [
        ("child,parent,note\nSaws,Tools,x\n", "Tools", "Saws", "child,parent,note\nSaws,N,x\nN,Tools,\n"),
        ("id,name,parent\n1,A,\n2,B,A\n", "1", "2", "id,name,parent\n1,A,\n2,B,N\n3,N,A\n"),
        ("id,path\n1,A\n2,A>B\n3,A>B>C\n", "1", "2", "id,path\n1,A\n2,A>N>B\n3,A>N>B>C\n4,A>N\n"),
        ("level 1,level 2\nA,B\n", "A", "A > B", "level 1,level 2,level 3\nA,N,B\nA,N,\n"),
    ],
)
def test_write_back_keeps_the_layout(files, before, parent, child, after):
    assert files.insert("t.csv", before, parent, child, "N").decode() == after


def test_write_back_keeps_a_workbooks_other_sheets_and_formulas(files):
    book, content = openpyxl.Workbook(), BytesIO()
    for row in (["id", "name", "parents", "size"], [1, "Tools", None, "=1+1"], [2, "Saws", 1, 5]):
        book.active.append(row)
    book.active.add_table(Table(displayName="Terms", ref="A1:D3"))
    book.create_sheet("Notes").append(["Keep me"])
    book.save(content)
    completed = openpyxl.load_workbook(BytesIO(files.insert("t.xlsx", content.getvalue(), "1", "2", "=new")))
    sheet = completed.worksheets[0]
    assert list(sheet.values)[1:] == [(1, "Tools", None, "=1+1"), (2, "Saws", "3", 5), ("3", "=new", "1", None)]
    assert (sheet["B4"].data_type, sheet.tables["Terms"].ref) == ("s", "A1:D4")
    assert completed["Notes"]["A1"].value == "Keep me"
