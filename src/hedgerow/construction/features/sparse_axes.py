"""The leading axes of sparse rows less their average, which is never subtracted cell by cell."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.construction.features.axes import subspace_iteration
from hedgerow.parallel import map_blocks, report_progress

BLOCK_VALUES = 2**20
SPARE = 8  # More axes than are wanted make those converge sooner.
ROUNDS = 4, 14  # The fewest and the most.
ROUND_VALUES = 2**25  # Between those, as many as go through this many values.


def row_blocks(matrix: sparse.csr_array) -> list[sparse.csr_array]:
    """Runs of rows, which share the matrix's memory and do not depend on the number of threads."""
    size = max(BLOCK_VALUES, 16 * min(matrix.shape[1], 2**18))
    cuts = np.searchsorted(matrix.indptr, np.arange(size, matrix.nnz, size))
    blocks = []
    for start, stop in pairwise([0, *cuts.tolist(), matrix.shape[0]]):
        block = sparse.csr_array((stop - start, matrix.shape[1]), dtype=matrix.dtype)
        span = slice(matrix.indptr[start], matrix.indptr[stop])
        block.data, block.indices = matrix.data[span], matrix.indices[span]
        block.indptr = matrix.indptr[start : stop + 1] - matrix.indptr[start]
        blocks.append(block)
    return blocks


def over_blocks(function: Callable[[sparse.csr_array], Any], matrix: sparse.csr_array) -> list[Any]:
    """The function's result on each run of rows."""
    return list(map_blocks(function, [(block,) for block in row_blocks(matrix)]))


def column_sums(term: Callable[[np.ndarray], np.ndarray], matrix: sparse.csr_array) -> np.ndarray:
    """The sum of `term(value)` down each column."""
    width = matrix.shape[1]
    return sum(
        over_blocks(lambda x: np.bincount(x.indices, term(x.data), width), matrix), np.zeros(width)
    )


def by_row(operation: np.ufunc, data: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each stored value, the sum or greatest of its row; 1 in place of 0."""
    sizes = np.diff(offsets)
    found = operation.reduceat(data, offsets[:-1][sizes > 0]) if len(data) else data
    return np.repeat(np.where(found > 0, found, 1), sizes[sizes > 0])


class Residuals(NamedTuple):
    """The matrix `rows - outer(multiples, average)`, whose rows have length 1."""

    rows: sparse.csr_array
    multiples: np.ndarray
    average: np.ndarray

    @classmethod
    def of(cls, rows: sparse.csr_array, totals: np.ndarray) -> "Residuals":
        """From rows of length 1, which are changed, each `totals` times the size of the average."""
        average = column_sums(np.positive, rows) / totals.sum()
        squares = (
            1 - 2 * totals * (rows @ average.astype(np.float32)) + totals**2 * (average @ average)
        )
        scales = squares.clip(1e-4) ** -0.5
        rows.data *= np.repeat(scales.astype(np.float32), np.diff(rows.indptr))
        return cls(rows, (totals * scales).astype(np.float32), average.astype(np.float32))

    def noise_edge(self) -> float:
        """The most variance that an axis would have if the columns were independent: the edge of
        the Marchenko-Pastur law for their variances (Dobriban and Owen, 2019)."""
        (rows, multiples, average), count = self, self.rows.shape[0]
        variances = column_sums(np.square, rows)
        variances += average * (average * float(multiples @ multiples) - 2 * (multiples @ rows))
        variances = (variances / count).clip(1e-20)
        tried = variances.max() * (1 + np.geomspace(1e-3, 1e3, 60))
        return float(min(z * (1 + (variances / (z - variances)).sum() / count) for z in tried))


def leading_axes(residuals: Residuals, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` axes as columns, and the variance along each, by subspace iteration."""
    (rows, multiples, average), blocks = residuals, row_blocks(residuals.rows)
    ends = np.cumsum([block.shape[0] for block in blocks])
    tasks = list(zip(blocks, np.split(multiples, ends[:-1]), strict=True))
    shape = (len(average), min(count + SPARE, *rows.shape))
    rounds = int(np.clip(ROUND_VALUES // rows.nnz, *ROUNDS))
    done = iter(range(1, rounds + 1))

    def scatter(basis: np.ndarray) -> np.ndarray:
        shift = average @ basis

        def product(block: sparse.csr_array, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            embedding = block @ basis - np.outer(own, shift)
            return block.T @ embedding, own @ embedding

        image, back = np.zeros_like(basis), np.zeros(basis.shape[1], np.float32)
        for part, own in map_blocks(product, tasks):
            image += part
            back += own
        image -= np.outer(average, back)
        report_progress("Finding the leading axes", next(done), rounds)
        return image

    axes, squares = subspace_iteration(scatter, shape, rounds)
    return axes[:, :count], squares[:count] / len(multiples)
