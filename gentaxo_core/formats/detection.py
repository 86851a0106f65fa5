"""Which format a taxonomy file is in, from its first lines and its name."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.document import read_options
from gentaxo_core.formats.grids import WORKBOOK_SUFFIXES
from gentaxo_core.formats.streams import ReadOptions, encoding_of, open_bytes, plain_suffix
from gentaxo_core.formats.table_document import CHILD_COLUMNS, LEVELS, NO_HEADER, PARENT_COLUMNS, find_taxonomy_table
from gentaxo_core.formats.tables import Table
from gentaxo_core.settings.taxonomy import TaxonomySettings

_HEAD_BYTES = 2**16
_RDF_SUFFIXES = (".ttl", ".n3", ".nt", ".rdf", ".owl", ".jsonld", ".json", ".xml")
XML_START = re.compile(r"<(?:[?!]|[\w.-]+(?::[\w.-]+)?(?:\s|>(?!\s*<[^\s>]+>\s*[<\"]).*</))", re.DOTALL)
JSON_START = re.compile(r'(?:\[\s*)?\{\s*["}]')
_TURTLE_LINE = re.compile(r"(?i:@?(?:prefix [\w.-]*:|base) *<)|<[^\s>]+>\s+(?:a\s|<[^\s>]+>\s)")
_OBO_LINE = re.compile(r"format-version:|\[Term\]")
_TREE_LINE = re.compile(r"; *[A-Z][0-9]*(?:\.[0-9]+)*$")


def head_of(path: Path, options: ReadOptions) -> str:
    with open_bytes(path) as stream:
        return stream.read(_HEAD_BYTES).decode(encoding_of(path, options), "replace").lstrip("\ufeff \t\r\n")


def detect_format(path: Path, settings: TaxonomySettings) -> str:
    suffix = plain_suffix(path)
    if suffix in WORKBOOK_SUFFIXES:
        return _table_format(find_taxonomy_table(path, settings), path, settings)
    head = head_of(path, read_options(settings))
    lines = [text for line in head.splitlines() if (text := line.strip()) and not text.startswith(("#", "!", "```"))]
    if not head:
        raise InputError(path, "the file is empty")
    if suffix in (".xls", ".ods", ".zip") or head.startswith("PK\x03\x04"):
        raise InputError(path, "this is a binary file or an archive; unpack it, or save it as .xlsx or CSV")
    if XML_START.match(head):
        return "mesh" if "<DescriptorRecord" in head else "rdf"
    first = lines[0] if lines else ""
    if suffix == ".obo" or _OBO_LINE.match(first):
        return "obo"
    if suffix in _RDF_SUFFIXES or JSON_START.match(head) or _TURTLE_LINE.match(first):
        return "rdf"
    if suffix == ".bin" or _TREE_LINE.search(first):
        return "mtrees"
    table = find_taxonomy_table(path, settings)
    # In a list of paths, a root named "Label" is no header. A CSV file's cells can't be told apart without one.
    known = {index for index in table.positions.values() if index is not None} if table else set()
    is_header = table and (len(known) > 1 or table.has("path") or (suffix == ".tsv" and table.has("name")))
    if not is_header and suffix != ".csv" and any(settings.path_separator in line for line in lines):
        return "paths"
    return _table_format(table, path, settings)


def _table_format(table: Table | None, path: Path, settings: TaxonomySettings) -> str:
    if table is None:
        raise InputError(path, NO_HEADER)
    if table.present(PARENT_COLUMNS):
        return (
            "edges" if table.present(CHILD_COLUMNS) and (settings.child_column or not table.has("name")) else "concepts"
        )
    if table.has("path") or len(table.present(LEVELS)) > 1:
        return "path-table"
    names = [row["name"] for row in islice(table, 100)]
    return "path-table" if 2 * sum(settings.path_separator in name for name in names) >= len(names) > 0 else "concepts"
