"""Each stage of the outlier score, and columns that were constant in the fit."""

import numpy as np
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.model.oddness import distances, regression
from hedgerow.model.oddness.detector import Detector
from hedgerow.model.oddness.fences import by_chance, fences
from hedgerow.model.oddness.spelling import misspelt


def plain_fence(values):
    values = sorted(x for x in values if x > 0)
    if not values:
        return np.inf
    last = len(values) - 1
    step = min(max(values[int(0.9 * last)] / values[last // 2], 2.5), 10)
    step = step ** (1 + 10 / len(values)) * (step / 2.5) ** (0.75 * np.log10(12))
    at = int(0.95 * last)
    while at < int(0.99 * last) and values[at + 1] <= step * values[at]:
        at += 1
    return step * values[at]


@pytest.mark.parametrize("rows", [1, 2, 9, 100, 1000])
def test_fences_match_the_plain_walk(rows):
    random = np.random.default_rng(rows)
    values = random.lognormal(0, np.linspace(0.1, 3, 12), (rows, 12))
    values[random.random(values.shape) < 0.03] *= 1000
    values[random.random(values.shape) < np.linspace(0, 1, 12)] = 0
    values[random.random(values.shape) < 0.1] = np.nan
    np.testing.assert_allclose(fences(values), list(map(plain_fence, values.T)))


def test_chance_moves_the_fence_only_if_many_rows_come_near_it():
    assert by_chance(np.repeat([0.2, 50], [90, 10])) == 1
    assert by_chance(np.repeat([0.2, 0.8], [10, 90])) == pytest.approx(2)


def plain_distance(row, other, categorical):
    total = 0
    for own, theirs, is_kind in zip(row, other, categorical, strict=True):
        if not np.isnan(own):
            gap = max(abs(own), 0.25) if np.isnan(theirs) else abs(own - theirs)
            total += min(gap, 0.6) if is_kind else gap
    return total


@pytest.mark.parametrize("size", [2, 6, 90])
def test_distances_match_the_plain_sums(size):
    random, categorical = np.random.default_rng(size), np.array([False, True, False])
    rows = random.standard_normal((140, 3)).astype(np.float32)
    rows[:, 1] = random.integers(3, size=140)
    rows[size + 1 :: 7, 0] = rows[1::9, 1] = np.nan
    plain = np.array([[plain_distance(a, b, categorical) for b in rows[:size]] for a in rows])
    columns = np.ascontiguousarray(rows[:size].T)
    found = distances.distances(rows, columns, categorical)
    np.testing.assert_allclose(found, plain, rtol=1e-5)
    assert (distances.nearest_rows(found, 4) == np.argsort(found, kind="stable")[:, :4]).all()
    others = [np.sort(x)[int(at < size) :][: size - 1] for at, x in enumerate(plain)]
    means = [(x[:5].mean(), x[: max(5, size // 10)].mean()) for x in others]
    np.testing.assert_allclose(distances.two_scales(rows, columns, categorical), means, rtol=1e-5)


def test_a_slip_is_rare_and_spelt_nearly_as_a_common_category():
    counts = {"London": 300, "ward 1": 200, "type a": 100, "male": 90, "female": 40}
    counts |= {"Londno": 2, "ward 2": 1, "type b": 1, "Paris": 1, "femael": 1, "mlae": 1}
    assert misspelt(list(counts), np.array(list(counts.values()))) == {5: 0, 9: 4, 10: 3}


def fitted(X):
    return Detector.fit(X, np.ones(len(X), int), [()] * X.shape[1])


def test_residuals_match_least_squares_and_allow_for_missing_cells():
    random = np.random.default_rng(0)
    X = np.c_[random.standard_normal((500, 3)), random.integers(3, size=500)] / [3, 3, 3, 1]
    X[:, 0] = X[:, 1] + 2 * (X[:, 3] == 1) + X[:, 0] / 2
    own = regression.Regression.fit(X, [0, 0, 0, 3])

    def plain(values, others):
        return values - others @ np.linalg.lstsq(others, values)[0]

    found = own.residuals(X)
    np.testing.assert_allclose(
        found[:, 0], plain(X[:, 0], np.c_[X[:, 1:3], X[:, 3:] == range(3)]), atol=0.01
    )
    np.testing.assert_allclose(
        found[:, 3], abs(plain(1.0 * (X[:, 3] == 1), np.c_[X[:, :3], np.ones(500)])), atol=0.01
    )
    assert np.isnan(found[:, 2]).all()
    X[:, 3] = np.nan
    assert np.isnan(own.residuals(X)[:, 0]).mean() > 0.98


@pytest.mark.parametrize(
    ("rows", "width", "related"),
    [(50, 10, True), (49, 10, False), (1100, 200, True), (1100, 201, False)],
)
def test_the_regression_needs_rows_and_not_too_many_columns(rows, width, related):
    X = np.random.default_rng(0).standard_normal((rows, width))
    X[:, 1] = X[:, 0] + X[:, 1] / 50
    detector, new = fitted(X), np.zeros((2, width))
    new[0, :2], new[1, 5] = (-1.5, 1.5), 100
    scores, blame = detector.score(new)
    assert (scores > 3).tolist() == [related, True] and blame[1].tolist() == [5, -1, -1]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    frame = pd.DataFrame(np.random.default_rng(0).normal(20, 1, (80, 2)), columns=["temp", "flow"])
    path = tmp_path_factory.mktemp("healthy") / "model.zip"
    hr.cluster(frame.assign(errors=0, state="ok", empty=None)).save(path)
    return hr.load_model(path)


@pytest.mark.parametrize("errors", [5000, 0.001, "broken"])
def test_a_constant_column_that_moves_is_blamed_and_named(healthy, errors):
    new = pd.DataFrame({"temp": 20, "flow": 20, "ERRORS": [0, errors, 0, None]})
    placed = healthy.apply(new.assign(state=["ok", "OK", "FAULT", None]))
    assert (placed["outlier"] > 100).tolist() == [False, True, True, False]
    assert placed["odd_in"].tolist() == ["", "errors", "state", ""]
    assert list(placed.attrs["moved"]) == ["errors", "state"] and placed["cluster"].nunique() == 1


def test_new_rows_may_lack_a_constant_column(healthy):
    new = pd.DataFrame({"temp": [20], "flow": [20]})
    assert healthy.apply(new).equals(healthy.apply(new.assign(errors=0, state="ok")))
    assert healthy.apply(new.assign(state="FAULT"))["odd_in"].tolist() == ["state"]


def test_an_array_has_its_constant_columns_by_position():
    X = np.c_[np.zeros(60), np.random.default_rng(0).standard_normal((60, 2))]
    assert hr.cluster(X).model.apply([[0, 0, 0], [1, 0, 0]])["odd_in"].tolist() == ["", "0"]


def test_a_column_with_one_value_and_gaps_moves_too():
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(90), "errors": [0, 0, None] * 30})
    placed = hr.cluster(frame).model.apply(pd.DataFrame({"x": 0.5, "errors": [0, 0, 0.1]}))
    assert (placed["outlier"] > 3).tolist() == [False, False, True]
    assert placed["odd_in"][2] == "errors" and list(placed.attrs["moved"]) == ["errors"]


def test_an_odd_tick_is_called_a_tick():
    sizes = np.linspace(0, 1, 2000)
    frame = pd.DataFrame({"size": sizes, "Car": np.where(sizes > 0.6, "x", "")})
    frame["Garage"] = frame["Car"]
    frame.loc[3, "Car"] = "x"
    assert "unusual Car (ticked against not ticked)" in hr.outliers(frame).loc[3, "reason"]


def test_a_column_of_0_and_1_is_neither_higher_nor_lower():
    sizes = np.linspace(0, 1, 2000)
    frame = pd.DataFrame({"size": sizes, "senior": sizes > 0.6, "retired": sizes > 0.6}) * 1
    frame.loc[3, "senior"] = 1
    assert "unusual senior (1 against 0)" in hr.outliers(frame).loc[3, "reason"]
