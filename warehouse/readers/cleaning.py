"""From a record as its file spells it to a row of a shard. Every format goes through the same rules."""

from __future__ import annotations

import hashlib
import html
import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from warehouse.readers.identifiers import database_id, marked_pmid, parse_doi, parse_pmid
from warehouse.readers.record import Record, Status, Tally

_TAG_END = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>"""
_INLINE_TAG = re.compile(rf"</?(?:jats:)?(?:i|b|u|em|strong|italic|bold|sub|sup|inf|scp?|span|mml:\w+){_TAG_END}", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:jats:)?(?:p|br|div|h[1-6]|sec|title){_TAG_END}", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,32};")
_UNWANTED = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_YEAR = re.compile(r"(?<!\d)((?:1[5-9]|20)\d\d)(?:[01]\d[0-3]\d)?(?!\d)", re.ASCII)
_GROUPED_YEAR = re.compile(r"\A([12])[,. '’](\d{3})(?:[.,]0+)?\Z")  # A spreadsheet's "2,019".
_DAY_NUMBER = re.compile(r"([34]\d{4})(?:[.,]\d+)?", re.ASCII)  # A spreadsheet's date that lost its format.
_RETRACTED_TITLE = re.compile(r"\A\[?(?:retracted(?: article| chapter)? ?[:\]])|\(retracted article\. see ", re.I)
_PLACEHOLDERS = frozenset(
    {"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "[no abstract available]", "[no title available]"}
)
_PLAIN = bytes(range(32, 127))
_LONGEST_PLACEHOLDER = max(map(len, _PLACEHOLDERS))


class ShardRow(NamedTuple):
    title: str
    abstract: str
    year: int | None
    pmid: str | None
    doi: str | None
    database_id: str | None
    own_id: str | None
    """An id that counts only within its file."""
    label: str | None
    content: str
    """A hash of the text, by which a record with no id is known."""
    has_abstract: bool
    status: Status
    version: int


def shard_row(record: Record, tally: Tally) -> ShardRow | None:
    """None if the record has nothing to contribute."""
    title, abstract = clean_text(record.title), clean_text(record.abstract)
    status = "retracted" if "retracted" in title.lower() and _RETRACTED_TITLE.search(title) else record.status
    if status == "live" and not (title or abstract):
        tally.add("skipped, no title or abstract", record.place)
        return None
    date, given_id, given_pmid, given_doi = [
        t and _filled(t) for t in (record.date, record.id, record.pmid, record.doi)
    ]
    year = parse_year(date)
    pmid, doi = given_pmid and parse_pmid(given_pmid), given_doi and parse_doi(given_doi)
    for kind, given, parsed in (("year", date, year), ("PMID", given_pmid, pmid), ("DOI", given_doi, doi)):
        if given and not parsed:
            tally.add(f"repaired, unreadable {kind} left out", f"{record.place}: {given[:40]!r}")
    issued_id = None
    if given_id and (found := marked_pmid(given_id)):
        pmid, given_id = pmid or found, ""
    elif given_id and (found := parse_doi(given_id)):
        doi, given_id = doi or found, ""
    elif given_id and (issued_id := database_id(given_id)):
        given_id = ""
    # A bare title such as "Editorial" recurs, so there the year counts too.
    content = hashlib.sha256(f"{title.rstrip('.')}\n{abstract or year}".casefold().encode()).hexdigest()[:20]
    has_abstract = bool(abstract)
    if status != "live":
        title = abstract = ""
    identifiers = (pmid or None, doi or None, issued_id, given_id or None, _filled(record.label) or None)
    return ShardRow(title, abstract, year, *identifiers, content, has_abstract, status, record.version)


def clean_text(text: str) -> str:
    """Plain text on one line: no markup, entities or control characters, and composed accents."""
    if "<" in text:
        text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return unicodedata.normalize("NFC", _filled(text))


@lru_cache(maxsize=4096)
def parse_year(date: str) -> int | None:
    """The first year in a date of any spelling."""
    if days := _DAY_NUMBER.fullmatch(date):
        return (datetime(1899, 12, 30) + timedelta(int(days[1]))).year
    match = _YEAR.search(date) or _YEAR.search(_GROUPED_YEAR.sub(r"\1\2", date))
    return int(match[1]) if match else None


def _filled(text: str) -> str:
    """The text with single spaces, or nothing if it only stands for a missing value."""
    if not text:
        return ""
    # Most text is clean, and these tests are far cheaper than the repair.
    unusual = text.encode().translate(None, _PLAIN) if text.isascii() else not text.isprintable()
    if unusual or "  " in text:
        text = " ".join(_UNWANTED.sub("", text).split())
    text = text.strip()
    return "" if len(text) <= _LONGEST_PLACEHOLDER and text.lower() in _PLACEHOLDERS else text
