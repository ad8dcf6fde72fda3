"""A place in the plane for every node, so that nodes that share hyperedges lie close.

This is UMAP's objective (McInnes, Healy and Melville, 2018), sampled straight from the hypergraph:
a node is drawn toward a random companion, and pushed from a few random strangers.
"""

import numpy as np

from hedgerow.core.distinct import mix
from hedgerow.core.jit import kernel
from hedgerow.core.sites import Sites
from hedgerow.parallel import report_progress

STEPS = 8_000_000
STEPS_PER_CALL = 500_000
STRANGERS = 4


def layout(sites: Sites, groups: np.ndarray | None = None, seed: int = 0) -> np.ndarray:
    """Coordinates in [0, 1], of shape (nodes, 2); NaN for a node without companions.

    `groups` only says where nodes start: those of one group together.
    """
    incidence, _, counts, of_node = sites
    incidence = incidence[np.diff(incidence.indptr) > 1]
    by_node = incidence.T.tocsr()
    linked = np.flatnonzero(np.diff(by_node.indptr))
    places = np.full((len(counts) + 1, 2), np.nan)  # The last is for blank rows.
    if not len(linked):
        return places[of_node]
    starts = np.zeros(len(places), int)
    starts[of_node] = 0 if groups is None else groups
    starts = np.where(starts < 0, starts.max() + 1, starts)[linked]
    # A sunflower's spiral spreads any number of groups evenly.
    spiral = np.sqrt(starts + 0.5) * np.exp(2.39996j * starts) * 8 / np.sqrt(starts.max() + 1)
    random = np.random.default_rng(seed)
    places[linked] = np.column_stack([spiral.real, spiral.imag]) + random.normal(
        size=(len(linked), 2)
    )
    steps = int(np.clip(STEPS, 30 * len(linked), 2000 * len(linked)))
    arrays = (incidence.indptr, incidence.indices, by_node.indptr, by_node.indices, linked)
    for start in range(0, steps, STEPS_PER_CALL):
        stop = min(steps, start + STEPS_PER_CALL)
        _relax(*arrays, places, start, stop, steps, np.uint64(random.integers(2**63)))
        report_progress("Drawing the map", stop, steps)
    # Small components drift far away; draw them at the edge, so that the rest fills the frame.
    offsets = places - np.median(places[linked], axis=0)
    radii = np.hypot(*offsets.T)
    edge = 1.15 * np.quantile(radii[linked], 0.95)
    offsets *= (edge / np.maximum(radii, edge))[:, None]
    low, high = offsets[linked].min(axis=0), offsets[linked].max(axis=0)
    return (0.5 + (offsets - (low + high) / 2) / (high - low).max())[of_node]


@kernel
def _relax(
    edge_offsets: np.ndarray,
    members: np.ndarray,
    node_offsets: np.ndarray,
    edges: np.ndarray,
    linked: np.ndarray,
    places: np.ndarray,
    start: int,
    stop: int,
    steps: int,
    state: np.uint64,
) -> None:
    for step in range(start, stop):
        node, rate = linked[step % len(linked)], 1 - step / steps
        for draw in range(1 + STRANGERS):
            state = mix(state)
            if draw:
                other = linked[_below(state, len(linked))]
            else:
                first = node_offsets[node]
                edge = edges[first + _below(state, node_offsets[node + 1] - first)]
                first = edge_offsets[edge]
                other = members[first + _below(mix(~state), edge_offsets[edge + 1] - first)]
            x, y = places[node, 0] - places[other, 0], places[node, 1] - places[other, 1]
            square = x * x + y * y
            force = rate * (2 / (0.1 + square) if draw else -2) / (1 + square)
            places[node, 0] += force * x
            places[node, 1] += force * y
            if not draw:
                places[other, 0] -= force * x / 2
                places[other, 1] -= force * y / 2


@kernel
def _below(word: np.uint64, limit: int) -> int:
    return np.int64(((word >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))  # type: ignore[return-value]
