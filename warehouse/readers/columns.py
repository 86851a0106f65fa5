"""Records from named columns, as tables, Parquet and JSON have them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gentaxo_core.errors import InputError
from gentaxo_core.formats.tables import header_key
from gentaxo_core.settings.corpus import CorpusSettings
from warehouse.readers.record import Reading, Record

# The names that Scopus, Web of Science, OpenAlex, arXiv, PubMed and Zotero use, best first.
USUAL_NAMES = {
    "title": ("title", "article title", "document title", "TI", "display name"),
    "abstract": (
        *("abstract", "AB", "abstract note", "abstract text", "abstract inverted index"),
        *("text", "summary", "description", "body", "content"),
    ),
    "year": ("year", "publication year", "pub year", "PY"),
    "date": ("publication date", "date", "pub date", "published", "cover date", "early access date", "EA"),
    "id": ("UT", "UT (Unique WOS ID)", "EID", "id", "document id", "doc id", "paper id"),  # ID is keywords in WoS.
    "pmid": ("PMID", "PubMed ID", "ids.pmid", "PM"),
    "doi": ("DOI", "ids.doi", "DI"),
    "retracted": ("is retracted", "retracted"),
    "type": ("document type", "DT", "publication type", "type"),
}
HOW_TO_NAME = "--set corpus.title_column=NAME or --set corpus.abstract_column=NAME"
TRUE_WORDS = frozenset({"true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"})


def column_names(settings: CorpusSettings) -> dict[str, tuple[str, ...]]:
    """The names to look for, by field. The user's comes first; the usual ones still serve the run's other files."""
    return {
        field: (chosen, *usual) if (chosen := getattr(settings, f"{field}_column", None)) else usual
        for field, usual in USUAL_NAMES.items()
    }


def match_columns(present: Sequence[str], settings: CorpusSettings) -> dict[str, str]:
    """The column for each field that has one, ignoring case, spaces and punctuation."""
    by_spelling = {header_key(column): column for column in reversed(present)}
    return {
        field: found[0]
        for field, names in column_names(settings).items()
        if (found := [by_spelling[spelling] for spelling in map(header_key, names) if spelling in by_spelling])
    }


def no_text_error(reading: Reading, present: Sequence[str]) -> InputError:
    listed = f" among {', '.join(map(repr, present)):.300}" if present else ""
    return InputError(reading.path, f"found no column of titles or abstracts{listed}; name them with {HOW_TO_NAME}")


def record_from(values: Mapping[str, Any], place: str) -> Record:
    """Make a record from values keyed by field."""
    text = {field: value if isinstance(value, str) else _as_text(value) for field, value in values.items()}
    abstract = text.get("abstract", "")
    retracted = text.get("retracted", "").strip().lower() in TRUE_WORDS or "retracted" in text.get("type", "").lower()
    return Record(
        place,
        title=text.get("title", ""),
        abstract=_from_inverted_json(abstract) if abstract.startswith("{") else abstract,
        date=text.get("year", "").strip() or text.get("date", ""),
        id=text.get("id", ""),
        pmid=text.get("pmid", ""),
        doi=text.get("doi", ""),
        status="retracted" if retracted else "live",
    )


def _as_text(value: object) -> str:
    """A list is a text in parts, and a mapping is OpenAlex's inverted abstract or a text in sections."""
    if value is None or value != value:  # Data frames write a missing value as NaN.
        return ""
    if isinstance(value, dict):
        return _from_inverted(value.get("InvertedIndex", value)) or _as_text(list(value.values()))
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    if isinstance(value, bytes):
        return value.decode()
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _from_inverted(index: object) -> str:
    if not isinstance(index, dict):
        return ""
    words = [(at, word) for word, spots in index.items() if isinstance(spots, list) for at in spots if type(at) is int]
    return " ".join(word for _, word in sorted(words))


def _from_inverted_json(cell: str) -> str:
    try:
        return _from_inverted(json.loads(cell)) or cell
    except ValueError:
        return cell
