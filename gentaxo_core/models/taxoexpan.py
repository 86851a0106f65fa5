"""TaxoExpan (Shen et al., WWW 2020): how well a query fits under an anchor, judged from the anchor's ego-net."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from gentaxo_core.folds import Fold
from gentaxo_core.hierarchy import reachable
from gentaxo_core.models.checkpoints import History
from gentaxo_core.models.inputs import ANCHOR, CHILD, PARENT
from gentaxo_core.models.layers import GraphAttention
from gentaxo_core.models.training import batches, device_of, fit
from gentaxo_core.ragged import Floats, Ints, Ragged
from gentaxo_core.settings.models import TaxoExpanSettings

ROLES = 3
ANCHORS_PER_BATCH = 1024


class TaxoExpan(nn.Module):
    def __init__(self, vector_width: int, settings: TaxoExpanSettings) -> None:
        super().__init__()
        self.scale = vector_width**0.5  # Brings unit vectors to components of about 1.
        self.most_children = settings.children
        self.roles = nn.ModuleList(nn.Embedding(ROLES, settings.role_width) for _ in range(2))
        self.first = GraphAttention(vector_width + settings.role_width, settings.width, settings.heads)
        self.second = GraphAttention(settings.width * settings.heads + settings.role_width, settings.output_width, 1)
        self.role_weights = nn.Parameter(torch.zeros(ROLES))
        self.match = nn.Linear(settings.output_width, vector_width, bias=False)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, nets: Ragged, vectors: Tensor) -> Tensor:
        """Ego-nets of (concept, role), anchor first, give (nets, vector width). A query's score is its dot product."""
        concepts, roles, owners, anchors = (
            torch.as_tensor(array, device=vectors.device)
            for array in (*nets.values.T, nets.owners, nets.offsets[nets.owners])
        )
        nodes = torch.arange(len(concepts), device=vectors.device)
        above, below = roles == PARENT, roles == CHILD
        edges = torch.cat([nodes[above], anchors[below], nodes]), torch.cat([anchors[above], nodes[below], nodes])
        states = torch.cat([vectors[concepts] * self.scale, self.roles[0](roles)], dim=1)
        states = nn.functional.leaky_relu(self.first(states, *edges))
        states = self.second(torch.cat([self.dropout(states), self.roles[1](roles)], dim=1), *edges)
        weights = nn.functional.softplus(self.role_weights).index_select(0, roles)[:, None]
        totals = weights.new_zeros(len(nets), 1).index_add(0, owners, weights)
        readout = states.new_zeros(len(nets), states.shape[1]).index_add(0, owners, weights * states) / totals
        return self.match(self.dropout(readout))

    @torch.no_grad()
    def anchors(self, nets: Ragged, vectors: Floats) -> Floats:
        """(concepts, vector width)"""
        self.eval()
        table = torch.as_tensor(vectors, device=device_of(self))
        parts = batches(np.arange(len(nets)), ANCHORS_PER_BATCH)
        return torch.cat([self(nets.take(rows), table) for rows in parts]).cpu().numpy()


def without_query(nets: Ragged, queries: Ints) -> Ragged:
    kept = (nets.values[:, 0] != queries[nets.owners]) | (nets.values[:, 1] == ANCHOR)
    return Ragged.grouped(nets.owners[kept], nets.values[kept], len(nets))


def train_taxoexpan(
    model: TaxoExpan, fold: Fold, nets: Ragged, vectors: Floats, settings: TaxoExpanSettings, seed: int
) -> History:
    """InfoNCE with each edge as a query and its true anchor.

    A batch shares one draw of anchors, so each ego-net is encoded once. A query's negatives are the first of those
    that are neither itself, its parents nor its descendants.
    """
    hierarchy = fold.reduced
    random, device = np.random.default_rng(seed), device_of(model)
    table, members = torch.as_tensor(vectors, device=device), np.array(hierarchy.members)
    queries, parents = hierarchy.up.owners, hierarchy.up.values
    barred_for = Ragged.of(
        [[node, *hierarchy.children[node], *reachable([node], hierarchy.parents)] for node in range(len(hierarchy))]
    )

    def loss_of(rows: Ints) -> Tensor:
        asked = queries[rows]
        drawn = random.choice(members, min(len(members), settings.negatives * 5 // 4 + 1), replace=False)
        barred = barred_for.take(drawn)
        allowed = ~barred.reduce(np.logical_or, asked[:, None] == barred.values)
        allowed &= allowed.cumsum(1) <= settings.negatives
        anchors = model(Ragged.joined([without_query(nets.take(parents[rows]), asked), nets.take(drawn)]), table)
        right = (table[asked] * anchors[: len(rows)]).sum(1, keepdim=True)
        wrong = (table[asked] @ anchors[len(rows) :].T).masked_fill(
            torch.as_tensor(~allowed, device=device), -torch.inf
        )
        return -torch.cat([right, wrong], dim=1).log_softmax(1)[:, 0].mean()

    sizes, description = np.zeros_like(queries), "Training TaxoExpan"
    return fit(model, loss_of, sizes, settings, seed=seed, description=description)
