"""The statements that add concepts and edges, in the manner of the file that they join."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gentaxo_core.files import digest
from gentaxo_core.formats.changes import new_edges
from gentaxo_core.formats.rdf.graph import Graph, Statement, Text
from gentaxo_core.formats.rdf.vocabulary import DC_TERMS, LITERAL_FORM, SKOS, SKOS_XL, TYPE, Profile
from gentaxo_core.taxonomy import Changes, Concept

_IN_SCHEME, _TOP_OF, _HAS_TOP = SKOS + "inScheme", SKOS + "topConceptOf", SKOS + "hasTopConcept"


def edge_statements(edges: Iterable[tuple[str, str]], profile: Profile) -> Iterator[Statement]:
    """Both ways to state each edge."""
    for parent, child in edges:
        yield Statement(child, profile.upward, parent)
        if profile.downward:
            yield Statement(parent, profile.downward, child)


class Manner:
    """What the graph already uses: plain or SKOS-XL labels, edges one way or both, and schemes."""

    def __init__(self, graph: Graph, profile: Profile, language: str) -> None:
        self._graph, self._profile, self._language = graph, profile, language
        self._type = max(profile.types, key=lambda kind: len(graph.instances([kind])))
        self._names = self._usual(profile.names, share=0.5)
        self._synonyms = self._usual(profile.synonyms)[:1]
        self._directions = self._usual((profile.upward, profile.downward), share=0)
        own = [predicate for predicate in profile.definitions if "defin" in predicate.lower()]
        self._definitions = self._usual((profile.definitions[0], *own))[:1]
        self._schemes = dict(graph.links[_TOP_OF]) | graph.links[_IN_SCHEME]
        self._all_schemes = graph.instances([SKOS + "ConceptScheme"]) if profile.downward else []

    def _usual(self, predicates: tuple[str, ...], share: float = 1) -> list[str]:
        """Those used at least `share` times as much as the commonest; the first, if none is used."""
        uses = {predicate: self._graph.uses(predicate) for predicate in predicates}
        return [p for p in predicates if uses[p] and uses[p] >= share * max(uses.values())] or [predicates[0]]

    def statements(self, changes: Changes) -> list[Statement]:
        """Grouped by subject."""
        found = [statement for concept in changes.additions for statement in self._describe(concept)]
        for key, text in changes.synonyms:
            found += self._state(key, self._synonyms, text, f"{key}_label_{digest(text)[:8]}")
        found += [Statement(key, DC_TERMS + "source", Text(s)) for key, cited in changes.sources.items() for s in cited]
        found += [s for s in edge_statements(new_edges(changes), self._profile) if s.predicate in self._directions]
        order = {subject: rank for rank, subject in enumerate(dict.fromkeys(s.subject for s in found))}
        return sorted(found, key=lambda statement: order[statement.subject])

    def _state(self, subject: str, predicates: list[str], value: str, label: str) -> Iterator[Statement]:
        """`label` is the node that SKOS-XL needs."""
        for predicate in predicates:
            if predicate.startswith(SKOS_XL):
                yield Statement(subject, predicate, label)
                yield Statement(label, TYPE, SKOS_XL + "Label")
                yield Statement(label, LITERAL_FORM, Text(value, self._language))
            else:
                yield Statement(subject, predicate, Text(value, self._language))

    def _describe(self, concept: Concept) -> Iterator[Statement]:
        yield Statement(concept.id, TYPE, self._type)
        texts = [(self._names, concept.name), *((self._synonyms, synonym) for synonym in concept.synonyms)]
        texts += [(self._definitions, concept.definition)] if concept.definition else []
        for number, (predicates, value) in enumerate(texts, 1):
            yield from self._state(concept.id, predicates, value, f"{concept.id}_label_{number}")
        only_scheme = self._all_schemes if len(self._all_schemes) == 1 else []
        schemes = self._schemes.get(concept.parents[0], only_scheme) if concept.parents else only_scheme
        self._schemes[concept.id] = schemes
        for scheme in (scheme for scheme in schemes if not scheme.startswith("_:")):
            memberships = [Statement(concept.id, _IN_SCHEME, scheme)]
            if not concept.parents:
                memberships += [Statement(concept.id, _TOP_OF, scheme), Statement(scheme, _HAS_TOP, concept.id)]
            yield from (statement for statement in memberships if self._graph.uses(statement.predicate))
