"""A trained model of relevance, whatever its method. It scores terms that it has never seen."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from gentaxo_core.names import natural_order
from gentaxo_core.ragged import Floats
from gentaxo_core.relevance.core import Core
from gentaxo_core.relevance.networks import CoreFringe
from gentaxo_core.relevance.stacked import Stacked
from gentaxo_core.settings.models import VectorSettings
from gentaxo_core.settings.relevance import RelevanceSettings
from gentaxo_core.vectors import Vectors

DESCRIPTION, WEIGHTS, SCORES = "relevance.json", "relevance.safetensors", "scores.json"


def _method(
    core: Core, vectors: Floats, weights: dict[str, np.ndarray], settings: RelevanceSettings
) -> Stacked | CoreFringe:
    return (
        Stacked(core, vectors, weights)
        if settings.method == "stacked"
        else CoreFringe(core, vectors, weights, settings)
    )


class Relevance:
    def __init__(self, folder: Path, vectors: Vectors | None = None) -> None:
        """`vectors` may know the texts already. It must have the encoder that the model was trained with."""
        self._folder, self._stored = folder, json.loads((folder / DESCRIPTION).read_bytes())
        self._vectors = vectors or Vectors(VectorSettings(**self._stored["vectors"]))
        self._known: dict[str, float] = json.loads((folder / SCORES).read_bytes())

    @staticmethod
    def train(
        core: Core, vectors: Vectors, settings: RelevanceSettings, seed: int, folder: Path, terms: Sequence[str]
    ) -> None:
        """Store a model in `folder`, with its scores for these terms."""
        table = vectors(list(map(natural_order, core.terms)))
        model = _method(core, table, {}, settings)
        model.fit(seed)
        arrays: dict[str, np.ndarray] = model.weights | {
            "core.labels": core.labels,
            "core.vectors": table.astype(np.float16),
        }
        save_file(
            {name: np.ascontiguousarray(array).reshape(array.shape) for name, array in arrays.items()}, folder / WEIGHTS
        )
        described = {"settings": settings.model_dump(), "vectors": vectors.settings.model_dump()}
        (folder / DESCRIPTION).write_text(json.dumps(described | {"core": [core.terms, core.descriptions]}), "utf-8")
        (folder / SCORES).write_text(json.dumps(_scored(model, vectors, terms) if terms else {}), "utf-8")

    @cached_property
    def _model(self) -> Stacked | CoreFringe:
        weights, (terms, descriptions) = load_file(self._folder / WEIGHTS), self._stored["core"]
        core, table = Core(terms, descriptions, weights.pop("core.labels")), weights.pop("core.vectors")
        return _method(core, table.astype(np.float32), weights, RelevanceSettings(**self._stored["settings"]))

    def __call__(self, terms: Sequence[str]) -> list[float]:
        """The chance that each lies in the domain."""
        if new := sorted(set(terms).difference(self._known)):
            self._known |= _scored(self._model, self._vectors, new)
        return [self._known[term] for term in terms]


def _scored(model: Stacked | CoreFringe, vectors: Vectors, terms: Sequence[str]) -> dict[str, float]:
    return dict(zip(terms, model(terms, vectors(list(map(natural_order, terms))))[:, -1].tolist(), strict=True))
