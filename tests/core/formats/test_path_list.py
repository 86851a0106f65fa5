import pytest

from gentaxo_core.taxonomy import Changes, Concept

EXPECTED = ["Audio > Bags", "Audio > CD/DVD", "Label > Bags"]


@pytest.mark.parametrize(
    "content",
    [
        "# v3\n1 - Audio\n2 - Audio > CD/DVD\n3 - Audio > Bags\n4 - Label\n5 - Label > Bags\n",
        "x://a   : Audio\nx://a-1 : Audio > CD/DVD\nx://a-2 : Audio > Bags\nx://b-1 : Label > Bags\n",
        "2\tAudio > CD/DVD\n3\tAudio > Bags\n1\tAudio\n5\tLabel > Bags\n",
        "Label\nAudio > CD/DVD\nAudio  >  Bags\nLabel > Bags\nLabel > Bags",
        "Audio>CD/DVD\r\nAudio>Bags\r\nLabel>Bags\r\n",
    ],
)
def test_paths_read_with_ids_or_without_and_a_name_may_repeat(files, content):
    assert files.edges("paths.txt", content) == EXPECTED
    assert len(files.read("paths.txt", content).concepts) == 5


def test_dashes_and_signs_inside_names_stay(files):
    assert files.edges("paths.txt", "TV - Audio\nTV - Audio > Age >65\n") == ["TV - Audio > Age >65"]


def test_an_id_on_few_lines_is_reported(files):
    assert "start like an id" in files.read("paths.txt", "2026 - Events\nA\nA > B\n").notes[0]


def test_another_separator_needs_its_setting(files):
    assert "taxonomy.path_separator" in files.refusal("paths.txt", "Tools\nTools/Saws\n")
    assert files.edges("paths.txt", "Tools\nTools/Saws\n", path_separator="/") == ["Tools > Saws"]


def test_one_id_for_two_names_is_refused(files):
    assert "line 3: the id '2' is a duplicate" in files.refusal("paths.txt", "1 - A\n2 - A > B\n2 - A > C\n")


def test_write_back_moves_the_subtree_and_keeps_the_columns(files):
    before = "# v3\nt     : Tools\nt-1   : Tools > Saws\nt-1-1 : Tools > Saws > Jigsaws\nt-2   : Tools > Vices\n"
    assert files.insert("paths.txt", before, "t", "t-1").decode().splitlines() == [
        "# v3",
        "t     : Tools",
        "t-2   : Tools > Vices",
        "t-3   : Tools > Hand tools",
        "t-1   : Tools > Hand tools > Saws",
        "t-1-1 : Tools > Hand tools > Saws > Jigsaws",
    ]


def test_without_ids_a_new_concept_has_its_path_as_id_and_one_parent(files):
    changes = Changes((Concept("new", "x > y", ("A > B", "C")),))
    assert files.complete("paths.txt", "A > B\nC\n", changes).decode() == "A > B\nA > B > x ＞ y\nC\n"
    assert files.ids == {"new": "A > B > x ＞ y"}
