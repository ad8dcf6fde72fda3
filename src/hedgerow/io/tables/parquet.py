"""Parquet."""

import pandas as pd
import pyarrow as pa

from hedgerow.errors import InputError
from hedgerow.io.files import Source


def read_parquet(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    from pyarrow.parquet import ParquetFile

    try:
        return ParquetFile(pa.BufferReader(source.data)).read().to_pandas()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Parquet file: {error}") from None
