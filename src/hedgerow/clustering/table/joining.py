"""Joining clusters: into a tree, or until none is too small."""

import numpy as np

from hedgerow.core.kmeans import group_means, squared_distances
from hedgerow.core.tree import ClusterTree, Merge
from hedgerow.errors import InputError


def cluster_tree(
    rows: np.ndarray, labels: np.ndarray, counts: np.ndarray, gaps: np.ndarray
) -> ClusterTree:
    """Average linkage, weighted as Ward's is, so that a few odd rows are not the last to join.

    `gaps` holds the strength of any gap between each two clusters. Those without one join first.
    SciPy's `linkage` can neither weigh nor fence.
    """
    rows, masses = rows.astype(np.float64), np.bincount(labels, counts)
    centres = group_means(rows, labels, counts, len(masses))
    # Two rings may share a centre, so across a gap it is the rows that are compared.
    spreads = np.bincount(labels, counts * np.square(rows - centres[labels]).sum(axis=1)) / masses
    squares = squared_distances(centres, centres) + (gaps > 0) * (spreads + spreads[:, None])
    apart, fences = np.sqrt(squares) * gaps.clip(1), np.where(gaps > 0, 1e12, 0)
    costs = apart / np.add.outer(1 / masses, 1 / masses) + fences
    np.fill_diagonal(costs, np.inf)
    cheapest, merges = costs.min(axis=1), list[Merge]()
    while len(merges) < len(masses) - 1:
        stays = int(cheapest.argmin())
        goes = int(costs[stays].argmin())
        if costs[stays, goes] > cheapest[stays]:  # Its best partner has changed since.
            cheapest[stays] = costs[stays, goes]
            continue
        merges.append((stays, goes, apart[stays, goes]))
        pair, gone = [stays, goes], np.isinf(costs[stays]) | np.isinf(costs[goes])
        apart[stays] = apart[:, stays] = np.average(apart[pair], 0, masses[pair])
        masses[stays] += masses[goes]
        row = apart[stays] / (1 / masses + 1 / masses[stays]) + fences[stays]
        costs[stays] = costs[:, stays] = np.where(gone, np.inf, row)
        costs[goes] = costs[:, goes] = cheapest[goes] = np.inf
        np.minimum(cheapest, costs[stays], out=cheapest)
    return ClusterTree.of(labels, merges)


def joined_to_nearest(rows: np.ndarray, labels: np.ndarray, gone: np.ndarray) -> np.ndarray:
    """The labels, with each cluster that is `gone` joined to the nearest of the others."""
    centres = group_means(rows.astype(np.float64), labels, np.ones(len(rows)), len(gone))
    nearest = squared_distances(centres, centres[~gone]).argmin(axis=1)
    return np.where(gone, nearest, np.cumsum(~gone) - 1)[labels]


def with_least_size(
    rows: np.ndarray, labels: np.ndarray, counts: np.ndarray, least: float, count: int | None
) -> np.ndarray:
    """Small clusters join their nearest, smallest first. Halving large ones restores a `count`."""
    while len(sizes := np.bincount(labels, counts)) > 1:
        if sizes.min() >= least and (sizes // least).sum() >= (count or 0):
            break
        labels = joined_to_nearest(rows, labels, np.arange(len(sizes)) == sizes.argmin())
    while labels.max() + 1 < (count or 0):
        own = np.flatnonzero(labels == np.bincount(labels, counts).argmax())
        own = own[np.argsort(rows[own, rows[own].var(axis=0).argmax()], kind="stable")]
        below, total = np.cumsum(counts[own])[:-1], counts[own].sum()
        if not len(cuts := np.flatnonzero((below >= least) & (total - below >= least))):
            raise InputError(
                f"{count} clusters of the least size asked for could not be made; "
                "ask for fewer, or lower the least size"
            )
        # Both sides get a whole number of shares, so that they can be halved in turn.
        shares = max(total // least, 2)
        middle = cuts[abs(below[cuts] - total * (shares // 2) / shares).argmin()]
        labels[own[middle + 1 :]] = labels.max() + 1
    return labels
