"""OBO files, read line by line: strict parsers refuse published ontologies, and drop comments when they write."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.changes import edges_by_child, synonyms_by_id
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.streams import create_text
from gentaxo_core.formats.text_file import LineEdits, TextFile
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy

SOURCE = "http://purl.org/dc/terms/source"
_STANZA_START = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?>(?:[^"\\]|\\.)*))"')
_ID = re.compile(r"(?>(?:[^\s\\!{]|\\.)*)")
# A name ends at a comment or at qualifiers. Other braces, as in a chemical's name, belong to it.
_NAME_END = re.compile(r"\s(?:!|\{[\w:-]{1,100}=)")
_SYNONYM_TAGS = ("synonym", "exact_synonym", "narrow_synonym", "broad_synonym", "related_synonym")
_TAGS = {"id", "alt_id", "name", "namespace", "def", "is_a", "is_obsolete", "ontology", *_SYNONYM_TAGS}


@dataclass
class _Stanza:
    """`clauses` has the line and the raw value of each tag that is read."""

    kind: str
    first_line: int
    last_line: int
    clauses: dict[str, list[tuple[int, str]]] = field(default_factory=lambda: defaultdict(list))

    def first(self, tag: str) -> str:
        return self.clauses[tag][0][1] if self.clauses.get(tag) else ""

    def ids(self, tag: str) -> dict[int, str]:
        return {line: _id_in(value) for line, value in self.clauses.get(tag, ())}


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: " " if found[1] in "ntW" else found[1], text)


def _id_in(value: str) -> str:
    found = _ID.match(value)
    return _unescape(found[0]) if found else ""


def _escape(text: str, signs: str) -> str:
    return re.sub(rf"[\\{signs}]", r"\\\g<0>", text)


def _id_text(key: str) -> str:
    return _escape(re.sub(r"\s", " ", key), ' !{}"')


def _is_a(parent: str, names: Mapping[str, str]) -> str:
    return f"is_a: {_id_text(parent)} ! {names[parent]}"


def _synonym(text: str) -> str:
    return 'synonym: "' + _escape(text, '"') + '" EXACT []'


def _stanza_lines(
    concept: Concept, names: Mapping[str, str], namespace: str = "", sources: Sequence[str] = ()
) -> Iterator[str]:
    quote = '"'
    yield from ("", "[Term]", f"id: {_id_text(concept.id)}", f"name: {_escape(concept.name, '!{}')}")
    if namespace:
        yield f"namespace: {namespace}"
    if concept.definition:
        yield f'def: "{_escape(concept.definition, quote)}" []'
    yield from map(_synonym, concept.synonyms)
    yield from (f'property_value: {SOURCE} "{_escape(source, quote)}" xsd:string' for source in sources)
    yield from (_is_a(parent, names) for parent in concept.parents)


class OboFile(Document):
    lossless_suffixes = (".obo",)
    holds_synonyms = True

    def __init__(self, path: Path, settings: TaxonomySettings) -> None:
        super().__init__(path, settings)
        self._text = TextFile(path, self.options)
        self._stanzas = self._split()
        self._terms = [stanza for stanza in self._stanzas if stanza.kind == "term"]
        self.ontology_name = re.split(r"[/.\s]", self._stanzas[0].first("ontology"))[0]
        assembly = Assembly(path)
        for term in self._terms:
            key, place = _id_in(term.first("id")), f"line {term.first_line}"
            if not key or len(term.clauses["id"]) > 1:
                raise InputError(path, "a term must have exactly one id", place)
            name = _unescape(_NAME_END.split(term.first("name"), maxsplit=1)[0])
            if term.first("is_obsolete").lower().startswith("true"):
                assembly.retire(key, name)
            else:
                synonyms, definitions = self._texts(term, _SYNONYM_TAGS), self._texts(term, ["def"])
                parents = tuple(term.ids("is_a").values())
                assembly.merge(Concept(key, name, parents, synonyms, definitions[0] if definitions else ""), place)
        self.taxonomy = assembly.finish()

    def _split(self) -> list[_Stanza]:
        stanzas = [_Stanza("header", 0, 0)]
        for number, line in self._text.content(comment_marks=("!", "#", "```")):
            tag, colon, value = line.partition(":")
            if start := _STANZA_START.fullmatch(line):
                stanzas.append(_Stanza(start[1].lower(), number, number))
            elif not colon:
                problem = "expected `tag: value` or a heading such as [Term]; is the file cut short?"
                raise InputError(self.path, problem, f"line {number}")
            elif (tag := tag.rstrip()) in _TAGS:
                stanzas[-1].clauses[tag].append((number, value.lstrip()))
            stanzas[-1].last_line = number
        return stanzas

    def _texts(self, term: _Stanza, tags: Iterable[str]) -> tuple[str, ...]:
        texts = []
        for line, value in (clause for tag in tags for clause in term.clauses.get(tag, ())):
            if found := _QUOTED.match(value):
                texts.append(_unescape(found[1]))
            else:
                raise InputError(self.path, 'expected a text between two " marks', f"line {line}")
        return tuple(texts)

    def reserved_ids(self) -> Iterable[str]:
        return (key for stanza in self._stanzas for tag in ("id", "alt_id", "is_a") for key in stanza.ids(tag).values())

    def write(self, changes: Changes, target: Path) -> None:
        names = {concept.id: concept.name for concept in (*self.taxonomy.concepts, *changes.additions)}
        added, removed = edges_by_child(changes.added_edges), set(changes.removed_edges)
        edits, namespaces, synonyms = LineEdits(), {}, synonyms_by_id(changes)
        for term in self._terms:
            key, parents = _id_in(term.first("id")), term.ids("is_a")
            namespaces[key] = term.first("namespace")
            edits.dropped.update(line for line, parent in parents.items() if (parent, key) in removed)
            edits.after[max(parents, default=term.last_line)] += [_is_a(new, names) for new in added.pop(key, ())]
            texts = (line for tag in ("id", "name", "def", *_SYNONYM_TAGS) for line, _ in term.clauses.get(tag, ()))
            edits.after[max(texts)] += map(_synonym, synonyms.pop(key, ()))
        for concept in changes.additions:
            namespaces[concept.id] = namespaces[concept.parents[0]] if concept.parents else ""
            cited = changes.sources.get(concept.id, ())
            edits.after[self._terms[-1].last_line] += _stanza_lines(concept, names, namespaces[concept.id], cited)
        self._text.write_edited(edits, target)


load = OboFile


def write(taxonomy: Taxonomy, path: Path, settings: TaxonomySettings) -> None:
    names = {concept.id: concept.name for concept in taxonomy.concepts}
    with create_text(path) as file:
        file.write("format-version: 1.4\n")
        file.writelines(f"{line}\n" for concept in taxonomy.concepts for line in _stanza_lines(concept, names))
