"""The default model of relevance: several opinions about a term, weighed by a model that learns whom to trust.

The opinions are linear models of the term's vector and of its words, and the votes of the core terms that it is linked
to. A core term gets them just as a new term would: from models that never saw it, and without its own description.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import add

import lightgbm
import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from gentaxo_core.models.training import batches
from gentaxo_core.placing.scene import best
from gentaxo_core.ragged import Floats, Ints
from gentaxo_core.relevance.core import UNLABELLED, Core
from gentaxo_core.relevance.index import Hits, Index, words_of
from gentaxo_core.scorer import REPEATABLE

BUCKETS = 1 << 17
PARTS = 5
NEIGHBOURS = 30
TREES = {
    "objective": "cross_entropy",
    "learning_rate": 0.03,
    "num_leaves": 4,
    "num_iterations": 300,
    "extra_trees": True,
    "feature_fraction": 0.4,
}
Weights = dict[str, np.ndarray]


def _counted(texts: Sequence[str], pairs: bool) -> sparse.csr_array:
    rows = ([*words, *map(" ".join, pairwise(words))] if pairs else words for words in map(words_of, texts))
    hasher = FeatureHasher(BUCKETS, input_type="string", dtype=np.float32, alternate_sign=False)
    counts = sparse.csr_array(hasher.transform([*rows, []]))[:-1]
    counts.data = 1 + np.log(counts.data)
    return counts


def _fit(features: Floats | sparse.csr_array, targets: Floats, strength: float) -> Floats:
    """The weights and then the bias of a logistic regression. Targets lie between 0 and 1."""
    rows = np.concatenate([np.flatnonzero(targets > 0.01), np.flatnonzero(targets < 0.99)])
    positive = np.arange(len(rows)) < (targets > 0.01).sum()
    if positive.all() or not positive.any():
        return np.zeros(features.shape[1] + 1, np.float32)
    shares = np.where(positive, targets[rows], 1 - targets[rows])
    used = np.unique(features.indices) if isinstance(features, sparse.csr_array) else np.arange(features.shape[1])
    model = LogisticRegression(alpha=1 / strength, max_iter=300, tol=3e-4).fit(
        features[rows][:, used], positive, shares
    )
    weights = np.zeros(features.shape[1] + 1, np.float32)
    weights[used], weights[-1] = model.coef_[0], model.intercept_[0]
    return weights


def _apply(weights: Floats, features: Floats | sparse.csr_array) -> Floats:
    return features @ weights[:-1] + weights[-1]


@dataclass
class Stacked:
    core: Core
    vectors: Floats
    """(core terms, width)"""
    weights: Weights

    def __post_init__(self) -> None:
        self._index = Index(self.core.terms, self._texts())

    def _texts(self) -> list[str]:
        return [f"{term}. {text}" for term, text in zip(self.core.terms, self.core.descriptions, strict=True)]

    def _words(self, texts: Sequence[str], pairs: bool = True) -> sparse.csr_array:
        return sparse.csr_array(normalize(_counted(texts, pairs) * self.weights["rarity"]))

    def fit(self, seed: int) -> None:
        count = len(self.core.terms)
        holders = np.bincount(_counted(self._texts(), True).indices, minlength=BUCKETS)
        self.weights["rarity"] = (np.log(1 + count / (1 + holders)) * (holders > 1)).astype(np.float32)
        names, texts = self._words(self.core.terms), self._words(self._texts())
        links, parts = (
            self._links(self.core.terms, self.vectors, True),
            np.random.default_rng(seed).permutation(count) % PARTS,
        )
        opinions, targets = [], []
        for level, labels in enumerate(self.core.labels):
            target = (
                _spread(labels, texts, self.vectors, links, parts)
                if UNLABELLED in labels
                else labels.astype(np.float32)
            )
            # Each is (what it learns from, what it is asked about, how closely it fits).
            models = {
                "vector": (self.vectors, self.vectors, 3.0),
                "name": (names, names, 10.0),
                "text": (texts, names, 10.0),
            }
            unseen = np.zeros((len(models) + 1, count), np.float32)
            for row, (name, (learned, asked, strength)) in enumerate(models.items()):
                fitted = [_fit(learned[parts != part], target[parts != part], strength) for part in range(PARTS)]
                self.weights[f"{level}.{name}"] = np.mean(fitted, axis=0)
                for part, weights in enumerate(fitted):
                    unseen[row, parts == part] = _apply(weights, asked[parts == part])
                    if name == "text":
                        unseen[-1, parts == part] = _apply(weights, texts[parts == part])
            self.weights[f"{level}.votes"] = np.array([target, expit(unseen[-1])], np.float32)
            opinions += [unseen[:-1].T, _votes(links, self.weights[f"{level}.votes"])]
            targets.append(target)
        table, settings = np.hstack(opinions), TREES | REPEATABLE | {"seed": seed}
        for level, target in enumerate(targets):
            trust = self.weights[f"{level}.trust"] = _fit(table, target, 0.03)
            rows = lightgbm.Dataset(_with_support(table, links), target, init_score=_apply(trust, table))
            trees = lightgbm.train(settings, rows).model_to_string()
            self.weights[f"{level}.trees"] = np.frombuffer(trees.encode(), np.uint8)

    def __call__(self, terms: Sequence[str], vectors: Floats) -> Floats:
        """(terms, levels): the chance that each lies in each level's category."""
        names, links, levels = self._words(terms), self._links(terms, vectors, False), range(len(self.core.labels))
        opinions = []
        for level in levels:
            asked = {"vector": vectors, "name": names, "text": names}
            opinions.append(np.stack([_apply(self.weights[f"{level}.{name}"], x) for name, x in asked.items()], 1))
            opinions.append(_votes(links, self.weights[f"{level}.votes"]))
        table, scores = np.hstack(opinions), []
        for level in levels:
            trees = lightgbm.Booster(model_str=self.weights[f"{level}.trees"].tobytes().decode())
            correction = trees.predict(_with_support(table, links), raw_score=True)
            scores.append(_apply(self.weights[f"{level}.trust"], table) + correction)
        return expit(np.stack(scores, 1))

    def _links(self, terms: Sequence[str], vectors: Floats, are_core: bool) -> list[sparse.csr_array]:
        """Tables of (terms, core terms): by phrase, by words and by vector, each weighed sharply and evenly."""
        phrases, loose = self._index.search(terms, leave_out_own=are_core)
        count, near, likeness = len(self.vectors), [], []
        # Vectors have half precision, so these products are exact, and ties fall the same way in any batch.
        core = self.vectors.astype(np.float64)
        for rows in batches(np.arange(len(terms)), 1000):
            products = (vectors[rows] @ core.T).astype(np.float32)
            if are_core:
                products[products > 0.999] = -1
            near.append(best(products, NEIGHBOURS))
            likeness.append(np.take_along_axis(products, near[-1], 1))
        columns, values = np.concatenate(near), np.concatenate(likeness)
        offsets = np.arange(len(terms) + 1) * columns.shape[1]
        by_vector = [np.exp(sharpness * (values - base)) for sharpness, base in ((20, 0.75), (6, 0.7))]
        return [
            *(hits.table(weights, count) for hits in (phrases, loose) for weights in _hit_weights(hits)),
            *(sparse.csr_array((w.ravel(), columns.ravel(), offsets), (len(terms), count)) for w in by_vector),
        ]


def _with_support(opinions: Floats, links: list[sparse.csr_array]) -> Floats:
    """Beside how much each kind of link found, from which trees learn when its votes count."""
    return np.column_stack([opinions, *(table.sum(1) for table in links)])


def _hit_weights(hits: Hits) -> list[Floats]:
    highest = hits.found.reduce(np.maximum, hits.scores)[hits.found.owners]
    return [2 * (hits.scores / highest) ** 8, hits.scores / highest]


def _votes(links: list[sparse.csr_array], ballots: Floats) -> Floats:
    """(terms, links x ballots): the log-odds among the linked terms, drawn toward those of all the core."""
    shares = ballots.mean(1).clip(1e-3, 1 - 1e-3)
    votes = [(table @ ballots.T + shares) / (table.sum(1)[:, None] + 1) for table in links]
    return np.hstack([logit(vote.clip(0.01, 0.99)) - logit(shares) for vote in votes], dtype=np.float32)


def _spread(
    labels: Ints, texts: sparse.csr_array, vectors: Floats, links: list[sparse.csr_array], parts: Ints
) -> Floats:
    """From a few examples to a chance for each unlabelled term, by likeness to them and along the links.

    If the examples, each judged without itself, rank among the first tenth, then about a tenth is like them.
    """
    inside = np.flatnonzero(labels != 0)
    is_example = labels[inside] == 1
    graph = normalize(reduce(add, (normalize(table, "l1") for table in links))[inside][:, inside], "l1")
    graph = normalize(graph + graph.T, "l1")
    seeds = is_example.astype(np.float32)
    for _ in range(2):
        scores = np.zeros(len(inside))
        for features in (texts[inside], vectors[inside] - vectors[inside].mean(0)):
            own = (features * features).sum(1)
            total = features @ (features.T @ seeds) - own * seeds
            typical = (features @ features.sum(0) - own) / (len(inside) - 1)
            likeness = total / (seeds.sum() - seeds) - typical
            scores += likeness / (likeness.std() + 1e-9)
        scores = (scores + graph @ scores) / 2
        ranks = np.argsort(np.argsort(-scores)) / len(inside)
        share = np.clip(2 * np.median(ranks[is_example]), 2 * is_example.mean(), 0.5)
        chances = np.maximum(expit(-3 * np.log((ranks + 1e-4) / share)), is_example)
        seeds = (is_example / is_example.sum() + chances**2 / (chances**2).sum()).astype(np.float32)
    target = np.zeros(len(labels), np.float32)
    target[inside] = chances
    return target
