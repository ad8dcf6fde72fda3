"""Rows as places in a few dimensions: the leading axes, and the nearest places.

A row must get the same answer alone as in a batch, and BLAS rounds differently for different
shapes, so the products here are our own. In a dozen float32 columns this search is also several
times as fast as the general scan, and it can pass over missing cells and other groups.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import linalg

from hedgerow.core.jit import flat_kernel
from hedgerow.core.kd_order import spatial_order
from hedgerow.core.vectors import I64, aligned, item, load, lowest_bit, opened, row_of, splat, store
from hedgerow.parallel import map_blocks

EXACT_AXES = 600  # Up to so many rows or columns, a dense solve is quicker than iteration.
TASK_WORK = 2**28
LANES = 64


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


@flat_kernel
def _project(rows: np.ndarray, axes: np.ndarray, places: np.ndarray) -> None:
    for row in range(len(rows)):
        for c in range(len(axes)):
            value = rows[row, c]
            if value == value:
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
    theirs, own = (
        np.asarray(x, np.int32) for x in groups or (np.zeros(len(anchors)), np.zeros(len(queries)))
    )
    # By group, so that a query can skip the tiles of other groups.
    order = np.argsort(theirs * same, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(theirs[order] * same)) + 1)
    order = np.concatenate([spatial_order(anchors, part, LANES, np.inf) for part in parts])
    ranges = np.column_stack(
        [np.searchsorted(theirs[order] * same, own * same, x) for x in ("left", "right")]
    )
    tiles = _tiled(anchors[order], np.nan)
    boxes = [_tiled(x.reduce(tiles, axis=2), 0) for x in (np.fmin, np.fmax)]
    ids = np.full((2, len(tiles) * LANES), -1, np.int32)
    ids[:, : len(order)] = order, theirs[order]
    found = np.full((len(queries), k), -1, np.int32)
    squares = np.full(found.shape, np.inf, np.float32)

    def search(part: slice) -> None:
        rows = np.full((len(own[part]), tiles.shape[1]), np.nan, np.float32)
        rows[:, : queries.shape[1]] = queries[part]
        room = aligned((len(boxes[0]) + 1, LANES), np.float32)
        _nearest(
            tiles,
            *boxes,
            ids,
            rows,
            own[part],
            ranges[part],
            same,
            room,
            found[part],
            squares[part],
        )

    size = max(1, TASK_WORK // max(1, tiles.size))
    if k:
        list(map_blocks(search, [(slice(at, at + size),) for at in range(0, len(queries), size)]))
    return found, squares


def _tiled(rows: np.ndarray, filler: float) -> np.ndarray:
    """In the shape (tiles, columns up to a multiple of four, LANES)."""
    count, width = -(-len(rows) // LANES), -(-rows.shape[1] // 4) * 4
    padded, tiles = (
        np.full((count * LANES, width), filler, np.float32),
        aligned((count, width, LANES), np.float32),
    )
    padded[: len(rows)] = 0
    padded[: len(rows), : rows.shape[1]] = rows
    tiles[:] = padded.reshape(count, LANES, width).transpose(0, 2, 1)
    return tiles


def neighbours_among(places: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest others of each place: k, or all there are."""
    own = np.arange(len(places))
    return nearest(places, places, min(k, len(places) - 1), (own, own), same=False)


@flat_kernel
def _nearest(
    tiles: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
    ids: np.ndarray,
    queries: np.ndarray,
    own: np.ndarray,
    ranges: np.ndarray,
    same: bool,
    room: np.ndarray,
    found: np.ndarray,
    squares: np.ndarray,
) -> None:
    """From the tile with the nearest box outward through the k-d tree, passing over far boxes."""
    last, gaps, far = found.shape[1] - 1, room[len(lows)], np.float32(np.inf)
    for row in range(len(queries)):
        first, stop = ranges[row, 0] // LANES, (ranges[row, 1] + LANES - 1) // LANES
        for part in range(first // LANES, (stop + LANES - 1) // LANES):
            _squares(lows, highs, part, queries, row, far, room[part])
        home, least, reach = first, far, 1
        for tile in range(first, stop):
            if room[tile >> 6, tile & 63] < least:
                home, least = tile, room[tile >> 6, tile & 63]
        while reach <= first ^ (stop - 1):
            reach *= 2
        for step in range(reach):
            tile = home ^ step
            if tile < first or tile >= stop or room[tile >> 6, tile & 63] > squares[row, last]:
                continue
            lanes = _squares(tiles, None, tile, queries, row, squares[row, last], gaps)
            while lanes:
                lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
                square, anchor, at = gaps[lane], ids[0, tile * LANES + lane], last + 1
                if anchor < 0 or (ids[1, tile * LANES + lane] == own[row]) != same:
                    continue
                while at and (square < squares[row, at - 1]) | (
                    (square == squares[row, at - 1]) & (anchor < found[row, at - 1])
                ):
                    at -= 1
                    if at < last:
                        squares[row, at + 1], found[row, at + 1] = squares[row, at], found[row, at]
                if at <= last:
                    squares[row, at], found[row, at] = square, anchor


@intrinsic
def _squares(
    _: Any, lows: Any, highs: Any, tile: Any, queries: Any, row: Any, limit: Any, out: Any
) -> Any:
    """The squared distances from a query to a tile of places or, with `highs`, of boxes; and a bit for
    each within the limit. Both add in one order, so a box is never farther than what it holds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low, high, at, rows, query, most, target = opened(context, builder, signature, arguments)
        lanes, values = ir.VectorType(ir.FloatType(), LANES), row_of(builder, rows, query)
        total = cgutils.alloca_once_value(builder, lanes(None))

        def square(column: Any) -> Any:
            value, place = item(builder, values, column), builder.mul(column, I64(LANES))
            wide, near = (
                splat(builder, value, LANES),
                load(builder, row_of(builder, low, at), place, lanes),
            )
            if isinstance(highs, types.Array):
                top = load(builder, row_of(builder, high, at), place, lanes)
                near = builder.select(builder.fcmp_ordered(">", wide, near), wide, near)
                near = builder.select(builder.fcmp_ordered("<", near, top), near, top)
            gap = builder.fsub(near, wide)
            gap = builder.fmul(gap, gap)  # Not a number for a missing cell, which then counts 0.
            return builder.select(builder.fcmp_ordered(">", gap, lanes(None)), gap, lanes(None))

        with cgutils.for_range_slice(
            builder, I64(0), builder.extract_value(low.shape, 1), I64(4)
        ) as (first, _):
            a, b, c, d = (square(builder.add(first, I64(x))) for x in range(4))
            builder.store(
                builder.fadd(
                    builder.load(total), builder.fadd(builder.fadd(a, b), builder.fadd(c, d))
                ),
                total,
            )
        store(builder, found := builder.load(total), target.data, I64(0))
        return builder.bitcast(builder.fcmp_ordered("<=", found, splat(builder, most, LANES)), I64)

    return types.int64(lows, highs, types.int64, queries, types.int64, types.float32, out), emit


def _single(values: np.ndarray) -> np.ndarray:
    return np.require(values, np.float32, ["C", "W"])
