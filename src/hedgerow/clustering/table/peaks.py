"""Peaks of density within islands, and the strength of the dip between each and the rest.

This is the persistence of a density over the neighbour graph (ToMATo: Chazal, Guibas, Oudot and
Skraba, 2013), at several scales at once. Rows climb to peaks, and peaks are joined weakest dip
first. A dip's strength is in standard errors: how far the density falls from the lower peak to the
saddle, and how few links cross it; or, between two blobs, the depth of the valley along a line.
"""

from dataclasses import dataclass, field

import numpy as np

from hedgerow.clustering.table.islands import TINY, Islands, inverse_dimensions
from hedgerow.clustering.table.settings import SETTINGS
from hedgerow.clustering.table.valleys import is_blob, valley
from hedgerow.core.tree import ClusterTree, Merge, renumbered, roots


@dataclass(eq=False)
class _Basins:
    """The rows that climb to each peak, and the borders between them.

    Density is measured by the log of the radius that holds so many neighbours, at each scale.
    """

    rows: np.ndarray
    most_dimensions: int
    basin_of: np.ndarray
    sizes: np.ndarray
    tops: np.ndarray  # (basins, scales)
    growth: np.ndarray  # The sum, over a basin's rows, of 1 / local dimension.
    borders: np.ndarray  # (borders, 2)
    saddles: np.ndarray  # (borders, scales)
    links: np.ndarray  # How many cross each border.
    valleys: dict[tuple[int, ...], float] = field(default_factory=dict)

    def join(self, into: np.ndarray) -> None:
        """Put each basin into another, or itself."""
        count = len(into)
        self.basin_of = into[self.basin_of]
        self.sizes, self.growth = (np.bincount(into, x, count) for x in (self.sizes, self.growth))
        moved = np.flatnonzero(into != np.arange(count))
        np.minimum.at(self.tops, into[moved], self.tops[moved])
        # Borders between the same two basins become one.
        ends = np.sort(into[self.borders], axis=1)
        keys = ends @ [count, 1]
        order = np.argsort(keys, kind="stable")
        order = order[ends[order, 0] != ends[order, 1]]
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.borders = ends[order[starts]]
        if len(starts):
            self.saddles = np.minimum.reduceat(self.saddles[order], starts)
            self.links = np.add.reduceat(self.links[order], starts)

    def strengths(self) -> np.ndarray:
        """Of each border. Far below 0 if a side is too small, and then least at the densest."""
        # By scale, side and border, so that every minimum runs along whole arrays.
        scales, sides = (
            np.reshape(SETTINGS.scales[: self.tops.shape[1]], (-1, 1, 1)),
            self.borders.T,
        )
        sizes = self.sizes.take(sides)
        dimensions = (sizes / self.growth.take(sides)).clip(1, self.most_dimensions)
        falls = (self.saddles.T.copy()[:, None] - self.tops.T.take(sides, axis=1)) * dimensions
        luck = np.sqrt(np.log((sizes / scales).clip(1)) / 2)  # Of a large basin's peak.
        # However many rows show it, a slight fall is no gap: density varies within a shape too.
        beyond_ripple = (falls - SETTINGS.ripple) * np.sqrt(SETTINGS.scales[-1] / 2)
        errors = (np.minimum(falls * np.sqrt(scales / 2), beyond_ripple) - luck).min(axis=1)
        smaller = sizes.min(axis=0)
        errors = np.where(scales[:, 0] <= smaller, errors, -np.inf).max(axis=0)
        # About so many links would cross a cut through the smaller side.
        usual = SETTINGS.links**2 / 4 * (sizes / SETTINGS.links) ** (1 - 1 / dimensions)
        neck = np.log(usual.min(axis=0) / (self.links + 3)).clip(-1)
        return np.where(smaller < SETTINGS.scales[0], self.saddles[:, 0] - 1000, errors + neck)

    def weakest(self, strengths: np.ndarray) -> int:
        """The weakest border, once the `strengths` that seemed less are raised to any valley's."""
        tried = strengths >= SETTINGS.strong_dip
        while not tried[at := int(strengths.argmin())]:
            tried[at], key = True, (*self.borders[at], *self.sizes[self.borders[at]])
            if key not in self.valleys:
                self.valleys[key] = self._valley(self.borders[at])
            strengths[at] = max(strengths[at], self.valleys[key])
        return at

    def _valley(self, basins: np.ndarray) -> float:
        sides = [self.rows[self.basin_of == basin] for basin in basins]
        beyond = valley(*sides).errors - SETTINGS.chance_valley
        if beyond <= 0 or not all(map(is_blob, sides)):
            return -np.inf
        # Chance reaches less far here than in the density, so the scale is steeper at first.
        return min(3 * beyond, beyond + 3 * SETTINGS.chance_valley)


def peak_tree(islands: Islands, dimensions: int, doubt: float) -> ClusterTree:
    """The tree of peaks. Its heights are the strengths of dips, and infinite between islands.

    `doubt` is taken off what the density says, but not off a valley.
    """
    basins = _climb(islands, dimensions)
    # Most borders are no dip at all, and can go many at a time: each basin's weakest.
    while len(basins.borders) and (strengths := basins.strengths()).min() < 0:
        ends = basins.borders[np.argsort(strengths, kind="stable")[: (strengths < 0).sum()]]
        ends = np.take_along_axis(ends, np.argsort(basins.sizes[ends], axis=1, kind="stable"), 1)
        first = np.unique(ends, return_index=True)[1]
        first = first[first % 2 == 0] // 2  # Only the smaller side moves, so there is no circle.
        into = np.arange(len(basins.sizes))
        into[ends[first, 0]] = ends[first, 1]
        basins.join(roots(into))
    number = np.cumsum(basins.sizes > 0) - 1
    leaves, merges = number[basins.basin_of], list[Merge]()
    while len(basins.borders):
        strengths = basins.strengths() - doubt
        at = basins.weakest(strengths)
        (stays, goes), into = basins.borders[at], np.arange(len(number))
        merges.append((number[stays], number[goes], strengths[at]))
        into[goes] = stays
        basins.join(into)
    largest, *others = number[basins.sizes > 0]
    return ClusterTree.of(leaves, merges + [(largest, other, np.inf) for other in others])


def _climb(islands: Islands, dimensions: int) -> _Basins:
    """Each row goes to the nearest of its few neighbours that is denser, and so on to a peak."""
    rows, near, squares, tree, island_of = islands
    count, own = len(rows), np.arange(len(rows))
    squares = np.maximum(squares, TINY, dtype=np.float64)
    scales = np.array([x for x in SETTINGS.scales if x <= max(count // 2, SETTINGS.scales[0])])
    radii = np.log(np.cumsum(squares, axis=1)[:, scales - 1] / scales) / 2
    steps = near[:, : SETTINGS.least_group]
    denser = (radii[steps, 0] < radii[:, :1]) & (island_of[steps] == island_of[:, None])
    basin_of = renumbered(roots(np.where(denser.any(axis=1), near[own, denser.argmax(1)], own)))
    tops = np.full((basin_of.max() + 1, len(scales)), np.inf)
    np.minimum.at(tops, basin_of, radii)

    # The spanning tree adds the links that join the pieces of an island.
    links = min(SETTINGS.links, count - 1)
    long = tree.data > np.maximum(squares[tree.row, links - 1], squares[tree.col, links - 1])
    starts = np.append(np.repeat(own, links), tree.row[long])
    stops = np.append(near[:, :links], tree.col[long])
    lengths = np.log(np.append(squares[:, :links], tree.data[long])) / 2
    crossing = (basin_of[starts] != basin_of[stops]) & (island_of[starts] == island_of[stops])
    starts, stops, lengths = starts[crossing], stops[crossing], lengths[crossing]
    # A link is as sparse as a neighbourhood somewhat wider than it is long.
    by_length = lengths[:, None] + np.log(1 + 1 / np.clip(dimensions, 2, 5))
    # One that is long for its denser end has jumped a gap, and counts for little.
    jumped = (lengths - np.minimum(radii[starts, 0], radii[stops, 0])).clip(0)
    basins = _Basins(
        rows,
        dimensions,
        basin_of,
        sizes=np.bincount(basin_of).astype(float),
        tops=tops,
        growth=np.bincount(
            basin_of, inverse_dimensions(squares, 2 * links).clip(0.5 / dimensions, 1.5)
        ),
        borders=np.column_stack([basin_of[starts], basin_of[stops]]),
        saddles=np.maximum(np.maximum(radii[starts], radii[stops]), by_length),
        links=3 * np.exp(-3 * jumped),
    )
    basins.join(np.arange(len(tops)))
    return basins
