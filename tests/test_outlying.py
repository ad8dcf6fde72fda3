"""`outliers`: what it finds, what it leaves alone, and that there is only one score."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hedgerow as hr


def people(rows=600, seed=0):
    random = np.random.default_rng(seed)
    height = random.normal(170, 10, rows)
    return pd.DataFrame(
        {
            "income": random.lognormal(10.85, 0.4, rows).round(),
            "age": random.integers(18, 80, rows).astype(float),
            "height": height,
            "arms": height + random.normal(0, 1.5, rows),
            "visits": np.where(random.random(rows) < 0.1, np.nan, random.poisson(3, rows)),
            "plan": random.choice(["basic", "plus", "premium"], rows),
        }
    )


def only_odd(table):
    found = hr.outliers(table)
    assert found["odd"].sum() == 1
    return found[found["odd"]].iloc[0]


@pytest.mark.parametrize(
    ("column", "value", "least", "most"),
    [("income", 52, 35_000, 70_000), ("age", 400, 25, 70), ("age", -1e300, 25, 70)],
)
@pytest.mark.parametrize("rows", [30, 600, 4000])
def test_a_wild_number_is_blamed_and_a_likely_one_expected(column, value, least, most, rows):
    table = people(rows)
    table.loc[7, column] = value
    row = only_odd(table)
    assert (row.name, row["odd_in"]) == (7, column)
    assert least < float(row["expected"].replace(",", "")) < most


@pytest.mark.parametrize("rows", [100, 2000])
def test_a_misspelt_category_expects_the_right_spelling(rows):
    table = people(rows)
    table.loc[7, "plan"] = "premuim"
    assert only_odd(table)["reason"] == "unusual plan (premuim against premium)"


def test_a_value_that_is_wrong_only_beside_its_row():
    table = people()
    table.loc[7, ["height", "arms"]] = 155, 185
    row = only_odd(table)
    expected = dict(zip(row["odd_in"].split(", "), row["expected"].split("; "), strict=True))
    assert row.name == 7 and set(expected) == {"height", "arms"}
    assert float(expected["arms"]) == pytest.approx(155, abs=3)


def test_a_category_that_its_row_contradicts():
    table, city = people(), np.arange(600) % 6
    table["city"] = np.array(["Paris", "Lyon", "Rome", "Milan", "Bonn", "Berlin"])[city]
    table["country"] = np.array(["France", "Italy", "Germany"])[city // 2]
    table.loc[6, "country"] = "Italy"
    assert "unusual country (Italy against France)" in only_odd(table)["reason"]


def test_a_wild_cell_in_a_sparse_table():
    counts = np.random.default_rng(0).poisson(0.3, (400, 200))
    counts[7, 9] = 5000
    row = only_odd(sparse.csr_array(counts))
    assert (row.name, row["odd_in"]) == (7, "9") and "(5000 against " in row["reason"]


@pytest.mark.parametrize("side", [2, 5])
def test_a_row_between_clusters(side):
    random = np.random.default_rng(0)
    X = 20 * random.integers(side, size=(1500, 2)) + random.standard_normal((1500, 2))
    X[7] = 10, 10
    assert only_odd(X).name == 7


def test_a_row_between_clusters_that_one_column_parts():
    X = np.random.default_rng(0).standard_normal((1000, 2))
    X[500:, 0] += 20
    X[7] = 10, 0
    assert only_odd(X).name == 7


def test_a_few_missing_cells_make_no_row_odd():
    X = np.random.default_rng(0).standard_normal((1000, 4)) + np.repeat([[0], [40]], 500, axis=0)
    X[::97, 1] = X[::89, 2:] = np.nan
    assert not hr.outliers(X)["odd"].any()


def test_errors_do_not_hide_each_other():
    table = people(1000)
    table.loc[:19, "income"], table.loc[20:39, "age"] = range(40, 60), np.geomspace(400, 1e5, 20)
    table.loc[40:49, "plan"] = "basci"
    found = hr.outliers(table)
    assert np.flatnonzero(found["odd"]).tolist() == list(range(50))
    assert set(found["expected"][40:50]) == {"basic"}


def test_a_clump_ranks_first():
    X = np.random.default_rng(0).standard_normal((1000, 8))
    X[:30] = 3 + X[:30] / 20
    assert set(hr.outliers(X)["score"].nlargest(30).index) == set(range(30))


NOISE = {
    "Gaussian": lambda random, shape: random.normal(3, 1, shape),
    "log-normal": lambda random, shape: random.lognormal(0, 1.5, shape),
    "counts": lambda random, shape: random.poisson(2, shape),
    "mostly zero": lambda random, shape: (
        random.exponential(1, shape) * (random.random(shape) < 0.05)
    ),
    "categories": lambda random, shape: np.char.add("c", random.geometric(0.4, shape).astype(str)),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_seldom_odd(kind):
    for shape in (1500, 1), (1500, 5), (600, 40), (600, 300):
        table = pd.DataFrame(NOISE[kind](np.random.default_rng(0), shape))
        assert hr.outliers(table)["odd"].mean() < 0.007, shape


def test_a_grid_and_a_large_heap_of_copies_are_not_odd():
    assert not hr.outliers(np.argwhere(np.ones((5, 5, 5, 5))) + 1.0)["odd"].any()
    X = np.random.default_rng(0).standard_normal((700, 3))
    assert not hr.outliers(np.vstack([X, np.full((300, 3), 90)]))["odd"].any()


@pytest.mark.parametrize("values", [[1], [1, 1], [1, 9], [1, 2, 9], [4, None, 4], ["a", "a", "b"]])
def test_a_tiny_table_has_scores_and_nothing_odd(values):
    found = hr.outliers(hr.as_table(pd.DataFrame({"x": values, "y": values})))
    assert len(found) == len(values) and np.isfinite(found["score"]).all()
    assert not found["odd"].any() and found["odd"].dtype == bool


def test_one_score_everywhere_and_in_any_order(tmp_path):
    table = people().rename(index="p{}".format)
    table.iloc[7, 0], table.iloc[9, 5], table.iloc[11] = 52, "pluss", None
    found, clusters = hr.outliers(table), hr.cluster(table)
    assert found.index.tolist() == table.index.tolist() and found["score"].iloc[11] == 0
    clusters.save(tmp_path / "model.zip")
    applied = hr.load_model(tmp_path / "model.zip").apply(table)
    assert found["score"].tolist() == clusters.outlier.tolist() == applied["outlier"].tolist()
    assert found["odd_in"].tolist() == clusters.odd_in.tolist() == applied["odd_in"].tolist()
    with hr.parallel_config(jobs=1):
        assert hr.outliers(table.iloc[::-1, ::-1]).iloc[::-1].equals(found)
    oddest = hr.analyze(table, with_rows=True).oddest
    assert oddest["reason"].equals(found["reason"][oddest.index]) and "p7" in oddest.index


def test_a_table_longer_than_the_sample_is_scored_without_clusters(monkeypatch):
    monkeypatch.setattr("hedgerow.outlying.cluster", None)
    table = people(13_000)
    table.loc[:4, "income"], table.loc[5:9, "plan"] = 52, [f"premium{x}" for x in "abcde"]
    found = hr.outliers(table)
    assert found["odd"][:10].all() and found["odd"].sum() < 20
    assert set(found["expected"][5:10]) == {"premium"}


def test_dates_and_ordered_answers_are_expected_in_their_own_words():
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(np.arange(200) % 30, "D")
    table = people(200).assign(day=days)
    table.loc[7, "day"] = pd.Timestamp("1924-03-05")
    assert only_odd(table)["reason"].startswith("earlier day (1924-03-05 against 2024-03-")


def test_a_sparse_row_that_mixes_topics_is_the_oddest():
    random = np.random.default_rng(0)
    topics = np.arange(300) // 100 == np.arange(600)[:, None] % 3
    counts = random.poisson(0.4 * topics + 0.004)
    counts[7, 5:10] = 9
    found = hr.outliers(sparse.csr_array(counts))
    assert found["score"].idxmax() == 7 and found["odd"].sum() == 1
    assert set(found["odd_in"][7].split(", ")) < set("56789")
    assert found["odd_in"].tolist() == hr.cluster(sparse.csr_array(counts)).odd_in.tolist()


def test_a_node_whose_company_is_scattered_is_odd():
    random = np.random.default_rng(0)
    edges = [at % 6 * 20 + random.choice(20, 3, replace=False) for at in range(900)]
    H = hr.Hypergraph(edges + [[120, 20 * at] for at in range(6)], nodes=range(122))
    found = hr.outliers(H)
    assert found.index[found["odd"]].tolist() == [120]
    assert found["reason"][120].startswith("17% of its company is in its own cluster")
    assert found["reason"][121] == "it is in no cluster"
    assert found["score"].tolist() == hr.cluster(H).outlier.tolist()
