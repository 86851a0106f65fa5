from hypothesis import given
from hypothesis import strategies as st

from gentaxo_core.hierarchy import Growth, Hierarchy, Position, reachable
from gentaxo_core.taxonomy import Concept, Taxonomy


@st.composite
def taxonomies(draw):
    """Any graph without self-loops, so cycles and redundant edges too."""
    ids = [f"c{number}" for number in range(draw(st.integers(2, 9)))]
    links = {key: draw(st.sets(st.sampled_from(ids), max_size=3)) - {key} for key in ids}
    return Taxonomy(tuple(Concept(key, key, tuple(sorted(links[key]))) for key in ids))


def ancestry(hierarchy):
    return {node: reachable([node], hierarchy.parents) for node in hierarchy.members}


def redundant_edges(hierarchy):
    links = enumerate(hierarchy.parents)
    return {(p, node) for node, parents in links for p in parents if p in reachable(parents, hierarchy.parents)}


@given(taxonomies(), st.randoms())
def test_cycles_are_broken_whatever_the_order_of_rows(taxonomy, random):
    hierarchy = Hierarchy.of(taxonomy)
    assert all(node not in above for node, above in ancestry(hierarchy).items())
    lost = sum(len(concept.parents) for concept in taxonomy.concepts) - len(hierarchy.up.values)
    assert lost == len(list(taxonomy.cycles()))
    shuffled = Taxonomy(tuple(random.sample(taxonomy.concepts, len(taxonomy.concepts))))
    assert Hierarchy.of(shuffled).parents == hierarchy.parents


@given(taxonomies(), st.data())
def test_removal_keeps_who_is_under_whom(taxonomy, data):
    whole = Hierarchy.of(taxonomy)
    removed = data.draw(st.sets(st.sampled_from(whole.members)))
    reduced = whole.without(removed)
    assert ancestry(reduced) == {n: above - removed for n, above in ancestry(whole).items() if n not in removed}
    assert all(not reduced.parents[node] and not reduced.children[node] for node in removed)
    assert all(parent in whole.parents[node] for parent, node in redundant_edges(reduced))


@given(taxonomies(), st.data())
def test_any_insertions_leave_a_sound_hierarchy(taxonomy, data):
    before = Hierarchy.of(taxonomy)
    growth = Growth(before)
    for _ in range(4):
        nodes = st.sampled_from(before.members)
        parents, children = data.draw(st.lists(nodes, min_size=1, max_size=3)), data.draw(st.lists(nodes, max_size=5))
        position = growth.insert(Concept("", "new"), Position(tuple(parents), tuple(children)))
        after, new = growth.hierarchy(), len(before)

        assert position.parents[0] == parents[0]
        assert (after.parents[new], set(after.children[new])) == (position.parents, set(position.children))
        assert new not in ancestry(after)[new]
        assert {n: above - {new} for n, above in ancestry(after).items() if n != new} == ancestry(before)
        assert redundant_edges(after) <= redundant_edges(before)
        lost = {(p, n) for n in before.members for p in before.parents[n] if p not in after.parents[n]}
        assert all(parent in position.parents and child in position.children for parent, child in lost)
        before = after


def test_an_insertion_splits_the_edge_that_it_sits_on(hierarchy_of):
    growth = Growth(hierarchy_of({"a": [], "b": ["a"], "c": ["a"]}))
    growth.insert(Concept("", "new"), Position((0,), (1,)))
    assert growth.parents == [(), (3,), (0,), (0,)]
