"""An RDF/XML file as a tree, so that statements come and go while its comments and order stay."""

from __future__ import annotations

from collections.abc import Sequence, Set
from itertools import groupby
from pathlib import Path
from typing import Any

from lxml import etree

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.rdf.graph import Statement, Text
from gentaxo_core.formats.rdf.turtle_edits import resolve
from gentaxo_core.formats.rdf.vocabulary import LOCAL_BASE, OWL, PREFIXES, RDF
from gentaxo_core.formats.streams import create_bytes
from gentaxo_core.formats.xml_input import SAFE_PARSING, open_xml

_ABOUT, _ID, _RESOURCE = (f"{{{RDF}}}{name}" for name in ("about", "ID", "resource"))
_STRAY_TEXT = "Stray text between elements, dropped"
_XML = "{http://www.w3.org/XML/1998/namespace}"


def _tag(iri: str) -> str:
    cut = max(iri.rfind("#"), iri.rfind("/")) + 1
    return f"{{{iri[:cut]}}}{iri[cut:]}"


def _node_id(element: Any, attribute: str = _ABOUT) -> str:
    reference = element.get(attribute)
    if reference is None:
        reference = f"#{element.get(_ID)}"
    return resolve(element.base or LOCAL_BASE, reference).removeprefix(LOCAL_BASE)


class RdfXml:
    def __init__(self, path: Path, assembly: Assembly) -> None:
        with open_xml(path) as stream:
            self._tree = etree.parse(stream, etree.XMLParser(strip_cdata=False, **SAFE_PARSING), base_url=LOCAL_BASE)
        self._root = self._tree.getroot()
        if self._root.tag == f"{{{OWL}}}Ontology" and _ABOUT not in self._root.attrib:
            raise InputError(path, "OWL/XML is not read; save it as RDF/XML, as `robot convert --format owl` does")
        if RDF not in self._root.nsmap.values():
            name = etree.QName(self._root).localname
            raise InputError(path, f"this XML starts with <{name}>, and is neither RDF nor MeSH descriptors")
        if self._root.tag == f"{{{RDF}}}RDF" and (self._root.text or "").strip():
            assembly.note(_STRAY_TEXT, f"{self._root.text.strip():.30} at the start")
            self._root.text = "\n"
        for child in self._root:
            if (child.tail or "").strip():
                assembly.note(_STRAY_TEXT, f"{child.tail.strip():.30} after line {child.sourceline}")
                child.tail = "\n"

    def content(self) -> bytes:
        """UTF-8 with no DTD, entities or CDATA left for the RDF parser to deal with."""
        return bytes(etree.tostring(self._root, encoding="utf-8"))

    def edit(self, added: Sequence[Statement], unwanted: Set[Statement]) -> None:
        if self._root.tag != f"{{{RDF}}}RDF" and (added or unwanted):  # A lone node may stand without rdf:RDF.
            lone, self._root = self._root, etree.Element(f"{{{RDF}}}RDF", nsmap=self._root.nsmap)
            self._root.append(lone)
            self._tree = etree.ElementTree(self._root)
        for predicate in sorted({statement.predicate for statement in unwanted}):
            for element in list(self._root.iter(_tag(predicate))):
                nested = element.find("*")
                value = _node_id(element, _RESOURCE) if nested is None else _node_id(nested)
                if (_node_id(element.getparent()), predicate, value) in unwanted:
                    self._remove(element, nested)
        for subject, statements in groupby(added, key=lambda statement: statement.subject):
            node = etree.SubElement(self._root, f"{{{RDF}}}Description", {_ABOUT: subject})
            for _, predicate, stated in statements:
                self._add_property(node, predicate, stated)
            etree.indent(node, space="    ")
            node.tail = "\n\n"

    def _add_property(self, node: Any, predicate: str, value: str | Text) -> None:
        declared = node.nsmap.values()
        missing = {name: iri for name, iri in PREFIXES.items() if predicate.startswith(iri) and iri not in declared}
        element = etree.SubElement(node, _tag(predicate), nsmap=missing)
        if isinstance(value, Text):
            element.text = value.value
            if value.language or self._root.get(_XML + "lang"):
                element.set(_XML + "lang", value.language)
        else:
            element.set(_RESOURCE, value)

    def _remove(self, element: Any, nested: Any) -> None:
        """A concept that is described inside the edge moves to the top, with the language and base that it had."""
        if nested is not None:
            if languages := nested.xpath("ancestor-or-self::*/@xml:lang"):
                nested.set(_XML + "lang", languages[-1])
            if nested.base != self._root.base:
                nested.set(_XML + "base", nested.base)
            self._root.append(nested)
            nested.tail = "\n"
        for comment in list(element):
            element.addprevious(comment)
        if (previous := element.getprevious()) is None:
            element.getparent().text = element.tail
        else:
            previous.tail = element.tail
        element.getparent().remove(element)

    def write(self, target: Path) -> None:
        with create_bytes(target) as stream:
            stream.write(etree.tostring(self._tree, encoding="UTF-8", xml_declaration=True) + b"\n")
