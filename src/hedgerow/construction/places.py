"""Rows as places in a few dimensions: the leading axes, and the nearest places.

A row must get the same answer alone as in a batch, and BLAS rounds differently for different
shapes, so the products here are our own. In a dozen float32 columns this search is also several
times as fast as the general scan, and it can pass over missing cells and other groups.
"""

import numpy as np
from scipy import linalg

from hedgerow.core.jit import kernel
from hedgerow.parallel import map_blocks

EXACT_AXES = 600  # Up to so many rows or columns, a dense solve is quicker than iteration.
TASK_WORK = 2**28
LANES = 256


def principal_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` leading axes as columns, and the variance along each."""
    count = min(count, *centred.shape)
    if not count:
        return np.zeros((centred.shape[1], 0)), np.zeros(0)
    basis = None
    if min(centred.shape) > EXACT_AXES:
        basis = np.random.default_rng(0).standard_normal((centred.shape[1], count + 10), np.float32)
        for _ in range(5):
            basis = linalg.qr(centred.T @ (centred @ basis), mode="economic")[0]
    elif centred.shape[1] > len(centred):
        basis = centred.T @ _leading(centred @ centred.T, count)[1]
        basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-6)
    reduced = centred if basis is None else centred @ basis
    squares, axes = _leading(reduced.T @ reduced, count)
    return axes if basis is None else basis @ axes, squares.clip(0) / len(centred)


def _leading(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    return values[::-1][:count], vectors[:, ::-1][:, :count].astype(gram.dtype)


def project(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """rows @ axes in float32, where a missing cell counts as 0."""
    if rows.shape[1] != len(axes):
        raise ValueError("the axes are of other columns")
    places = np.zeros((len(rows), axes.shape[1]), np.float32)
    _project(_single(rows), _single(axes), places)
    return places


@kernel
def _project(rows: np.ndarray, axes: np.ndarray, places: np.ndarray) -> None:
    for row in range(len(rows)):
        for c in range(len(axes)):
            value = rows[row, c]
            if not np.isnan(value):
                for axis in range(axes.shape[1]):
                    places[row, axis] += value * axes[c, axis]


def nearest(
    anchors: np.ndarray,
    queries: np.ndarray,
    k: int,
    groups: tuple[np.ndarray, np.ndarray] | None = None,
    same: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """The k nearest anchors of each query and their squared distances; -1 where there are fewer.

    A missing cell of a query is passed over. With the `groups` of the anchors and of the queries,
    only anchors of the query's own group count, or if not `same`, only those of other groups.
    """
    if anchors.shape[1] != queries.shape[1]:
        raise ValueError("the queries are of other columns")
    lanes, width = max(LANES, 4 * k), anchors.shape[1]
    theirs, own = (
        np.asarray(x, np.int32) for x in groups or (np.zeros(len(anchors)), np.zeros(len(queries)))
    )
    # By group, so that a query can skip the tiles of other groups.
    order = np.argsort(theirs, kind="stable").astype(np.int32)
    ranges = np.column_stack(
        [np.searchsorted(theirs[order], own, side) for side in ("left", "right")]
    )
    ranges[:] = ranges if same else (0, len(anchors))
    tiles = -(-len(anchors) // lanes)
    padded = np.zeros((tiles * lanes, -(-width // 4) * 4), np.float32)
    padded[: len(anchors), :width] = anchors[order]
    across = np.ascontiguousarray(padded.reshape(tiles, lanes, -1).transpose(0, 2, 1))
    tiled = np.append(theirs[order], np.full(len(padded) - len(order), -1, np.int32)).reshape(
        tiles, lanes
    )
    found = np.full((len(queries), k), -1, np.int32)
    squares, queries = np.full(found.shape, np.inf, np.float32), _single(queries)
    size = max(1, TASK_WORK // (across.size + 8 * tiled.size))
    parts = [slice(at, at + size) for at in range(0, len(queries), size)]
    tasks = [
        (across, tiled, queries[x], own[x], ranges[x], same, found[x], squares[x]) for x in parts
    ]
    list(map_blocks(_nearest, tasks))
    return np.append(order, np.int32(-1))[found], squares


def neighbours_among(places: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest others of each place: k, or all there are."""
    own = np.arange(len(places))
    return nearest(places, places, min(k, len(places) - 1), (own, own), same=False)


@kernel
def _nearest(
    across: np.ndarray,
    theirs: np.ndarray,
    queries: np.ndarray,
    own: np.ndarray,
    ranges: np.ndarray,
    same: bool,
    found: np.ndarray,
    squares: np.ndarray,
) -> None:
    (_, columns, lanes), k = across.shape, found.shape[1]
    gaps, least = np.empty(theirs.shape, np.float32), np.empty(lanes, np.float32)
    values, known = np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    far, none = np.float32(np.inf), np.float32(0)
    for row in range(len(queries)):
        group, first, last = (
            own[row],
            ranges[row, 0] // lanes,
            (ranges[row, 1] + lanes - 1) // lanes,
        )
        for c in range(queries.shape[1]):
            known[c] = not np.isnan(queries[row, c])
            values[c] = queries[row, c] if known[c] else none
        for lane in range(lanes):
            least[lane] = far
        for tile in range(first, last):
            sums, block = gaps[tile], across[tile]
            for lane in range(lanes):
                other = theirs[tile, lane]
                sums[lane] = none if ((other == group) == same) & (other >= 0) else far
            for c in range(0, columns, 4):  # Four at a time, to load and store the sums less.
                v0, v1, v2, v3 = values[c], values[c + 1], values[c + 2], values[c + 3]
                k0, k1, k2, k3 = known[c], known[c + 1], known[c + 2], known[c + 3]
                for lane in range(lanes):
                    g0, g1 = k0 * block[c, lane] - v0, k1 * block[c + 1, lane] - v1
                    g2, g3 = k2 * block[c + 2, lane] - v2, k3 * block[c + 3, lane] - v3
                    sums[lane] += (g0 * g0 + g1 * g1) + (g2 * g2 + g3 * g3)
            for lane in range(lanes):
                least[lane] = sums[lane] if sums[lane] < least[lane] else least[lane]
        # The k-th least of the lanes' minima bounds the k-th distance, and rules most lanes out.
        limit = far
        for listing in (False, True):
            for lane in range(lanes):
                for tile in range(first, (last if listing else first + 1) * (least[lane] <= limit)):
                    square, anchor = (
                        gaps[tile, lane] if listing else least[lane],
                        tile * lanes + lane,
                    )
                    at = k
                    while (
                        at
                        and square <= limit
                        and square < far
                        and ((square, anchor) < (squares[row, at - 1], found[row, at - 1]))
                    ):
                        if at < k:
                            squares[row, at], found[row, at] = (
                                squares[row, at - 1],
                                found[row, at - 1],
                            )
                        at -= 1
                    if at < k:
                        squares[row, at], found[row, at] = square, anchor
                        limit = min(limit, squares[row, k - 1])
            for at in range(0 if listing else k):
                squares[row, at], found[row, at] = far, -1


def _single(values: np.ndarray) -> np.ndarray:
    return np.require(values, np.float32, ["C", "W"])
