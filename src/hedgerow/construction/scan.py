"""One block of rows against another: the unit of work of every search.

Neighbours are ordered by cost, then by L1 distance, then by the point's position. That order is
total, so the k nearest are the same in whatever order the blocks are scanned. Each pair is scored
once and offered to both of its rows. Two tiles are skipped when their boxes prove that no pair of
theirs can matter; the proof uses the columns' ranges, never the triangle inequality.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from hedgerow.construction.blocks import Block, box_bounds, queries
from hedgerow.construction.measure import MISSING_GAP, Rule
from hedgerow.construction.tiles import TILE, lanes_to_check, lowest_bit, tile_costs
from hedgerow.core.jit import inner_kernel, kernel

WIDE = 256


class Nearest(NamedTuple):
    """The best neighbours so far of some rows, best first, and what a newcomer must match."""

    costs: np.ndarray  # (rows, k)
    lengths: np.ndarray  # (rows, k) L1 distances
    points: np.ndarray  # (rows, k)
    filled: np.ndarray  # (rows,)
    cost_limits: np.ndarray  # (rows,) -1 for a row that takes no neighbours
    length_limits: np.ndarray  # (rows,)


class Found(NamedTuple):
    """Neighbours that a scan found, one entry each."""

    rows: np.ndarray
    costs: np.ndarray
    lengths: np.ndarray
    points: np.ndarray


Limits = tuple[np.ndarray, np.ndarray]


def no_neighbours(k: int, cost_limits: np.ndarray, length_limits: np.ndarray) -> Nearest:
    """Empty lists that admit whatever is within the limits."""
    shape = (len(cost_limits), k)
    return Nearest(
        np.empty(shape, cost_limits.dtype),
        np.empty(shape),
        np.empty(shape, np.int32),
        np.zeros(len(cost_limits), np.int32),
        cost_limits,
        length_limits,
    )


def scan_nearest(
    one: Block,
    other: Block,
    rule: Rule,
    k: int,
    limits: list[Limits],
    wanted: np.ndarray,
    farthest: float,
) -> tuple[Found, float]:
    """The pairs that may be among a row's k nearest, and the greatest cost seen.

    `limits` holds the present k-th neighbours of each block's rows; a single entry means that the
    two blocks are the same one. `wanted` says which pairs of tiles to scan. A row is numbered by
    its place in the first block, or by its place in the second after the first one's tiles.
    """
    size = len(one.boxes) * TILE
    total = size + (len(other.boxes) * TILE if len(limits) == 2 else 0)
    nearest = no_neighbours(k, np.full(total, -1, rule.weights.dtype), np.zeros(total))
    for start, (costs, lengths) in zip((0, size), limits, strict=False):
        nearest.cost_limits[start : start + len(costs)] = costs
        nearest.length_limits[start : start + len(costs)] = lengths
    offset = size if len(limits) == 2 else 0
    farthest = rule.weights.dtype.type(farthest)
    arguments = (one, other, queries(one, other, rule), rule, wanted, offset, nearest)
    if len(rule.cap) >= WIDE and 50 * k > len(other.ids):
        # Few long rows: a first pass without L1 finds the final limits, so few L1 sums are needed.
        before = nearest.cost_limits.copy(), nearest.length_limits.copy()
        _scan(*arguments, farthest, rule.cap[:0])
        nearest.length_limits[:] = np.where(nearest.cost_limits < before[0], np.inf, before[1])
        nearest.filled[:] = 0
    farthest = _scan(*arguments, farthest, rule.cap)
    rows = np.repeat(np.arange(total, dtype=np.int32), nearest.filled)
    used = np.arange(k) < nearest.filled[:, None]
    return Found(rows, nearest.costs[used], nearest.lengths[used], nearest.points[used]), farthest


@kernel
def _scan(
    one: Block,
    other: Block,
    intervals: np.ndarray,
    rule: Rule,
    wanted: np.ndarray,
    offset: int,
    nearest: Nearest,
    farthest: float,
    cap: np.ndarray,
) -> float:
    worst = np.empty((len(nearest.filled) // TILE, 2))
    for tile in range(len(worst)):
        worst[tile, 0], worst[tile, 1] = worst_limit(nearest, tile * TILE, (tile + 1) * TILE)
    costs = np.empty(TILE, rule.weights.dtype)
    tiles, other_tiles = wanted.shape
    # Close tiles come first, as they set the tightest limits. Within one block, those are the tiles
    # close in order; across two, the ones around the nearest box.
    for outer in range(tiles):
        nearest_tile, least_length = 0, np.inf
        for b in range(other_tiles if offset else 0):
            length = box_bounds(one.boxes, outer, other.boxes, b, rule)[1]
            if length < least_length:
                nearest_tile, least_length = b, length
        for inner in range(2 * other_tiles if offset else tiles - outer):
            # Exclusive-or walks outward through the k-d tree.
            a, b = (outer, nearest_tile ^ inner) if offset else (inner, inner + outer)
            if b >= other_tiles or not wanted[a, b]:
                continue
            least, length, most = box_bounds(one.boxes, a, other.boxes, b, rule)
            length = length if len(cap) else 0.0
            slot = offset // TILE + b
            if (
                (least, length) > (worst[a, 0], worst[a, 1])
                and (least, length) > (worst[slot, 0], worst[slot, 1])
                and most <= farthest
            ):
                continue
            farthest, changed = _scan_tiles(
                one, a, other, b, intervals, rule, offset, nearest, costs, farthest, cap
            )
            if changed:
                worst[a, 0], worst[a, 1] = worst_limit(nearest, a * TILE, (a + 1) * TILE)
                worst[slot, 0], worst[slot, 1] = worst_limit(
                    nearest, slot * TILE, (slot + 1) * TILE
                )
    return farthest


@inner_kernel
def _scan_tiles(
    one: Block,
    a: int,
    other: Block,
    b: int,
    intervals: np.ndarray,
    rule: Rule,
    offset: int,
    nearest: Nearest,
    costs: np.ndarray,
    farthest: float,
    cap: np.ndarray,
) -> tuple[float, bool]:
    cost_limits, length_limits = nearest.cost_limits, nearest.length_limits
    panels, weights = other.panels, rule.weights
    first = offset + b * TILE
    real = ~np.uint64(0) >> np.uint64(max(0, (b + 1) * TILE - len(other.ids)))
    changed = False
    for row in range(a * TILE, min((a + 1) * TILE, len(one.ids))):
        tile_costs(panels, b, intervals, row, weights, costs)
        lanes = real & lanes_to_check(costs, cost_limits[row], cost_limits, first, farthest)
        if first == a * TILE:
            lanes &= ~np.uint64(1) << np.uint64(row - first)
        while lanes:
            lane = lowest_bit(lanes)
            lanes &= lanes - np.uint64(1)
            cost, mate = costs[lane], b * TILE + lane
            farthest = max(farthest, cost)
            length = _length(one.values, row, other.values, mate, cap, rule.unit)
            if (cost, length) <= (cost_limits[row], length_limits[row]):
                _offer(nearest, row, cost, length, other.ids[mate])
                changed = True
            if (cost, length) <= (cost_limits[first + lane], length_limits[first + lane]):
                _offer(nearest, first + lane, cost, length, one.ids[row])
                changed = True
    return farthest, changed


@partial(kernel, fastmath={"reassoc"})
def _length(
    values: np.ndarray, row: int, others: np.ndarray, other: int, cap: np.ndarray, unit: float
) -> float:
    """L1 distance in whole units, so that the vectoriser may add them in any order."""
    total = 0.0
    for c in range(len(cap)):
        gap = abs(values[row, c] - others[other, c])
        gap = cap[c] if gap > cap[c] else gap
        total += np.rint((MISSING_GAP if np.isnan(gap) else gap) * unit)
    return total


@inner_kernel
def _offer(nearest: Nearest, row: int, cost: float, length: float, point: int) -> None:
    costs, lengths, points = nearest.costs, nearest.lengths, nearest.points
    k = costs.shape[1]
    at = nearest.filled[row]
    nearest.filled[row] = min(at + 1, k)
    while at and (cost, length, point) < (
        costs[row, at - 1],
        lengths[row, at - 1],
        points[row, at - 1],
    ):
        if at < k:
            costs[row, at] = costs[row, at - 1]
            lengths[row, at] = lengths[row, at - 1]
            points[row, at] = points[row, at - 1]
        at -= 1
    if at < k:
        costs[row, at], lengths[row, at], points[row, at] = cost, length, point
    if nearest.filled[row] == k:
        nearest.cost_limits[row] = costs[row, k - 1]
        nearest.length_limits[row] = lengths[row, k - 1]


@inner_kernel
def merge(nearest: Nearest, found: Found, start: int, size: int, other_start: int) -> None:
    """Add a scan's finds to the lists of all rows; its blocks begin at the two starts."""
    for at in range(len(found.rows)):
        row = found.rows[at]
        row = start + row if row < size else other_start + row - size
        _offer(nearest, row, found.costs[at], found.lengths[at], found.points[at])


@inner_kernel
def worst_limit(nearest: Nearest, start: int, stop: int) -> tuple[float, float]:
    """The loosest limit among some rows."""
    cost, length = -1.0, 0.0
    for row in range(start, stop):
        limit = (float(nearest.cost_limits[row]), nearest.length_limits[row])
        if limit > (cost, length):
            cost, length = limit
    return cost, length


def scan_all(one: Block, other: Block, rule: Rule) -> np.ndarray:
    """Every cost between two blocks, of shape (rows of one, rows of the other)."""
    costs = np.empty((len(one.ids), len(other.boxes), TILE), rule.weights.dtype)
    _fill_costs(other.panels, queries(one, other, rule), rule.weights, costs)
    return costs.reshape(len(costs), -1)[:, : len(other.ids)]


@kernel
def _fill_costs(
    panels: np.ndarray, intervals: np.ndarray, weights: np.ndarray, costs: np.ndarray
) -> None:
    for row in range(len(costs)):
        for tile in range(len(panels)):
            tile_costs(panels, tile, intervals, row, weights, costs[row, tile])
