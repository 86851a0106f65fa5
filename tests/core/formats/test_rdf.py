import json

import pytest
import rdflib
from rdflib.compare import isomorphic
from rdflib.namespace import RDF, RDFS, SKOS

from gentaxo_core.errors import InputError
from gentaxo_core.formats import convert
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes, Concept

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

EX = rdflib.Namespace("http://example.org/c")
PREFIXES = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
THESAURUS = f"""{PREFIXES}
:scheme a skos:ConceptScheme ; rdfs:label "Workshop" .
:c1 a skos:Concept ; skos:prefLabel "Tools"@en, "Werkzeug"@de ; skos:inScheme :scheme ; skos:narrower :c2 .
:c2 a skos:Concept ; # checked in May
    skos:broader :c1 ;
    skos:prefLabel "Saws"@en, "Sägen"@de ; skos:altLabel "Cutters"@en-gb, "Scies"@fr ;
    skos:definition "Blades."@en ; skos:note [ :by "a; b ." ] .
:c7 a skos:Concept ; skos:prefLabel "Flints"@en ; owl:deprecated true .
"""
SYNTAXES = {"ttl": "turtle", "nt": "nt", "rdf": "xml", "xml": "pretty-xml", "jsonld": "json-ld"}
XML = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/">]>
<!-- Edited by hand. -->
<rdf:RDF xmlns:rdf="{RDF}" xmlns:skos="{SKOS}" xml:base="&ex;">stray
<skos:Concept rdf:about="c1" xml:lang="en"><skos:prefLabel>Tools</skos:prefLabel>
  <skos:narrower><!-- checked in May -->
    <skos:Concept rdf:about="&ex;c2"><skos:prefLabel>Sägen</skos:prefLabel></skos:Concept>
  </skos:narrower>
</skos:Concept>typo
</rdf:RDF>"""


def graph_of(content, syntax="turtle"):
    return rdflib.Graph().parse(data=content, format=syntax.removeprefix("pretty-"), publicID="http://here.example/t")


@pytest.mark.parametrize(("suffix", "syntax"), SYNTAXES.items())
def test_each_syntax_reads_alike_and_changes_by_only_the_new_statements(files, suffix, syntax):
    graph = graph_of(THESAURUS)
    content = graph.serialize(format=syntax)
    taxonomy = files.read(f"t.{suffix}", content)
    assert set(taxonomy.concepts) == {
        Concept(str(EX["1"]), "Tools"),
        Concept(str(EX["2"]), "Saws", (str(EX["1"]),), ("Cutters",), "Blades."),
    }
    assert taxonomy.retired_names == ("Flints",)
    assert isomorphic(graph_of(files.complete(f"t.{suffix}", content, Changes()), syntax), graph)
    completed = files.insert(f"t.{suffix}", content, str(EX["1"]), str(EX["2"]))
    graph -= graph_of(f"{PREFIXES} :c1 skos:narrower :c2 . :c2 skos:broader :c1 .")
    graph += graph_of(f"""{PREFIXES} :c1 skos:narrower :c8 . :c2 skos:broader :c8 . :c8 a skos:Concept ;
        skos:prefLabel "Hand tools"@en ; skos:inScheme :scheme ; skos:broader :c1 ; skos:narrower :c2 .""")
    assert isomorphic(graph_of(completed, syntax), graph)


@pytest.mark.parametrize(("suffix", "syntax"), SYNTAXES.items())
def test_converting_between_syntaxes_keeps_every_statement(files, suffix, syntax):
    target = files.folder / f"copy.{suffix}"
    convert(files.save("t.ttl", THESAURUS), target, TaxonomySettings())
    assert isomorphic(graph_of(target.read_bytes(), syntax), graph_of(THESAURUS))


@pytest.mark.parametrize(
    ("labels", "language", "name"),
    [
        ('"plain", "british"@en-GB, "english"@en', "en", "english"),
        ('"plain", "british"@en-GB, "deutsch"@de', "en", "british"),
        ('"plain", "deutsch"@de, "middle"@enm', "en", "plain"),
        ('"english"@en, "british"@en-GB', "en-gb", "british"),
        ('"english"@en, "deutsch"@de', "de", "deutsch"),
        ('"deutsch"@de', "en", "deutsch"),
    ],
)
def test_labels_are_chosen_by_language(files, labels, language, name):
    content = f"{PREFIXES} :a a skos:Concept ; skos:prefLabel {labels} ."
    assert files.read("t.ttl", content, language=language).concepts[0].name == name


def test_a_missing_language_is_refused_and_a_missing_label_reported(files):
    assert "de, en with --language" in files.refusal("t.ttl", THESAURUS.replace('"Workshop"', '"W"@en'), language="sv")
    taxonomy = files.read("t.ttl", THESAURUS + ':c9 a skos:Concept ; skos:prefLabel "Limes"@fr .')
    assert "no name in 'en'" in taxonomy.notes[-1] and "c9" in taxonomy.notes[-1]


def test_a_skos_xl_file_gets_skos_xl_labels(files):
    content = f'{PREFIXES} :c1 a skos:Concept ; xl:prefLabel [ xl:literalForm "Tools"@en-GB ] .'
    completed = files.insert("t.ttl", content, str(EX["1"]))
    assert files.edges("again.ttl", completed) == ["Tools > Hand tools"]
    assert b'xl:literalForm "Hand tools"@en-' in completed and b"skos:prefLabel" not in completed


def test_owl_takes_only_edges_between_named_live_classes(files):
    content = f"""{PREFIXES} :c1 a owl:Class ; rdfs:label "Tools" ; rdfs:subClassOf owl:Thing .
        :c2 a owl:Class ; rdfs:label "Saws" ; rdfs:subClassOf :c1, [ a owl:Restriction ; owl:someValuesFrom :c1 ] .
        :c3 a owl:Class ; rdfs:label "Flints" ; rdfs:subClassOf owl:DeprecatedClass . [] a owl:Class ."""
    assert [concept.name for concept in files.read("t.owl", content).concepts] == ["Tools", "Saws"]
    completed = graph_of(files.insert("t.owl", content, str(EX["1"]), str(EX["2"])))
    assert set(completed.transitive_objects(EX["4"], RDFS.subClassOf)) == {EX["4"], EX["1"], rdflib.OWL.Thing}
    assert (EX["2"], RDFS.subClassOf, EX["1"]) not in completed and len(completed) == len(graph_of(content)) + 3


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (":c2 skos:broader :c1 .", ""),
        (":c2 skos:broader :c1 ; # why\n  a skos:Concept .", ":c2 # why\n  a skos:Concept ."),
        (":c2 a skos:Concept ; # why\n  skos:broader :c1 .", ":c2 a skos:Concept # why\n ."),
        (":c2 skos:broader :c1,:c0;;:p 1.5,'#.'.", ":c2 skos:broader :c0;;:p 1.5,'#.'."),
        (":c2 :p ( :a [ :q :b ] ) ; skos:broader :c0, :c1 ; .", ":c2 :p ( :a [ :q :b ] ) ; skos:broader :c0 ; ."),
        ("BASE <http://example.org/> <c2> skos:broader <c1>; :p :o.", "BASE <http://example.org/> <c2> :p :o."),
    ],
)
def test_an_edge_leaves_turtle_without_disturbing_its_neighbours(files, before, after):
    start = f"{PREFIXES}:c1 a skos:Concept . :c2 a skos:Concept . # keep\n"
    completed = files.insert("t.ttl", f"{start}{before}\n", str(EX["1"]), str(EX["2"])).decode()
    assert completed.startswith(f"{start}{after}\n")
    assert (EX["2"], SKOS.broader, EX["1"]) not in graph_of(completed)


def test_an_edge_that_cannot_be_cut_out_of_the_text_is_still_removed(files):
    content = f"{PREFIXES}:c1 a skos:Concept . :c2 a skos:Concept ; skos:broader <http://example.org/\\u00631> ."
    completed = graph_of(files.insert("t.ttl", content, str(EX["1"]), str(EX["2"])))
    assert list(completed.objects(EX["2"], SKOS.broader)) == [EX["3"]]


def test_an_iri_with_a_space_is_read_and_written_back_but_not_converted(files):
    completed = files.insert("t.rdf", XML.replace('"c1"', '"c 1"').encode("latin-1"), "http://example.org/c 1")
    assert "Tools > Hand tools" in files.edges("again.rdf", completed)
    for target in ("t.ttl", "t.jsonld"):
        with pytest.raises(InputError, match="can't be written as"):
            convert(files.folder / "t.rdf", files.folder / target, TaxonomySettings())
    node = {"@id": "http://example.org/c 1", "@type": SKOS.Concept, "remark": "no IRI"}
    assert [concept.id for concept in files.read("t.json", json.dumps(node)).concepts] == [node["@id"]]


def test_relative_iris_stay_relative(files):
    content = f'{PREFIXES} <#c1> a skos:Concept . <#c2> a skos:Concept ; skos:broader <#c1> ; skos:prefLabel "Saws" .'
    completed = files.insert("t.ttl", content, "#c1", "#c2")
    assert files.ids == {"new": "#c3"} and b"<#c2> skos:broader <#c3>" in completed


def test_a_concept_nested_in_a_removed_edge_survives_with_its_language_and_the_comments(files):
    completed = files.insert("t.rdf", XML.encode("latin-1"), str(EX["1"]), str(EX["2"]))
    assert files.edges("again.rdf", completed) == ["Hand tools > Sägen", "Tools > Hand tools"]
    assert graph_of(completed, "xml").value(EX["2"], SKOS.prefLabel) == rdflib.Literal("Sägen", "en")
    assert b"Edited by hand" in completed and b"checked in May" in completed


def test_a_json_ld_context_in_the_file_is_used_and_kept(files):
    context = {"skos": str(SKOS), "up": {"@id": "skos:broader", "@type": "@id"}, "name": "skos:prefLabel"}
    nodes = [{"@id": EX["1"], "name": "Tools"}, {"@id": EX["2"], "name": "Saws", "up": EX["1"]}]
    nested = {"@context": context, **nodes[1], "up": nodes[0]}
    for document in (nested, {"@context": context, "@graph": nodes}):
        assert files.edges("t.json", json.dumps(document)) == ["Tools > Saws"]
        completed = files.insert("t.json", json.dumps(document), str(EX["1"]), str(EX["2"]))
        assert files.edges("again.json", completed) == ["Hand tools > Saws", "Tools > Hand tools"]
        assert b'"name": "Saws"' in completed and b'"name": "Tools"' in completed
    assert json.loads(completed)["@context"] == context


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.ttl", THESAURUS[:-10], "cut short"),
        ("t.rdf", XML[:-10], "cut short"),
        ("t.ttl", f"{PREFIXES} :a :b :c .", "no SKOS concept or OWL class"),
        ("t.owl", f'<Ontology xmlns="{rdflib.OWL}"></Ontology>', "OWL/XML is not read"),
        ("t.owl", "Prefix(:=<http://example.org/>)\nOntology()", "syntax is not read"),
        ("t.xml", "<html><body>Not found</body></html>", "starts with <html>"),
    ],
)
def test_other_content_is_refused_with_the_cause(files, name, content, message):
    assert message in files.refusal(name, content)
