"""The groups that gaps divide a table into."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.scores import contingency
from hedgerow.clustering.table.heaps import far_heaps
from hedgerow.clustering.table.joining import agglomerate
from hedgerow.clustering.table.mixture import redrawn
from hedgerow.clustering.table.peaks import LINKS, SCALES, peak_tree
from hedgerow.clustering.table.relations import levelled
from hedgerow.clustering.table.segments import leak, links_between
from hedgerow.clustering.table.valleys import is_blob
from hedgerow.construction.features.encoding import Encoder
from hedgerow.construction.features.modes import rounding_step
from hedgerow.construction.features.views import View
from hedgerow.construction.search.nearest import nearest, neighbours_among
from hedgerow.core.kmeans import group_means, squared_distances
from hedgerow.core.tree import ClusterTree, renumbered

LEAST_ROWS = 2 * LINKS
AXES = 20
NARROW = 3  # Up to so many columns, density sees all that the eye would.
STRETCHED = 8  # In a narrow table, a column's modes must be this much tighter to set its scale.
MOST = 0.5  # With less than this share of the columns, density needs the others to agree.
CLEAN = 0.05  # Beyond NARROW, a gap is crossed by at most this share of a group's links.

# Strengths of gaps. Chance reaches about 2.5 in a cloud, and 6 along a long thin curve.
USUAL = 1.7  # The strongest that any cloud has.
FAINT = 2.2  # The weakest that a jump can make count.
LIKELY = 3.2  # Enough to say that the table has structure.
CLEAR = 4  # Enough to say that it divides two clusters.
STRONG = 6  # Enough to look for the count below it, even without a plain jump.
SURE = 9  # Enough to count whatever the others are.
JUMP = 1.4
DOUBT = 2.5  # In one dimension, and in many, density errs by so much more.


@dataclass(frozen=True, eq=False)
class Gaps:
    """What the density of the continuous columns shows.

    Attributes:
        view: What takes open coordinates to `seen`.
        seen: The rows, with missing cells filled in.
        places: The same, less any shift by a category that cuts across the groups.
        groups: The group of each row; all 0 if there is no gap.
        strengths: Of the strongest gap on the way between each two groups.
        finer: Cuts at weaker peaks, which may still be good segments.
        share: The part of the columns that count which the density has seen.
        narrow: Whether it has seen them all, and they are few.
    """

    view: View
    seen: np.ndarray
    places: np.ndarray
    groups: np.ndarray
    strengths: np.ndarray
    finer: list[np.ndarray]
    share: float
    narrow: bool

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def clear(self) -> bool:
        """Whether every gap is one that the eye would see, and no mere dip."""
        return not self.narrow or bool((self.strengths + CLEAR * np.eye(self.count) >= CLEAR).all())

    def tree(self, counts: np.ndarray) -> ClusterTree:
        """The groups, joined in the order of how many rows would have to move, and how far."""
        places, count = self.places.astype(np.float64), self.count
        masses = np.bincount(self.groups, counts)
        centres = group_means(places, self.groups, counts, count)
        spreads = (
            np.bincount(self.groups, counts * ((places - centres[self.groups]) ** 2).sum(axis=1))
            / masses
        )
        apart = np.sqrt(squared_distances(centres, centres) + spreads + spreads[:, None])
        apart = np.sqrt(apart * self.strengths)
        return ClusterTree.of(
            self.groups, agglomerate(apart * np.outer(masses, masses), masses, np.multiply)
        )


def find_gaps(
    masked: np.ndarray, encoder: Encoder, weights: np.ndarray, close: np.ndarray, counts: np.ndarray
) -> Gaps | None:
    """None if there is no density to speak of. `close` are neighbours by all the columns."""
    if not encoder.continuous.any() or len(masked) < LEAST_ROWS:
        return None
    columns, gain = int(encoder.continuous.sum()), encoder.gain[encoder.continuous]
    # Modes may show in one column and hide in the next, so a stretch by them has to earn its place.
    # In a narrow table density finds modes by itself, and a slight stretch would only warp shapes.
    slight = gain < STRETCHED * gain.min()
    if columns <= NARROW:
        stretched, plain = np.where(slight, 1 / gain, 1 / gain.min()), 1 / gain
    else:
        stretched, plain = weights[encoder.continuous], 1 / gain * weights[encoder.continuous]
    found = []
    for scale in [stretched] if slight.all() else [stretched, plain]:
        view, seen = _places(masked, encoder, scale)
        among = partial(
            _gaps_among, view, seen, columns, columns / (weights > 0).sum(), close, counts
        )
        found.append(among(seen))
        places = levelled(seen, found[-1].groups, masked[:, ~encoder.continuous & (weights > 0)])
        if places is not seen:
            found.insert(-1, among(places))
    return max(found, key=lambda gaps: gaps.count)


def _gaps_among(
    view: View,
    seen: np.ndarray,
    columns: int,
    share: float,
    close: np.ndarray,
    counts: np.ndarray,
    places: np.ndarray,
) -> Gaps:
    near, squares = neighbours_among(places, min(SCALES[-1], len(places) // 2))
    peaks = peak_tree(places, near, squares, 0 if 1 < columns <= NARROW else DOUBT)
    heaps = far_heaps(near, squares, counts) if share >= MOST else []
    near = near[:, :LINKS]
    strengths = np.append(np.maximum.accumulate(peaks.heights[::-1])[::-1], 0)
    narrow = bool(columns <= NARROW and share == 1)
    count = _count(strengths) if narrow else int((strengths >= LIKELY).sum())
    groups = _redrawn(places, near, peaks.cut(count), counts)
    if not narrow:
        groups = _clean(groups, near if share >= MOST else close)
    weaker = int((strengths > 1).sum())
    finer = [peaks.cut(x) for x in range(count + narrow, min(weaker, count + 3) + 1) if x > 1]
    between = np.zeros((count, count))
    for leaf in range(1, count):
        between[leaf, :leaf] = between[:leaf, leaf] = between[peaks.parents[leaf], :leaf].clip(
            strengths[leaf]
        )
    homes = contingency(groups, peaks.cut(count), groups.max() + 1).argmax(axis=1).ravel()
    between = between[np.ix_(homes, homes)].clip(FAINT)
    for heap in heaps:
        if np.isin(groups, groups[heap]).sum() > len(heap):  # Or else density has found it.
            groups[heap] = len(between)
            between = np.pad(between, (0, 1), constant_values=SURE)
    between = between[np.ix_(used := np.unique(groups), used)]
    return Gaps(view, seen, places, renumbered(groups), between, finer, share, narrow)


def _count(strengths: np.ndarray) -> int:
    """Gaps by chance are all about as strong, so stop at the widest jump below the sure ones."""
    jumps = (
        strengths[1:-1]
        / strengths[2:].clip(USUAL)
        * (strengths[1:-1] >= FAINT)
        * (strengths[2:] < SURE)
    )
    sure = np.count_nonzero(strengths >= SURE)
    return int(
        jumps.argmax() + 2
        if jumps.max(initial=0) >= (1 if strengths[1] >= STRONG else JUMP)
        else sure
    )


def _places(masked: np.ndarray, encoder: Encoder, weights: np.ndarray) -> tuple[View, np.ndarray]:
    # Rounding opens false gaps, so tied values are spread over their step.
    spread, random = masked.copy(), np.random.default_rng(0)
    for at in np.flatnonzero(encoder.continuous)[: 20 * AXES]:
        if step := rounding_step(np.sort(masked[~np.isnan(masked[:, at]), at])):
            spread[:, at] += step * (random.random(len(masked)) - 0.5)
    coordinates = encoder.open(spread)
    columns = coordinates.shape[1]
    reduced = columns > AXES and not encoder.are_axes
    view = View.fit(coordinates, weights, AXES if reduced else None).leading(AXES)
    places = view(coordinates)
    # A mean in every missing cell would pile up as a peak, so each takes a neighbour's value.
    for at in np.flatnonzero(np.isnan(places).any(axis=0)):
        missing = np.isnan(places[:, at])
        donors = places[~missing]
        found = nearest(np.nan_to_num(donors), places[missing], 1)[0][:, 0]
        places[missing, at] = donors[found, at]
    if 1 < columns <= NARROW:
        stretch = _stretch(places)
        return replace(view, weights=view.weights * stretch), places * stretch
    return view, places


def _stretch(places: np.ndarray) -> np.ndarray:
    """Factors that make the density about as steep along each column, whatever its range."""
    k = min(32, len(places) // 4)
    near, squares = neighbours_among(places, k)
    offsets = (places[near] - places[:, None]) / np.sqrt(squares[:, -1:, None] + 1e-20)
    # The mean offset to the neighbours points uphill; their variance is its share of chance.
    slopes = (offsets.mean(axis=1) ** 2 - offsets.var(axis=1) / (k - 1)).mean(axis=0)
    slopes = slopes.clip(0) + 0.2 / k
    return np.sqrt(slopes / slopes.mean()).astype(np.float32)


def _redrawn(
    places: np.ndarray, near: np.ndarray, groups: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Climbing draws rough borders. A mixture model draws better ones, if the groups are blobs."""
    if (groups[near] == groups[:, None]).all():
        return groups
    new = redrawn(places, places[:, :0], groups, counts)
    if new.max() < groups.max():
        return groups
    blobs = np.array([is_blob(places[groups == at]) for at in range(groups.max() + 1)])
    new = np.where(blobs[groups] & blobs[new], new, groups)
    # A border may shift. If the groups change, the model does not fit them.
    kept = np.bincount(groups, new == groups) > 0.5 * np.bincount(groups)
    return new if kept.all() and leak(near, new)[0] <= 1.5 * leak(near, groups)[0] else groups


def _clean(groups: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The groups, with each that leaks joined to the one that it leaks into most."""
    while groups.max():
        links = links_between(near, groups)
        links = links / links.sum(axis=1, keepdims=True)
        np.fill_diagonal(links, 0)
        leaky = np.flatnonzero(links.sum(axis=1) > CLEAN)
        if not len(leaky):
            break
        joins = sparse.csr_array(
            (np.ones(len(leaky)), (leaky, links[leaky].argmax(axis=1))), links.shape
        )
        groups = connected_components(joins, directed=False)[1][groups]
    return groups
