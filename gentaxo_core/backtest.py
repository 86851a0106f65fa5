"""Judge a run against concepts that are known to be missing: a random hold-out, or what a later release added."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gentaxo_core.completion.records import State
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.names import name_key
from gentaxo_core.ragged import Flags, Floats, Ints
from gentaxo_core.taxonomy import Concept, Taxonomy

BINS = 10


@dataclass(frozen=True)
class Missing:
    """A concept whose `parents`, like its `children`, are the ids of its nearest existing relatives."""

    concept: Concept
    children: tuple[str, ...]
    parent_names: tuple[str, ...]
    """Those of its own parents, which may be missing too."""


def hold_out(whole: Hierarchy, share: float, seed: int) -> tuple[Taxonomy, list[Missing]]:
    """Remove a random share of the concepts that have a parent."""
    placed = np.flatnonzero(whole.up.lengths)
    held = np.random.default_rng(seed).choice(placed, max(1, round(share * len(placed))), replace=False).tolist()
    reduced = whole.without(held)
    kept = (replace(whole.concepts[node], parents=_ids(whole, reduced.parents[node])) for node in reduced.members)
    return Taxonomy(tuple(kept)), _missing(whole, set(held))


def added_by(later: Hierarchy, earlier: Hierarchy) -> list[Missing]:
    """Ids must be stable between the releases."""
    return _missing(later, {node for key, node in later.numbers.items() if key not in earlier.numbers})


def _ids(hierarchy: Hierarchy, nodes: Iterable[int]) -> tuple[str, ...]:
    return tuple(hierarchy.concepts[node].id for node in nodes)


def _missing(whole: Hierarchy, absent: set[int]) -> list[Missing]:
    positions = {node: whole.position(node, absent) for node in sorted(absent)}
    return [
        Missing(
            replace(whole.concepts[node], parents=_ids(whole, position.parents), synonyms=()),
            _ids(whole, position.children),
            tuple(whole.names[parent] for parent in whole.parents[node]),
        )
        for node, position in positions.items()
        if position.parents
    ]


def judge_proposals(start: Hierarchy, state: State, missing: Sequence[Missing]) -> tuple[Floats, Flags]:
    """The proposals' confidences, highest first, and which name a missing concept under a true first parent."""
    grown, unclaimed = state.grown(start), defaultdict(list)
    for truth in missing:
        unclaimed[name_key(truth.concept.name)].append(truth)
    ranked, right = sorted(enumerate(state.inserted, len(start)), key=lambda pair: -pair[1].confidence), []
    for node, finding in ranked:
        parent = anchor = grown.parents[node][0]
        while anchor >= len(start):
            anchor = grown.parents[anchor][0]
        namesakes = unclaimed[name_key(finding.candidate.name)]
        fitting = [
            truth
            for truth in namesakes
            if start.concepts[anchor].id in truth.concept.parents
            or (parent != anchor and name_key(grown.names[parent]) in map(name_key, truth.parent_names))
        ]
        right.append(bool(fitting))
        if fitting:
            namesakes.remove(fitting[0])
    return np.array([finding.confidence for _, finding in ranked]), np.array(right, bool)


def reliability(confidences: Floats, right: Flags) -> tuple[Floats, Floats, Ints]:
    """For each tenth of confidence that has proposals: their mean confidence, their share right, and their count."""
    bins = np.minimum(confidences * BINS, BINS - 1).astype(int)
    promised, kept, counts = (np.bincount(bins, weights) for weights in (confidences, right, np.ones(len(bins))))
    used = counts > 0
    return promised[used] / counts[used], kept[used] / counts[used], counts[used].astype(np.int64)


def completion_figures(confidences: Floats, right: Flags, missing: int) -> dict[str, float]:
    figures = {"proposals": len(right), "recall": right.sum() / missing, "f1": 2 * right.sum() / (len(right) + missing)}
    if len(right):
        promised, kept, counts = reliability(confidences, right)
        figures |= {"precision": right.mean(), "precision_first_100": right[:100].mean()}
        figures["calibration_error"] = np.abs(promised - kept) @ counts / len(right)
    return {name: float(value) for name, value in figures.items()}


def placing_figures(answers: Sequence[Sequence[tuple[str, str]]], missing: Sequence[Missing]) -> dict[str, float]:
    """`answers` are each concept's (parent id, child id or "") pairs, best first."""

    def rank(flags: Iterable[bool]) -> float:
        return next((place for place, flag in enumerate(flags, start=1) if flag), np.inf)

    pairs, parents = [], []
    for answer, truth in zip(answers, missing, strict=True):
        pairs.append(rank(p in truth.concept.parents and c in (truth.children or ("",)) for p, c in answer))
        parents.append(rank(p in truth.concept.parents for p in dict.fromkeys(parent for parent, _ in answer)))
    figures: dict[str, float] = {}
    for prefix, ranks in (("", np.array(pairs)), ("parent_", np.array(parents))):
        figures |= {f"{prefix}hit{top}": float(np.mean(ranks <= top)) for top in (1, 5, 10)}
        figures[f"{prefix}mrr"] = float(np.mean(1 / ranks))
    return figures


def names_by_position(start: Hierarchy, missing: Sequence[Missing]) -> dict[Position, list[str]]:
    names = defaultdict(list)
    for truth in missing:
        sides = (tuple(start.numbers[key] for key in ids) for ids in (truth.concept.parents, truth.children))
        names[Position(*sides)].append(truth.concept.name)
    return dict(names)


def naming_figures(answers: Iterable[Sequence[tuple[str, float]]], truths: Iterable[list[str]]) -> dict[str, float]:
    """Where k concepts share a position, each of its first k answers counts as the first."""
    ranks = []
    for answer, names in zip(answers, truths, strict=True):
        places = {name_key(name): place for place, (name, _) in enumerate(answer)}
        ranks += [places.get(name_key(name), np.inf) + 2 - len(names) for name in names]
    return {f"name_hit{top}": float(np.mean(np.array(ranks) <= top)) for top in (1, 10)}
