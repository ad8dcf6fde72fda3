"""Segments: what many good cuts of the rows agree on.

No single way to cut wins on every table, so three ways each cut at a ladder of counts, and a
mixture model redraws every border. Rows are then joined in the order of how often they stay
together (evidence accumulation: Fred and Jain, 2005).
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from hedgerow.clustering.graph.leiden import aggregate, leiden
from hedgerow.clustering.graph.spectral import unit_rows
from hedgerow.clustering.table.joining import agglomerate
from hedgerow.clustering.table.mixture import FITTED_ROWS, redrawn
from hedgerow.core.kmeans import group_means, kmeans, nearest_centres
from hedgerow.core.tree import ClusterTree, renumbered
from hedgerow.parallel import map_blocks

LADDER = (2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 45, 64, 90)
ROWS_EACH = 6  # No cut has fewer for each cluster, on average.
RESOLUTION = 3  # Fine enough that communities seldom mix two clusters.
PATCHES = 300
CELLS = 500
SMALL_FIRST = 0.2
EVEN = 0.6  # At 1, peeling off a few outliers would be a perfect cut; at 0, sizes are all alike.


@dataclass(frozen=True, eq=False)
class Rows:
    """What the cuts are made from.

    Attributes:
        graph: Links between neighbours, under every distance.
        close: For each row, its nearest few under every distance.
        places: All columns on their leading axes.
        numbers, categories: The numeric columns on theirs, and a 0/1 column for each category.
        counts: How many rows of the table each stands for.
    """

    graph: sparse.csr_array
    close: np.ndarray
    places: np.ndarray
    numbers: np.ndarray
    categories: np.ndarray
    counts: np.ndarray


def leak(close: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The share of neighbours that the labels separate, and the share that chance would."""
    shares = np.bincount(labels) / len(labels)
    return float((labels[close] != labels[:, None]).mean()), float(1 - (shares**2).sum())


def links_between(close: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How many neighbours join each two clusters, in either direction."""
    count = labels.max() + 1
    ends = labels[:, None] * count + labels[close]
    links = np.bincount(ends.ravel(), minlength=count**2).reshape(count, count)
    return links + links.T


def merit(close: np.ndarray, labels: np.ndarray, even: float = EVEN) -> float:
    """Modularity, partly normalised: how well a cut keeps neighbours together."""
    separated, chance = leak(close, labels)
    return (chance - separated) / max(chance, 1e-9) ** even


def segment_tree(rows: Rows, groups: np.ndarray, hints: list[np.ndarray], seed: int) -> ClusterTree:
    """A tree that first parts the groups, and then their segments."""
    counts = [count for count in LADDER if count <= max(2, len(groups) // ROWS_EACH)]
    ways = (_by_links, _by_eigenvectors, _by_centres)
    found = map_blocks(lambda way: way(rows, counts, seed), [(way,) for way in ways])
    tasks = [(rows, cut) for cuts in (*found, hints) for cut in cuts]
    cuts, weights = zip(*map_blocks(_weighed, tasks, step="Finding segments"), strict=True)
    starts = np.cumsum([0] + [cut.max() + 1 for cut in cuts])
    members = (np.column_stack(cuts) + starts[:-1]).ravel().astype(np.int32)
    entries = np.tile(np.sqrt(np.array(weights) / sum(weights), dtype=np.float32), len(groups))
    votes = sparse.csr_array(
        (entries, members, np.arange(len(groups) + 1, dtype=np.int32) * len(cuts))
    )
    # Each row goes with the likest of a few hundred, among which is one of each group.
    chosen = np.union1d(
        np.linspace(0, len(groups) - 1, CELLS).astype(int), np.unique(groups, return_index=True)[1]
    )
    likeness = votes @ votes[chosen].T.toarray() + 2 * (groups[:, None] == groups[chosen]).astype(
        np.float32
    )
    used, cell_of = np.unique(likeness.argmax(axis=1), return_inverse=True)
    cells = sparse.csc_array((rows.counts * 1.0, cell_of, np.arange(len(groups) + 1)))
    totals = (cells @ votes).toarray()
    # A slight leaning to join small parts first, so that strays do not use up the clusters.
    merges = agglomerate(
        totals @ totals.T,
        cells.sum(axis=1),
        lambda together, mass: (1 - together) * mass**SMALL_FIRST,
        groups[chosen[used]],
    )
    return ClusterTree.of(cell_of, merges)


def _weighed(rows: Rows, cut: np.ndarray) -> tuple[np.ndarray, float]:
    """A cut redrawn, and its vote: more for a good cut, and for a coarse one, which parts few."""
    new = redrawn(rows.numbers, rows.categories, cut, rows.counts)
    (before, chance), (after, new_chance) = leak(rows.close, cut), leak(rows.close, new)
    # On rings and the like, the neighbours contradict the model.
    if new_chance and after / new_chance <= 3 * before / max(chance, 1e-9) + 0.2:
        cut, chance = new, new_chance
    return cut, max(merit(rows.close, cut), 0.01) ** 4 / max(chance, 0.1) ** 2


def _by_links(rows: Rows, counts: list[int], seed: int) -> list[np.ndarray]:
    """Small communities, joined by the density of their links."""
    parts = leiden(rows.graph, RESOLUTION, seed)
    between = aggregate(rows.graph, parts).toarray()
    total = between.sum()
    tree = ClusterTree.of(
        parts,
        agglomerate(
            between,
            between.sum(axis=1),
            lambda mean, mass: 1e-6 * mass / total - mean * total,
        ),
    )
    return [tree.cut(count) for count in counts if count < len(tree)] + [parts]


def _by_eigenvectors(rows: Rows, counts: list[int], seed: int) -> list[np.ndarray]:
    """K-means after diffusing for about as long as it takes to mix one cluster."""
    patch_of = np.arange(len(rows.places))
    if len(patch_of) > PATCHES:
        patch_of = _grown(rows.graph, np.linspace(0, len(patch_of) - 1, PATCHES).astype(int))
    between = aggregate(rows.graph, patch_of).toarray()
    volumes = between.sum(axis=1)
    between += 1e-5 * np.outer(volumes, volumes) / volumes.sum()
    roots, width = np.sqrt(between.sum(axis=1)), min(40, len(between))
    values, vectors = linalg.eigh(
        np.eye(len(roots)) - between / np.outer(roots, roots), subset_by_index=(0, width - 1)
    )
    sizes, cuts = np.bincount(patch_of, rows.counts), []
    for count in (count for count in counts if count < width):
        diffused = unit_rows(vectors * np.exp(-0.7 * values.clip(0) / max(values[count], 1e-9)))
        cuts.append(kmeans(diffused, count, sizes, seed, 3)[patch_of])
    return cuts


def _grown(graph: sparse.csr_array, seeds: np.ndarray) -> np.ndarray:
    """Patches around the seeds, each row with the one that a short walk reaches most."""
    links = graph.astype(np.float32)
    reach = links[:, seeds].toarray()
    reach[seeds, np.arange(len(seeds))] = reach.max()
    reach = links @ (reach / reach.sum(axis=0))
    return renumbered((reach / reach.sum(axis=0)).argmax(axis=1))


def _by_centres(rows: Rows, counts: list[int], seed: int) -> list[np.ndarray]:
    """K-means on the leading axes."""
    step, cuts = -(-len(rows.places) // FITTED_ROWS), []
    for count in counts:
        places = rows.places[:, : max(8, 2 * count)].astype(np.float64)
        labels = kmeans(places[::step], count, rows.counts[::step], seed, 3 if count < 20 else 1)
        centres = group_means(places[::step], labels, rows.counts[::step], count)
        cuts.append(labels if step == 1 else renumbered(nearest_centres(places, centres)[0]))
    return cuts
