"""One Parquet file, in and out, and Arrow's own files, also called Feather."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from hedgerow.columns.frames import INTERVAL, as_frame
from hedgerow.io.files import Source, refusing_damage

# Parquet's footer is compact Thrift. These bytes say "12 bytes, optional", and a name follows.
_BEFORE_NAME = b"\x15\x0e\x15\x18\x15\x02\x18"
_IS_INTERVAL = b"\x25\x2a"


def open_parquet(file: Any) -> Any:
    """Spark's INT96 times come in microseconds, since nanoseconds overflow in the year 2262."""
    from pyarrow.parquet import ParquetFile

    return ParquetFile(file, buffer_size=2**16, pre_buffer=False, coerce_int96_timestamp_unit="us")


def schema_of(file: Any) -> pa.Schema:
    """With a mark on each column of intervals, which Arrow takes for plain bytes."""
    intervals = {column.path for column in file.schema if column.converted_type == "INTERVAL"}
    fields = [x.with_metadata(INTERVAL) if x.name in intervals else x for x in file.schema_arrow]
    return pa.schema(fields, file.schema_arrow.metadata)


def read_parquet(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    with refusing_damage(source.name, "Parquet file"):
        file = open_parquet(pa.BufferReader(source.data))
        return as_frame(pa.table(file.read().columns, schema=schema_of(file)))


def read_feather(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    with refusing_damage(source.name, "Arrow file"):
        return as_frame(pa.ipc.open_file(pa.BufferReader(source.data)).read_all())


def write_parquet(table: pa.Table, path: Path) -> None:
    """Arrow cannot declare a column as intervals, so that is added to the footer that it wrote."""
    from pyarrow.parquet import write_table

    if about := table.schema.pandas_metadata:  # pandas may have noted that all names are numbers.
        noted = {b"pandas": json.dumps(about | {"column_indexes": []})}
        table = table.replace_schema_metadata(table.schema.metadata | noted)
    write_table(table, sink := pa.BufferOutputStream())
    data = sink.getvalue().to_pybytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = data[start:-8]
    for name in (field.name.encode() for field in table.schema if field.metadata == INTERVAL):
        declaration = b"(?s)" + _BEFORE_NAME + b"..?" + re.escape(name) + b"(?=\0)"
        footer = re.sub(declaration, lambda found: found[0] + _IS_INTERVAL, footer, count=1)
    path.write_bytes(data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
