"""Message passing over plain edge lists. The tests hold these layers equal to DGL's."""

from __future__ import annotations

import torch
from torch import Tensor, nn


def group_softmax(scores: Tensor, groups: Tensor, count: int) -> Tensor:
    """Softmax of (items, heads) within each of `count` groups; `groups` is (items,)."""
    scores = scores.float()  # Under mixed precision too, sums are kept in full precision.
    empty = scores.new_zeros(count, scores.shape[1])
    highest = empty.scatter_reduce(0, groups[:, None].expand_as(scores), scores.detach(), "amax", include_self=False)
    weights = (scores - highest.index_select(0, groups)).exp()
    return weights / empty.index_add(0, groups, weights).index_select(0, groups)


def _attend(scores: Tensor, values: Tensor, source: Tensor, target: Tensor) -> Tensor:
    """Scores (edges, heads) and values (nodes, heads, width) give (nodes, heads * width)."""
    messages = group_softmax(scores, target, len(values))[..., None] * values.index_select(0, source)
    return messages.new_zeros(values.shape).index_add(0, target, messages).flatten(1)


class GraphAttention(nn.Module):
    """A GAT layer, from (nodes, inputs) to (nodes, heads * width)."""

    def __init__(self, inputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.project = nn.Linear(inputs, heads * width, bias=False)
        self.source_weights = nn.Parameter(torch.randn(heads, width) / width**0.5)
        self.target_weights = nn.Parameter(torch.randn(heads, width) / width**0.5)

    def forward(self, states: Tensor, source: Tensor, target: Tensor) -> Tensor:
        values = self.project(states).unflatten(1, self.source_weights.shape)
        sent = (values * self.source_weights).sum(-1).index_select(0, source)
        received = (values * self.target_weights).sum(-1).index_select(0, target)
        return _attend(nn.functional.leaky_relu(sent + received, 0.2), values, source, target)


class DotAttention(nn.Module):
    """Scaled dot-product attention along edges, from (nodes, inputs) to (nodes, heads * width)."""

    def __init__(self, inputs: int, width: int, heads: int) -> None:
        super().__init__()
        self.shape = (3, heads, width)
        self.project = nn.Linear(inputs, 3 * heads * width, bias=False)

    def forward(self, states: Tensor, source: Tensor, target: Tensor) -> Tensor:
        queries, keys, values = self.project(states).unflatten(1, self.shape).unbind(1)
        scores = (queries.index_select(0, target) * keys.index_select(0, source)).sum(-1) / keys.shape[-1] ** 0.5
        return _attend(scores, values, source, target)


class GraphConvolution(nn.Module):
    """A GCN layer, which keeps the shape. Each edge is scaled by the degrees of its two ends."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width)

    def forward(self, states: Tensor, source: Tensor, target: Tensor) -> Tensor:
        sent, received = (_degrees(ends, len(states)).rsqrt() for ends in (source, target))
        return self.project(_summed(states * sent, source, target) * received)


class GraphSage(nn.Module):
    """A GraphSAGE layer with the mean aggregator, which keeps the shape."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own, self.neighbours = nn.Linear(width, width), nn.Linear(width, width, bias=False)

    def forward(self, states: Tensor, source: Tensor, target: Tensor) -> Tensor:
        return self.own(states) + self.neighbours(_summed(states, source, target) / _degrees(target, len(states)))


def _degrees(ends: Tensor, nodes: int) -> Tensor:
    return ends.bincount(minlength=nodes).clamp(min=1).float()[:, None]


def _summed(states: Tensor, source: Tensor, target: Tensor) -> Tensor:
    return torch.zeros_like(states).index_add(0, target, states.index_select(0, source))


class GraphLayer(nn.Module):
    """Messages with a residual connection; a GraphTransformer layer adds a feed-forward block. Keeps the shape."""

    HEADS = 4

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        if attention := {"gat": GraphAttention, "transformer": DotAttention}.get(kind):
            self.messages = attention(width, width // self.HEADS, self.HEADS)
        else:
            self.messages = {"gcn": GraphConvolution, "sage": GraphSage}[kind](width)
        self.norm = nn.LayerNorm(width)
        block = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.feed_forward = block if kind == "transformer" else None

    def forward(self, states: Tensor, source: Tensor, target: Tensor) -> Tensor:
        states = self.norm(states + self.messages(states, source, target))
        return states + self.feed_forward(states) if self.feed_forward else nn.functional.elu(states)
