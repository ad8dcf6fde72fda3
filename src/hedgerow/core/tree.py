"""Nested clusters as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Merge = tuple[int, int, float]  # The part that stays, the part that it takes in, and the height.


@dataclass(frozen=True, eq=False)
class ClusterTree:
    """Leaves in the order in which they split off, so that the first k are the cut into k.

    Attributes:
        parents: For each leaf, the earlier one that it splits from; 0 for the first.
        heights: How strongly each leaf stands apart from its parent.
        leaf_of: The leaf of each node; -1 for a node in none.
    """

    parents: np.ndarray
    heights: np.ndarray
    leaf_of: np.ndarray

    @classmethod
    def of(cls, part_of: np.ndarray, merges: Sequence[Merge]) -> "ClusterTree":
        """From parts 0, 1, ... and the merges that make one of them all, first to last."""
        stays, goes, heights = np.array([(0, 0, np.inf), *merges[::-1]]).T
        leaves = np.zeros(len(merges) + 2, np.int64)
        leaves[goes[1:].astype(int)], leaves[-1] = np.arange(1, len(goes)), -1
        parents = np.append(0, leaves[stays[1:].astype(int)])
        return cls(parents, heights, leaves[part_of])

    def __len__(self) -> int:
        return len(self.parents)

    def cut(self, count: int) -> np.ndarray:
        """Each node's cluster among `count`, or among all the leaves if they are fewer."""
        own = np.arange(len(self))
        return np.append(roots(np.where(own < count, own, self.parents)), -1)[self.leaf_of]


def roots(parents: np.ndarray) -> np.ndarray:
    """Where each chain of parents ends."""
    while ((onward := parents[parents]) != parents).any():
        parents = onward
    return parents


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same partition, with no number unused."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
