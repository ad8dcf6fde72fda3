"""Modularity clustering of a hypergraph.

Each member of a hyperedge of weight w and size s gives w / (s - 1) to every other member (Kumar
and others, 2020), so a node's degree is the same as in the hypergraph. In a large hyperedge it
gives the same total to a fixed number of them, drawn at random: the same graph on average, at a
cost that grows with s and not with its square.
"""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.leiden import aggregate, leiden, modularity, polish
from hedgerow.core.jit import kernel
from hedgerow.core.tree import Merge, renumbered, roots
from hedgerow.parallel import map_blocks

REACH = 16  # Members on each side, around a ring in random order, that a member is linked to.
MAX_LINKS = 30_000_000
HUB = 200  # Links of one community.
MANY = 100
SLACK = 0.01  # The share of modularity that is given up for fewer communities.


def link_graph(incidence: sparse.csr_array, weights: np.ndarray, seed: int) -> sparse.csr_array:
    """The symmetric graph of links between members, from a 0/1 matrix (hyperedges, nodes)."""
    sizes = np.diff(incidence.indptr).astype(np.int64)
    reach = REACH
    while reach > 2 and sizes @ np.minimum(sizes // 2, reach) > MAX_LINKS:
        reach //= 2
    draws = np.random.default_rng(seed).random(incidence.nnz)
    weights = weights / (weights.max(initial=0) or 1)
    rows, columns, values = _links(incidence.indptr, incidence.indices, weights, reach, draws)
    half = sparse.csr_array((values, (rows, columns)), (incidence.shape[1],) * 2)
    return half + half.T


@kernel
def _links(
    offsets: np.ndarray, members: np.ndarray, weights: np.ndarray, reach: int, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    total = 0
    for edge in range(len(weights)):
        size = offsets[edge + 1] - offsets[edge]
        total += size * min(size // 2, reach)
    rows, columns, values = np.empty(total, np.int32), np.empty(total, np.int32), np.empty(total)
    ring, filled = members.copy(), 0
    for edge in range(len(weights)):
        start, size = offsets[edge], offsets[edge + 1] - offsets[edge]
        for at in range(size):
            swap = start + int(draws[start + at] * (at + 1))
            ring[start + at], ring[swap] = ring[swap], ring[start + at]
        for at in range(size):
            for step in range(1, min(size // 2, reach) + 1):
                rows[filled], columns[filled] = ring[start + at], ring[start + (at + step) % size]
                # Opposite members of an even ring meet twice.
                values[filled] = weights[edge] / min(size - 1, 2 * reach) / (1 + (2 * step == size))
                filled += 1
    return rows, columns, values


def communities(
    graph: sparse.csr_array, count: int | None, seed: int, runs: int | None = None
) -> np.ndarray:
    """The partition of highest modularity over a few runs, with `count` parts if given.

    `count` must lie between the number of components and the number of nodes.
    """
    runs = runs or (2 if graph.nnz > 500_000 else 8)
    seeds = np.random.default_rng(seed).integers(2**32, size=runs)
    found = map_blocks(_one_run, [(graph, count, one) for one in seeds], step="Raising modularity")
    return max(found, key=lambda labels: modularity(graph, labels))


def _one_run(graph: sparse.csr_array, count: int | None, seed: int) -> np.ndarray:
    resolution, step = 1.0, 1.5
    labels = leiden(graph, resolution, seed)
    while labels.max() + 1 < (count or 0):
        resolution, before = resolution * step, labels.max()
        labels = leiden(graph, resolution, seed)
        # Small, separate groups split only at a resolution of about their number.
        step = 1.5 if labels.max() > before or labels.max() < MANY else 4 * step
    # Modularity is nearly flat around its peak, where it cuts sparse groups into many pieces.
    slack = np.inf if count else SLACK * modularity(graph, labels)
    return polish(graph, _merged(graph, labels, count or 1, slack, resolution), resolution)


def _merged(
    graph: sparse.csr_array, labels: np.ndarray, count: int, slack: float, resolution: float
) -> np.ndarray:
    """Join linked communities, the cheapest pair first, down to `count` or within `slack`."""
    into = np.arange(labels.max() + 1)
    for stays, goes, lost in islice(
        cheapest_merges(aggregate(graph, labels), resolution), len(into) - count
    ):
        if (slack := slack - lost) < 0:
            break
        into[goes] = stays
    return renumbered(roots(into))[labels]


def cheapest_merges(
    between: sparse.csr_array, resolution: float, volumes: Any = None
) -> Iterator[Merge]:
    """Merges of linked communities, each with the modularity that it loses.

    `volumes` are the communities' own, where `between` lacks some of their links.
    """
    volumes = between.sum(axis=1) if volumes is None else volumes
    total = volumes.sum() or 1
    between, volumes = (between / total).tocoo(), (volumes / total).tolist()
    links: list[dict[int, float]] = [{} for _ in volumes]
    for a, b, weight in zip(
        between.row.tolist(), between.col.tolist(), between.data.tolist(), strict=True
    ):
        if a != b:
            links[a][b] = weight

    def loss(a: int, b: int) -> tuple[float, int, int, float]:
        return (
            2 * (resolution * volumes[a] * volumes[b] - links[a][b]),
            a,
            b,
            volumes[a] * volumes[b],
        )

    pairs = [loss(a, b) for a in range(len(links)) for b in links[a] if a < b]
    heapq.heapify(pairs)
    while pairs:
        lost, a, b, product = heapq.heappop(pairs)
        if b not in links[a]:
            continue
        # A pair only gets dearer as its sides grow, so it is priced again when its turn comes.
        # Around a hub a little growth is let pass, or each merge would price every pair again.
        now = loss(a, b)
        if now[0] > lost and now[3] > product * (1.1 if len(links[a]) + len(links[b]) > HUB else 1):
            heapq.heappush(pairs, now)
            continue
        a, b = (a, b) if len(links[a]) >= len(links[b]) else (b, a)
        yield a, b, now[0]
        volumes[a] += volumes[b]
        for other, weight in links[b].items():
            del links[other][b]
            if other != a:
                links[a][other] = links[other][a] = links[a].get(other, 0) + weight
                heapq.heappush(pairs, loss(a, other))
        links[b] = {}
