"""Communities within communities: small groups that modularity merged, and a tree of them all."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.leiden import aggregate, leiden, polish
from hedgerow.clustering.graph.modularity import cheapest_merges
from hedgerow.core.tree import ClusterTree, Merge, renumbered, roots

# A community's best cut severs some share of the links that chance would.
LOOSE = 0.15  # Below this, it is several groups.
SOLID = 0.3  # Above this, it is one.
MOSTLY = 0.9  # The share of the links that must lie in solid groups.
DEPTH = 4


def leak_ratio(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """The share of the links between clusters, over the share that chance would put there."""
    between = aggregate(graph, labels)
    shares = between.sum(axis=1) / (between.sum() or 1)
    chance = 1 - (shares**2).sum()
    return float((1 - between.trace() / between.sum()) / chance) if 0 < chance < 1 else 1.0


def parts_within(
    graph: sparse.csr_array, labels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The communities of each community taken alone, and the leak ratio of each such cut."""
    inner = _inside(graph, labels)
    degrees = inner.sum(axis=1)
    volumes = np.bincount(labels, degrees).clip(1e-300)
    parts = leiden(inner, volumes.sum() / volumes[labels] * (degrees > 0), seed)
    kept = np.bincount(labels, _inside(inner, parts).sum(axis=1)) / volumes
    chance = (
        1
        - np.bincount(labels, degrees * np.bincount(parts, degrees)[parts] / volumes[labels])
        / volumes
    )
    return parts, np.where(chance > 1e-9, (1 - kept) / chance.clip(1e-9), 1)


def unmerged(
    graph: sparse.csr_array, labels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The small groups, if communities plainly consist of some; and the parts of the result.

    Modularity cannot see a group with fewer links than the root of all. But a sparse hypergraph
    falls apart at every scale, so the groups must be solid, and parting them must cost few links.
    """
    first, ratios = parts_within(graph, labels, seed)
    finer, parts, ratios, degrees = labels, first.copy(), ratios[labels], graph.sum(axis=1)
    for _ in range(DEPTH):
        loose = ratios < LOOSE
        if not loose.any() or np.average(loose | (ratios > SOLID), weights=degrees) < MOSTLY:
            break
        finer = renumbered(np.where(loose, finer.max() + 1 + parts, finer))
        own = renumbered(finer[loose])
        new, shares = parts_within(graph[loose][:, loose], own, seed)
        parts[loose], ratios[loose] = parts.max() + 1 + new, shares[own]
    if finer is labels:
        return labels, first
    solid = np.average(ratios > SOLID, weights=degrees)
    before, after = leak_ratio(graph, labels), leak_ratio(graph, finer)
    if solid < MOSTLY or after > 1.25 * before + 0.01:
        return labels, first
    return polish(graph, finer, 1.0), parts


def tree_around(graph: sparse.csr_array, labels: np.ndarray, parts: np.ndarray) -> ClusterTree:
    """A tree that has `labels` as a cut, with their `parts` below and their unions above."""
    count = labels.max() + 1
    keys, parts = np.unique(labels * (parts.max() + 1) + parts, return_inverse=True)
    home = np.empty(len(keys), int)
    home[parts] = labels
    between = aggregate(graph, parts)
    volumes = between.sum(axis=1)
    lower = _completed(list(cheapest_merges(_inside(between, home), 1.0, volumes)), home, volumes)
    heads = np.empty(count, int)
    heads[home] = _survivors(lower, len(home))
    upper = _completed(
        list(cheapest_merges(aggregate(between, home), 1.0)),
        np.zeros(count, int),
        np.bincount(home, volumes),
    )
    return ClusterTree.of(parts, lower + [(heads[a], heads[b], lost) for a, b, lost in upper])


def _completed(merges: list[Merge], home: np.ndarray, volumes: np.ndarray) -> list[Merge]:
    """The merges, and then those of unlinked parts of one home, the smallest first."""
    into = _survivors(merges, len(home))
    shares = np.bincount(into, volumes, len(home)) / (volumes.sum() or 1)
    left = np.flatnonzero(into == np.arange(len(home)))
    left = left[np.lexsort((shares[left], home[left]))].tolist()
    pairs = (pair for pair in pairwise(left) if home[pair[0]] == home[pair[1]])
    return merges + [(stays, goes, 2 * shares[stays] * shares[goes]) for goes, stays in pairs]


def _survivors(merges: list[Merge], count: int) -> np.ndarray:
    """The part that each ends up in."""
    into = np.arange(count)
    into[[goes for _, goes, _ in merges]] = [stays for stays, _, _ in merges]
    return roots(into)


def _inside(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    inner = graph.copy()
    inner.data *= np.repeat(labels, np.diff(graph.indptr)) == labels[graph.indices]
    inner.eliminate_zeros()
    return inner
