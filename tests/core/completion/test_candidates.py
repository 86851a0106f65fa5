import numpy as np
import pytest

from gentaxo_core.completion.candidates import pool
from gentaxo_core.completion.positions import enumerate_positions
from gentaxo_core.completion.records import Candidate, Generation
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import is_well_formed


def test_positions_are_a_leaf_and_groups_by_word_and_by_vector(hierarchy_of):
    tree = hierarchy_of({"a": [], **{name: ["a"] for name in ["corn oil", "lemon", "lime", "olive oils", "salt"]}})
    vectors = np.eye(6, dtype=np.float32)[[0, 1, 2, 2, 4, 5]]
    groups = {tuple(tree.names[child] for child in p.children) for p in enumerate_positions(tree, vectors, [0])}
    assert groups == {(), ("corn oil",), ("olive oils",), ("corn oil", "olive oils"), ("lemon", "lime")}


def test_pooling_keeps_one_spelling_and_the_given_one_wins():
    how = Generation(Position((0,)), 0.5, 0.9, 0.5, 1)
    pooled = pool(
        [Candidate("Tumours", "given")],
        [Candidate("tumor", "extracted"), Candidate("Viral Pneumonia", "extracted")],
        [Candidate("Tumor", "generated", "", how), Candidate("Pneumonia, Viral", "generated", "", how)],
    )
    assert pooled == [Candidate("Tumours", "given", "", how), Candidate("Pneumonia, Viral", "extracted", "", how)]


@pytest.mark.parametrize("name", ["cell cell", "diseases of", "and lung", "acid,", "- x", "a (b", "12"])
def test_broken_names_are_dropped(name):
    assert not is_well_formed(name)


@pytest.mark.parametrize("name", ["quality of life", "vitamin a", "c++", "receptors, 5-ht (type 2)"])
def test_ordinary_names_are_kept(name):
    assert is_well_formed(name)
