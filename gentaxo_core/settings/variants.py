"""The variants that the GenTaxo paper studies, each one factor away from the user's settings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gentaxo_core.settings import Settings

PUBLISHED = {"candidates.max_analogies": 0, "relevance.enabled": False}
GENTAXO_ALONE = {"candidates.generation": True, "candidates.extraction": False} | PUBLISHED
METHODS: dict[str, dict[str, Any]] = {
    "TaxoExpan alone": {"placer.method": "taxoexpan", "candidates.generation": False} | PUBLISHED,
    "GenTaxo alone": GENTAXO_ALONE,
    "GenTaxo++": {"placer.method": "taxoexpan", "candidates.generation": True} | PUBLISHED,
    "GenTaxo++ with our additions": {"placer.method": "reranker", "candidates.generation": True},
}
FACTORS: dict[str, dict[str, list[Any]]] = {
    "sentences": {
        "encoder.kind": ["gru", "transformer", "bert"],
        "pretraining.enabled": [True, False],
        "contexts.sentences": ["one-hop", "siblings", "two-hops", "three-hops"],
    },
    "graphs": {
        "generator.graph_layer": ["gat", "gcn", "sage", "transformer"],
        "contexts.directed": [True, False],
        "contexts.hops": [1, 2, 3],
    },
    "fusion": {"generator.fusion": ["sentences", "graphs", "mean", "max", "attention", "concatenation"]},
    "negatives": {"contexts.r_neg": [0.0, 0.05, 0.15, 0.3]},
}
STUDIES = ("methods", *FACTORS)
"""The paper's Tables 3 to 6 and Figure 4, in that order."""


@dataclass(frozen=True)
class Variant:
    study: str
    name: str
    changes: dict[str, Any]

    def applied_to(self, settings: Settings) -> Settings:
        values = settings.model_dump()
        for key, value in self.changes.items():
            section, field = key.split(".")
            values[section][field] = value
        return Settings.model_validate(values)


def variants_of(study: str, missing: int) -> Iterator[Variant]:
    """GenTaxo alone proposes as many concepts as are `missing`: on a small taxonomy, a cut-off would leave none."""
    alone = GENTAXO_ALONE | {"loop.min_confidence": 0.0, "loop.max_proposals": missing, "loop.max_iter": 1}
    if study == "methods":
        for name, changes in METHODS.items():
            yield Variant(study, name, alone if changes is GENTAXO_ALONE else changes)
    for key, values in FACTORS.get(study, {}).items():
        yield from (Variant(study, f"{key} = {str(value).lower()}", alone | {key: value}) for value in values)
