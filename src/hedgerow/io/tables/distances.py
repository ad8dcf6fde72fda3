"""A file that holds a square matrix of distances, with or without the points' names."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.annotated import Annotated
from hedgerow.columns.cells import MISSING, Cells
from hedgerow.columns.forms import find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.matrix import dense_distances
from hedgerow.columns.numbers import is_number
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, Source, read_source
from hedgerow.io.tables.formats import as_stored, format_of
from hedgerow.io.tables.layout import used_width
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.phylip import COUNT, read_phylip
from hedgerow.io.tables.records import Records


def read_distances(path: PathLike, options: Options) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The matrix, indexed by its points, and notes on how it was read. Integers stay exact."""
    source = read_source(path, options.encoding)
    found = _cells(source, options)
    if isinstance(found, Annotated):
        points = None if found.rows is None else found.rows.index
        if not sparse.issparse(found.values):
            return pd.DataFrame(found.values, points), found.notes
        note = "Two points without a stored distance are never joined."
        return pd.DataFrame(dense_distances(found.values), points), (*found.notes, note)
    grid = replace(found, decimal=options.decimal or found.decimal).dense().noting(*source.notes)
    frame, names = grid.frame, list[Any]()
    if not grid.typed and not grid.named and len(frame) > 1 and options.header is None:
        # The shape shows a header, and so does a corner that is no number, unless it is left out.
        top = Cells(frame.iloc[0], grid.place, grid.separator).by_row()
        excess = len(frame) - frame.shape[1]
        filled = frame.iloc[1:, 1:].size and not _is_blank(frame.iat[1, 1])
        if excess > 0 or (excess == 0 and filled and not is_number(top[0])):
            frame, whole_file = frame.iloc[1:].set_axis(top, axis=1), grid.place
            below = replace(whole_file, row=lambda at: whole_file.row(at + 1))
            grid = replace(grid, frame=frame, named=True, place=below)
    if frame.shape[1] == len(frame) + 1:
        names = grid.cells(0).by_row()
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
    if values.dtype.kind == "f" and all(
        str(x).isdecimal() or x in ("inf", "") for x in cells.values
    ):
        exact = [int(x) if str(x).isdecimal() else float(x or "nan") for x in cells.values]
        values = np.array(exact, object)[cells.codes]
    values = values.reshape(count, count).T
    # One triangle will do, and the diagonal goes without saying.
    values = np.where(pd.isna(values), np.where(np.eye(count), 0, values.T), values)
    return pd.DataFrame(values, names, dtype=values.dtype), grid.notes


def _cells(source: Source, options: Options) -> Grid | Annotated:
    """Every row as data, unless the first is too short to be: R's header, or PHYLIP's count."""
    header = bool(options.header)
    if options.header is None and format_of(source) is None:
        if COUNT.match(source.utf8):
            return read_phylip(source)
        if len(rows := [row for _, row in islice(Records(source, options.separator), 2)]) == 2:
            header = used_width(rows[1]) == len(rows[0]) + 1 > 2
    return as_stored(source, replace(options, header=header))


def _is_blank(cell: Any) -> bool:
    return pd.isna(cell) or str(cell).strip() in MISSING
