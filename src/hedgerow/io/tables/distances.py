"""A file that holds a square matrix of distances, with or without the points' names."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Cells
from hedgerow.columns.forms import find_forms
from hedgerow.columns.grid import Grid
from hedgerow.core.ids import whole
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike
from hedgerow.io.tables.formats import read_grid
from hedgerow.io.tables.options import Options


def read_distances(path: PathLike, options: Options) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The matrix, indexed by its points, and notes on how it was read. Integers stay exact."""
    grid = read_grid(path, replace(options, header=bool(options.header))).dense()
    frame, names = grid.frame, list[Any]()
    if not grid.typed and not grid.named and len(frame) > 1 and options.header is None:
        # The shape shows a header, and so does a first cell that is not a point's 0 from itself.
        corner = grid.cells(0)
        excess = len(frame) - frame.shape[1]
        if excess > 0 or (excess == 0 and not _is_zero(corner.values[corner.codes[0]])):
            grid = _below_header(grid)
            frame = grid.frame
    if frame.shape[1] == len(frame) + 1:
        first = grid.cells(0)
        names, grid = (
            [whole(first.values[x]) for x in first.codes],
            replace(grid, frame=frame.iloc[:, 1:]),
        )
    count, width = grid.frame.shape
    if count != width:
        raise InputError(
            f"{grid.place.name} has {count:,} rows and {width:,} columns of distances; "
            "a distance matrix is square"
        )
    names = names or list(grid.frame.columns if grid.named else range(count))
    if grid.typed:
        return grid.frame.set_axis(names), grid.notes
    # All cells as one column, so that one decimal mark is found for them.
    place = replace(
        grid.place,
        row=lambda at: f"{grid.place.row(at % count)}, cell {at // count + 1}",
        advice="correct it",
    )
    column = pd.concat([cells for _, cells in grid.frame.items()], ignore_index=True)
    cells = Cells(column.rename("distances"), place, grid.separator)
    if (form := find_forms({0: cells}, grid).get(0)) is None:
        raise InputError(f"{grid.place.name} holds text, not distances")
    values: Any = form.read(cells)
    if values.dtype.kind == "f" and all(str(x).isdecimal() or x == "inf" for x in cells.values):
        values = np.array([np.inf if x == "inf" else int(x) for x in cells.values], object)[
            cells.codes
        ]
    return pd.DataFrame(values.reshape(count, count).T, names, dtype=values.dtype), grid.notes


def _is_zero(cell: Any) -> bool:
    return bool(abs(pd.to_numeric(str(cell).replace(",", "."), errors="coerce")) < 1e-5)


def _below_header(grid: Grid) -> Grid:
    top, place = Cells(grid.frame.iloc[0], grid.place, grid.separator), grid.place
    frame = grid.frame.iloc[1:].set_axis([whole(top.values[code]) for code in top.codes], axis=1)
    return replace(
        grid, frame=frame, named=True, place=replace(place, row=lambda at: place.row(at + 1))
    )
