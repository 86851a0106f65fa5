"""Parsing and serializing RDF, which Oxigraph does without touching the network."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyoxigraph
from pyoxigraph import Quad, RdfFormat

from gentaxo_core.errors import InputError
from gentaxo_core.formats.rdf.vocabulary import LOCAL_BASE
from gentaxo_core.formats.streams import create_text

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}


def _is_valid(iri: str) -> bool:
    try:
        pyoxigraph.NamedNode(iri)
    except ValueError:
        return False
    return True


def parse(content: str | bytes, syntax: RdfFormat, path: Path) -> tuple[list[Quad], dict[str, str]]:
    """The statements, and the prefixes that the file declares."""
    # Lenient, because published files have IRIs with spaces in them. A JSON key that is no IRI states nothing.
    parser = pyoxigraph.parse(content, syntax, base_iri=LOCAL_BASE, lenient=True)
    try:
        quads = [quad for quad in parser if ":" in quad.predicate.value]
        return quads, {name: iri for name, iri in parser.prefixes.items() if _is_valid(iri)}
    except (SyntaxError, MemoryError) as error:  # The second is how the parser refuses a token that is too long.
        if "remote context" in str(error):
            raise InputError(path, "the JSON-LD context is not fetched; paste it into the file's @context") from error
        raise InputError(path, f"the {syntax.name} is cut short or malformed: {error.args[0]:.300}") from error


def serialize(quads: Iterable[Quad], syntax: RdfFormat, prefixes: Mapping[str, str]) -> str:
    if syntax != RdfFormat.JSON_LD:
        quads = (Quad(quad.subject, quad.predicate, quad.object) for quad in quads)
    text = (pyoxigraph.serialize(quads, format=syntax, prefixes=dict(prefixes)) or b"").decode()
    return text if syntax == RdfFormat.N_TRIPLES else text.replace(LOCAL_BASE, "")


def write_quads(quads: Sequence[Quad], syntax: RdfFormat, prefixes: Mapping[str, str], path: Path) -> None:
    try:
        text = serialize(quads, syntax, prefixes)
        # Read it back strictly, as other programs will.
        if sum(1 for _ in pyoxigraph.parse(text, syntax, base_iri=LOCAL_BASE)) < len(quads):
            raise ValueError("some IRIs are invalid, perhaps for a space in them")
    except (ValueError, OSError, SyntaxError) as error:
        raise InputError(path, f"the taxonomy can't be written as {syntax.name}: {error}") from error
    if syntax == RdfFormat.JSON_LD:
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=2) + "\n"
    with create_text(path) as file:
        file.write(text)
