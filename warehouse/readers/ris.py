"""RIS, as reference managers and databases export it. rispy parses each record."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from rispy import RisParser

from warehouse.readers.identifiers import database_id, marked_pmid, parse_doi
from warehouse.readers.record import Reading, Record
from warehouse.readers.tagged import Syntax, tagged_records

_SYNTAX = Syntax(re.compile(r"([A-Z][A-Z\d])(?:\s[-–](?=\s|$)|\s\s[-–])(.*)"), "{}  - {}", first="TY", last="ER")

_TAGS = {
    "title": ("TI", "T1", "CT", "BT"),
    "abstract": ("AB", "N2"),
    "date": ("PY", "Y1", "DA"),
    "id": ("ID",),
    "accession": ("AN",),
    "database": ("DB", "DP"),
    "doi": ("DO", "DI"),
    "pmid": ("PM",),
    "scopus pmid": ("C2",),
    "links": ("UR", "L2", "L3", "M3"),
    "type": ("M3", "PT"),
}
_USED_TAGS = [tag for tags in _TAGS.values() for tag in tags]
_PARSER = RisParser(
    mapping={tag: tag for tag in ("TY", *_USED_TAGS)},
    list_tags=_USED_TAGS,
    delimiter_tags_mapping={},
    skip_unknown_tags=True,
)


def read(reading: Reading) -> Iterator[Record]:
    for place, lines in tagged_records(reading, _SYNTAX):
        yield _record(_PARSER.parse_lines(iter(lines))[0], place)


def _record(entry: dict[str, list[str]], place: str) -> Record:
    values = {field: [" ".join(entry.get(tag, ())).strip() for tag in tags] for field, tags in _TAGS.items()}
    first = {field: next(filter(None, texts), "") for field, texts in values.items()}
    database = " ".join(values["database"]).lower()
    links = " ".join([*values["links"], first["accession"]]).split()
    pmid = first["pmid"] or _first_link(marked_pmid, links)
    if not pmid and first["accession"].isdecimal() and re.search("pubmed|medline|nlm", database):
        pmid = first["accession"]
    if not pmid and first["scopus pmid"].isdecimal() and "scopus" in database:
        pmid = first["scopus pmid"]
    return Record(
        place,
        title=first["title"],
        abstract=first["abstract"],
        date=first["date"],
        id=_first_link(database_id, links) or first["id"],
        pmid=pmid,
        doi=first["doi"] or _first_link(parse_doi, links),
        status="retracted" if "retracted" in " ".join(values["type"]).lower() else "live",
    )


def _first_link(parse: Callable[[str], str | None], links: list[str]) -> str:
    return next(filter(None, map(parse, links)), "")
