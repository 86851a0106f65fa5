"""Train the placer on concepts that are held out, and so are missing just as at run time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from gentaxo_core.folds import Fold
from gentaxo_core.hierarchy import Position
from gentaxo_core.models.taxoexpan import TaxoExpan
from gentaxo_core.placing.children import LEAF, child_options
from gentaxo_core.placing.descriptions import Descriptions
from gentaxo_core.placing.network import RankingNetwork
from gentaxo_core.placing.placer import Placer, shortlist
from gentaxo_core.placing.rankers import Ranking, rank_by_taxoexpan, retrieve
from gentaxo_core.placing.regions import Region, regions
from gentaxo_core.placing.scene import Compared, Scene, anchors_of, useful_comparisons
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Flags, Floats, Ints
from gentaxo_core.scorer import Labelled, Rows, Scorer
from gentaxo_core.settings.completion import PlacerSettings

CALIBRATED_RANKS = 3
UNDEFINED_SHARE = 0.25
"""So many training queries lose their definitions, because extracted and generated names have none."""
Retrieved = tuple[Floats, Flags, Flags]
"""The features, links and labels of a chunk of queries."""


def train_placer(
    folds: Sequence[Fold], taxoexpans: Sequence[TaxoExpan], known: Descriptions, settings: PlacerSettings, seed: int
) -> tuple[Placer, dict[str, float]]:
    """Each fold comes with a TaxoExpan that has not seen it. The first fold only stops, calibrates and measures."""
    reranks = settings.method == "reranker"
    comparisons = useful_comparisons(known) if reranks else []
    random = np.random.default_rng(seed)
    lists: tuple[list[Retrieved], list[Retrieved]] = [], []
    alone, children = Rows(), (Rows(), Rows())
    for number, (fold, taxoexpan) in enumerate(
        progress(list(zip(folds, taxoexpans, strict=True)), "Holding concepts out")
    ):
        anchors, is_first = anchors_of(fold.reduced, known, [taxoexpan]), number == 0
        queries, positions = _queries(known, fold, settings.examples, 0 if is_first else UNDEFINED_SHARE, random)
        for scene, compared, truths in _rehearse(
            regions(fold.reduced, known, anchors, comparisons, queries["text"]), queries, positions
        ):
            if is_first:
                ranking = rank_by_taxoexpan(scene, compared, settings.candidates)
                alone.add(ranking.scores, _are_parents(ranking.parents, truths))
            if reranks:
                candidates, features, links = retrieve(scene, compared, settings.candidates)
                labels = _are_parents(candidates, truths)
                kept = labels.any(1) | is_first
                lists[is_first].append((features[kept].astype(np.float16), links[kept], labels[kept]))
                if any(truth.parents for truth in truths):
                    children[is_first].add(*_child_rows(scene, compared, truths))

    scores, labels = alone.table()
    figures = {"taxoexpan_parent_hit1": float(labels[:, 0].mean())}
    reranker = child_picker = None
    if reranks:
        features, links, labels = map(np.concatenate, zip(*lists[False], strict=True))
        reranker = RankingNetwork.trained(features, links, labels, seed)
        child_picker = Scorer.fit(children[False].table(), children[True].table(), settings.rounds, seed)
        scores = np.concatenate([reranker.scores(features, links) for features, links, _ in lists[True]])
        labels = np.concatenate([labels for _, _, labels in lists[True]])
    columns, beliefs = shortlist(Ranking(np.zeros_like(labels, int), scores, scores[..., None]), 5)
    right = np.take_along_axis(labels, columns, 1)
    calibrating = np.concatenate(beliefs[:, :CALIBRATED_RANKS]), right[:, :CALIBRATED_RANKS].ravel()
    calibration = Scorer.fit_linear(calibrating, prior=np.eye(beliefs.shape[-1])[0])  # The ranker's own odds.
    hits = {"retrieval_recall": labels, "parent_hit1": right[:, :1], "parent_hit5": right}
    figures |= {name: float(flags.any(1).mean()) for name, flags in hits.items()}
    return Placer(comparisons, settings.candidates, calibration, reranker, child_picker), figures


def _queries(
    known: Descriptions, fold: Fold, most: int, undefined_share: float, random: np.random.Generator
) -> tuple[Descriptions, list[Position]]:
    rows = random.permutation(len(fold.held))[:most]
    held, undefined = np.array(fold.held)[rows], np.arange(len(rows)) >= (1 - undefined_share) * len(rows)
    queries = known.take(held[~undefined]) + known.take(held[undefined]).without_definitions()
    return queries, [fold.positions[row] for row in rows]


def _rehearse(
    parts: Iterable[Region], queries: Descriptions, positions: list[Position]
) -> Iterator[tuple[Scene, Compared, list[Position]]]:
    for region in parts:
        truths = (region.inside(positions[row]) for row in region.rows)
        for compared in region.scene.compare(queries.take(region.rows)):
            yield region.scene, compared, [next(truths) for _ in range(len(compared.queries))]


def _are_parents(candidates: Ints, truths: list[Position]) -> Flags:
    return np.array(
        [[node in truth.parents for node in row] for row, truth in zip(candidates.tolist(), truths, strict=True)]
    )


def _child_rows(scene: Scene, compared: Compared, truths: list[Position]) -> Labelled:
    asking, parents = np.array([(row, parent) for row, truth in enumerate(truths) for parent in truth.parents]).T
    options, features = child_options(scene, compared, asking, parents)
    pairs = zip(asking[options.owners].tolist(), options.values.tolist(), strict=True)
    labels = np.array([child in (truths[row].children or [LEAF]) for row, child in pairs])
    has_choice = options.lengths[options.owners] > 1
    return features[has_choice], labels[has_choice]
