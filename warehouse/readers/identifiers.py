"""One spelling for each kind of id, so that records of one paper can be matched."""

from __future__ import annotations

import re
from urllib.parse import unquote

_PMID_PREFIX = r"(?:pmid|pubmed|medline):? *|(?:https?://)?(?:www\.|pubmed\.)ncbi\.nlm\.nih\.gov/(?:pubmed/)?"
_MARKED_PMID = re.compile(rf"(?:{_PMID_PREFIX})0*([1-9]\d{{0,11}})/?", re.IGNORECASE | re.ASCII)
# Spreadsheets add a decimal zero or group the digits.
_BARE_PMID = re.compile(r"0*([1-9]\d{0,2}(?:[,. '’\u00a0\u202f]\d{3}){1,3}|[1-9]\d{0,11})(?:[.,]00?)?", re.ASCII)
_DOI = re.compile(
    r"(?:doi:? *|(?:https?://)?(?:dx\.|www\.)?doi\.org/)?(10\.\d[\d.]*/\S*[^\s,;.])[,;.]?(?: .*)?", re.IGNORECASE
)
_DATABASE_IDS = {
    "OpenAlex:": re.compile(r"(?:https?://openalex\.org/(?:works/)?|openalex:)(W\d+)", re.IGNORECASE),
    "arXiv:": re.compile(r"(?:arxiv:|https?://arxiv\.org/abs/)(\S+?\d)(?:v\d+)?", re.IGNORECASE),
    "Scopus:": re.compile(r"(?:Scopus:)?(2-s2\.0-\d+)"),
    "WOS:": re.compile(r"(?:WOS|ISI):(\w+)"),
}


def marked_pmid(text: str) -> str | None:
    """The number in `PMID:123` or in a PubMed link."""
    return match[1] if (match := _MARKED_PMID.fullmatch(text)) else None


def parse_pmid(text: str) -> str | None:
    return re.sub(r"\D", "", match[1]) if (match := _BARE_PMID.fullmatch(text)) else marked_pmid(text)


def parse_doi(text: str) -> str | None:
    """The DOI in lower case, or the first of several."""
    match = _DOI.fullmatch(unquote(text) if text.startswith("http") else text)
    return match[1].lower() if match else None


def database_id(text: str) -> str | None:
    """An id that says which database issued it, and so means the same in every file."""
    for prefix, pattern in _DATABASE_IDS.items():
        if match := pattern.fullmatch(text):
            return prefix + match[1]
    return None
