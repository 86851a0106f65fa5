"""A survey's names, with where the placer would put each, ready to be offered to any position."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from gentaxo_core.completion.records import Assessment
from gentaxo_core.names import variant_key
from gentaxo_core.ragged import Floats, Ints

FACTS = 9
MOST_CHILDREN = 16


@dataclass(frozen=True)
class Stock:
    """The arrays have one more row, for a name that is not in stock."""

    names: list[str]
    keys: list[str]
    vectors: Floats
    """(names, width)"""
    facts: Floats
    """(names + 1, FACTS); the first is the judge's score"""
    parents: Ints
    """(names + 1, likeliest parents)"""
    chances: Floats
    children: Ints
    """(names + 1, MOST_CHILDREN): those that the placer would move under each, filled with -1"""

    @classmethod
    def of(cls, assessments: Sequence[Assessment], scores: Floats, vectors: Floats) -> Stock:
        width = max((len(assessment.parents) for assessment in assessments), default=1)
        placed = np.array([*(assessment.parents for assessment in assessments), [(-1, 0)] * width])
        facts = np.zeros((len(assessments) + 1, FACTS), np.float32)
        facts[-1, 0] = min(scores, default=0)
        children = np.full((len(facts), MOST_CHILDREN), -1)
        for row, (assessment, score) in enumerate(zip(assessments, scores, strict=True)):
            generation = assessment.candidate.generation
            generated = np.log1p(1000 * generation.total) if generation else 0
            seen = np.log1p(assessment.documents), assessment.verbatim
            like = assessment.candidate.analogy
            modelled = (np.log1p(1000 * like.total), like.is_part) if like else (0, 0)
            placing = assessment.parents[0][1], bool(assessment.position.children)
            facts[row] = score, 1, *seen, generated, *modelled, *placing
            moved = assessment.position.children[:MOST_CHILDREN]
            children[row, : len(moved)] = moved
        names = [assessment.candidate.name for assessment in assessments]
        parents, chances = placed[..., 0].astype(int), placed[..., 1].astype(np.float32)
        return cls(names, list(map(variant_key, names)), vectors.astype(np.float16), facts, parents, chances, children)

    @cached_property
    def rows(self) -> dict[str, int]:
        """By `variant_key`."""
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def _table(self) -> sparse.csc_array:
        rows = np.arange(len(self.names)).repeat(self.parents.shape[1])
        shape = len(self.names), self.parents.max() + 2
        return sparse.csc_array((self.chances[:-1].ravel(), (rows, self.parents[:-1].ravel())), shape)

    def chances_under(self, parents: Sequence[int]) -> Floats:
        """(names,): the summed chances of those parents."""
        return self._table[:, np.minimum(parents, self._table.shape[1] - 1).astype(int)].sum(1)

    def placed_under(self, parents: Sequence[int], rows: Ints) -> Floats:
        """(rows, likeliest parents): the chances of those that are among `parents`."""
        return self.chances[rows] * np.isin(self.parents[rows], parents)

    def placed_over(self, children: Sequence[int], rows: Ints) -> list[np.ndarray]:
        """The share of each name's children among these, the share of these among its own, and if it has others."""
        own, shared = (self.children[rows] >= 0).sum(1), np.isin(self.children[rows], children).sum(1)
        return [shared / np.maximum(1, own), shared / max(1, len(children)), own > shared]

    def save(self, folder: Path) -> None:
        (folder / "stock.json").write_text(json.dumps([self.names, self.keys]), encoding="utf-8")
        arrays = {name: getattr(self, name) for name in ("vectors", "facts", "parents", "chances", "children")}
        save_file(arrays, folder / "stock.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Stock:
        names, keys = json.loads((folder / "stock.json").read_bytes())
        return cls(names, keys, **load_file(folder / "stock.safetensors"))
