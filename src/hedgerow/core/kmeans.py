"""K-means whose result does not depend on the number of threads."""

import numpy as np
from scipy import sparse

from hedgerow.parallel import map_blocks, serial_libraries

ROWS_PER_TASK = 8192
RESTART_ROWS = 5000  # Restarts compete on a sample of this size; the winner then sees every row.


def kmeans(
    rows: np.ndarray, count: int, weights: np.ndarray, seed: int, restarts: int = 10
) -> np.ndarray:
    """Labels 0..count-1 for weighted rows, from the best of several k-means++ starts."""
    random = np.random.default_rng(seed)
    size = min(len(rows), max(RESTART_ROWS, 50 * count))
    sample = np.sort(random.choice(len(rows), size, replace=False))
    some, their_weights = rows[sample], weights[sample].astype(np.float64)

    def restart(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        return lloyd(some, some[_spread_starts(some, their_weights, draws)], their_weights)

    draws = random.random((restarts, count, 2 + int(np.log(count))))
    with serial_libraries():
        results = list(map_blocks(restart, [(one,) for one in draws]))
    labels, centres, _ = min(results, key=lambda result: result[2])
    return labels if size == len(rows) else lloyd(rows, centres, weights, rounds=20)[0]


def lloyd(
    rows: np.ndarray, centres: np.ndarray, weights: np.ndarray | None = None, rounds: int = 100
) -> tuple[np.ndarray, np.ndarray, float]:
    """Lloyd's iteration from the given centres: the labels, the centres and the inertia."""
    weights = np.ones(len(rows)) if weights is None else weights
    inertia = np.inf
    for _ in range(rounds):
        labels, gaps = nearest_centres(rows, centres)
        # A centre that nothing chose takes the row that is worst served.
        for empty in np.flatnonzero(np.bincount(labels, minlength=len(centres)) == 0):
            spare = np.bincount(labels, minlength=len(centres))[labels] > 1
            labels[np.where(spare, gaps, -1).argmax()] = empty
        centres = group_means(rows, labels, weights, len(centres))
        before, inertia = inertia, float((weights * gaps).sum())
        if inertia >= before * (1 - 1e-5):
            break
    return labels, centres, inertia


def group_means(
    rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, count: int
) -> np.ndarray:
    """The weighted mean row of each group; zero for an empty group."""
    totals = np.bincount(labels, weights, count)
    shares = (weights / totals[labels], labels, np.arange(len(rows) + 1))
    return sparse.csc_array(shares, shape=(count, len(rows))) @ rows


def squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances, of shape (rows, others)."""
    squares = rows @ (-2 * others.T)
    squares += np.einsum("ij,ij->i", others, others)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    return np.maximum(squares, 0, out=squares)


def nearest_centres(rows: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, its nearest centre and the squared distance to it."""

    def assign(start: int) -> tuple[np.ndarray, np.ndarray]:
        squares = squared_distances(rows[start : start + ROWS_PER_TASK], centres)
        labels = squares.argmin(axis=1)
        return labels, squares[np.arange(len(labels)), labels]

    with serial_libraries():
        parts = list(map_blocks(assign, [(at,) for at in range(0, len(rows), ROWS_PER_TASK)]))
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _spread_starts(rows: np.ndarray, weights: np.ndarray, draws: np.ndarray) -> list[int]:
    """Greedy k-means++: of a few rows drawn by squared distance, take the one that helps most."""
    starts: list[int] = []
    gaps = np.full(len(rows), np.inf)
    for tries in draws:
        odds = np.cumsum(weights * gaps if starts else weights)
        options = np.searchsorted(odds, (tries if starts else tries[:1]) * odds[-1])
        after = np.minimum(gaps, squared_distances(rows[options], rows))
        best = int((after @ weights).argmin())
        starts.append(options[best])
        gaps = after[best]
    return starts
