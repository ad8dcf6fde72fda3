"""Arrays, nested lists, Arrow tables and Polars frames as pandas frames."""

import os
import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.core.json_values import jsonable
from hedgerow.core.names import distinct
from hedgerow.errors import InputError

UNNAMED = re.compile(r"__index_level_\d+__|__null_dask_index__")  # How an index is stored.
INTERVAL = {b"parquet.type": b"INTERVAL"}  # The metadata of a field that holds Parquet's intervals.


def comes_from(value: Any, package: str) -> bool:
    """Whether a value's class, or a base of it, belongs to a package that need not be imported."""
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)


def as_frame(X: Any) -> pd.DataFrame:
    """A frame with distinct column names, which may share memory with `X`."""
    if isinstance(X, str | os.PathLike):
        raise InputError(f"{os.fspath(X)!r} is a path, not a table; read it with read_table")
    if comes_from(X, "dask"):  # Only `cluster` works on one where it lies.
        X = X.compute()
    if isinstance(X, pd.Series):
        X = X.to_frame()
    if isinstance(X, pa.Table | pa.RecordBatch):
        X = from_arrow(X)
    if not isinstance(X, pd.DataFrame):
        X = _from_polars(X) if comes_from(X, "polars") else _from_array(X)
    if isinstance(X.columns, pd.MultiIndex) or not X.columns.is_unique:
        X = X.copy(deep=False)
        X.columns = pd.Index(distinct(X.columns), tupleize_cols=False)
    return X


def from_arrow(table: Any) -> pd.DataFrame:
    """As stored: a saved index is the index, and an integer stays one beside a null."""
    columns = list(map(_readable, table.schema, table.columns))
    table = pa.table(columns, table.schema.names, metadata=table.schema.metadata)
    nested = any(map(pa.types.is_nested, table.schema.types))
    frame = table.to_pandas(date_as_object=False, integer_object_nulls=nested)
    for at, name in enumerate(frame.columns):
        if (found := table.schema.get_field_index(str(name))) < 0:
            continue
        if pa.types.is_integer(kind := columns[found].type) and columns[found].null_count:
            nullable = pd.array(np.empty(0, kind.to_pandas_dtype())).dtype
            frame.isetitem(at, nullable.__from_arrow__(columns[found]))
    if UNNAMED.fullmatch(str(frame.index.name)):
        frame.index.name = None
    return frame


def _readable(field: pa.Field, column: Any) -> Any:
    """UUIDs and JSON as text, at any depth, and intervals as durations. pandas would get bytes."""
    if re.search(r"extension<arrow\.(uuid|json)>", str(field.type)):
        return pa.array(jsonable(column.to_pylist(), {}))
    if field.metadata == INTERVAL:
        return pa.array([x and _duration(x) for x in column.to_pylist()], pa.duration("ms"))
    return column


def _duration(interval: bytes) -> timedelta:
    months, days, milliseconds = struct.unpack("<3I", interval)
    return timedelta(days=30 * months + days, milliseconds=milliseconds)


def _from_polars(frame: Any) -> pd.DataFrame:
    frame = frame.lazy().collect() if hasattr(frame, "lazy") else frame.to_frame()

    def converted(column: Any) -> pd.Series:
        with suppress(pa.ArrowException):  # Arrow has no Int128, and takes an object for its bytes.
            if str(column.dtype) != "Object":
                return from_arrow(pa.table({"cells": column.to_arrow()}))["cells"]
        return pd.Series(column.to_list(), dtype=object)

    return pd.DataFrame({column.name: converted(column) for column in frame}, copy=False)


def _from_array(X: Any) -> pd.DataFrame:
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
        advice = "; for a single column, reshape it to (-1, 1)"
        raise InputError(
            f"a table has rows and columns, but this {type(X).__name__} has shape {array.shape}"
            + (advice if isinstance(X, np.ndarray | list | tuple) else "")
        )
    return pd.DataFrame(array, copy=False)
