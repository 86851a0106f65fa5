"""Neighbour sampling, subgraphs and the relevance graph. This is the only module that uses DGL."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from types import ModuleType

import numpy as np
import torch

from gentaxo_core.errors import GenTaxoError
from gentaxo_core.hierarchy import Hierarchy, Position
from gentaxo_core.models.inputs import ANCHOR, CHILD, MASKED, PARENT, SIBLING, Contexts, Subgraphs
from gentaxo_core.ragged import Ints, Ragged, counting_up, rank_in_group
from gentaxo_core.settings.models import ContextSettings


def require_dgl() -> ModuleType:
    os.environ.setdefault("DGLBACKEND", "pytorch")
    try:
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # Escapes in its docstrings.
            import dgl
    except ImportError as error:
        raise GenTaxoError(
            "this command builds graphs with DGL, which runs on Linux and macOS. "
            "Install it from GenTaxo's source folder: pip install ./dgl_wheel"
        ) from error
    return dgl


class Neighbours:
    """At most `limit` of each concept's links. The sample depends on nothing but the links."""

    def __init__(self, links: Ragged, limit: int) -> None:
        dgl = require_dgl()
        ends = torch.from_numpy(links.values), torch.from_numpy(links.owners)
        graph = dgl.graph(ends, num_nodes=len(links))
        graph.edata["priority"] = _scramble(*ends)
        self._graph = dgl.sampling.select_topk(graph, limit, "priority") if len(links.values) else graph

    def of(self, nodes: Ints) -> Ragged:
        asked = torch.from_numpy(nodes)
        return Ragged.of_lengths(self._graph.in_degrees(asked).numpy(), self._graph.in_edges(asked)[0].numpy())


class Anchored:
    """The core-anchored graph: core terms, linked both ways, and then fringe terms, which only receive."""

    def __init__(self, core: Ragged, fringe: Ragged) -> None:
        self._dgl, everyone = require_dgl(), np.arange(len(core) + len(fringe))
        sources = np.concatenate([core.values, core.owners, fringe.values, everyone])
        targets = np.concatenate([core.owners, core.values, fringe.owners + len(core), everyone])
        self._graph = self._dgl.graph(tuple(torch.from_numpy(np.unique([sources, targets], axis=1))))
        self._scale = self._graph.in_degrees().float().rsqrt()[:, None]

    def convolve(self, states: torch.Tensor) -> torch.Tensor:
        """Sum (nodes, width) over each node and its neighbours, scaled by the degrees of both ends."""
        return self._dgl.ops.copy_u_sum(self._graph, states * self._scale) * self._scale


def _scramble(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    return ((first * 2_654_435_761 + second * 40_503) % 4_294_967_291).double()


def ego_nets(hierarchy: Hierarchy, children: int) -> Ragged:
    """For each concept, the (concept, role) of itself, its parents and a sample of its children."""
    nodes = np.arange(len(hierarchy))
    above, below = hierarchy.up, Neighbours(hierarchy.down, children).of(nodes)
    parts = [(nodes, nodes, ANCHOR), (above.owners, above.values, PARENT), (below.owners, below.values, CHILD)]
    return _tagged(parts, len(hierarchy))


def build_contexts(
    hierarchy: Hierarchy, positions: Sequence[Position], settings: ContextSettings, masked: Ints | None = None
) -> Contexts:
    """The relatives and subgraphs of each position. `masked` holds the concept that stands there, to be left out."""
    count, size = len(positions), len(hierarchy)
    masked = np.full(count, MASKED) if masked is None else masked
    all_children = Ragged.of([position.children for position in positions])
    parents = _first(Ragged.of([position.parents for position in positions]), settings.relatives)
    children = _first(all_children, settings.relatives)

    beside = Neighbours(hierarchy.down, 3 * settings.relatives).of(parents.values)
    owners = parents.owners[beside.owners]
    pairs = owners * size + beside.values
    taken = np.concatenate([links.owners * size + links.values for links in (all_children, parents)])
    kept = np.zeros(len(pairs), bool)
    kept[np.unique(pairs, return_index=True)[1]] = True
    kept &= (beside.values != masked[owners]) & ~np.isin(pairs, taken)
    # Parents take turns, so that a large family does not crowd out a small one.
    order = np.flatnonzero(kept)[np.argsort(counting_up(beside.lengths)[kept], kind="stable")]
    siblings = _first(Ragged.grouped(owners[order], beside.values[order], count), settings.relatives)

    above, below = Neighbours(hierarchy.up, settings.fan_out), Neighbours(hierarchy.down, settings.fan_out)
    if hops := {"two-hops": 2, "three-hops": 3}.get(settings.sentences):
        told_parents = _first(_reached(parents, above, hops, masked, size), 2 * settings.relatives)
        told_children = _first(_reached(children, below, hops, masked, size), 2 * settings.relatives)
    else:
        told_parents, told_children = parents, children
    relations = [(told_parents, PARENT), (told_children, CHILD), (siblings, SIBLING)]
    relations = relations[:2] if settings.sentences == "one-hop" else relations
    subgraphs = [_subgraphs(*side, settings.hops, masked, size) for side in ((parents, above), (children, below))]
    return Contexts(
        _tagged([(links.owners, links.values, relation) for links, relation in relations], count),
        *(subgraphs if settings.directed else map(_undirected, subgraphs)),
    )


def _reached(first_hop: Ragged, neighbours: Neighbours, hops: int, masked: Ints, size: int) -> Ragged:
    """The concepts of each position's subgraph, nearest first."""
    subgraphs = _subgraphs(first_hop, neighbours, hops, masked, size)
    sources = subgraphs.edges.values[:, 0] + subgraphs.nodes.offsets[subgraphs.edges.owners]
    firsts = np.sort(np.unique(sources, return_index=True)[1])
    return Ragged.grouped(subgraphs.edges.owners[firsts], subgraphs.nodes.values[sources[firsts]], len(first_hop))


def _undirected(subgraphs: Subgraphs) -> Subgraphs:
    edges = subgraphs.edges
    both = np.concatenate([edges.values, edges.values[:, ::-1]])
    return Subgraphs(subgraphs.nodes, Ragged.grouped(np.tile(edges.owners, 2), both, len(edges)))


def _first(links: Ragged, limit: int) -> Ragged:
    return Ragged.of_lengths(np.minimum(links.lengths, limit), links.values[counting_up(links.lengths) < limit])


def _tagged(parts: list[tuple[Ints, Ints, int]], rows: int) -> Ragged:
    values = [np.stack([nodes, np.full(len(nodes), tag)], axis=1) for _, nodes, tag in parts]
    return Ragged.grouped(np.concatenate([owners for owners, _, _ in parts]), np.concatenate(values), rows)


def _subgraphs(first_hop: Ragged, neighbours: Neighbours, hops: int, masked: Ints, size: int) -> Subgraphs:
    """Edges point toward the masked node. While they are collected, a node is its position and its concept in one."""
    stride = size + 1
    centres = np.arange(len(first_hop)) * stride
    sources, targets = [first_hop.owners * stride + first_hop.values + 1], [centres[first_hop.owners]]
    seen = centres
    for _ in range(hops - 1):
        frontier = np.setdiff1d(sources[-1], seen)
        seen = np.concatenate([seen, frontier])
        found = neighbours.of(frontier % stride - 1)
        inner = frontier[found.owners]
        allowed = found.values != masked[inner // stride]
        sources.append((inner // stride * stride + found.values + 1)[allowed])
        targets.append(inner[allowed])
    edges = np.stack([np.concatenate(sources), np.concatenate(targets)], axis=1)
    nodes = np.union1d(centres, edges[:, 0])
    local = rank_in_group(nodes // stride)[np.searchsorted(nodes, edges)]
    return Subgraphs(
        Ragged.grouped(nodes // stride, nodes % stride - 1, len(centres)),
        Ragged.grouped(edges[:, 0] // stride, local, len(centres)),
    )
