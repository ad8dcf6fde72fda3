"""An order of rows in which neighbours in the order are neighbours in space."""

import numpy as np

TILE = 64  # Rows in a leaf, which the search compares with a query at once.
MOST_COLUMNS = 1024  # To choose from. Among more, no box rules anything out.


def spatial_order(values: np.ndarray, rows: np.ndarray, leaf: int, span: float = 1) -> np.ndarray:
    """The rows in the order of a k-d tree's leaves, so that each run of `leaf` has a small box.

    In choosing the column to split, no gap counts for more than `span`.
    """
    rows = rows.copy()
    pending = [(0, len(rows))]
    while pending:
        start, stop = pending.pop()
        if stop - start > leaf:
            # A power of two on the left, so that blocks of leaves are subtrees too.
            left, own = leaf << (((stop - start - 1) // leaf).bit_length() - 1), rows[start:stop]
            some = values[own[:48], :MOST_COLUMNS]
            with np.errstate(over="ignore"):
                gaps = np.fmax(np.minimum(abs(some[1:] - some[:-1]), span), 0)
            keys = np.fmin(values[own, gaps.sum(axis=0).argmax()], np.inf)
            pivot = np.partition(keys, left)[left]
            own[:] = own[((keys > pivot).view(np.int8) - (keys < pivot)).argsort(kind="stable")]
            pending += [(start, start + left), (start + left, stop)]
    return rows
