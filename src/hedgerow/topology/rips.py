"""Vietoris-Rips barcodes with exact ends.

ripser computes in float32, so it is given the ranks of the distances, and its bars are mapped
back. It ends the process when a simplex index overflows, so sizes are checked first.
"""

import math
from bisect import bisect_right
from numbers import Real
from typing import Any

import numpy as np

from hedgerow.core.checks import check_count
from hedgerow.core.ids import plain
from hedgerow.dataset import as_dataset
from hedgerow.errors import InputError, LimitError
from hedgerow.metric.distances import spanning_lengths
from hedgerow.metric.profile import Profiles
from hedgerow.parallel import report_progress
from hedgerow.topology.bars import Bar, Barcode
from hedgerow.topology.matrices import checked_distances

# By dimension: the most classes that are used whole, and the landmarks taken beyond that.
DEFAULT_POINTS = {1: (3000, 1500), 2: (300, 200)}
MAX_POINTS = 5000  # Fewer than 2^24 pairs, so float32 holds every rank.
MAX_SIMPLICES = 20_000_000
MAX_INDEX = 2**55 - 1
MAX_DIMENSION = 100


def barcode(
    P: Any, max_dimension: int = 1, cutoff: float | None = None, landmarks: int | None = None
) -> Barcode:
    """The Vietoris-Rips barcode of the metric on a hypergraph's nodes.

    Args:
        P: Profiles, or a hypergraph.
        max_dimension: The highest dimension of homology. Dimension 0 is exact at any size.
        cutoff: Stop the filtration at this distance, inclusive.
        landmarks: With more classes than this, dimensions above 0 run on so many greedy
            landmarks. By default 1,500 past 3,000 classes in dimension 1, 200 past 300 in
            dimension 2, and every class in higher ones.

    >>> from hedgerow.core.hypergraph import Hypergraph
    >>> barcode(Hypergraph([[1, 2], [2, 3], [1, 3], [3, 4]])).intervals(0)
    [(0, 1), (0, 2), (0, inf)]
    """
    cutoff = _checked_options(max_dimension, cutoff, landmarks)
    space = as_dataset(P, tables=False).profiles()
    count = space.n_classes
    whole, fewer = DEFAULT_POINTS.get(max_dimension, (count, count))
    points = min(count, landmarks or (count if count <= whole else fewer))
    chosen, radius, higher = np.arange(count), 0, []
    if max_dimension > 0:
        _check_size(points, max_dimension, cutoff is None)
        if points < count:
            chosen, radius = _greedy_landmarks(space, points)
        higher = _ripser_bars(space.class_distances(chosen), max_dimension, cutoff)[1:]
    components = _components(spanning_lengths(space.rows, len(space.features)), cutoff, count > 0)
    ids = tuple(map(space.representatives.__getitem__, chosen)) if radius else None
    return Barcode((components, *higher), count, cutoff, ids, 2 * radius)


def barcode_of_distances(
    distances: Any,
    max_dimension: int = 1,
    cutoff: float | None = None,
    landmarks: int | None = None,
) -> Barcode:
    """The barcode of a square matrix of distances, which may be integers of any size.

    An infinite distance never joins its two points. With more distinct points than `landmarks`,
    dimensions above 0 run on so many; the error bound then holds if the matrix is a metric.
    """
    cutoff = _checked_options(max_dimension, cutoff, landmarks)
    matrix, names = checked_distances(distances)
    # Only a point whose whole row repeats another's can go: the matrix may not be a metric.
    first = (matrix == 0).argmax(axis=1) if len(matrix) else []
    kept = [at for at, to in enumerate(first) if to == at or (matrix[at] != matrix[to]).any()]
    matrix, points = matrix[np.ix_(kept, kept)], min(len(kept), landmarks or len(kept))
    chosen, radius, higher = np.arange(len(kept)), 0, []
    if max_dimension > 0:
        _check_size(points, max_dimension, cutoff is None)
        if points < len(kept):
            chosen, radius = _farthest_first(matrix, points)
        higher = _ripser_bars(matrix[np.ix_(chosen, chosen)], max_dimension, cutoff)[1:]
    components = _components([d for d in _joins(matrix) if d > 0], cutoff, bool(kept))
    ids = tuple(names[kept[at]] for at in chosen) if points < len(kept) and higher else None
    return Barcode((components, *higher), len(components), cutoff, ids, 2 * radius)


def _components(deaths: list[Any], cutoff: float | None, any_point: bool) -> tuple[Bar, ...]:
    ends = sorted(d if cutoff is None or d <= cutoff else math.inf for d in deaths)
    return tuple((0, end) for end in [*ends, *[math.inf] * any_point])


def _joins(matrix: np.ndarray) -> list[Any]:
    """The lengths in a least spanning tree, by Prim's method: SciPy's takes floats only."""
    left, gaps, lengths = np.arange(1, len(matrix)), matrix[0, 1:] if len(matrix) else matrix, []
    while len(left):
        at = gaps.argmin()
        lengths.append(plain(gaps[at]))
        point, left, gaps = left[at], np.delete(left, at), np.delete(gaps, at)
        gaps = np.minimum(gaps, matrix[point, left])
    return lengths


def _farthest_first(matrix: np.ndarray, count: int) -> tuple[np.ndarray, Any]:
    chosen = [int(matrix.max(axis=1).argmax())]
    gaps = matrix[chosen[0]]
    while len(chosen) < count and gaps.any():
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, matrix[chosen[-1]])
    return np.array(chosen), plain(gaps.max())


def _checked_options(
    max_dimension: int, cutoff: float | None, landmarks: int | None
) -> float | None:
    if landmarks is not None:
        check_count("landmarks", landmarks)
    check_count("the dimension", max_dimension, 0, MAX_DIMENSION)
    if cutoff is not None and not (isinstance(cutoff, Real) and cutoff >= 0):
        raise InputError(f"the cut-off must be a number of at least 0, not {cutoff!r}")
    return None if cutoff == math.inf else plain(cutoff)


def _most_subsets(points: int, size: int) -> int:
    """The greatest number of subsets of any one size up to `size`."""
    return math.comb(points, min(size, points // 2))


def _fits(points: int, dimension: int, complete: bool) -> bool:
    return (
        points <= MAX_POINTS
        and _most_subsets(points, dimension + 2) <= MAX_INDEX
        and not (complete and _most_subsets(points, dimension + 1) > MAX_SIMPLICES)
    )


def _check_size(points: int, dimension: int, complete: bool) -> None:
    if not _fits(points, dimension, complete):
        raise _too_large(points, dimension)


def _too_large(points: int, dimension: int) -> LimitError:
    most = next(count for count in range(MAX_POINTS, 0, -1) if _fits(count, dimension, True))
    return LimitError(
        f"homology of dimension {dimension} on {points:,} classes has too many simplices; "
        f"lower the dimension, or use at most {most:,} landmarks"
    )


def _greedy_landmarks(space: Profiles, count: int) -> tuple[np.ndarray, int]:
    """Classes picked farthest first, and the greatest distance from any class to them."""
    totals = space.rows.totals()
    chosen = [int(totals.argmax())]
    gaps = space.class_distances(chosen, np.arange(len(totals)))[0]
    while len(chosen) < count:
        chosen.append(int(gaps.argmax()))
        # Totals differ by no more than the distance, which rules most classes out.
        near = np.flatnonzero(abs(totals - totals[chosen[-1]]) < gaps)
        gaps[near] = np.minimum(gaps[near], space.class_distances(chosen[-1:], near)[0])
        report_progress("Choosing landmarks", len(chosen), count)
    return np.array(chosen), int(gaps.max())


def _ripser_bars(matrix: np.ndarray, dimension: int, cutoff: float | None) -> list[tuple[Bar, ...]]:
    points = len(matrix)
    if points < 2:
        return [((0, math.inf),) * points, *[()] * dimension]
    from ripser import ripser

    below = np.tri(points, dtype=bool)
    values, inverse = np.unique(matrix[below], return_inverse=True)
    ranks = np.zeros(matrix.shape, np.float32)
    ranks[below] = inverse
    ranks += ranks.T
    # Once one point reaches all the others the complex is a cone, and nothing more happens.
    last = int(ranks.max(axis=1).min())
    last = min(last, len(values) - 1 - (values[-1] == math.inf))
    if cutoff is not None:
        last = min(last, bisect_right(values, cutoff, key=plain) - 1)
        degrees = ((ranks <= last).sum(axis=1) - 1).tolist()
        if sum(_most_subsets(d, dimension) for d in degrees) > (dimension + 1) * MAX_SIMPLICES:
            raise _too_large(points, dimension)
    computed = min(dimension, points - 2)
    diagrams = ripser(ranks, maxdim=computed, thresh=last, distance_matrix=True)["dgms"]

    def end(rank: float) -> float:
        return math.inf if rank == math.inf else plain(values[int(rank)])

    bars = [tuple(sorted((end(b), end(d)) for b, d in found if b < d)) for found in diagrams]
    return bars + [()] * (dimension - computed)
