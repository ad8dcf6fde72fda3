"""A tree around the chosen clusters, with their parts below and their unions above."""

from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.leiden import aggregate
from hedgerow.clustering.graph.modularity import densest_merges, modularity_merges
from hedgerow.clustering.graph.resolution import inside, leak
from hedgerow.clustering.levels import level_counts
from hedgerow.core.tree import ClusterTree, Merge, roots


def tree_around(graph: sparse.csr_array, labels: np.ndarray, parts: np.ndarray) -> ClusterTree:
    """A tree that has `labels` as a cut.

    Above that cut, a split's height is the modularity that it gains. Below, where it would gain
    none, it is the split's leak within its cluster.
    """
    count = labels.max() + 1
    parts = np.unique(labels * (parts.max() + 1) + parts, return_inverse=True)[1]
    home = np.empty(parts.max() + 1, int)
    home[parts] = labels
    between = aggregate(graph, parts)
    volumes = between.sum(axis=1)
    lower = densest_merges(inside(between, home), home)
    lower += [(stays, goes, 0) for stays, goes, _ in _unlinked(lower, home, volumes)]
    heads = np.empty(count, int)
    heads[home] = _survivors(lower, len(home))
    upper = _unions(aggregate(between, home))
    return ClusterTree.of(parts, lower + [(heads[a], heads[b], gain) for a, b, gain in upper])


def offered_counts(tree: ClusterTree, chosen: int, most: int) -> list[int]:
    """The counts of the levels. One is where the splits turn from clear to arbitrary."""
    leaks = tree.heights[chosen:].clip(1e-3, 1)
    steps = np.diff(np.sqrt(np.append(leaks, 1)))[: max(0, most - chosen)]
    finer = [chosen + 1 + int(steps.argmax())] if len(steps) else []
    # `level_counts` looks for drops, so the heights must fall all the way.
    gains = np.maximum.accumulate(tree.heights[:chosen][::-1])[::-1].clip(1e-6)
    falling = np.append(gains, min(gains.min(), 1) * leaks.min(initial=1) / leaks)
    return level_counts(replace(tree, heights=falling), chosen, finer, most)


def _unions(between: sparse.csr_array) -> list[Merge]:
    """The merges of clusters: first those linked more densely than is usual, at a height of 0.

    Modularity's own order, which follows, would join small strangers before large relatives.
    """
    count = between.shape[0]
    usual = leak(between, np.arange(count))
    related = [
        (a, b, 0.0)
        for a, b, _ in takewhile(lambda merge: merge[2] > usual, densest_merges(between))
    ]
    families = aggregate(between, _survivors(related, count))
    merges = related + list(modularity_merges(families))
    return merges + _unlinked(merges, np.zeros(count, int), between.sum(axis=1))


def _unlinked(merges: list[Merge], home: np.ndarray, volumes: np.ndarray) -> list[Merge]:
    """The further merges that make one of each home's parts, the smallest first."""
    into = _survivors(merges, len(home))
    shares = np.bincount(into, volumes, len(home)) / (volumes.sum() or 1)
    left = np.flatnonzero(into == np.arange(len(home)))
    left = left[np.lexsort((shares[left], home[left]))].tolist()
    pairs = (pair for pair in pairwise(left) if home[pair[0]] == home[pair[1]])
    return [(stays, goes, 2 * shares[stays] * shares[goes]) for goes, stays in pairs]


def _survivors(merges: list[Merge], count: int) -> np.ndarray:
    """The part that each ends up in."""
    into = np.arange(count)
    into[[goes for _, goes, _ in merges]] = [stays for stays, _, _ in merges]
    return roots(into)
