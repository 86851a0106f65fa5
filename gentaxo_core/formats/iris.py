"""Ids as the IRIs that RDF, KGCL and ROBOT need."""

from __future__ import annotations

import re
from urllib.parse import quote

CURIE = re.compile(r"([A-Za-z]\w*):(\w+)", re.ASCII)
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:")


def is_iri(key: str) -> bool:
    return bool(_ABSOLUTE.match(key))


def as_iri(key: str, base: str) -> str:
    """A prefixed id such as GO:0008150 expands as OBO prescribes. Any other that is no IRI goes after `base`."""
    if is_iri(key):
        return re.sub(r'[\x00-\x20<>"{}|\\^`]', lambda found: quote(found[0]), key)
    if curie := CURIE.fullmatch(key):
        return f"http://purl.obolibrary.org/obo/{curie[1]}_{curie[2]}"
    return base + quote(key, safe="")
