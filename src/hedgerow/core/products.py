"""A sparse matrix times a few dense columns: the step of every walk, filter and power method.

SciPy's product runs on one thread, and adds each term to memory. Here a row's sums stay in
registers, and the rows are shared among threads. The terms are added in the same order.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from scipy import sparse

from hedgerow.core.jit import flat_kernel
from hedgerow.core.vectors import I64, item, load, opened, row_of, splat, store
from hedgerow.parallel import map_blocks, thread_count

WORK_PER_THREAD = 2**22  # Entries times columns. Less is done before a thread has started.
ROW_COST = 4  # To start a row costs about as much as so many entries.
LANES = 32, 16, 8, 4, 2, 1  # The columns are taken in runs of these lengths.


class Factored(NamedTuple):
    """The matrix `left @ right + direct`, whose product would have too many entries to hold."""

    left: sparse.csr_array
    right: sparse.csr_array
    direct: sparse.csr_array

    @classmethod
    def of(cls, left: Any, right: Any, direct: Any) -> "Factored":
        """In single precision, and with those terms multiplied out that are then less work."""
        left, right = left.tocsc(), right.tocsr()
        into, out_of = np.diff(left.indptr).astype(int), np.diff(right.indptr)
        few = into * out_of <= into + out_of + ROW_COST
        parts = left[:, ~few], right[~few], direct + left[:, few] @ right[few]
        return cls(*(sparse.csr_array(part, dtype=np.float32) for part in parts))

    def transposed(self) -> "Factored":
        return Factored(self.right.T.tocsr(), self.left.T.tocsr(), self.direct.T.tocsr())

    def times(self, vectors: np.ndarray) -> np.ndarray:
        return add_product(product(self.direct, vectors), self.left, product(self.right, vectors))


def product(matrix: sparse.csr_array, vectors: np.ndarray) -> np.ndarray:
    """`matrix @ vectors`, in the matrix's precision."""
    out = np.zeros((matrix.shape[0], vectors.shape[1]), matrix.dtype)
    return add_product(out, matrix, vectors)


def add_product(
    out: np.ndarray, matrix: sparse.csr_array, vectors: np.ndarray, factor: float = 1.0
) -> np.ndarray:
    """Add `factor * matrix @ vectors` to `out`, which is returned."""
    if matrix.format != "csr" or matrix.shape != (len(out), len(vectors)):
        raise ValueError("the matrix must be in rows, and fit both arrays")
    if out.shape[1] != vectors.shape[1] or out.dtype != matrix.dtype:
        raise ValueError("the result is of another width or precision")
    vectors = np.require(vectors, matrix.dtype, ["C", "W"])
    arrays = out, matrix.indptr, matrix.indices, matrix.data, vectors, out.dtype.type(factor)
    parts = min(thread_count(), 1 + matrix.nnz * vectors.shape[1] // WORK_PER_THREAD)
    cuts = np.searchsorted(matrix.indptr, np.arange(1, parts) * (matrix.nnz // parts)).tolist()
    list(map_blocks(_add_rows, [(*arrays, *rows) for rows in pairwise([0, *cuts, len(out)])]))
    return out


@flat_kernel
def _add_rows(
    out: np.ndarray,
    offsets: np.ndarray,
    indices: np.ndarray,
    entries: np.ndarray,
    vectors: np.ndarray,
    factor: float,
    start: int,
    stop: int,
) -> None:
    for row in range(start, stop):
        _add_row(out, row, offsets[row], offsets[row + 1], indices, entries, vectors, factor)


@intrinsic
def _add_row(
    _: Any,
    out: Any,
    row: Any,
    first: Any,
    end: Any,
    indices: Any,
    entries: Any,
    vectors: Any,
    factor: Any,
) -> Any:
    """`out[row] += factor * entries[first:end] @ vectors[indices[first:end]]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, at, start, stop, others, weights, dense, scale = opened(
            context, builder, signature, arguments
        )
        width, target = builder.extract_value(dense.shape, 1), row_of(builder, sums, at)

        def add_run(column: Any, count: int) -> None:
            lanes = ir.VectorType(scale.type, count)
            total = cgutils.alloca_once_value(builder, lanes(None))
            with cgutils.for_range_slice(builder, start, stop, I64(1)) as (entry, _):
                other = builder.sext(item(builder, others.data, entry), I64)
                values = load(builder, row_of(builder, dense, other), column, lanes)
                weight = splat(builder, item(builder, weights.data, entry), count)
                builder.store(
                    builder.fadd(builder.load(total), builder.fmul(weight, values)), total
                )
            added = builder.fmul(splat(builder, scale, count), builder.load(total))
            store(
                builder, builder.fadd(added, load(builder, target, column, lanes)), target, column
            )

        done = I64(0)
        for count in LANES:
            until = builder.and_(width, I64(-count))
            with cgutils.for_range_slice(builder, done, until, I64(count)) as (column, _):
                add_run(column, count)
            done = until

    whole = types.int64
    return types.void(out, whole, whole, whole, indices, entries, vectors, factor), emit
