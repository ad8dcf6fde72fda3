"""A grid as a frame of numbers and text, for those who want the columns themselves."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Cells
from hedgerow.columns.dates import is_time
from hedgerow.columns.forms import Form, find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import read_ids
from hedgerow.columns.numbers import exact_numbers

FORMS = "hedgerow.forms"  # In a frame's `attrs`, so that a model of it can read the next file.


def typed_frame(grid: Grid, parts: Mapping[int, str]) -> pd.DataFrame:
    """Numbers and dates as numbers, and the rest as text.

    `parts` names the exceptions by position: "text", "ids", or "lenient" for `as_it_stands`.
    """
    frame = grid.frame
    cells = {
        at: grid.cells(at)
        for at, dtype in enumerate(frame.dtypes.tolist())
        if not grid.typed or parts.get(at) == "text" or (is_time(dtype) and at not in parts)
    }
    forms = find_forms({at: one for at, one in cells.items() if at not in parts}, grid)

    def typed(at: int) -> Any:
        if at in forms:
            return _integers_if_whole(forms[at].read(cells[at]), cells[at])
        if parts.get(at) == "ids":
            return pd.Series(read_ids(cells[at], grid.typed))
        return as_it_stands(cells[at]) if parts.get(at) == "lenient" else cells[at].text()

    if grid.typed:
        for at in cells:
            frame.isetitem(at, typed(at))
    else:
        frame = pd.DataFrame({frame.columns[at]: typed(at) for at in cells}, copy=False)
    usual = (Form(), Form(decimal="."))
    if kept := {frame.columns[at]: asdict(form) for at, form in forms.items() if form not in usual}:
        frame.attrs[FORMS] = kept
    return frame


def as_it_stands(cells: Cells) -> Any:
    """Numbers if the cells plainly are, or else text. Nothing is refused."""
    numbers = exact_numbers(cells)
    return cells.text() if numbers is None else _integers_if_whole(numbers, cells)


def _integers_if_whole(numbers: np.ndarray, cells: Cells) -> np.ndarray:
    if numbers is cells.plain.get("."):  # As typed: 1.0 is a float.
        return numbers
    exact = (np.abs(numbers) <= 2**53).all() and (numbers == np.round(numbers)).all()
    return numbers.astype(np.int64) if exact else numbers
