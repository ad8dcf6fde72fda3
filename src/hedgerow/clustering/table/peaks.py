"""Peaks of density, and the strength of the gap between each and the rest.

This is the persistence of a density over the neighbour graph (ToMATo: Chazal, Guibas, Oudot and
Skraba, 2013), at several scales at once. Rows climb to peaks, and peaks are joined weakest gap
first. A gap's strength is in standard errors: how far the density falls from the lower peak to the
saddle, and how few links cross it; or, between two blobs, the depth of the valley along a line.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.table.valleys import is_blob, valley
from hedgerow.construction.search.nearest import nearest
from hedgerow.core.tree import ClusterTree, Merge, renumbered, roots

SCALES = np.array([8, 16, 32, 64])  # Neighbours that measure a density.
LINKS = 10
CLIMB = 5
LEAST_ROWS = 8
THIN = 1.7  # A part of a lower dimension is a curve, which no line can follow.
CHANCE_VALLEY = 1.5  # Standard errors that a valley has merely for being at a border.
OBVIOUS = 6  # No stronger gap is also tried along a line.


@dataclass(eq=False)
class _Peaks:
    """Groups of rows, and the borders between them. Levels are log radii, one for each scale."""

    places: np.ndarray
    part_of: np.ndarray
    sizes: np.ndarray
    tops: np.ndarray  # (parts, scales)
    growth: np.ndarray  # The sum, over a part's rows, of 1 / local dimension.
    ends: np.ndarray  # (borders, 2)
    saddles: np.ndarray  # (borders, scales)
    links: np.ndarray
    valleys: dict[tuple[Any, ...], float] = field(default_factory=dict)

    def join(self, into: np.ndarray) -> None:
        """Put each part into another, or itself."""
        count = len(into)
        self.part_of = into[self.part_of]
        self.sizes, self.growth = (np.bincount(into, x, count) for x in (self.sizes, self.growth))
        moved = np.flatnonzero(into != np.arange(count))
        np.minimum.at(self.tops, into[moved], self.tops[moved])
        ends = np.sort(into[self.ends], axis=1)
        order = np.flatnonzero(ends[:, 0] != ends[:, 1])
        keys = ends[order] @ [count, 1]
        order, keys = order[by_key := keys.argsort(kind="stable")], keys[by_key]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        self.ends = ends[order[starts]]
        if len(starts):
            self.saddles = np.minimum.reduceat(self.saddles[order], starts)
            self.links = np.add.reduceat(self.links[order], starts)

    def strengths(self) -> np.ndarray:
        """Of each border. Less than 0 if a side is too small, and then least at the densest."""
        scales, sizes = SCALES[: self.tops.shape[1]], self.sizes[self.ends]
        dimensions = (sizes / self.growth[self.ends]).clip(1, self.places.shape[1])
        falls = (self.saddles[:, None] - self.tops[self.ends]) * dimensions[..., None]
        # A large part has many chances of a high peak.
        luck = np.sqrt(np.log((sizes[..., None] / scales).clip(1)) / 2)
        errors = (falls * np.sqrt(scales / 2) - luck).min(axis=1)
        smaller = sizes.min(axis=1)
        errors = np.where(scales <= smaller[:, None].clip(scales[0]), errors, -np.inf).max(axis=1)
        # About so many links would cross a cut through the smaller side.
        usual = (LINKS**2 / 4 * (sizes / LINKS) ** (1 - 1 / dimensions)).min(axis=1)
        found = errors + np.log(usual / (self.links + 3)).clip(-1)
        return np.where(smaller < LEAST_ROWS, self.saddles[:, 0] - 1000, found)

    def weakest(self, strengths: np.ndarray) -> int:
        """The weakest border, once those that seemed weaker have been tried along a line."""
        tried = np.zeros(len(strengths), bool)
        while not tried[at := int(strengths.argmin())]:
            tried[at], key = True, (*self.ends[at], *self.sizes[self.ends[at]])
            if key not in self.valleys:
                self.valleys[key] = self._valley(self.ends[at])
            strengths[at] = max(strengths[at], self.valleys[key])
        return at

    def _valley(self, parts: np.ndarray) -> float:
        if self.places.shape[1] > 1 and (self.sizes[parts] < THIN * self.growth[parts]).any():
            return -np.inf
        sides = [self.places[self.part_of == part] for part in parts]
        errors = valley(*sides)[0]
        if errors <= CHANCE_VALLEY or not all(map(is_blob, sides)):
            return -np.inf
        # Chance reaches less far here than in the density, so the scale is steeper at first.
        return min(3 * (errors - CHANCE_VALLEY), errors + 2 * CHANCE_VALLEY)


def peak_tree(
    places: np.ndarray, near: np.ndarray, squares: np.ndarray, doubt: float
) -> ClusterTree:
    """The tree of peaks, from each row's nearest others. Heights are the strengths of gaps.

    `doubt` is taken off what the density says, but not off a valley.
    """
    peaks = _climb(places, near, np.maximum(squares, 1e-20, dtype=np.float64))
    # Most borders are no gap at all, and can go many at a time: each part's weakest.
    while len(peaks.ends) and (strengths := peaks.strengths()).min() < 0:
        order = np.argsort(strengths, kind="stable")[: np.count_nonzero(strengths < 0)]
        ends = peaks.ends[order]
        ends = np.take_along_axis(ends, np.argsort(peaks.sizes[ends], axis=1, kind="stable"), 1)
        first = np.unique(ends, return_index=True)[1]
        into = np.arange(len(peaks.sizes))
        first = first[first % 2 == 0] // 2  # Only the smaller side moves, so there is no circle.
        into[ends[first, 0]] = ends[first, 1]
        peaks.join(roots(into))
    number = np.cumsum(peaks.sizes > 0) - 1
    leaves, merges = number[peaks.part_of], list[Merge]()
    while len(peaks.ends):
        strengths = peaks.strengths() - doubt
        at = peaks.weakest(strengths) if strengths.min() < OBVIOUS else int(strengths.argmin())
        (stays, goes), into = peaks.ends[at], np.arange(len(number))
        merges.append((number[stays], number[goes], strengths[at]))
        into[goes] = stays
        peaks.join(into)
    return ClusterTree.of(leaves, merges)


def _climb(places: np.ndarray, near: np.ndarray, squares: np.ndarray) -> _Peaks:
    count, own = len(places), np.arange(len(places))
    scales = SCALES[squares.shape[1] >= SCALES]
    levels = np.log(np.cumsum(squares, axis=1)[:, scales - 1] / scales) / 2
    denser = levels[near[:, :CLIMB], 0] < levels[:, :1]
    part_of = renumbered(roots(np.where(denser.any(axis=1), near[own, denser.argmax(axis=1)], own)))
    # Levina and Bickel's estimate of the dimension.
    logs = np.log(squares[:, : 2 * LINKS]) / 2
    growth = (logs[:, -1:] - logs[:, :-1]).mean(axis=1).clip(0.5 / places.shape[1], 1.5)
    starts, stops = np.repeat(own, LINKS), near[:, :LINKS].ravel()
    lengths = squares[:, :LINKS].ravel()
    while True:
        links = sparse.csr_array((np.ones(len(starts), bool), (starts, stops)), (count, count))
        pieces, piece_of = connected_components(links, directed=False)
        if pieces == 1:
            break
        # Every piece is linked to its nearest, so that each gap has a width.
        others, gaps = (x[:, 0] for x in nearest(places, places, 1, (piece_of, piece_of), False))
        order = np.argsort(gaps, kind="stable")
        rows = order[np.unique(piece_of[order], return_index=True)[1]]
        starts, stops = np.append(starts, rows), np.append(stops, others[rows])
        lengths = np.append(lengths, gaps[rows].clip(1e-20))
    crossing = part_of[starts] != part_of[stops]
    starts, stops, lengths = starts[crossing], stops[crossing], np.log(lengths[crossing]) / 2
    # A link is as sparse as a neighbourhood somewhat wider than it is long.
    stretch = 1 + 1 / np.clip(places.shape[1], 2, 5)
    saddles = np.maximum(
        np.maximum(levels[starts], levels[stops]), lengths[:, None] + np.log(stretch)
    )
    tops = np.full((part_of.max() + 1, len(scales)), np.inf)
    np.minimum.at(tops, part_of, levels)
    ends = np.column_stack([part_of[starts], part_of[stops]])
    sums = np.bincount(part_of) * 1.0, tops, np.bincount(part_of, growth)
    # A link that is long for its denser end has jumped a gap, and counts for little.
    links = 3 * np.exp(3 * (np.minimum(levels[starts, 0], levels[stops, 0]) - lengths).clip(max=0))
    peaks = _Peaks(places, part_of, *sums, ends, saddles, links)
    peaks.join(np.arange(len(tops)))
    return peaks
