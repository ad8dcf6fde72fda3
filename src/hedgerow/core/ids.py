"""Node ids: their plain form, and an order that does not depend on the input's."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that it stands for; anything else unchanged."""
    return value.item() if isinstance(value, np.generic) else value


def whole(value: Any) -> Any:
    """7.0 as 7: a workbook, or a column with gaps, holds integers as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN or one of pandas' like."""
    return value is None or (pd.api.types.is_scalar(value) and bool(pd.isna(value)))


def sort_key(value: Hashable) -> tuple[int, Any]:
    """Orders ids of mixed types: numbers, then text, then the rest."""
    if isinstance(value, int | float):
        return 0, value
    return (1, value) if isinstance(value, str) else (2, repr(value))


def id_order(ids: Sequence[Hashable]) -> np.ndarray:
    """The positions of the ids, in sorted order."""
    keys: Sequence[Any] = ids
    if set(map(type, ids)) not in ({int}, {str}):
        keys = [sort_key(value) for value in ids]
    return np.array(sorted(range(len(ids)), key=keys.__getitem__), dtype=np.int64)


def id_index(ids: Iterable[Hashable], name: str | None = None) -> pd.Index:
    """Ids as an index that keeps each as it is: no tuple is split, no integer made a float."""
    values = list(ids)
    uniform = len(set(map(type, values))) == 1
    return pd.Index(values, dtype=None if uniform else object, name=name, tupleize_cols=False)


def position_of(node: Any, positions: Mapping[Hashable, int], names: Mapping[Hashable, Any]) -> int:
    """The position of the node with this id or, failing that, with this name."""
    if isinstance(node, Hashable) and node in positions:
        return positions[node]
    named = [one for one, name in names.items() if name == node]
    if len(named) > 1:
        raise InputError(f"{node!r} is the name of nodes {', '.join(map(str, named))}; give an id")
    if not named:
        raise InputError(f"there is no node {plain(node)!r}")
    return positions[named[0]]


def with_names(frame: pd.DataFrame, nodes: Any, names: Mapping[Hashable, Any]) -> pd.DataFrame:
    """A frame with a row for each of these nodes, and a last column `name` if any node has one."""
    return frame.assign(name=id_index(map(names.get, nodes)).to_numpy()) if names else frame
