import pytest

from gentaxo_core.taxonomy import Concept

TREES = "Tools;J01\nSaws;J01.100\nJigsaws;J01.100.500\nCrafts;K01\nTools;K01.200\nSaws;K01.200.300\n"
DESCRIPTORS = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D000007</DescriptorUI><DescriptorName><String>Tools</String></DescriptorName>
 <TreeNumberList><TreeNumber>J01.050</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D000009</DescriptorUI><DescriptorName><String>Saws, Hand</String></DescriptorName>
 <SeeRelatedList><DescriptorUI>D000001</DescriptorUI><DescriptorName><String>Wood</String></DescriptorName>
 </SeeRelatedList>
 <TreeNumberList><TreeNumber>J01.050.100</TreeNumber></TreeNumberList>
 <ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>Toothed blades.
  </ScopeNote><TermList>
  <Term IsPermutedTermYN="N"><String>Saws, Hand</String></Term>
  <Term IsPermutedTermYN="N"><String>Handsaws</String></Term>
  <Term IsPermutedTermYN="Y"><String>Saw, Hand</String></Term>
 </TermList></Concept></ConceptList></DescriptorRecord>
</DescriptorRecordSet>
"""


def test_a_heading_at_several_numbers_is_one_concept(files):
    assert files.edges("mtrees.txt", TREES) == ["Crafts > Tools", "Saws > Jigsaws", "Tools > Saws"]


def test_headings_above_each_other_are_reported_and_kept(files):
    content = "A;G03\nB;G03.100\nB;G04\nA;G04.100\n"
    assert files.edges("mtrees.bin", content) == ["A > B", "B > A"]
    assert "A > B > A" in files.read("mtrees.bin", content).notes[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [("Dril", "expected a heading"), ("Drills;J01.", "is not a tree number"), ("Drills;J01", "belongs to 'Tools'")],
)
def test_a_faulty_line_is_refused(files, line, message):
    refusal = files.refusal("mtrees.bin", TREES + line)
    assert "line 7" in refusal and message in refusal


def test_a_new_heading_stands_under_each_number_of_its_parent(files):
    assert files.insert("mtrees.bin", TREES, "Tools", "Saws").decode().splitlines() == [
        "Tools;J01",
        "Hand tools;J01.010",
        "Saws;J01.010.100",
        "Jigsaws;J01.010.100.500",
        "Crafts;K01",
        "Tools;K01.200",
        "Hand tools;K01.200.010",
        "Saws;K01.200.010.300",
    ]


def test_descriptors_keep_their_ids_entry_terms_and_scope_notes(files):
    assert files.read("desc.xml", DESCRIPTORS).concepts == (
        Concept("D000007", "Tools"),
        Concept("D000009", "Saws, Hand", ("D000007",), ("Handsaws",), "Toothed blades."),
    )


def test_descriptors_are_written_back_as_a_tree_file(files):
    completed = files.insert("desc.xml", DESCRIPTORS, "D000007")
    assert completed == b"Tools;J01.050\nSaws, Hand;J01.050.100\nHand tools;J01.050.110\n"
    assert (files.folder / "out/completed.bin").exists()


def test_descriptors_that_are_cut_short_are_refused(files):
    assert "cut short" in files.refusal("desc.xml", DESCRIPTORS[:-30])
