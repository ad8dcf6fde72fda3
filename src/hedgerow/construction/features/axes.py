"""Rows as embedding on a few leading axes.

A row must get the same answer alone as in a batch, and BLAS rounds differently for different
shapes, so the product here is our own.
"""

from collections.abc import Callable

import numpy as np

from hedgerow.core.jit import flat_kernel

EXACT_AXES = 600  # Up to so many rows or columns, a dense solve is quicker than iteration.
SPARE, ROUNDS = 10, 5  # More axes than are wanted make those converge sooner.


def principal_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` leading axes as columns, and the variance along each."""
    count = min(count, *centred.shape)
    if not count:
        return np.zeros((centred.shape[1], 0)), np.zeros(0)
    basis = None
    if min(centred.shape) > EXACT_AXES:

        def scatter(basis: np.ndarray) -> np.ndarray:
            return (centred.T @ (centred @ basis.astype(centred.dtype))).astype(float)

        shape = (centred.shape[1], count + SPARE)
        basis = subspace_iteration(scatter, shape, ROUNDS)[0].astype(centred.dtype)
    elif centred.shape[1] > len(centred):
        basis = centred.T @ _leading(centred @ centred.T, count)[1]
        basis /= np.maximum(np.linalg.norm(basis, axis=0), 1e-6)
    reduced = centred if basis is None else centred @ basis
    squares, axes = _leading(reduced.T @ reduced, count)
    return axes if basis is None else basis @ axes, squares.clip(0) / len(centred)


def subspace_iteration(
    scatter: Callable[[np.ndarray], np.ndarray], shape: tuple[int, int], rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenvectors as columns, and the eigenvalues, of a matrix X^T X.

    `scatter` multiplies by it, so X may be any operator. Directions that are lost in the rounding
    of its result are dropped, and the vectors may then be fewer than `shape` asks for.
    """

    def orthonormal(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        squares, turn = np.linalg.eigh((image.T @ image).astype(np.float64))
        floor = 1e-7 if image.dtype == np.float32 else 1e-14
        held = np.flatnonzero(squares >= floor * squares[-1])[::-1]
        lengths = np.sqrt(squares[held].clip(1e-20))
        return image @ (turn[:, held] / lengths).astype(image.dtype), lengths

    basis, lengths = orthonormal(np.random.default_rng(0).standard_normal(shape, np.float32))
    for _ in range(rounds):
        basis, lengths = orthonormal(scatter(basis))
    return basis, lengths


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
