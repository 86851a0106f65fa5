import re

import pytest

from gentaxo_core.errors import InputError
from gentaxo_core.formats.new_ids import IdMint
from gentaxo_core.taxonomy import Changes, Concept, Taxonomy


def minted(ids, reserved=(), **options):
    """The ids of two concepts of one name, added under the first id, which is the parent of the others."""
    taxonomy = Taxonomy(tuple(Concept(key, key, () if key == ids[0] else (ids[0],)) for key in ids))
    changes = Changes(tuple(Concept(key, "Hand tools", (ids[0],)) for key in "ab"))
    return list(IdMint(taxonomy, reserved, **options).assign(changes).values())


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["GO:0000001", "GO:0000009"], ["GO:0000010", "GO:0000011"]),
        (["GO:001", "GO:0000002"], ["GO:0000003", "GO:0000004"]),
        (["8", "99"], ["100", "101"]),
        (["1", "1.9", "1.10"], ["1.11", "1.12"]),
        (["x/topic_01", "x/data_07", "x/data_08"], ["x/topic_02", "x/topic_03"]),
        (["http://x/Tool", "http://x/PowerTool"], ["http://x/HandTools", "http://x/HandTools2"]),
        (["tools", "hand-tools"], ["hand-tools-2", "hand-tools-3"]),
    ],
)
def test_new_ids_follow_the_pattern(ids, expected):
    assert minted(ids) == expected


def test_hexadecimal_ids_get_more_of_the_same_shape():
    ids = ["x/0a7b78ad-56f1-48da-ad9f-b474d08ae4b9", "x/96d90b72-2e0b-473b-a719-07e970717753"]
    first, second = minted(ids)
    assert first != second and re.fullmatch(r"x/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", first)
    assert minted(ids) == [first, second]


def test_reserved_ids_and_imported_id_spaces_are_avoided():
    assert minted(["BFO:1", "BFO:2", "MY:1"], ["MY:5"], ontology_name="my") == ["MY:6", "MY:7"]


def test_a_prefix_is_numbered_on_from_an_earlier_run():
    assert minted(["a", "b"], prefix="NEW:") == ["NEW:0000001", "NEW:0000002"]
    assert minted(["a", "NEW:0000002"], prefix="NEW:") == ["NEW:0000003", "NEW:0000004"]


def test_in_rdf_a_plain_prefix_joins_the_files_namespace(files):
    content = "<http://x.example/a> a <http://www.w3.org/2004/02/skos/core#Concept> ."
    files.insert("t.ttl", content, "http://x.example/a", id_prefix="GT_")
    assert files.ids == {"new": "http://x.example/GT_0000001"}


def test_a_file_without_ids_cannot_take_a_name_twice(files):
    with pytest.raises(InputError, match="second concept named 'Saws'"):
        files.insert("t.csv", "child,parent\nSaws,Tools\n", "Tools", concept="Saws")
