"""Rows of counts as 64 bytes each, whose L1 distance is never more than the rows' own.

Adding columns together can only shorten a distance, and so can folding a sum back and forth
between 0 and 255. Comparing two sketches is one vector operation, which rules most pairs out:
without it, or with a plain loop, a spanning tree of real profiles takes over twice as long.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hedgerow.core.vectors import I32, I64, aligned, call, load, opened, row_of
from hedgerow.metric.rows import Rows

BYTES = 64


def sketches_of(rows: Rows) -> np.ndarray | None:
    """None unless the counts are int64."""
    if rows.values.dtype != np.int64:
        return None
    sizes = np.diff(rows.offsets)
    sketches = aligned((len(sizes), BYTES), np.uint8)
    cells = np.repeat(np.arange(len(sizes)) * BYTES, sizes) + rows.columns % BYTES
    sums = np.bincount(cells, rows.values % 510, sketches.size).astype(np.int64)
    sketches[:] = abs(sums % 510 - 255).reshape(sketches.shape)
    return sketches


@intrinsic
def least_distance(_: Any, sketches: Any, row: Any, others: Any, other: Any) -> Any:
    """The L1 distance between `sketches[row]` and `others[other]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = opened(context, builder, signature, arguments)
        narrow, wide = (ir.VectorType(x, BYTES) for x in (ir.IntType(8), I32))
        one, two = (
            builder.zext(load(builder, row_of(builder, *pair), I64(0), narrow), wide)
            for pair in (parts[:2], parts[2:])
        )
        gaps = call(builder, f"llvm.abs.v{BYTES}i32", wide, builder.sub(one, two), ir.IntType(1)(0))
        return builder.zext(call(builder, f"llvm.vector.reduce.add.v{BYTES}i32", I32, gaps), I64)

    return types.int64(sketches, types.int64, others, types.int64), emit
