"""Rows as embedding on a few leading axes.

A row must get the same answer alone as in a batch, and BLAS rounds differently for different
shapes, so the product here is our own.
"""

import numpy as np
from scipy import linalg

from hedgerow.core.jit import flat_kernel

EXACT_AXES = 600  # Up to so many rows or columns, a dense solve is quicker than iteration.


def principal_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` leading axes as columns, and the variance along each."""
    count = min(count, *centred.shape)
    if not count:
        return np.zeros((centred.shape[1], 0)), np.zeros(0)
    basis = None
    if min(centred.shape) > EXACT_AXES:
        basis = np.random.default_rng(0).standard_normal((centred.shape[1], count + 10), np.float32)
        for _ in range(5):
            basis = linalg.qr(centred.T @ (centred @ basis), mode="economic")[0]
    elif centred.shape[1] > len(centred):
        basis = centred.T @ _leading(centred @ centred.T, count)[1]
        basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-6)
    reduced = centred if basis is None else centred @ basis
    squares, axes = _leading(reduced.T @ reduced, count)
    return axes if basis is None else basis @ axes, squares.clip(0) / len(centred)


def _leading(gram: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(gram.astype(np.float64))
    return values[::-1][:count], vectors[:, ::-1][:, :count].astype(gram.dtype)


def project(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """rows @ axes in float32, where a missing cell counts as 0."""
    if rows.shape[1] != len(axes):
        raise ValueError("the axes are of other columns")
    embedding = np.zeros((len(rows), axes.shape[1]), np.float32)
    _project(_single(rows), _single(axes), embedding)
    return embedding


@flat_kernel
def _project(rows: np.ndarray, axes: np.ndarray, embedding: np.ndarray) -> None:
    for row in range(len(rows)):
        for c in range(len(axes)):
            value = rows[row, c]
            if value == value:
                for axis in range(axes.shape[1]):
                    embedding[row, axis] += value * axes[c, axis]


def _single(values: np.ndarray) -> np.ndarray:
    return np.require(values, np.float32, ["C", "W"])
