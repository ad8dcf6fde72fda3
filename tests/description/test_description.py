"""Descriptions and summaries, against pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import hedgerow as hr
from hedgerow.description.outcome import Outcome

GROUPS = np.arange(300) % 3


def said(frame, labels=GROUPS, top=3):
    found = hr.describe_clusters(frame, labels, top)
    return found.groupby("cluster")["description"].agg("; ".join).tolist()


def noise(seed=0):
    return np.random.default_rng(seed).normal(size=300)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (
            np.datetime64("2014-01-11") + 400 * GROUPS,
            "later x (median 2016-03-21, elsewhere 2014-07-30)",
        ),
        (1960 + 10 * GROUPS, "higher x (median 1980, elsewhere 1965)"),
        (52.5 + 0.002 * GROUPS, "higher x (median 52.504, elsewhere 52.501)"),
        (20_000 * GROUPS, "higher x (median 40,000, elsewhere 10,000)"),
        (pd.to_timedelta(900 * GROUPS, "D"), "higher x (median 1800 days, elsewhere 450 days)"),
        ([f"{8 + 4 * x}:30" for x in GROUPS], "higher x (median 16:30, elsewhere 10:30)"),
        ([f"{10 + 20 * x}%" for x in GROUPS], "higher x (median 50%, elsewhere 20%)"),
        ([f"${10 + 20 * x}" for x in GROUPS], "higher x (median $50, elsewhere $20)"),
        (
            (GROUPS == 2) * (np.arange(300) < 120),
            "x is True in 40% of its members (0% of the rest)",
        ),
        (
            (GROUPS == 2) * (np.arange(300) < 120) * 1,
            "x is 1 in 40% of its members (0% of the rest)",
        ),
        (
            (GROUPS == 2) * (np.arange(300) < 120) * np.arange(300),
            "x is 2 or higher in 40% of its members (0% of the rest)",
        ),
        (
            np.where(GROUPS == 2, np.nan, noise()),
            "x is missing in 100% of its members (0% of the rest)",
        ),
        (
            pd.Categorical.from_codes(GROUPS, list("SML"), True),
            "x is L in 100% of its members (0% of the rest)",
        ),
    ],
)
def test_a_column_is_described_in_its_own_units(values, words):
    assert said(pd.DataFrame({"x": values}))[-1] == words


@pytest.mark.parametrize(("ones", "share"), [(0, "none"), (30, "only 10%")])
def test_a_column_of_0_and_1_is_told_by_its_ones(ones, share):
    x = np.where(GROUPS == 2, np.arange(300) < ones, 1)
    fact = hr.describe_clusters(pd.DataFrame({"x": x}), GROUPS).iloc[-1]
    assert fact["description"] == f"x is 1 in {share} of its members (100% of the rest)"
    assert (fact["inside"], fact["outside"]) == pytest.approx((ones / 300, 1))
    assert fact["strength"] == pytest.approx(ones / 300 - 1)


def test_a_category_called_0_keeps_its_name():
    x = pd.Categorical(2 - GROUPS)
    assert said(pd.DataFrame({"x": x}))[-1] == "x is 0 in 100% of its members (0% of the rest)"


def test_a_middle_cluster_gets_its_range():
    x = 10 * GROUPS + noise()
    low, high, share = re.match(
        r"x is (\S+) to (\S+) in (\d+)%", said(pd.DataFrame({"x": x}))[1]
    ).groups()
    assert (
        round(100 * pd.Series(x[GROUPS == 1]).between(float(low), float(high)).mean())
        == int(share)
        > 85
    )


def test_no_fact_is_given_twice():
    radius, service = 20 + 5 * (GROUPS == 0) + noise(), np.where(GROUPS == 0, "none", "some")
    frame = pd.DataFrame({"radius": radius, "area": radius**2, "tv": service, "backup": service})
    frame["age"] = 2 * (GROUPS == 0) + noise(1)
    found = hr.describe_clusters(frame, GROUPS > 0)
    assert set(found["column"][found["cluster"] == 0]) == {"radius", "tv", "age"}


def test_a_cluster_is_told_from_its_sibling():
    labels = np.minimum(np.arange(300) % 6, 2)
    frame = pd.DataFrame({name: 9 * (labels < 2) + noise(at) for at, name in enumerate("abc")})
    frame["d"] = np.array([-1.5, 1.5, 0])[labels] + noise(9) * np.where(labels == 2, 9, 1)
    first, second, _ = said(frame, labels, top=2)
    assert "lower d" in first and "higher d" in second


def test_among_many_columns_what_a_cluster_has_comes_first():
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 150))
    values[GROUPS == 0, :10] -= 6
    values[GROUPS == 0, 10] += 2
    assert said(values)[0].startswith("higher column 10")


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(8, 80))
def test_figures_are_those_of_pandas(seed, count, rows):
    random = np.random.default_rng(seed)
    labels = random.integers(-1, count, rows)
    frame = pd.DataFrame({"x": random.normal(labels).round(1), "n": random.poisson(8 + 3 * labels)})
    frame = frame.assign(flag=random.integers(2, size=rows), c=random.choice(list("abc"), rows))
    frame = frame.mask(random.random(frame.shape) < 0.1)
    table = hr.as_table(frame, numeric=["x", "n", "flag"], categorical=["c"])
    summary = hr.summarize_clusters(table, labels)
    groups = frame[labels >= 0].groupby(labels[labels >= 0])
    assert summary["size"].tolist() == groups.size().tolist()
    expected = groups.agg({"x": "median", "n": "median", "flag": "mean"})
    assert np.allclose(summary[list(expected)], expected, equal_nan=True)
    for cluster, own in groups:
        assert summary["c"][cluster] in own["c"].mode().tolist() or own["c"].isna().all()
    for trait in hr.describe_clusters(table, labels).itertuples():
        named = re.search(r"cluster (\d+)", trait.description)
        others = labels == int(named[1]) if named else (labels >= 0) & (labels != trait.cluster)
        own, other = (frame[trait.column][x].dropna() for x in (labels == trait.cluster, others))
        if "median" in trait.description:
            assert (trait.inside, trait.outside) == pytest.approx((own.median(), other.median()))
            assert trait.strength == pytest.approx(
                np.sign(np.subtract.outer([*own], [*other])).mean()
            )
        elif trait.column == "c" and "missing" not in trait.description:
            assert (trait.inside, trait.outside) == pytest.approx(
                [(x == trait.description[5]).mean() for x in (own, other)]
            )
        assert trait.strength != 0


def test_an_outcome_has_its_rate_or_mean_and_an_interval():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": noise(), "day": np.datetime64("2020-01-01") + GROUPS})
    left, spend = random.random(300) < 0.2 + 0.3 * GROUPS, 10 * GROUPS + noise(1)
    rates = hr.summarize_clusters(frame.assign(left=np.where(left, "Yes", "No")), GROUPS, "left")
    assert list(rates) == ["size", "size.1", "day", "left_rate", "left_low", "left_high"]
    assert rates.attrs["rate_of"] == "Yes" and rates["day"][2] == pd.Timestamp("2020-01-03")
    means = hr.summarize_clusters(frame, GROUPS, pd.Series(spend, name="spend"))
    for at in range(3):
        test = stats.binomtest(left[at == GROUPS].sum(), 100)
        assert rates.iloc[at, 3:].tolist() == pytest.approx(
            [test.statistic, *test.proportion_ci(method="wilson")]
        )
        own = spend[at == GROUPS]
        assert means.iloc[at, 3:].tolist() == pytest.approx(
            [own.mean(), *stats.ttest_1samp(own, 0).confidence_interval()]
        )
    several = hr.summarize_clusters(
        frame, np.array(list("xyz"))[GROUPS], np.array(list("abc"))[GROUPS]
    )
    assert several["label_b_rate"].to_dict() == {"x": 0, "y": 1, "z": 0}


def test_a_sparse_table_is_summed_up_by_its_means():
    X = sparse.random_array((300, 120), density=0.1, format="csr", rng=0)
    expected = pd.DataFrame(X.toarray()).groupby(GROUPS).mean()
    assert np.allclose(hr.summarize_clusters(X, GROUPS).drop(columns="size"), expected)


def test_a_hypergraphs_clusters_are_described_by_members_and_properties():
    edges = [[f"{x}0", f"{x}{at}", "hub"] for x in "ab" for at in range(1, 8)]
    H = hr.Hypergraph(edges, properties=["sweet"] * 7 + ["sour"] * 7)
    first, second = said(H, [node.startswith("b") for node in H.nodes])
    assert first.startswith("led by a0") and "hub" not in first and "leans to sweet" in first
    assert (
        second.startswith("led by b0") and "sour (100% of its memberships, elsewhere 25%)" in second
    )


@pytest.mark.parametrize("spelling", ["${:,.2f}", "{:.1f}%", "{:.2f}"])
def test_an_outcome_is_read_as_a_column_would_be(spelling):
    amounts = 900 * GROUPS + 50 + noise()
    frame = pd.DataFrame({"x": 20 * GROUPS + noise(1), "y": map(spelling.format, amounts)})
    expected = pd.Series(amounts).groupby(GROUPS).mean() / (100 if "%" in spelling else 1)
    assert np.allclose(hr.summarize_clusters(frame, GROUPS, "y")["y_mean"], expected, atol=0.05)
    assert hr.analyze(frame, 3, "y").findings[1].startswith("The mean of y")


def test_a_score_is_an_amount_if_the_user_says_so():
    frame = pd.DataFrame({"x": 20 * GROUPS + noise(), "y": 3 * GROUPS + np.arange(300) % 4})
    assert hr.analyze(frame, 3, "y").outcome.kind == "shares"
    assert hr.analyze(hr.as_table(frame, labels="y", numeric="y"), 3).outcome.kind == "mean"


def test_a_series_of_clusters_is_aligned():
    frame = pd.DataFrame({"x": 20.0 * GROUPS})
    shuffled = pd.Series(GROUPS).sample(frac=1, random_state=0)
    assert hr.summarize_clusters(frame, shuffled)["x"].tolist() == [0, 20, 40]


def test_a_nearly_empty_column_neither_leads_nor_gives_its_cells_away():
    note = np.where(np.arange(300) < 6, 11_111.0 * (1 + GROUPS), np.nan)
    found = hr.analyze(pd.DataFrame({"x": 20 * GROUPS + noise(), "y": noise(1), "note": note}), 3)
    assert "note" not in found.traits["column"].tolist()
    assert "22,222" not in found.to_html()


@pytest.mark.parametrize("kind", ["rate", "mean"])
def test_a_rare_outcome_beside_small_clusters_differs_by_chance_once_in_a_hundred(kind):
    groups = np.repeat(range(8), [300, 200, 100, 15, 15, 15, 15, 15])
    random, known = np.random.default_rng(0), np.ones(len(groups), bool)

    def differ(odds):
        cells = 1.0 * (random.random(len(groups)) < odds)
        cells *= random.lognormal(size=len(groups)) if kind == "mean" else 1
        return Outcome("y", kind, (1,), sparse.csr_array(cells[:, None]), known).by(groups).differ

    assert sum(differ(0.01) for _ in range(1000)) <= 12
    assert sum(differ(np.where(groups == 1, 0.3, 0.01)) for _ in range(20)) >= 18


def test_a_best_seller_that_is_a_little_ahead_is_not_typical():
    buyers = {"milk": [*range(33), *range(100, 127)], "tea": range(15), "rice": range(100, 130)}
    H = hr.Hypergraph(buyers, range(200))
    found = hr.describe_clusters(H, np.arange(200) // 100).query("column == 'hyperedges'")
    assert ["milk" in x for x in found["description"]] == [False, False]
    assert "tea (15% of them" in found["description"].iloc[0]
