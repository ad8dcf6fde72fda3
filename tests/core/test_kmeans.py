"""Our k-means against scikit-learn's."""

import numpy as np
import oracles
from hypothesis import given, settings
from sklearn.cluster import KMeans

import hedgerow as hr
from hedgerow.core.kmeans import kmeans


@settings(max_examples=15)
@given(oracles.seeds)
def test_kmeans_ends_where_lloyd_does_and_as_low_as_scikit_learn(seed):
    rows = oracles.blobs(seed, 300, 3, 5, spread=3)[0]
    weights = np.random.default_rng(seed).integers(1, 4, len(rows))
    labels = kmeans(rows, 5, weights, seed)
    centres = np.array([np.average(rows[labels == x], 0, weights[labels == x]) for x in range(5)])
    squares = ((rows[:, None] - centres) ** 2).sum(axis=2)
    assert (squares.argmin(axis=1) == labels).mean() > 0.99
    peer = KMeans(5, n_init=10, random_state=0).fit(rows, sample_weight=weights)
    assert weights @ squares[np.arange(len(rows)), labels] <= 1.03 * peer.inertia_


def test_kmeans_by_products_is_as_good_and_ignores_threads(monkeypatch):
    rows, weights = oracles.blobs(0, 2000, 20, 40, spread=1)[0], np.ones(2000)
    monkeypatch.setattr("hedgerow.core.kmeans.LOOP_WORK", 0)
    labels = kmeans(rows, 40, weights, 0)
    inertia = sum(rows[labels == x].var(axis=0).sum() * (labels == x).sum() for x in range(40))
    assert inertia <= 1.03 * KMeans(40, n_init=2, random_state=0).fit(rows).inertia_
    with hr.parallel_config(jobs=1):
        assert (kmeans(rows, 40, weights, 0) == labels).all()
