import pytest
import torch

from gentaxo_core.graphs import require_dgl
from gentaxo_core.models.layers import DotAttention, GraphAttention, GraphConvolution, GraphSage


@pytest.fixture
def graph():
    dgl = require_dgl()
    torch.manual_seed(0)
    return dgl.add_self_loop(dgl.graph((torch.randint(12, (40,)), torch.randint(12, (40,))), num_nodes=12))


def test_graph_attention_equals_dgl(graph):
    from dgl.nn import GATConv

    ours, theirs, states = GraphAttention(5, 4, heads=3), GATConv(5, 4, 3, bias=False), torch.randn(12, 5)
    weights = {
        "fc.weight": ours.project.weight,
        "attn_l": ours.source_weights[None],
        "attn_r": ours.target_weights[None],
    }
    theirs.load_state_dict(weights)
    torch.testing.assert_close(ours(states, *graph.edges()), theirs(graph, states).flatten(1))


def test_dot_attention_equals_dgl(graph):
    """DGL's layer has one projection for queries, keys and values."""
    from dgl.nn import DotGatConv

    ours, theirs, states = DotAttention(5, 4, heads=3), DotGatConv(5, 4, 3), torch.randn(12, 5)
    ours.load_state_dict({"project.weight": theirs.fc.weight.repeat(3, 1)})
    torch.testing.assert_close(ours(states, *graph.edges()), theirs(graph, states).flatten(1))


def test_graph_convolution_equals_dgl(graph):
    from dgl.nn import GraphConv

    ours, theirs, states = GraphConvolution(5), GraphConv(5, 5), torch.randn(12, 5)
    theirs.load_state_dict({"weight": ours.project.weight.T, "bias": ours.project.bias})
    torch.testing.assert_close(ours(states, *graph.edges()), theirs(graph, states))


def test_graph_sage_equals_dgl(graph):
    from dgl.nn import SAGEConv

    ours, theirs, states = GraphSage(5), SAGEConv(5, 5, "mean"), torch.randn(12, 5)
    theirs.fc_self, theirs.fc_neigh = ours.own, ours.neighbours
    torch.testing.assert_close(ours(states, *graph.edges()), theirs(graph, states))
