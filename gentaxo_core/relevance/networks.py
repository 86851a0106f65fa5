"""CFL and HiCFL (Huang et al., 2021): graph convolutions over the core-anchored graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from gentaxo_core.graphs import Anchored
from gentaxo_core.models.training import seeded
from gentaxo_core.progress import progress
from gentaxo_core.ragged import Floats, Ragged
from gentaxo_core.relevance.core import UNLABELLED, Core
from gentaxo_core.relevance.index import Index
from gentaxo_core.settings.relevance import RelevanceSettings

WIDTH, DROPOUT, LEARNING_RATE = 256, 0.5, 0.01


def _settling() -> nn.Sequential:
    return nn.Sequential(nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Dropout(DROPOUT))


def _block(inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, WIDTH), *_settling())


class Network(nn.Module):
    """With no `levels` it is CFL, whose second convolution gives the classes."""

    def __init__(self, inputs: int, levels: int) -> None:
        super().__init__()
        self.first, self.second = _block(inputs), nn.Linear(WIDTH, WIDTH if levels else 2)
        if levels:
            self.settle, self.head = _settling(), nn.Linear(WIDTH, 2)
        self.chain = nn.ModuleList(_block(WIDTH * (2 if level else 1)) for level in range(levels))
        self.local_heads = nn.ModuleList(nn.Sequential(_block(WIDTH), nn.Linear(WIDTH, 2)) for _ in range(levels))

    def forward(self, graph: Anchored, gathered: Tensor) -> Tensor:
        """The first convolution's sums (nodes, inputs) give logits (1 + levels, nodes, 2): global, then local."""
        states = self.second(graph.convolve(self.first(gathered)))
        if not self.chain:
            return states[None]
        states, chained, local = self.settle(states), list[Tensor](), []
        for block, head in zip(self.chain, self.local_heads, strict=True):
            chained.append(block(torch.cat([*chained[-1:], states], dim=1)))
            local.append(head(chained[-1]))
        return torch.stack([self.head(chained[-1]), *local])


@dataclass
class CoreFringe:
    core: Core
    vectors: Floats
    """(core terms, width)"""
    weights: dict[str, np.ndarray]
    settings: RelevanceSettings

    def __post_init__(self) -> None:
        self._index = Index(self.core.terms, self.core.descriptions)
        self._core_links = self._links(self.core.terms)

    def _network(self) -> Network:
        return Network(self.vectors.shape[1], len(self.core.labels) if self.settings.method == "hicfl" else 0)

    def _links(self, terms: Sequence[str]) -> Ragged:
        """Each term's first distinct hits other than itself: as a phrase, and then by relevance."""
        phrases, loose = (np.split(h.found.values, h.found.offsets[1:-1]) for h in self._index.search(terms, True))
        both = zip(phrases, loose, strict=True)
        return Ragged.of([list(dict.fromkeys([*first, *then]))[: self.settings.links] for first, then in both])

    def _gather(self, graph: Anchored, vectors: Floats) -> Tensor:
        """Standardised first, or what all terms share would mostly tell a node's degree."""
        return graph.convolve(torch.from_numpy((vectors - self.vectors.mean(0)) / self.vectors.std(0).mean()))

    def fit(self, seed: int) -> None:
        graph, labels = Anchored(self._core_links, Ragged.of([])), torch.from_numpy(self.core.labels)
        gathered = self._gather(graph, self.vectors)
        with seeded(seed):
            network = self._network()
            optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
            for _ in progress(range(self.settings.epochs), "Learning relevance"):
                heads = zip(network(graph, gathered), [labels[-1], *labels], strict=False)
                loss = torch.stack(
                    [nn.functional.cross_entropy(*head, ignore_index=UNLABELLED) for head in heads]
                ).sum()
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
        self.weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}

    @torch.no_grad()
    def __call__(self, terms: Sequence[str], vectors: Floats) -> Floats:
        """(terms, 1). They join the graph as fringe terms that only listen, so no score depends on another."""
        network, graph = self._network().eval(), Anchored(self._core_links, self._links(terms))
        network.load_state_dict({name: torch.tensor(array) for name, array in self.weights.items()})
        gathered = self._gather(graph, np.concatenate([self.vectors, vectors]))
        overall, *local = network(graph, gathered)[:, len(self.vectors) :].softmax(-1)[..., 1].numpy()
        alpha = self.settings.alpha if local else 1.0
        return (alpha * overall + (1 - alpha) * np.prod(local, axis=0))[:, None]
