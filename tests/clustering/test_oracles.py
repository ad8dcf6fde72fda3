"""The algorithms that are ours for the sake of seeds or speed, against the usual ones."""

import networkx as nx
import numpy as np
import oracles
import pytest
from hypothesis import given, settings
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer
from sklearn.mixture import GaussianMixture

import hedgerow as hr
from hedgerow.clustering.graph.leiden import aggregate, leiden, modularity
from hedgerow.clustering.table.mixture import redrawn
from hedgerow.core.kmeans import kmeans


@settings(max_examples=15)
@given(oracles.seeds)
def test_kmeans_ends_where_lloyd_does_and_as_low_as_scikit_learn(seed):
    rows = oracles.blobs(seed, 300, 3, 5, spread=3)[0]
    weights = np.random.default_rng(seed).integers(1, 4, len(rows))
    labels = kmeans(rows, 5, weights, seed)
    centres = np.array([np.average(rows[labels == x], 0, weights[labels == x]) for x in range(5)])
    squares = ((rows[:, None] - centres) ** 2).sum(axis=2)
    assert (squares.argmin(axis=1) == labels).mean() > 0.99
    peer = KMeans(5, n_init=10, random_state=0).fit(rows, sample_weight=weights)
    assert weights @ squares[np.arange(len(rows)), labels] <= 1.03 * peer.inertia_


def test_kmeans_by_products_is_as_good_and_ignores_threads(monkeypatch):
    rows, weights = oracles.blobs(0, 2000, 20, 40, spread=1)[0], np.ones(2000)
    monkeypatch.setattr("hedgerow.core.kmeans.LOOP_WORK", 0)
    labels = kmeans(rows, 40, weights, 0)
    inertia = sum(rows[labels == x].var(axis=0).sum() * (labels == x).sum() for x in range(40))
    assert inertia <= 1.03 * KMeans(40, n_init=2, random_state=0).fit(rows).inertia_
    with hr.parallel_config(jobs=1):
        assert (kmeans(rows, 40, weights, 0) == labels).all()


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


@pytest.mark.parametrize("seed", range(4))
def test_the_mixture_draws_the_borders_of_a_gaussian_one(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(1500) % 3
    rows = random.normal(size=(1500, 2)) * np.array([[0.5, 0.5], [2.5, 0.6], [0.7, 2]])[truth]
    rows = (rows + np.array([[0, 0], [2, 3], [5, -1]])[truth]).astype(np.float32)
    start = np.where(random.random(1500) < 0.3, random.integers(3, size=1500), truth)
    peer = GaussianMixture(
        3, means_init=[rows[truth == x].mean(0) for x in range(3)], random_state=0
    )
    found = redrawn(rows, rows[:, :0], start, np.ones(1500))
    assert hr.cluster_scores(peer.fit_predict(rows), found).purity > 0.97


def test_the_example_is_scikit_learns():
    data, frame = load_breast_cancer(as_frame=True), hr.datasets.example("breast-cancer")
    assert frame.drop(columns="diagnosis").equals(data.data)
    assert frame["diagnosis"].tolist() == data.target_names[data.target].tolist()
