"""The Leiden algorithm (Traag, Waltman and van Eck, 2019) on a weighted graph.

The libraries that have it are either GPL or draw from C's global `rand()`, which no seed of ours
could make repeatable.
"""

import numpy as np
from scipy import sparse

from hedgerow.core.jit import flat_kernel
from hedgerow.core.tree import renumbered

PASSES = 3
Arrays = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # CSR, and the degrees.


def leiden(graph: sparse.csr_array, resolution: float | np.ndarray, seed: int) -> np.ndarray:
    """Communities 0, 1, ... of a symmetric graph, at a local maximum of modularity.

    The resolution may be one for each node, if it is the same throughout each component.
    """
    random = np.random.default_rng(seed)
    labels, scaled = np.arange(graph.shape[0]), _arrays(graph, resolution)[-1]
    for _ in range(PASSES):
        level, of_node = graph, np.arange(graph.shape[0])
        while True:
            order = random.permutation(level.shape[0])
            arrays = level.indptr, level.indices, level.data, np.bincount(of_node, scaled)
            labels = renumbered(_moved(arrays, labels, order, False))
            parts = renumbered(_refined(arrays, labels, order))
            if parts.max() + 1 == len(parts):
                break
            merged = np.empty(parts.max() + 1, np.int64)
            merged[parts] = labels
            level, of_node, labels = aggregate(level, parts), parts[of_node], merged
        labels = labels[of_node]
    return labels


def polish(graph: sparse.csr_array, labels: np.ndarray, resolution: float) -> np.ndarray:
    """Move single nodes while modularity rises, keeping the number of communities."""
    return _moved(_arrays(graph, resolution), labels.copy(), np.arange(len(labels)), True)


def aggregate(graph: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """The graph between groups of nodes, with the weight inside each on the diagonal."""
    labels, order = labels.astype(np.int64), np.argsort(labels, kind="stable")
    count = labels.max(initial=-1) + 1
    most, kind = min(graph.nnz, count * count), graph.indices.dtype
    found = np.zeros(most + 1), np.empty(most + 1, kind), np.zeros(count + 1, kind)
    _aggregate(graph.indptr, graph.indices, graph.data, labels, order, np.full(count, -1), *found)
    size = found[2][-1]
    return sparse.csr_array(
        (found[0][:size], found[1][:size], np.maximum.accumulate(found[2])), (count, count)
    )


@flat_kernel
def _aggregate(
    offsets: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    slots: np.ndarray,
    sums: np.ndarray,
    groups: np.ndarray,
    ends: np.ndarray,
) -> None:
    filled, first, own = 0, 0, -1
    for node in order:
        first, own = first if labels[node] == own else filled, labels[node]
        for at in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            group = np.uint64(labels[np.uint64(others[at])])
            new = slots[group] < first  # No branch: it would be a coin toss.
            slots[group] = slot = filled if new else slots[group]
            groups[np.uint64(slot)] = group
            sums[np.uint64(slot)] += weights[at]
            filled += new
        ends[own + 1] = filled


def modularity(graph: sparse.csr_array, labels: np.ndarray) -> float:
    """The share of weight inside communities, less the share expected by chance."""
    between = aggregate(graph, labels)
    volumes = between.sum(axis=1)
    total = volumes.sum() or 1
    return float(between.trace() / total - ((volumes / total) ** 2).sum())


def _arrays(graph: sparse.csr_array, resolution: float | np.ndarray) -> Arrays:
    """The graph, with degrees scaled so that a product of two is their expected link."""
    degrees = graph.sum(axis=1)
    scaled = degrees * np.sqrt(resolution / (degrees.sum() or 1))
    return graph.indptr, graph.indices, graph.data, scaled


def _room(count: int) -> tuple[np.ndarray, ...]:
    """For each community its link to a node; those that have one; and a mark for each node."""
    return np.zeros(count), np.empty(count + 1, np.int64), np.ones(count, bool)


def _moved(arrays: Arrays, labels: np.ndarray, order: np.ndarray, keep_all: bool) -> np.ndarray:
    count, degrees = len(labels), arrays[-1]
    totals = np.bincount(labels, degrees, count), np.bincount(labels, minlength=count)
    _move(*arrays, labels, order.copy(), keep_all, *totals, *_room(count))
    return labels


def _refined(arrays: Arrays, labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    parts, degrees = np.arange(len(labels)), arrays[-1]
    _refine(*arrays, labels, order, parts, degrees.copy(), *_room(len(labels)))
    return parts


@flat_kernel
def _move(
    offsets: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    labels: np.ndarray,
    queue: np.ndarray,
    keep_all: bool,
    volumes: np.ndarray,
    sizes: np.ndarray,
    links: np.ndarray,
    touched: np.ndarray,
    queued: np.ndarray,
) -> None:
    """Move each node to its best neighbouring community, and look again at those it leaves."""
    count = len(labels)
    head, tail = 0, count
    while head < tail:
        node = queue[head % count]
        head += 1
        queued[node] = False
        own, found = labels[node], 0
        for at in range(offsets[node], offsets[node + 1]):
            if others[at] != node and weights[at] > 0:
                touched[found] = labels[others[at]]
                found += links[labels[others[at]]] == 0
                links[labels[others[at]]] += weights[at]
        volumes[own] -= degrees[node]
        best, most = own, links[own] - degrees[node] * volumes[own]
        most += 1e-9 * (links[own] + degrees[node] * (volumes[own] + degrees[node]))
        for at in range(found):
            label = touched[at]
            gain = links[label] - degrees[node] * volumes[label]
            if gain > most and not (keep_all and sizes[own] == 1):
                best, most = label, gain
            links[label] = 0.0
        volumes[best] += degrees[node]
        if best != own:
            labels[node] = best
            sizes[own] -= 1
            sizes[best] += 1
            for at in range(offsets[node], offsets[node + 1]):
                other = others[at]
                if not queued[other] and labels[other] != best:
                    queue[tail % count], queued[other] = other, True
                    tail += 1


@flat_kernel
def _refine(
    offsets: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    degrees: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    parts: np.ndarray,
    volumes: np.ndarray,
    links: np.ndarray,
    touched: np.ndarray,
    alone: np.ndarray,
) -> None:
    """Grow connected parts inside each community: a node still alone joins the best one."""
    for node in order:
        if not alone[node]:
            continue
        found = 0
        for at in range(offsets[node], offsets[node + 1]):
            if others[at] != node and labels[others[at]] == labels[node] and weights[at] > 0:
                touched[found] = parts[others[at]]
                found += links[parts[others[at]]] == 0
                links[parts[others[at]]] += weights[at]
        best, most = node, 0.0
        for at in range(found):
            part = touched[at]
            gain = links[part] - degrees[node] * volumes[part]
            if gain > most:
                best, most = part, gain
            links[part] = 0.0
        if best != node:
            parts[node], alone[node], alone[best] = best, False, False
            volumes[best] += degrees[node]
