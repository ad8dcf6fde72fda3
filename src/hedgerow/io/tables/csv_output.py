"""Results as CSV that a spreadsheet can open safely."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import escaped
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import is_number
from hedgerow.core.ids import whole
from hedgerow.core.names import distinct, folded
from hedgerow.io.files import PathLike, suffix_of
from hedgerow.io.output import atomic_write

_BLOCK_ROWS = 50_000
_COMMA = re.compile(r"-?[0-9.]+,[0-9]+")


def write_csv(frame: pd.DataFrame, path: PathLike | None = None) -> None:
    """Write a frame's columns, without its index, in UTF-8; None is standard output.

    Text that a spreadsheet would run as a formula gets an apostrophe before it, which hedgerow's
    readers take off again. A name that ends in `.tsv` gets tabs.
    """
    _write(frame, path, "\t" if path is not None and suffix_of(path) == ".tsv" else ",", _texts)


def write_beside(grid: Grid, results: pd.DataFrame, path: PathLike | None = None) -> None:
    """Write a table's cells as they were typed, and then a row of results for each of its rows.

    A table with semicolons keeps them, and so do the results keep to its decimal commas. A
    sparse table gives its ids and annotations only.
    """
    grid = grid.settled().showing_index()
    if grid.matrix is not None and "index" not in grid.frame and not any(grid.frame.index.names):
        grid = replace(grid, frame=grid.frame.reset_index())
    names = grid.frame.columns.tolist()
    taken = set(map(folded, names))
    added = [f"hedgerow_{name}" if name in taken else name for name in results.columns]
    separator = ";" if grid.separator == ";" else ","
    results = results.reset_index(drop=True)
    if separator == ";" and any(
        _COMMA.fullmatch(str(cell)) for cell in grid.frame.head(200).to_numpy().flat
    ):
        for name in results.select_dtypes("float"):
            results[name] = results[name].map(
                lambda x: str(x).replace(".", ","), na_action="ignore"
            )
    frame = pd.concat([grid.frame.reset_index(drop=True), results], axis=1)
    frame.columns = pd.Index(distinct([*names, *added]), tupleize_cols=False)
    separator = "\t" if path is not None and suffix_of(path) == ".tsv" else separator
    _write(frame, path, separator, partial(_as_typed, grid))


def _write(
    frame: pd.DataFrame,
    path: PathLike | None,
    separator: str,
    texts: Callable[[pd.Series], list[Any]],
) -> None:
    with atomic_write(path) as stream:
        write_rows(stream, [map(cell_text, frame.columns)], separator)
        for start in range(0, len(frame), _BLOCK_ROWS):
            columns = [
                texts(column) for _, column in frame.iloc[start : start + _BLOCK_ROWS].items()
            ]
            write_rows(stream, zip(*columns, strict=True), separator)


def _as_typed(grid: Grid, column: pd.Series) -> list[Any]:
    """Only what could run as a formula changes: not -2,5, nor text that has its apostrophe."""
    if not isinstance(column.dtype, pd.StringDtype):
        return _texts(
            column
            if grid.typed or column.dtype != object
            else pd.Series(list(map(whole, column)), dtype=object)
        )
    cells = column.to_numpy(object, na_value="")
    for row in np.flatnonzero(
        column.str.match(r"\s*[=+\-@]|[\t\r]", na=False)
        & ~column.str.fullmatch(r"-[0-9.,]*", na=False)
    ):
        cells[row] = cells[row] if is_number(cells[row].strip()) else f"'{cells[row]}"
    return cells.tolist()


def write_rows(stream: IO[str], rows: Iterable[Iterable[Any]], separator: str) -> None:
    """Write cells that are already escaped."""
    # With both characters as the line end, the csv module quotes a cell that holds either.
    csv.writer(_LineFeeds(stream), delimiter=separator, lineterminator="\r\n").writerows(rows)


class _LineFeeds:
    def __init__(self, stream: IO[str]) -> None:
        self.stream = stream

    def write(self, line: str) -> None:
        self.stream.write(line[:-2] + "\n")


def cell_text(value: Any) -> str:
    """A value as a cell: a number as it is, and anything else as text that cannot run."""
    return str(value) if isinstance(value, int | float) else escaped(str(value))


def _texts(column: pd.Series) -> list[Any]:
    if column.dtype.kind in "iub" and not column.hasnans:
        return list(column.tolist())
    # Objects first: a categorical or nullable column with gaps would give 1.0 for 1.
    pairs = zip(column.astype(object).tolist(), column.isna().tolist(), strict=True)
    return ["" if missing else cell_text(value) for value, missing in pairs]
