"""Python values as JSON data."""

import math
from collections.abc import Mapping
from datetime import date, time
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.ids import plain
from hedgerow.errors import LimitError

MAX_DEPTH = 200


def jsonable(value: Any, lost: dict[str, None] | None = None, depth: int = 0) -> Any:
    """A value in the types that JSON has.

    A file of data passes `lost`, whose keys come to name whatever had to change. A result does
    not, and gets its integers past 2^53 as text, which no reader can round.
    """
    if value is None or type(value) is str or (type(value) in (int, float) and abs(value) < 2**53):
        return value  # Most values, of which there may be millions.
    value, changes = plain(value), {} if lost is None else lost
    if isinstance(value, int) and lost is None and abs(value) > 2**53:
        return str(value)
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        changes["NaN and infinite attributes (written as null)"] = None
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    if depth >= MAX_DEPTH:
        raise LimitError(f"an attribute is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, pd.DataFrame) and lost is None:
        value = value.reset_index().to_dict("records")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            changes["attribute names other than text (written as text)"] = None
        return {str(key): jsonable(each, lost, depth + 1) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        changes["sets (written as lists)"] = None
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [jsonable(each, lost, depth + 1) for each in value]
    changes[f"{type(value).__name__} values (written as text)"] = None
    return value.isoformat() if isinstance(value, date | time) else str(value)
