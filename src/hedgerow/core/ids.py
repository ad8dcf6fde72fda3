"""Node ids: their plain form, and an order that does not depend on the input's."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that it stands for; anything else unchanged."""
    return value.item() if isinstance(value, np.generic) else value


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
