"""The nearest of some points in a few dimensions.

In a dozen float32 columns this is several times as fast as the general scan, and it can pass over
missing cells and other groups. A query gets the same answer alone as in a batch.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from hedgerow.core.jit import flat_kernel
from hedgerow.core.kd_order import spatial_order
from hedgerow.core.vectors import (
    I64,
    aligned,
    call,
    item,
    load,
    opened,
    row_of,
    splat,
    store,
    tiled,
)
from hedgerow.parallel import map_blocks

TASK_WORK = 2**28
LANES = 64
ROUNDING = 1e-6  # For each column: far more than single precision loses of a squared length.


class Finder:
    """Points in tiles with their boxes.

    With `groups`, only the points of a query's own group count, or if not `same`, only the others.
    """

    def __init__(
        self, points: np.ndarray, groups: np.ndarray | None = None, same: bool = True
    ) -> None:
        groups = np.zeros(len(points), int) if groups is None else groups
        # By group, so that a query can skip the tiles of other groups.
        order = np.argsort(groups * same, kind="stable")
        self.width, self.same, self.runs = points.shape[1], same, groups[order] * same
        parts = np.split(order, np.flatnonzero(np.diff(self.runs)) + 1)
        order = np.concatenate([spatial_order(points, part, LANES, np.inf) for part in parts])
        spare = (0, -self.width % 4)  # The kernel takes four columns at a time.
        tiles = tiled(np.pad(points[order], ((0, 0), spare)), LANES, np.nan)
        ids = np.full((2, len(tiles) * LANES), -1, np.int32)
        ids[:, : len(order)] = order, groups[order]
        lows, highs = (tiled(x.reduce(tiles, axis=2), LANES) for x in (np.fmin, np.fmax))
        self.arrays = tiles, lows, highs, ids, _least_squares(tiles) / 2

    def nearest(
        self, queries: np.ndarray, k: int, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's k nearest points and their squared distances; -1 where there are fewer."""
        if queries.shape[1] != self.width:
            raise ValueError("the queries are of other columns")
        own = np.array(np.zeros(len(queries)) if groups is None else groups, np.int32)
        tiles, boxes = self.arrays[:2]
        ranges = np.searchsorted(self.runs, own[:, None] * self.same + [0, 1])
        found = np.full((len(queries), k), -1, np.int32)
        squares = np.full(found.shape, np.inf, np.float32)

        def search(part: slice) -> None:
            rows = np.full((len(own[part]), tiles.shape[1]), np.nan, np.float32)
            rows[:, : self.width] = queries[part]
            room = aligned((len(boxes) + 1, LANES), np.float32)
            lists = found[part], squares[part]
            asked = rows, _least_squares(rows[:, : self.width]), own[part], ranges[part]
            _nearest(self.arrays, asked, self.width, self.same, room, lists)

        size = max(1, TASK_WORK // max(1, tiles.size))
        starts = range(0, len(queries) if k else 0, size)
        list(map_blocks(search, [(slice(at, at + size),) for at in starts]))
        return found, squares


def nearest(
    points: np.ndarray,
    queries: np.ndarray,
    k: int,
    groups: tuple[Any, Any] = (None, None),
    same: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """One search by a `Finder`, with the `groups` of the points and of the queries."""
    return Finder(points, groups[0], same).nearest(queries, k, groups[1])


def neighbours_among(points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The nearest others of each place: k, or all there are."""
    own = np.arange(len(points))
    return nearest(points, points, min(k, len(points) - 1), (own, own), same=False)


def _least_squares(rows: np.ndarray) -> np.ndarray:
    """Squared lengths, less all that rounding could add to a distance that is made of them."""
    squares = np.einsum("ij...,ij...->i...", rows, rows)
    return squares * np.float32(1 - ROUNDING * rows.shape[1]) - np.float32(1e-30)


@flat_kernel
def _nearest(
    arrays: tuple[np.ndarray, ...],
    asked: tuple[np.ndarray, ...],
    width: int,
    same: bool,
    room: np.ndarray,
    lists: tuple[np.ndarray, np.ndarray],
) -> None:
    """From the tile with the nearest box outward through the k-d tree, passing over far boxes."""
    tiles, lows, highs, ids, halves = arrays
    (queries, lengths, own, ranges), (found, squares) = asked, lists
    last, gaps, far = found.shape[1] - 1, room[len(lows)], np.float32(np.inf)
    for row in range(len(queries)):
        first, stop = ranges[row, 0] // LANES, (ranges[row, 1] + LANES - 1) // LANES
        for part in range(first // LANES, (stop + LANES - 1) // LANES):
            _squares(lows, highs, part, queries, row, far, room[part])
        home, least, reach, has_missed = first, far, 1, False
        for tile in range(first, stop):
            if room[tile >> 6, tile & 63] < least:
                home, least = tile, room[tile >> 6, tile & 63]
        while reach <= first ^ (stop - 1):
            reach *= 2
        for step in range(reach):
            tile = home ^ step
            if tile < first or tile >= stop or room[tile >> 6, tile & 63] > squares[row, last]:
                continue
            # Once a tile has brought nothing, a quicker test comes first. It knows no missing cell.
            spare = (squares[row, last] - lengths[row]) / np.float32(2)
            is_tried = has_missed and spare == spare
            if is_tried and not _may_be_near(tiles, halves, tile, queries, row, width, spare):
                continue
            lanes = _squares(tiles, None, tile, queries, row, squares[row, last], gaps)
            has_missed |= not lanes
            while lanes:
                lane, lanes = trailing_zeros(lanes), lanes & (lanes - 1)
                square, point = gaps[lane], ids[0, tile * LANES + lane]
                if point < 0 or (ids[1, tile * LANES + lane] == own[row]) != same:
                    continue
                # Counting the nearer points has no branch to mispredict, and vectorises.
                at = np.int32(0)
                for other in range(last + 1):
                    is_tie = (squares[row, other] == square) & (found[row, other] < point)
                    at = np.int32(at + ((squares[row, other] < square) | is_tie))
                for moved in range(last - at):
                    to, source = np.uint64(last - moved), np.uint64(last - moved - 1)
                    squares[row, to], found[row, to] = squares[row, source], found[row, source]
                if at <= last and square < far:
                    squares[row, at], found[row, at] = square, point


@intrinsic
def _may_be_near(
    _: Any, tiles: Any, halves: Any, tile: Any, queries: Any, row: Any, width: Any, spare: Any
) -> Any:
    """False if, for every point of a tile, its half less its product with the query passes `spare`.

    That takes one operation for each column, where the distance takes four.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        points, own, at, rows, query, columns, most = opened(context, builder, signature, arguments)
        lanes, values = ir.VectorType(ir.FloatType(), LANES), row_of(builder, rows, query)
        start = load(builder, row_of(builder, own, at), I64(0), lanes)
        total, name = cgutils.alloca_once_value(builder, start), f"llvm.fmuladd.v{LANES}f32"
        with cgutils.for_range(builder, columns) as column:
            value = splat(builder, builder.fneg(item(builder, values, column.index)), LANES)
            place = builder.mul(column.index, I64(LANES))
            cells = load(builder, row_of(builder, points, at), place, lanes)
            builder.store(call(builder, name, lanes, value, cells, builder.load(total)), total)
        near = builder.fcmp_unordered("<=", builder.load(total), splat(builder, most, LANES))
        return builder.bitcast(near, I64)

    whole = types.int64
    return whole(tiles, halves, whole, queries, whole, whole, types.float32), emit


@intrinsic
def _squares(
    _: Any, lows: Any, highs: Any, tile: Any, queries: Any, row: Any, limit: Any, out: Any
) -> Any:
    """The squared distances from a query to a tile of points or, with `highs`, of boxes; and a bit
    for each within the limit. Both add in one order, so a box is never farther than what it
    holds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        low, high, at, rows, query, most, target = opened(context, builder, signature, arguments)
        lanes, values = ir.VectorType(ir.FloatType(), LANES), row_of(builder, rows, query)
        total = cgutils.alloca_once_value(builder, lanes(None))

        def square(column: Any) -> Any:
            value, place = item(builder, values, column), builder.mul(column, I64(LANES))
            wide = splat(builder, value, LANES)
            near = load(builder, row_of(builder, low, at), place, lanes)
            if isinstance(highs, types.Array):
                top = load(builder, row_of(builder, high, at), place, lanes)
                near = builder.select(builder.fcmp_ordered(">", wide, near), wide, near)
                near = builder.select(builder.fcmp_ordered("<", near, top), near, top)
            gap = builder.fsub(wide, near)
            gap = builder.fmul(gap, gap)  # Not a number for a missing cell, which then counts 0.
            return builder.select(builder.fcmp_ordered(">", gap, lanes(None)), gap, lanes(None))

        columns = builder.extract_value(low.shape, 1)
        with cgutils.for_range_slice(builder, I64(0), columns, I64(4)) as (first, _):
            a, b, c, d = (square(builder.add(first, I64(x))) for x in range(4))
            four = builder.fadd(builder.fadd(a, b), builder.fadd(c, d))
            builder.store(builder.fadd(builder.load(total), four), total)
        store(builder, found := builder.load(total), target.data, I64(0))
        return builder.bitcast(builder.fcmp_ordered("<=", found, splat(builder, most, LANES)), I64)

    return types.int64(lows, highs, types.int64, queries, types.int64, types.float32, out), emit
