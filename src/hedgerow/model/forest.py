"""Decision trees as plain arrays, and the columns that trees and regressions learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hedgerow.construction.features.encoding import Encoder
from hedgerow.core.jit import flat_kernel

LEAF = -1


def tree_columns(encoder: Encoder, raw: np.ndarray) -> np.ndarray:
    """Each column with its tails drawn in, then a 0/1 column for each common category.

    Cuts fall at random between a node's extremes, so a long tail would take most of them. A
    missing number is the median.
    """
    numbers = np.arcsinh(2 * encoder.spans_out(raw / 2)[:, ~encoder.categorical])
    flags = raw[:, encoder.slots[:, 0]] == encoder.slots[:, 1]
    return np.hstack([np.nan_to_num(numbers), flags], dtype=np.float32)


def linear_columns(encoder: Encoder, raw: np.ndarray) -> np.ndarray:
    """The numeric columns unbent, for amounts that are proportional to them."""
    spans = encoder.spans_out((raw / 2).clip(*encoder.fences))
    return 3 * np.nan_to_num(spans[:, ~encoder.categorical])  # A span is about three deviations.


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all the trees, each after its parent.

    Attributes:
        roots: The first node of each tree.
        columns, cuts: What each node asks of a row. A leaf's column is `LEAF`.
        children: Shape (nodes, 2): for a value up to the cut, and for one above it.
        sizes: How many labels each node holds; none, unless it is a leaf.
        codes, shares: Those labels, node after node, and their shares.
    """

    roots: np.ndarray
    columns: np.ndarray
    cuts: np.ndarray
    children: np.ndarray
    sizes: np.ndarray
    codes: np.ndarray
    shares: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Forest"]) -> "Forest":
        """One forest of the trees of several."""
        starts = np.cumsum([0, *(len(part.columns) for part in parts[:-1])], dtype=np.int32)
        moved = list(zip(parts, starts, strict=True))
        return cls(
            roots=np.concatenate([part.roots + start for part, start in moved]),
            children=np.concatenate([part.children + start for part, start in moved]),
            **{
                name: np.concatenate([getattr(part, name) for part in parts])
                for name in ("columns", "cuts", "sizes", "codes", "shares")
            },
        )

    def __call__(self, rows: np.ndarray, n_labels: int) -> np.ndarray:
        """For each row of `tree_columns`, the mean of the label shares in its leaves."""
        totals, ends = np.zeros((len(rows), n_labels)), np.cumsum(self.sizes, dtype=np.int64)
        nodes = self.roots, self.columns, self.cuts, self.children
        leaves = self.sizes, ends, self.codes, self.shares
        _descend(np.require(rows, np.float32, ["C", "W"]), *nodes, *leaves, totals)
        return totals / len(self.roots)

    def check(self, width: int, n_labels: int) -> None:
        """Raise ValueError unless every descent ends, and stays within the arrays."""
        count, indices = len(self.columns), (self.roots, self.columns, self.sizes, self.codes)
        if (
            any(x.dtype != np.int32 for x in (*indices, self.children))
            or any(x.dtype != np.float32 for x in (self.cuts, self.shares))
            or any(x.ndim != 1 or not len(x) for x in indices)
            or not self.cuts.shape == self.sizes.shape == (count,)
            or self.children.shape != (count, 2)
            or not self.codes.shape == self.shares.shape == (self.sizes.sum(dtype=np.int64),)
        ):
            raise ValueError
        parents = np.flatnonzero(self.columns != LEAF)
        bounds = [
            (self.roots, 0, count),
            (self.columns, LEAF, width),
            (self.children[parents], parents[:, None] + 1, count),
            (self.sizes, 0, n_labels + 1),
            (self.codes, 0, n_labels),
            (self.shares, 0, 2),
        ]
        if not all(((low <= x) & (x < end)).all() for x, low, end in bounds):
            raise ValueError


@flat_kernel
def _descend(
    rows: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
    children: np.ndarray,
    sizes: np.ndarray,
    ends: np.ndarray,
    codes: np.ndarray,
    shares: np.ndarray,
    totals: np.ndarray,
) -> None:
    for root in roots:  # Tree by tree, so that each stays in the cache.
        for row in range(len(rows)):
            node = root
            while columns[node] != LEAF:
                node = children[node, int(rows[row, columns[node]] > cuts[node])]
            for at in range(ends[node] - sizes[node], ends[node]):
                totals[row, codes[at]] += shares[at]
