"""The corpus formats. Each has a module, imported on first use, whose `read(reading)` yields records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from gentaxo_core.settings.corpus import CorpusFormat
from warehouse.readers.record import Reading, Record


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]
    signature: bytes
    """A pattern that the start of such a file matches."""


# A first line with a cell for the title and one for the abstract.
_HEADER_ROW = rb'(?i)\A(?=[^\r\n]*\b(TI|title|display_name)"?[\t,;\r\n])([^\r\n]*[\t,;])?"?(AB|abstract)"?[\t,;\r\n]'

FORMATS: dict[CorpusFormat, Format] = {
    "parquet": Format("parquet", (".parquet", ".pq"), rb"\APAR1\x15"),
    "pubmed-xml": Format("pubmed_xml", (".xml",), rb"\A\s*<(\?xml|!DOCTYPE Pubmed|Pubmed)"),
    "json": Format("json_records", (".jsonl", ".ndjson", ".json"), rb'\A\s*(\[\s*)?\{\s*"'),
    "medline": Format("medline", (".nbib", ".medline"), rb"(\A|[\r\n])PMID- *\d+\S*\s+[A-Z]{2,4} *-"),
    "ris": Format("ris", (".ris",), rb"(\A|[\r\n])TY {1,2}- "),
    "wos": Format("wos", (".ciw",), rb"\A\s*FN [^\r\n]*\s+VR "),
    "table": Format("table", (".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), _HEADER_ROW),
    "text": Format("text", (".txt", ".text", ".md"), rb"(?!)"),
}


def detect_format(name: str, start: bytes) -> CorpusFormat | None:
    """The format of a file, from its name and its first bytes. Exports often come as `.txt`, or with no suffix."""
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    by_suffix = next((key for key, entry in FORMATS.items() if suffix in entry.suffixes), None)
    if by_suffix in ("table", "parquet"):  # Their cells can hold anything, even another format's signature.
        return by_suffix
    return next((key for key, entry in FORMATS.items() if re.search(entry.signature, start)), by_suffix)


def read_records(format_name: CorpusFormat, reading: Reading) -> Iterator[Record]:
    return import_module(f"{__name__}.{FORMATS[format_name].module}").read(reading)
