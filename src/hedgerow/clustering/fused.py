"""The default method for tables: one hypergraph from several views and scales.

1. Each point gets hyperedges of three sizes under each of three distances. What only one distance
   believes is diluted; what all three believe adds up.
2. The Laplacian's eigenvectors are cut in a few ways, and the cut that keeps most neighbours
   together, beyond chance, is kept.
3. A mixture model redraws the borders, unless the neighbours contradict it, as they do on rings.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.components import USUAL_COUNT
from hedgerow.clustering.eigen import Spectrum, lowest_eigenpairs
from hedgerow.clustering.mixture import Mixture, principal_axes
from hedgerow.clustering.sample import Sample
from hedgerow.clustering.spectral import MAX_CHOSEN, unit_rows
from hedgerow.construction.measure import Measure
from hedgerow.construction.neighbors import find_neighbours
from hedgerow.construction.points import Points
from hedgerow.construction.search import Space
from hedgerow.core.kmeans import kmeans, nearest_centres
from hedgerow.core.laplacian import Laplacian
from hedgerow.parallel import map_blocks, serial_libraries

SCALES = (5, 15, 40)
LEAST_AXES = 8
FEW_POINTS = 9
WARD_ROWS = 2000
LEAK_ALLOWED = 3  # How many times as many neighbours the mixture may separate as the cut did.


@dataclass(frozen=True, eq=False)
class Fused:
    """The label of each point, and the mixture if one gave them."""

    labels: np.ndarray
    mixture: Mixture | None = None
    clipped: bool = False  # Whether the mixture takes clipped values, or ranks.


def cluster_sample(sample: Sample, clusters: int | None, seed: int) -> Fused:
    """Cluster every point of the sample; None chooses the count by the eigengap."""
    if clusters is None and len(sample) < FEW_POINTS and sample.points.counts.min() > 2:
        clusters = len(sample)  # A few rows, each with many copies, are the clusters.
    if len(sample) <= (clusters or 2) or clusters == 1:
        return Fused(np.arange(len(sample)) % (clusters or 1))
    counts = sample.points.counts
    with serial_libraries():
        places = leading_places(sample, max(LEAST_AXES, 2 * (clusters or USUAL_COUNT)))
        views = [neighbours(sample.points), neighbours(sample.clipped_points)]
        views.append(neighbours(places, "euclidean"))
        # Ranks close every gap within a column, so they have no say in the count.
        clusters = clusters or _count(fuse(views[1:], counts, USUAL_COUNT), views[2], places)
        wanted = min(len(sample), 2 * clusters + 4)
        spectrum = lowest_eigenpairs(fuse(views, counts, clusters), wanted, 0.05, by_gap=True)
        close = np.hstack([view[:, : max(2, min(10, len(sample) // clusters))] for view in views])
        cuts = _cuts(spectrum, wanted, places.values, counts, clusters, seed)
        labels = max(cuts, key=lambda labels: _fit(close, labels, clusters))
        # Thin shapes, such as rings, show only at a small scale.
        local = lowest_eigenpairs(fuse(views[2:], counts, clusters, (10,)), clusters, 0.05, True)
        cuts.append(kmeans(unit_rows(local.vectors[:, :clusters]), clusters, counts, seed))
        if (cleaner := _across_gaps(cuts, labels, close[:, close.shape[1] // 3 :])) is not labels:
            return Fused(cleaner)
        tasks = [(sample, labels, clipped) for clipped in (True, False)]
        refined = max(map_blocks(_refine, tasks), key=lambda one: _fit(close, one.labels, clusters))
    (before, chance), (after, new_chance) = _leak(close, labels), _leak(close, refined.labels)
    agrees = after * chance <= LEAK_ALLOWED * before * new_chance
    return refined if agrees and _fit(close, refined.labels, clusters) > 0 else Fused(labels)


def leading_places(sample: Sample, axes: int) -> Points:
    """The clipped points on their leading principal axes, where noise columns count for little."""
    rows = sample.clipped_points.coordinates()
    mean, directions = principal_axes(rows, axes)
    points, places = sample.points, (rows - mean) @ directions
    columns = pd.RangeIndex(places.shape[1])
    return Points(places, columns, {}, points.of_row, points.first_row, points.counts)


def neighbours(points: Points, distance: str = "set_pair") -> np.ndarray:
    """Each point's nearest, enough for the largest scale."""
    return find_neighbours(Space.of(points, Measure(distance)), SCALES[-1], "exact").points


def fuse(
    views: list[np.ndarray], counts: np.ndarray, clusters: int, scales: tuple[int, ...] = SCALES
) -> Laplacian:
    """The Laplacian of the hyperedges of every view and scale, each scale weighing the same."""
    size = len(counts)
    own = np.arange(size, dtype=np.int32)[:, None]
    ks = [min(max(2, min(k, size // clusters)), size - 1) for k in scales]
    parts = [np.hstack([own, view[:, :k]]) for view in views for k in ks]
    # A faint hyperedge around everything makes separate groups ordinary, very clear clusters.
    parts.append(own.T)
    sizes = np.concatenate([np.full(len(part), part.shape[1], np.int32) for part in parts])
    weights = np.append(1 / sizes[:-1], 1e-5)
    members = np.concatenate([part.ravel() for part in parts])
    offsets = np.append(np.int32(0), np.cumsum(sizes, dtype=np.int32))
    incidence = sparse.csr_array((np.ones(len(members)), members, offsets), (len(sizes), size))
    return Laplacian.of(incidence, weights, counts)


def _count(laplacian: Laplacian, view: np.ndarray, places: Points) -> int:
    """The count below the widest gap between square roots; a tenfold jump settles it outright."""
    most = min(MAX_CHOSEN, max(2, laplacian.shape[0] // 3))
    # In a plane the eigengap cuts any cloud into tiles, but its separate parts can be trusted.
    if places.values.shape[1] <= 3 and len(places) > 100:
        parts = connected_components(_links(view[:, :10]), directed=False)[1]
        if 2 <= (large := np.count_nonzero(np.bincount(parts) >= 0.02 * len(parts))) <= most:
            return int(large)
    values = lowest_eigenpairs(laplacian, most + 1, 0.05, by_gap=True).values[: most + 1]
    jumps = np.flatnonzero(values[2:] > 10 * values[1:-1])
    return 2 + int(jumps[-1] if len(jumps) else np.diff(np.sqrt(values[1:])).argmax())


def _links(view: np.ndarray) -> sparse.csr_array:
    offsets = np.arange(len(view) + 1, dtype=np.int32) * np.int32(view.shape[1])
    return sparse.csr_array((np.ones(view.size), view.ravel(), offsets), (len(view),) * 2)


def _cuts(
    spectrum: Spectrum,
    wanted: int,
    places: np.ndarray,
    counts: np.ndarray,
    clusters: int,
    seed: int,
) -> list[np.ndarray]:
    values, vectors = spectrum.values[:wanted], spectrum.vectors[:, :wanted]
    # Diffusion for about as long as it takes to mix one cluster: later eigenvectors fade out.
    diffused = unit_rows(vectors * np.exp(-0.7 * values / max(values[clusters], 1e-9)))
    return [
        *map_blocks(_ward, [(places, clusters), (diffused, clusters)]),
        kmeans(unit_rows(vectors[:, :clusters]), clusters, counts, seed),
        kmeans(diffused, clusters, counts, seed),
    ]


def _across_gaps(cuts: list[np.ndarray], labels: np.ndarray, close: np.ndarray) -> np.ndarray:
    """Ranks hide gaps, so a cut that the other views find far cleaner overrules the choice."""
    clusters = int(labels.max()) + 1

    def leak(cut: np.ndarray) -> float:
        if np.bincount(cut, minlength=clusters).min() < 0.1 * len(cut) / clusters:
            return np.inf  # A few outliers are always easy to cut off.
        separated, chance = _leak(close, cut)
        return separated / chance

    cleanest, (separated, chance) = min(cuts, key=leak), _leak(close, labels)
    return cleanest if 4 * leak(cleanest) * chance < separated else labels


def _ward(rows: np.ndarray, clusters: int) -> np.ndarray:
    some = rows[:: -(-len(rows) // max(WARD_ROWS, 2 * clusters))]
    labels = fcluster(linkage(some, "ward"), clusters, "maxclust").astype(np.int64) - 1
    return labels if len(some) == len(rows) else labels[nearest_centres(rows, some)[0]]


def _leak(close: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The share of neighbours that the labels separate, and the share that chance would."""
    shares = np.bincount(labels) / len(labels)
    return float((labels[close] != labels[:, None]).mean()), float(1 - (shares**2).sum())


def _fit(close: np.ndarray, labels: np.ndarray, clusters: int) -> float:
    """Modularity, nearly normalised.

    With an exponent of 1, peeling off a few outliers would be a perfect cut; with 0, large
    clusters would be split to make the sizes even.
    """
    if len(np.unique(labels)) < clusters:
        return -np.inf
    separated, chance = _leak(close, labels)
    return (chance - separated) / chance**0.8


def _refine(sample: Sample, labels: np.ndarray, clipped: bool) -> Fused:
    points = sample.clipped_points if clipped else sample.points
    mixture = Mixture.fit(points, labels)
    return Fused(mixture.predict(points.values), mixture, clipped)
