import numpy as np
from scipy.special import expit

from gentaxo_core.scorer import Scorer


def test_trees_learn_what_the_linear_part_cannot_and_survive_storage(tmp_path):
    features = np.random.default_rng(0).normal(size=(3000, 3)).astype(np.float32)
    labels = np.abs(features[:, 0]) > 1
    scorer = Scorer.fit((features[:2000], labels[:2000]), (features[2000:], labels[2000:]), rounds=100, seed=0)
    assert ((scorer(features) > 0) == labels).mean() > 0.97
    scorer.save(tmp_path / "scorer.json")
    assert np.allclose(Scorer.load(tmp_path / "scorer.json")(features), scorer(features))


def test_lists_are_ranked():
    features = np.random.default_rng(0).normal(size=(300, 8, 3)).astype(np.float32)
    right = (features[..., 0] - features[..., 1]).argmax(1)
    scorer = Scorer.fit_linear((features, np.arange(8) == right[:, None]))
    assert (scorer(features).argmax(1) == right).mean() > 0.9


def test_noise_gives_the_base_rate():
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(4000, 3)).astype(np.float32), random.random(4000) < 0.2
    assert np.abs(expit(Scorer.fit_linear((features, labels))(features)) - 0.2).mean() < 0.02


def test_a_few_rows_leave_the_prior_standing():
    features = np.float32([[-2, 1], [2, 1], [1, -1], [-1, -1]])
    scorer = Scorer.fit_linear((features, np.array([False, True, False, True])), prior=np.array([1, 0]))
    assert np.allclose(scorer.weights, [1, 0], atol=0.05)
