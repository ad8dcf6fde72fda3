import re

import numpy as np
import oracles
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow import build_hypergraph
from hedgerow.construction.search import radius
from hedgerow.errors import LimitError


def edge_sets(hypergraph):
    return sorted(map(sorted, hypergraph.edges))


@given(oracles.seeds, oracles.measures, st.integers(0, 6), st.sampled_from([None, 0, 0.25, 0.5, 1]))
def test_hyperedges_equal_the_oracle(seed, measure, k, epsilon):
    k = k or (epsilon is None)
    frame = oracles.mixed_table(seed, 70, 4)
    frame["no ties"] = np.random.default_rng(seed).random(70)
    if measure["scaling"] == "rank":
        measure = measure | {"scaling": "minmax"}  # Ranks would tie in L1 too.
    distances, lengths = oracles.set_pair(frame, **measure)
    np.fill_diagonal(distances, np.inf)
    expected = set()
    for row in range(70):
        close = [] if epsilon is None else np.flatnonzero(distances[row] <= epsilon + 1e-9)
        nearest = np.lexsort((lengths[row], distances[row].round(10)))[:k]
        expected.add(frozenset([row, *(close if len(close) > k else nearest)]))
    built = build_hypergraph(frame, int(k), epsilon, **measure)
    assert edge_sets(built) == sorted(map(sorted, expected))


def test_figure_4_of_the_paper():
    places = {"a": (0, 0), "b": (-0.5, 0.5), "c": (1, 0), "d": (1.4, 0.5), "e": (2.6, -0.7)}
    places |= {"f": (1.9, 0), "g": (2.3, 0.5)}
    frame = pd.DataFrame(places.values(), index=list(places))

    def edges(k, epsilon):
        built = build_hypergraph(frame, k, epsilon, "euclidean", scaling="none")
        return {"".join(edge) for edge in built.edges}

    assert {"abc", "cdefg"} <= edges(None, 1)
    assert {"abcd", "cdfg"} <= edges(3, None)
    assert {"abcd", "cdefg"} <= edges(3, 1)
    assert "abc" not in edges(3, 1)


def test_identical_rows_join_every_hyperedge_together():
    table = np.vstack([np.zeros((6, 3)), np.random.default_rng(0).random((9, 3))])
    shared = [set(edge) & set(range(6)) for edge in build_hypergraph(table, k=2).edges]
    assert {len(part) for part in shared} == {0, 6}
    assert edge_sets(build_hypergraph(np.ones((6, 2)), k=2)) == [list(range(6))]


def test_many_copies_make_no_more_members_than_an_ordinary_table():
    random = np.random.default_rng(0)
    built = build_hypergraph(random.random((20, 5))[random.integers(20, size=100_000)])
    assert len(built.members) <= 1.1 * 11 * 100_000
    assert built.degrees.min() > 0


def test_constant_empty_and_shifted_columns_change_nothing():
    frame = oracles.mixed_table(1, 60, 4).assign(step=np.arange(60.0) ** 2)
    changed = frame.assign(step=frame["step"] + 1e9, constant=3.0, empty=np.nan, word="same")
    for scaling in ("rank", "minmax"):
        expected = build_hypergraph(frame, scaling=scaling).edges
        assert build_hypergraph(changed, scaling=scaling).edges == expected


def test_a_blank_row_is_an_isolated_node():
    frame = oracles.mixed_table(1, 30, 4, gaps=0)
    built = build_hypergraph(frame.reindex(range(31)).assign(constant=1.0))
    assert built.degrees[30] == 0
    assert built.edges == build_hypergraph(frame).edges


def test_tight_hyperedges_weigh_more():
    table = [[0.5], [1.5], [10.5], [13.5]]
    built = build_hypergraph(table, 1, None, "euclidean", scaling="none", weights="distance")
    np.testing.assert_allclose(built.weights, (1 + np.exp(-(np.array([0.5, 1.5]) ** 2))) / 2)


def test_a_column_supplies_properties():
    frame = pd.DataFrame({"x": [0, 0.01, 0.5, 0.51, 0.99, 1], "kind": [*"aaab", "b", None]})
    from hedgerow.io import as_table

    built = build_hypergraph(as_table(frame, ignore=["kind"]), 1, scaling="none", properties="kind")
    assert built.properties == ("a", None, "b")


def test_too_wide_an_epsilon_is_refused_with_one_that_works(monkeypatch):
    monkeypatch.setattr(radius, "MAX_PAIRS", 200_000)
    table = np.random.default_rng(0).random((3000, 12))
    with pytest.raises(LimitError, match="would work") as refusal:
        build_hypergraph(table, epsilon=0.9)
    workable = float(re.search(r"([\d.]+) would work", str(refusal.value))[1])
    assert 11 * 3000 < len(build_hypergraph(table, epsilon=workable).members) < 250_000
