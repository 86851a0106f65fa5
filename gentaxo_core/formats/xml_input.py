"""XML parsing that fetches nothing and expands only the entities that the file itself defines."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from lxml import etree

from gentaxo_core.errors import InputError
from gentaxo_core.formats.streams import open_bytes

# Without `huge_tree`, libxml2 bounds nesting, the size of a text and the growth of entities.
SAFE_PARSING: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "load_dtd": False}


@contextmanager
def open_xml(path: Path) -> Iterator[IO[bytes]]:
    with open_bytes(path) as stream:
        try:
            yield stream
        except etree.XMLSyntaxError as error:
            cause = str(error.msg).partition(", line ")[0].partition(", use XML_PARSE")[0].strip()
            problem = f"the XML is cut short, malformed or past a limit: {cause}"
            raise InputError(path, problem, f"line {error.lineno}" if error.lineno else "") from error
