"""Exact L1 distances between rows of counts.

The distance is total(a) + total(b) - 2 sum(min(a, b)), so only shared columns cost anything. It
is at least |total(a) - total(b)|, so a search walks outward in order of total and stops early.

Counts too large for int64 run the same search kernels uncompiled, on Python integers. That is
why those kernels can do without sketches, and get their scratch arrays from the caller.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from hedgerow.core.jit import flat_kernel, kernel
from hedgerow.metric.rows import Rows
from hedgerow.metric.sketches import least_distance, sketches_of
from hedgerow.parallel import map_blocks

BLOCK_WORK = 100_000_000
RUN = 32  # Rows that the walk takes on one side before it looks at the other.


def distance_matrix(left: Rows, right: Rows, width: int) -> np.ndarray:
    """The distance from every left row to every right row."""
    matrix = np.add.outer(left.totals(), right.totals())
    if matrix.dtype == object:
        dense = right.dense(width).T
        for row in range(len(matrix)):
            own = slice(left.offsets[row], left.offsets[row + 1])
            matrix[row] -= 2 * np.minimum(dense[left.columns[own]], left.values[own, None]).sum(0)
    else:
        blocks = _blocks(len(matrix), right)
        tasks = [(left, right, *block, np.zeros(width, np.int64), matrix) for block in blocks]
        list(map_blocks(_subtract_overlaps, tasks))
    return matrix


@flat_kernel
def _subtract_overlaps(
    left: Rows, right: Rows, start: int, stop: int, dense: np.ndarray, matrix: np.ndarray
) -> None:
    for row in range(start, stop):
        for at in range(left.offsets[row], left.offsets[row + 1]):
            dense[left.columns[at]] = left.values[at]
        for other in range(matrix.shape[1]):
            overlap = 0
            for at in range(right.offsets[other], right.offsets[other + 1]):
                overlap += min(dense[right.columns[at]], right.values[at])
            matrix[row, other] -= 2 * overlap
        for at in range(left.offsets[row], left.offsets[row + 1]):
            dense[left.columns[at]] = 0


def nearest_shells(
    queries: Rows, candidates: Rows, width: int, k: int
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Every candidate at one of a query's k smallest distinct distances.

    Yields blocks (start, stop, found) of queries. A row of `found` is (query, shell, candidate),
    where shell 0 is the nearest; rows are sorted.
    """
    totals = candidates.totals()
    order = np.argsort(totals, kind="stable")
    candidates, totals, own = candidates.take(order), totals[order], queries.totals()
    middles = np.searchsorted(totals, own)
    beyond = totals.max(initial=0) + own.max(initial=0) + 1
    search, kind = _for_counts(_shells, totals), totals.dtype
    k, sketches = min(k, len(totals)), (sketches_of(queries), sketches_of(candidates))

    def block(start: int, stop: int) -> tuple[int, int, np.ndarray]:
        scratch = np.zeros(width, kind), np.empty(k, kind), np.empty(len(totals), kind)
        inputs = queries, own, middles, start, stop, candidates, totals, *sketches
        flat = search(*inputs, beyond, *scratch)
        found = flat.reshape(-1, 3)
        found[:, 2] = order[found[:, 2]]
        return start, stop, found[np.lexsort(found.T[::-1])]

    return map_blocks(block, _blocks(len(own), candidates, 10))


@kernel
def _shells(
    queries: Rows,
    own: np.ndarray,
    middles: np.ndarray,
    start: int,
    stop: int,
    rows: Rows,
    totals: np.ndarray,
    own_sketches: np.ndarray | None,
    sketches: np.ndarray | None,
    beyond: int,
    dense: np.ndarray,
    radii: np.ndarray,
    distances: np.ndarray,
) -> np.ndarray:
    offsets, columns, values = rows
    found = []
    for query in range(start, stop):
        for at in range(queries.offsets[query], queries.offsets[query + 1]):
            dense[queries.columns[at]] = queries.values[at]
        radii[:] = beyond
        low = high = middles[query]
        while True:
            below = own[query] - totals[low - 1] if low > 0 else beyond + 1
            above = totals[high] - own[query] if high < len(totals) else beyond + 1
            if min(below, above) > radii[-1]:
                break
            if below < above:
                other = low = low - 1
            else:
                other, high = high, high + 1
            if sketches is not None:
                distances[other] = least_distance(own_sketches, query, sketches, other)
                if distances[other] > radii[-1]:
                    continue
            distance = own[query] + totals[other]
            for at in range(offsets[other], offsets[other + 1]):
                distance -= 2 * min(dense[columns[at]], values[at])
            distances[other] = distance
            if distance < radii[-1]:
                shell = np.searchsorted(radii, distance)
                if radii[shell] != distance:
                    for at in range(len(radii) - 1, shell, -1):
                        radii[at] = radii[at - 1]
                    radii[shell] = distance
        for other in range(low, high):
            if distances[other] <= radii[-1]:
                found.append(query)
                found.append(np.searchsorted(radii, distances[other]))
                found.append(other)
        for at in range(queries.offsets[query], queries.offsets[query + 1]):
            dense[queries.columns[at]] = 0
    return np.array(found, np.int64)


def spanning_tree(rows: Rows, width: int) -> list[tuple[int, int, int]]:
    """The (length, row, row) of a minimum spanning tree's edges, ascending (Boruvka's method)."""
    totals = rows.totals()
    order = np.argsort(totals, kind="stable")
    rows, totals, count = rows.take(order), totals[order], len(order)
    beyond = 2 * totals.max(initial=0) + 1
    search, sketches = _for_counts(_nearest_outside, totals), sketches_of(rows)
    component, nearest = np.arange(count), np.full(count, -1)
    # The distance to `nearest`; where that is unknown, a lower bound on it.
    reach = np.zeros(count, totals.dtype)
    edges: list[tuple[int, int, int]] = []
    while len(edges) < count - 1:
        nearest[component[nearest] == component] = -1
        best = np.full(count, beyond, totals.dtype)
        np.minimum.at(best, component[nearest >= 0], reach[nearest >= 0])
        state = rows, totals, sketches, component, nearest, reach, best
        tasks = [(*state, *block, np.zeros(width, best.dtype)) for block in _blocks(count, rows)]
        list(map_blocks(search, tasks, step="Joining classes"))
        known = np.flatnonzero(nearest >= 0)
        known = known[np.argsort(reach[known], kind="stable")]
        shortest = known[np.sort(np.unique(component[known], return_index=True)[1])]
        # SciPy 1.15 finds a spanning tree only with 32-bit indices.
        ends = component[[shortest, nearest[shortest]]].astype(np.int32)
        links = sparse.csr_array((np.arange(1.0, len(shortest) + 1), ends), (count, count))
        component = connected_components(links, directed=False)[1][component].astype(np.int64)
        # Each old component gave one edge, so each new one has one too many, on a circle.
        taken = shortest[minimum_spanning_tree(links).data.astype(np.int64) - 1]
        pairs = np.sort([order[taken], order[nearest[taken]]], axis=0)
        edges += zip(reach[taken].tolist(), *pairs.tolist(), strict=True)
    return sorted(edges)


@flat_kernel
def _nearest_outside(
    rows: Rows,
    totals: np.ndarray,
    sketches: np.ndarray | None,
    component: np.ndarray,
    nearest: np.ndarray,
    reach: np.ndarray,
    best: np.ndarray,
    start: int,
    stop: int,
    dense: np.ndarray,
) -> None:
    # Threads share `best` without a lock. It only ever holds the length of an edge that was
    # found, so a lost update costs time and cannot change the shortest length. Edges as short
    # are found too, so neither can it change which of them is taken.
    offsets, columns, values = rows
    for row in range(start, stop):
        own = component[row]
        bound = best[own] + 1
        if nearest[row] >= 0 or reach[row] >= bound:
            continue
        for at in range(offsets[row], offsets[row + 1]):
            dense[columns[at]] = values[at]
        low, high = row - 1, row + 1
        while bound > reach[row]:
            below = totals[row] - totals[low] if low >= 0 else bound
            above = totals[high] - totals[row] if high < len(totals) else bound
            if min(below, above) >= bound:
                break
            if below < above:
                first, end = low + 1 - RUN if low >= RUN else 0, low + 1
                low = first - 1
            else:
                first, end = high, high + RUN if high + RUN < len(totals) else len(totals)
                high = end
            for other in range(first, end):
                if sketches is not None and least_distance(sketches, row, sketches, other) >= bound:
                    continue
                if component[other] != own:
                    distance = totals[row] + totals[other]
                    for at in range(offsets[other], offsets[other + 1]):
                        distance -= 2 * min(dense[columns[at]], values[at])
                    if distance < bound:
                        bound, nearest[row] = distance, other
        reach[row], best[own] = bound, min(bound, best[own])
        for at in range(offsets[row], offsets[row + 1]):
            dense[columns[at]] = 0


def _for_counts(function: Any, counts: np.ndarray) -> Any:
    return getattr(function, "py_func", function) if counts.dtype == object else function


def _blocks(count: int, against: Rows, row_cost: int = 2) -> list[tuple[int, int]]:
    cost = len(against.values) + row_cost * len(against.offsets)
    size = max(1, BLOCK_WORK // (cost * (200 if against.values.dtype == object else 1)))
    return [(start, min(start + size, count)) for start in range(0, count, size)]
