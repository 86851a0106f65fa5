"""A hierarchy prepared for placing: its concepts compared with queries, and the parents worth a closer look."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize

from gentaxo_core.graphs import ego_nets
from gentaxo_core.hierarchy import Hierarchy
from gentaxo_core.models.taxoexpan import TaxoExpan
from gentaxo_core.models.training import batches
from gentaxo_core.placing.descriptions import Descriptions
from gentaxo_core.placing.geometry import Geometry
from gentaxo_core.ragged import Floats, Ints

CELLS_PER_CHUNK = 2_500_000
MOST_PER_CHUNK = 256
NEIGHBOURS = 24
FLOOR = -15.0
PAIRS = {
    "name": ("name", "name"),
    "kin": ("kin", "kin"),
    "under_concept": ("raised", "kin"),
    "over_concept": ("kin", "raised"),
    "letters": ("letters", "letters"),
    "words": ("words", "words"),
    "holds_concept": ("bag", "shares"),
    "held_by_concept": ("shares", "bag"),
    "head": ("head", "head"),
    "modifier": ("modifier", "modifier"),
    "ending": ("ending", "ending"),
    "aliases": ("letters", "aliases"),
    "text": ("text", "text"),
    "text_to_name": ("text", "name"),
    "name_to_text": ("name", "text"),
    "definition": ("definition", "definition"),
    "defined_by_concept": ("lead", "shares"),
    "defines_concept": ("shares", "lead"),
    "context": ("context", "context"),
    "beside": ("beside", "beside"),
    "near_concept": ("near", "shares"),
    "concept_near": ("shares", "near"),
}
"""Each comparison is the product of a field of the query and a field of the concept."""
NEEDS = {
    "aliases": ["aliases"],
    "definition": ["text", "text_to_name", "name_to_text", "definition", "defined_by_concept", "defines_concept"],
    "context": ["context", "beside", "near_concept", "concept_near"],
}


def useful_comparisons(known: Descriptions) -> list[str]:
    """Those that this taxonomy can teach: some need synonyms, definitions or a corpus."""
    useless = {name for field, names in NEEDS.items() if not known[field].nnz for name in names}
    return [name for name in PAIRS if name not in useless]


def anchors_of(hierarchy: Hierarchy, known: Descriptions, taxoexpans: Sequence[TaxoExpan]) -> Floats:
    """(concepts, vector width): what the models, on average, look for in a child of each concept."""
    nets = ego_nets(hierarchy, taxoexpans[0].most_children)
    return np.mean([model.anchors(nets, known["text"]) for model in taxoexpans], axis=0)


def best(scores: Floats, count: int) -> Ints:
    """The columns of each row's highest scores, best first."""
    return torch.from_numpy(scores).topk(min(count, scores.shape[1]), dim=1).indices.numpy()


@dataclass(frozen=True)
class Compared:
    queries: Descriptions
    names: list[str]
    likeness: Floats
    """(comparisons, queries, concepts)"""

    def __getitem__(self, name: str) -> Floats:
        return self.likeness[self.names.index(name)]

    def at(self, queries: Ints, concepts: Ints) -> Floats:
        """(comparisons, ...) for those pairs."""
        return self.likeness.reshape(len(self.names), -1).take(queries * self.likeness.shape[2] + concepts, axis=1)


class Scene:
    def __init__(
        self, hierarchy: Hierarchy, known: Descriptions, anchors: Floats, comparisons: Sequence[str], geometry: Geometry
    ) -> None:
        self.hierarchy, self.comparisons, self._anchors = hierarchy, list(comparisons), anchors
        self._geometry = geometry
        self.known = known = self._shaped(known)
        fields = {name: known[name] for name in {PAIRS[comparison][1] for comparison in comparisons}}
        self._columns = {name: f.T.tocsr() if sparse.issparse(f) else f.T for name, f in fields.items()}
        self.chunk_size = min(MOST_PER_CHUNK, max(1, CELLS_PER_CHUNK // len(hierarchy)))
        self.absent = np.flatnonzero(~hierarchy.present)
        up = hierarchy.up
        self.to_parents = sparse.csr_array((np.ones(len(up.values), np.float32), up.values, up.offsets), (len(up),) * 2)
        self.symmetric = [name for name in comparisons if len(set(PAIRS[name])) == 1]

    @cached_property
    def _family_means(self) -> dict[str, Any]:
        """Each field's mean over each concept's children."""
        averaging = normalize(self.to_parents.T, "l1")
        return {field: averaging @ self.known[field] for field in {PAIRS[name][0] for name in self.comparisons}}

    @cached_property
    def usual_edge(self) -> Floats:
        """(comparisons, concepts): how each concept's children compare with it, on average."""
        pairs = (PAIRS[name] for name in self.comparisons)
        return np.array([(self._family_means[child] * self.known[parent]).sum(1) for child, parent in pairs])

    @cached_property
    def cohesion(self) -> Floats:
        """(symmetric comparisons, concepts): how alike each concept's children are."""
        means = (self._family_means[PAIRS[name][0]] for name in self.symmetric)
        return np.sqrt([(mean * mean).sum(1) for mean in means])

    def _shaped(self, described: Descriptions) -> Descriptions:
        return Descriptions(described.fields | self._geometry.fields(described["text"]))

    def compare(self, queries: Descriptions) -> Iterator[Compared]:
        """A chunk of queries at a time. The first comparison is TaxoExpan's log-probability.

        The chunks share their memory, so each is valid only until the next is asked for.
        """
        cells = (1 + len(self.comparisons)) * len(self.hierarchy)
        memory = np.empty(cells * min(self.chunk_size, len(queries)), np.float32)
        for rows in batches(np.arange(len(queries)), self.chunk_size):
            chunk = self._shaped(queries.take(rows))
            likeness = memory[: cells * len(chunk)].reshape(-1, len(chunk), len(self.hierarchy))
            matches = torch.from_numpy(chunk["text"]) @ torch.from_numpy(self._anchors).T
            matches[:, torch.from_numpy(self.absent)] = -torch.inf
            likeness[0] = (matches.log_softmax(1).clamp(min=FLOOR) - FLOOR).div(-FLOOR).numpy()
            for table, name in zip(likeness[1:], self.comparisons, strict=True):
                ours, theirs = chunk[PAIRS[name][0]], self._columns[PAIRS[name][1]]
                if sparse.issparse(ours):
                    (ours @ theirs).toarray(out=table)
                else:
                    torch.mm(torch.from_numpy(ours), torch.from_numpy(theirs), out=torch.from_numpy(table))
                table[:, self.absent] = 0
            yield Compared(chunk, ["taxoexpan", *self.comparisons], likeness)

    def votes(self, likeness: Floats, sharpness: float) -> list[sparse.csr_array]:
        """The nearest concepts' weights, then what those give their parents, grandparents and the level above."""
        nearest = best(likeness, NEIGHBOURS)
        values = np.take_along_axis(likeness, nearest, 1)
        weights = np.exp(sharpness * (values - values[:, :1])) * (values > 0)
        weights /= np.maximum(weights.sum(1, keepdims=True), 1)
        offsets = np.arange(len(nearest) + 1) * nearest.shape[1]
        levels = [sparse.csr_array((weights.ravel(), nearest.ravel(), offsets), likeness.shape)]
        for _ in range(3):
            levels.append(levels[-1] @ self.to_parents)
        return levels
