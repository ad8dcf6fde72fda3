"""Sparse rows of exact counts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.core.distinct import first_equal


class Rows(NamedTuple):
    """CSR arrays with sorted columns and no zeros. Values are int64, or Python integers."""

    offsets: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def take(self, rows: np.ndarray) -> "Rows":
        """The chosen rows, in the order given."""
        offsets, entries = gather(self.offsets, rows)
        return Rows(offsets, self.columns[entries], self.values[entries])

    def dense(self, width: int) -> np.ndarray:
        """The rows with their zeros."""
        matrix = np.zeros((len(self.offsets) - 1, width), self.values.dtype)
        matrix[np.repeat(np.arange(len(matrix)), np.diff(self.offsets)), self.columns] = self.values
        return matrix

    def totals(self) -> np.ndarray:
        """The sum of each row."""
        totals = np.zeros(len(self.offsets) - 1, self.values.dtype)
        filled = np.flatnonzero(np.diff(self.offsets))
        totals[filled] = np.add.reduceat(self.values, self.offsets[filled])
        return totals


def gather(offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of some rows of a CSR structure, and where their entries were."""
    lengths = offsets[rows + 1] - offsets[rows]
    taken = offsets_of(lengths)
    entries = np.repeat(offsets[rows] - taken[:-1], lengths)
    entries += np.arange(taken[-1])
    return taken, entries


def offsets_of(lengths: Any) -> np.ndarray:
    """CSR offsets for rows of these lengths."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def stack(blocks: Sequence[Rows]) -> Rows:
    """The rows of several blocks, one after another."""
    lengths = np.concatenate([np.diff(block.offsets) for block in blocks])
    columns = np.concatenate([block.columns for block in blocks])
    return Rows(offsets_of(lengths), columns, np.concatenate([block.values for block in blocks]))


def distinct(matrix: sparse.csr_array | Rows) -> tuple[Rows, np.ndarray]:
    """The distinct rows of int64 counts, and which of them each row is."""
    if not isinstance(matrix, Rows):
        matrix.sum_duplicates()
        offsets, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
        matrix = Rows(offsets, columns, matrix.data.astype(np.int64, copy=False))
    words = np.column_stack([matrix.columns, matrix.values]).ravel()
    first = first_equal(2 * matrix.offsets, words)
    is_first = first == np.arange(len(first))
    kind = (np.cumsum(is_first) - 1)[first]
    return (matrix if is_first.all() else matrix.take(np.flatnonzero(is_first))), kind
