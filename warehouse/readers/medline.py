"""MEDLINE text, which PubMed also exports as `.nbib`. Biopython parses each record."""

from __future__ import annotations

import re
from collections.abc import Iterator

from Bio import Medline

from gentaxo_core.errors import InputError
from warehouse.readers.record import Reading, Record
from warehouse.readers.tagged import Syntax, tagged_records

_TAGGED_LINE = re.compile(r"(?=[A-Z\d\s]{2,4}[-–]\s|[A-Z\d\s]{4}-)([A-Z][A-Z\d]{1,3})\s*[-–](.*)")
_SYNTAX = Syntax(_TAGGED_LINE, "{:4}- {}", first="PMID")
_DOI = re.compile(r"(\S+)\s+\[doi]")
_CITED_PMID = re.compile(r"PMID:\s*(\d+)")


def read(reading: Reading) -> Iterator[Record]:
    closed = []
    for place, lines in tagged_records(reading, _SYNTAX):
        fields = {
            tag: value if isinstance(value, str) else " ".join(value) for tag, value in Medline.read(lines).items()
        }
        doi = _DOI.search(f"{fields.get('AID', '')} {fields.get('LID', '')}")
        yield Record(
            place,
            title=fields.get("TI") or fields.get("TT") or fields.get("BTI", ""),
            abstract=fields.get("AB") or fields.get("OAB", ""),
            date=fields.get("DP") or fields.get("DEP", ""),
            pmid=fields["PMID"].partition(" ")[0].partition(".")[0],
            doi=doi[1] if doi else "",
            status="retracted" if "RIN" in fields or "Retracted Publication" in fields.get("PT", "") else "live",
        )
        for pmid in _CITED_PMID.findall(fields.get("ROF", "")):
            yield Record(place, pmid=pmid, status="retracted by a notice")
        closed.append("SO" in fields or "BTI" in fields)
    # The format has no end mark, but PubMed closes each article with its source.
    if len(closed) > 1 and all(closed[:-1]) and not closed[-1]:
        raise InputError(reading.path, "cut short: only the last record lacks its closing SO line", place)
