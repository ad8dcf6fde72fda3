import json
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow import neighbourhood, profiles, subhypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.errors import InputError, LimitError
from hedgerow.io import read
from hedgerow.metric import contained
from hedgerow.parallel import parallel_config

edge_lists = st.lists(
    st.tuples(st.lists(st.integers(0, 11), max_size=7), st.sampled_from([None, "a", 3])),
    max_size=16,
)


def hypergraph(edges):
    return Hypergraph([e for e, _ in edges], range(13), properties=[p for _, p in edges])


def plain_neighbourhood(H, node):
    return {node}.union(*(edge for edge in H.edges if node in edge))


def plain_counts(H, node, counting):
    around = plain_neighbourhood(H, node)
    return Counter(
        (len(edge), value)
        for edge, value in zip(H.edges, H.properties, strict=True)
        if edge and (around.issuperset(edge) if counting == "contained" else node in edge)
    )


def random_hypergraph(nodes, edges, largest, seed=0):
    random = np.random.default_rng(seed)
    members = [random.choice(nodes, random.integers(1, largest)) for _ in range(edges)]
    return Hypergraph(members, properties=random.integers(3, size=edges))


@given(edge_lists, st.sampled_from(["contained", "incident"]))
def test_counts_equal_the_plain_sets(edges, counting):
    H = hypergraph(edges)
    P = profiles(H, counting)
    expected = {node: plain_counts(H, node, counting) for node in H.nodes}
    assert {node: P.counts(node) for node in H.nodes} == expected
    groups = {tuple(b for b in H.nodes if expected[b] == expected[a]) for a in H.nodes}
    assert P.classes() == sorted(map(list, groups))
    assert set(neighbourhood(H, 0)) == plain_neighbourhood(H, 0)


@given(edge_lists, st.integers(1, 5), st.sampled_from([60, 500, 10**6]))
def test_shared_levels_and_block_cuts_change_nothing(edges, large, work):
    H = hypergraph(edges)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contained, "LARGE_EDGE", large)
        patch.setattr(contained, "BLOCK_WORK", work)
        P = profiles(H)
    assert all(P.counts(node) == plain_counts(H, node, "contained") for node in H.nodes)


@given(edge_lists)
def test_metric_axioms(edges):
    P = profiles(hypergraph(edges))
    D = P.distance_matrix()
    for a, b in product(range(13), repeat=2):
        assert D[a, b] == D[b, a] == P.distance(a, b)
        assert (D[a, b] == 0) == (P.counts(a) == P.counts(b))
        assert (D[a, b] <= D[a] + D[b]).all()


def test_order_and_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(contained, "BLOCK_WORK", 20_000)
    H = random_hypergraph(400, 150, 60)
    turned = Hypergraph(H.edges[::-1], H.nodes[::-1], properties=H.properties[::-1])
    with parallel_config(jobs=1):
        expected = profiles(H).to_dict()
    with parallel_config(jobs=3):
        assert profiles(turned).to_dict() == expected


def test_a_dask_cluster_gives_the_same(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(contained, "BLOCK_WORK", 100_000)
    H = random_hypergraph(400, 150, 60)
    expected = profiles(H).to_dict()
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        parallel_config(scheduler=client),
    ):
        assert profiles(H).to_dict() == expected
        assert cluster.scheduler.n_tasks > 1


def test_huge_hyperedges_are_not_quadratic():
    # Marking each neighbourhood afresh would take 1e11 steps.
    n = 300_000
    pairs = [(node, node + 1) for node in range(0, n, 2)]
    P = profiles(Hypergraph([range(n), range(n // 2, n + 10), *pairs, (0, -1), (-1, 5)]))
    assert P.counts(1) == {(2, None): n // 2, (n, None): 1}
    assert P.counts(0) == {(2, None): n // 2 + 2, (n, None): 1}
    assert P.counts(n) == {(2, None): n // 4, (n // 2 + 10, None): 1}


def test_views():
    P = profiles(Hypergraph([["b", 7], [7, "7"], [(1, 2)]], nodes=["alone"]))
    assert P.classes() == [[7], ["7", "b"], ["alone"], [(1, 2)]]
    assert P.representatives == [7, "7", "alone", (1, 2)]
    assert P.class_sizes.tolist() == [1, 2, 1, 1]
    assert P.z_set("b") == ["7"]
    assert P.to_frame().reset_index().to_numpy().tolist()[:3] == [["alone", 2], ["b", 1], [7, 0]]
    assert P.class_frame()["total"].tolist() == [2, 1, 0, 1]
    assert P.class_distances([0], [2, 3]).tolist() == [[2, 3]]
    assert P.to_matrix().toarray()[2].tolist() == [0, 2]
    assert json.loads(json.dumps(P.to_dict(distances=True)))["distances"][0] == [0, 1, 2, 3]


def test_subhypergraph_keeps_whole_hyperedges():
    H = subhypergraph(Hypergraph([[1, 2], [2, 3, 4], [4]], properties=["a", "b", "z"]), [4, 2, 1])
    assert (H.nodes, list(H.edges), H.properties) == ((4, 2, 1), [(1, 2), (4,)], ("a", "z"))


@pytest.mark.parametrize("counting", ["contained", "incident"])
def test_nothing_to_count(counting):
    assert profiles(Hypergraph([]), counting).classes() == []
    assert profiles(Hypergraph([[]], nodes="ab"), counting).classes() == [["a", "b"]]


def test_other_libraries():
    xgi = pytest.importorskip("xgi")
    assert profiles(xgi.Hypergraph([[1, 2], [2, 3]])).counts(2) == {(2, None): 2}


def test_bad_input(monkeypatch):
    H = Hypergraph([[1, 2]], nodes=range(10_001))
    with pytest.raises(InputError, match="no node 'x'"):
        profiles(H).distance(1, "x")
    with pytest.raises(InputError, match="no class 2"):
        profiles(H).class_counts(2)
    with pytest.raises(InputError, match="counting"):
        profiles(H, "inside")
    with pytest.raises(InputError, match="expected a hypergraph"):
        profiles([[1, 2]])
    with pytest.raises(LimitError, match="10,001 x 10,001"):
        profiles(H).distance_matrix()
    monkeypatch.setattr(contained, "MAX_ENTRIES", 10)
    with pytest.raises(LimitError, match="fewer distinct"):
        profiles(random_hypergraph(50, 50, 6))


@pytest.mark.parametrize(
    ("name", "classes"), [("contact-high-school", 326), ("walmart-trips", 31075)]
)
def test_real_class_counts(data, name, classes):
    assert profiles(read(data / "hypergraphs" / name)).n_classes == classes
