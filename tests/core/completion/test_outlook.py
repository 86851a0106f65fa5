import numpy as np
import pytest

from gentaxo_core.completion.outlook import Rehearsal

NOTHING = np.zeros(0, bool)


def simulated(ratio, purest=0.9):
    """Candidates of which `ratio` are missing for each held-out one, with scores that are far too sure."""
    random = np.random.default_rng(0)
    odds = random.normal(-2.5, 1.7, 40_000)
    is_concept = random.random(len(odds)) < purest / (1 + np.exp(-odds))
    held = is_concept & (random.random(len(odds)) < 1 / (1 + ratio))
    verbatim = np.arange(len(odds)) % 2 == 0
    return Rehearsal(2 * odds, held, verbatim, verbatim[held]), is_concept & ~held


@pytest.mark.parametrize("ratio", [0.5, 3])
def test_with_the_missing_count_known_the_chances_are_calibrated(ratio):
    rehearsal, missing = simulated(ratio)
    chances = rehearsal.outlook(NOTHING, missing.sum())(rehearsal.scores, rehearsal.verbatim)
    for low, high in [(0, 0.1), (0.1, 0.4), (0.4, 1)]:
        rows = ~rehearsal.held & (low <= chances) & (chances < high)
        assert chances[rows].mean() == pytest.approx(missing[rows].mean(), abs=0.05)


def test_the_missing_count_is_estimated_from_the_rehearsal_alone():
    rehearsal, missing = simulated(2, purest=0.75)
    assert rehearsal.outlook(NOTHING).expected == pytest.approx(missing.sum(), rel=0.25)


def test_given_concepts_leave_less_to_find_in_their_own_stratum():
    rehearsal, missing = simulated(3)
    outlook = rehearsal.outlook(np.ones((missing & rehearsal.verbatim).sum(), bool))
    assert outlook.verbatim.missing < 0.5 and outlook.unseen.missing == pytest.approx(3, rel=0.25)


def test_a_judge_that_finds_little_does_not_make_the_taxonomy_look_empty():
    rehearsal, _ = simulated(0.5, purest=0.03)
    assert rehearsal.outlook(NOTHING).expected == pytest.approx(4 * rehearsal.held.sum())
