"""Every column, counted and summed up for each cluster."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.core.once import once
from hedgerow.description.columns import BINS, Columns
from hedgerow.parallel import map_blocks

QUANTILES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])


@dataclass(frozen=True, eq=False)
class Comparison:
    """Rows in no cluster, whose label is -1, count nowhere."""

    columns: Columns
    labels: np.ndarray

    @once
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels[self.labels >= 0])

    @once
    def quantiles(self) -> np.ndarray:
        """Of shape (5, clusters, numbers), at `QUANTILES`; NaN where nothing is known."""
        keys = self.labels.astype(np.min_scalar_type(-len(self.sizes) - 1))
        starts = len(keys) - self.sizes.sum() + np.cumsum(self.sizes) - self.sizes
        order, known = self.columns.order, self.histograms.sum(axis=2).T

        def of_block(part: slice) -> np.ndarray:
            by_cluster = np.argsort(keys[order[part]], axis=1, kind="stable")
            each = np.arange(len(by_cluster))[:, None, None]
            low, high = (
                self.columns.numbers[part][
                    each, order[part][each, by_cluster[each, x + starts[:, None]]]
                ]
                for x in _places(known[part])
            )
            return (low / 2 + high / 2).T

        return np.concatenate(list(map_blocks(of_block, self.columns.blocks())), axis=2)

    @once
    def histograms(self) -> np.ndarray:
        """Of shape (clusters, numbers, BINS)."""
        count, starts = len(self.sizes) + 1, (self.labels + 1) * (BINS + 1)
        every = self.columns.bins

        def of_block(part: slice) -> np.ndarray:
            bins = every[part]
            cells = bins + starts + np.arange(len(bins))[:, None] * count * (BINS + 1)
            counts = np.bincount(cells.ravel(), minlength=len(bins) * count * (BINS + 1))
            return counts.reshape(len(bins), count, BINS + 1)[:, 1:, :BINS].astype(np.int32)

        return np.concatenate(list(map_blocks(of_block, self.columns.blocks()))).swapaxes(0, 1)

    @once
    def histogram(self) -> np.ndarray:
        """Of all clusters together."""
        return self.histograms.sum(axis=0)

    @once
    def counts(self) -> sparse.csr_array:
        """How many rows of each cluster have each flag."""
        placed = np.flatnonzero(self.labels >= 0)
        cells = (np.ones(len(placed)), (placed, self.labels[placed]))
        clusters = sparse.csr_array(cells, (len(self.labels), len(self.sizes)))
        return (self.columns.flags.held.T @ clusters).T.tocsr()

    @once
    def totals(self) -> np.ndarray:
        return self.counts.sum(axis=0)

    def _counts(self, cluster: int) -> np.ndarray:
        counts, span = np.zeros(len(self.totals)), slice(*self.counts.indptr[cluster : cluster + 2])
        counts[self.counts.indices[span]] = self.counts.data[span]
        return counts

    def shares(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        """The share of the rows with each flag, where it is known: in a cluster, and outside."""
        counts, size = self._counts(cluster), self.sizes[cluster]
        return self._of(counts, size), self._of(self.totals - counts, self.sizes.sum() - size)

    def overall_shares(self) -> np.ndarray:
        return self._of(self.totals, self.sizes.sum())

    def _of(self, counts: np.ndarray, size: int) -> np.ndarray:
        known = self._unless_gaps(counts, size)
        return counts / np.where(known > 0, known, np.nan)

    def _unless_gaps(self, counts: np.ndarray, size: int) -> np.ndarray:
        return size - np.append(counts, 0)[self.columns.flags.gap_of]

    def known(self, cluster: int, rival: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """In how many rows each number and then each flag is known: a cluster's, and a rival's or
        all the others'."""
        flags = self._unless_gaps(self._counts(cluster), self.sizes[cluster])
        own = np.append(self.histograms[cluster].sum(axis=1), flags)
        return own, self._all_known - own if rival is None else self.known(rival)[0]

    @once
    def _all_known(self) -> np.ndarray:
        return np.append(
            self.histogram.sum(axis=1), self._unless_gaps(self.totals, self.sizes.sum())
        )

    @once
    def _by_flag(self) -> sparse.csc_array:
        return self.counts.tocsc()

    def flag_shares(self, flag: int) -> np.ndarray:
        """The share of each cluster's rows that have a flag."""
        counts, gaps = np.zeros((2, len(self.sizes)))
        for found, at in ((counts, flag), (gaps, self.columns.flags.gap_of[flag])):
            span = slice(*self._by_flag.indptr[at : at + 2]) if at >= 0 else slice(0)
            found[self._by_flag.indices[span]] = self._by_flag.data[span]
        return counts / np.where(gaps < self.sizes, self.sizes - gaps, np.nan)

    def leads(self, cluster: int) -> np.ndarray:
        """For each number, `lead` over the other clusters."""
        return lead(self.histograms[cluster], self.histogram - self.histograms[cluster])


def lead(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """From histograms: the chance that one's value is above the other's, less that it is below."""
    total, upto = other.sum(axis=-1), np.cumsum(other, axis=-1, dtype=float)
    wins = (own * (2 * upto - other - total[..., None])).sum(axis=-1)
    return wins / np.maximum(own.sum(axis=-1, dtype=float) * total, 1)


def quantiles(ordered: np.ndarray) -> np.ndarray:
    """`QUANTILES` of sorted values: the usual median, and for the rest one of the values."""
    low, high = _places(np.array(len(ordered)))
    return ordered[low] / 2 + ordered[high] / 2


def _places(counts: np.ndarray) -> list[np.ndarray]:
    places = (counts[..., None].clip(1) - 1) * QUANTILES
    return [
        np.where(QUANTILES == 0.5, x(places), places.round()).astype(int)
        for x in (np.floor, np.ceil)
    ]
