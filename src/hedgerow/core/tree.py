"""Nested clusters as plain arrays."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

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

    def above(self, lower: "ClusterTree", count: int) -> "ClusterTree":
        """This tree down to `count` clusters, and then another whose cut at `count` is the same."""
        names = np.arange(len(lower) + 1)
        names[lower.cut(count)], names[-1] = self.cut(count), -1
        parents = np.append(self.parents[:count], names[lower.parents[count:]])
        heights = np.append(self.heights[:count], lower.heights[count:])
        return ClusterTree(parents, heights, names[lower.leaf_of])

    def halved(self, embedding: np.ndarray, weights: np.ndarray, count: int) -> "ClusterTree":
        """The same tree grown to `count` leaves, each time by halving the one of most scatter."""
        if count <= len(self):
            return self
        leaf_of, parents, pending = self.leaf_of.copy(), self.parents.tolist(), list[Any]()

        def offer(leaf: int, rows: np.ndarray) -> None:
            if len(rows) > 1:
                offsets = embedding[rows] - np.average(embedding[rows], 0, weights[rows])
                scatters = weights[rows] @ offsets**2
                along = offsets[:, scatters.argmax()]
                cut = np.clip(np.count_nonzero(along <= 0), 1, len(rows) - 1)
                heapq.heappush(
                    pending,
                    (-scatters.sum(), leaf, np.split(rows[along.argsort(kind="stable")], [cut])),
                )

        for leaf in range(len(self)):
            offer(leaf, np.flatnonzero(leaf_of == leaf))
        while pending and len(parents) < count:
            _, leaf, (stays, goes) = heapq.heappop(pending)
            leaf_of[goes] = len(parents)
            offer(leaf, stays)
            offer(len(parents), goes)
            parents.append(leaf)
        heights = np.pad(self.heights, (0, len(parents) - len(self)))
        return ClusterTree(np.array(parents), heights, leaf_of)


def roots(parents: np.ndarray) -> np.ndarray:
    """Where each chain of parents ends."""
    while ((onward := parents[parents]) != parents).any():
        parents = onward
    return parents


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same partition, with no number unused."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]
