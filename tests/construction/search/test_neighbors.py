import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from hedgerow import (
    distance_contrast,
    nearest_neighbors,
    set_pair_breakdown,
    set_pair_distances,
    similar_rows,
)
from hedgerow.construction.search import approximate, blocks
from hedgerow.core.sorting import argsort_rows
from hedgerow.errors import InputError, LimitError
from hedgerow.parallel import parallel_config


def assert_nearest(frame, k, **measure):
    distances, lengths = oracles.set_pair(frame, **measure)
    indices, found = nearest_neighbors(frame, k, **measure)
    np.fill_diagonal(distances, np.inf)
    best = np.lexsort((lengths, distances.round(10)))[:, :k]
    rows = np.arange(len(frame))[:, None]
    np.testing.assert_allclose(found, distances[rows, best], atol=1e-9)
    np.testing.assert_allclose(found, distances[rows, indices], atol=1e-9)
    np.testing.assert_allclose(lengths[rows, indices], lengths[rows, best], atol=1e-9)
    assert all(len(set(row)) == k for row in indices.tolist())


@given(oracles.tables, oracles.measures)
def test_distances_equal_the_oracle(frame, measure):
    expected, _ = oracles.set_pair(frame, **measure)
    np.testing.assert_allclose(set_pair_distances(frame, **measure), expected, atol=1e-9)


@given(oracles.tables, oracles.measures, st.integers(1, 7))
def test_neighbours_equal_the_oracle(frame, measure, k):
    assert_nearest(frame, k, **measure)


@pytest.mark.parametrize("columns", [1, 2, 3, 12])
@pytest.mark.parametrize("seed", [0, 1])
def test_skipping_tiles_and_blocks_loses_no_neighbour(columns, seed, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_ROWS", 512)
    assert_nearest(oracles.mixed_table(seed, 1700, columns), 5)
    line = np.random.default_rng(seed).standard_normal((1700, columns)).cumsum(axis=1)
    assert_nearest(pd.DataFrame(line), 5, scaling="minmax")


@pytest.mark.parametrize("scaling", ["rank", "minmax", "none"])
@pytest.mark.parametrize(
    "measure", [{}, {"i": 0.3}, {"i": -1}, {"i": 1}, {"alpha": 1 / 63, "beta": 9 / 63}]
)
@pytest.mark.parametrize("columns", [9, 40])
def test_the_filter_loses_no_neighbour_and_no_far_pair(scaling, measure, columns, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_ROWS", 512)
    random = np.random.default_rng(columns)
    frame = oracles.mixed_table(columns, 700, columns - 3)
    frame["lattice"] = random.integers(64, size=700) / 63  # Every value is on the edge of a bin.
    frame["wild"] = random.standard_cauchy(700)
    frame["many"] = pd.Categorical(random.integers(150, size=700))
    assert_nearest(frame, 4, scaling=scaling, **measure)


@given(oracles.seeds, st.sampled_from([1e-300, 1, 1e300]), st.sampled_from([0, 1e9]))
def test_rows_are_sorted_as_numpy_sorts_them(seed, size, offset):
    random = np.random.default_rng(seed)
    values = random.normal(size=(70, 1000)).round(random.integers(6)) * size + offset
    values[:5, 0], values[5], values[6] = 1e308, np.nan, 1
    values[random.random(values.shape) < 0.1] = np.nan
    found = np.take_along_axis(values, order := argsort_rows(values), 1)
    assert np.array_equal(found, np.sort(values), equal_nan=True)
    assert (np.sort(order) == np.arange(1000)).all()


@pytest.mark.parametrize("columns", [3, 8])
def test_long_lists_of_neighbours_stay_in_order(columns, monkeypatch):
    monkeypatch.setattr(blocks, "MAX_ROWS", 512)
    assert_nearest(oracles.mixed_table(0, 900, columns), 90)


def test_wide_tables_keep_the_tie_rule():
    repeated = pd.concat([oracles.mixed_table(0, 400, 5)] * 90, axis=1, ignore_index=True)
    assert_nearest(repeated, 7)
    assert_nearest(oracles.mixed_table(1, 400, 450), 7)


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("columns", [2, 9])
def test_other_distances_equal_scipy(distance, columns):
    table = np.random.default_rng(0).standard_normal((1300, columns))
    expected = cdist(table, table, distance)
    np.fill_diagonal(expected, np.inf)
    indices, found = nearest_neighbors(table, 4, distance, scaling="none")
    np.testing.assert_allclose(found, np.sort(expected)[:, :4], atol=1e-9)
    np.testing.assert_allclose(found, np.take_along_axis(expected, indices, 1), atol=1e-9)


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("numbers", [0, 3])
def test_categories_count_as_one_hot_columns(distance, numbers):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((1300, numbers)))
    codes = pd.DataFrame(random.zipf(1.3, (1300, 3)) % 100, columns=list("abc"))
    codes[["b", "c"]] = codes[["b", "c"]].mask(random.random((1300, 2)) < 0.1)
    codes = codes.astype("category")
    table = np.hstack([frame, pd.get_dummies(codes) * np.sqrt(0.5)])
    expected = cdist(table, table, distance)
    np.fill_diagonal(expected, np.inf)
    indices, found = nearest_neighbors(frame.join(codes), 4, distance, scaling="none")
    np.testing.assert_allclose(found, np.sort(expected)[:, :4], atol=1e-9)
    np.testing.assert_allclose(found, np.take_along_axis(expected, indices, 1), atol=1e-9)


def test_a_column_with_more_values_than_16_bits_hold_stays_exact():
    table = np.random.default_rng(0).random((70_000, 3))
    alpha, beta = 0.01, 0.02
    indices, found = nearest_neighbors(table, 3, alpha=alpha, beta=beta, scaling="none")
    for row in range(0, len(table), 1500):
        gaps = abs(table - table[row])
        costs = (gaps >= alpha - 1e-9).sum(axis=1) + (gaps > beta + 1e-9).sum(axis=1)
        best = np.lexsort((gaps.sum(axis=1), costs))[1:4]
        assert indices[row].tolist() == best.tolist()
        np.testing.assert_allclose(found[row], costs[best] / 6)


def test_more_columns_than_16_bits_count():
    table = np.random.default_rng(0).random((4, 70_000))
    table[1] = table[0] + 0.01
    gaps = abs(table[:, None] - table)
    costs = (gaps >= 0.1 - 1e-9).sum(axis=2) + (gaps > 0.3 + 1e-9).sum(axis=2)
    np.testing.assert_allclose(set_pair_distances(table, scaling="none"), costs / costs.max())


@given(oracles.seeds, st.sampled_from(["exact", "approximate"]))
def test_neighbours_do_not_depend_on_order_or_threads(seed, search):
    random = np.random.default_rng(seed)
    table = np.unique(random.integers(0, 3, (700, 7)), axis=0)
    rows, columns = random.permutation(len(table)), random.permutation(7)
    indices, _ = nearest_neighbors(table, 5, search=search)
    with parallel_config(jobs=1):
        moved, _ = nearest_neighbors(table[rows][:, columns], 5, search=search)
    assert (rows[moved] == indices[rows]).all()


def test_approximate_search_reports_its_true_recall():
    table, _ = oracles.blobs(0, 6000, 8, 12, spread=2)
    exact = nearest_neighbors(table, 10, search="exact")
    rough = nearest_neighbors(table, 10, search="approximate")
    recall = (rough[0][:, :, None] == exact[0][:, None]).any(axis=2).mean()
    assert exact.recall is None
    assert 0.95 <= recall < 1
    assert rough.recall == pytest.approx(recall, abs=0.02)


def test_approximate_search_admits_a_low_recall_when_its_budget_ends(monkeypatch):
    monkeypatch.setattr(approximate, "MAX_CANDIDATES", 200)
    table = np.random.default_rng(0).random((5000, 30))
    exact, rough = nearest_neighbors(table)[0], nearest_neighbors(table, search="approximate")
    recall = (rough[0][:, :, None] == exact[:, None]).any(axis=2).mean()
    assert recall < 0.7
    assert rough.recall == pytest.approx(recall, abs=0.05)


def test_a_difference_at_a_threshold_is_uncertain():
    frame = pd.DataFrame({"a": [0.2, 0.3], "b": [0.1, 0.4], "c": [0, 0.05], "d": [0, 0.5]})
    frame["e"] = [1, None]
    pair = set_pair_breakdown(frame, 0, 1, i=0.5, scaling="none")
    assert (pair.same, pair.uncertain, pair.opposite) == (("c",), ("a", "b", "e"), ("d",))
    assert pair.connection_degree == pytest.approx(0.3)


def test_similar_rows_are_the_nearest_and_say_why():
    frame = oracles.mixed_table(3, 80, 6)
    similar = similar_rows(frame, 5, 4)
    assert similar.index.tolist() == nearest_neighbors(frame, 4)[0][5].tolist()
    same = set_pair_breakdown(frame, 5, similar.index[0]).same
    assert similar["why"].iloc[0].startswith(f"agree: {', '.join(same)};")


@pytest.mark.parametrize("k", [1, 4, 29])
def test_copies_of_a_row_come_first_and_in_order(k):
    values = np.random.default_rng(0).choice([0.0, 1, 3, 7, 15, 31.5], 30)
    gaps = abs(values[:, None] - values)
    np.fill_diagonal(gaps, np.inf)
    indices, found = nearest_neighbors(values[:, None], k, "euclidean", scaling="none")
    assert (indices == np.argsort(gaps, kind="stable")[:, :k]).all()
    assert (found == np.sort(gaps)[:, :k]).all()


def test_contrast_is_equation_10():
    assert distance_contrast([[0.5], [1.5], [11.5]], "euclidean", scaling="none") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 5}, "less than the number of rows"),
        ({"k": 0}, "at least 1"),
        ({"alpha": 0}, "alpha"),
        ({"alpha": 0.5, "beta": 0.4}, "alpha <= beta"),
        ({"i": 2}, "between -1 and 1"),
        ({"scaling": "zscore"}, "rank, minmax, none"),
        ({"distance": "city"}, "set_pair"),
        ({"search": "fast"}, "exact"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        nearest_neighbors(np.eye(5), **{"k": 2} | options)


def test_a_huge_matrix_is_refused():
    with pytest.raises(LimitError, match="nearest_neighbors"):
        set_pair_distances(np.random.default_rng(0).random((40_000, 1)))
