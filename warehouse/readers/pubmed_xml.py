"""PubMed XML: baseline files, update files and E-utilities results."""

from __future__ import annotations

from collections.abc import Iterator

from lxml import etree

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import open_bytes
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading, Record

CHUNK_SIZE = 2**16

# One query for each record. The paths are exact, since references and comments have PMIDs and DOIs of their own.
_ARTICLE = etree.XPath(
    "MedlineCitation/PMID | MedlineCitation/Article/ArticleTitle | MedlineCitation/Article/VernacularTitle"
    " | MedlineCitation/Article/Abstract/AbstractText | MedlineCitation/Article/Journal/JournalIssue/PubDate/*[1]"
    " | MedlineCitation/Article/ArticleDate/Year"
    " | MedlineCitation/Article/ELocationID[@EIdType='doi'][not(@ValidYN='N')]"
    " | MedlineCitation/Article/PublicationTypeList/PublicationType[.='Retracted Publication']"
    " | MedlineCitation/CommentsCorrectionsList/CommentsCorrections[@RefType='RetractionIn' or @RefType='RetractionOf']"
    " | MedlineCitation/OtherAbstract[not(@Language!='eng')] | PubmedData/ArticleIdList/ArticleId[@IdType='doi']",
    regexp=False,
)
_BOOK = etree.XPath(
    "BookDocument/PMID | BookDocument/ArticleTitle | BookDocument/Book/BookTitle | BookDocument/Abstract/AbstractText"
    " | BookDocument/Book/PubDate/*[1] | BookDocument/PublicationType[.='Retracted Publication']"
    " | */ArticleIdList/ArticleId[@IdType='doi']",
    regexp=False,
)
_QUERIES = {"PubmedArticle": _ARTICLE, "PubmedBookArticle": _BOOK}
_DELETIONS = ("DeleteCitation", "DeleteDocument")


def read(reading: Reading) -> Iterator[Record]:
    for element in _elements(reading):
        place = f"line {element.sourceline}"
        if element.tag in _DELETIONS:
            yield from (Record(place, pmid=_text(pmid), status="deleted") for pmid in element.iterchildren("PMID"))
        else:
            yield from _records(element, place)


def _elements(reading: Reading) -> Iterator[etree._Element]:
    # Leave `collect_ids` alone: turning it off makes libxml2 load the DTD.
    parser = etree.XMLPullParser(
        tag=(*_QUERIES, *_DELETIONS),
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    pending = 0
    found = False
    try:
        for chunk in _chunks(reading):
            parser.feed(chunk)
            pending += len(chunk)
            for _, element in parser.read_events():
                yield element
                pending, found = 0, True
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
            if pending > MAX_RECORD_SIZE:
                raise InputError(reading.path, f"{RECORD_TOO_LARGE}, or this is not PubMed XML")
        root = parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(
            reading.path, f"cut short, or not well-formed XML ({error.msg})", f"line {error.lineno}"
        ) from error
    if not found:
        raise InputError(reading.path, f"no PubMed records in this XML, whose root is <{root.tag}>")


def _chunks(reading: Reading) -> Iterator[bytes]:
    with open_bytes(reading.path) as file:
        while chunk := file.read(CHUNK_SIZE):
            yield chunk


def _records(article: etree._Element, place: str) -> Iterator[Record]:
    """The article, and the papers that it retracts if it is a retraction notice."""
    values: dict[str, str] = {}
    sections = []
    version, retracted = "", False
    for element in _QUERIES[article.tag](article):
        tag = element.tag
        if tag == "AbstractText":
            sections.append(_text(element))
        elif tag == "OtherAbstract":
            values.setdefault(tag, " ".join(map(_text, element.iterchildren("AbstractText"))))
        elif tag == "CommentsCorrections" and element.get("RefType") == "RetractionOf":
            yield from (
                Record(place, pmid=_text(pmid), status="retracted by a notice") for pmid in element.iterchildren("PMID")
            )
        elif tag in ("CommentsCorrections", "PublicationType"):
            retracted = True
        else:
            values.setdefault("Year" if tag == "MedlineDate" else tag, _text(element))
            version = element.get("Version", version)
    yield Record(
        place,
        title=values.get("ArticleTitle") or values.get("VernacularTitle") or values.get("BookTitle", ""),
        abstract=" ".join(sections) or values.get("OtherAbstract", ""),
        date=values.get("Year", ""),
        pmid=values.get("PMID", ""),
        doi=values.get("ArticleId") or values.get("ELocationID", ""),
        status="retracted" if retracted else "live",
        version=int(version) if version.isdecimal() and len(version) < 5 else 1,
    )


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""
