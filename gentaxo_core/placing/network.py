"""The network that ranks a query's candidate parents. Candidates that are parent and child inform each other."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from gentaxo_core.models.training import fit, load_weights, seeded
from gentaxo_core.ragged import Flags, Floats, Ints
from gentaxo_core.scorer import Scorer
from gentaxo_core.settings.models import Training

MEMBERS = 2
WIDTH = 48
ROUNDS = 2
LINEAR_EXAMPLES = 3000
SCHEDULE = Training(epochs=4, max_steps=10**6, batch_size=32, learning_rate=0.003)


class _Member(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.linear, self.embed = nn.Linear(features, 1, bias=False), nn.Linear(features, WIDTH)
        self.gates = nn.ModuleList(nn.Linear(WIDTH, 1, bias=False) for _ in range(ROUNDS))
        self.mixers = nn.ModuleList(nn.Linear(4 * WIDTH, WIDTH) for _ in range(ROUNDS))
        self.correction = nn.Linear(WIDTH, 1, bias=False)
        nn.init.zeros_(self.correction.weight)

    def forward(self, features: Tensor, links: Tensor) -> Tensor:
        """A candidate hears its parents, its children and the whole list, each as loudly as it is believed so far."""
        start, states = self.linear(features), self.embed(features).relu()
        for gate, mixer in zip(self.gates, self.mixers, strict=True):
            beliefs = (start + gate(states)).log_softmax(1)
            messages = (beliefs / 2).exp() * states
            overall = (beliefs.exp() * states).sum(1, keepdim=True).expand_as(states)
            states = states + mixer(torch.cat([states, links @ messages, links.mT @ messages, overall], -1)).relu()
        return (start + self.correction(states))[..., 0]


class RankingNetwork(nn.Module):
    centre: Tensor
    spread: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("spread", torch.ones(features))
        self.members = nn.ModuleList(_Member(features) for _ in range(MEMBERS))

    def forward(self, features: Floats, links: Flags) -> Tensor:
        """What `retrieve` gives becomes (members, queries, candidates)."""
        scaled, edges = (torch.from_numpy(features) - self.centre) / self.spread, torch.from_numpy(links).float()
        return torch.stack([member(scaled, edges) for member in self.members])

    @torch.inference_mode()
    def scores(self, features: Floats, links: Flags) -> Floats:
        """(queries, candidates), before their softmax."""
        return self(features, links).mean(0).numpy()

    @classmethod
    def trained(cls, features: Floats, links: Flags, labels: Flags, seed: int) -> RankingNetwork:
        """It starts as the best linear model, so the few steps that a small taxonomy gives leave it close to that."""
        sample = slice(None, None, 1 + len(labels) // LINEAR_EXAMPLES)
        rows = features[sample].astype(np.float32)
        weights = torch.from_numpy(Scorer.fit_linear((rows, labels[sample])).weights)

        def loss_of(batch: Ints) -> Tensor:
            scores = network(features[batch], links[batch])
            right = scores.masked_fill(torch.from_numpy(~labels[batch]), -torch.inf)
            return (scores.logsumexp(-1) - right.logsumexp(-1)).mean()

        with seeded(seed):
            network = cls(features.shape[-1])
        network.centre[:], network.spread[:] = torch.tensor(rows.mean((0, 1))), torch.tensor(rows.std((0, 1)) + 0.01)
        for member in network.members:
            member.get_parameter("linear.weight").data[0] = weights * network.spread
        fit(network, loss_of, np.zeros(len(labels), int), SCHEDULE, seed=seed, description="Training the reranker")
        return network

    @classmethod
    def load(cls, path: Path) -> RankingNetwork:
        return load_weights(cls(len(load_file(path)["centre"])), path)
