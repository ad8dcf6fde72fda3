"""Give each column of a table its part: id, label, feature, or none."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.ids import plain
from hedgerow.core.table import Table
from hedgerow.errors import InputError
from hedgerow.io.categories import as_categories, category_key
from hedgerow.io.cells import UNKNOWN, Cells, Place, whole
from hedgerow.io.dates import as_days
from hedgerow.io.frames import as_frame
from hedgerow.io.names import find_name, is_named_id, is_unnamed, several, suggests_id
from hedgerow.io.numbers import NumberColumn, is_number
from hedgerow.io.reading import Options, Reading, joined, typed_columns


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
    frame = as_frame(X)
    place = Place(row=lambda row: f"row {plain(frame.index[row])!r}")
    return assign_parts(Reading(frame, place), Options(), id, labels, ignore, categorical)


def assign_parts(
    reading: Reading, options: Options, id: Any, labels: Any, ignore: Any, categorical: Any
) -> Table:
    """The work of `as_table`, on a frame that knows where its rows came from."""
    frame, place, notes = reading.frame, reading.place, list(reading.notes)
    if 0 in frame.shape:
        raise InputError(f"{place.name} has no {'columns' if len(frame) else 'rows'}")
    names = frame.columns.tolist()

    def positions(wanted: Iterable[Hashable]) -> list[int]:
        return [find_name(names, name, "column", place.name) for name in wanted]

    uses = dict.fromkeys(positions(several(ignore)), "ignored")
    named = set(positions(several(categorical)))
    known = None
    for at in positions([] if labels is None else [labels]):
        uses[at] = "label"
        known = _labels(frame.iloc[:, at], place, notes, at in named)
    ids = None
    for at in positions([] if id is None else [id]):
        if uses.get(at) == "label":
            raise InputError(f"column {names[at]!r} cannot be both the id and the labels")
        uses[at], ids = "id", _checked_ids(frame.iloc[:, at], place)
    others = _named_ids(frame, uses, named)
    converted = _convert(frame, uses, named, place, options, notes)
    for at, values in list(converted.items()):
        if isinstance(values, Cells):
            others.append(at)
            del converted[at]
    for at in others:
        uses[at] = "id" if ids is None else "another id"
        ids = _as_index(frame.iloc[:, at]) if ids is None else ids
    if ids is None:
        ids = frame.index.to_flat_index()
        ids = ids if ids.is_unique and not ids.hasnans else pd.RangeIndex(len(frame))

    rest = frame.iloc[:, sorted(uses)].set_axis(ids)
    features = _features(frame, converted, uses, place)
    features.index = ids
    return Table(
        features,
        None if known is None else known.set_axis(ids),
        rest,
        {name: uses[at] for at, name in enumerate(names)},
        tuple(notes),
    )


def _as_index(column: pd.Series) -> pd.Index:
    if column.dtype.kind in "iu" and not column.hasnans:
        return pd.Index(column.to_numpy(), name=column.name)
    values = [value.strip() if type(value) is str else whole(value) for value in column.tolist()]
    return pd.Index(values, name=column.name, tupleize_cols=False)


def _faulty_ids(ids: pd.Index) -> np.ndarray:
    if ids.dtype.kind in "iu" and ids.is_unique:
        return np.empty(0, int)
    return np.flatnonzero(ids.isna() | ids.isin([""]) | ids.duplicated())


def _checked_ids(column: pd.Series, place: Place) -> pd.Index:
    ids = _as_index(column)
    for row in _faulty_ids(ids):
        value = plain(ids[row])
        fault = "is missing" if pd.isna(value) or value == "" else f"{value!r} is used twice"
        raise InputError(f"{place.cell(row, column.name)}: the id {fault}")
    return ids


def _named_ids(frame: pd.DataFrame, uses: dict[int, str], categorical: set[int]) -> list[int]:
    """The columns that their names mark as ids, the plainest first."""
    found = []
    for at, name in enumerate(frame.columns.tolist()):
        if at in uses or at in categorical or not suggests_id(name, at):
            continue
        ids = _as_index(frame.iloc[:, at])
        if not len(_faulty_ids(ids)) and (ids.dtype.kind != "f" or is_named_id(name)):
            uses[at] = "id"
            found.append((not is_named_id(name), is_unnamed(name), at))
        elif is_named_id(name) or (name == f"Unnamed: {at}" and ids.dtype.kind != "f"):
            uses[at] = "an id with repeats or gaps"
    return [at for *_, at in sorted(found)]


def _labels(column: pd.Series, place: Place, notes: list[str], keep_case: bool) -> pd.Series:
    values: Any = column
    if not pd.api.types.is_numeric_dtype(column) and column.dtype.kind not in "mM":
        values = as_categories(Cells(column, place), notes, keep_case)
    # Objects, so that the label 1 does not turn into 1.0 beside an unknown one.
    codes, distinct = pd.factorize(values)
    cells = [*map(whole, distinct.tolist()), np.nan]
    labels = pd.Series(
        np.fromiter(cells, object, len(cells))[codes], dtype=object, name=column.name
    )
    return labels if labels.hasnans else labels.infer_objects()


def _convert(
    frame: pd.DataFrame,
    uses: dict[int, str],
    categorical: set[int],
    place: Place,
    options: Options,
    notes: list[str],
) -> dict[int, Any]:
    """Numbers or categories for each column that is not numbers yet; its cells if it is an id."""
    converted: dict[int, Any] = {}
    text: dict[int, Cells] = {}
    for at, dtype in enumerate(frame.dtypes.tolist()):
        if at in uses or (dtype.kind in "iuf" and at not in categorical):
            continue
        column = frame.iloc[:, at]
        if dtype.kind == "c":
            raise InputError(f"{place.name}, column {column.name!r} holds complex numbers")
        if at in categorical or dtype.kind == "b" or isinstance(dtype, pd.CategoricalDtype):
            converted[at] = as_categories(Cells(column, place), notes, at in categorical)
        elif dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
            converted[at] = as_days(column)
        else:
            text[at] = Cells(column, place)
    for at, values in sorted(typed_columns(text, {}, options).items()):
        cells = text[at]
        if values.dtype.kind != "O":
            converted[at] = values
        elif _names_each_row(cells):
            converted[at] = cells
        else:
            converted[at] = _padded_numbers(cells)
            if converted[at] is None:
                converted[at] = as_categories(cells, notes)
    return converted


def _names_each_row(cells: Cells) -> bool:
    if not 1 < len(cells.codes) == len(set(cells.values) - UNKNOWN):
        return False
    # In a short table, `red` and `Red` are more likely one colour than two ids.
    some = cells.values[:1000]
    return len({category_key(value) for value in some}) > 0.9 * len(some)


def _padded_numbers(cells: Cells) -> np.ndarray | None:
    """Months 01 to 12 are numbers, but 007 beside 7 are names."""
    if not cells.mostly(is_number):
        return None
    numbers = NumberColumn(cells).numbers(".", set(), "")
    spellings = {
        value for value, present in zip(cells.values, cells.present, strict=True) if present
    }
    return numbers if pd.Series(numbers).nunique() == len(spellings) else None


def _features(
    frame: pd.DataFrame, converted: dict[int, Any], uses: dict[int, str], place: Place
) -> pd.DataFrame:
    """The columns that have no use yet. Fills in their uses."""
    kept = [at for at in range(frame.shape[1]) if at not in uses]
    if not kept:
        raise InputError(
            f"{place.name} has no column to learn from: each is an id, a label or ignored; "
            "to use text that differs in every row, name its column in --categorical"
        )
    ready = [at for at in kept if at not in converted]
    block = frame if len(ready) == frame.shape[1] else frame.iloc[:, ready]
    if all(isinstance(dtype, np.dtype) for dtype in block.dtypes.tolist()):
        values = block.to_numpy(np.float64)
    else:
        values = block.to_numpy(np.float64, na_value=np.nan)
    uses.update(zip(ready, _numeric_uses(values, block.columns, place), strict=True))
    features = pd.DataFrame(values, columns=ready, copy=False)
    for at, column in converted.items():
        if isinstance(column, pd.Categorical):
            uses[at] = ("empty", "constant", "categorical")[min(len(column.categories), 2)]
        else:
            converted[at] = column = column.astype(np.float64)
            (uses[at],) = _numeric_uses(column[:, None], frame.columns[at : at + 1], place)
    if converted:
        features = joined(features, converted)
    features.columns = frame.columns[kept]
    return features


def _numeric_uses(values: np.ndarray, names: pd.Index, place: Place) -> list[str]:
    least, most = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    for at in np.flatnonzero(np.isinf(least) | np.isinf(most)):
        row = int(np.argmax(np.isinf(values[:, at])))
        raise InputError(
            f"{place.cell(row, plain(names[at]))}: {values[row, at]} is infinite; "
            "make it a number, or leave it empty"
        )
    uses = np.where(np.isnan(least), "empty", np.where(least == most, "constant", "numeric"))
    return list(uses.tolist())
