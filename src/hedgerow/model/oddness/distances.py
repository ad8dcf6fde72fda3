"""How far a row lies from a sample of rows, at two scales."""

import numpy as np

from hedgerow.core.jit import flat_kernel
from hedgerow.model.exemplars import MISMATCH

NEAR = 5  # Rows. They show a row between clusters, or off a curve.
WIDE = 0.1  # Of the sample. Outliers that come in a clump hide each other from fewer.
UNKNOWN = 0.25  # Spans that a cell is taken to lie from a missing one, at the least.
ROWS_AT_ONCE = 128  # Their distances stay in the processor's cache.


def drawn_in(spans: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """With long tails drawn in, so that no one column decides every distance."""
    return np.where(categorical, spans, np.arcsinh(spans))


def distances(rows: np.ndarray, columns: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """L1, from each row to each of a sample that is given by its `columns`."""
    if not rows.shape[1] == len(columns) == len(categorical):
        raise ValueError("the sample is of other columns")
    found = np.zeros((len(rows), columns.shape[1]), np.float32)
    caps = np.where(categorical, MISMATCH, np.inf).astype(np.float32)
    is_plain = ~categorical & ~np.isnan(columns).any(axis=1)
    _add_gaps(np.ascontiguousarray(rows, np.float32), columns, caps, is_plain, found)
    return found


def two_scales(rows: np.ndarray, columns: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """Shape (rows, 2): the mean distance to the nearest few, and to the nearest tenth."""
    means = np.zeros((len(rows), 2))
    wide = min(max(NEAR, int(WIDE * columns.shape[1])), columns.shape[1] - 1)
    for at in range(0, len(rows) if wide else 0, ROWS_AT_ONCE):
        part = slice(at, at + ROWS_AT_ONCE)
        found = distances(rows[part], columns, categorical)
        found.view(np.int32).partition(wide)  # The bits of a positive float sort as it does.
        nearest = np.sort(found[:, : wide + 1])
        # A row of the sample is not its own neighbour, though its copies are.
        nearest = np.where(nearest[:, :1] == 0, nearest[:, 1:], nearest[:, :-1])
        means[part, 0], means[part, 1] = nearest[:, :NEAR].mean(axis=1), nearest.mean(axis=1)
    return means


def nearest_rows(found: np.ndarray, count: int) -> np.ndarray:
    """The places of the least `distances`, the least first. A tie goes to the earlier."""
    # The bits of a positive float sort as it does, and have room for the place beside them.
    keys = found.view(np.int32).astype(np.int64) << 32 | np.arange(found.shape[1])
    keys.partition(min(count, found.shape[1]) - 1)
    return np.sort(keys[:, :count]).astype(np.int32)


@flat_kernel
def _add_gaps(
    rows: np.ndarray, columns: np.ndarray, caps: np.ndarray, is_plain: np.ndarray, found: np.ndarray
) -> None:
    for first in range(0, len(rows), 4):  # The sums of four rows stay in the nearest cache.
        for c in range(len(columns)):
            others, cap = columns[c], caps[c]
            for row in range(first, min(first + 4, len(rows))):
                value, sums = rows[row, c], found[row]
                if value != value:
                    continue
                if is_plain[c]:  # The usual case, in half the time.
                    for other in range(len(others)):
                        sums[other] += abs(value - others[other])
                    continue
                unknown = abs(value) if abs(value) > UNKNOWN else np.float32(UNKNOWN)
                for other in range(len(others)):
                    gap = abs(value - others[other])
                    gap = gap if gap == gap else unknown
                    sums[other] += gap if gap < cap else cap
