"""Profiles made comparable: sizes binned, and counts transformed.

Raw counts mostly measure how busy a node is, and on real data hardly two nodes have the same.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from hedgerow.core.checks import check_choice
from hedgerow.errors import InputError, LimitError
from hedgerow.metric.profile import Profiles

SizeBins = Sequence[int] | str

TRANSFORMS = ("balanced", "share", "log", "raw")
MAX_COUNT = 10**150  # Its square is still a float.


@dataclass(frozen=True, eq=False)
class Binned:
    """Each class's counts by size bin and property, as floats.

    Attributes:
        counts: Shape (classes, columns).
        names: Each column in words, such as "size 3-4 [thai]".
    """

    counts: sparse.csr_array
    names: list[str]

    @property
    def totals(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    def shares(self) -> sparse.csr_array:
        """Each count as a part of its profile's total."""
        shares = self.counts.copy()
        shares.data /= np.repeat(self.totals, np.diff(shares.indptr))
        return shares

    def transformed(self, transform: str, weights: np.ndarray) -> sparse.csr_array:
        """The rows to compare. "balanced" is the shares with a last column for the log total."""
        check_choice("transform", transform, TRANSFORMS)
        if transform in ("raw", "log"):
            return self.counts if transform == "raw" else self.counts.log1p()
        shares = self.shares()
        if transform == "share":
            return shares
        volume = sparse.csr_array(np.log1p(self.totals)[:, None])
        # What a node takes part in and how much then vary equally over the nodes.
        mix, amount = scatter(shares, weights), scatter(volume, weights)
        scale = np.sqrt(mix / amount) if min(mix, amount) > 1e-9 else 1.0
        return sparse.hstack([shares, scale * volume], format="csr")


def binned(P: Profiles, size_bins: SizeBins = "doubling") -> Binned:
    """Merge the columns of like sizes.

    Args:
        size_bins: "doubling" for 1, 2, 3-4, 5-8 and so on; "exact"; or the bins' upper ends.
    """
    if P.rows.values.max(initial=0) > MAX_COUNT:
        raise LimitError("counts past 1e150 have exact classes, but no roles or similarity")
    sizes = sorted({size for size, _ in P.features})
    ends = _bin_ends(size_bins, sizes)
    bins: dict[int, list[int]] = {}
    for size in sizes:
        bins.setdefault(bisect_left(ends, size), []).append(size)
    columns: dict[tuple[int, Hashable], int] = {}
    keys = ((bisect_left(ends, size), value) for size, value in P.features)
    column_of = np.array([columns.setdefault(key, len(columns)) for key in keys], np.int64)
    counts = sparse.csr_array(
        (P.rows.values.astype(float), column_of[P.rows.columns], P.rows.offsets.copy()),
        shape=(P.n_classes, len(columns)),
    )
    counts.sum_duplicates()
    return Binned(counts, [_name(bins[at], value) for at, value in columns])


def scatter(rows: sparse.csr_array, weights: np.ndarray) -> float:
    """The weighted sum of squared distances from the rows to their mean."""
    sums = rows.T @ weights
    return float((rows.power(2).T @ weights).sum() - (sums**2).sum() / weights.sum())


def amount_in_words(count: float) -> str:
    """A count for a sentence: whole while it is readable, else to three digits."""
    return f"{count:,.0f}" if count < 1e12 else f"{count:.3g}"


def _bin_ends(size_bins: SizeBins, sizes: list[int]) -> list[int]:
    if not isinstance(size_bins, str):
        ends = list(size_bins)
        if all(low < high for low, high in pairwise([0, *ends])):
            return ends
    elif size_bins in ("doubling", "exact"):
        return sizes if size_bins == "exact" else [2**power for power in range(32)]
    raise InputError(
        f"size_bins must be 'doubling', 'exact' or increasing positive sizes, not {size_bins!r}"
    )


def _name(sizes: list[int], value: Hashable) -> str:
    span = f"size {sizes[0]}" if len(sizes) == 1 else f"size {sizes[0]}-{sizes[-1]}"
    return span if value is None else f"{span} [{value}]"
