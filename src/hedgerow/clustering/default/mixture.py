"""A mixture model started from given clusters, to redraw their borders.

Numbers are Gaussian on their leading axes, and categories independent within a cluster. A
neighbourhood sees ten rows and a cluster's model sees them all, so where clusters overlap, the
model knows the border better. It is not scikit-learn's, which has no categories and cannot let a
small cluster borrow the shape of the others.
"""

import numpy as np

from hedgerow.core.tree import renumbered

ROUNDS = 12
SETTLED = 0.002  # The share of rows that may still change in the last round.
FITTED_ROWS = 2500
OWN_SHAPES = 700  # Past so many clusters times axes, all clusters share one shape.


def redrawn(
    places: np.ndarray, categories: np.ndarray, labels: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The likeliest cluster of each row, after a few rounds of expectation-maximisation."""
    count = labels.max() + 1
    some = slice(None, None, -(-len(places) // max(FITTED_ROWS, 30 * count)))
    shares = np.eye(count, dtype=np.float32)[labels[some]]
    fitted, kinds, former = np.ascontiguousarray(places[some]), categories[some], None
    for left in range(ROUNDS)[::-1]:
        latest = shares.argmax(axis=1)
        last = not left or (former is not None and np.mean(latest != former) <= SETTLED)
        rows, former = slice(None) if last else some, latest
        shares *= counts[some, None]
        sizes = shares.sum(axis=0, dtype=float) + 1e-9
        odds = np.log((kinds.T @ shares + 0.5) / (sizes + 1)).astype(np.float32)
        scores = _gaussian_scores(fitted, shares, sizes, places[rows]) + categories[rows] @ odds
        if last:
            break
        # The floor keeps denormal numbers, which are very slow, out of the sums.
        shares = np.exp((scores - scores.max(axis=1, keepdims=True)).clip(-30))
        shares /= shares.sum(axis=1, keepdims=True)
    return renumbered(scores.argmax(axis=1))


def _gaussian_scores(
    places: np.ndarray, shares: np.ndarray, sizes: np.ndarray, scored: np.ndarray
) -> np.ndarray:
    count, axes = len(sizes), places.shape[1]
    precise = places.astype(np.float64)
    centres = shares.T @ precise / sizes[:, None]
    pooled = (
        (precise.T * shares.sum(axis=1)) @ precise - (centres.T * sizes) @ centres
    ) / sizes.sum()
    floor = 0.05 * abs(np.trace(pooled)) / max(axes, 1) + 1e-6 * np.square(precise).sum() / len(
        places
    )
    pooled = 0.95 * pooled + (floor + 1e-12) * np.eye(axes)
    if not 0 < count * axes <= OWN_SHAPES:
        slopes = np.linalg.solve(pooled, centres.T)
        intercepts = np.log(sizes) - (centres.T * slopes).sum(axis=0) / 2
        return scored @ slopes.astype(np.float32) + intercepts.astype(np.float32)
    scatters = np.empty((count, axes, axes))
    for at, share in enumerate(shares.T):
        members = np.flatnonzero(share > 1e-3)
        offsets = places[members] - centres[at].astype(np.float32)
        scatters[at] = (offsets.T * share[members]) @ offsets / sizes[at]
    # A cluster's own shape counts for more the more rows it has for each axis.
    own = (0.8 * sizes / (sizes + 3 * axes))[:, None, None]
    whitening = np.linalg.inv(np.linalg.cholesky(own * scatters + (1 - own) * pooled))
    offsets = scored @ whitening.reshape(-1, axes).T.astype(np.float32)
    offsets -= (whitening @ centres[..., None]).ravel().astype(np.float32)
    offsets = offsets.reshape(len(scored), count, axes)
    priors = np.log(sizes) + np.log(np.diagonal(whitening, axis1=1, axis2=2)).sum(axis=1)
    return priors.astype(np.float32) - np.einsum("ijk,ijk->ij", offsets, offsets) / 2
