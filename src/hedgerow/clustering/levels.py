"""The few cuts of a tree that are worth offering beside the chosen one."""

import numpy as np

from hedgerow.core.tree import ClusterTree

APART = 1.4  # Two levels' counts differ by at least this factor.
MOST_LEVELS = 5


def level_counts(tree: ClusterTree, chosen: int, wanted: list[int]) -> list[int]:
    """The chosen count, those `wanted`, and up to two coarser ones before a drop in the heights."""
    lowest = np.minimum.accumulate(tree.heights).clip(1e-12)
    highest_to_come = np.maximum.accumulate(tree.heights[::-1])[::-1].clip(1e-12)
    counts = {chosen, *(count for count in wanted if count > 1)}
    for _ in range(min(2, MOST_LEVELS - len(counts))):
        options = [x for x in range(2, chosen) if all(max(x / y, y / x) >= APART for y in counts)]
        if options:
            counts.add(max(options, key=lambda x: lowest[x - 1] / highest_to_come[x]))
    return sorted(counts)
