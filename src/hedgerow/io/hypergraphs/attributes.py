"""A table's other columns as the weights and attributes of a hypergraph."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Cells, Place, holds_lists
from hedgerow.columns.grid import Grid
from hedgerow.columns.typed import typed_frame
from hedgerow.core.ids import plain, whole


def with_types(grid: Grid, parts: Mapping[str, int], text: Iterable[int] = ()) -> pd.DataFrame:
    """The frame, in which ids are as typed, weights are numbers, and nothing else is refused."""
    if grid.typed:
        return grid.frame
    forms = dict.fromkeys(range(grid.frame.shape[1]), "lenient") | dict.fromkeys(text, "text")
    forms |= {parts[part]: "ids" for part in ("edge", "node", "property") if part in parts}
    weighing = [parts.get("weight"), parts.get("incidence_weight")]
    return typed_frame(grid, {at: form for at, form in forms.items() if at not in weighing})


def numbered(column: pd.Series) -> tuple[list[Any], np.ndarray]:
    """The distinct values, and the position among them of each row's; -1 where it is missing."""
    codes, ids = pd.factorize(column.astype(object).map(_frozen) if holds_lists(column) else column)
    return [whole(value) for value in ids.tolist()], codes


def _frozen(cell: Any) -> Any:
    if isinstance(cell, Mapping):
        cell = cell.items()
    return tuple(map(_frozen, cell)) if pd.api.types.is_list_like(cell) else plain(cell)


def pick(values: Sequence[Any], positions: np.ndarray) -> list[Any]:
    """The value at each position, and None for -1."""
    return list(map([*values, None].__getitem__, positions.tolist()))


def values_of(column: pd.Series) -> list[Any]:
    """Python's own values, with None where one is missing."""
    return pick(*numbered(column))


def read_weights(column: pd.Series, place: Place) -> pd.Series:
    """Finite numbers, or NaN where a cell is empty."""
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    for row in np.flatnonzero(column.notna() & ~np.isfinite(numbers)):
        cells = Cells(column, place)
        cells.refuse(cells.codes[row], "is not a finite number, as a weight must be")
    return numbers


def by_owner(column: pd.Series, owner_of: np.ndarray, count: int) -> tuple[list[Any], int | None]:
    """Each hyperedge's or node's first value in a column, and the first row that disagrees."""
    values, codes = numbered(column)
    rows = np.flatnonzero((codes >= 0) & (owner_of >= 0))
    chosen = np.full(count, -1)
    owners, firsts = np.unique(owner_of[rows], return_index=True)
    chosen[owners] = codes[rows[firsts]]
    clashes = rows[chosen[owner_of[rows]] != codes[rows]]
    return pick(values, chosen), int(clashes[0]) if len(clashes) else None


def described(columns: Mapping[str, list[Any]]) -> dict[int, dict[str, Any]]:
    """By position, the values that are not None."""
    owners: dict[int, dict[str, Any]] = {}
    for name, values in columns.items():
        for at, value in enumerate(values):
            if value is not None:
                owners.setdefault(at, {})[name] = value
    return owners
