"""Tables and hypergraphs where anyone can see the answer, with the defaults."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import special_ortho_group
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score as ari

import hedgerow as hr

DIMENSIONS = (2, 5, 20)


@pytest.fixture
def random(request):
    return np.random.default_rng(list(request.node.name.encode()))


def around(centres, sizes, random):
    truth = np.repeat(np.arange(len(centres)), sizes)
    return centres[truth] + random.standard_normal((len(truth), centres.shape[1])), truth


def scattered(count, dimensions, random, least=8):
    centres = random.standard_normal((count, dimensions))
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    return centres * least / apart[apart > 0].min()


def assert_found(X, truth):
    """Every group, however small, is a cluster; rows with a truth of -1 may go anywhere."""
    kept = truth >= 0
    for count in (truth.max() + 1, None):
        found = hr.cluster(X, count)
        assert ari(truth[kept], found.labels[kept]) >= 0.95
        homes = pd.crosstab(truth[kept], found.labels[kept]).idxmax(axis=1)
        assert homes.is_unique
    return found


@pytest.mark.parametrize("dimensions", DIMENSIONS)
def test_coin_flips_define_no_cluster(dimensions, random):
    X, truth = around(scattered(3, dimensions, random), 150, random)
    coins = {"flag": random.integers(2, size=450), "side": random.choice(["l", "r"], 450)}
    found = assert_found(pd.DataFrame(X).assign(**coins), truth)
    assert "Related to no other column, and so defining no cluster: flag, side." in found.notes
    assert found.trust.separated


@pytest.mark.parametrize(("rows", "dimensions"), [(100, 2), (500, 1), (500, 8), (3000, 3)])
def test_noise_and_a_coin_have_no_structure(rows, dimensions, random):
    X = np.c_[random.standard_normal((rows, dimensions)), random.integers(2, size=rows)]
    found = hr.cluster(X)
    assert (found.n_clusters, found.trust.structured) == (1, False)
    assert "no structure" in hr.cluster(X, 2).trust.verdict


@pytest.mark.parametrize("dimensions", DIMENSIONS)
def test_small_far_groups_are_clusters(dimensions, random):
    assert_found(*around(scattered(3, dimensions, random, 30), [3000, 200, 20], random))
    centres = np.vstack([scattered(3, dimensions, random), np.full(dimensions, 1000)])
    assert_found(*around(centres, [300, 300, 300, 40], random))


@pytest.mark.parametrize("dimensions", (2, 10))
def test_a_second_look_finds_fifty_rows_in_a_long_table(dimensions, random):
    centres = scattered(4, dimensions, random, 12)
    centres[-1] = centres[:3].max(axis=0) + 30
    assert_found(*around(centres, [50_000, 30_000, 20_000, 50], random))


@pytest.mark.parametrize("dimensions", DIMENSIONS)
@pytest.mark.parametrize(("count", "size"), [(15, 60), (35, 40), (100, 25)])
def test_many_groups_are_all_found(count, size, dimensions, random):
    found = assert_found(*around(scattered(count, dimensions, random), size, random))
    assert found.n_clusters == count


@pytest.mark.parametrize("shape", [(3, 5), (5, 7), (10, 10)])
def test_groups_on_a_grid_are_all_found(shape, random):
    assert_found(*around(8.0 * np.array(list(np.ndindex(shape))), 40, random))


@pytest.mark.parametrize("size", (50, 500))
@pytest.mark.parametrize("noise", (1, 10, 40))
def test_one_telling_column_is_enough(noise, size, random):
    centres = np.zeros((2, noise + 1))
    centres[0, noise // 2] = 10
    assert assert_found(*around(centres, size, random)).trust.separated


@pytest.mark.parametrize("size", (200, 1000))
def test_shapes(size, random):
    truth = np.repeat([0, 1], size)
    turn = np.pi * (0.5 + 3 * np.sqrt(np.tile(np.linspace(0, 1, size), 2)))
    spirals = (turn * (1 - 2 * truth))[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    assert_found(spirals + random.normal(0, 0.15, spirals.shape), truth)
    assert_found(*make_moons(2 * size, noise=0.06, random_state=size))
    angle = random.uniform(0, 2 * np.pi, 2 * size)
    ring = 10 * truth[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    ring += random.standard_normal(ring.shape) * np.where(truth, 0.5, 1)[:, None]
    strays = random.uniform(-15, 15, (size // 20, 2))
    assert_found(np.vstack([ring, strays]), np.append(truth, [-1] * len(strays)))


@pytest.mark.parametrize(("rows", "dimensions"), [(100, 3), (500, 2), (300, 40), (600, 8)])
def test_one_cloud_is_never_separated(rows, dimensions, random):
    noise = random.standard_normal((rows, dimensions))
    cloud = noise + 1.5 * random.standard_normal((rows, 1))
    for X in (cloud, np.exp(cloud), (cloud - 1.5).clip(0), np.repeat(noise, 2, axis=1)):
        for count in (None, 2):
            trust = hr.cluster(X, count).trust
            assert not trust.separated and "separated" not in trust.verdict


@pytest.mark.parametrize("dimensions", DIMENSIONS)
def test_pairs_of_blobs_give_two_levels(dimensions, random):
    centres = np.repeat(scattered(3, dimensions, random, 50), 2, axis=0)
    steps = random.standard_normal((3, dimensions))
    centres[::2] += 9 * steps / np.linalg.norm(steps, axis=1, keepdims=True)
    X, truth = around(centres, 100, random)
    found = hr.cluster(X)
    assert ari(truth // 2, found.levels[3]) == 1 and ari(truth, found.levels[6]) > 0.98
    assert min(found.trust.level_stability[count] for count in (3, 6)) > 0.95


@pytest.mark.parametrize("count", (2, 3, 7, 30, 400))
def test_any_count_is_met_and_its_levels_are_nested(count, random):
    found = hr.cluster(random.standard_normal((400, 5)) + random.standard_normal((400, 1)), count)
    assert len(set(found.labels)) == count and len(found.levels.columns) > 1
    for coarse, fine in pairwise(found.levels.to_numpy().T):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine))


def test_a_category_that_cuts_across_groups_hides_no_gap(random):
    centres = np.array([[0, 0, 0, 0], [6, 0, 0, 0], [0, 25, 25, 0]])
    X, truth = around(centres, 150, random)
    large = random.integers(2, size=len(X))
    assert_found(
        pd.DataFrame(X + np.outer(large, [2.5, 0, 0, 0])).assign(size=large.astype(bool)), truth
    )


@pytest.mark.parametrize("dimensions", DIMENSIONS)
def test_a_far_row_is_the_oddest(dimensions, random):
    X, _ = around(scattered(3, dimensions, random), 100, random)
    X[17, 1] = X[:, 1].max() + 25
    oddest = hr.cluster(X).outliers(2)
    assert (oddest.index[0], oddest["odd_in"].iloc[0]) == (17, "1")
    assert oddest["outlier"].iloc[0] > 2 * oddest["outlier"].iloc[1]


def test_a_wild_cell_is_odd_though_its_neighbours_lack_that_column(random):
    X, _ = around(scattered(3, 3, random), 1000, random)
    X[random.random(len(X)) < 0.1, 1] = np.nan
    new = X[::100].copy()
    new[:, 1] = 1e4
    placed = hr.cluster(X).model.apply(new)
    assert placed["outlier"].min() > 100 and set(placed["odd_in"]) == {"1"}


def test_no_row_is_odd_for_a_coin_flip_or_for_being_the_commonest(random):
    X, _ = around(scattered(3, 3, random), 300, random)
    found = hr.cluster(pd.DataFrame(X).assign(side=random.choice(["l", "r"], len(X))))
    assert not any("side" in words for words in found.odd_in)
    heaped = hr.cluster(np.vstack([X, np.full((5000, 3), 200)]))
    assert heaped.outlier[-1] < 1


def test_one_cell_does_not_place_a_new_row(random):
    X, truth = around(np.array([[0] * 12, [5] * 12]), 200, random)
    flag = (truth == 1) & (random.random(400) < 0.05)
    frame = pd.DataFrame(X).assign(flag=flag, kind=np.where(flag, "rare", "usual"))
    frame.loc[(truth == 1) & (random.random(400) < 0.2), 3] = np.nan
    found = hr.cluster(frame, 2)
    new = frame.iloc[:4].copy()
    new.loc[0, "flag"], new.loc[1, "kind"], new.loc[2, 3], new.loc[3, 5] = True, "rare", np.nan, 1e6
    assert found.predict(new).tolist() == [found.labels[0]] * 4


def test_a_placeholder_in_one_cell_moves_no_row(random):
    X, truth = around(np.array([[0, 0, 0, 0, 0], [6, 6, -6, 6, 9], [0, 6, 6, 0, 0]]), 100, random)
    spoilt = X[100:200].copy()
    spoilt[:, 4] = -16
    found = hr.cluster(X)
    assert set(found.predict(spoilt)) == {found.labels[100]}
    X[100] = spoilt[0]
    assert ari(truth, hr.cluster(X).labels) == 1


@pytest.mark.parametrize("rows", (24, 30))
def test_a_short_table_shows_a_wide_gap(rows, random):
    truth = np.arange(rows) % 2
    assert_found(np.c_[9 * truth + 0.6 * random.random(rows), random.random(rows)], truth)


def test_heaps_of_copies_that_share_no_value_are_separated():
    found = hr.cluster(pd.DataFrame([list("xup"), list("yvq"), list("zwr")] * 20))
    assert (found.n_clusters, found.trust.separated, set(found.odd_in)) == (3, True, {""})


@pytest.mark.parametrize("dimensions", DIMENSIONS)
@pytest.mark.parametrize(("copies", "blobs"), [(60, 1), (500, 2), (5000, 1)])
def test_a_far_heap_of_identical_rows_is_a_cluster(copies, blobs, dimensions, random):
    X, truth = around(
        np.outer(range(blobs + 1), [20] * dimensions), [copies] + [400] * blobs, random
    )
    X[truth == 0] = 0
    found = assert_found(X, truth)
    assert found.trust.separated and found.predict(X[:1] + 0.1) == found.labels[0]


def test_dormant_customers_are_a_cluster(random):
    active = np.c_[
        random.poisson(20, 900), random.lognormal(5, 0.3, 900), random.normal(50, 5, 900)
    ]
    assert_found(np.vstack([np.zeros((700, 3)), active]), np.repeat([0, 1], [700, 900]))
    X, truth = around(np.outer([0, 20, 40], [1, 1, 1]), 400, random)
    X[truth == 0] = 0
    people = {"age": random.integers(18, 80, 1200), "town": random.choice(list("abcdef"), 1200)}
    assert_found(pd.DataFrame(X).assign(**people), truth)


def test_copies_within_a_cloud_are_no_cluster(random):
    X = random.standard_normal((500, 3))
    assert not hr.cluster(np.vstack([X, X[:5].repeat(100, axis=0)])).trust.separated


def drawn_edges(nodes, count, random):
    return [random.choice(nodes, random.integers(2, 5), replace=False) for _ in range(count)]


@pytest.mark.parametrize(
    ("nodes", "edges", "repeats"), [(60, 150, 1), (300, 600, 5), (3000, 700, 1), (3000, 900, 3)]
)
def test_a_random_hypergraph_has_no_structure(nodes, edges, repeats, random):
    H = hr.Hypergraph(drawn_edges(nodes, edges, random) * repeats)
    found = hr.cluster(H)
    assert (found.n_clusters, found.trust.structured) == (1, False)
    assert "no groups that keep to themselves" in hr.cluster(H, 3).trust.verdict


@pytest.mark.parametrize(("groups", "size"), [(100, 10), (300, 8)])
def test_planted_groups_are_not_merged(groups, size, random):
    edges = [at * size + x for at in range(groups) for x in drawn_edges(size, 4 * size, random)]
    H = hr.Hypergraph(edges + drawn_edges(groups * size, groups, random))
    assert assert_found(H, np.array(H.nodes) // size).trust.separated


def test_a_hypergraph_has_levels_and_outliers(random):
    edges = [at * 20 + x for at in range(6) for x in drawn_edges(20, 200, random)]
    edges += [at * 40 + x for at in range(3) for x in drawn_edges(40, 30, random)]
    H = hr.Hypergraph(edges + drawn_edges(120, 5, random) + [[120, 20 * at] for at in range(6)])
    found, nodes = hr.cluster(H), np.array(H.nodes)
    for count in (3, 6):
        assert ari(nodes[nodes < 120] * count // 120, found.levels[count][nodes < 120]) == 1
    assert found.outliers(1).index[0] == 120


def test_real_customers_and_penguins(data):
    mall = hr.read_table(data / "files" / "Mall_Customers.csv")
    found = hr.cluster(hr.as_table(mall, ignore=["Age"]))
    quarters = mall.iloc[:, -2:].groupby(found.labels).median() // [40, 34]
    assert sorted(quarters.values.clip(0, (1, 2)).tolist()) == [
        [0, 0],
        [0, 2],
        [1, 0],
        [1, 1],
        [1, 2],
    ]
    assert abs(ari(mall["Gender"], hr.cluster(mall).labels)) < 0.02
    penguins = hr.read_table(next(data.glob("tables/labelled/penguins*")))
    assert ari(penguins.pop("label"), hr.cluster(penguins).labels) > 0.9
    oddest = hr.cluster(data / "files" / "marketing_campaign.csv").outliers()
    assert "Income" in oddest["odd_in"].tolist()


@pytest.mark.parametrize(("size", "spread"), [(120, 1), (60, 0)])
def test_a_second_look_finds_what_the_sample_caught_too_little_of(size, spread, random):
    X, _ = around(8 * np.eye(3, 12), 33_000, random)
    X = np.vstack([X, spread * random.standard_normal((size, 12)) - 25])
    found = hr.cluster(X)
    assert found.n_clusters == 4 and (found.labels == found.labels[-1]).sum() == size


def test_a_second_look_makes_no_group_of_a_long_tail():
    assert hr.cluster(np.random.default_rng(1).standard_t(3, (100_000, 2))).n_clusters == 1


@pytest.mark.parametrize(("rows", "columns"), [(600, 3), (3000, 5), (11_000, 5)])
def test_groups_in_counts_are_not_cut_into_tiles(rows, columns, random):
    truth = random.integers(3, size=rows)
    assert assert_found(random.poisson(2 + 15 * np.eye(3, columns)[truth]), truth).n_clusters == 3


@pytest.mark.parametrize(("rows", "power"), [(1000, 2.5), (8000, 1.7)])
def test_independent_counts_with_many_copies_are_one_cluster(rows, power, random):
    assert hr.cluster(random.zipf(power, (rows, 4))).n_clusters == 1


def test_tiny_groups_far_apart(random):
    found = assert_found(*around(np.array([[0, 0], [100, 0], [0, 100]]), 5, random))
    assert found.trust.separated
    assert_found(*around(scattered(21, 3, random, 20), random.integers(6, 16, 21), random))


@pytest.mark.parametrize("width", (3, 4, 6, 12))
def test_curves_on_a_plane_in_any_number_of_columns(width, random):
    truth, turn = np.arange(1000) % 2, np.linspace(0, 2 * np.pi, 1000)
    rings = (1 + truth)[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    waves = np.c_[turn, np.sin(turn) + 1.4 * truth]
    for plane, groups in ((rings, truth), (waves, truth), make_moons(1000, random_state=0)):
        X = np.pad(plane, ((0, 0), (0, width - 2))) + random.normal(0, 0.04, (1000, width))
        assert_found(X @ special_ortho_group.rvs(width, random_state=random), groups)


@pytest.mark.parametrize("width", (251, 500, 501, 2000))
def test_three_telling_columns_among_many(width, random):
    assert_found(*around(6 * np.eye(3, width), 100, random))


def test_many_uneven_topics_in_many_columns(random):
    X, truth = around(random.normal(size=(60, 384)), 6 + 300 // np.arange(1, 61), random)
    assert assert_found(X / np.linalg.norm(X, axis=1, keepdims=True), truth).n_clusters == 60


def said_twice(kind, rows, random):
    code, celsius = random.integers(4, size=rows), random.normal(size=rows)
    name = pd.Series(code).map("kind {}".format)
    day = pd.Series(pd.Timestamp("2020") + pd.to_timedelta(random.integers(1460, size=rows), "D"))
    later = day + pd.to_timedelta(random.integers(1, 9, rows), "D")
    return {
        "code": {"name": name, "code": code},
        "one-hot": dict(pd.get_dummies(name, dtype=int)),
        "nested": {"country": name, "city": name + random.choice([" north", " south"], rows)},
        "units": {"celsius": celsius, "fahrenheit": (32 + 1.8 * celsius).round(1)},
        "dates": {"made": day, "sent": later, "year": later.dt.year, "month": day.dt.month},
    }[kind]


@pytest.mark.parametrize("kind", ("code", "one-hot", "nested", "units", "dates"))
def test_columns_that_say_one_thing_twice_make_no_clusters(kind, random):
    X, truth = around(scattered(3, 3, random, 10), 300, random)
    twice = said_twice(kind, 900, random)
    assert_found(pd.DataFrame(X).assign(**twice), truth)
    assert not hr.cluster(
        pd.DataFrame(random.normal(size=(900, 3))).assign(**twice)
    ).trust.structured


def test_nights_and_weekends_are_no_gaps_but_a_long_pause_is(random):
    days = pd.Series(random.choice(pd.bdate_range("2024-01-08", periods=15), 600))
    times = days + pd.to_timedelta(random.uniform(9, 17, 600), "h")
    assert not hr.cluster(pd.DataFrame({"time": times})).trust.structured
    later = np.arange(600) % 2
    assert_found(pd.DataFrame({"time": times + pd.to_timedelta(200 * later, "D")}), later)


def test_a_few_odd_rows_do_not_use_up_one_of_two_clusters(random):
    X, truth = around(np.outer([0, 1.2], np.ones(8)), 400, random)
    X[:20, 0] = -7 + random.normal(0, 0.1, 20)
    assert ari(truth, hr.cluster(X, 2).labels) > 0.7


def test_the_seed_and_a_columns_sign_do_not_change_the_count(random):
    X, _ = around(random.normal(size=(4, 10)), 150, random)
    found = [hr.cluster(X, seed=seed) for seed in range(3)] + [hr.cluster(X * np.r_[-1, [1] * 9])]
    assert len({x.n_clusters for x in found}) == 1 < found[0].n_clusters
    assert min(ari(found[0].labels, x.labels) for x in found) > 0.95


def test_a_level_parts_two_far_triples(random):
    triple = np.array([[0, 0], [9, 0], [4, 8]])
    X, truth = around(np.vstack([triple, triple + 100]), [200, 30, 90, 40, 300, 60], random)
    found = hr.cluster(X)
    assert ari(truth // 3, found.levels[2]) == 1 and ari(truth, found.labels) > 0.99


@pytest.mark.parametrize("method", ("auto", "spectral"))
def test_no_cluster_is_below_the_least_size(method, random):
    X, truth = around(scattered(4, 3, random, 20), [200, 100, 50, 15], random)
    found = hr.cluster(X, method=method, min_size=20)
    assert min(x.value_counts().min() for _, x in found.levels.items()) >= 20
    assert ari(truth[:350], found.labels[:350]) > 0.9 and found.labels.min() == 0
    assert len(sizes := hr.cluster(X, 4, method, min_size=60).sizes) == 4 and sizes.min() >= 60
    with pytest.raises(hr.InputError, match="would need more than the table's 365"):
        hr.cluster(X, 4, method, min_size=100)


def test_the_least_size_is_of_the_table_and_not_its_sample(random, monkeypatch):
    monkeypatch.setattr("hedgerow.construction.features.sample.SAMPLE_ROWS", 400)
    X, _ = around(scattered(3, 3, random, 20), [2000, 1700, 300], random)
    assert hr.cluster(X, min_size=200).sizes.tolist() == [2000, 1700, 300]
    assert hr.cluster(X, min_size=301).n_clusters == 2


@pytest.mark.parametrize("method", ("auto", "spectral"))
def test_memberships_sum_to_one_and_hold_the_confidence(method, random):
    X, _ = around(np.outer(range(3), [2, 2]), 100, random)
    frame = pd.DataFrame(np.vstack([X, [np.nan] * 2]), [f"row {x}" for x in range(301)])
    found = hr.cluster(frame, 3, method)
    shares = found.memberships
    assert shares.index.equals(found.to_frame().index) and list(shares) == [0, 1, 2]
    assert shares.sum(axis=1).tolist() == pytest.approx([1] * 300 + [0])
    assert shares.to_numpy()[range(301), found.labels] == pytest.approx(found.confidence)
    assert (shares.idxmax(axis=1) == found.labels).mean() > 0.9 and shares.max(axis=1)[
        :300
    ].min() < 0.7


def test_too_many_neighbours_are_refused_before_any_search(random):
    with pytest.raises(hr.LimitError, match="k = 2,000 would fit"):
        hr.cluster(random.random((100_000, 2)), k=5000)


def test_cells_that_are_missing_together_make_no_structure(random):
    X = random.normal(size=(500, 4))
    X[:80, :2] = np.nan
    assert not hr.cluster(X).trust.structured


def test_a_few_rows_with_many_copies_are_sure_of_their_clusters(random):
    truth = np.repeat(range(8), 20)
    found = assert_found(100 * random.normal(size=(8, 4))[truth], truth)
    assert found.confidence.min() == 1


def test_two_close_parallel_lines_are_not_one_column_twice(random):
    truth, x = np.arange(600) % 2, random.uniform(0, 100, 600)
    assert hr.cluster(np.c_[x, x + 6 * truth + random.normal(0, 0.2, 600)]).trust.structured


def test_the_smallest_island_is_separated(random):
    assert assert_found(*around(np.array([[0, 0], [99, 99]]), [500, 4], random)).trust.separated


def test_the_least_size_passes_over_repeated_measurements(random):
    X, truth = around(50 * np.eye(3, 2), 50, random)
    found = hr.cluster(X.repeat(5, axis=0) + random.normal(0, 0.001, (750, 2)), min_size=20)
    assert ari(truth.repeat(5), found.labels) == 1
