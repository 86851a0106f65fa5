"""The concepts that a SKOS or OWL graph states."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from gentaxo_core.errors import InputError
from gentaxo_core.formats.assembly import Assembly
from gentaxo_core.formats.changes import edges_by_child
from gentaxo_core.formats.rdf.graph import FOREIGN, Graph, language_rank
from gentaxo_core.formats.rdf.vocabulary import OBO_IN_OWL, OWL, OWL_PROFILE, RDF, RDFS, SKOS, SKOS_PROFILE, Profile
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Concept, Taxonomy

_BUILT_IN = ("_:", "<", OWL, RDF, RDFS, SKOS, OBO_IN_OWL)
_GROUPS = (SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection")
_OBSOLETE_CLASSES = (OWL + "DeprecatedClass", OBO_IN_OWL + "ObsoleteClass")


def _edges(graph: Graph, profile: Profile) -> list[tuple[str, str]]:
    return [*((parent, child) for child, parent in graph.pairs(profile.upward)), *graph.pairs(profile.downward)]


def _members(graph: Graph, profile: Profile) -> list[str]:
    """What is typed as a concept, and what has a name and a place in the hierarchy."""
    ends = dict.fromkeys(key for edge in _edges(graph, profile) for key in edge)
    groups = set(graph.instances(_GROUPS))
    named = [key for key in ends if key not in groups and any(graph.texts(key, name) for name in profile.names)]
    found = [key for key in dict.fromkeys([*graph.instances(profile.types), *named]) if not key.startswith(_BUILT_IN)]
    linked = [key for key in ends if key not in groups and not key.startswith(_BUILT_IN)]
    is_bare = 2 * len(found) < len(linked)  # Such a file states little but edges, and its IRIs are its names.
    return list(dict.fromkeys([*found, *linked])) if is_bare else found


def _obsolete(graph: Graph) -> set[str]:
    """Publishers flag these with owl:deprecated, or with a property of their own that has the same name."""
    flagged = {
        subject
        for predicate, values in graph.literals.items()
        if predicate.endswith(("#deprecated", "/deprecated"))
        for subject, texts in values.items()
        if any(text.value.strip().lower() in ("true", "1") for text in texts)
    }
    filed = {child for child, parent in graph.pairs(OWL_PROFILE.upward) if parent in _OBSOLETE_CLASSES}
    return {*flagged, *filed, *graph.instances(_OBSOLETE_CLASSES)}


def read_concepts(graph: Graph, assembly: Assembly, settings: TaxonomySettings) -> tuple[Taxonomy, Profile, str]:
    """The taxonomy, the vocabulary that states it, and the language tag that most of its names have."""
    profiles = {"skos": SKOS_PROFILE, "owl": OWL_PROFILE}
    members = {name: _members(graph, profile) for name, profile in profiles.items()}
    sizes = {name: (len(members[name]), len(_edges(graph, profile))) for name, profile in profiles.items()}
    chosen = settings.format if settings.format in profiles else max(sizes, key=sizes.__getitem__)
    profile, keys, other = profiles[chosen], members[chosen], "owl" if chosen == "skos" else "skos"
    if not keys:
        raise InputError(assembly.path, "the file holds no SKOS concept or OWL class that has an IRI")
    for key in sorted(set(members[other]) - set(keys)):
        assembly.note(f"Left out, as the file is read as {chosen.upper()} (--set taxonomy.format={other})", key)
    for key in graph.instances(SKOS_PROFILE.types):
        if key.startswith("_:"):
            assembly.note("Concepts with no IRI, left out", next(iter(graph.texts(key, profile.names[0])), ("?",))[0])
    language = _language(graph, keys, profile, settings.language, assembly.path)
    parents, obsolete, tags = edges_by_child(_edges(graph, profile)), _obsolete(graph), Counter[str]()

    def in_language(key: str, predicates: tuple[str, ...]) -> list[str]:
        texts = graph.ranked_texts(key, predicates, language)
        return [text.value for text in texts if language_rank(text.language, language) < FOREIGN]

    for key in keys:
        name, tag = next(iter(graph.ranked_texts(key, profile.names, language)), ("", language))
        if key in obsolete:
            assembly.retire(key, name)
            continue
        tags[tag] += 1
        if language_rank(tag, settings.language) == FOREIGN:
            assembly.note(f"Concepts with no name in {settings.language!r}, named in another language", key)
        above = tuple(sorted(parent for parent in parents.get(key, ()) if not parent.startswith(_BUILT_IN)))
        definition = next((texts[0] for p in profile.definitions if (texts := in_language(key, (p,)))), "")
        assembly.add(Concept(key, name, above, tuple(in_language(key, profile.synonyms)), definition))
    usual = (tag for tag, _ in tags.most_common() if language_rank(tag, language) < FOREIGN)
    return assembly.finish(), profile, next(usual, language)


def _language(graph: Graph, keys: list[str], profile: Profile, wanted: str, path: Path) -> str:
    """The language that was asked for, unless the file has no name in it and only one other."""
    tags = {text.language for key in keys for predicate in profile.names for text in graph.texts(key, predicate)}
    if not tags or any(language_rank(tag, wanted) < FOREIGN for tag in tags):
        return wanted
    languages = sorted({tag.split("-")[0] for tag in tags})
    if len(languages) > 1:
        raise InputError(path, f"no name is in {wanted!r}; choose one of {', '.join(languages)} with --language")
    return languages[0]
