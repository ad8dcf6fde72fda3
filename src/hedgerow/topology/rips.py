"""Vietoris-Rips barcodes with exact ends.

ripser computes in float32, so it is given the ranks of the distances, and its bars are mapped
back. It ends the process when a simplex index overflows, so sizes are checked first.
"""

import math
from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Any

import numpy as np

from hedgerow.core.ids import plain
from hedgerow.errors import LimitError
from hedgerow.topology.ripser_call import diagrams

MAX_POINTS = 5000  # Fewer than 2^24 pairs, so float32 holds every rank.
MAX_SIMPLICES = 20_000_000
QUICK_SIMPLICES = 200_000  # Up to about half a second of work.
MAX_INDEX = 2**55 - 1


def _most_subsets(points: int, size: int) -> int:
    """The greatest number of subsets of any one size up to `size`."""
    return math.comb(points, min(size, points // 2))


def _fits(points: int, dimension: int, complete: bool) -> bool:
    return (
        points <= MAX_POINTS
        and _most_subsets(points, dimension + 2) <= MAX_INDEX
        and not (complete and _most_subsets(points, dimension + 1) > MAX_SIMPLICES)
    )


def check_size(points: int, dimension: int, complete: bool) -> None:
    if not _fits(points, dimension, complete):
        raise _too_large(points, dimension)


def _too_large(points: int, dimension: int) -> LimitError:
    most = next(count for count in range(MAX_POINTS, 0, -1) if _fits(count, dimension, True))
    return LimitError(
        f"homology of dimension {dimension} on {points:,} classes has too many simplices; "
        f"lower the dimension, or use at most {most:,} landmarks"
    )


def ripser_bars(matrix: np.ndarray, dimension: int, cutoff: float | None) -> list[list[Any]]:
    """For each dimension from 1, its sorted bars, each with the pairs of points behind its ends."""
    points = len(matrix)
    if points < 2:
        return [[] for _ in range(dimension)]
    # Ties are broken, which changes no bar of any length, so that a rank names one pair.
    # They go in ripser's own order, which halves its work where they are many.
    other, one = (x[::-1] for x in np.tril_indices(points, -1))
    order = np.argsort(matrix[one, other], kind="stable")
    one, other = one[order], other[order]
    values, ranks = matrix[one, other], np.zeros(matrix.shape, np.float32)
    ranks[one, other] = ranks[other, one] = np.arange(1, len(values) + 1)

    # Once one point reaches all the others the complex is a cone, and nothing more happens.
    last = min(int(ranks.max(axis=1).min()), bisect_left(values, math.inf, key=plain))
    if cutoff is not None:
        last = min(last, bisect_right(values, cutoff, key=plain))
        degrees = ((ranks <= last).sum(axis=1) - 1).tolist()
        if sum(_most_subsets(d, dimension) for d in degrees) > (dimension + 1) * MAX_SIMPLICES:
            raise _too_large(points, dimension)
    computed = min(dimension, points - 2)
    long = _most_subsets(points, computed + 1) > QUICK_SIMPLICES
    ends = diagrams(ranks[np.triu(np.ones(ranks.shape, bool), 1)], computed, last, long)

    def end(rank: float) -> tuple[Any, Any]:
        if rank == math.inf:
            return math.inf, None
        return plain(values[int(rank) - 1]), (one[int(rank) - 1], other[int(rank) - 1])

    found = (
        [
            tuple(zip(end(b), end(d), strict=True))
            for b, d in sorted(zip(x[::2], x[1::2], strict=True))
        ]
        for x in ends[1:]
    )
    bars = [sorted((x for x in each if x[0][0] < x[0][1]), key=itemgetter(0)) for each in found]
    return bars + [[] for _ in range(dimension - computed)]
