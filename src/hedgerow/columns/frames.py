"""Arrays, nested lists, sparse matrices and Polars frames as pandas frames."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.names import distinct
from hedgerow.errors import InputError, LimitError

MAX_SPARSE_CELLS = 500_000_000


def comes_from(value: Any, package: str) -> bool:
    """Whether a value's class, or a base of it, belongs to a package that need not be imported."""
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)


def as_frame(X: Any) -> pd.DataFrame:
    """A frame with distinct column names, which may share memory with `X`."""
    if isinstance(X, str | os.PathLike):
        raise InputError(f"{os.fspath(X)!r} is a path, not a table; read it with read_table")
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if not isinstance(X, pd.DataFrame):
        X = _from_polars(X) if comes_from(X, "polars") else _from_array(X)
    if isinstance(X.columns, pd.MultiIndex) or not X.columns.is_unique:
        X = X.copy(deep=False)
        X.columns = pd.Index(distinct(X.columns), tupleize_cols=False)
    return X


def _from_polars(frame: Any) -> pd.DataFrame:
    frame = frame.lazy().collect() if hasattr(frame, "lazy") else frame.to_frame()
    return frame.to_arrow().to_pandas(integer_object_nulls=True)


def _from_array(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MAX_SPARSE_CELLS:
            raise LimitError(
                f"a sparse table is held densely, and one of shape {X.shape} is past the limit of "
                f"{MAX_SPARSE_CELLS:,} cells; reduce its columns first, or if it is an incidence "
                "matrix, use from_incidence_matrix"
            )
        X = X.astype(np.result_type(X.dtype, np.float64)).toarray()
    if isinstance(X, np.ma.MaskedArray) and X.ndim == 2:
        return pd.DataFrame(X)
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        return pd.DataFrame(X)
    try:
        if isinstance(X, Mapping):
            return pd.DataFrame(X)
        array = np.asarray(X)
    except ValueError:
        raise InputError(
            "the rows or columns differ in length; if they are hyperedges, make a Hypergraph"
        ) from None
    if array.dtype.kind == "U" and not isinstance(X, np.ndarray):
        array = np.array(X, object)  # NumPy made text of the numbers among the words.
    if array.ndim != (1 if array.dtype.names else 2):
        raise InputError(
            f"a table has rows and columns, but this {type(X).__name__} has shape {array.shape}; "
            "for a single column, reshape it to (-1, 1)"
        )
    return pd.DataFrame(array, copy=False)
