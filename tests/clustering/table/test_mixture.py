"""Our Gaussian mixture against scikit-learn's."""

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

import hedgerow as hr
from hedgerow.clustering.table.mixture import redrawn


@pytest.mark.parametrize("seed", range(4))
def test_the_mixture_draws_the_borders_of_a_gaussian_one(seed):
    random = np.random.default_rng(seed)
    truth = np.arange(1500) % 3
    rows = random.normal(size=(1500, 2)) * np.array([[0.5, 0.5], [2.5, 0.6], [0.7, 2]])[truth]
    rows = (rows + np.array([[0, 0], [2, 3], [5, -1]])[truth]).astype(np.float32)
    start = np.where(random.random(1500) < 0.3, random.integers(3, size=1500), truth)
    peer = GaussianMixture(
        3, means_init=[rows[truth == x].mean(0) for x in range(3)], random_state=0
    )
    found = redrawn(rows, rows[:, :0], start, np.ones(1500))
    assert hr.cluster_scores(peer.fit_predict(rows), found).purity > 0.97
