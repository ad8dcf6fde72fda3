"""The filter: which of 512 rows may be near a query, by a few vector operations for each column.

Each column is cut into 63 bins, and one for missing. For every column and bin a strip of 512 rows
has two bitmaps: the rows that may be S to a value in that bin, and those that may be not P. A query
adds up its bitmaps with carry-save adders into counters that are sliced by bit, and compares those
with the count that its own k-th neighbour, or each row's, asks for. The count is never too low, so
nothing is lost. With bitmaps of what is *sure* it is never too high, which finds the farthest pair.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hedgerow.construction.search.measure import Rule
from hedgerow.core.jit import inner_kernel
from hedgerow.core.sampling import evenly
from hedgerow.core.vectors import I64, aligned, item, load, opened, row_of, splat, store, three_way

WORDS = 8
STRIP = 64 * WORDS
BINS = 63
PLANES = 10
MAX_COLUMNS = 400  # The counters hold 511 columns, but by here too many rows pass the filter.
_GROUP = 8  # Columns that one round of adders takes.
# A spare bin, so that equal bins of all columns do not share a cache set.
_STRIDE = (BINS + 2) * 2 * WORDS
_SLACK = 1e-12  # Relative, and far more than any rounding.


class Grid(NamedTuple):
    """Each column's bins: equal steps over nearly all its values, or a category's code."""

    least: np.ndarray
    greatest: np.ndarray
    start: np.ndarray
    scale: np.ndarray
    categorical: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, categorical: np.ndarray) -> "Grid":
        least, greatest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
        some = np.sort(np.nan_to_num(evenly(values, 1000), nan=0), axis=0)
        low, high = some[len(some) // 200], some[-1 - len(some) // 200]
        low, high = np.where(low < high, (low, high), (least, greatest))
        with np.errstate(all="ignore"):
            scale = np.nan_to_num(BINS / (high - low), posinf=1).clip(1e-300)
        return cls(least, greatest, np.nan_to_num(low), scale, categorical)

    def _bins(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return ((values - self.start) * self.scale).clip(0, BINS - 1).astype(np.uint8)

    def bins(self, values: np.ndarray) -> np.ndarray:
        """Of shape (rows, columns), with spare columns up to a whole round of adders."""
        bins = np.zeros((len(values), -(-len(self.start) // _GROUP) * _GROUP), np.uint8)
        own = bins[:, : len(self.start)]
        own[:] = self._bins(values)
        own[:, self.categorical] = np.nan_to_num(values[:, self.categorical]) % BINS
        own[np.isnan(values)] = BINS
        return bins

    def spans(self, values: np.ndarray, rule: Rule, sure: bool) -> np.ndarray:
        """Of shape (columns, 4, rows): the first and the end of the bins to which a value may be S,
        or is sure to be; and the same for not P."""
        spans = np.empty((4, *values.shape), np.uint8)
        codes = self.bins(values)[:, : values.shape[1]]
        size = np.fmax(np.fmax(-self.least, self.greatest), 1)
        for at, reach in ((0, rule.near), (2, rule.far)):
            reach = reach + (-_SLACK if sure else _SLACK) * (size + abs(reach))
            low, high = values - reach, values + reach
            first, end = self._bins(low), self._bins(high)
            if sure:  # The bins that lie wholly within, of which the outer two have no outer edge.
                first = (first + 1) * (low >= self.least)
                end = np.where(high > self.greatest, BINS, end)
            spans[at], spans[at + 1] = first, np.maximum(first, end + (not sure))
            shared = sure & (self.greatest[self.categorical] >= BINS)  # Several codes to a bin.
            own = codes[:, self.categorical]
            spans[at][:, self.categorical], spans[at + 1][:, self.categorical] = own, own + ~shared
        if (gaps := codes == BINS).any():
            spans[:, gaps] = [[0], [0], [0], [BINS]]
        return np.ascontiguousarray(spans.transpose(2, 0, 1))


def room(bins: np.ndarray) -> np.ndarray:
    """For a strip's bitmaps, by column, bin, kind and word."""
    return aligned((bins.shape[1] * _STRIDE,), np.int64)


@inner_kernel
def fill_bitmaps(spans: np.ndarray, start: int, stop: int, bitmaps: np.ndarray) -> None:
    """Each row from `start` flips its bit at both ends of a span, and the flips add up."""
    pair, size = 2 * WORDS, (BINS + 1) * 2 * WORDS
    for c in range(len(spans)):
        own = bitmaps[c * _STRIDE : c * _STRIDE + size]
        for at in range(size):
            own[at] = 0
        for row in range(np.uint64(start), np.uint64(stop)):
            word = (row >> np.uint64(6)) & np.uint64(WORDS - 1)
            bit = 1 << np.int64(row & np.uint64(63))
            for end in range(4):
                own[np.uint64(spans[c, end, row] * pair + (end >> 1) * WORDS) + word] ^= bit
        for at in range(size - 2 * pair):
            own[at + pair] ^= own[at]
        for at in range(WORDS):  # A missing query is F to every row.
            own[size - pair + at], own[size - WORDS + at] = 0, -1


@inner_kernel
def set_need(needs: np.ndarray, lane: int, count: int) -> None:
    """Write the count that a row of the strip asks for into `needs`, of shape (PLANES, WORDS)."""
    word, bit = lane >> 6, lane & 63
    for plane in range(PLANES):
        needs[plane, word] = needs[plane, word] & ~(1 << bit) | ((count >> plane) & 1) << bit


@intrinsic
def reaching(_: Any, bitmaps: Any, bins: Any, row: Any, need: Any, needs: Any, words: Any) -> Any:
    """Set in `words` the bit of each row whose count with query `row` reaches `need`, or the row's
    own in `needs`. Gives the bits of the words that are not all zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table, codes, query, own, theirs, out = opened(context, builder, signature, arguments)
        lanes, codes_of = ir.VectorType(I64, WORDS), row_of(builder, codes, query)
        planes = [cgutils.alloca_once_value(builder, lanes(None)) for _ in range(PLANES)]

        majority, parity = (partial(three_way, context, builder, x) for x in ("majority", "parity"))

        def carried(plane: int, column: Any, first: int) -> Any:
            """Add 2^(plane + 1) bitmaps to the planes up to this one, and give the carry."""
            if plane:
                a, b = (carried(plane - 1, column, first + (x << plane - 1)) for x in (0, 1))
            else:
                at = builder.add(column, I64(first))
                code = builder.zext(item(builder, codes_of, at), I64)
                slot = builder.mul(
                    builder.add(builder.mul(at, I64(BINS + 2)), code), I64(2 * WORDS)
                )
                a, b = (
                    load(builder, table.data, builder.add(slot, I64(x)), lanes) for x in (0, WORDS)
                )
            held = builder.load(planes[plane])
            builder.store(parity(a, b, held), planes[plane])
            return majority(a, b, held)

        columns = builder.extract_value(codes.shape, 1)
        with cgutils.for_range_slice(builder, I64(0), columns, I64(_GROUP)) as (column, _):
            carry = carried(3, column, 0)
            for plane in planes[4:]:
                held = builder.load(plane)
                builder.store(builder.xor(held, carry), plane)
                carry = builder.and_(held, carry)
        ours = others = lanes([-1] * WORDS)
        for at, plane in enumerate(planes):  # The carry of count - need, from the lowest bit up.
            bit = builder.sub(builder.and_(builder.lshr(own, I64(at)), I64(1)), I64(1))
            ours = majority(builder.load(plane), splat(builder, bit, WORDS), ours)
            wanted = builder.not_(load(builder, theirs.data, I64(at * WORDS), lanes))
            others = majority(builder.load(plane), wanted, others)
        store(builder, found := builder.or_(ours, others), out.data, I64(0))
        filled = builder.icmp_signed("!=", found, lanes(None))
        return builder.zext(builder.bitcast(filled, ir.IntType(WORDS)), I64)

    return types.int64(bitmaps, bins, types.int64, types.int64, needs, words), emit
