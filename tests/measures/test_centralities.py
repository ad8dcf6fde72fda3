"""Centralities against NetworkX, XGI and plain oracles."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xgi

import hedgerow as hr
from hedgerow.central import bridges


def random_edges(seed, nodes=30, count=60):
    random = np.random.default_rng(seed)
    edges = [random.choice(nodes, random.integers(1, 7), False).tolist() for _ in range(count)]
    return edges, random.integers(0, 4, count)


def plain_cores(edges, weights, nodes):
    cores, left = dict.fromkeys(nodes, 0), set(nodes)
    for k in range(1, int(sum(weights)) + 1):
        while weak := {
            node
            for node in left
            if sum(
                w
                for e, w in zip(edges, weights, strict=True)
                if node in e and len(left & set(e)) > 1
            )
            < k
        }:
            left -= weak
        cores |= dict.fromkeys(left, k)
    return cores


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(60, 90, seed=1),
        nx.path_graph(70),
        nx.star_graph(5),
        nx.Graph([(0, 1), (2, 3)]),
        nx.disjoint_union_all([nx.gnm_random_graph(40, 400, seed=2)] * 2),
    ],
)
def test_on_a_graph_they_are_networkxs(graph):
    found = hr.centrality(hr.Hypergraph(list(graph.edges), nodes=graph))
    expected = {
        "degree": dict(graph.degree),
        "neighbours": dict(graph.degree),
        "pagerank": nx.pagerank(graph, tol=1e-13, max_iter=1000),
        "eigenvector": nx.eigenvector_centrality(graph, 50_000, 1e-12),
        "core": nx.core_number(graph),
    }
    for name, values in expected.items():
        assert found[name].to_dict() == pytest.approx(values, abs=1e-7), name


@pytest.mark.parametrize("seed", range(3))
def test_on_a_hypergraph_they_follow_their_definitions_and_weights_are_repeats(seed):
    edges, weights = random_edges(seed)
    H = hr.Hypergraph(edges, range(30), weights)
    clusters = hr.cluster(H, 3)
    found = hr.centrality(H, clusters)
    repeated = [edge for edge, weight in zip(edges, weights, strict=True) for _ in range(weight)]
    pd.testing.assert_frame_equal(
        hr.centrality(hr.Hypergraph(repeated, range(30)), clusters), found
    )

    peer, walk = xgi.Hypergraph(repeated), nx.MultiDiGraph()
    for edge in repeated:
        pairs = [(a, b, 1 / (len(edge) - 1)) for a in edge for b in edge if a != b]
        walk.add_weighted_edges_from(pairs)
    assert found["degree"].to_dict() == peer.nodes.degree.asdict()
    assert found["neighbours"].to_dict() == {x: len(peer.nodes.neighbors(x)) for x in peer.nodes}
    shares = (found["eigenvector"] / found["eigenvector"].sum()).to_dict()
    assert shares == pytest.approx(xgi.clique_eigenvector_centrality(peer), abs=1e-6)
    assert found["pagerank"].to_dict() == pytest.approx(nx.pagerank(walk, tol=1e-12))
    assert found["core"].to_dict() == plain_cores(edges, weights, range(30))
    assert np.allclose(found["bridging"], 1 - (clusters.memberships**2).sum(axis=1))


def test_the_order_of_the_input_does_not_matter():
    edges, weights = random_edges(4)
    one = hr.centrality(hr.Hypergraph(edges, weights=weights / 7))
    other = hr.centrality(hr.Hypergraph([x[::-1] for x in edges[::-1]], weights=weights[::-1] / 7))
    pd.testing.assert_frame_equal(one, other.loc[one.index], check_exact=True)


def test_a_planted_bridge_is_found():
    edges = [*nx.complete_graph(range(8)).edges, *nx.complete_graph(range(8, 15)).edges]
    H = hr.Hypergraph([*edges, (0, 8), (0, 9), (0, 10)], nodes=[*range(15), "alone"])
    clusters = hr.cluster(H, 2)
    found = hr.centrality(H, clusters)
    assert found["bridging"][0] == pytest.approx(1 - 0.7**2 - 0.3**2)
    assert found.loc["alone"].drop("pagerank").eq(0).all()
    best = bridges(found, clusters, 1)
    assert best.index.tolist() == [0, 8]
    assert best.loc[0, ["outside", "towards"]].tolist() == pytest.approx([0.3, 1])


def test_huge_hyperedges_are_not_expanded():
    H = hr.Hypergraph([range(30_000), range(20_000, 50_000)])
    found = hr.centrality(H, hr.cluster(H, 1))
    assert found["neighbours"].value_counts().to_dict() == {29_999: 40_000, 49_999: 10_000}


@pytest.mark.parametrize("edges", [[], [[]], [["a"], ["b"], ["b"]]])
def test_without_company_nothing_is_central(edges):
    found = hr.centrality(hr.Hypergraph(edges))
    assert not found[["neighbours", "eigenvector", "core", "bridging"]].to_numpy().any()
    assert np.allclose(found["pagerank"], 0.5)


def test_a_table_goes_through_its_hypergraph():
    table = np.random.default_rng(0).random((40, 3))[[*range(40), 3, 3]]
    columns = ["degree", "neighbours", "pagerank", "eigenvector", "core"]
    expected = hr.centrality(hr.build_hypergraph(table))[columns]
    pd.testing.assert_frame_equal(hr.centrality(table)[columns], expected)


def test_clusters_of_other_nodes_are_refused():
    with pytest.raises(hr.InputError, match="same nodes"):
        hr.centrality(hr.Hypergraph([[1, 2]]), hr.cluster(hr.Hypergraph([[1, 3]])))
