"""Read a table in whichever format it comes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from scipy import sparse

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import ASIDE, Grid
from hedgerow.columns.id_columns import suggests_id
from hedgerow.columns.matrix import Matrix
from hedgerow.columns.typed import typed_frame
from hedgerow.core.names import find_name, several
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, Source, read_source
from hedgerow.io.tables.arff import is_arff, read_arff
from hedgerow.io.tables.delimited import read_delimited
from hedgerow.io.tables.h5ad import SIGNATURE, read_h5ad
from hedgerow.io.tables.matrix_market import BANNER, matrix_in, read_matrix_market
from hedgerow.io.tables.npy import is_npz, read_npy, read_npz
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.parquet import parquet_files, parquet_parts, read_feather, read_parquet
from hedgerow.io.tables.records import Records
from hedgerow.io.tables.transposing import transposed
from hedgerow.io.tables.workbooks import is_workbook, read_workbook
from hedgerow.io.unread import refuse_unread

_ARRAYS = {".npy": read_npy, ".npz": read_npz, ".parquet": read_parquet, ".feather": read_feather}


def read_table(
    path: PathLike,
    *,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    date_order: str | None = None,
    transpose: bool | None = None,
    text: Iterable[Hashable] = (),
) -> pd.DataFrame:
    """Read a table in any of the formats, gzipped or not.

    Columns of numbers come as numbers, and dates as days since 1970. Others come as text, as it
    was typed, and a sparse matrix as sparse columns. The options are needed only where the file
    leaves doubt, and a message then says so.

    Args:
        path: A file, or "-" for standard input.
        sheet: A workbook's sheet, by name or by number from 1.
        separator: One character, "tab" or "space".
        decimal: "." or ",".
        encoding: Needed for any but UTF-8, UTF-16, UTF-32 and Windows-1252.
        header: Whether the first row names the columns.
        date_order: "dmy", "mdy" or "ymd", for dates such as 01/02/03.
        transpose: Whether the file's columns become the rows. By default only 10x's do.
        text: Columns to leave as text, whatever they hold.
    """
    options = Options(sheet, separator, decimal, encoding, header, date_order, transpose)
    grid = read_grid(path, options).settled()
    names = grid.frame.columns.tolist()
    parts = {at: "ids" for at, name in enumerate(names) if suggests_id(name, at)}
    parts |= {find_name(names, name, "column", grid.place.name): "text" for name in several(text)}
    frame = typed_frame(grid, parts).set_axis(grid.frame.index)
    if (matrix := grid.matrix) is not None:
        held = pd.DataFrame.sparse.from_spmatrix(matrix.values, frame.index, matrix.columns)
        frame = pd.concat([held, frame], axis=1) if names else held
    if grid.aside:
        frame.attrs[ASIDE] = grid.aside
    return frame


def read_grid(path: PathLike, options: Options) -> Grid:
    """The cells of any file, or of a folder of Parquet or 10x's, taken as a table."""
    if path != "-" and (folder := Path(path).expanduser()).is_dir():
        if parquet_files(folder):
            frames = (piece.grid.frame for part in parquet_parts(path).parts for piece in part())
            grid = Grid(pd.concat(frames), Place(str(path), lambda row: f"row {row + 1}"))
            return replace(grid, decimal=options.decimal, date_order=options.date_order)
        if (found := matrix_in(folder)) is None:
            raise InputError(f"{path} is a folder, not a table")
        path = found
    return grid_of(read_source(path, options.encoding), options)


def format_of(source: Source) -> str | None:
    """The suffix of a table's format; None for other text, as many an `.xls` file really is."""
    data, suffix = source.data, source.suffix
    if is_npz(source):
        return ".npz"
    for start, found in ((b"\x93NUMPY", ".npy"), (b"PAR1", ".parquet"), (b"ARROW1", ".feather")):
        if data.startswith(start) and (found == ".npy" or b"\0" in data[:4096]):
            return found
    refuse_unread(source)
    if data.startswith(SIGNATURE) or is_workbook(source):
        return ".xlsx" if is_workbook(source) else ".h5ad"
    if suffix in (*_ARRAYS, ".xlsx", ".h5ad", ".mtx"):
        return suffix
    if source.utf8[:100].lstrip().lower().startswith(BANNER):
        return ".mtx"
    return ".arff" if is_arff(source) else None


def grid_of(source: Source, options: Options) -> Grid:
    """Read a table."""
    kind, turn = format_of(source), options.transpose
    if kind in (".mtx", ".h5ad"):
        grid, turn = (read_h5ad if kind == ".h5ad" else read_matrix_market)(source, turn), False
    elif kind in _ARRAYS:
        found, place = _ARRAYS[kind](source), Place(source.name, lambda row: f"row {row + 1}")
        if sparse.issparse(found):
            grid = Grid.of_matrix(Matrix.of(found), None, source.name)
        else:
            grid = Grid(found, place, named=found.columns.dtype.kind != "i")
    elif kind is not None:
        grid = read_arff(source) if kind == ".arff" else read_workbook(source, options)
    else:
        grid = read_delimited(Records(source, options.separator, options.expected), options)
    grid = replace(grid, decimal=options.decimal or grid.decimal, date_order=options.date_order)
    return (transposed(grid) if turn else grid).noting(*source.notes)
