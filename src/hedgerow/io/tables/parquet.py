"""Parquet, and Arrow's own files, also called Feather."""

import pandas as pd
import pyarrow as pa

from hedgerow.columns.frames import as_frame
from hedgerow.errors import InputError
from hedgerow.io.files import Source


def read_parquet(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    from pyarrow.parquet import ParquetFile

    try:
        return as_frame(ParquetFile(pa.BufferReader(source.data)).read())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Parquet file: {error}") from None


def read_feather(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    try:
        return as_frame(pa.ipc.open_file(pa.BufferReader(source.data)).read_all())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Arrow file: {error}") from None
