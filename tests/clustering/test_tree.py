"""The pieces of the default method, against plain versions."""

import numpy as np
import oracles
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist, squareform

from hedgerow.clustering.table.joining import agglomerate
from hedgerow.construction.search.nearest import nearest
from hedgerow.core.tree import ClusterTree

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.integers(2, 30))
def test_joining_by_the_mean_is_average_linkage(seed, count):
    distances = pdist(np.random.default_rng(seed).random((count, 3)))
    merges = agglomerate(squareform(distances), np.ones(count), lambda mean, _: mean)
    tree, plain = ClusterTree.of(np.arange(count), merges), linkage(distances, "average")
    assert np.allclose(tree.heights[:0:-1], plain[:, 2])
    for size in range(1, count):
        expected = cut_tree(plain, size).ravel()
        assert oracles.partition(tree.cut(size)) == oracles.partition(expected)


@given(
    SEEDS,
    st.sampled_from([1, 5, 70, 700, 5000]),
    st.integers(1, 9),
    st.integers(1, 80),
    st.booleans(),
)
def test_nearest_places(seed, count, width, k, same):
    random = np.random.default_rng(seed)
    anchors, queries = (random.integers(9, size=(rows, width)) * 1.0 for rows in (count, 6))
    queries[random.random(queries.shape) < 0.2] = np.nan
    theirs, own = random.integers(3, size=count), random.integers(3, size=6)
    found, squares = nearest(anchors, queries, k, (theirs, own), same)
    for row, query in enumerate(queries):
        allowed = np.flatnonzero((theirs == own[row]) == same)
        plain = np.nansum((anchors[allowed] - query) ** 2, axis=1)
        order = np.lexsort((allowed, plain))[:k]
        assert found[row].tolist() == [*allowed[order], *[-1] * (k - len(order))]
        assert squares[row, : len(order)].tolist() == plain[order].tolist()
