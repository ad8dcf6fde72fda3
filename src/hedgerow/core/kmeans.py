"""K-means whose result does not depend on the number of threads.

scikit-learn's sums in an order that does, and made the clustering of small hypergraphs three times
as slow.
"""

from collections.abc import Callable
from itertools import starmap
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.core.jit import flat_kernel, inner_kernel
from hedgerow.parallel import map_blocks, serial_libraries

ROWS_PER_TASK = 8192
LOOP_WORK = 10**8  # Cells times centres. Past this, BLAS is far quicker than our loops.
RESTART_ROWS = 5000  # Restarts compete on a sample of this size; the winner then sees every row.


def kmeans(
    rows: np.ndarray, count: int, weights: np.ndarray, seed: int, restarts: int = 10
) -> np.ndarray:
    """Labels 0..count-1 for weighted rows, from the best of several k-means++ starts."""
    random = np.random.default_rng(seed)
    size = min(len(rows), max(RESTART_ROWS, 50 * count))
    sample = np.sort(random.choice(len(rows), size, replace=False))
    some, their_weights = rows[sample], weights[sample].astype(np.float64)

    draws = random.random((restarts, count, 2 + int(np.log(count))))
    restart: Callable[..., Any]
    if (work := some.size * count) <= LOOP_WORK:
        restart, some = _restart, np.ascontiguousarray(some.T)
    else:  # Among so many centres luck evens out, and one start is much like another.
        restart, draws = _restart_by_products, draws[:2]
    tasks = [(some, their_weights, one) for one in draws]
    # On a small problem, starting threads would take longer than the work.
    results = map_blocks(restart, tasks) if work > 10**5 else starmap(restart, tasks)
    labels, centres, _ = min(results, key=lambda result: result[2])
    complete = size == len(rows) and len(np.unique(labels)) == count
    return labels if complete else lloyd(rows, centres, weights, rounds=20)[0]


def _restart(
    across: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """One whole run on a few rows, given as (columns, rows) so that the loops vectorise."""
    (columns, rows), count = across.shape, len(draws)
    centres, labels = np.zeros((count + 1, columns)), np.zeros(rows, np.int64)
    room = np.full(rows, np.inf), np.empty(rows), np.empty(rows), np.empty((count, columns + 1))
    inertia = _run(across, weights, draws, centres, labels, *room)
    return labels, centres[:count], inertia


def _restart_by_products(
    rows: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    from sklearn.cluster import kmeans_plusplus

    seed = int(draws[0, 0] * 2**32)
    with serial_libraries():
        centres, _ = kmeans_plusplus(rows, len(draws), sample_weight=weights, random_state=seed)
    return lloyd(rows, centres, weights)


@flat_kernel
def _run(
    across: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    gaps: np.ndarray,
    trial: np.ndarray,
    odds: np.ndarray,
    sums: np.ndarray,
) -> float:
    (columns, rows), count = across.shape, len(draws)
    # Greedy k-means++: of a few rows drawn by squared distance, take the one that helps most.
    for centre in range(count):
        total, least = 0.0, np.inf
        for row in range(rows):
            odds[row] = total = total + weights[row] * (gaps[row] if centre else 1.0)
        for draw in range(draws.shape[1] if centre else 1):
            chosen, left = 0, 0.0
            while odds[chosen] < draws[centre, draw] * total:
                chosen += 1
            for c in range(columns):
                centres[count, c] = across[c, chosen]
            _squares_to(across, centres[count], trial)
            for row in range(rows):
                left += weights[row] * (gaps[row] if gaps[row] < trial[row] else trial[row])
            for c in range(columns if left < least else 0):
                least, centres[centre, c] = left, centres[count, c]
        _take(across, centres, centre, trial, gaps, labels)
    inertia = np.inf
    for again in range(100):
        for centre in range(count):
            if again:
                _take(across, centres, centre, trial, gaps, labels)
            for c in range(columns + 1):
                sums[centre, c] = 0
        before, inertia = inertia, 0.0
        for row in range(rows):
            inertia += weights[row] * gaps[row]
            sums[labels[row], columns] += weights[row]
            for c in range(columns):
                sums[labels[row], c] += weights[row] * across[c, row]
        for centre in range(count):
            for c in range(columns if sums[centre, columns] else 0):
                centres[centre, c] = sums[centre, c] / sums[centre, columns]
        if inertia >= before * (1 - 1e-5):
            break
    return inertia


@inner_kernel
def _take(
    across: np.ndarray,
    centres: np.ndarray,
    centre: int,
    trial: np.ndarray,
    gaps: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Give a centre the rows that are nearer to it than to the centres before it."""
    _squares_to(across, centres[centre], trial)
    for row in range(len(gaps)):
        closer = (centre == 0) | (trial[row] < gaps[row])
        labels[row] = centre if closer else labels[row]
        gaps[row] = trial[row] if closer else gaps[row]


@inner_kernel
def _squares_to(across: np.ndarray, centre: np.ndarray, squares: np.ndarray) -> None:
    for c in range(len(centre)):
        value = centre[c]
        for row in range(len(squares)):
            gap = across[c, row] - value
            squares[row] = (squares[row] if c else 0.0) + gap * gap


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
    squares = rows @ (-2 * others.T).astype(rows.dtype, copy=False)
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
