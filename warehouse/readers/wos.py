"""Web of Science's plain text export. Its tags are the column names of its tables. rispy parses each record."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rispy import WokParser

from warehouse.readers.columns import record_from
from warehouse.readers.record import Reading, Record
from warehouse.readers.tagged import Syntax, tagged_records

_SYNTAX = Syntax(re.compile(r"([A-Z][A-Z\d])(\s.*|$)"), "{} {}", first="PT", last="ER")
_FIELDS = {
    "TI": "title",
    "AB": "abstract",
    "PY": "year",
    "EA": "date",
    "UT": "id",
    "PM": "pmid",
    "DI": "doi",
    "DT": "type",
}
_PARSER = WokParser(mapping={"PT": "kind", **_FIELDS}, list_tags=list(_FIELDS), skip_unknown_tags=True)


def read(reading: Reading) -> Iterator[Record]:
    for place, lines in tagged_records(reading, _SYNTAX):
        yield record_from(_PARSER.parse_lines(iter(lines))[0], place)
