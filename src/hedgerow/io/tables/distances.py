"""A file that holds a square matrix of distances, with or without the points' names."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import MISSING, Cells
from hedgerow.columns.forms import find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import is_number
from hedgerow.core.ids import whole
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, read_source
from hedgerow.io.tables.formats import format_of, grid_of
from hedgerow.io.tables.layout import used_width
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.records import Records


def read_distances(path: PathLike, options: Options) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The matrix, indexed by its points, and notes on how it was read. Integers stay exact."""
    grid = _cells(path, options)
    if grid.matrix is not None:
        values = grid.matrix.to_frame().to_numpy(copy=True)
        values[(values == 0) & (np.eye(*values.shape) == 0)] = np.inf
        values = np.minimum(values, values.T) if values.shape == values.T.shape else values
        note = "Two points without a stored distance are never joined."
        return pd.DataFrame(values, grid.frame.index), (*grid.notes, note)
    frame, names = grid.frame, list[Any]()
    if not grid.typed and not grid.named and len(frame) > 1 and options.header is None:
        # The shape shows a header, and so does a corner that is no number, unless it is left out.
        top, excess = Cells(frame.iloc[0], grid.place, grid.separator), len(frame) - frame.shape[1]
        corner = top.values[top.codes[0]]
        worded = (
            not is_number(corner) and frame.iloc[1:, 1:].size and not _is_blank(frame.iat[1, 1])
        )
        if excess > 0 or (excess == 0 and worded):
            grid = _below_header(grid)
            frame = grid.frame
    if frame.shape[1] == len(frame) + 1:
        first = grid.cells(0)
        names = [whole(first.values[x]) for x in first.codes]
        grid = replace(grid, frame=frame.iloc[:, 1:])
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
    cells = Cells(column.rename(None), place, grid.separator)
    if (form := find_forms({0: cells}, grid).get(0)) is None:
        raise InputError(f"{grid.place.name} holds text, not distances")
    values = form.read(cells)
    if values.dtype.kind == "f" and all(str(x).isdecimal() or x == "inf" for x in cells.values):
        values = np.array([np.inf if x == "inf" else int(x) for x in cells.values], object)[
            cells.codes
        ]
    values = values.reshape(count, count).T
    if values.dtype.kind == "f":  # One triangle will do, and the diagonal goes without saying.
        values = np.where(np.isnan(values), np.where(np.eye(count), 0, values.T), values)
    return pd.DataFrame(values, names, dtype=values.dtype), grid.notes


def _cells(path: PathLike, options: Options) -> Grid:
    """Every row as data, unless the first is too short to be: R's header, or PHYLIP's count."""
    source, header = read_source(path, options.encoding), bool(options.header)
    if options.header is None and format_of(source) is None:
        rows = [row for _, row in islice(Records(source, options.separator), 2)]
        if len(rows) == 2 and rows[0] == [str(len(rows[1]) - 1)]:
            text = source.utf8.lstrip().partition(b"\n")[2]
            source = replace(source, data=b"\n" + text, encoding="utf-8")
        elif len(rows) == 2:
            header = used_width(rows[1]) == len(rows[0]) + 1 > 2
    return grid_of(source, replace(options, header=header))


def _is_blank(cell: Any) -> bool:
    return pd.isna(cell) or str(cell).strip() in MISSING


def _below_header(grid: Grid) -> Grid:
    top, place = Cells(grid.frame.iloc[0], grid.place, grid.separator), grid.place
    frame = grid.frame.iloc[1:].set_axis([whole(top.values[code]) for code in top.codes], axis=1)
    return replace(
        grid, frame=frame, named=True, place=replace(place, row=lambda at: place.row(at + 1))
    )
