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
from hedgerow.core.jit import kernel
from hedgerow.errors import LimitError
from hedgerow.metric.rows import Rows, distinct, offsets_of, stack
from hedgerow.parallel import map_blocks, share

LARGE_EDGE = 32
BLOCK_WORK = 10_000_000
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
    tasks = [(start, stop, width, *arrays) for start, stop in pairwise(cuts)]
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
    queue_offsets, queues, loads = _queues(offsets, members, degrees.astype(np.int32))
    place = _breadth_first(offsets, members, node_offsets, node_edges)
    # A radix sort, least digit first, whose digits are "in this large hyperedge or not".
    _move_to_front(offsets, members, large[::-1].copy(), place)
    visits = np.argsort(place)
    shared, work = _plan(offsets, node_offsets, node_edges, visits, loads, width, LARGE_EDGE)
    incidences = offsets, members, node_offsets, node_edges
    return Layout(*incidences, edge_columns, queue_offsets, queues, visits, shared), work


@kernel
def _queues(
    offsets: np.ndarray, members: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hyperedges by waiting place, and the tests that marking each one brings."""
    filled = np.flatnonzero(np.diff(offsets))
    rarest, lengths = np.empty((len(offsets), 2), np.int32), np.zeros(len(degrees) + 1, np.int32)
    for edge in filled:
        first = second = members[offsets[edge]]
        for at in range(offsets[edge] + 1, offsets[edge + 1]):
            node = members[at]
            if degrees[node] < degrees[first]:
                first, second = node, first
            elif second == first or degrees[node] < degrees[second]:
                second = node
        rarest[edge, 0], rarest[edge, 1] = first, second
        lengths[first + 1] += 1
    queue_offsets = np.cumsum(lengths).astype(np.int32)
    queues, free = np.empty((len(filled), 2), np.int32), queue_offsets.copy()
    loads = np.zeros(len(offsets) - 1, np.int64)
    for edge in filled:
        slot = free[rarest[edge, 0]]
        queues[slot, 0], queues[slot, 1] = edge, rarest[edge, 1]
        free[rarest[edge, 0]] += 1
        for at in range(offsets[edge], offsets[edge + 1]):
            loads[edge] += 1 + 4 * lengths[members[at] + 1]
    return queue_offsets, queues, loads


@kernel
def _breadth_first(
    offsets: np.ndarray, members: np.ndarray, node_offsets: np.ndarray, node_edges: np.ndarray
) -> np.ndarray:
    """A place for each node, such that successive visits find their data still in the cache."""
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


@kernel
def _move_to_front(
    offsets: np.ndarray, members: np.ndarray, edges: np.ndarray, place: np.ndarray
) -> None:
    front = 0
    for edge in edges:
        nodes = members[offsets[edge] : offsets[edge + 1]]
        front -= len(nodes)
        for rank, at in enumerate(np.argsort(place[nodes], kind="mergesort")):
            place[nodes[at]] = front + rank


@kernel
def _plan(
    offsets: np.ndarray,
    node_offsets: np.ndarray,
    node_edges: np.ndarray,
    visits: np.ndarray,
    loads: np.ndarray,
    width: int,
    large: int,
) -> tuple[np.ndarray, np.ndarray]:
    """What each visit shares with the one before, and an estimate of its work."""
    shared, work = np.zeros(len(visits) + 1, np.int32), np.empty(len(visits), np.int64)
    before = node_edges[:0]
    for visit, node in enumerate(visits):
        edges = node_edges[node_offsets[node] : node_offsets[node + 1]]
        same, kept, marks, tests = 0, 0, 0, 0
        while same < min(len(edges), len(before)) and edges[same] == before[same]:
            if offsets[edges[same] + 1] - offsets[edges[same]] < large:
                break
            kept += loads[edges[same]]
            same += 1
        for edge in edges[same:]:
            marks += offsets[edge + 1] - offsets[edge]
            tests += loads[edge]
        shared[visit], before = same, edges
        work[visit] = 50 + marks + min(tests, offsets[-1]) + 10 * min(width, kept + tests)
    return shared, work


def _count_block(start: int, stop: int, width: int, *arrays: np.ndarray) -> tuple[Rows, np.ndarray]:
    # A cluster may deliver any of the arrays read-only; each such mix would be compiled anew.
    # Unsigned, so that numba need not check each index for a sign.
    views = (array.view(np.uint32) if array.dtype == np.int32 else array for array in arrays)
    layout = Layout(*(np.broadcast_to(view, view.shape) for view in views))
    nodes = len(layout.visits)
    # NumPy's zeros, unlike numba's, cost nothing for the pages that a block never touches.
    marked, waiting = np.zeros(nodes, np.bool_), np.zeros(nodes, np.int64)
    offsets, columns, values = _count(
        layout, start, stop, np.zeros(width, np.int64), marked, waiting
    )
    return distinct(sparse.csr_array((values, columns, offsets), shape=(stop - start, width)))


@kernel
def _count(
    layout: Layout,
    start: int,
    stop: int,
    counts: np.ndarray,
    marked: np.ndarray,
    waiting: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    offsets, members, node_offsets, node_edges = layout[:4]
    edge_columns, queue_offsets, queues, visits, shared = layout[4:]
    # Stacks: marked nodes, columns of the hyperedges inside, nonzero columns, and moved
    # hyperedges as (hyperedge, next in the same list, node). Move 0 ends every list.
    nodes, inside = np.empty(len(marked) + 1, np.uint32), np.empty(len(offsets), np.uint32)
    present, moves = np.empty(len(counts), np.int32), np.empty((len(members) + 1, 3), np.int64)
    tests = np.empty(len(offsets), np.uint32)
    n_nodes, n_inside, n_present, n_moves = 0, 0, 0, 1
    levels = [(0, 0, 1)]  # The stack heights after so many shared hyperedges.
    row_offsets = np.zeros(stop - start + 1, np.int64)
    columns, values, filled = np.empty(1024, np.int32), np.empty(1024, np.int64), 0
    for visit in range(start, stop):
        edges = node_edges[node_offsets[visits[visit]] : node_offsets[visits[visit] + 1]]
        keep = shared[visit + 1] if visit + 1 < stop else 0
        done = len(levels) - 1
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
                levels.append((n_nodes, n_inside, n_moves))
            done = until

        while filled + n_present > len(columns):
            columns, values = np.concatenate((columns, columns)), np.concatenate((values, values))
        for column in present[:n_present]:
            columns[filled], values[filled] = column, counts[column]
            filled += 1
        row_offsets[visit - start + 1] = filled

        while len(levels) > keep + 1:
            levels.pop()
        for node in nodes[levels[-1][0] : n_nodes]:
            marked[node] = False
        for column in inside[levels[-1][1] : n_inside]:
            counts[column] -= 1
            n_present -= counts[column] == 0
        for move in range(n_moves - 1, levels[-1][2] - 1, -1):
            waiting[moves[move, 2]] = moves[move, 1]
        n_nodes, n_inside, n_moves = levels[-1]
    return row_offsets, columns[:filled], values[:filled]
