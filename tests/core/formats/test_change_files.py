from gentaxo_core.taxonomy import Changes, Concept

SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> . <http://x.example/1> a s:Concept ."


def lines(files, name):
    return (files.folder / "out" / name).read_text("utf-8").splitlines()


def test_the_changes_come_as_kgcl_and_as_a_robot_template(files):
    addition = Concept("new", "Joiner's tools", ("T:1",), ("a|b", "c"), "For wood.")
    changes = Changes((addition,), (("new", "T:2"),), (("T:1", "T:2"),))
    files.complete("t.csv", "id,name,parents\nT:1,Tools,\nT:2,Saws,T:1\n", changes)
    assert lines(files, "changes.kgcl") == [
        "create node T:3 'Joiner’s tools'",
        "add definition 'For wood.' to T:3",
        "create exact synonym 'a|b' for T:3",
        "create exact synonym 'c' for T:3",
        "create edge T:3 rdfs:subClassOf T:1",
        "create edge T:2 rdfs:subClassOf T:3",
        "delete edge T:2 rdfs:subClassOf T:1",
    ]
    assert lines(files, "changes.robot.tsv")[1:] == [
        "ID\tLABEL\tTYPE\tSC % SPLIT=|\tA IAO:0000115\tA oboInOwl:hasExactSynonym SPLIT=|",
        "T:3\tJoiner's tools\tclass\tT:1\tFor wood.\ta\\|b|c",
        "T:2\t\tclass\tT:3\t\t",
    ]
    assert lines(files, "changes.removed-edges.tsv")[1:] == ["T:1\tT:2\tTools\tSaws"]


def test_skos_changes_use_skos_terms(files):
    files.insert("t.ttl", SKOS, "http://x.example/1")
    assert lines(files, "changes.kgcl")[1] == "create edge <http://x.example/2> skos:broader <http://x.example/1>"
    assert "AI skos:broader" in lines(files, "changes.robot.tsv")[1]


def test_plain_ids_become_iris(files):
    files.insert("t.csv", "name\nTools\n", "Tools", base_iri="http://x.example/")
    assert lines(files, "changes.kgcl")[0] == "create node <http://x.example/Hand%20tools> 'Hand tools'"
