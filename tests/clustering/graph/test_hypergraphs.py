import numpy as np
import oracles
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import hedgerow as hr
from hedgerow.clustering.graph.leiden import modularity
from hedgerow.clustering.graph.modularity import link_graph

METHODS = ["auto", "spectral", "modularity"]

weighted = st.lists(
    st.tuples(st.lists(st.integers(0, 11), max_size=6), st.sampled_from([0, 0.5, 1, 3])),
    max_size=12,
).map(lambda pairs: hr.Hypergraph([e for e, _ in pairs], range(12), [w for _, w in pairs]))


def planted(seed, groups, size, edges, stray=0.1):
    random = np.random.default_rng(seed)
    homes = random.integers(groups, size=(edges, 1))
    homes = np.where(
        random.random((edges, 3)) < stray, random.integers(groups, size=(edges, 3)), homes
    )
    members = homes * size + random.integers(size, size=(edges, 3))
    return hr.Hypergraph(members.tolist(), range(groups * size)), np.repeat(range(groups), size)


def shuffled(hypergraph, seed):
    random = np.random.default_rng(seed)
    order = random.permutation(len(hypergraph.edges))
    edges = [random.permutation(hypergraph.edges[at]).tolist() for at in order]
    return hr.Hypergraph(edges, random.permutation(hypergraph.nodes), hypergraph.weights[order])


def groups(hypergraph, *arguments, **options):
    return oracles.partition(hr.cluster(hypergraph, *arguments, **options).labels, hypergraph.nodes)


@given(weighted)
def test_the_laplacian_equals_the_oracle(hypergraph):
    dense = hr.laplacian(hypergraph) @ np.eye(12)
    np.testing.assert_allclose(dense, oracles.laplacian(hypergraph), atol=1e-12)


@given(weighted)
def test_the_link_graph_is_the_degree_preserving_expansion(hypergraph):
    expected = np.zeros((12, 12))
    for edge, weight in zip(hypergraph.edges, hypergraph.weights, strict=True):
        expected[np.ix_(edge, edge)] += weight / max(1, len(edge) - 1) * (1 - np.eye(len(edge)))
    graph = link_graph(hypergraph.incidence(), hypergraph.weights, 0).toarray()
    np.testing.assert_allclose(graph * hypergraph.weights.max(initial=0), expected)


def test_modularity_equals_networkx():
    networkx = pytest.importorskip("networkx")
    hypergraph, truth = planted(0, 3, 20, 200)
    graph = link_graph(hypergraph.incidence(), hypergraph.weights, 0)
    expected = networkx.community.modularity(networkx.Graph(graph), oracles.partition(truth))
    assert modularity(graph, truth) == pytest.approx(expected)


def test_degrees_are_weighted_and_weights_move_the_spectrum():
    assert hr.Hypergraph([[0, 1], [1, 2]], weights=[2, 3]).degrees.tolist() == [2, 5, 3]
    spectra = [
        np.linalg.eigvalsh(hr.laplacian(hr.Hypergraph([[0, 1, 2, 3], [3, 4]], None, w)) @ np.eye(5))
        for w in ([1, 1], [1, 7])
    ]
    for values in spectra:
        assert values[0] == pytest.approx(0, abs=1e-12)
        assert values[-1] <= 1 + 1e-12
    assert abs(spectra[0][1] - spectra[1][1]) > 0.01


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_names_its_hyperedge(weight):
    with pytest.raises(hr.InputError, match="hyperedge 1 "):
        hr.Hypergraph([[0, 1], [1, 2]], weights=[1, weight])


def test_a_hypergraph_is_made_of_sets_and_cannot_change():
    hypergraph = hr.Hypergraph([[1, 1, 2], ["007", np.int64(7), "7"]])
    assert hypergraph.edges == [(1, 2), ("007", 7, "7")]
    assert type(hypergraph.nodes[3]) is int
    with pytest.raises(AttributeError):
        hypergraph.nodes = ()
    with pytest.raises(ValueError, match="read-only"):
        hypergraph.weights[0] = 5


@pytest.mark.parametrize("shape", ["planted", "ring", "split"])
def test_the_iterative_embedding_equals_dense_eigenvectors(shape):
    hypergraph = planted(0, 5, 220, 4000, stray=0.1 * (shape != "split"))[0]
    if shape == "ring":  # Every eigenvalue but the first comes twice.
        hypergraph = hr.Hypergraph(
            [[(at + step) % 1100 for step in range(9)] for at in range(1100)]
        )
    values, vectors = np.linalg.eigh(oracles.laplacian(hypergraph))
    found = hr.spectral_embedding(hypergraph, 5, normalize=False)
    np.testing.assert_allclose(found.attrs["eigenvalues"], values[:5], atol=1e-7)
    overlaps = np.linalg.svd(vectors[:, :5].T @ found.to_numpy(), compute_uv=False)
    np.testing.assert_allclose(overlaps, 1, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [None, 6])
def test_planted_groups_are_found_in_any_order_on_any_threads(method, count):
    hypergraph, truth = planted(1, 6, 160, 4000)
    result = hr.cluster(hypergraph, count, method)
    assert adjusted_rand_score(truth, result.labels) > 0.97
    with hr.parallel_config(jobs=1):
        again = hr.cluster(shuffled(hypergraph, 0), count, method)
    assert again.to_frame().sort_index().equals(result.to_frame())


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(3))
def test_components_are_the_clusters_when_the_count_fits(method, seed):
    triples = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11]]
    for count in (4, None):
        assert groups(hr.Hypergraph(triples), count, method, seed) == set(map(frozenset, triples))
    random = np.random.default_rng(seed)
    parts = [hr.build_hypergraph(random.random((20 + 30 * at, 3))) for at in range(10)]
    union = hr.Hypergraph([[(at, v) for v in edge] for at in range(10) for edge in parts[at].edges])
    assert groups(union, 10, method, seed) == oracles.partition(
        [v[0] for v in union.nodes], union.nodes
    )


@pytest.mark.parametrize("method", METHODS)
def test_no_component_is_split_when_there_are_too_many(method):
    edges = [range(0, 4), range(4, 8), range(8, 12), range(12, 15), range(15, 18)]
    hypergraph = hr.Hypergraph(edges)
    result = hr.cluster(hypergraph, 2, method)
    assert set(result.labels) == {0, 1}
    assert all(len(set(result.labels[edge])) == 1 for edge in edges)
    assert "sizes 4, 4, 4, 3, 3" in " ".join(result.notes)
    for seed in range(4):
        assert groups(shuffled(hypergraph, seed), 2, method) == groups(hypergraph, 2, method)


@pytest.mark.parametrize("method", METHODS)
def test_crumbs_do_not_use_up_the_clusters(method):
    large, truth = planted(2, 7, 30, 1500)
    crumbs = [[1000 + 2 * at, 1001 + 2 * at] for at in range(300)]
    labels = hr.cluster(hr.Hypergraph([*large.edges, *crumbs], large.nodes), 7, method).labels
    assert adjusted_rand_score(truth, labels[:210]) > 0.95
    assert set(labels[210:]) == {-1}


@given(weighted, st.sampled_from(METHODS), st.sampled_from([None, 1, 2, 3, 5]))
def test_any_small_hypergraph_gives_the_count_or_a_message(hypergraph, method, count):
    connected = hypergraph.degrees > 0
    if connected.sum() < (count or 1):
        with pytest.raises(hr.InputError):
            hr.cluster(hypergraph, count, method)
        return
    result = hr.cluster(hypergraph, count, method)
    assert ((result.labels >= 0) == connected).all()
    assert set(result.labels[connected]) == set(range(count or result.n_clusters))
    trust = result.trust
    assert len(trust.cluster_stability) == result.n_clusters and not trust.stability > 1
    assert ("no groups" in trust.verdict) != trust.structured and "noise" not in trust.verdict
    assert trust.structured or not trust.separated


@pytest.mark.parametrize("method", METHODS)
def test_a_huge_hyperedge_is_never_expanded(method):
    small, _ = planted(0, 2, 10_000, 60_000, stray=0.02)
    hypergraph = hr.Hypergraph([*small.edges, range(20_000)], small.nodes)
    assert link_graph(hypergraph.incidence(), hypergraph.weights, 0).nnz < 1_100_000
    labels = hr.cluster(hypergraph, 2, method).labels
    assert adjusted_rand_score(np.arange(20_000) // 10_000, labels) > 0.9


def test_trust_tells_groups_from_noise():
    real = hr.cluster(planted(0, 4, 50, 1000)[0])
    noise = hr.cluster(planted(0, 1, 200, 1000)[0])
    assert real.trust.structured and real.trust.stability > 0.9
    assert not noise.trust.structured and noise.n_clusters == 1
    assert "no groups that keep to themselves" in noise.trust.verdict


def test_separate_groups_are_not_noise():
    assert hr.cluster(hr.Hypergraph(np.arange(12).reshape(4, 3))).trust.structured


def test_confidence_is_the_share_of_company_in_the_cluster():
    result = hr.cluster(hr.Hypergraph([[0, 1], [0, 1], [0, 1], [1, 2], [2, 3], [2, 3]]), 2)
    np.testing.assert_allclose(result.confidence, [1, 3 / 4, 2 / 3, 1])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_scores_equal_scikit_learn(pairs):
    labels, clusters = zip(*pairs, strict=True)
    scores = hr.cluster_scores(labels, clusters)
    assert scores.adjusted_rand == pytest.approx(adjusted_rand_score(labels, clusters))
    assert scores.nmi == pytest.approx(normalized_mutual_info_score(labels, clusters), abs=1e-9)
    best = sum(max(pairs.count((label, one)) for label in labels) for one in set(clusters))
    assert scores.purity == pytest.approx(best / len(pairs))
