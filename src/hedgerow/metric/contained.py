"""For each node, count the hyperedges that lie wholly inside its neighbourhood.

Every hyperedge waits at its member of least degree. To profile a node, mark its neighbourhood
and test the hyperedges that wait at a marked node; most fail at their second member.

Nodes that share large hyperedges would repeat that work, so they are visited together and the
neighbourhood is kept as a stack with a level for each shared hyperedge. A hyperedge that fails
on such a level waits at the member that failed, until that is marked or the level is popped.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.jit import flat_kernel, kernel
from hedgerow.errors import LimitError
from hedgerow.metric.rows import Rows, distinct, offsets_of, stack
from hedgerow.parallel import map_blocks, share

LARGE_EDGE = 32
BLOCK_WORK = 10_000_000
CACHED_MEMBERS = 200_000
MAX_ENTRIES = 200_000_000


class Layout(NamedTuple):
    """A hypergraph arranged for counting."""

    offsets: np.ndarray
    members: np.ndarray
    node_offsets: np.ndarray
    node_edges: np.ndarray  # Each node's hyperedges, the large ones first and largest first.
    edge_columns: np.ndarray
    queue_offsets: np.ndarray
    queues: np.ndarray  # The hyperedges that wait at each node, each with its second rarest member.
    visits: np.ndarray  # The nodes, in the order of visiting.
    shared: np.ndarray  # How many large hyperedges a visit shares with the one before.


def count_contained(
    graph: Hypergraph, edge_columns: np.ndarray, width: int
) -> tuple[Rows, np.ndarray]:
    """The distinct profiles, and which of them each node has."""
    layout, work = _arrange(graph, edge_columns, width)
    blocks = np.cumsum(work) // BLOCK_WORK
    cuts = [0, *(np.flatnonzero(np.diff(blocks)) + 1).tolist(), len(work)]
    arrays = share(list(layout))
    tasks = [
        (start, stop, width, int(work[start:stop].sum()) // 10, *arrays)
        for start, stop in pairwise(cuts)
    ]
    found, kinds, count, entries = [], [], 0, 0
    for rows, kind in map_blocks(_count_block, tasks, step="Counting profiles", remote=True):
        found.append(rows)
        kinds.append(kind + count)
        count += len(rows.offsets) - 1
        entries += len(rows.values)
        if entries > MAX_ENTRIES:
            raise LimitError(
                f"the profiles hold more than {MAX_ENTRIES:,} counts; use fewer distinct "
                "hyperedge properties, or incident counting"
            )
    rows, merged = distinct(stack(found))
    kind_of = np.empty(len(work), np.int64)
    kind_of[layout.visits] = merged[np.concatenate(kinds)]
    return rows, kind_of


def _arrange(graph: Hypergraph, edge_columns: np.ndarray, width: int) -> tuple[Layout, np.ndarray]:
    offsets, members, sizes = graph.offsets, graph.members, graph.sizes
    degrees = np.bincount(members, minlength=len(graph.nodes))
    large = np.flatnonzero(sizes >= LARGE_EDGE)
    large = large[np.argsort(-sizes[large], kind="stable")]
    node_offsets = offsets_of(degrees)
    edge_order = np.concatenate([large, np.flatnonzero(sizes < LARGE_EDGE)])
    arrays = np.ones(len(members), bool), members, offsets.astype(np.int32)
    by_node = sparse.csr_array(arrays, (len(sizes), len(degrees)))[edge_order].tocsc()
    node_edges = edge_order.astype(np.int32)[by_node.indices]
    queue_offsets, queues, loads = _queues(offsets, members, degrees)
    incidences, place = (offsets, members, node_offsets, node_edges), np.arange(len(degrees))
    if len(members) > CACHED_MEMBERS:
        place = _breadth_first(*incidences)
    # A radix sort, least digit first, whose digits are "in this large hyperedge or not".
    for edge, front in zip(large[::-1], -np.cumsum(sizes[large[::-1]]), strict=True):
        nodes = members[offsets[edge] : offsets[edge + 1]]
        place[nodes[np.argsort(place[nodes])]] = front + np.arange(len(nodes))
    visits = np.argsort(place)
    shared, work = _plan(node_offsets, node_edges, visits, sizes, loads, width)
    return Layout(*incidences, edge_columns, queue_offsets, queues, visits, shared), work


def _queues(
    offsets: np.ndarray, members: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The hyperedges by waiting place, and the tests that marking each one brings."""
    filled, loads = np.flatnonzero(np.diff(offsets)), np.zeros(len(offsets) - 1, np.int64)
    starts, keys = offsets[filled], (degrees << 32 | np.arange(len(degrees)))[members]
    first = np.minimum.reduceat(keys, starts)
    keys[keys == np.repeat(first, np.diff(offsets)[filled])] |= 1 << 62
    first, second = (x & (2**32 - 1) for x in (first, np.minimum.reduceat(keys, starts)))
    by_place = sparse.csr_array((second, (first, filled)), (len(degrees), len(loads)))
    loads[filled] = np.add.reduceat(
        (1 + 4 * np.diff(by_place.indptr).astype(np.int64))[members], starts
    )
    queues = np.column_stack([by_place.indices, by_place.data]).astype(np.int32)
    return by_place.indptr.astype(np.int32), queues, loads


@kernel
def _breadth_first(
    offsets: np.ndarray, members: np.ndarray, node_offsets: np.ndarray, node_edges: np.ndarray
) -> np.ndarray:
    """A place for each node, such that successive visits find their data still in the cache.

    On 10 million incidences with locality, counting takes 1.8 times as long without it.
    """
    count = len(node_offsets) - 1
    queue, queued = np.empty(count, np.int32), np.zeros(count, np.bool_)
    opened = np.zeros(len(offsets) - 1, np.bool_)
    place, end, root = np.empty(count, np.int64), 0, 0
    for done in range(count):
        if done == end:
            while queued[root]:
                root += 1
            queue[end], queued[root] = root, True
            end += 1
        node = queue[done]
        place[node] = done
        for edge in node_edges[node_offsets[node] : node_offsets[node + 1]]:
            if not opened[edge]:
                opened[edge] = True
                for at in range(offsets[edge], offsets[edge + 1]):
                    if not queued[members[at]]:
                        queue[end], queued[members[at]] = members[at], True
                        end += 1
    return place


def _plan(
    node_offsets: np.ndarray,
    node_edges: np.ndarray,
    visits: np.ndarray,
    sizes: np.ndarray,
    loads: np.ndarray,
    width: int,
) -> tuple[np.ndarray, np.ndarray]:
    """What each visit shares with the one before, and an estimate of its work."""
    starts = node_offsets[visits]
    stops = node_offsets[visits + 1]
    shared = np.zeros(len(visits) + 1, np.int32)
    going = np.arange(1, len(visits))
    while len(going):
        own, before = starts[going] + shared[going], starts[going - 1] + shared[going]
        inside = (own < stops[going]) & (before < stops[going - 1])
        edges = node_edges[own[inside]]
        going = going[inside][(edges == node_edges[before[inside]]) & (sizes[edges] >= LARGE_EDGE)]
        shared[going] += 1
    marks, tests = (np.append(0, np.cumsum(x[node_edges])) for x in (sizes, loads))
    fresh = starts + shared[:-1]
    work = (
        50 + marks[stops] - marks[fresh] + np.minimum(tests[stops] - tests[fresh], len(node_edges))
    )
    return shared, work + 10 * np.minimum(tests[stops] - tests[starts], width)


def _count_block(
    start: int, stop: int, width: int, most: int, *arrays: np.ndarray
) -> tuple[Rows, np.ndarray]:
    """The profiles of some visits, which hold at `most` so many counts."""
    # A cluster may deliver any of the arrays read-only; each such mix would be compiled anew.
    # Unsigned, so that numba need not check each index for a sign.
    views = (array.view(np.uint32) if array.dtype == np.int32 else array for array in arrays)
    layout = Layout(*(np.broadcast_to(view, view.shape) for view in views))
    nodes, edges = len(layout.visits), len(layout.offsets)
    # These cost nothing for the pages that a block never touches.
    state = np.zeros(width, np.int64), np.zeros(nodes, bool), np.zeros(nodes, np.int64)
    stacks = [np.empty(size + 1, np.uint32) for size in (nodes, edges, width, edges)]
    stacks += [
        np.empty((size + 2, 3), np.int64) for size in (len(layout.members), layout.shared.max())
    ]
    offsets = np.zeros(stop - start + 1, np.int64)
    columns = np.empty(most, np.int32)
    values = np.empty(most, np.int64)
    _count(*layout, start, stop, *state, *stacks, offsets, columns, values)
    found = values[: offsets[-1]], columns[: offsets[-1]], offsets
    return distinct(sparse.csr_array(found, shape=(stop - start, width)))


@flat_kernel
def _count(
    offsets: np.ndarray,
    members: np.ndarray,
    node_offsets: np.ndarray,
    node_edges: np.ndarray,
    edge_columns: np.ndarray,
    queue_offsets: np.ndarray,
    queues: np.ndarray,
    visits: np.ndarray,
    shared: np.ndarray,
    start: int,
    stop: int,
    counts: np.ndarray,
    marked: np.ndarray,
    waiting: np.ndarray,
    nodes: np.ndarray,
    inside: np.ndarray,
    present: np.ndarray,
    tests: np.ndarray,
    moves: np.ndarray,
    levels: np.ndarray,
    row_offsets: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    """The stacks hold marked nodes, columns of the hyperedges inside, nonzero columns, and moved
    hyperedges as (hyperedge, next in the same list, node). Move 0 ends every list. `levels` has
    their heights after so many shared hyperedges."""
    n_nodes, n_inside, n_present, n_moves, level, filled = 0, 0, 0, 1, 0, 0
    levels[0, 0], levels[0, 1], levels[0, 2] = 0, 0, 1
    for visit in range(start, stop):
        edges = node_edges[node_offsets[visits[visit]] : node_offsets[visits[visit] + 1]]
        keep = shared[visit + 1] if visit + 1 < stop else 0
        done = level
        while done < len(edges):
            lasting = done < keep
            until, fresh = done + 1 if lasting else len(edges), n_nodes
            for edge in edges[done:until]:
                for at in range(np.uint64(offsets[edge]), np.uint64(offsets[edge + 1])):
                    node = nodes[np.uint64(n_nodes)] = members[at]
                    n_nodes += not marked[node]  # No branch: it would be a coin toss.
                    marked[node] = True
            n_tests = 0
            for node in nodes[fresh:n_nodes]:
                for slot in range(
                    np.uint64(queue_offsets[node]), np.uint64(queue_offsets[node + 1])
                ):
                    tests[np.uint64(n_tests)] = queues[slot, 0]
                    n_tests += lasting | marked[queues[slot, 1]]
                move = waiting[node] if n_moves > 1 else 0
                while move:
                    tests[n_tests], move = moves[move, 0], moves[move, 1]
                    n_tests += 1
            for edge in tests[:n_tests]:
                at, last = offsets[edge], offsets[edge + 1]
                while at < last and marked[members[at]]:
                    at += 1
                if at == last:
                    column = inside[n_inside] = edge_columns[edge]
                    n_inside += 1
                    if counts[column] == 0:
                        present[n_present] = column
                        n_present += 1
                    counts[column] += 1
                elif lasting:
                    moves[n_moves, 0], moves[n_moves, 1] = edge, waiting[members[at]]
                    moves[n_moves, 2], waiting[members[at]] = members[at], n_moves
                    n_moves += 1
            if lasting:
                level += 1
                levels[level, 0], levels[level, 1], levels[level, 2] = n_nodes, n_inside, n_moves
            done = until

        for column in present[:n_present]:
            columns[filled], values[filled] = column, counts[column]
            filled += 1
        row_offsets[visit - start + 1] = filled

        level = keep if keep < level else level
        for node in nodes[levels[level, 0] : n_nodes]:
            marked[node] = False
        for column in inside[levels[level, 1] : n_inside]:
            counts[column] -= 1
            n_present -= counts[column] == 0
        for move in range(n_moves - 1, levels[level, 2] - 1, -1):
            waiting[moves[move, 2]] = moves[move, 1]
        n_nodes, n_inside, n_moves = levels[level, 0], levels[level, 1], levels[level, 2]
