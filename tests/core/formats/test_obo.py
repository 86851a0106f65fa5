from io import BytesIO

import pronto
import pytest

from gentaxo_core.taxonomy import Changes, Concept

ONTOLOGY = r"""format-version: 1.2
ontology: tool
remark: Edited by hand.

[Term]
id: TOOL:0001
name: tool
namespace: workshop

[Term]
id: TOOL:0002
name: saw ! not the verb
alt_id: TOOL:0009
def: "A \"toothed\" blade!" [ref:1]
synonym: "cutter" RELATED []
is_a: TOOL:0001 {source="ref:1"} ! tool
relationship: part_of TOOL:0001

[Term]
id: TOOL:0003
name: obsolete flint
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


def test_terms_are_read_and_obsolete_names_retired(files):
    taxonomy = files.read("tool.obo", ONTOLOGY)
    assert taxonomy.concepts == (
        Concept("TOOL:0001", "tool"),
        Concept("TOOL:0002", "saw", ("TOOL:0001",), ("cutter",), 'A "toothed" blade!'),
    )
    assert taxonomy.retired_names == ("flint",)


def test_what_strict_parsers_refuse_is_read_and_odd_edges_are_reported(files):
    term = "[Term]\nid: TOOL:0004\nname: 2-{[x]y}ol {a}\nxref: A:1 2\nis_a: TOOL:0004\nis_a: TOOL:0003\nis_a: BFO:1\n"
    taxonomy = files.read("tool.obo", ONTOLOGY + term)
    assert taxonomy.concepts[-1] == Concept("TOOL:0004", "2-{[x]y}ol {a}")
    assert all(part in " ".join(taxonomy.notes) for part in ("itself", "TOOL:0003 > TOOL:0004", "BFO:1 > TOOL:0004"))


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("[Ter", "line 27: expected `tag: value`"),
        ("[Term]\nname: x", "line 27: a term must have exactly one id"),
        ('[Term]\nid: X:1\ndef: "cut sh', "line 29: expected a text"),
        ("[Term]\nid: TOOL:0001\nname: other", "line 27: the id 'TOOL:0001' is a duplicate"),
    ],
)
def test_a_faulty_stanza_is_refused(files, ending, message):
    assert message in files.refusal("tool.obo", ONTOLOGY + ending)


def test_write_back_changes_one_line_and_adds_one_stanza(files):
    stanza = "\n[Term]\nid: TOOL:0010\nname: Hand tools\nnamespace: workshop\nis_a: TOOL:0001 ! tool\n"
    expected = ONTOLOGY.replace('TOOL:0001 {source="ref:1"} ! tool', "TOOL:0010 ! Hand tools")
    expected = expected.replace("is_obsolete: true\n", f"is_obsolete: true\n{stanza}")
    assert files.insert("tool.obo", ONTOLOGY, "TOOL:0001", "TOOL:0002").decode() == expected


def test_pronto_reads_new_text_as_text(files):
    text = 'a ! {b="c"} \\ [Term]'
    changes = Changes((Concept("new", text.replace(" [", "\n["), ("TOOL:0002",), (f"{text}s",), text),))
    term = pronto.Ontology(BytesIO(files.complete("tool.obo", ONTOLOGY, changes)), threads=1)["TOOL:0010"]
    assert (term.name, str(term.definition), [s.description for s in term.synonyms]) == (text, text, [f"{text}s"])
    assert [parent.id for parent in term.superclasses(1, with_self=False)] == ["TOOL:0002"]
