"""Give each column of a table its use: id, label, feature, or none."""

from collections.abc import Hashable, Iterable
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.categories import find_categories, read_categories
from hedgerow.columns.cells import Cells
from hedgerow.columns.forms import Form, find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import (
    checked_ids,
    faulty_ids,
    is_named_id,
    is_unnamed,
    names_each_row,
    read_ids,
    suggests_id,
)
from hedgerow.columns.numbers import is_number, read_numbers
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.columns.typed import FORMS, as_it_stands
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name, several
from hedgerow.errors import InputError


def as_table(
    X: Any,
    *,
    id: Hashable | None = None,
    labels: Hashable | None = None,
    ignore: Iterable[Hashable] = (),
    categorical: Iterable[Hashable] = (),
) -> Table:
    """Sort the columns of an array, nested list, sparse matrix, or pandas or Polars frame.

    Args:
        X: Rows by columns. It is never changed, and a float64 array is not copied. A `Table` is
            returned as it is.
        id: The column that names the rows. By default one called `id`, a saved index, or text
            that differs in every row; failing those, the frame's index, or 0..n-1.
        labels: The column of known labels.
        ignore: Columns to leave out.
        categorical: Columns whose values are names, even if they are numbers.

    >>> table = as_table(pd.DataFrame({"ID": [7, 8], "mass": ["1.5", "?"], "x": [0, 1]}))
    >>> table.nodes.tolist(), table.uses["ID"], table.uses["x"]
    ([7, 8], 'id', 'numeric')
    """
    if isinstance(X, Table):
        return X
    grid = Grid.of(X)
    frame, owner, notes = grid.frame, grid.place.name, list(grid.notes)
    if 0 in frame.shape:
        raise InputError(f"{owner} has no {'columns' if len(frame) else 'rows'}")
    names = frame.columns.tolist()

    def positions(wanted: Iterable[Hashable]) -> list[int]:
        return [find_name(names, name, "column", owner) for name in wanted]

    uses = dict.fromkeys(positions(several(ignore)), "ignored")
    named = set(positions(several(categorical)))
    known = None
    for at in positions([] if labels is None else [labels]):
        uses[at], known = "label", read_labels(grid.cells(at), notes, at in named)
    ids: list[pd.Index] = []
    for at in positions([] if id is None else [id]):
        if uses.get(at) == "label":
            raise InputError(f"column {names[at]!r} cannot be both the id and the labels")
        uses[at], ids = "id", [checked_ids(grid.cells(at), grid.typed)]
    for at, found in _named_ids(grid, uses, named):
        uses[at], ids = "another id" if ids else "id", [*ids, found]
    forms, cells = _forms(grid, [at for at in range(len(names)) if at not in uses], named, notes)
    for at in sorted(cells.keys() - forms.keys()):
        uses[at], ids = "another id" if ids else "id", [*ids, read_ids(cells[at], grid.typed)]
    if not forms:
        raise InputError(
            f"{owner} has no column to learn from: each is an id, a label or ignored; "
            "to use text that differs in every row, name its column in --categorical"
        )
    index = ids[0] if ids else frame.index.to_flat_index()
    index = index if ids or (index.is_unique and not index.hasnans) else pd.RangeIndex(len(frame))
    schema = Schema(
        {names[at]: form for at, form in forms.items()},
        {names[at]: at for at in forms},
        len(names),
        ids[0].name if ids else None,
        grid.named,
        grid.separator,
    )
    numbers, categories = schema.read(grid, cells)
    features = schema.features(numbers, categories)
    features.index = index
    others = frame.iloc[:, sorted(uses)]
    if not grid.typed:
        others = pd.DataFrame(
            {names[at]: as_it_stands(grid.cells(at)) for at in sorted(uses)}, frame.index
        )
    uses |= zip(forms, _feature_uses(numbers, schema), strict=True)
    return Table(
        features,
        schema,
        None if known is None else known.set_axis(index),
        others.set_axis(index),
        {name: uses[at] for at, name in enumerate(names)},
        tuple(notes),
    )


def read_labels(cells: Cells, notes: list[str], keep_case: bool = False) -> pd.Series:
    """A column as labels, NaN where unknown."""
    values: Any = cells.column
    if not pd.api.types.is_numeric_dtype(values) and values.dtype.kind not in "mM":
        values = read_categories(cells, find_categories(cells, notes, keep_case), keep_case)
    # Objects, so that the label 1 does not turn into 1.0 beside an unknown one.
    codes, distinct = pd.factorize(values)
    found = [*map(whole, distinct.tolist()), np.nan]
    labels = pd.Series(np.fromiter(found, object, len(found))[codes], dtype=object, name=cells.name)
    return labels if labels.hasnans else labels.infer_objects()


def _named_ids(grid: Grid, uses: dict[int, str], categorical: set[int]) -> list[tuple[int, Any]]:
    """The columns that their names mark as ids, the plainest first."""
    found = []
    for at, name in enumerate(grid.frame.columns.tolist()):
        if at in uses or at in categorical or not suggests_id(name, at):
            continue
        ids = read_ids(grid.cells(at), grid.typed)
        if not len(faulty_ids(ids)) and (ids.dtype.kind != "f" or is_named_id(name)):
            found.append((not is_named_id(name), is_unnamed(name), at, ids))
        elif is_named_id(name) or (name == f"Unnamed: {at}" and ids.dtype.kind != "f"):
            uses[at] = "an id with repeats or gaps"
    return [(at, ids) for *_, at, ids in sorted(found)]


def _forms(
    grid: Grid, free: list[int], categorical: set[int], notes: list[str]
) -> tuple[dict[int, Form], dict[int, Cells]]:
    """The form of each free column but those that name the rows, and the cells looked at."""
    dtypes, names = grid.frame.dtypes.tolist(), grid.frame.columns.tolist()
    cells = {
        at: grid.cells(at) for at in free if dtypes[at].kind not in "iufc" or at in categorical
    }
    named = {
        at
        for at in cells
        if at in categorical or dtypes[at].kind == "b" or dtypes[at] == "category"
    }
    forms = find_forms({at: one for at, one in cells.items() if at not in named}, grid)
    remembered, usual = grid.frame.attrs.get(FORMS, {}), Form()
    for at in free:
        if at not in cells:
            forms[at] = (
                Form(**remembered[names[at]] | {"levels": ()}) if names[at] in remembered else usual
            )
        elif at in forms or (at not in named and names_each_row(cells[at])):
            continue
        elif at not in named and _is_padded_numbers(cells[at]):
            forms[at] = usual
        else:
            levels = find_categories(cells[at], notes, at in categorical)
            forms[at] = Form("category", levels=levels, keep_case=at in categorical)
    return dict(sorted(forms.items())), cells


def _is_padded_numbers(cells: Cells) -> bool:
    """Months 01 to 12 are numbers, but 007 beside 7 are names."""
    if not cells.mostly(is_number):
        return False
    spellings = set(compress(cells.values, cells.present))
    return pd.Series(read_numbers(cells, ".")).nunique() == len(spellings)


def _feature_uses(numbers: np.ndarray, schema: Schema) -> list[str]:
    levels = schema.levels
    least, most = np.fmin.reduce(numbers, axis=0), np.fmax.reduce(numbers, axis=0)
    numeric = iter(
        np.select([np.isnan(least), least == most], ["empty", "constant"], "numeric").tolist()
    )
    by_count = ("empty", "constant", "categorical")
    return [
        by_count[min(len(levels[x]), 2)] if x in levels else next(numeric) for x in schema.forms
    ]
