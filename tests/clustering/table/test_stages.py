"""Each stage of the default method for tables, by itself."""

import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score as ari

from hedgerow.clustering.table import columns, modes
from hedgerow.clustering.table.embedding import Embedding
from hedgerow.clustering.table.islands import find_islands
from hedgerow.clustering.table.joining import cluster_tree, with_least_size
from hedgerow.clustering.table.links import leak
from hedgerow.clustering.table.peaks import peak_tree
from hedgerow.clustering.table.repetitions import find_repetitions
from hedgerow.clustering.table.structure import find_structure
from hedgerow.clustering.table.valleys import is_blob, valley
from hedgerow.construction.features.encoding import Encoder
from hedgerow.inputs import as_dataset


@pytest.fixture
def random():
    return np.random.default_rng(0)


def numeric(values):
    return np.zeros(values.shape[1], bool)


def assessed(values):
    return columns.assess(values, values, numeric(values), np.arange(len(values)))


def embedded(values):
    encoder = Encoder.fit(values, numeric(values))
    return Embedding.of(encoder.masked(values), encoder, ~numeric(values))


def islands_of(rows, counts=None):
    counts = np.ones(len(rows)) if counts is None else counts
    return find_islands(rows.astype(np.float32), counts, rows.shape[1])


def structure_of(table):
    data = as_dataset(table)
    return find_structure(data.recipe, data.sample, data), data.points.of_row


@settings(max_examples=15)
@given(oracles.seeds)
def test_chi_square_is_scipys_with_its_mean_made_exact(seed):
    codes = np.random.default_rng(seed).integers(3, size=(2, 90))
    squares, freedom = columns._chi_square(codes)
    plain = stats.chi2_contingency(stats.contingency.crosstab(*codes).count, correction=False)
    assert freedom[0, 1] == plain.dof
    assert squares[0, 1] == pytest.approx(plain.statistic * 89 / 90, abs=1e-3)


def test_a_column_counts_if_it_is_related_or_has_modes(random):
    x, noise, coin = random.normal(size=400), random.normal(size=400), random.integers(2, size=400)
    modal = random.normal(size=400) + 9 * random.integers(2, size=400)
    found = assessed(np.c_[x, abs(x) + random.normal(0, 0.3, 400), modal, noise, coin])
    assert found.related and found.weights.tolist() == [1, 1, 1, 0.3, 0]
    assert not assessed(np.c_[modal, noise, coin]).related


def test_relations_too_weak_for_any_pair_add_up(random):
    noise = random.normal(size=(60, 400))
    assert assessed(noise + 0.3 * random.normal(size=(60, 1))).related
    assert not assessed(noise).related


def test_ways_to_say_one_thing_twice(random):
    celsius, city, day = random.normal(size=500), *random.integers([[12], [1000]], size=(2, 500))
    flags = random.integers(3, size=(500, 1)) == np.arange(3)
    close = celsius + random.normal(0, 0.3, 500)
    values = np.c_[
        celsius, (18 * celsius).round(), city, city // 4, day, day // 30 % 12, flags, close
    ]
    found = find_repetitions(values, np.arange(10) == 2)
    assert np.flatnonzero(found.repeated).tolist() == [1]
    assert oracles.partition(found.family) == oracles.partition([0, 0, 1, 1, 2, 2, 3, 4, 5, 6])
    assert found.trivial[6:9, 6:9].all() and not found.trivial[0, 9]
    assert found.primary[[0, 4]].all() and not found.primary[[1, 5]].any()


def test_dithering_closes_steps_and_nights_but_no_gap(random):
    steps = random.integers(10, size=2000) + 100.0 * random.integers(2, size=2000)
    working_hours = random.integers(40, size=2000) + random.uniform(0.4, 0.7, 2000)
    spread = modes.dithered(np.c_[steps, working_hours / 2], np.array([False, True]))
    spacings = np.sort(np.diff(np.sort(spread, axis=0)[20:-20], axis=0), axis=0)
    assert spacings[-1, 0] > 85 and spacings[-2, 0] < 0.3 and spacings[-1, 1] < 0.2


def test_columns_are_scaled_by_their_spread_within_groups(random):
    side = np.arange(16) % 2
    rows = embedded(random.normal(size=(16, 3)) * [1, 50, 1] + np.outer(side, [30, 0, 0])).rows
    spreads = rows[side == 0].std(axis=0)
    assert spreads.max() < 3 * spreads.min()


def test_a_missing_cell_takes_a_value_from_its_own_group(random):
    side = np.arange(300) % 2
    values = random.normal(size=(300, 3)) + 30 * side[:, None]
    values[:20, 0] = np.nan
    rows = embedded(values).rows
    assert ari(side, rows[:, 0] > 0) == 1


def test_dimensions_are_the_datas_and_not_the_tables(random):
    plane = random.normal(size=(500, 2)) @ random.normal(size=(2, 9))
    assert embedded(plane + random.normal(0, 0.01, plane.shape)).dimensions == 2
    assert embedded(random.normal(size=(500, 9))).dimensions == 9


def test_only_a_shift_that_cuts_across_the_groups_is_taken_out(random):
    group, sex = np.arange(400) % 2, random.integers(2, size=400)
    seen = embedded(random.normal(size=(400, 2)) + np.c_[20 * group, 4 * sex])
    rows = seen.without_shifts(group, [group, sex]).rows
    assert abs(np.corrcoef(rows[:, 1], sex)[0, 1]) < 0.1 < np.corrcoef(rows[:, 0], group)[0, 1]
    assert seen.without_shifts(group, [group]) is seen


@settings(max_examples=15)
@given(oracles.seeds, st.integers(1, 5))
def test_the_spanning_tree_is_as_short_as_scipys(seed, width):
    rows = oracles.blobs(seed, 120, width, 4, spread=20)[0].astype(np.float32)
    plain = minimum_spanning_tree(squareform(pdist(rows))).sum()
    assert np.sqrt(islands_of(rows).tree.data).sum() == pytest.approx(plain, rel=0.01)


@pytest.mark.parametrize("width", [1, 2, 10, 100])
def test_islands_need_empty_space_and_more_than_a_stray(width, random):
    truth = np.repeat([0, 1, 0], [300, 5, 1])
    rows = random.normal(size=(306, width)) + 100 * np.repeat([0, 1, -1], [300, 5, 1])[:, None]
    assert ari(truth, islands_of(rows).island_of) == 1
    assert not islands_of(random.lognormal(size=(1000, width))).island_of.any()


def test_copies_make_an_island_of_a_far_row_but_not_of_each_step(random):
    rows, counts = np.vstack([random.normal(size=(200, 2)), [20, 20]]), np.append(np.ones(200), 30)
    assert np.bincount(islands_of(rows, counts).island_of).tolist() == [200, 1]
    grid, counts = np.unique(random.poisson(1, (5000, 2)), axis=0, return_counts=True)
    assert not islands_of(grid, counts).island_of.any()


def test_a_dip_between_touching_groups_stands_above_chance(random):
    truth = np.arange(1600) % 2
    tree = peak_tree(
        islands_of(random.normal(size=(1600, 2)) + np.c_[4.5 * truth, 0 * truth]), 2, 0
    )
    assert tree.heights[1] > 6 and tree.heights[2:].max(initial=0) < 3
    assert ari(truth, tree.cut(2)) > 0.85


def test_a_valley_shows_in_many_columns_and_a_cut_cloud_has_none(random):
    one, other = random.normal(size=(2, 300, 30))
    assert valley(one, other + 1).is_deep
    assert not valley(one[one[:, 0] < 0], one[one[:, 0] > 0]).is_real
    turn = random.uniform(0, np.pi, 300)
    assert is_blob(one) and not is_blob(np.c_[np.cos(turn), np.sin(turn)])


def test_the_walk_draws_a_group_together(random):
    table, truth = oracles.blobs(0, 300, 8, 3, spread=3)
    found, of_row = structure_of(table)
    before = found.cloud.view(found.encoder.bounded(found.masked))

    def within(rows):
        return rows[of_row][truth == 0].var(axis=0).sum() / rows.var(axis=0).sum()

    assert within(found.cloud.smooth) < within(before) / 3
    assert leak(found.cloud.near, found.clusters(3, 0))[0] < 0.02


def test_segments_stay_within_their_groups(random):
    found, _ = structure_of(random.normal(size=(300, 4)))
    groups = np.arange(300) % 3
    labels = found.cloud.segments(groups, 7, 0)
    assert len(set(zip(groups, labels, strict=True))) == len(set(labels)) == 7


@given(oracles.seeds, st.integers(2, 12))
def test_the_tree_joins_the_cheapest_pair_each_time(seed, count):
    random = np.random.default_rng(seed)
    rows, masses = random.random((count, 3)), random.integers(1, 9, count)
    tree = cluster_tree(rows, np.arange(count), masses, np.zeros((count, count)))
    distances, parts = squareform(pdist(rows)), [[x] for x in range(count)]

    def cost(a, b):
        return masses[a] @ distances[np.ix_(a, b)] @ masses[b] / masses[a + b].sum()

    while len(parts) > 1:
        a, b = min(((a, b) for a in parts for b in parts if a < b), key=lambda pair: cost(*pair))
        parts = [x for x in parts if x not in (a, b)] + [a + b]
        labels = pd.Series({x: at for at, part in enumerate(parts) for x in part}).sort_index()
        assert oracles.partition(tree.cut(len(parts))) == oracles.partition(labels.to_numpy())


@given(oracles.seeds, st.integers(1, 6), st.integers(1, 20))
def test_any_least_size_that_fits_is_met(seed, count, least):
    random = np.random.default_rng(seed)
    labels = np.append(np.arange(count), random.zipf(2, 120 - count) % count)
    found = with_least_size(random.random((120, 2)), labels, np.ones(120), least, count)
    assert len(sizes := np.bincount(found)) == count and sizes.min() >= least
