"""Read a table in whichever format it comes."""

import io
from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.io.cells import Cells, Place
from hedgerow.io.dates import as_days
from hedgerow.io.delimited import read_delimited
from hedgerow.io.files import PathLike, Source, read_source
from hedgerow.io.names import several
from hedgerow.io.reading import Options, Reading
from hedgerow.io.records import Records
from hedgerow.io.workbooks import is_workbook, read_workbook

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
    options = Options(sheet, separator, decimal, header, date_order, text=several(text))
    if path != "-" and Path(path).is_dir():
        raise InputError(f"{path} is a folder, not a table")
    return read_any_table(read_source(path, encoding), options).frame


def is_binary_table(source: Source) -> bool:
    """Whether the file is a table that is not text."""
    return (
        is_workbook(source)
        or source.data.startswith(_NPY)
        or (source.data.startswith(_PARQUET) and b"\0" in source.data[:4096])
        or source.suffix in (".npy", ".parquet", ".xlsx")
    )


def read_any_table(source: Source, options: Options) -> Reading:
    """Read a table, going by its content first: many an `.xls` file is really text."""
    if not is_binary_table(source):
        return read_delimited(Records(source, options.separator), options)
    if is_workbook(source) or source.suffix == ".xlsx":
        return read_workbook(source, options)
    is_npy = source.data.startswith(_NPY) or source.suffix == ".npy"
    frame = _read_npy(source) if is_npy else _read_parquet(source)
    place = Place(source.name, lambda row: f"row {row + 1}")
    parts = options.parts(frame.columns, source.name)
    for at, dtype in enumerate(frame.dtypes):
        if parts.get(at) == "text":
            frame.isetitem(at, Cells(frame.iloc[:, at], place).text())
        elif dtype.kind in "mM" and at not in parts:
            frame.isetitem(at, as_days(frame.iloc[:, at]))
    return Reading(frame, place)


def _read_npy(source: Source) -> pd.DataFrame:
    try:
        array = np.lib.format.read_array(io.BytesIO(source.data), allow_pickle=False)
    except (ValueError, MemoryError, OverflowError, SyntaxError) as error:
        if "allow_pickle" in str(error):
            raise InputError(
                f"{source.name} holds pickled objects, which are not safe to load; "
                "save an array of numbers, or a CSV file"
            ) from None
        raise InputError(f"{source.name} is a damaged or cut-off .npy file: {error}") from None
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise InputError(f"{source.name} has shape {array.shape}, not rows and columns")
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False), copy=False)


def _read_parquet(source: Source) -> pd.DataFrame:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{source.name}: Parquet needs pyarrow; install hedgerow with its extra 'parquet'"
        ) from None
    try:
        return pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.data)).read().to_pandas()
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Parquet file: {error}") from None
