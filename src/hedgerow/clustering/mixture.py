"""A mixture model started from given clusters, to redraw their borders in feature space.

Numeric columns are Gaussian on their leading principal axes; categorical ones are independent
within a cluster. A neighbourhood sees ten rows and a cluster's model sees them all, so where
clusters overlap, the model knows the border better.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse, special
from sklearn.utils.extmath import randomized_svd

from hedgerow.construction.points import Points
from hedgerow.parallel import serial_libraries

MAX_AXES = 40
ROUNDS = 10


def principal_axes(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean row, and up to `count` leading axes as columns."""
    mean = rows.mean(axis=0)
    if not rows.shape[1]:
        return mean, np.empty((0, 0))
    return mean, randomized_svd(rows - mean, min(count, *rows.shape), n_iter=7, random_state=0)[2].T


@dataclass(eq=False)
class Mixture:
    """A model of each cluster. Make one with `fit`."""

    categorical: np.ndarray
    levels: list[int]
    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, points: Points, labels: np.ndarray) -> "Mixture":
        """A few rounds of expectation-maximisation from the labels."""
        categorical = points.categorical
        numeric = points.coordinates()[:, : np.count_nonzero(~categorical)]
        levels = [len(points.levels[name]) for name in points.columns[categorical]]
        count = max(1, min(MAX_AXES, len(points) // 6))
        model = cls(categorical, levels, *principal_axes(numeric, count))
        places, categories = model._features(points.values)
        shares = np.eye(labels.max() + 1)[labels]
        for _ in range(ROUNDS):
            model._update(places, categories, shares * points.counts[:, None])
            shares = special.softmax(model._scores(places, categories), axis=1)
        return model

    def predict(self, scaled: np.ndarray) -> np.ndarray:
        """The likeliest cluster of each scaled row."""
        with serial_libraries():
            return self._scores(*self._features(scaled)).argmax(axis=1)

    def _features(self, scaled: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
        centred = scaled[:, ~self.categorical] - self.mean
        centred[np.isnan(centred)] = 0
        codes = scaled[:, self.categorical]
        rows, columns = np.nonzero(codes >= 0)
        slots = np.cumsum([0, *self.levels])[columns] + codes[rows, columns].astype(np.int64)
        shape = (len(scaled), sum(self.levels))
        return centred @ self.axes, sparse.csr_array((np.ones(len(rows)), (rows, slots)), shape)

    def _update(self, places: np.ndarray, categories: sparse.csr_array, shares: np.ndarray) -> None:
        sizes, axes = shares.sum(axis=0) + 1e-9, places.shape[1]
        self.centres = shares.T @ places / sizes[:, None]
        scatters = []
        for centre, share in zip(self.centres, shares.T, strict=True):
            members = np.flatnonzero(share > 1e-6)
            offsets = places[members] - centre
            scatters.append((offsets.T * share[members]) @ offsets)
        pooled = sum(scatters) / sizes.sum()
        pooled = 0.95 * pooled + (0.05 * np.trace(pooled) / max(axes, 1) + 1e-9) * np.eye(axes)
        # A cluster's own covariance counts for more the more rows it has for each axis.
        own = 0.8 * sizes / (sizes + 3 * axes)
        self.whitening = [
            linalg.inv(linalg.cholesky(trust * scatter / size + (1 - trust) * pooled))
            for trust, scatter, size in zip(own, scatters, sizes, strict=True)
        ]
        self.priors = np.log(sizes) + [np.log(np.diag(one)).sum() for one in self.whitening]
        tallies = np.split(categories.T @ shares + 0.5, np.cumsum(self.levels, dtype=int))
        self.odds = np.vstack([np.log(tally / tally.sum(axis=0)) for tally in tallies])

    def _scores(self, places: np.ndarray, categories: sparse.csr_array) -> np.ndarray:
        scores = categories @ self.odds + self.priors
        for at, (centre, whitening) in enumerate(zip(self.centres, self.whitening, strict=True)):
            offsets = (places - centre) @ whitening
            scores[:, at] -= np.einsum("ij,ij->i", offsets, offsets) / 2
        return scores
