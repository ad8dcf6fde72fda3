"""K-means whose result does not depend on the number of threads.

scikit-learn's sums in an order that does, and made the clustering of small hypergraphs three times
as slow.
"""

from collections.abc import Callable
from functools import partial
from itertools import starmap
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from hedgerow.core.jit import flat_kernel
from hedgerow.core.vectors import I32, I64, call, item, load, opened, row_of, splat, store, tiled
from hedgerow.parallel import map_blocks, serial_libraries

ROWS_PER_TASK = 8192
LANES = 64  # Rows that are measured at once.
LOOP_WORK = 10**8  # Cells times centres. Past this, BLAS is far quicker than our loops.
RESTART_ROWS = 5000  # Restarts compete on a sample of this size; the winner then sees every row.


def kmeans(
    rows: np.ndarray,
    count: int,
    weights: np.ndarray,
    seed: int,
    restarts: int = 10,
    rounds: int = 20,
) -> np.ndarray:
    """Labels 0..count-1 for weighted rows, from the best of several k-means++ starts.

    If those have seen only a sample, so many `rounds` on all the rows follow.
    """
    random = np.random.default_rng(seed)
    size = min(len(rows), max(RESTART_ROWS, 50 * count))
    sample = np.sort(random.choice(len(rows), size, replace=False))
    some, their_weights = rows[sample], weights[sample].astype(np.float64)

    draws = random.random((restarts, count, 2 + int(np.log(count))))
    restart: Callable[..., tuple[np.ndarray, np.ndarray, float]]
    if (work := some.size * count) <= LOOP_WORK:
        some = np.ascontiguousarray(some, np.float32)
        restart = partial(_restart, tiled(some, LANES))
    else:  # Among so many centres luck evens out, and one start is much like another.
        restart, draws = _restart_by_products, draws[:2]
    tasks = [(some, their_weights, one) for one in draws]
    # On a small problem, starting threads would take longer than the work.
    results = map_blocks(restart, tasks) if work > 3 * 10**5 else starmap(restart, tasks)
    labels, centres, _ = min(results, key=lambda result: result[2])
    complete = size == len(rows) and len(np.unique(labels)) == count
    return labels if complete else lloyd(rows, centres, weights, rounds)[0]


def _restart(
    tiles: np.ndarray, rows: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """One whole run on a few rows, which are also given as `tiles`."""
    centres = np.zeros((len(draws), rows.shape[1]), np.float32)
    labels, former = np.full((2, len(tiles) * LANES), len(draws), np.int32)
    gaps, *trials = np.full((3, len(tiles) * LANES), np.inf, np.float32)
    sums = np.zeros((len(draws) + 1, rows.shape[1] + 1))  # The last is of rows without a centre.
    _seed(tiles, rows, weights, draws, centres, gaps, *trials, np.empty(len(rows)))
    inertia = _iterate(tiles, rows, weights, centres, labels, gaps, former, sums)
    return labels[: len(rows)].astype(int), centres, inertia


def _restart_by_products(
    rows: np.ndarray, weights: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    from sklearn.cluster import kmeans_plusplus

    seed = int(draws[0, 0] * 2**32)
    with serial_libraries():
        centres, _ = kmeans_plusplus(rows, len(draws), sample_weight=weights, random_state=seed)
    return lloyd(rows, centres, weights)


@partial(flat_kernel, fastmath={"reassoc"})  # Or each term of a sum would wait for the last.
def _seed(
    tiles: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    draws: np.ndarray,
    centres: np.ndarray,
    gaps: np.ndarray,
    trial: np.ndarray,
    best: np.ndarray,
    odds: np.ndarray,
) -> None:
    """Greedy k-means++: of a few rows drawn by squared distance, the one that helps most."""
    size, columns = rows.shape
    for centre in range(len(centres)):
        total, least = 0.0, np.inf
        for row in range(size):
            odds[row] = total = total + weights[row] * (gaps[row] if centre else 1.0)
        for draw in range(draws.shape[1] if centre else 1):
            chosen, left = 0, 0.0
            for row in range(size - 1):
                chosen += odds[row] < draws[centre, draw] * total
            _assign(tiles, rows, chosen, chosen + 1, trial, None)
            for row in range(size):
                left += weights[row] * (gaps[row] if gaps[row] < trial[row] else trial[row])
            if left < least:
                least, best, trial = left, trial, best
                for c in range(columns):
                    centres[centre, c] = rows[chosen, c]
        for row in range(size):
            gaps[row] = best[row] if best[row] < gaps[row] else gaps[row]


@partial(flat_kernel, fastmath={"reassoc"})
def _iterate(
    tiles: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    gaps: np.ndarray,
    former: np.ndarray,
    sums: np.ndarray,
) -> float:
    """Lloyd's iteration, until the inertia that it gives has all but stopped falling."""
    (size, columns), inertia = rows.shape, np.inf
    for _ in range(100):
        _assign(tiles, centres, 0, len(centres), gaps, labels)
        before, inertia = inertia, 0.0
        for row in range(size):
            inertia += weights[row] * gaps[row]
        for row in range(size):
            if labels[row] != former[row]:  # Few move, so the sums are only mended.
                for c in range(columns + 1):
                    part = weights[row] * (rows[row, c] if c < columns else 1.0)
                    sums[labels[row], c] += part
                    sums[former[row], c] -= part
                former[row] = labels[row]
        for centre in range(len(centres)):
            for c in range(columns if sums[centre, columns] else 0):
                centres[centre, c] = sums[centre, c] / sums[centre, columns]
        if inertia >= before * (1 - 1e-5):
            break
    return inertia


@intrinsic
def _assign(_: Any, tiles: Any, points: Any, start: Any, stop: Any, gaps: Any, labels: Any) -> Any:
    """For every row, the squared distance to the nearest of `points[start:stop]`, and its label.

    A tile meets all the points while it is in the nearest cache, and its sums stay in registers.
    With None for `labels`, only the distances are kept.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows, others, first, last, squares, found = opened(context, builder, signature, arguments)
        floats, integers = (ir.VectorType(x, LANES) for x in (ir.FloatType(), I32))
        count, columns, _ = cgutils.unpack_tuple(builder, rows.shape)

        def squares_to(tile: Any, point: Any) -> Any:
            total, values = (
                cgutils.alloca_once_value(builder, floats(None)),
                row_of(builder, others, point),
            )
            with cgutils.for_range(builder, columns) as column:
                own = load(builder, tile, builder.mul(column.index, I64(LANES)), floats)
                # In this order the tile needs no register: it is read by the subtraction.
                gap = builder.fsub(splat(builder, item(builder, values, column.index), LANES), own)
                name = f"llvm.fmuladd.v{LANES}f32"
                builder.store(call(builder, name, floats, gap, gap, builder.load(total)), total)
            return builder.load(total)

        with cgutils.for_range(builder, count) as tile:
            at = builder.mul(tile.index, I64(LANES))
            store(builder, floats([np.inf] * LANES), squares.data, at)
            if labels != types.none:
                store(builder, integers(None), found.data, at)
            with cgutils.for_range_slice(builder, first, last, I64(1)) as (point, _):
                new = squares_to(row_of(builder, rows, tile.index), point)
                least = load(builder, squares.data, at, floats)
                closer = builder.fcmp_ordered("<", new, least)
                store(builder, builder.select(closer, new, least), squares.data, at)
                if labels != types.none:
                    number = splat(builder, builder.trunc(point, I32), LANES)
                    former = load(builder, found.data, at, integers)
                    store(builder, builder.select(closer, number, former), found.data, at)

    return types.void(tiles, points, types.int64, types.int64, gaps, labels), emit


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
