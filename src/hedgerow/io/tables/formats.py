"""Read a table in whichever format it comes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import suggests_id
from hedgerow.columns.typed import typed_frame
from hedgerow.core.names import find_name, several
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, Source, read_source
from hedgerow.io.tables.delimited import read_delimited
from hedgerow.io.tables.npy import read_npy
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.parquet import read_parquet
from hedgerow.io.tables.records import Records
from hedgerow.io.tables.workbooks import is_workbook, read_workbook

_NPY, _PARQUET = b"\x93NUMPY", b"PAR1"


def read_table(
    path: PathLike,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    date_order: str | None = None,
    text: Iterable[Hashable] = (),
) -> pd.DataFrame:
    """Read CSV, TSV, a workbook, Parquet or .npy, any of them gzipped.

    Columns of numbers come as numbers, and dates as days since 1970. Others come as text, as it
    was typed. The options are needed only where the file leaves doubt, and a message then says so.

    Args:
        path: A file, or "-" for standard input.
        sheet: A workbook's sheet, by name or by number from 1.
        separator: One character, "tab" or "space".
        decimal: "." or ",".
        encoding: Needed for any but UTF-8, UTF-16, UTF-32 and Windows-1252.
        header: Whether the first row names the columns.
        date_order: "dmy", "mdy" or "ymd", for dates such as 01/02/03.
        text: Columns to leave as text, whatever they hold.
    """
    grid = read_grid(path, Options(sheet, separator, decimal, encoding, header, date_order))
    names = grid.frame.columns.tolist()
    parts = {at: "ids" for at, name in enumerate(names) if suggests_id(name, at)}
    parts |= {find_name(names, name, "column", grid.place.name): "text" for name in several(text)}
    return typed_frame(grid, parts)


def read_grid(path: PathLike, options: Options) -> Grid:
    """The cells of any file, taken as a table."""
    if path != "-" and Path(path).expanduser().is_dir():
        raise InputError(f"{path} is a folder, not a table")
    return grid_of(read_source(path, options.encoding), options)


def is_binary_table(source: Source) -> bool:
    """Whether the file is a table that is not text."""
    return (
        is_workbook(source)
        or source.data.startswith(_NPY)
        or (source.data.startswith(_PARQUET) and b"\0" in source.data[:4096])
        or source.suffix in (".npy", ".parquet", ".xlsx")
    )


def grid_of(source: Source, options: Options, records: Records | None = None) -> Grid:
    """Read a table, going by its content first: many an `.xls` file is really text."""
    place = Place(source.name, lambda row: f"row {row + 1}")
    if not is_binary_table(source):
        grid = read_delimited(
            records or Records(source, options.separator, options.expected), options
        )
    elif is_workbook(source) or source.suffix == ".xlsx":
        grid = read_workbook(source, options)
    elif source.data.startswith(_NPY) or source.suffix == ".npy":
        frame = read_npy(source)
        grid = Grid(frame, place, named=frame.columns.dtype.kind != "i")
    else:
        grid = Grid(read_parquet(source), place)
    return replace(grid, decimal=options.decimal, date_order=options.date_order)
