"""Each row's nearest neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.construction.approximate import approximate_search
from hedgerow.construction.measure import Measure, check_choice, check_count
from hedgerow.construction.points import as_points
from hedgerow.construction.search import Search, Space
from hedgerow.core.jit import kernel
from hedgerow.errors import InputError, LimitError
from hedgerow.io import as_table

SEARCHES = ("auto", "exact", "approximate")
EXACT_WORK = 2.5e12  # Points squared times columns, up to which "auto" searches exactly.
NARROW = 4  # With so few columns the exact search skips most tiles, at any size.
MAX_NEIGHBOURS = 200_000_000


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The nearest other points of each point, nearest first.

    Attributes:
        space: The points and the measure.
        points: Shape (points, k).
        costs: Shape (points, k).
        span: The least and the greatest cost between two rows, if asked for.
        recall: The share of true neighbours found, measured on a sample; None if all were.
    """

    space: Space
    points: np.ndarray
    costs: np.ndarray
    span: tuple[float, float]
    recall: float | None

    @property
    def notes(self) -> tuple[str, ...]:
        if self.recall is None:
            return ()
        advice = "; --search exact finds them all" if self.recall < 0.9 else ""
        return (f"Approximate search found {self.recall:.0%} of a sample's neighbours{advice}.",)


def find_neighbours(space: Space, k: int, search: str = "auto", span: bool = False) -> Neighbours:
    """Search among the points, for as many of k neighbours as there are.

    Set pair costs become distances only with `span`, which makes the search track the farthest
    pair as well.
    """
    check_choice("search", search, SEARCHES)
    count, columns = space.values.shape
    k = min(k, count - 1)
    _check_size(count, k)
    span &= space.measure.is_set_pair
    own = space.own_costs()[space.points.counts > 1] if span else np.empty(0)
    if k == 0:
        empty = np.empty((count, 0), np.int32)
        return Neighbours(space, empty, empty, (float(own.sum()),) * 2, None)
    if search == "auto":
        search = "exact" if count**2 * columns <= EXACT_WORK or columns <= NARROW else "approximate"
    if search == "exact":
        exact = Search(space, space.blocks(), k, span)
        exact.scan()
        nearest, farthest, recall = exact.nearest, exact.farthest, None
    else:
        nearest, farthest, recall = approximate_search(space, k, span)
    least = own.min(initial=nearest.costs[:, 0].min())
    return Neighbours(space, nearest.points, nearest.costs, (float(least), float(farthest)), recall)


def _check_size(rows: int, k: int) -> None:
    if rows * k > MAX_NEIGHBOURS:
        raise LimitError(
            f"{k:,} neighbours for each of {rows:,} rows is past the limit of "
            f"{MAX_NEIGHBOURS:,} in all; k = {MAX_NEIGHBOURS // rows:,} would fit"
        )


class NeighborResult(tuple[np.ndarray, np.ndarray]):
    """The pair `(indices, distances)`, with the measured `recall` of an approximate search."""

    recall: float | None = None


def nearest_neighbors(
    X: Any,
    k: int = 10,
    distance: str = "set_pair",
    search: str = "auto",
    *,
    alpha: float = 0.1,
    beta: float = 0.3,
    i: float = 0.0,
    scaling: str = "rank",
) -> NeighborResult:
    """The k nearest other rows of each row, without an n x n matrix.

    Ties are broken by L1 distance on the scaled values, then by the rows' content.

    Args:
        X: A table: an array or a DataFrame. Text and missing cells go in as they are.
        k: Neighbours for each row; fewer than the number of rows.
        distance: "set_pair", "euclidean" or "cosine".
        search: "exact", "approximate", or "auto": exact unless the table is very large.
        alpha: Two values closer than this agree.
        beta: Two values farther apart than this oppose.
        i: What a column that neither agrees nor opposes counts for, from -1 to 1.
        scaling: How numeric columns are mapped to [0, 1]: "rank", "minmax" or "none".

    Returns:
        `(indices, distances)`, each of shape (n, k), nearest first. Indices are row positions.

    >>> nearest_neighbors([[0.0], [0.1], [0.9], [1.0]], k=1, scaling="none")[0].tolist()
    [[1], [0], [3], [2]]
    """
    check_count("k", k, 1)
    measure = Measure(distance, alpha, beta, i)
    points = as_points(as_table(X), scaling, keep_blank=True)
    rows = len(points.of_row)
    if k >= rows:
        raise InputError(f"k must be less than the number of rows, but k is {k} with {rows} rows")
    _check_size(rows, k)
    space = Space.of(points, measure)
    found = find_neighbours(space, k, search, span=True)
    own = space.own_costs() if len(points) < rows else np.zeros(rows)
    # Point p stands for the rows by_point[offsets[p]:offsets[p + 1]].
    offsets, by_point = (
        np.append(0, points.counts.cumsum()),
        np.argsort(points.of_row, kind="stable"),
    )
    indices, costs = _to_rows(
        offsets, by_point, found.points, found.costs.astype(np.float64), own.astype(float), k
    )
    result = NeighborResult((indices, measure.distances(costs, found.span)))
    result.recall = found.recall
    return result


@kernel
def _to_rows(
    offsets: np.ndarray,
    rows: np.ndarray,
    points: np.ndarray,
    costs: np.ndarray,
    own: np.ndarray,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    """A row's own copies come first, then the copies of each neighbouring point in turn."""
    indices, row_costs = np.empty((len(rows), k), np.int64), np.empty((len(rows), k))
    for point in range(len(points)):
        for row in rows[offsets[point] : offsets[point + 1]]:
            filled = 0
            for place in range(-1, points.shape[1]):
                other = point if place < 0 else points[point, place]
                for at in range(offsets[other], min(offsets[other + 1], offsets[other] + k + 1)):
                    if rows[at] != row and filled < k:
                        indices[row, filled] = rows[at]
                        row_costs[row, filled] = own[point] if place < 0 else costs[point, place]
                        filled += 1
    return indices, row_costs
