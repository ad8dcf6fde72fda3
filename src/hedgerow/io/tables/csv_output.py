"""Results as CSV that a spreadsheet can open safely."""

import csv
from collections.abc import Iterable
from typing import IO, Any

import pandas as pd

from hedgerow.columns.cells import escaped
from hedgerow.io.files import PathLike, suffix_of
from hedgerow.io.output import atomic_write

_BLOCK_ROWS = 50_000


def write_csv(frame: pd.DataFrame, path: PathLike | None = None) -> None:
    """Write a frame's columns, without its index, in UTF-8; None is standard output.

    Text that a spreadsheet would run as a formula gets an apostrophe before it, which hedgerow's
    readers take off again. A name that ends in `.tsv` gets tabs.
    """
    separator = "\t" if path is not None and suffix_of(path) == ".tsv" else ","
    with atomic_write(path) as stream:
        write_rows(stream, [map(cell_text, frame.columns)], separator)
        for start in range(0, len(frame), _BLOCK_ROWS):
            block = frame.iloc[start : start + _BLOCK_ROWS]
            columns = [_texts(column) for _, column in block.items()]
            write_rows(stream, zip(*columns, strict=True), separator)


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
