"""Heaps of identical rows, far from the rest. Density counts each distinct row once, and so would
take a thousand dormant customers for one stray."""

import numpy as np

from hedgerow.clustering.table.peaks import LINKS

LEAST_ROWS = 12
COPIES = 3  # Of each of a heap's distinct rows, on average.
APART = 2.5  # Times the heap's own width, and the reach of the neighbours of the row nearest to it.


def far_heaps(near: np.ndarray, squares: np.ndarray, counts: np.ndarray) -> list[np.ndarray]:
    """The few points of each heap, from every point's nearest others."""
    copies = counts / np.median(counts)  # A table that is listed many times has no heaps for that.
    heavy = np.flatnonzero(copies >= COPIES)
    reach = squares[:, :LINKS][:, -1].copy()
    reach[heavy] = np.minimum(reach[heavy], np.median(reach))
    # Each heavy point is tried alone, then with its nearest, its two nearest, and so on.
    outside, gaps = near[heavy, : 2 * LINKS], squares[heavy, : 2 * LINKS]
    members = np.column_stack([heavy, outside[:, :-1]])
    widths = np.column_stack([np.zeros(len(heavy)), gaps[:, :-1]])
    rows, sizes = copies[members].cumsum(axis=1), np.arange(1, members.shape[1] + 1)
    found = gaps > APART**2 * np.maximum(widths, reach[outside])
    found &= rows >= np.maximum(LEAST_ROWS, COPIES * sizes)
    heaps, taken = [], np.zeros(len(counts), bool)
    for last, at in np.argwhere(found.T):
        if not taken[heap := members[at, : last + 1]].any():
            taken[heap] = True
            heaps.append(heap)
    return heaps
