"""Inputs are never written over, nothing outside a file is read, and limits refuse quickly."""

import gzip
import json

import pytest

from gentaxo_core import formats
from gentaxo_core.errors import InputError
from gentaxo_core.formats import convert, read_taxonomy, streams, write_completed
from gentaxo_core.settings.taxonomy import TaxonomySettings
from gentaxo_core.taxonomy import Changes

SKOS = "http://www.w3.org/2004/02/skos/core#"
RDF_XML = (
    f'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:s="{SKOS}">'
    '<s:Concept rdf:about="http://x.example/1"><s:prefLabel>{}</s:prefLabel></s:Concept></rdf:RDF>'
)
MESH_XML = (
    "<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D1</DescriptorUI>"
    "<DescriptorName><String>{}</String></DescriptorName></DescriptorRecord></DescriptorRecordSet>"
)


def test_an_input_is_never_written_over(files):
    source = files.save("completed.tsv", "name\nTools\n")
    with pytest.raises(InputError, match="written over"):
        convert(source, source, TaxonomySettings())
    with pytest.raises(InputError, match="written over"):
        write_completed(source, Changes(), files.folder, TaxonomySettings())
    assert source.read_text() == "name\nTools\n"


def test_a_missing_input_and_an_unknown_output_are_named(files):
    with pytest.raises(InputError, match=r"absent\.obo: No such file"):
        read_taxonomy(files.folder / "absent.obo", TaxonomySettings())
    with pytest.raises(InputError, match=r"out\.pdf: the suffix names no format"):
        convert(files.save("t.tsv", "name\nTools\n"), files.folder / "out.pdf", TaxonomySettings())


@pytest.mark.parametrize("document", [RDF_XML, MESH_XML], ids=["rdf", "mesh"])
def test_xml_reads_no_outside_entity_or_dtd_and_bounds_its_own(files, document):
    other, dtd = files.save("other.txt", "outside"), files.save("other.dtd", '<!ENTITY e "outside">')
    growing = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(9)) + '<!ENTITY e9 "text">'
    for doctype, text in [
        (f'[<!ENTITY e SYSTEM "{other.as_uri()}">]', "&e;"),
        (f'SYSTEM "{dtd.as_uri()}"', "&e;"),
        (f"[{growing}]", "&e0;"),
        ("", "<a>" * 300 + "</a>" * 300),
    ]:
        assert "malformed or past a limit" in files.refusal("t.xml", f"<!DOCTYPE x {doctype}>{document.format(text)}")


def test_contexts_and_imports_are_not_followed(files):
    context = files.save("context.jsonld", json.dumps({"@context": {"s": SKOS}}))
    content = json.dumps({"@context": context.as_uri(), "@id": "http://x.example/1", "@type": "s:Concept"})
    assert "context is not fetched" in files.refusal("t.jsonld", content)
    other = files.save("other.ttl", f"<http://x.example/2> a <{SKOS}Concept> .")
    content = f"<http://x.example/1> a <{SKOS}Concept> ; <http://www.w3.org/2002/07/owl#imports> <{other.as_uri()}> ."
    assert len(files.read("t.ttl", content).concepts) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.jsonld", '{"a":' * 5000 + "1" + "}" * 5000, "nested 256 deep"),
        ("t.ttl", "<a> <b> " + "<<( <a> <b> " * 5000, "nested 256 deep"),
        ("t.txt", " > ".join("a" * 5000), "from 1 to 200 names"),
        ("t.bin", "Deep;A01" + ".100" * 5000, "not a tree number"),
        ("t.xlsx", "name\nTools\n", "not a readable .xlsx"),
    ],
    ids=lambda value: value[:10],
)
def test_content_past_a_limit_is_refused(files, name, content, message):
    assert message in files.refusal(name, content)


def test_sizes_are_bounded(files, monkeypatch):
    monkeypatch.setattr(streams, "_FREE_GZIP_BYTES", 2**20)
    assert "300 times its size" in files.refusal("t.tsv.gz", gzip.compress(b"\n" * 2**23))
    monkeypatch.setattr(streams, "MAX_LINE_CHARACTERS", 50)
    assert "line 2: a line may hold 50" in files.refusal("t.tsv", "name\n" + "x" * 51)
    monkeypatch.setattr(formats, "MAX_TAXONOMY_BYTES", 5)
    assert "limit of 5 bytes" in files.refusal("t.tsv", "name\nTools\n")
