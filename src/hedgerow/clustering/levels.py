"""The few cuts of a tree that are worth offering beside the chosen one."""

import numpy as np

from hedgerow.core.tree import ClusterTree

APART = 1.4  # Two levels' counts differ by at least this factor.
REACH = 3  # A finer level has at most so many times the chosen count.


def level_counts(tree: ClusterTree, chosen: int, wanted: list[int], most: int) -> list[int]:
    """The chosen count, those `wanted`, and others before a drop in the heights: up to five."""
    heights = np.append(np.minimum.accumulate(tree.heights), 0).clip(1e-12)
    drops = np.append(0, np.nan_to_num(heights[:-1] / heights[1:], posinf=0))  # By count.
    counts = {chosen, *(count for count in wanted if count > 1)}

    def add(low: float, high: float) -> None:
        span = range(max(2, int(np.ceil(low))), min(int(high), most, len(tree) - 1) + 1)
        options = [x for x in span if all(max(x / y, y / x) >= APART for y in counts)]
        if options and len(counts) < 5:
            counts.add(int(max(options, key=drops.__getitem__)))

    add(2, chosen)
    add(chosen, REACH * chosen)
    add(2, chosen)
    return sorted(counts)
