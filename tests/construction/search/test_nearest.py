"""The search in a few dimensions, against a plain one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.construction.search.nearest import nearest

SEEDS = st.integers(0, 10**6)


@given(
    SEEDS,
    st.sampled_from([1, 5, 70, 700, 5000]),
    st.integers(1, 9),
    st.integers(1, 80),
    st.booleans(),
)
def test_nearest_points(seed, count, width, k, same):
    random = np.random.default_rng(seed)
    points, queries = (random.integers(9, size=(rows, width)) * 1.0 for rows in (count, 6))
    queries[random.random(queries.shape) < 0.2] = np.nan
    theirs, own = random.integers(3, size=count), random.integers(3, size=6)
    found, squares = nearest(points, queries, k, (theirs, own), same)
    for row, query in enumerate(queries):
        allowed = np.flatnonzero((theirs == own[row]) == same)
        plain = np.nansum((points[allowed] - query) ** 2, axis=1)
        order = np.lexsort((allowed, plain))[:k]
        assert found[row].tolist() == [*allowed[order], *[-1] * (k - len(order))]
        assert squares[row, : len(order)].tolist() == plain[order].tolist()


@given(
    SEEDS, st.integers(2, 24), st.sampled_from([0, 100, 4000]), st.sampled_from([2**-60, 1, 2**40])
)
def test_the_quick_test_loses_no_tie_far_from_the_origin(seed, width, offset, unit):
    random = np.random.default_rng(seed)
    points = (random.integers(4, size=(3000, width)) + float(offset)) * unit
    found, _ = nearest(points, points[:20], 7)
    plain = np.square(points[:20, None] - points).sum(axis=2)
    assert found.tolist() == plain.argsort(kind="stable")[:, :7].tolist()
