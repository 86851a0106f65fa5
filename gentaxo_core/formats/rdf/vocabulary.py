"""The terms with which SKOS and OWL state a taxonomy."""

from __future__ import annotations

from dataclasses import dataclass

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DC_TERMS = "http://purl.org/dc/terms/"
PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "skos": SKOS, "skosxl": SKOS_XL, "obo": OBO, "oboInOwl": OBO_IN_OWL}

TYPE = RDF + "type"
LITERAL_FORM = SKOS_XL + "literalForm"
# Stands in for the address of a file that has relative IRIs and no base, so that ids don't depend on its folder.
LOCAL_BASE = "http://local.invalid/"


@dataclass(frozen=True)
class Profile:
    """Each list is in order of preference."""

    types: tuple[str, ...]
    upward: str
    downward: str
    names: tuple[str, ...]
    synonyms: tuple[str, ...]
    definitions: tuple[str, ...]


SKOS_PROFILE = Profile(
    types=(SKOS + "Concept",),
    upward=SKOS + "broader",
    downward=SKOS + "narrower",
    names=(SKOS + "prefLabel", SKOS_XL + "prefLabel", RDFS + "label"),
    synonyms=(SKOS + "altLabel", SKOS_XL + "altLabel"),
    definitions=(SKOS + "definition", SKOS + "scopeNote", DC_TERMS + "description"),
)
OWL_PROFILE = Profile(
    types=(OWL + "Class", RDFS + "Class"),
    upward=RDFS + "subClassOf",
    downward="",
    names=(RDFS + "label", SKOS + "prefLabel", SKOS_XL + "prefLabel"),
    synonyms=(
        *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in ("Exact", "Narrow", "Broad", "Related", "")),
        *SKOS_PROFILE.synonyms,
        OBO + "IAO_0000118",
    ),
    definitions=(OBO + "IAO_0000115", OBO_IN_OWL + "hasDefinition", SKOS + "definition", RDFS + "comment"),
)
