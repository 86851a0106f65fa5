"""Deriving names from the children's, and spelling them. The taxonomy is model-written."""

from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gentaxo_core.completion.conventions import Conventions
from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.hierarchy import Position
from gentaxo_core.names import tidy, variant_key
from gentaxo_core.naming.cores import cores_of, learn_swaps
from gentaxo_core.naming.crafting import Craft
from gentaxo_core.naming.spelling import Spellings, spellings
from gentaxo_core.naming.wording import Wording

ROOTS = [f"{a}{b}" for a, b in product(["Bal", "Cor", "Den", "Fil", "Gam", "Hol"], ["iman", "ovet", "arip", "unol"])]
ORPHANS = ["Zeranus", "Zeran Cyst", "Zeran Abscess"]


@pytest.fixture(scope="module")
def headings(hierarchy_of):
    parents = {"All": [], "Plants": ["All"], "Diseases": ["All"], "Receptors": ["All"]}
    for root in ROOTS:
        parents |= {f"{root}aceae": ["Plants"], f"{root}us": [f"{root}aceae"], f"Receptors, {root}in": ["Receptors"]}
        parents |= {f"{root} Diseases": ["Diseases"]} | {f"{root} {k}": [f"{root} Diseases"] for k in ("Cyst", "Ulcer")}
    return hierarchy_of(parents | {"Zeranus": ["Plants"], "Zeran Cyst": ["Diseases"], "Zeran Abscess": ["Diseases"]})


@pytest.fixture(scope="module")
def craft(headings, tmp_path_factory):
    Craft.learn(headings, None, seed=0).save(folder := tmp_path_factory.mktemp("craft"))
    return Craft.load(folder)


def at(hierarchy, parent, *children):
    return Position((hierarchy.names.index(parent),), tuple(map(hierarchy.names.index, children)))


@pytest.mark.parametrize(
    ("name", "core"),
    [
        ("Alpha-Amanitin", "Amanitin"),
        ("Cyclohexanols", "hexanols"),
        ("Extreme Hot Weather", "Extreme Weather"),
        ("Liver Failure, Acute", "Liver Failure"),
        ("ADAMTS7 Protein", "ADAMTS"),
        ("Methylococcus capsulatus", "Methylococcaceae"),
    ],
)
def test_a_name_s_cores(name, core):
    assert core in dict(cores_of(name, {"us": [("aceae", 2)]}, {"hexanol"}))


def test_an_ending_is_swapped_only_as_several_parents_have_it(headings):
    assert learn_swaps(headings) == {"us": [("aceae", len(ROOTS))]}


def test_a_name_is_derived_by_its_ending_or_in_its_relatives_frame(headings, craft):
    positions = [at(headings, "Plants", ORPHANS[0]), at(headings, "Diseases", *ORPHANS[1:]), at(headings, "Plants")]
    family, disease, leaf = craft.derive(Wording(headings), Lexicon(headings), None, positions)
    assert (family[0][0], disease[0][0], leaf) == ("Zeranaceae", "Zeran Diseases", [])


def test_a_name_takes_the_number_and_order_of_its_kind(headings, craft):
    positions = [at(headings, "Receptors"), at(headings, "Plants"), at(headings, "Diseases", *ORPHANS[1:])]
    answers = [[("Zeranin Receptor", 0.5)], [], [("Disease, Zeran", 0.25)]]
    features = Spellings(Wording(headings), Lexicon(headings), None)
    spelt = craft.spell(features, Conventions(headings.names), positions, answers)
    assert spelt == [[("Receptors, Zeranin", 0.5)], [], [("Zeran Diseases", 0.25)]]


@given(st.text("abSsß1İ,-'( ", min_size=1, max_size=24).map(tidy).filter(bool))
def test_any_name_has_whole_cores_and_spellings_that_are_the_same_name(name):
    found = spellings(name, Conventions(["Receptors, Insulin"]))
    assert found[0] == name and set(map(variant_key, found)) == {variant_key(name)}
    assert all(core.strip() == core != "" for core, _ in cores_of(name, {"s": [("", 2)]}, {"abab"}))
