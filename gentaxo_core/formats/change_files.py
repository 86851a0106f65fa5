"""A run's changes as a KGCL file and as a ROBOT template, for those who work by pull request."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from gentaxo_core.formats.changes import edges_by_child, new_edges, synonyms_by_id
from gentaxo_core.formats.document import Document
from gentaxo_core.formats.iris import CURIE, as_iri
from gentaxo_core.formats.streams import create_text
from gentaxo_core.formats.tables import join_list, write_table
from gentaxo_core.taxonomy import Changes, Concept

SUFFIXES = (".kgcl", ".robot.tsv", ".removed-edges.tsv")


def write_change_files(document: Document, changes: Changes, stem: Path) -> None:
    kgcl, robot, removed = (Path(f"{stem}{suffix}") for suffix in SUFFIXES)
    with create_text(kgcl) as file:
        file.writelines(f"{command}\n" for command in _kgcl_commands(document, changes))
    write_table(robot, ("ID", "Label", "Type", "Parents", "Definition", "Synonyms"), _robot_rows(document, changes))
    names = {concept.id: concept.name for concept in document.taxonomy.concepts}
    rows = ((parent, child, names[parent], names[child]) for parent, child in changes.removed_edges)
    write_table(removed, ("parent_id", "child_id", "parent_name", "child_name"), rows)


def _reference(document: Document, key: str) -> str:
    return key if CURIE.fullmatch(key) else as_iri(key, document.settings.base_iri)


def _kgcl_commands(document: Document, changes: Changes) -> Iterator[str]:
    def node(key: str) -> str:
        return key if CURIE.fullmatch(key) else f"<{_reference(document, key)}>"

    def literal(text: str) -> str:
        return "'" + text.replace("'", "’") + "'"  # KGCL's reference grammar has no escape for an apostrophe.

    for concept in changes.additions:
        yield f"create node {node(concept.id)} {literal(concept.name)}"
        if concept.definition:
            yield f"add definition {literal(concept.definition)} to {node(concept.id)}"
        yield from (f"create exact synonym {literal(text)} for {node(concept.id)}" for text in concept.synonyms)
    yield from (f"create exact synonym {literal(text)} for {node(key)}" for key, text in changes.synonyms)
    predicate = "skos:broader" if document.is_skos else "rdfs:subClassOf"
    for verb, edges in (("create", new_edges(changes)), ("delete", changes.removed_edges)):
        yield from (f"{verb} edge {node(child)} {predicate} {node(parent)}" for parent, child in edges)


def _robot_rows(document: Document, changes: Changes) -> Iterator[tuple[str, ...]]:
    if document.is_skos:
        kind, tag = "skos:Concept", document.settings.language
        label, parents = f"AL skos:prefLabel@{tag}", "AI skos:broader"
        definition, synonyms = f"AL skos:definition@{tag}", f"AL skos:altLabel@{tag}"
    else:
        kind, label, parents, definition, synonyms = (
            "class",
            "LABEL",
            "SC %",
            "A IAO:0000115",
            "A oboInOwl:hasExactSynonym",
        )
    yield "ID", label, "TYPE", f"{parents} SPLIT=|", definition, f"{synonyms} SPLIT=|"
    additions = {concept.id: concept for concept in changes.additions}
    above = edges_by_child(new_edges(changes))
    gained = synonyms_by_id(changes)
    for key in dict.fromkeys((*additions, *above, *gained)):
        new = additions.get(key) or Concept(key, "", synonyms=tuple(gained.get(key, ())))
        name, text, others = new.name, new.definition, join_list(new.synonyms)
        references = join_list(_reference(document, parent) for parent in above.get(key, ()))
        yield _reference(document, key), name, kind, references, text, others
