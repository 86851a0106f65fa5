"""PubMed XML: baseline files, update files and E-utilities results."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import open_bytes
from warehouse.readers.record import MAX_RECORD_SIZE, RECORD_TOO_LARGE, Reading, Record

CHUNK_SIZE = 2**16
_UNREAD = re.compile(
    rb"<(MeshHeadingList|AuthorList|History|ChemicalList|ReferenceList|GrantList|KeywordList|MedlineJournalInfo"
    rb"|DateCompleted|DateRevised|Pagination)(?: [^<>/]*)?>"
)
"""Three quarters of a file, and nothing in them is read."""

_RECORDS = ("PubmedArticle", "PubmedBookArticle")
_TITLES = ("ArticleTitle", "VernacularTitle", "BookTitle")
_READ = (
    *_TITLES,
    "PMID",
    "Abstract",
    "OtherAbstract",
    "PubDate",
    "ArticleDate",
    "ELocationID",
    "ArticleId",
    "PublicationType",
    "CommentsCorrections",
)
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
        tag=(*_RECORDS, *_DELETIONS),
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
    is_plain = True  # In a comment or in CDATA, what looks like a tag is none.
    with open_bytes(reading.path) as file:
        while chunk := file.read(CHUNK_SIZE) + file.readline(CHUNK_SIZE):
            is_plain = is_plain and not (b"!" in chunk and (b"<!--" in chunk or b"<![CDATA[" in chunk))
            yield b"".join(_without_unread(chunk)) if is_plain else chunk


def _without_unread(chunk: bytes) -> Iterator[bytes]:
    """Finding an element's end is far cheaper than parsing it. Its line breaks stay, for the places in messages."""
    kept = place = 0
    while opening := _UNREAD.search(chunk, place):
        start, place = opening.span()
        # The name's next use must close it. Otherwise it nests, is damaged, or ends in the next chunk.
        end = chunk.find(name := opening[1], place) - 2
        if end >= 0 and chunk.startswith(b"</%b>" % name, end):
            yield chunk[kept:start]
            kept = place = end + len(name) + 3
            yield b"\n" * chunk.count(b"\n", start, kept)
    yield chunk[kept:]


def _records(article: etree._Element, place: str) -> Iterator[Record]:
    """The article, and the papers that it retracts if it is a retraction notice."""
    values: dict[str, str] = {}
    version, retracted = "", False
    for element in article.iter(*_READ):
        match tag := element.tag:
            case "PublicationType":
                retracted |= element.text == "Retracted Publication"
            case "ArticleId" | "ELocationID":  # References and comments have DOIs and PMIDs of their own.
                is_doi = (element.get("IdType") or element.get("EIdType")) == "doi" and element.get("ValidYN") != "N"
                if is_doi and next(element.iterancestors("Reference"), None) is None:
                    values.setdefault(tag, _text(element))
            case "PMID":
                if element.getparent().tag in ("MedlineCitation", "BookDocument"):
                    values[tag], version = _text(element), element.get("Version", "")
            case "PubDate" | "ArticleDate":
                if len(element) and element[0].tag in ("Year", "MedlineDate"):
                    values.setdefault("Year", _text(element[0]))
            case "Abstract" | "OtherAbstract":
                if element.get("Language", "eng") == "eng":
                    values.setdefault(tag, " ".join([_text(part) for part in element if part.tag == "AbstractText"]))
            case "CommentsCorrections":
                retracted |= element.get("RefType") == "RetractionIn"
                for pmid in element.iterchildren("PMID") if element.get("RefType") == "RetractionOf" else ():
                    yield Record(place, pmid=_text(pmid), status="retracted by a notice")
            case _:
                values.setdefault(tag, _text(element))
    yield Record(
        place,
        title=next(filter(None, map(values.get, _TITLES)), ""),
        abstract=values.get("Abstract") or values.get("OtherAbstract", ""),
        date=values.get("Year", ""),
        pmid=values.get("PMID", ""),
        doi=values.get("ArticleId") or values.get("ELocationID", ""),
        status="retracted" if retracted else "live",
        version=int(version) if version.isdecimal() and len(version) < 5 else 1,
    )


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""
