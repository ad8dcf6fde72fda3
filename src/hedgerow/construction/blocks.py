"""Rows laid out for the tile loop, and bounds on the costs between two boxes of rows."""

from typing import NamedTuple

import numpy as np

from hedgerow.construction.measure import MISSING_GAP, Rule
from hedgerow.construction.tiles import TILE
from hedgerow.core.jit import inner_kernel, kernel

MAX_ROWS = 8192


class Block(NamedTuple):
    """Up to MAX_ROWS rows."""

    ids: np.ndarray  # (rows,) the point that each row is
    values: np.ndarray  # (rows, columns)
    order: np.ndarray  # (columns, rows) each column's rows by value, the missing ones last
    gappy: np.ndarray  # the columns with a missing value, which the panels hold a second time
    panels: np.ndarray  # (tiles, columns + gappy, 64) ranks, or coordinates
    boxes: np.ndarray  # (tiles, 3, columns) least value, greatest value, 1 if any is missing


def block_rows(columns: int, rows: float = np.inf) -> int:
    """Rows in a block: few enough to share out and to interrupt, else as many as may be."""
    size = MAX_ROWS
    while size > TILE and (
        size * size * columns > 2**33 or (size * columns > 2**16 and size * 4 > rows)
    ):
        size //= 2
    return size


def make_block(ids: np.ndarray, values: np.ndarray, rule: Rule) -> Block:
    """Lay out rows of scaled values."""
    values = np.ascontiguousarray(values)
    boxes = _boxes(values)
    gappy = np.flatnonzero(boxes[:, 2].any(axis=0))
    shape = (len(boxes), values.shape[1] + len(gappy), TILE)
    if rule.weights.dtype.kind == "f":
        order, panels = np.empty((0, 0), np.uint16), _aligned_zeros(shape, np.float64)
        for tile, start in enumerate(range(0, len(values), TILE)):
            panels[tile, :, : len(values) - start] = values[start : start + TILE].T
    else:
        order = np.argsort(np.ascontiguousarray(values.T), axis=1).astype(np.uint16)
        panels = _aligned_zeros(shape, np.int16)
        _fill_ranks(order, gappy, panels)
    return Block(ids.astype(np.int32), values, order, gappy, panels, boxes)


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


@kernel
def _fill_ranks(order: np.ndarray, gappy: np.ndarray, panels: np.ndarray) -> None:
    columns, rows = order.shape
    for slot in range(panels.shape[1]):
        c = slot if slot < columns else gappy[slot - columns]
        for rank in range(rows):
            panels[order[c, rank] // TILE, slot, order[c, rank] % TILE] = rank


@kernel
def _boxes(values: np.ndarray) -> np.ndarray:
    boxes = np.zeros(((len(values) + TILE - 1) // TILE, 3, values.shape[1]))
    for row in range(len(values)):
        tile = row // TILE
        for c in range(values.shape[1]):
            value = values[row, c]
            least = boxes[tile, 0, c] if row % TILE else np.inf
            most = boxes[tile, 1, c] if row % TILE else -np.inf
            boxes[tile, 0, c] = value if value < least else least
            boxes[tile, 1, c] = value if value > most else most
            boxes[tile, 2, c] = 1.0 if np.isnan(value) else boxes[tile, 2, c]
    return boxes


def outer_box(block: Block) -> np.ndarray:
    """The box around a whole block, of shape (3, columns)."""
    box = block.boxes.max(axis=0)
    box[0] = block.boxes[:, 0].min(axis=0)
    return box


def queries(rows: Block, against: Block, rule: Rule) -> np.ndarray:
    """The rows of one block as the tile loop's queries against another."""
    if rule.weights.dtype.kind == "f":
        return rows.values[:, :, None]
    intervals = np.empty((len(rows.ids), against.panels.shape[1], 4), np.int32)
    _fill_intervals(rows, against, rule.near, rule.far, intervals)
    return intervals


@kernel
def _fill_intervals(
    rows: Block, against: Block, near: np.ndarray, far: np.ndarray, intervals: np.ndarray
) -> None:
    """Sweep both sorted columns, applying the thresholds to the true float differences."""
    columns, size = against.order.shape
    ranked = np.full(size + 4, np.nan)
    second = columns
    for c in range(columns):
        present = 0
        for rank in range(size):
            ranked[rank] = against.values[against.order[c, rank], c]
            present += not np.isnan(ranked[rank])
        # The four ends, as bounds that `other - value` stays strictly below.
        ends = (-far[c], np.nextafter(-near[c], np.inf), near[c], np.nextafter(far[c], np.inf))
        far_low = near_low = near_high = far_high = 0
        for row in rows.order[c]:
            value = rows.values[row, c]
            missing = np.isnan(value)
            if missing:  # F against every row.
                _set(intervals, row, c, 0, 0, 0)
                _set(intervals, row, c, 2, 0, size)
            else:
                far_low = _advance(ranked, far_low, value, ends[0])
                near_low = _advance(ranked, near_low, value, ends[1])
                near_high = _advance(ranked, near_high, value, ends[2])
                far_high = _advance(ranked, far_high, value, ends[3])
                _set(intervals, row, c, 0, near_low, max(near_low, near_high))
                _set(intervals, row, c, 2, far_low, far_high)
            if present < size:  # The column's second copy makes its missing cells F.
                _set(intervals, row, second, 0, 0, 0)
                _set(intervals, row, second, 2, present, present if missing else size)
        second += present < size


@inner_kernel
def _advance(ranked: np.ndarray, at: int, value: float, end: float) -> int:
    # Four at a time and without branches: most moves are short, and none can be predicted.
    while True:
        steps = 0
        for ahead in range(4):
            steps += ranked[np.uint64(at + ahead)] - value < end
        at += steps
        if steps < 4:
            return at


@inner_kernel
def _set(intervals: np.ndarray, row: int, column: int, slot: int, start: int, stop: int) -> None:
    # The top bit is flipped so that a signed comparison does the work of an unsigned one.
    intervals[row, column, slot] = (start ^ 0x8000) * 0x10001
    intervals[row, column, slot + 1] = ((stop - start) ^ 0x8000) * 0x10001


@inner_kernel
def box_bounds(
    boxes: np.ndarray, one: int, others: np.ndarray, other: int, rule: Rule
) -> tuple[float, float, float]:
    """The least cost, the least L1 and the greatest cost that a pair from two boxes can have."""
    unlike, opposed = rule.weights[0], rule.weights[1]
    squared = np.isinf(rule.weights[2])
    least = length = most = 0.0
    for c in range(boxes.shape[2]):
        above = others[other, 0, c] - boxes[one, 1, c]
        below = boxes[one, 0, c] - others[other, 1, c]
        gap = max(0.0, max(above, below))
        reach = max(others[other, 1, c] - boxes[one, 0, c], boxes[one, 1, c] - others[other, 0, c])
        gappy = boxes[one, 2, c] + others[other, 2, c] > 0
        if squared:
            least += gap * gap
        else:
            least += unlike * (gap >= rule.near[c]) + opposed * ((gap > rule.far[c]) & (not gappy))
            most += unlike * ((reach >= rule.near[c]) | gappy) + opposed * (reach > rule.far[c])
        length += np.rint(min(gap, MISSING_GAP if gappy else rule.cap[c]) * rule.unit)
    return least, length, most
