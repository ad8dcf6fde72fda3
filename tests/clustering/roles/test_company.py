"""Roles by company against planted truth and a plain count, and what both kinds of role share."""

from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score as ari

import hedgerow as hr
from hedgerow.core.hypergraph import Annotations, Incidences
from hedgerow.description.roles import on_roles

KINDS = ["counts", "company"]
RING = [[at, (at + 1) % 5] for at in range(5)]
CORES = [[2 * at + x for x in shape] for at in (0, 1) for shape in ([0, 0, 0], [0, 1], [0, 0, 1])]


def planted(sizes, patterns, each=400, tail=np.inf):
    """Hyperedges with a member for each role of a pattern, and the roles."""
    random, truth = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    activity = 1 + random.pareto(tail, len(truth))
    chances = [activity * (truth == x) / activity[truth == x].sum() for x in range(len(sizes))]
    columns = ([random.choice(len(truth), each, p=chances[x]) for x in p] for p in patterns)
    return [edge for some in columns for edge in np.column_stack(some).tolist()], truth


def directed(edges, **options):
    """The first member of each hyperedge is its tail."""
    nodes = sorted({node for edge in edges for node in edge})
    listed = [
        (at, nodes.index(node), "head" if place else "tail", None, None)
        for at, edge in enumerate(edges)
        for place, node in enumerate(edge)
    ]
    notes = Annotations(network_type="directed", incidences=Incidences(*zip(*listed, strict=True)))
    return hr.Hypergraph(edges, nodes, annotations=notes, **options)


@pytest.mark.parametrize(
    ("sizes", "patterns", "options"),
    [
        ([30] * 5, RING, {}),
        ([30] * 5, RING, {"tail": 2, "each": 800}),
        ([12, 50, 12, 50], CORES, {}),
        ([30] * 4, [[0, 0, 0], [1, 1], [2, 3, 3]], {}),
        ([100, 30, 10], [[0, 1], [0, 0, 1], [2, 2, 1]], {}),
        ([100, 100], [[0] * 12 + [1] * 3, [1] * 12 + [0] * 3], {"each": 100}),
        ([200, 200], [[0] * 50 + [1] * 5, [1] * 50 + [0] * 5], {"each": 40}),
    ],
    ids=["ring", "heavy tails", "cores", "pieces", "uneven", "all pairs", "sampled pairs"],
)
def test_planted_roles_are_found_with_their_count(sizes, patterns, options):
    edges, truth = planted(sizes, patterns, **options)
    found = hr.roles(hr.Hypergraph(edges, range(len(truth))), by="company")
    assert found.n_roles == len(sizes) and ari(truth, found.role_of) > 0.95
    assert found.trust.structured and found.trust.stability > 0.85
    assert len(set(found.names)) == len(found.trust.role_stability) == len(sizes)


def test_one_huge_hyperedge_is_not_cut_into_roles():
    edges, _ = planted([30, 30], [[0, 1]])
    found = hr.roles(hr.Hypergraph([*edges, range(1500)], range(1500)), by="company")
    assert ari(np.repeat(range(3), [30, 30, 1440]), found.role_of) > 0.99


def test_weights_alone_show_roles():
    pairs = np.random.default_rng(0).integers(90, size=(900, 2))
    weights = np.where((pairs[:, 0] - pairs[:, 1]) % 3, 0.1, 2)
    found = hr.roles(hr.Hypergraph(pairs, range(90), weights), by="company")
    assert ari(np.arange(90) % 3, found.role_of) > 0.95 and found.trust.structured


def test_directions_alone_show_roles():
    edges, truth = planted([20] * 4, [[0, 1], [1, 2], [2, 3], [3, 0]], 200)
    found = hr.roles(directed(edges), by="company")
    assert ari(truth, found.role_of) == 1 and found.trust.structured
    first, second = found.role_of[[0, 20]]
    assert found.sends.loc[first, second] == 4 and found.sends.loc[second, first] == 0
    assert hr.barcode(hr.roles(directed(edges)).profiles, 0, null=2).null_lengths[0] > 0


@pytest.mark.parametrize("by", KINDS)
def test_a_sender_and_a_receiver_differ(by):
    staff = [f"s{at}" for at in range(10)]
    H = directed([["boss", x] for x in staff] + [[x, "desk"] for x in staff])
    found = hr.roles(H, by=by)
    assert ari([0, 1] + [2] * 10, found.role_of) == 1
    assert found.profiles.distance("boss", "desk") == 20


def test_the_table_and_the_profiles_equal_a_plain_count():
    edges, _ = planted([8, 8, 8], [[0, 1], [1, 2, 2, 0]], 30)
    weights = np.random.default_rng(0).integers(4, size=len(edges) + 1)
    H = hr.Hypergraph([*edges, ["single"]], ["alone"], weights)
    found = hr.roles(H, 3, by="company")
    role = found.to_frame()["role"].to_dict()
    time, counts = np.zeros((3, 3)), {node: Counter() for node in H.nodes}
    for edge, weight in zip(H.edges, H.weights, strict=True):
        for a, b in permutations(edge if weight else (), 2):
            time[role[a], role[b]] += weight / (len(edge) - 1)
            counts[a][len(edge), f"meets role {role[b]}"] += weight
    chance = np.outer(time.sum(0), time.sum(0)) / time.sum()
    np.testing.assert_allclose(found.meets, time / chance, atol=1e-9)
    assert {node: found.profiles.counts(node) for node in H.nodes} == counts
    assert role["alone"] == role["single"] == -1 and found.sends is None
    assert found.summary().index.tolist() == [0, 1, 2]
    assert [role[node] for node in found.examples] == [0, 1, 2]
    assert len(hr.barcode(found.profiles).intervals(0)) == found.profiles.n_classes
    assert "meets role" in hr.similar(found.profiles, 0)["why"][0]


@pytest.mark.parametrize("by", KINDS)
def test_weights_count_as_repeats_in_any_order_on_any_threads(by):
    edges, _ = planted([20] * 3, [[0, 1], [1, 2, 2], [0, 1, 2]], 60)
    weights = np.random.default_rng(0).geometric(0.3, len(edges))
    copies = [edge[::-1] for edge, x in zip(edges, weights, strict=True) for _ in range(x)]
    with hr.parallel_config(1):
        one = hr.roles(hr.Hypergraph(edges, weights=weights), by=by)
    other = hr.roles(hr.Hypergraph(copies[::-1]), by=by)
    assert one.n_roles > 1 and one.to_frame().sort_index().equals(other.to_frame().sort_index())
    assert (one.names, one.trust.stability) == (other.names, other.trust.stability)


@pytest.mark.parametrize("by", KINDS)
def test_random_hypergraphs_have_no_real_roles(by):
    real = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        activity = 1 + random.pareto(1.5, 80) * (seed % 2)
        sizes, chances = random.integers(2, 6, 300), activity / activity.sum()
        edges = [random.choice(80, size, False, chances) for size in sizes]
        copies = random.zipf(2, 300).clip(1, 50 if seed % 4 > 1 else 1)
        found = hr.roles(hr.Hypergraph([edges[at] for at in np.repeat(range(300), copies)]), by=by)
        real += found.trust.structured
        assert ("covering" in on_roles(found, "node")) <= found.trust.structured
    assert real <= 1


def test_roles_by_counts_that_differ_in_their_mix_are_real():
    edges, truth = planted([40, 40], [[0, 0], [1] * 5], 200)
    H = hr.Hypergraph(edges, range(80))
    found = hr.roles(H, 2)
    assert ari(truth, found.role_of) == 1 and found.profiles.counting == "incident"
    assert found.trust.structured and found.trust.stability == 1
    assert hr.roles(H, counting="contained").profiles.counting == "contained"
    assert "not tested" in hr.roles(hr.profiles(H).restrict(range(60))).trust.verdict


@pytest.mark.parametrize("counting", ["incident", "contained"])
def test_names_differ_and_follow_how_busy_the_members_are(counting):
    edges, _ = planted([200], [[0, 0], [0] * 4], tail=1)
    H = hr.Hypergraph(edges)
    found = hr.roles(H, 12, counting=counting)
    levels = ["Very busy", "Busy", "Ordinary", "Quiet", "Very quiet"]
    ranks = [[*map(name.startswith, levels)].index(True) for name in found.names]
    medians = [
        np.sort(own := H.degrees[found.role_of == x])[(len(own) - 1) // 2] for x in range(12)
    ]
    assert len(set(found.names)) == 12 and ranks == sorted(ranks)
    assert medians == sorted(medians, reverse=True)


@pytest.mark.parametrize("edges", [[[1, 2]], [range(5)], [*combinations(range(8), 2)]])
def test_nodes_that_are_all_alike_have_one_role(edges):
    found = hr.roles(hr.Hypergraph(edges), by="company")
    assert found.n_roles == 1 and not found.trust.structured


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (hr.Hypergraph([[1], [2]]), {}, "no node has company"),
        (hr.profiles(hr.Hypergraph([[1, 2]])), {}, "who meets whom"),
        (hr.Hypergraph([[1, 2]]), {"transform": "log"}, "by counts only"),
        (hr.Hypergraph([[1, 2]]), {"n_roles": 201}, "at most 200"),
        (hr.Hypergraph([[1, 2]]), {"by": "degree"}, "counts, company"),
    ],
)
def test_bad_input(given, options, message):
    with pytest.raises(hr.InputError, match=message):
        hr.roles(given, **{"by": "company"} | options)


def test_a_hospitals_jobs(data):
    H = hr.read(data / "hypergraphs" / "hospital-lyon.json")
    jobs = [hr.node_labels(H, "type")[node] for node in H.nodes]
    assert ari(jobs, hr.roles(H, 4, by="company").role_of) > 0.55
    assert ari(jobs, hr.roles(H, by="company").role_of) > 0.45
