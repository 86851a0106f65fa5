"""SKOS and OWL files: read, written back with changes, and written anew."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from pathlib import Path

from pyoxigraph import RdfFormat

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.detection import JSON_START, XML_START, head_of
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.iris import as_iri, is_iri
from gentaxo_core.formats.new_ids import namespace_of
from gentaxo_core.formats.rdf.concepts import read_concepts
from gentaxo_core.formats.rdf.graph import Graph, Statement, is_among, node_id
from gentaxo_core.formats.rdf.json_edits import edited_json
from gentaxo_core.formats.rdf.statements import Manner, edge_statements
from gentaxo_core.formats.rdf.syntax import SYNTAXES, parse, serialize, write_quads
from gentaxo_core.formats.rdf.turtle_edits import nesting_depth, without_statements
from gentaxo_core.formats.rdf.vocabulary import OWL, OWL_PROFILE, PREFIXES, SKOS_PROFILE
from gentaxo_core.formats.rdf.xml_edits import RdfXml
from gentaxo_core.formats.streams import plain_suffix
from gentaxo_core.formats.text_file import TextFile
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Taxonomy

MAX_NESTING = 256
_OTHER_OWL_SYNTAX = re.compile(r"^(?:Prefix|Ontology)(?:\(|: )", re.MULTILINE)


class RdfFile(Document):
    holds_synonyms = True

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        assembly, head = Assembly(path), head_of(path, self.options)
        self._source: RdfXml | TextFile
        if XML_START.match(head):
            self._source, self._syntax = RdfXml(path, assembly), RdfFormat.RDF_XML
            content: str | bytes = self._source.content()
        elif _OTHER_OWL_SYNTAX.match(head):
            raise InputError(
                path, "this OWL syntax is not read; save it as RDF/XML, as `robot convert --format owl` does"
            )
        else:
            self._source = TextFile(path, self.options)
            named = SYNTAXES.get(self.completed_suffix, RdfFormat.TURTLE)  # Turtle is often saved as .owl.
            self._syntax = RdfFormat.TURTLE if named == RdfFormat.RDF_XML else named
            if JSON_START.match(head):
                self._syntax = RdfFormat.JSON_LD
            content = "".join(self._source.lines)
            # The parsers recurse on JSON's brackets and on quoted triples. JSON's strings are also Turtle's.
            if (self._syntax == RdfFormat.JSON_LD or "<<" in content) and nesting_depth(content) > MAX_NESTING:
                raise InputError(path, f"brackets may be nested {MAX_NESTING} deep")
        self._quads, self._prefixes = parse(content, self._syntax, path)
        self._graph = Graph(self._quads)
        self.taxonomy, self._profile, self._language = read_concepts(self._graph, assembly, settings)
        self.is_skos = self._profile is SKOS_PROFILE
        self.lossless_suffixes = tuple(suffix for suffix in SYNTAXES if suffix != ".owl" or not self.is_skos)
        ontology = next(iter(self._graph.instances([OWL + "Ontology"])), "")
        self.ontology_name = ontology.rstrip("#/").rpartition("/")[2].partition(".")[0]

    def reserved_ids(self) -> Iterable[str]:
        return {node_id(node) for quad in self._quads for node in (quad.subject, quad.predicate, quad.object)}

    def id_prefix(self) -> str:
        """A prefix that is no IRI goes into the file's namespace."""
        prefix = self.settings.id_prefix
        if not prefix or is_iri(prefix):
            return prefix
        name, colon, rest = prefix.partition(":")
        if colon and name in self._prefixes:
            return self._prefixes[name] + rest
        return namespace_of(self.taxonomy.concepts[-1].id) + prefix.replace(":", "_")

    def write(self, changes: Changes, target: Path) -> None:
        added = Manner(self._graph, self._profile, self._language).statements(changes)
        unwanted = set(edge_statements(changes.removed_edges, self._profile))
        is_same_kind = plain_suffix(target) == self.completed_suffix
        syntax = self._syntax if is_same_kind else SYNTAXES[plain_suffix(target)]
        if is_same_kind and self._edit_in_place(added, unwanted, target):
            return
        graph_name = Counter(quad.graph_name for quad in self._quads).most_common(1)[0][0]
        new = (statement.quad(graph_name) for statement in added)
        kept = (quad for quad in self._quads if not is_among(quad, unwanted))
        write_quads([*kept, *new], syntax, self._prefixes or PREFIXES, target)

    def _edit_in_place(self, added: Sequence[Statement], unwanted: Set[Statement], target: Path) -> bool:
        """False if an edge is stated in a form that only writing the whole graph anew can remove."""
        source = self._source
        if isinstance(source, RdfXml):
            source.edit(added, unwanted)
            if not self._lacks(source.content(), unwanted):
                return False
            source.write(target)
            return True
        text = "".join(source.lines)
        if (added or unwanted) and self._syntax == RdfFormat.JSON_LD:
            text = edited_json(text, added, unwanted, self.path).replace("\n", source.line_end)
        elif added or unwanted:
            lines = serialize((statement.quad() for statement in added), self._syntax, self._prefixes).split("\n")
            new_lines = (line for line in lines if not line.startswith("@prefix"))
            text = source.line_end.join((without_statements(text, unwanted), *new_lines))
        if not self._lacks(text, unwanted):
            return False
        source.write_text(text, target)
        return True

    def _lacks(self, content: str | bytes, unwanted: Set[Statement]) -> bool:
        return not unwanted or not any(is_among(quad, unwanted) for quad in parse(content, self._syntax, self.path)[0])


load = RdfFile


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    """OWL classes in a file named .owl, and SKOS concepts in any other."""
    iris = {concept.id: as_iri(concept.id, settings.base_iri) for concept in taxonomy.concepts}
    concepts = (replace(c, id=iris[c.id], parents=tuple(map(iris.__getitem__, c.parents))) for c in taxonomy.concepts)
    profile = OWL_PROFILE if plain_suffix(path) == ".owl" else SKOS_PROFILE
    statements = Manner(Graph(()), profile, settings.language).statements(Changes(tuple(concepts)))
    write_quads([statement.quad() for statement in statements], SYNTAXES[plain_suffix(path)], PREFIXES, path)
