"""HoscPool against a plain dense computation, and `sgec cluster`."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.utils import to_dense_adj, to_dense_batch

import sgec
from sgec.cli import main


def plain(layer, x, a):
    """One graph, straight from the formulas."""
    s = layer.lin(x).softmax(1)
    n, k = s.shape

    def cut(w):
        volumes = s.T @ w.sum(1).diag() @ s
        volumes = volumes.sum(1) if layer.volume == "linear" else volumes.diag()
        return -((s.T @ w @ s).diag() / (volumes + 1e-15)).mean()

    if layer.orthogonality == "mincut":
        balance = (s.T @ s / (s.T @ s).norm() - torch.eye(k, dtype=s.dtype) / k**0.5).norm()
    else:
        balance = (k**0.5 - s.norm(dim=0).sum() / n**0.5) / (k**0.5 - 1)
    links = s.T @ a @ s
    links = links - links.diag().diag()
    degree = links.sum(1) + 1e-15
    loss = (1 - layer.alpha) * cut(a) + layer.alpha * cut(a @ a * a) + layer.mu * balance
    return s.T @ x, links / torch.outer(degree, degree).sqrt(), loss


def random_batch(rng, largest):
    graphs = []
    for size in [largest, *rng.integers(1, 20, 4)]:
        upper = np.triu(rng.random((size, size)) < rng.choice([0, 0.1, 0.5]), 1)
        edges = torch.tensor(np.argwhere(upper | upper.T).T)
        graphs.append(Data(x=torch.tensor(rng.normal(size=(size, 5))), edge_index=edges))
    return Batch.from_data_list(graphs)


@pytest.mark.parametrize("seed", range(24))
def test_two_levels_equal_the_formulas_in_value_and_gradient(seed):
    rng, _ = np.random.default_rng(seed), torch.manual_seed(seed)
    options = {"alpha": [0, 0.3, 1][seed % 3], "volume": rng.choice(["linear", "squared"])}
    options |= {"mu": 0.7, "orthogonality": rng.choice(["mincut", "norms"])}
    first, second = sgec.HoscPool(5, 6, **options).double(), sgec.HoscPool(5, 3, **options).double()
    batch = random_batch(rng, largest=140 if seed % 2 else 25)
    x, adjacency = batch.x.requires_grad_(), to_dense_adj(batch.edge_index, batch.batch).double()

    def ours(*inputs):
        upper = first(*inputs)
        lower = second(upper.x, upper.adj)
        return lower.x, lower.adj, upper.loss + lower.loss

    def theirs():
        found = []
        for rows, a in zip(x.split(batch.ptr.diff().tolist()), adjacency, strict=True):
            h, links, loss = plain(first, rows, a[: len(rows), : len(rows)])
            h, links, more = plain(second, h, links)
            found.append((h, links, loss + more))
        h, links, losses = map(torch.stack, zip(*found, strict=True))
        return h, links, losses.mean()

    def with_gradients(outputs):
        total = outputs[0].sin().sum() + outputs[1].square().sum() + outputs[2]
        return *outputs, *torch.autograd.grad(total, [x, *first.parameters(), *second.parameters()])

    expected, (padded, mask) = with_gradients(theirs()), to_dense_batch(x, batch.batch)
    torch.testing.assert_close(with_gradients(ours(x, batch.edge_index, batch.batch)), expected)
    torch.testing.assert_close(with_gradients(ours(padded, adjacency, mask)), expected)


@pytest.mark.parametrize("clusters", [1, 2, 50])
@pytest.mark.parametrize("orthogonality", ["mincut", "norms"])
@pytest.mark.parametrize("scale", [1, 1e4])
def test_awkward_graphs_give_finite_gradients(clusters, orthogonality, scale):
    torch.manual_seed(0)
    shapes = [nx.empty_graph(1), nx.empty_graph(3), nx.path_graph(4), nx.complete_graph(3)]
    edges = torch.tensor(list(nx.disjoint_union_all(shapes).edges)).T
    x, batch = scale * torch.randn(11, 4), torch.arange(4).repeat_interleave(torch.tensor([1, 3, 4, 3]))
    layer = sgec.HoscPool(4, clusters, orthogonality=orthogonality)
    upper = layer(x.requires_grad_(), edges, batch)
    lower = layer(upper.x, upper.adj)
    (upper.loss + lower.loss + lower.adj.sum()).backward()
    assert all(tensor.isfinite().all() for tensor in (*upper, *lower, x.grad, layer.lin.weight.grad))
    torch.testing.assert_close(upper.x.sum(1), torch.stack([part.sum(0) for part in x.split([1, 3, 4, 3])]))


@pytest.mark.parametrize("seed", range(5))
def test_triangles_are_networkxs(seed):
    graph = nx.gnp_random_graph(30, 0.1 * seed, seed)
    edges, weight = sgec.triangle_adjacency(
        torch.tensor(list(graph.edges), dtype=torch.long).view(-1, 2).T, 30
    )
    counts = {edge: len(nx.common_neighbors(graph, *edge)) for edge in graph.to_directed().edges}
    found = dict(zip(map(tuple, edges.T.tolist()), weight.tolist(), strict=True))
    assert found == {edge: count for edge, count in counts.items() if count}


@pytest.fixture
def cliques(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=1+1", "007", *(f"n{number}" for number in range(16))]
    network = nx.relabel_nodes(nx.ring_of_cliques(3, 6), dict(enumerate(names)))
    nx.to_pandas_edgelist(network).to_csv("edges.csv", index=False)
    pd.DataFrame({"id": names, "team": np.repeat(["a", "b", "c"], 6)}).to_csv("nodes.csv", index=False)
    return ["cluster", "edges.csv", "--nodes", "nodes.csv", "--label", "team", "--out", "out"]


@pytest.mark.parametrize("motif", ["edges", "Triangles", "mixed"])
def test_the_command_finds_cliques(cliques, motif, capsys):
    assert main([*cliques, "--clusters", "3", "--motif", motif, "--set", "epochs=150"]) == 0
    assert "fill 3 of the 3" in capsys.readouterr().out
    assert json.loads(Path("out/metrics.json").read_text())["nmi"] == pytest.approx(100)
    assert {"'=1+1", "007"} < set(pd.read_csv("out/clusters.csv", dtype=str)["id"])
    assert sorted(pd.read_csv("out/coarsened.csv")["weight"]) == [1, 1, 1, 15, 15, 15]


def test_bad_input_loses_nothing(cliques, capsys):
    assert main([*cliques, "--clusters", "1", "--set", "epochs=1"]) == 0
    Path("out/notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    for options, cause in {
        "--clusters 2": "already exists",
        "--clusters 19 --force": "more than the graph's 18 nodes",
        "--clusters 2 --force --motif edges --set alpha=1": "disagrees",
        "--clusters 2 --force --set steps=1": "unknown setting 'steps'",
    }.items():
        assert main([*cliques, *options.split()]) == 1
        assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert main([*cliques, "--clusters", "18", "--force", "--set", "epochs=1"]) == 0
    assert set(Path("out").iterdir()) == set(before)
