"""The set pair distance in full: the matrix, one pair's columns, and the contrast."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.construction.measure import MISSING_GAP, Measure, check_count
from hedgerow.construction.points import as_points
from hedgerow.construction.search import Space
from hedgerow.core.table import Table
from hedgerow.errors import InputError, LimitError
from hedgerow.io import as_table
from hedgerow.io.names import few

MAX_MATRIX_ROWS = 30_000
CONTRAST_SAMPLE = 2000


def set_pair_distances(
    X: Any, alpha: float = 0.1, beta: float = 0.3, i: float = 0.0, scaling: str = "rank"
) -> np.ndarray:
    """The n x n set pair distances of a table's rows: VD in the paper (Eq. 9).

    The closest two rows are at 0 and the farthest at 1. The parameters are those of
    `nearest_neighbors`, which needs no matrix.

    >>> set_pair_distances([[0.0], [0.05], [0.25], [1.0]], scaling="none")[0].tolist()
    [0.0, 0.0, 0.5, 1.0]
    """
    space = _space(as_table(X), Measure("set_pair", alpha, beta, i), scaling)
    rows = space.points.of_row
    if len(rows) > MAX_MATRIX_ROWS:
        raise LimitError(
            f"a distance matrix of {len(rows):,} rows would take {8e-9 * len(rows) ** 2:,.0f} GB; "
            f"the limit is {MAX_MATRIX_ROWS:,} rows. nearest_neighbors needs no matrix"
        )
    costs = space.costs(rows, rows)
    np.fill_diagonal(
        costs, costs[0, -1]
    )  # Any other pair's cost keeps the diagonal out of the span.
    distances = space.measure.distances(costs, (float(costs.min()), float(costs.max())))
    np.fill_diagonal(distances, 0)
    return distances


@dataclass(frozen=True)
class Breakdown:
    """How two rows compare, column by column.

    Attributes:
        same: The columns that agree (S).
        uncertain: Those that neither agree nor oppose, or have a missing cell (F).
        opposite: Those that oppose (P).
        connection_degree: (S + i F - P) / K, from -1 to 1 (Eq. 6).
    """

    same: tuple[Hashable, ...]
    uncertain: tuple[Hashable, ...]
    opposite: tuple[Hashable, ...]
    connection_degree: float


def set_pair_breakdown(
    X: Any,
    a: Hashable,
    b: Hashable,
    alpha: float = 0.1,
    beta: float = 0.3,
    i: float = 0.0,
    scaling: str = "rank",
) -> Breakdown:
    """The S, F and P columns of the rows with ids a and b. Constant and empty ones are left out."""
    table = as_table(X)
    space = _space(table, Measure("set_pair", alpha, beta, i), scaling)
    return _breakdown(table, space, _row(table, a), _row(table, b))


def similar_rows(
    X: Any,
    node: Hashable,
    count: int = 10,
    alpha: float = 0.1,
    beta: float = 0.3,
    i: float = 0.0,
    scaling: str = "rank",
) -> pd.DataFrame:
    """The rows most like one row, with their connection degree and the columns behind it."""
    check_count("count", count, 1)
    table = as_table(X)
    space = _space(table, Measure("set_pair", alpha, beta, i), scaling)
    row, of_row = _row(table, node), space.points.of_row
    costs = space.costs(of_row[[row]])[0]
    gaps = np.minimum(abs(space.values - space.values[of_row[row]]), space.rule.cap)
    lengths = np.rint(np.nan_to_num(gaps, nan=MISSING_GAP) * space.rule.unit).sum(axis=1)
    order = np.lexsort((of_row, lengths[of_row], costs[of_row]))
    order = order[order != row][:count]
    pairs = [_breakdown(table, space, row, other) for other in order]
    return pd.DataFrame(
        {
            "connection_degree": [pair.connection_degree for pair in pairs],
            "why": [f"agree: {_some(pair.same)}; oppose: {_some(pair.opposite)}" for pair in pairs],
        },
        index=table.nodes[order].rename("node"),
    )


def distance_contrast(
    X: Any,
    distance: str = "set_pair",
    alpha: float = 0.1,
    beta: float = 0.3,
    i: float = 0.0,
    scaling: str = "rank",
) -> float:
    """log10((greatest distance - least) / least) over distinct rows (Eq. 10).

    The lower it is, the more alike all pairs look. The set pair distance is taken as (1 - mu) / 2,
    because its normalised form has a least value of 0, and pairs at 0 are passed over. A table of
    over 2,000 distinct rows is sampled. NaN if all pairs are alike.
    """
    return contrast(_space(as_table(X), Measure(distance, alpha, beta, i), scaling))


def contrast(space: Space) -> float:
    """`distance_contrast` for points that are ready."""
    sample = space.points.sample(CONTRAST_SAMPLE)
    costs = space.costs(sample, sample)
    np.fill_diagonal(costs, 0)
    costs = costs[costs > 0]
    if not costs.size or costs.min() == costs.max():
        return np.nan
    least, most = space.measure.distances(np.array([costs.min(), costs.max()]), (0, 1))
    return float(np.log10((most - least) / least))


def _space(table: Table, measure: Measure, scaling: str) -> Space:
    return Space.of(as_points(table, scaling, keep_blank=True), measure)


def _row(table: Table, node: Hashable) -> int:
    if node not in table.nodes:
        raise InputError(f"the table has no row with the id {node!r}")
    return int(table.nodes.get_loc(node))


def _breakdown(table: Table, space: Space, a: int, b: int) -> Breakdown:
    points = space.points
    gaps = abs(space.values[points.of_row[a]] - space.values[points.of_row[b]])
    signs = (gaps < space.rule.near).astype(int) - (gaps > space.rule.far)
    order = np.argsort(table.features.columns.get_indexer(points.columns))
    same, uncertain, opposite = (
        tuple(points.columns[order][signs[order] == sign].tolist()) for sign in (1, 0, -1)
    )
    degree = (len(same) + space.measure.i * len(uncertain) - len(opposite)) / len(gaps)
    return Breakdown(same, uncertain, opposite, degree)


def _some(columns: tuple[Hashable, ...]) -> str:
    return few(columns, 8) or "none"
