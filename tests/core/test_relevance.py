"""On a model-written field, where each branch has words of its own."""

import numpy as np
import pytest
import torch

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.graphs import Anchored, require_dgl
from gentaxo_core.ragged import Ragged
from gentaxo_core.relevance.core import UNLABELLED, CoreTerm, find_domain, label
from gentaxo_core.relevance.index import Index
from gentaxo_core.relevance.model import Relevance
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.settings.relevance import RelevanceSettings
from gentaxo_core.vectors import Vectors

WORDS = {
    "cheese": "milk cream cheddar brie feta goat butter yogurt",
    "bread": "wheat rye flour barley oat rice corn noodle",
    "drink": "tea coffee juice wine beer cider water soda",
}


@pytest.fixture
def field(hierarchy_of):
    hierarchy = hierarchy_of({"all": [], "food": ["all"], "drink": ["all"], "cheese": ["food"], "bread": ["food"]})
    random, terms = np.random.default_rng(0), []
    for branch, words in WORDS.items():
        for number in range(30):
            said = random.choice(words.split(), 8)
            terms.append(CoreTerm(f"{said[0]} {said[1]} {number}", " ".join(said), (hierarchy.numbers[branch],)))
    return hierarchy, terms


def test_labels_follow_the_hierarchy_and_examples_leave_the_rest_of_their_parent_out(field):
    hierarchy, terms = field
    assert label(hierarchy, terms, hierarchy.numbers["cheese"], [], 0).labels.sum(1).tolist() == [60, 30]
    examples = [term.term.upper() for term in terms[:9]] + ["blue cheese"]
    broad, narrow = label(hierarchy, terms, hierarchy.numbers["food"], examples, 0).labels
    assert [(narrow == kind).sum() for kind in (1, UNLABELLED, 0)] == [10, 51, 30] and broad.sum() == 61


@pytest.mark.parametrize("method", ["stacked", "hicfl", "cfl"])
@pytest.mark.parametrize("from_examples", [False, True])
def test_a_stored_model_scores_new_terms_each_on_its_own(field, tiny_encoder, tmp_path, method, from_examples):
    hierarchy, terms = field
    examples = [term.term for term in terms[:10]] if from_examples else []
    core = label(hierarchy, terms, hierarchy.numbers["food" if examples else "cheese"], examples, 0)
    vectors = Vectors(VectorSettings(model=str(tiny_encoder)))
    Relevance.train(core, vectors, RelevanceSettings(method=method, epochs=40), 0, tmp_path, [])
    inside, beside, outside, _ = Relevance(tmp_path)(["goat milk 99", "rye flour 99", "cider juice 99", "?"])
    assert 1 >= inside > outside + 0.3 and outside >= 0
    assert inside > beside + 0.3 or (from_examples and method != "stacked")  # The published loss never sees siblings.
    assert Relevance(tmp_path)(["goat milk 99"]) == pytest.approx([inside], abs=0.01)


def test_the_index_finds_a_phrase_before_its_words_and_can_leave_a_term_itself_out():
    index = Index(["a", "Goat Milks", "c"], ["Milk of a goat.", "Goat milk.", r"\emph{Goats} milk, fresh"])
    phrases, loose = index.search(["goat milk"], leave_out_own=True)
    assert phrases.found.values.tolist() == [2] and sorted(loose.found.values) == [0, 2]


def test_the_convolution_is_that_of_dgl():
    dgl, states = require_dgl(), torch.randn(4, 3)
    graph = dgl.add_self_loop(dgl.to_bidirected(dgl.graph(([0, 0, 1, 3], [1, 2, 0, 2]))))
    ours = Anchored(Ragged.of([[1, 2], [0], [], [2]]), Ragged.of([])).convolve(states)
    assert torch.allclose(ours, dgl.nn.GraphConv(3, 3, weight=False, bias=False)(graph, states), atol=1e-6)


def test_a_domain_is_found_by_name_and_an_unknown_one_lists_the_nearest(field):
    assert find_domain(field[0], "Cheeses") == field[0].numbers["cheese"]
    with pytest.raises(GenTaxoError, match="nearest names are cheese"):
        find_domain(field[0], "chese")


@pytest.mark.parametrize(
    ("domain", "kept", "examples", "said"),
    [
        ("all", 90, [], "give a --corpus"),
        ("bread", 32, [], "with --examples"),
        ("food", 90, ["a", "b"], "give 10 to 20"),
    ],
)
def test_too_few_of_either_kind_says_what_to_supply(field, domain, kept, examples, said):
    with pytest.raises(GenTaxoError, match=said):
        label(field[0], field[1][:kept], field[0].numbers[domain], examples, 0)
