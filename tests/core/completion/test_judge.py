import numpy as np
import pytest

from gentaxo_core.completion.judge import PARTS, Judge
from gentaxo_core.completion.records import NOWHERE, Assessment, Candidate
from gentaxo_core.scorer import Scorer


def test_low_relevance_lowers_the_odds_of_any_name_but_a_given_one():
    asked = [("extracted", None), ("extracted", 0.9), ("generated", 0.25), ("extracted", 0.05), ("given", 0.05)]
    assessments = [
        Assessment(Candidate("rye", origin), NOWHERE, [], 1, True, [], np.zeros(1), relevance)
        for origin, relevance in asked
    ]
    judge = Judge([Scorer(np.zeros(1), np.log(0.2))] * PARTS, None)
    assert judge(assessments, lambda scores, _: np.exp(scores)) == pytest.approx([0.2, 0.2, 0.1, 0.02, 1])
