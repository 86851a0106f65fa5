import gzip

import pytest

from gentaxo_core.errors import InputError
from tests.warehouse.corpus_files import article, pubmed_xml, read_file, texts, write


def test_markup_joins_and_sections_stay_apart(tmp_path):
    sections = 'Rye <i>Secale</i> <b>grew</b>.</AbstractText><AbstractText Label="RESULTS">It rose.'
    entry = article(1, "CO<sub>2</sub> in dough", sections, "<MedlineDate>Fall 1998-1999</MedlineDate>")
    assert texts(write(tmp_path / "a.xml", pubmed_xml(entry))) == [("CO2 in dough", "Rye Secale grew. It rose.", 1998)]


def test_a_whole_book_goes_by_its_own_title(tmp_path):
    book = (
        "<PubmedBookArticle><BookDocument><PMID>5</PMID><Book><BookTitle>Grains</BookTitle>"
        "<PubDate><Year>2001</Year></PubDate></Book>{}</BookDocument></PubmedBookArticle>"
    )
    path = write(tmp_path / "a.xml", pubmed_xml(book.format(""), book.format("<ArticleTitle>Oats</ArticleTitle>")))
    assert texts(path) == [("Grains", "", 2001), ("Oats", "", 2001)]


def test_ids_of_references_and_comments_are_not_the_article_s(tmp_path):
    cited = '<ArticleIdList><ArticleId IdType="doi">10.1000/cited</ArticleId></ArticleIdList>'
    entry = article(
        7,
        links='<CommentsCorrections RefType="CommentOn"><PMID Version="3">8</PMID></CommentsCorrections>',
        data=f"<ReferenceList><Reference>{cited}</Reference></ReferenceList>",
    )
    [row], _ = read_file(write(tmp_path / "a.xml", pubmed_xml(entry)))
    assert (row.pmid, row.doi, row.version, row.status) == ("7", None, 1, "live")


@pytest.mark.parametrize("name", ["a.xml.gz", "a.xml", "download"])
@pytest.mark.parametrize("pack", [gzip.compress, bytes])
def test_gzip_is_known_by_content(tmp_path, name, pack):
    assert texts(write(tmp_path / name, pack(pubmed_xml(article(1)).encode()))) == [("A title.", "", 2019)]


def test_no_dtd_is_loaded_and_no_entity_is_expanded(tmp_path):
    dtd, private = write(tmp_path / "broken.dtd", "<!not a DTD"), write(tmp_path / "private", "PRIVATE")
    entities = f'<!ENTITY outside SYSTEM "{private.as_uri()}"><!ENTITY inside "EXPANDED">'
    doctype = f'<!DOCTYPE PubmedArticleSet SYSTEM "{dtd.as_uri()}" [{entities}]>'
    path = write(tmp_path / "a.xml", pubmed_xml(article(1, "Caf&eacute; &outside; &inside;"), doctype=doctype))
    assert texts(path) == [("Café &outside; &inside;", "", 2019)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pubmed_xml(article(1), article(2))[:-60], "line 4: cut short"),
        ("<feed><entry/></feed>", "root is <feed>"),
        (pubmed_xml(article(1, "<i>" * 300 + "</i>" * 300)), "depth"),
    ],
    ids=["cut", "foreign", "deep"],
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        texts(write(tmp_path / "a.xml", content))


@pytest.mark.parametrize(
    "unread",
    [
        "<ReferenceList>\n<ReferenceList>\n</ReferenceList>\n</ReferenceList>",
        "<History>\n<!-- </History> -->\n\n</History>",
        '<AuthorList CompleteYN="Y"/>\n\n<AuthorList>\n</AuthorList>',
        f"<History>\n\n{'<Year/>' * 30_000}\n</History>",
    ],
    ids=["nested", "comment", "empty", "longer than a chunk"],
)
def test_skipping_what_is_not_read_loses_no_record_and_no_line(tmp_path, unread):
    content = pubmed_xml(
        article(1, data=unread), article(2, "<![CDATA[<History>x</History>]]>" * ("!" in unread) + "B")
    )
    assert [title for title, _, _ in texts(write(tmp_path / "a.xml", content))] == [
        "A title.",
        "<History>x</History>B" if "!" in unread else "B",
    ]
    with pytest.raises(InputError, match="line 7: cut short"):
        texts(write(tmp_path / "b.xml", content[:-60]))
