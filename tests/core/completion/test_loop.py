"""The loop's rules, with an extraction step that places a name under the longest name that ends it."""

import numpy as np
import pytest

from gentaxo_core.completion.lexicon import Lexicon
from gentaxo_core.completion.loop import Steps, best_cut_off, iterate, offer
from gentaxo_core.completion.records import Assessment, Candidate, State
from gentaxo_core.hierarchy import Position
from gentaxo_core.settings.completion import LoopSettings


def assess(hierarchy, candidates):
    assessments = []
    for candidate in candidates:
        rest = candidate.name.partition(" ")[2]
        parent, chance = (hierarchy.names.index(rest), 0.9) if rest in hierarchy.names else (0, 0.05)
        assessments.append(Assessment(candidate, Position((parent,)), [(parent, chance)], 0, False, [], np.zeros(1)))
    return assessments


def run(start, given, generate=lambda *_: [], retired=(), assess=assess, **settings):
    """The state after each iteration."""
    lexicon, settings = Lexicon(start, retired), LoopSettings(**{"min_confidence": 0.2} | settings)
    steps = Steps(
        generate, assess, lambda found: np.array([1 if a.candidate.origin == "given" else 0.5 for a in found])
    )
    states = [offer(State(0, []), [Candidate(name, "given") for name in given], lexicon)]
    for _ in range(settings.max_iter):
        states.append(iterate(start, lexicon, states[-1], steps, settings))
    return states[1:]


def names(findings):
    return [finding.candidate.name for finding in findings]


@pytest.fixture
def start(hierarchy_of):
    return hierarchy_of({"food": [], "oil": ["food"], "sauce": ["food"]})


def test_a_second_iteration_inserts_a_concept_that_the_first_could_not(start):
    first, second = run(start, ["virgin olive oil", "olive oil"])
    assert (names(first.inserted), names(first.waiting)) == (["olive oil"], ["virgin olive oil"])
    grown = second.grown(start)
    assert grown.names[3:] == ["olive oil", "virgin olive oil"]
    assert grown.parents[3:] == [(1,), (3,)]


def test_generation_returns_only_to_what_changed_and_repeats_no_name(start):
    asked = []

    def generate(hierarchy, parents):
        asked.append([hierarchy.names[parent] for parent in parents])
        return [Candidate("soy sauce", "generated")]

    last = run(start, [], generate, max_iter=3)[-1]
    assert asked[:2] == [["food", "oil", "sauce"], ["sauce", "soy sauce"]]
    assert names(last.inserted) == ["soy sauce"]


def test_a_proposal_is_no_surer_than_the_proposal_that_it_hangs_under(start):
    last = run(start, ["dark soy sauce"], lambda *_: [Candidate("soy sauce", "generated")])[-1]
    assert [finding.confidence for finding in last.inserted] == pytest.approx([0.45, 0.45])


def test_a_waiting_name_does_not_drift_to_another_existing_parent(start):
    def drifting(hierarchy, candidates):
        parent = 1 if len(hierarchy) == len(start) else 2
        sure = {"corn oil": 0.9, "lard": 0.3}
        return [Assessment(c, Position((parent,)), [(parent, sure[c.name])], 0, False, [], None) for c in candidates]

    last = run(start, ["corn oil", "lard"], assess=drifting)[-1]
    assert [(finding.iteration, finding.position.parents) for finding in last.inserted] == [(1, (1,)), (2, (1,))]


def test_no_given_concept_vanishes(start):
    given = ["corn oil", "Corn Oil", "SAUCE", "lard", "old oil", "soy sauce"]
    last = run(start, given, retired=["Old Oil"], max_proposals=1)[-1]
    assert names(last.inserted) == ["corn oil"]
    assert {finding.candidate.name: finding.reason for finding in last.waiting + last.refused} == {
        "Corn Oil": "given more than once",
        "SAUCE": "already in the taxonomy",
        "lard": "confidence below the cut-off",
        "old oil": "the name of an obsolete term",
        "soy sauce": "past the most proposals asked for",
    }


def test_a_given_concept_that_looks_like_a_synonym_is_placed_and_flagged(hierarchy_of):
    start = hierarchy_of({"oil": [], "olives oil": ["oil"]})
    (finding,) = run(start, ["olive oil"])[-1].inserted
    assert start.names[finding.resembles] == "olives oil"


@pytest.mark.parametrize(
    ("others", "inserted"),
    [
        ({"fish oil": ["food"]}, []),
        ({"fish oil": ["food"], "Fish Oil": ["oil"]}, []),
        ({"fish oil": ["sauce"]}, []),
        ({"fish oil": ["sauce"], "Sauce": ["food"]}, ["fish oil"]),
    ],
)
def test_a_name_repeats_only_elsewhere_and_in_a_taxonomy_that_does_so(hierarchy_of, others, inserted):
    start = hierarchy_of({"food": [], "oil": ["food"], "sauce": ["food"], **others})
    assert names(run(start, ["fish oil"])[-1].inserted) == inserted


def test_the_cut_off_is_half_the_best_expected_f1():
    assert best_cut_off(np.array([0.05, 0.9, 0.7]), missing=2) == pytest.approx(1.6 / 4)
