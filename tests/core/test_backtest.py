import numpy as np
import pytest

from gentaxo_core import backtest
from gentaxo_core.completion.records import Candidate, Finding, State
from gentaxo_core.hierarchy import Hierarchy, Position


@pytest.fixture
def releases(hierarchy_of):
    earlier = hierarchy_of({"food": [], "lemon": ["food"], "meat": ["food"]})
    later = {"food": [], "meat": ["food"], "citrus": ["food"], "lemon": ["citrus"], "lime": ["citrus"], "ham": ["meat"]}
    return earlier, backtest.added_by(hierarchy_of(later), earlier)


def test_a_hold_out_leaves_no_trace_of_the_missing_concepts(food):
    existing, missing = backtest.hold_out(food, 0.2, seed=0)
    kept = Hierarchy.of(existing)
    assert len(missing) == 43 and len(kept) == len(food) - 43
    for truth in missing:
        assert truth.concept.id not in kept.numbers and not truth.concept.synonyms
        assert {*truth.concept.parents, *truth.children} <= set(kept.numbers)


def test_a_later_release_gives_positions_among_the_earlier_concepts(releases):
    found = {truth.concept.name: (truth.concept.parents, truth.children) for truth in releases[1]}
    assert found == {"citrus": (("food",), ("lemon",)), "lime": (("food",), ()), "ham": (("meat",), ())}


def test_a_proposal_is_right_once_and_only_under_a_true_parent(releases):
    earlier, missing = releases
    proposed = [("Citrus", 0, 0.95), ("lime", 3, 0.75), ("ham", 0, 0.55), ("lime", 0, 0.35)]
    findings = [Finding(Candidate(name, "given"), 1, Position((p,)), chance) for name, p, chance in proposed]
    confidences, right = backtest.judge_proposals(earlier, State(3, [], inserted=findings), missing)
    assert right.tolist() == [True, True, False, False]
    assert backtest.completion_figures(confidences, right, 3) == pytest.approx(
        {
            "proposals": 4,
            "recall": 2 / 3,
            "f1": 4 / 7,
            "precision": 0.5,
            "precision_first_100": 0.5,
            "calibration_error": np.mean([0.05, 0.25, 0.55, 0.35]),
        }
    )


def test_a_pair_needs_the_child_too_and_an_absent_answer_counts_nothing(releases):
    answers = [[("food", ""), ("food", "lemon")], [("meat", "")], [("meat", "")]]
    figures = backtest.placing_figures(answers, releases[1])
    assert [figures[name] for name in ("hit1", "hit5", "mrr", "parent_hit1")] == pytest.approx(
        [1 / 3, 2 / 3, 0.5, 2 / 3]
    )
