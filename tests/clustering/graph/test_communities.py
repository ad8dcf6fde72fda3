"""The default method on hypergraphs: plain cases, and each stage by itself."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import hedgerow as hr
from hedgerow.clustering.graph import spectral
from hedgerow.clustering.graph.chance import beats_chance, distinct
from hedgerow.clustering.graph.communities import Communities
from hedgerow.clustering.graph.leiden import leiden, modularity
from hedgerow.clustering.graph.modularity import Run, best_partition, link_graph, shares_inside
from hedgerow.clustering.graph.resolution import leak, reunited, unmerged
from hedgerow.clustering.graph.settings import AUTO
from hedgerow.clustering.graph.sizes import absorbed, without_strays
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.walk import Walk
from hedgerow.inputs import as_dataset

METHODS = ["auto", "spectral", "modularity"]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def groups_of(*sizes):
    return np.repeat(range(len(sizes)), sizes)


def within(groups, per_node, random, activity=None):
    """Hyperedges of two to four members of one group."""
    edges, activity = [], np.ones(len(groups)) if activity is None else activity
    for group in np.unique(groups):
        nodes = np.flatnonzero(groups == group)
        shape, chances = (round(per_node * len(nodes)), 4), activity[nodes] / activity[nodes].sum()
        rows = random.choice(nodes, shape, p=chances).tolist()
        edges += [row[: random.integers(2, 5)] for row in rows]
    return edges


def planted(groups, random, per_node=6, across=0.3):
    edges = within(groups, per_node, random) + within(0 * groups, across, random)
    return hr.Hypergraph(edges, range(len(groups)))


def graph_of(H):
    return link_graph(H.incidence(), H.weights, 0)


def assert_found(H, truth, least=0.95):
    """With and without the count."""
    for count in (truth.max() + 1, None):
        found = hr.cluster(H, count)
        assert found.n_clusters == truth.max() + 1 and ari(truth, found.labels) >= least
        assert found.trust.structured and "noise" not in found.trust.verdict
    return found


@pytest.mark.parametrize("across", [0, 0.3])
@pytest.mark.parametrize("sizes", [(450, 50, 50), (1800, 12), (700, 10, 10, 10, 10)])
def test_a_large_community_stays_whole(sizes, across, random):
    truth = groups_of(*sizes)
    assert_found(planted(truth, random, across=across), truth)


def test_the_slack_puts_no_small_group_into_a_large_community(random):
    truth = groups_of(2000, 12, 12, 12, 12)
    assert hr.cluster(planted(truth, random, 5, across=1.2)).n_clusters == 5


@pytest.mark.parametrize("heavy", [3, 50])
@pytest.mark.parametrize("by", ["weights", "repeats"])
def test_groups_that_only_weights_or_repeats_show(by, heavy):
    truth = groups_of(*[6 if heavy == 50 else 15] * 2)
    pairs = list(combinations(range(len(truth)), 2))
    times = [heavy if truth[a] == truth[b] else 1 for a, b in pairs]
    weighted, repeated = (
        hr.Hypergraph(pairs, None, times),
        hr.Hypergraph(np.repeat(pairs, times, 0)),
    )
    assert_found(weighted if by == "weights" else repeated, truth)


def test_random_weights_on_every_pair_are_no_groups(random):
    pairs = list(combinations(range(30), 2))
    found = hr.cluster(hr.Hypergraph(pairs, None, random.lognormal(size=len(pairs))))
    assert found.n_clusters == 1 and not found.trust.structured


def test_weights_that_hide_the_groups_are_left_aside(random):
    truth = groups_of(40, 40, 40)
    H = planted(truth, random)
    found = hr.cluster(hr.Hypergraph(H.edges, H.nodes, random.lognormal(0, 5, len(H.edges))))
    assert ari(truth, found.labels) == 1 and "left aside" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("teams", "size", "meetings", "bridges"),
    [(5, 8, 10, 4), (12, 4, 1, 0), (13, 4, 1, 0), (300, 4, 1, 0)],
)
def test_separate_pieces_are_clusters(teams, size, meetings, bridges):
    edges = np.arange(teams * size).reshape(teams, size).tolist() * meetings
    edges += [[size * at + 1, size * (at + 1)] for at in range(bridges)]
    found = assert_found(hr.Hypergraph(edges), groups_of(*[size] * teams), 1)
    assert "chance leaves such pieces" in found.trust.verdict


def test_the_data_may_choose_more_clusters_than_can_be_asked_for():
    found = hr.cluster(hr.Hypergraph(np.arange(6300).reshape(-1, 3)))
    assert found.n_clusters == 2100 and found.trust.stability > 0.8


def test_pieces_that_chance_would_not_leave_get_no_such_warning(random):
    found = hr.cluster(planted(groups_of(30, 30), random, across=0))
    assert found.trust.separated and "chance" not in found.trust.verdict


@pytest.mark.parametrize(("meetings", "clusters"), [(1, 1), (10, 2)])
def test_a_small_piece_beside_one_even_community_counts_if_it_meets_often(
    meetings, clusters, random
):
    edges = within(groups_of(600), 5, random) + [range(600, 606)] * meetings
    assert hr.cluster(hr.Hypergraph(edges)).n_clusters == clusters


def test_a_fragment_as_large_as_the_clusters_is_one_of_them():
    teams = np.arange(505).reshape(-1, 5)
    chain = np.c_[teams[:99, 0], teams[1:100, 1]].tolist()
    found = hr.cluster(hr.Hypergraph(teams[:100].tolist() * 20 + chain + [teams[100]], range(505)))
    assert ari(np.arange(505) // 5, found.labels) == 1 and found.labels.min() == 0


def heavy_tailed(seed):
    random, truth = np.random.default_rng(seed), groups_of(*[100] * 20)
    activity = 1 + random.pareto(1.2, len(truth))
    edges = within(truth, 1.8, random, activity) + within(0 * truth, 0.15, random, activity)
    met = np.unique([node for edge in edges if len(set(edge)) > 1 for node in edge])
    edges += [random.choice(len(truth), 100, replace=False) for _ in range(4)]
    return hr.Hypergraph(edges, range(len(truth))), truth, met


@pytest.mark.parametrize("count", [None, 20])
def test_heavy_tails_leave_no_strays(count):
    H, truth, met = heavy_tailed(0)
    assert hr.cluster(H, method="modularity").sizes.min() <= 6
    found = hr.cluster(H, count)
    assert found.sizes.min() > 6 and ari(truth[met], found.labels[met]) > 0.85


def test_another_seed_gives_the_same_count(random):
    H = planted(groups_of(400, 60, 30, 15, 15), random, across=1)
    assert {hr.cluster(H, seed=seed).n_clusters for seed in range(5)} == {5}


@pytest.mark.parametrize(("in_year", "chosen"), [(0.5, "classes"), (6, "years")])
def test_levels_hold_both_classes_and_years(in_year, chosen, random):
    classes = groups_of(*[25] * 18)
    years = groups_of(4, 2, 3, 4, 2, 3)[classes]
    edges = within(classes, 6, random) + within(years, in_year, random)
    found = hr.cluster(hr.Hypergraph(edges + within(0 * years, 0.3, random), range(450)))
    assert found.n_clusters == (18 if chosen == "classes" else 6)
    assert ari(classes, found.levels[18]) > 0.95 and ari(years, found.levels[6]) > 0.95


def test_a_finer_level_parts_the_classes_of_a_real_school(data):
    classes = hr.node_labels(hr.read(data / "hypergraphs" / "contact-high-school"), "label")
    found = hr.cluster(hr.read(data / "hypergraphs" / "contact-high-school-times"))
    truth = [classes[node] for node in found.nodes]
    assert max(ari(truth, level) for _, level in found.levels.items()) > 0.9


def test_the_verdict_says_only_what_was_tested(random):
    two_sided = np.c_[random.integers(50, size=900), 50 + random.integers(50, size=900)]
    verdict = hr.cluster(hr.Hypergraph(two_sided)).trust.verdict
    assert "no groups that keep to themselves" in verdict and "noise" not in verdict


def test_the_verdict_with_features_is_a_hypergraphs_too(random):
    found = hr.cluster(planted(groups_of(100), random), features=random.random((100, 3)))
    assert "no groups that keep to themselves" in found.trust.verdict


def test_the_shuffle_tells_groups_from_the_cuts_of_an_even_hypergraph(random):
    for truth in (groups_of(200), groups_of(100, 100)):
        H = planted(truth, random, across=2)
        hyperedges, labels = distinct((H.incidence(), H.weights)), leiden(graph_of(H), 1.0, 0)
        assert beats_chance(hyperedges, labels, 0, AUTO) == bool(truth.max())


def test_the_best_run_wins_and_slack_joins_what_hardly_differs(random):
    truth = groups_of(50, 50, 6)
    graph = graph_of(planted(truth, random, across=0.5))
    assert ari(truth, best_partition(graph, [Run(0 * truth, 0), Run(truth, 0)], None, 0)) == 1
    assert best_partition(graph, [Run(truth, 0)], None, 0.2).max() == 1


def test_more_runs_reach_a_higher_modularity(random):
    data = as_dataset(planted(groups_of(*[30] * 12), random, per_node=1, across=1.5))

    def reached(seed, runs):
        search = Communities(data.vertices, data.laplacian, 12, seed, replace(AUTO, runs=runs))
        return modularity(search.graph, search.highest_modularity(12).labels)

    assert max(reached(seed, AUTO.runs) - reached(seed, 2) for seed in range(3)) > 1e-6


def test_eigenvectors_replace_a_poor_partition(random):
    truth = groups_of(60, 60, 60)
    data = as_dataset(planted(truth, random))
    search = Communities(data.vertices, data.laplacian, 3, 0, AUTO)
    poor = search.natural._replace(labels=np.arange(180) % 3)
    assert ari(truth, search.or_spectral(poor, 3).labels) == 1


def test_small_groups_that_modularity_merged_are_parted(random):
    truth = groups_of(*[10] * 40)
    assert ari(truth, unmerged(graph_of(planted(truth, random)), truth // 2, 0, AUTO).labels) == 1


@pytest.mark.parametrize("length", [75, 150])
def test_a_chain_that_parts_anywhere_is_left_as_it_is(length):
    graph = graph_of(hr.Hypergraph([[at, at + 1] for at in range(2999)]))
    labels = np.arange(3000) // length
    assert (unmerged(graph, labels, 0, AUTO).labels == labels).all()


def test_a_long_chain_is_one_cluster():
    assert hr.cluster(hr.Hypergraph([[at, at + 1] for at in range(9999)])).n_clusters == 1


@pytest.mark.parametrize("size", [33, 34, 2000])
def test_the_links_of_one_hyperedge_keep_degrees_and_have_no_clean_cut(size):
    graph = graph_of(hr.Hypergraph([range(size)]))
    np.testing.assert_allclose(graph.sum(axis=1), 1)
    assert (graph != graph.T).nnz == 0
    assert leak(graph, leiden(graph, 1.0, 0)) > 2 * AUTO.solid


def test_shares_inside_count_every_link(random):
    members = (random.random((12, 80)) < 0.6) * random.uniform(0.5, 2, (12, 80))
    weights, labels = random.random(12), random.integers(3, size=80)
    links = members.T * (weights / (np.count_nonzero(members, axis=1) - 1)) @ members
    np.fill_diagonal(links, 0)
    between = np.eye(3)[labels].T @ links @ np.eye(3)[labels] / links.sum()
    expected = between.trace(), np.square(between.sum(axis=1)).sum()
    assert shares_inside(sparse.csr_array(members), weights, labels) == pytest.approx(expected)


def test_huge_hyperedges_are_groups_only_where_they_keep_apart(random):
    crowds = hr.cluster(hr.Hypergraph([random.permutation(1500)[:700] for _ in range(4)]))
    assert crowds.n_clusters == 1 and not crowds.trust.structured
    halls = hr.cluster(hr.Hypergraph([range(1000), range(1000, 2000)]))
    assert halls.n_clusters == 2 and halls.trust.structured


@pytest.mark.parametrize("seed", range(5))
def test_the_overlap_of_two_heavy_crowds_is_no_finding(seed, random):
    crowds = [random.permutation(3000)[:size] for size in (1200, 2600)]
    H = hr.Hypergraph([*random.integers(3000, size=(9000, 3)).tolist(), *crowds * 30])
    assert not hr.cluster(H, seed=seed).trust.structured


def test_only_communities_that_fail_the_test_are_joined(random):
    truth = groups_of(400, 20, 20)
    graph = graph_of(planted(truth, random))
    pieces = leiden(graph, 1.0, 0)
    assert modularity(graph, pieces) > modularity(graph, truth)
    assert ari(truth, reunited(graph, pieces, lambda _: False, AUTO)) == 1
    assert (reunited(graph, pieces, lambda _: True, AUTO) == pieces).all()


@pytest.mark.parametrize(
    ("size", "meetings", "stays"), [(5, 5, False), (5, 7, True), (24, 1, False), (25, 1, True)]
)
def test_strays_are_both_few_and_weakly_held(size, meetings, stays, random):
    labels = groups_of(100, size)
    edges = within(labels[:100], 5, random) + [range(100, 100 + size)] * meetings + [[0, 100]]
    graph = graph_of(hr.Hypergraph(edges, range(len(labels))))
    assert without_strays(graph, labels, 1, AUTO).max() == stays


def test_a_small_cluster_joins_the_one_it_is_linked_to_most():
    links = sparse.csr_array(([1.0, 3, 1], ([0, 3, 4], [6, 6, 7])), (9, 9))
    labels = absorbed(links + links.T, np.array([0, 0, 0, 1, 1, 1, 2, 2, 3]), 3)
    assert labels.tolist() == [0, 0, 0, 1, 1, 1, 1, 1, 2]


@pytest.mark.parametrize("method", METHODS)
def test_min_size_joins_a_small_cluster_and_leaves_out_a_small_piece(method, random):
    truth = groups_of(40, 40, 15, 14)
    edges = within(truth, 8, random) + [[40 + at, 80 + at] for at in range(4)] + [[0, 40], [0, 80]]
    H = hr.Hypergraph(edges, range(len(truth)))
    for least, expected in ((14, [0, 1, 2, 3]), (15, [0, 1, 2, -1]), (16, [1, 0, 0, -1])):
        found = hr.cluster(H, method=method, min_size=least)
        assert found.labels.tolist() == np.array(expected)[truth].tolist()
        assert all(x[x >= 0].value_counts().min() >= least for _, x in found.levels.items())


@pytest.mark.parametrize("method", METHODS)
def test_min_size_and_a_count_both_hold(method, random):
    H = planted(groups_of(120, 50, 10), random)
    found = hr.cluster(H, 3, method, min_size=20)
    assert found.n_clusters == 3 and found.sizes.min() >= 20
    with pytest.raises(hr.InputError, match="3 clusters of at least 61 nodes"):
        hr.cluster(H, 3, method, min_size=61)


@given(
    st.lists(st.lists(st.integers(0, 15), min_size=1, max_size=4), min_size=1, max_size=14),
    st.sampled_from(METHODS),
    st.sampled_from([None, 1, 2, 4]),
    st.integers(2, 5),
)
def test_any_small_hypergraph_keeps_min_size_or_says_why_not(edges, method, count, least):
    try:
        found = hr.cluster(hr.Hypergraph(edges), count, method, min_size=least)
    except hr.InputError as error:
        assert "at least" in str(error) or "were asked for" in str(error)
        return
    assert found.sizes.min() >= least and found.n_clusters == (count or found.n_clusters)
    assert not found.trust.stability > 1


def test_memberships_name_both_groups_of_a_shared_node(random):
    first = groups_of(*[60] * 4)
    second = np.where(np.arange(240) % 4 == 0, (first + random.integers(1, 4, 240)) % 4, first)
    pools = [np.flatnonzero((first == group) | (second == group)) for group in range(4)]
    edges = [random.choice(pool, 4, replace=False) for pool in pools for _ in range(600)]
    found = hr.cluster(hr.Hypergraph(edges, range(240)), 4)
    cluster_of = found.labels[1::60]
    expected = np.eye(4, dtype=bool)[cluster_of[first]] | np.eye(4, dtype=bool)[cluster_of[second]]
    is_right = ((found.memberships.to_numpy() >= 0.25) == expected).all(axis=1)
    assert is_right[first != second].mean() > 0.9 and is_right[first == second].all()


@pytest.mark.parametrize("count", [3, 6])
def test_memberships_name_the_right_set_among_noise_and_without_a_count(count, random):
    first = groups_of(*[60] * count)
    other = (first + random.integers(1, count, len(first))) % count
    second = np.where(np.arange(len(first)) % 4 == 0, other, first)
    pools = [np.flatnonzero((first == group) | (second == group)) for group in range(count)]
    pools = pools * 600 + [len(first)] * 60 * count
    edges = [random.choice(pool, random.integers(2, 6), replace=False) for pool in pools]
    found = hr.cluster(hr.Hypergraph(edges, range(len(first))))
    sets = np.eye(count, dtype=bool)[found.labels[1::60]]
    is_right = (found.memberships.to_numpy() >= 0.25) == (sets[first] | sets[second])
    assert is_right.all(axis=1).mean() >= 0.95


@pytest.mark.parametrize("clusters", [32, 33, 2000])
def test_memberships_follow_the_incidences_in_a_huge_hyperedge(clusters, monkeypatch):
    labels = np.arange(4000) % clusters
    H = hr.Hypergraph(
        [np.flatnonzero(labels == x) for x in range(clusters)] + [range(4000)], range(4000)
    )
    laplacian = Laplacian.of(H.incidence(), H.weights)
    monkeypatch.setattr(spectral, "EXACT_SHARES", 2**30)
    exact = spectral.memberships(laplacian, labels)
    monkeypatch.setattr(spectral, "EXACT_SHARES", 0)
    shares = spectral.memberships(laplacian, labels)
    assert shares.nnz <= 33 * 4000 and abs(shares - exact).max() <= (clusters > 32) / 32
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_the_walk_is_zhous(random):
    H = hr.Hypergraph([[0, 1, 2], [2, 3], [0, 3, 4, 1]], range(6), [1, 2, 5])
    members = H.incidence().toarray()
    links = members.T @ (members * (H.weights / H.sizes)[:, None])
    walk = Walk.of(Laplacian.of(H.incidence(), H.weights))
    for step, plain in ((walk.step, links), (walk.to_others().times, links * (1 - np.eye(6)))):
        np.testing.assert_allclose(
            step(np.eye(6)), plain / plain.sum(1)[:, None].clip(1e-9), atol=1e-12
        )


def test_the_walk_holds_any_weights_in_single_precision():
    H = hr.Hypergraph([[0, 1], [2, 3]], weights=[1, 1e-200])
    walk = Walk.of(Laplacian.of(H.incidence(), H.weights), np.float32)
    np.testing.assert_allclose(walk.step(np.arange(4.0)[:, None]).ravel(), [0.5, 0.5, 2.5, 2.5])


def test_small_components_do_not_use_up_an_embedding(random):
    truth = groups_of(50, 50, 50)
    pairs = np.arange(150, 230).reshape(-1, 2).tolist()
    H = hr.Hypergraph([*planted(truth, random).edges, *pairs], range(230))
    rows = hr.spectral_embedding(H, 3).to_numpy()
    assert ari(truth, (rows[:150] @ rows[[0, 50, 100]].T).argmax(axis=1)) == 1
    assert not rows[150:].any()


@pytest.mark.parametrize(("size", "has_axis"), [(9, False), (10, True)])
def test_a_component_gets_an_axis_from_its_share_of_the_nodes(size, has_axis, random):
    H = planted(groups_of(40, size), random, across=0)
    assert hr.spectral_embedding(H, 5).to_numpy()[40:].any() == has_axis
