import json
from math import inf

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree

from hedgerow import laplacian, profiles
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.datasets import congruence_example_1
from hedgerow.errors import InputError, LimitError
from hedgerow.metric import distances
from hedgerow.parallel import parallel_config
from hedgerow.topology import barcode, barcode_of_distances, barcodes, nested_barcodes

point_sets = st.lists(st.tuples(*[st.integers(0, 4)] * 4), min_size=1, max_size=14)


def with_counts(points):
    """Profiles that are these rows of counts."""
    cells = [(at, c) for at, row in enumerate(points) for c, n in enumerate(row) for _ in range(n)]
    edges, columns = [[at] for at, _ in cells], [column for _, column in cells]
    return profiles(Hypergraph(edges, range(len(points)), properties=columns))


def gudhi_bars(matrix, dimension, cutoff=None):
    gudhi = pytest.importorskip("gudhi")
    limit = inf if cutoff is None else cutoff
    complex_ = gudhi.RipsComplex(distance_matrix=matrix.astype(float), max_edge_length=limit)
    tree = complex_.create_simplex_tree(dimension + 1)
    bars = tree.persistence(homology_coeff_field=2, persistence_dim_max=True)
    return [sorted(bar for at, bar in bars if at == wanted) for wanted in range(dimension + 1)]


def ring(side, diagonal):
    return [[(0, side, diagonal, side)[(a - b) % 4] for b in range(4)] for a in range(4)]


@given(point_sets, st.sampled_from([None, 0, 3, 5.5]))
def test_bars_equal_gudhis(points, cutoff):
    P = with_counts(points)
    expected = gudhi_bars(P.distance_matrix(), 2, cutoff)
    for found in (barcode(P, 2, cutoff), barcode_of_distances(P.distance_matrix(), 2, cutoff)):
        assert [found.intervals(at) for at in range(3)] == expected


def test_a_sphere_has_a_bar_in_dimension_2():
    corners = 1 + np.eye(6, dtype=int)[::-1] - np.eye(6, dtype=int)
    found = barcode_of_distances(corners, 9)
    assert [found.intervals(at) for at in (1, 2, 3, 9)] == [[], [(1, 2)], [], []]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize(("mean", "width"), [(4, 5), (0.2, 150), (100, 3)])
def test_components_equal_a_plain_spanning_tree(monkeypatch, jobs, mean, width):
    monkeypatch.setattr(distances, "BLOCK_WORK", 100_000)
    random = np.random.default_rng(0)
    P = with_counts(random.poisson(random.exponential(mean, (700, 1)), (700, width)))
    with parallel_config(jobs=jobs):
        deaths = [death for _, death in barcode(P, 0).intervals(0)]
    assert deaths == [*sorted(minimum_spanning_tree(P.class_distances()).data), inf]


def test_counts_past_int64():
    P = profiles(congruence_example_1(20_000), "incident")
    assert P.class_distances().dtype == object
    assert barcode(P).bars == barcode_of_distances(P.class_distances()).bars
    assert barcode(P, landmarks=10).error_bound > 0


@pytest.mark.parametrize("side", [2**24, 2**53, 2**63, 2**70])
def test_ends_are_never_rounded(side):
    found = barcode_of_distances(ring(side, side + 1))
    assert found.intervals(1) == [(side, side + 1)]
    assert found.to_frame().to_csv(index=False).split()[-2:] == ["0,0,inf", f"1,{side},{side + 1}"]
    assert int(json.loads(json.dumps(found.to_dict()))["bars"][1][0][1]) == side + 1


def test_cut_off():
    found = barcode_of_distances(ring(1, 2), cutoff=1)
    assert found.intervals(0) == [(0, 1)] * 3 + [(0, inf)]
    assert found.intervals(1) == [(1, inf)]
    assert found.cut_off and not barcode_of_distances(ring(1, 2)).cut_off


def test_few_points():
    assert barcode_of_distances([[0, 0], [0, 0]]).intervals(0) == [(0, inf)]
    assert barcode(Hypergraph([[1, 2]])).bars == (((0, inf),), ())
    assert barcode(Hypergraph([])).to_frame().empty


def test_landmarks_keep_their_bound(monkeypatch):
    gudhi = pytest.importorskip("gudhi")
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, 150)
    P = with_counts((41 + 40 * np.column_stack([np.cos(angles), np.sin(angles)])).astype(int))
    exact = barcode(P)
    monkeypatch.setitem(barcodes.DEFAULT_POINTS, 1, (100, 30))
    rough = barcode(P)
    assert (exact.landmarks, exact.error_bound, len(rough.landmarks)) == (None, 0, 30)
    assert rough.error_bound == 2 * P.distance_matrix()[list(rough.landmarks)].min(axis=0).max()
    assert rough.intervals(0) == exact.intervals(0)
    gap = gudhi.hera.bottleneck_distance(*(np.array(b.intervals(1), float) for b in (exact, rough)))
    assert 0 < gap <= rough.error_bound < 20


def test_too_high_a_dimension_is_refused_before_any_work(monkeypatch):
    P = with_counts([(at % 13, at // 13 % 13, at // 169) for at in range(2000)])
    with pytest.raises(LimitError, match="too many simplices"):
        barcode(P, 3, cutoff=30)
    assert barcode(P, 3, cutoff=0).intervals(3) == []
    monkeypatch.setattr(type(P), "class_distances", None)
    for cutoff in (None, 1):
        with pytest.raises(LimitError, match=r"dimension 4 on 2,000 classes.*77 landmarks"):
            barcode(P, 4, cutoff)


@pytest.mark.parametrize("mode", ["subhypergraph", "subspace"])
def test_the_papers_nested_sets(mode):
    nested = nested_barcodes(congruence_example_1(1000), [100, 300, 500, 700], mode)
    assert [len(bars.intervals(0)) - 1 for bars in nested.barcodes] == [13, 15, 15, 15]
    assert nested.stable_from == 1
    assert nested.barcodes[0].intervals(0)[0][1] == (8577044049 if mode == "subspace" else 5375)
    assert nested.to_frame()["nodes"].unique().tolist() == [100, 300, 500, 700]


def test_nested_sets_of_a_listed_hypergraph():
    nested = nested_barcodes(Hypergraph([[1, 2], [2, 3]]), [[1, 2], [1, 2, 3]])
    assert (nested.class_counts, nested.stable_from) == ([1, 2], None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda H: barcode(H, -1), "dimension"),
        (lambda H: barcode(H, 10**9), "dimension"),
        (lambda H: barcode(H, cutoff=float("nan")), "cut-off"),
        (lambda H: barcode(H, landmarks=0), "landmarks"),
        (lambda H: barcode(H).intervals(2), "dimensions 0 to 1"),
        (lambda H: barcode_of_distances([[0, 1], [2, 0]]), "symmetric"),
        (lambda H: barcode_of_distances([["a"]]), "row 0, column 0 is 'a'"),
        (lambda H: nested_barcodes(H, [[1], [2]]), "nested"),
        (lambda H: nested_barcodes(H, [5]), "1 to 2 nodes"),
        (lambda H: nested_barcodes(H, [[3]]), "no node 3"),
        (lambda H: nested_barcodes(H, [1], "other"), "mode"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call(Hypergraph([[1, 2]]))


def circle(points):
    angles = np.arange(points) * 2 * np.pi / points
    return abs(np.exp(1j * angles) - np.exp(1j * angles)[:, None])


def test_rounding_in_a_matrix_is_forgiven_and_an_infinite_distance_never_joins():
    exact = circle(12).round(6)
    noisy = exact + 1e-16 * np.random.default_rng(0).normal(size=exact.shape)
    np.testing.assert_allclose(*(barcode_of_distances(x).intervals(1) for x in (noisy, exact)))
    apart = barcode_of_distances(np.where(exact > 0.6, np.inf, exact))
    assert apart.intervals(1) == [(exact[0, 1], np.inf)]
    assert barcode_of_distances([[0, np.inf], [np.inf, 0]]).intervals(0) == [(0, np.inf)] * 2


def test_landmarks_of_a_matrix_keep_within_their_bound():
    whole, some = barcode_of_distances(circle(60)), barcode_of_distances(circle(60), landmarks=16)
    assert some.intervals(0) == whole.intervals(0) and len(some.landmarks) == 16
    assert 0 < abs(np.subtract(some.intervals(1), whole.intervals(1))).max() <= some.error_bound


def random_hypergraph(seed, nodes=60):
    random = np.random.default_rng(seed)
    return Hypergraph(
        random.choice(nodes, random.integers(2, 6), replace=False) for _ in range(6 * nodes)
    )


def loop_of_roles(nodes=60):
    """Around a circle, each node is mostly in hyperedges of the kinds that are near it."""
    random, edges, kinds = np.random.default_rng(0), [], []
    for kind in np.tile(range(6), 500):
        odds = np.exp(3 * np.cos(2 * np.pi * (np.arange(nodes) / nodes - kind / 6)))
        edges.append(random.choice(nodes, 2, replace=False, p=odds / odds.sum()))
        kinds.append(kind)
    return Hypergraph(edges, properties=kinds)


@pytest.mark.parametrize("transform", ["raw", "share"])
def test_a_planted_loop_outlasts_shuffles_and_random_bars_do_not(transform):
    frame = barcode(profiles(loop_of_roles(), "incident"), transform=transform, null=9).to_frame()
    assert frame.loc[frame["dimension"] == 1, "beyond_null"].sum() == 1
    for seed in range(6):
        assert (
            not barcode(random_hypergraph(seed), transform=transform, null=9)
            .to_frame()["beyond_null"]
            .any()
        )


@pytest.mark.parametrize("transform", ["raw", "share"])
def test_random_groups_that_are_repeated_have_no_loops_beyond_chance(transform):
    for seed in range(4):
        edges = random_hypergraph(seed).edges
        copies = np.random.default_rng(seed).zipf(1.6, len(edges)).clip(max=500)
        H = Hypergraph(edge for edge, n in zip(edges, copies, strict=True) for _ in range(n))
        frame = barcode(H, transform=transform, null=9).to_frame().query("dimension == 1")
        assert len(frame) and not frame["beyond_null"].any()


@pytest.mark.parametrize("landmarks", [None, 20])
def test_the_nodes_behind_a_bar_lie_that_far_apart(landmarks):
    H = random_hypergraph(0)
    P = profiles(H, "incident")
    frame = barcode(P, landmarks=landmarks).to_frame(nodes=True)
    assert (frame["dimension"] == 1).any()
    for bar in frame[frame["death"] < np.inf].itertuples():
        assert P.distance(bar.death_a, bar.death_b) == bar.death
        assert not bar.dimension or P.distance(bar.birth_a, bar.birth_b) == bar.birth
    joins = frame[frame["dimension"] == 0][["death_a", "death_b"]].dropna().to_numpy()
    assert len(set(laplacian(Hypergraph(joins)).components())) == 1
    turned = profiles(Hypergraph(H.edges[::-1]), "incident")
    assert barcode(turned, landmarks=landmarks).to_frame(nodes=True).equals(frame)


def test_a_transform_gives_the_barcode_of_the_transformed_counts():
    P = profiles(random_hypergraph(1), "incident")
    shares = P.to_matrix().toarray() / P.to_matrix().sum(axis=1)[:, None]
    expected = barcode_of_distances(abs(shares[:, None] - shares).sum(axis=2)).intervals(0)
    np.testing.assert_allclose(barcode(P, transform="share").intervals(0), expected, atol=1e-5)
