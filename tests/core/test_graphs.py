import numpy as np
import pytest

from gentaxo_core.examples import training_examples, validation_examples
from gentaxo_core.folds import make_folds
from gentaxo_core.graphs import build_contexts, ego_nets
from gentaxo_core.models.inputs import ANCHOR, CHILD, MASKED, PARENT, SIBLING
from gentaxo_core.models.taxoexpan import without_query
from gentaxo_core.settings.models import ContextSettings

TREE = {"top": [], "up": ["top"], "self": ["up"], "beside": ["up"], "down": ["self"], "bottom": ["down"]}


def concepts_in(contexts):
    """(position, concept) for everything that the model reads."""
    tables = [contexts.top_down.nodes, contexts.bottom_up.nodes]
    owners = np.concatenate([contexts.relatives.owners, *(table.owners for table in tables)])
    return owners, np.concatenate([contexts.relatives.values[:, 0], *(table.values for table in tables)])


def edges_of(subgraphs, names):
    nodes = ["[MASK]" if node == MASKED else names[node] for node in subgraphs.nodes.values]
    return {(nodes[source], nodes[target]) for source, target in subgraphs.edges.values}


def test_a_position_has_its_sentences_and_two_subgraphs(hierarchy_of):
    tree = hierarchy_of(TREE)
    node = tree.numbers["self"]
    contexts = build_contexts(tree, [tree.position(node)], ContextSettings(), np.array([node]))
    relatives = {(tree.names[concept], relation) for concept, relation in contexts.relatives.values}
    assert relatives == {("up", PARENT), ("down", CHILD), ("beside", SIBLING)}
    assert edges_of(contexts.top_down, tree.names) == {("top", "up"), ("up", "[MASK]")}
    assert edges_of(contexts.bottom_up, tree.names) == {("bottom", "down"), ("down", "[MASK]")}


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ("one-hop", {"down": PARENT}),
        ("two-hops", {"down": PARENT, "self": PARENT}),
        ("three-hops", {"down": PARENT, "self": PARENT, "up": PARENT}),
    ],
)
def test_sentences_reach_as_far_as_asked(hierarchy_of, sentences, expected):
    tree = hierarchy_of(TREE)
    node = tree.numbers["bottom"]
    settings = ContextSettings(sentences=sentences, hops=1, directed=False)
    contexts = build_contexts(tree, [tree.position(node)], settings, np.array([node]))
    assert {tree.names[concept]: relation for concept, relation in contexts.relatives.values} == expected
    assert edges_of(contexts.top_down, tree.names) == {("down", "[MASK]"), ("[MASK]", "down")}


@pytest.mark.parametrize(("hops", "sentences"), [(1, "one-hop"), (2, "siblings"), (3, "three-hops")])
def test_a_masked_concept_is_absent_from_its_own_sentences_and_subgraphs(food, hops, sentences):
    examples = training_examples(food, ContextSettings(hops=hops, sentences=sentences), seed=0)
    owners, concepts = concepts_in(examples.contexts)
    assert set(examples.concepts) == {MASKED, *np.flatnonzero(food.up.lengths)}
    assert not ((concepts == examples.concepts[owners]) & (concepts != MASKED)).any()


def test_a_masked_concept_looks_like_one_that_is_really_missing(food):
    settings = ContextSettings(relatives=50, fan_out=50)
    for node in [node for node in food.members if len(food.parents[node]) == 1][::7]:
        position = food.position(node)
        masked = build_contexts(food, [position], settings, np.array([node]))
        missing = build_contexts(food.without([node]), [position], settings)
        assert sorted(concepts_in(masked)[1]) == sorted(concepts_in(missing)[1])


def test_held_out_concepts_are_nowhere_in_training_or_in_validation_contexts(food):
    fold = make_folds(food, seed=0)[0]
    training = training_examples(fold.reduced, ContextSettings(), seed=0)
    validation = validation_examples(fold, ContextSettings())
    seen = {*training.concepts, *concepts_in(training.contexts)[1], *concepts_in(validation.contexts)[1]}
    assert fold.held and seen.isdisjoint(fold.held)


def test_an_ego_net_is_capped_and_loses_its_query(hierarchy_of):
    star = hierarchy_of({"a": [], "b": ["a"], **{f"c{number}": ["b"] for number in range(9)}})
    net = ego_nets(star, children=4).take(np.array([1]))
    assert net.values[:, 1].tolist() == [ANCHOR, PARENT, *[CHILD] * 4]
    query = net.values[-1, 0]
    assert without_query(net, np.array([query])).values.tolist() == net.values[:-1].tolist()
