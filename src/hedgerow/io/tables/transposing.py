"""A table whose columns are to be its rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hedgerow.columns.annotated import Annotated
from hedgerow.columns.cells import Place, typed_ids
from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import counts_rows, suggests_id
from hedgerow.columns.numbers import is_number, plain_numbers
from hedgerow.core.names import distinct
from hedgerow.errors import InputError


def transposed(grid: Grid) -> Grid:
    """The header gives the ids, and a first column of names gives the header."""
    if grid.matrix is not None and not grid.frame.shape[1]:
        about = pd.DataFrame(index=grid.matrix.columns)
        return Grid.of_matrix(
            Annotated(grid.matrix.values.T, about, None, grid.notes), grid.place.name
        )
    grid = grid.dense().showing_index()
    frame, names = grid.frame, pd.RangeIndex(len(grid.frame))
    if 0 in frame.shape:
        raise InputError(f"{grid.place.name} has no {'columns' if len(frame) else 'rows'}")
    first = grid.cells(0)
    headed = not first.mostly(is_number) or (
        grid.named and (suggests_id(first.name, 0) or counts_rows(grid, 0))
    )
    if headed:
        names = pd.Index(distinct(map(str, first.by_row())))
    body = range(headed, frame.shape[1])
    ids = (
        pd.Index(typed_ids(frame.columns[body].tolist()))
        if grid.named
        else pd.RangeIndex(len(body))
    )
    # Plain numbers are read before the turn, which may make a hundred thousand columns of them.
    plain = grid.separator in (",", "\t") and grid.decimal != ","
    numbers = [plain_numbers(grid.cells(at)) if plain else None for at in body]
    if body and all(column is not None for column in numbers):
        turned = pd.DataFrame(np.array(numbers, float), ids, names)
    else:
        turned = frame.iloc[:, body].T.set_axis(ids).set_axis(names, axis=1)
        turned = turned.infer_objects() if grid.typed else turned
    place = Place(f"{grid.place.name}, transposed", lambda row: f"row {ids[row]!r}")
    return replace(grid, frame=turned, place=place, named=headed, typed=grid.typed or not headed)
