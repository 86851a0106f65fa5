import pytest

from gentaxo_core.errors import InputError
from gentaxo_core.hierarchy import Position
from gentaxo_core.requests import read_concepts, read_positions


def written(tmp_path, text):
    (path := tmp_path / "asked.tsv").write_text(text, encoding="utf-8")
    return path


def test_a_list_of_names_keeps_its_commas(tmp_path):
    concepts = read_concepts(written(tmp_path, "Name\nPneumonia, Necrotizing\n\nAnemia,  Aplastic\n"))
    assert [(c.id, c.name) for c in concepts] == [("row-1", "Pneumonia, Necrotizing"), ("row-2", "Anemia, Aplastic")]


def test_positions_are_read_by_id(tmp_path, hierarchy_of):
    path = written(tmp_path, "id\tparents\tchildren\np\ta\tb|c\n")
    assert read_positions(path, hierarchy_of({"a": [], "b": ["a"], "c": ["a"]})) == {"p": Position((0,), (1, 2))}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("id\tparents\np\ta\nq\tz\n", "line 3: the taxonomy has no concept with the id 'z'"),
        ("id\tparents\np\ta\np\ta\n", "line 3: the id 'p' is already used on line 2"),
        ("id\tparents\np\t\n", "line 2: a position needs a parent or a child"),
        ("id\tparents\n", "no row"),
    ],
)
def test_a_bad_position_names_its_line(tmp_path, hierarchy_of, text, said):
    with pytest.raises(InputError, match=said):
        read_positions(written(tmp_path, text), hierarchy_of({"a": []}))
