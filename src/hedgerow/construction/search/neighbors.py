"""Each row's nearest neighbours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.construction.search.approximate import approximate_search
from hedgerow.construction.search.exact import Search, Space
from hedgerow.construction.search.farthest import greatest_cost
from hedgerow.core.jit import kernel
from hedgerow.errors import InputError, LimitError

SEARCHES = ("auto", "exact", "approximate")
EXACT_WORK = 2.5e12  # Points squared times columns, up to which "auto" searches exactly.
FILTER_GAIN = 3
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
    count, columns = space.values.shape
    k = min(k, count - 1)
    _check_size(count, k)
    span &= space.measure.is_set_pair
    own = space.own_costs() if span else np.empty(0)
    if k == 0:
        empty = np.empty((count, 0), np.int32)
        return Neighbours(space, empty, empty, (float(own.sum()),) * 2, None)
    if search == "auto":
        work = count**2 * columns / (1 if space.grid is None else FILTER_GAIN)
        search = "exact" if work <= EXACT_WORK or columns <= NARROW else "approximate"
    if search == "exact":
        (done := Search(space, space.blocks(), k)).scan()
        nearest, recall = done.nearest, None
    else:
        nearest, done, recall = approximate_search(space, k)
    least, most = own.min(initial=nearest.costs[:, 0].min()), space.rule.weights[2]
    if span:
        most = max(greatest_cost(done, space.grid, exact=recall is None), nearest.costs.max())
    return Neighbours(
        space, nearest.points, nearest.costs.copy(), (float(least), float(most)), recall
    )


def _check_size(rows: int, k: int) -> None:
    if rows * k > MAX_NEIGHBOURS:
        raise LimitError(
            f"{k:,} neighbours for each of {rows:,} rows is past the limit of "
            f"{MAX_NEIGHBOURS:,} in all; k = {MAX_NEIGHBOURS // rows:,} would fit"
        )


def check_neighbour_count(rows: int, k: int) -> None:
    """Refuse more neighbours than a table has, or than can be held."""
    if k >= rows:
        raise InputError(f"k must be less than the number of rows, but k is {k} with {rows} rows")
    _check_size(rows, k)


def row_neighbours(space: Space, k: int, search: str) -> tuple[np.ndarray, np.ndarray, Any]:
    """The positions of each row's k nearest rows, their distances, and the recall."""
    points = space.points
    rows = len(points.of_row)
    check_neighbour_count(rows, k)
    found = find_neighbours(space, k, search, span=True)
    own = np.zeros(len(points))
    own[points.counts > 1] = space.own_costs()
    # Point p stands for the rows by_point[offsets[p]:offsets[p + 1]].
    offsets = np.append(0, points.counts.cumsum())
    by_point = np.argsort(points.of_row, kind="stable")
    indices, costs = _to_rows(
        offsets, by_point, found.points, found.costs.astype(float, copy=False), own, k
    )
    return indices, space.measure.distances(costs, found.span), found.recall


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
