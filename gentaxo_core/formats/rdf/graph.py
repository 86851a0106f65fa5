"""Statements indexed by predicate and subject, and the choice among labels in several languages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Quad, RdfFormat, parse

from gentaxo_core.formats.iris import is_iri
from gentaxo_core.formats.rdf.vocabulary import LITERAL_FORM, LOCAL_BASE, RDF, TYPE

FOREIGN = 4


class Text(NamedTuple):
    value: str
    language: str = ""


class Statement(NamedTuple):
    """Nodes are given by id: the IRI as the file has it, or `_:name` for a blank node."""

    subject: str
    predicate: str
    object: str | Text

    def quad(self, graph: NamedNode | BlankNode | DefaultGraph | None = None) -> Quad:
        value = self.object
        term = Literal(value.value, language=value.language or None) if isinstance(value, Text) else _named(value)
        return Quad(_named(self.subject), NamedNode(self.predicate), term, graph)


def _named(key: str) -> NamedNode:
    is_absolute = is_iri(key) or ":" in key.partition("/")[0].partition("#")[0]
    iri = key if is_absolute else LOCAL_BASE + key
    try:
        return NamedNode(iri)
    except ValueError:  # The file has it so, perhaps with a space in it. Only the lenient parser makes such a node.
        escaped = "".join(f"\\U{ord(sign):08X}" for sign in iri)
        return next(parse(f"<a:s> <{escaped}> <a:o> .", RdfFormat.N_TRIPLES, lenient=True)).predicate


def node_id(node: object) -> str:
    return node.value.removeprefix(LOCAL_BASE) if isinstance(node, NamedNode) else str(node)


def is_among(quad: Quad, edges: Set[Statement]) -> bool:
    return (node_id(quad.subject), quad.predicate.value, node_id(quad.object)) in edges


def language_rank(tag: str, wanted: str) -> int:
    """The language itself, its regional forms, its relatives (en for en-GB), no tag, and then `FOREIGN`."""
    tag, wanted = tag.lower(), wanted.lower()
    fits = (tag == wanted, tag.startswith(f"{wanted}-"), tag.split("-")[0] == wanted.split("-")[0], not tag, True)
    return fits.index(True)


class Graph:
    def __init__(self, quads: Iterable[Quad]) -> None:
        self.links: dict[str, dict[str, list[str]]] = defaultdict(dict)
        self.literals: dict[str, dict[str, list[Text]]] = defaultdict(dict)
        for quad in quads:
            subject, predicate, value = node_id(quad.subject), quad.predicate.value, quad.object
            if isinstance(value, Literal):
                self.literals[predicate].setdefault(subject, []).append(Text(value.value, value.language or ""))
            else:
                self.links[predicate].setdefault(subject, []).append(node_id(value))

    def instances(self, types: Sequence[str]) -> list[str]:
        return [subject for subject, stated in self.links[TYPE].items() if any(kind in types for kind in stated)]

    def pairs(self, predicate: str) -> list[tuple[str, str]]:
        return [(subject, value) for subject, values in self.links[predicate].items() for value in values]

    def uses(self, predicate: str) -> int:
        return len(self.links[predicate]) + len(self.literals[predicate])

    def texts(self, subject: str, predicate: str) -> list[Text]:
        """The literals, and those of the nodes that stand for one, as SKOS-XL labels do."""
        texts = list(self.literals[predicate].get(subject, ()))
        for node in self.links[predicate].get(subject, ()):
            texts += self.literals[LITERAL_FORM].get(node) or self.literals[RDF + "value"].get(node, ())
        return sorted(text for text in texts if text.value.strip())

    def ranked_texts(self, subject: str, predicates: Sequence[str], language: str) -> list[Text]:
        """Best first: by language, and then by predicate."""
        texts = [text for predicate in predicates for text in self.texts(subject, predicate)]
        return sorted(texts, key=lambda text: (language_rank(text.language, language), text.language))
