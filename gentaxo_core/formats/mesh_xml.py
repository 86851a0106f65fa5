"""MeSH descriptor XML, streamed. Only NLM edits it, so changes are written as a tree file."""

from __future__ import annotations

from pathlib import Path

from lxml import etree

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.mesh_trees import Entry, enter, link, write_trees
from gentaxo_core.formats.xml_input import SAFE_PARSING, open_xml
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept

_ENTRY_TERMS = etree.XPath(
    "ConceptList/Concept/TermList/Term[not(@IsPermutedTermYN='Y')]/String/text()", smart_strings=False
)


class Descriptors(Document):
    lossless_suffixes = (".bin",)  # Keeps NLM's tree numbers.

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        self.completed_suffix = ".bin"
        assembly, entries = Assembly(path), dict[str, Entry]()
        with open_xml(path) as stream:
            for _, record in etree.iterparse(stream, tag="DescriptorRecord", remove_comments=True, **SAFE_PARSING):
                key, place = record.findtext("DescriptorUI", "").strip(), f"line {record.sourceline}"
                if not key:
                    raise InputError(path, "this descriptor has no DescriptorUI", place)
                name = record.findtext("DescriptorName/String", "")
                definition = record.findtext("ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote", "")
                assembly.add(Concept(key, name, (), tuple(_ENTRY_TERMS(record)), definition), place)
                numbers = [(number.text or "").strip() for number in record.iterfind("TreeNumberList/TreeNumber")]
                for number in numbers:
                    enter(entries, number, Entry(key, record.sourceline), assembly)
                if not numbers:
                    assembly.note("Descriptors with no tree number, kept as roots", key)
                record.clear()
        self._outline = link(entries, assembly)
        self.taxonomy = assembly.finish()

    def write(self, changes: Changes, target: Path) -> None:
        self._outline.apply(changes)
        write_trees(self._outline, (*self.taxonomy.concepts, *changes.additions), target)


load = Descriptors
