"""Our Leiden against NetworkX's Louvain."""

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from scipy import sparse

from hedgerow.clustering.graph.leiden import aggregate, leiden, modularity


@settings(max_examples=15)
@given(oracles.seeds)
def test_leiden_gives_connected_groups_as_good_as_louvains(seed):
    plain = nx.planted_partition_graph(5, 20, 0.3, 0.04, seed)
    graph = nx.to_scipy_sparse_array(plain, dtype=float)
    labels = leiden(graph, 1.0, seed)
    groups = [set(np.flatnonzero(labels == x).tolist()) for x in range(labels.max() + 1)]
    assert modularity(graph, labels) == pytest.approx(nx.community.modularity(plain, groups))
    peer = nx.community.louvain_communities(plain, seed=0)
    assert modularity(graph, labels) >= nx.community.modularity(plain, peer) - 0.015
    assert all(nx.is_connected(plain.subgraph(group)) for group in groups)


@given(oracles.seeds)
def test_aggregating_is_a_product_of_matrices(seed):
    graph = sparse.random_array((30, 30), density=0.1, format="csr", rng=seed)
    labels = np.random.default_rng(seed).integers(20, size=30)
    groups = np.eye(labels.max() + 1)[labels]
    assert np.allclose(aggregate(graph, labels).toarray(), groups.T @ graph @ groups)
