"""Compare two runs' models on concepts that neither was trained on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from flows.pipeline import Pipeline
from gentaxo_core.names import name_key
from gentaxo_core.placing.scene import anchors_of
from gentaxo_core.requests import position_of
from gentaxo_core.taxonomy import Concept
from tasks.stages.placing import load_descriptions

FEWEST, MOST = 10, 1000
RANKS = 10


@dataclass(frozen=True)
class Question:
    concept: Concept
    parents: list[str]
    children: list[str]


def questions(new: Pipeline, old: Pipeline) -> list[Question]:
    """Concepts of the new model's first fold that the old one lacked or held out too, under parents that both know."""
    fold, trained = new.held_out.folds[0], old.held_out.folds[0].reduced
    seen, both = set(map(name_key, trained.member_names)), {trained.concepts[node].id for node in trained.members}
    asked = []
    for node, position in zip(fold.held, fold.positions, strict=True):
        concept = fold.whole.concepts[node]
        sides = (
            [fold.whole.concepts[relative].id for relative in side] for side in (position.parents, position.children)
        )
        parents, children = ([key for key in side if key in both] for side in sides)
        if parents and concept.id not in both and name_key(concept.name) not in seen:
            asked.append(Question(Concept("", concept.name, definition=concept.definition), parents, children))
    return asked[:: 1 + len(asked) // MOST]


def score(pipeline: Pipeline, asked: list[Question], with_naming: bool) -> float:
    """The mean reciprocal rank of a true parent given the name, and of the true name given the position."""
    hierarchy, placing = pipeline.held_out.folds[0].reduced, pipeline.placing
    assessor, known = placing.assessor(pipeline.job.store, pipeline.vectors), load_descriptions(placing.described)
    anchors = anchors_of(hierarchy, known, assessor.taxoexpans[:1])  # The others have seen the first fold.
    queries = assessor.describe([question.concept for question in asked])
    placed = replace(assessor.placer, child_picker=None).place(hierarchy, known, anchors, queries, RANKS)
    hits = [
        [hierarchy.concepts[p].id in q.parents for p in found.parents] for q, found in zip(asked, placed, strict=True)
    ]
    if with_naming:
        decoded = pipeline.naming.decoded(hierarchy, [position_of(hierarchy, q.parents, q.children) for q in asked])
        for question, named in zip(asked, decoded, strict=True):
            hits.append([name_key(name) == name_key(question.concept.name) for name, _ in named[:RANKS]])
    return float(np.mean([1 / (1 + row.index(True)) if any(row) else 0 for row in hits]))
