"""A table's points with their unscaled values: enough to rescale them, and to place other rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hedgerow.columns.table import Table
from hedgerow.construction.blocks import block_rows
from hedgerow.construction.measure import Measure
from hedgerow.construction.points import Points
from hedgerow.construction.scaling import raw_values
from hedgerow.construction.search import Space, nearest_to
from hedgerow.core.distinct import first_equal


def unscaled(table: Table, points: Points, chosen: np.ndarray) -> np.ndarray:
    """Some points' values as the table has them, in the points' order of columns."""
    rows = table.features.iloc[points.first_row[chosen]]
    return raw_values(rows.loc[:, points.columns], points.levels)


def spread_draws(counts: np.ndarray, size: int) -> np.ndarray:
    """Points drawn evenly from the rows that they stand for, so some more than once."""
    totals = np.cumsum(counts)
    size = min(size, totals[-1])
    return np.searchsorted(totals, (np.arange(size) + 0.5) * totals[-1] / size)


@dataclass(frozen=True, eq=False)
class Sample:
    """Points, and the same points before scaling."""

    points: Points
    raw: np.ndarray

    @classmethod
    def of(cls, table: Table, points: Points, size: int) -> tuple["Sample", np.ndarray]:
        """All of the points or, if they are more than `size`, some; and which ones."""
        chosen, counts = np.arange(len(points)), points.counts
        if len(points) > size:
            chosen, counts = np.unique(spread_draws(counts, size), return_counts=True)
        return cls(points.subset(chosen, counts), unscaled(table, points, chosen)), chosen

    def __len__(self) -> int:
        return len(self.points)

    def subset(self, chosen: np.ndarray) -> "Sample":
        return Sample(self.points.subset(chosen), self.raw[chosen])

    @cached_property
    def _clip_range(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        ordered = np.sort(self.raw, axis=0)
        last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
        origin, ordered = ordered[0] / 2, ordered / 2 - ordered[0] / 2
        low, high, most = np.take_along_axis(
            ordered, np.array([last // 20, last - last // 20, last]), 0
        )
        margin = np.where(high > low, (high - low) / 4, np.inf)
        low, high = np.maximum(low - margin, 0), np.minimum(high + margin, most)
        return origin, low, np.where(high > low, high - low, 1)

    def clipped(self, raw: np.ndarray) -> np.ndarray:
        """Min-max scaling that gross errors cannot stretch. Unlike ranks, it keeps gaps open.

        The range is that of the middle 90% of a column, widened by a quarter at each end.
        """
        origin, low, span = self._clip_range
        return np.where(self.points.categorical, raw, ((raw / 2 - origin - low) / span).clip(0, 1))

    @cached_property
    def clipped_points(self) -> Points:
        return replace(self.points, values=np.ascontiguousarray(self.clipped(self.raw)))

    def scaled(self, raw: np.ndarray) -> np.ndarray:
        """Other rows on the points' own scale, by interpolation within each column."""
        scaled = np.array(raw, order="C")
        for at in np.flatnonzero(~self.points.categorical):
            known, first = np.unique(self.raw[:, at], return_index=True)
            known, first = known[~np.isnan(known)], first[~np.isnan(known)]
            inside = (
                np.interp(raw[:, at], known, self.points.values[first, at])
                if len(known)
                else np.nan
            )
            scaled[:, at] = np.where(np.isnan(raw[:, at]), np.nan, inside)
        return scaled


def nearest_points(points: Points, measure: Measure, scaled: np.ndarray, k: int) -> np.ndarray:
    """The points nearest to each of some scaled rows: k of them, or all there are."""
    space = Space.of(points, measure)
    blocks = space.blocks(size=block_rows(space.values.shape[1]))
    return nearest_to(space.place(scaled), blocks, space.rule, min(k, len(points))).points


def equal_points(points: Points, scaled: np.ndarray) -> np.ndarray:
    """The point that each scaled row is, or -1."""
    both = np.vstack([points.values, scaled])
    first = first_equal(np.arange(len(both) + 1) * both.shape[1], both.view(np.uint64).ravel())
    return np.where(first < len(points), first, -1)[len(points) :]


def majority(votes: np.ndarray) -> np.ndarray:
    """The commonest label in each row of votes; in a tie, the earliest."""
    support = np.zeros(votes.shape, np.int16)
    for column in votes.T:
        support += votes == column[:, None]
    return votes[np.arange(len(votes)), support.argmax(axis=1)]
