"""The ways to fuse what the sentences and the subgraphs say about a position."""

from __future__ import annotations

import torch
from torch import Tensor, nn


class Fusion(nn.Module):
    def __init__(self, kind: str, sentence_width: int, graph_width: int) -> None:
        super().__init__()
        self.kind, pools = kind, kind in ("mean", "max", "attention")
        self.width = sentence_width if pools else sentence_width + graph_width
        self.widen = nn.Linear(graph_width, sentence_width) if pools else None
        self.importance = nn.Linear(sentence_width, 1) if kind == "attention" else None

    def forward(self, sentences: Tensor, graphs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The two states, (positions, their widths), with one left out if the kind says so; then the fused state."""
        sentences, graphs = sentences * (self.kind != "graphs"), graphs * (self.kind != "sentences")
        if self.widen is None:
            return sentences, graphs, torch.cat([sentences, graphs], dim=1)
        both = torch.stack([sentences, self.widen(graphs).to(sentences.dtype)])
        if self.importance:
            return sentences, graphs, (self.importance(both).tanh().softmax(0) * both).sum(0)
        return sentences, graphs, both.amax(0) if self.kind == "max" else both.mean(0)
