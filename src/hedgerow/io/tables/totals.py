"""A last row that sums the others."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hedgerow.columns.cells import Cells
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import is_number, read_numbers
from hedgerow.errors import InputError
from hedgerow.io.tables.layout import is_called_total


def without_totals(grid: Grid) -> Grid:
    """A last row goes if it is called `Total`, and at least half of its numbers are the sums."""
    if len(grid.frame) < 3:
        return grid
    row = list(map(str, Cells(grid.frame.iloc[-1], grid.place, grid.separator).by_row()))
    if not is_called_total(row):
        return grid
    columns = {at: grid.cells(at) for at, cell in enumerate(row) if is_number(cell)}
    sums = []
    for at, cells in columns.items():
        for mark in grid.decimal or ".,":
            with suppress(InputError):  # A bad cell is refused later, unless it is ignored.
                if _is_sum(read_numbers(cells, mark)):
                    sums.append(at)
                    break
    if 2 * len(sums) < len(columns):
        return grid.noting("The last row is called a total, but is not the sum, so it was kept.")
    grid = replace(grid, frame=grid.frame.iloc[:-1])
    return grid.noting("Skipped the row of totals below the table.")


def _is_sum(numbers: np.ndarray) -> bool:
    """As far as the rounding of the cells, each to its last shown digit, allows."""
    cells, total = numbers[:-1][~np.isnan(numbers[:-1])], numbers[-1]
    rounded = (x for x in range(7) if np.allclose(cells.round(x), cells, 1e-12, 0))
    slack = 10.0 ** -next(rounded, 7) * np.sqrt(len(cells)) / 2
    return bool(abs(cells.sum() - total) <= min(slack, 0.02 * abs(total)) + 1e-4 * abs(total))
