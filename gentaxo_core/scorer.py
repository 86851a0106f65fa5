"""A score from a table of features: a linear model, then boosted trees for what it leaves.

Boosting stops when held-out rows stop gaining, so a small taxonomy gets little more than the linear part.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from gentaxo_core.ragged import Flags, Floats

SHRINKAGE = 30.0
PATIENCE = 30
LINEAR_STEPS = 60
FEWEST_TO_STOP_BY = 20
"""Held-out lists with a right row. On fewer, boosting would stop by chance, so there is none."""
REPEATABLE = {"deterministic": True, "force_col_wise": True, "verbosity": -1}
TREES = {
    "learning_rate": 0.08,
    "num_leaves": 31,
    "min_data_in_leaf": 10,
    "min_sum_hessian_in_leaf": 2.0,
    "lambda_l2": 10.0,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "feature_pre_filter": False,
    "metric": "None",
    **REPEATABLE,
}

Labelled = tuple[Floats, Flags]
"""Features (rows, features) and labels (rows,); or for lists, (lists, rows, features) and (lists, rows)."""
Loss = Callable[[Floats, Flags], tuple[float, Floats, Floats]]


@dataclass
class Rows:
    """Labelled rows, gathered piece by piece."""

    features: list[Floats] = field(default_factory=list)
    labels: list[Flags] = field(default_factory=list)

    def add(self, features: Floats, labels: Flags) -> None:
        self.features.append(features)
        self.labels.append(labels)

    def table(self) -> Labelled:
        return np.concatenate(self.features), np.concatenate(self.labels)


@dataclass
class Lists:
    """Lists of labelled rows. Every sixth is held out to stop the boosting."""

    training: Rows = field(default_factory=Rows)
    validation: Rows = field(default_factory=Rows)

    def add(self, features: Floats, labels: Flags) -> None:
        if len(labels):
            is_due = len(self.training.labels) >= 5 * len(self.validation.labels)
            (self.validation if is_due else self.training).add(features, labels)

    def fit(self, rounds: int, seed: int, prior: Sequence[float]) -> Scorer | None:
        """`prior` has the weights of the first features. None if there is no row."""
        if not self.validation.labels:
            return None
        weights = np.pad(prior, (0, self.validation.features[0].shape[1] - len(prior)))
        if sum(map(np.any, self.validation.labels)) >= FEWEST_TO_STOP_BY:
            return Scorer.fit(self.training.table(), self.validation.table(), rounds, seed, weights)
        both = Rows(self.training.features + self.validation.features, self.training.labels + self.validation.labels)
        return Scorer.fit_linear(both.table(), weights)


def _binary(scores: Floats, labels: Flags) -> tuple[float, Floats, Floats]:
    """The loss, and its first and second derivatives."""
    chances = expit(scores)
    return float(np.logaddexp(0, np.where(labels, -scores, scores)).sum()), chances - labels, chances * (1 - chances)


def _listwise(scores: Floats, labels: Flags) -> tuple[float, Floats, Floats]:
    """The same for the chance that the pick from each list is one of its right rows."""
    chances = softmax(scores, axis=1) + 1e-30
    right = (chances * labels).sum(1, keepdims=True)
    return float(-np.log(right).sum()), chances - chances * labels / right, chances * (1 - chances)


def _loss_for(labels: Flags) -> Loss:
    return _listwise if labels.ndim == 2 else _binary


@dataclass(frozen=True)
class Scorer:
    weights: Floats
    bias: float
    trees: lightgbm.Booster | None = None

    def __call__(self, features: Floats) -> Floats:
        """(..., features) gives (...): log-odds, or for lists, scores before their softmax."""
        scores = features @ self.weights + self.bias
        if self.trees is None or not scores.size:
            return scores
        return scores + np.reshape(self.trees.predict(_rows(features), raw_score=True), scores.shape)

    @classmethod
    def fit(
        cls, training: Labelled, validation: Labelled, rounds: int, seed: int, prior: Floats | float = 0.0
    ) -> Scorer:
        features, labels = training
        loss, linear = _loss_for(labels), cls.fit_linear(training, prior)
        if not labels.any() or not validation[1].any():
            return linear
        start, validation_start = linear(features), linear(validation[0])

        def derivatives(scores: Floats, _: lightgbm.Dataset) -> tuple[Floats, Floats]:
            _loss, first, second = loss(start + scores.reshape(labels.shape), labels)
            return first.ravel(), second.ravel()

        def judge(scores: Floats, _: lightgbm.Dataset) -> tuple[str, float, bool]:
            return "loss", loss(validation_start + scores.reshape(validation_start.shape), validation[1])[0], False

        rows = lightgbm.Dataset(_rows(features), labels.ravel())
        trees = lightgbm.train(
            {**TREES, "objective": derivatives, "seed": seed},
            rows,
            rounds,
            valid_sets=[rows.create_valid(_rows(validation[0]), validation[1].ravel())],
            feval=judge,
            callbacks=[lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        return cls(linear.weights, linear.bias, trees)

    @classmethod
    def fit_linear(cls, training: Labelled, prior: Floats | float = 0.0) -> Scorer:
        """The weights are drawn toward `prior`."""
        features, labels = training
        rows, loss = _rows(features).astype(np.float32), _loss_for(labels)
        if not len(rows):
            return cls(np.zeros(rows.shape[1], np.float32), 0.0)
        centre, spread = rows.mean(0), rows.std(0) + np.float32(0.01)
        rows -= centre
        rows /= spread

        def objective(parameters: Floats) -> tuple[float, Floats]:
            weights, bias = parameters[:-1], parameters[-1]
            value, first, _ = loss((rows @ weights.astype(np.float32) + bias).reshape(labels.shape), labels)
            away = weights - prior * spread
            gradient = np.append(first.ravel().astype(np.float32) @ rows + SHRINKAGE * away, first.sum() + bias / 10)
            return value + SHRINKAGE * away @ away / 2 + bias**2 / 20, gradient

        start, options = np.zeros(rows.shape[1] + 1), {"maxiter": LINEAR_STEPS}
        fitted = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
        weights = (fitted[:-1] / spread).astype(np.float32)
        return cls(weights, float(fitted[-1] - centre @ weights))

    def save(self, path: Path) -> None:
        trees = self.trees.model_to_string() if self.trees else None
        path.write_text(json.dumps({"weights": self.weights.tolist(), "bias": self.bias, "trees": trees}), "utf-8")

    @classmethod
    def load(cls, path: Path) -> Scorer:
        stored = json.loads(path.read_bytes())
        trees = lightgbm.Booster(model_str=stored["trees"]) if stored["trees"] else None
        return cls(np.array(stored["weights"], np.float32), stored["bias"], trees)


def _rows(features: Floats) -> Floats:
    return features.reshape(-1, features.shape[-1])
