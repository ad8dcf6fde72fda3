"""A user's own matrix of distances, checked, with rounding forgiven."""

import math
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.matrix import dense_distances
from hedgerow.core.ids import plain
from hedgerow.errors import InputError

ROUNDING = {4: 1e-5, 8: 1e-7}  # By bytes: a root doubles the digits that rounding spoils.


def checked_distances(distances: Any) -> tuple[np.ndarray, list[Hashable]]:
    """The matrix, exactly symmetric with a zero diagonal, and its points' names or positions."""
    names = distances.index.tolist() if isinstance(distances, pd.DataFrame) else None
    distances = distances.to_numpy() if names is not None else distances
    distances = dense_distances(distances) if sparse.issparse(distances) else distances
    # From lists, NumPy would turn integers just past int64 into floats.
    matrix = distances if isinstance(distances, np.ndarray) else np.array(distances, object)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"distances must be a square matrix, not one of shape {matrix.shape}")
    names = names or list(range(len(matrix)))

    def refuse(faults: np.ndarray, problem: str) -> None:
        for row, column in np.argwhere(faults)[:1].tolist():
            value, mirror = plain(matrix[row, column]), plain(matrix[column, row])
            raise InputError(
                f"the distance in row {names[row]!r}, column {names[column]!r} is {value!r}"
                + problem.format(mirror)
            )

    if matrix.dtype.kind not in "iuf":
        is_real = np.vectorize(lambda x: isinstance(x, Real), [bool])
        refuse(~is_real(matrix), ", not a number")
    refuse(matrix != matrix, ", not a number")
    finite, slack = abs(matrix) < math.inf, 0
    floats = matrix.dtype.kind == "f" or (
        matrix.dtype == object and float in set(map(type, matrix[finite]))
    )
    if floats:
        slack = ROUNDING.get(matrix.itemsize, 1e-2) * matrix[finite].max(initial=0)
    refuse(matrix < -slack, ", and none may be negative")
    refuse(np.diag(matrix.diagonal() > slack), ", but a point is at 0 from itself")
    least = np.minimum(matrix, matrix.T)
    refuse(matrix > least + slack, ", but its mirror image is {!r}: the matrix must be symmetric")
    least[least < 0] = 0
    np.fill_diagonal(least, 0)
    return least, names
