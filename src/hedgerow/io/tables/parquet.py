"""A Parquet folder, or a long file, as one table that is read in parts."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.columns.frames import UNNAMED, as_frame
from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import PIECE_CELLS, Parts, Piece
from hedgerow.core.names import distinct
from hedgerow.core.words import few
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, refusing_damage
from hedgerow.io.tables.parquet_file import open_parquet, schema_of
from hedgerow.io.tables.parquet_folder import parquet_files, partition_columns, visible_files

PART_CELLS = 2**23  # A part is at least one row group, and else about so large.
_TEXTS = {pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.json_()}


class _File:
    """What a footer says of a file, whose first row is row `start` of the table.

    Attributes:
        bounds: The row at which each row group starts, and the number of rows.
        fields: Its columns, with those that it does not store: its `keys` and its `spans`.
        keys: The values in the names of its subfolders.
        spans: An evenly spaced index, which pandas saves by its ends alone.
        index: The names of the columns that are pandas' index.
    """

    def __init__(self, path: Path, name: str, start: int) -> None:
        self.path, self.name, self.start = path, name, start
        with refusing_damage(name, "Parquet file"), open_parquet(path) as file:
            sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
            self.schema = schema_of(file)
        self.bounds, self.rows = np.cumsum([0, *sizes]), sum(sizes)
        self.fields = {field.name: field for field in self.schema}
        if len(self.fields) < len(self.schema):
            raise InputError(f"{name} has two columns of one name; rename one")
        self.keys, self.spans = dict[str, Any](), dict[str, range]()
        saved = (self.schema.pandas_metadata or {}).get("index_columns", [])
        self.index = [name for name in saved if isinstance(name, str) and name in self.fields]
        for ends in (x for x in saved if isinstance(x, dict)):
            span = range(ends["start"], ends["stop"], ends["step"])
            name = "__index_level_0__" if ends["name"] is None else str(ends["name"])
            # Each file of a partitioned frame is given the whole frame's range.
            if len(span) == self.rows and name not in self.fields:
                self.index, self.spans = [name], {name: span}
                self.fields[name] = pa.field(name, pa.int64())

    def tables(self, schema: pa.Schema, groups: Any = None) -> Iterator[tuple[int, pa.Table]]:
        """Some columns of some row groups, a stretch at a time, each with its first row."""
        first = 0 if groups is None else int(self.bounds[groups[0]])
        stored = sorted(set(schema.names) & set(self.schema.names))
        with refusing_damage(self.name, "Parquet file"), open_parquet(self.path) as file:
            size = max(1, PIECE_CELLS // file.metadata.num_columns)
            for batch in file.iter_batches(size, groups, stored, use_threads=False):
                rows = np.arange(first, first + len(batch))
                cells = {name: key.take(np.zeros_like(rows)) for name, key in self.keys.items()}
                cells |= {name: pa.array(x.start + x.step * rows) for name, x in self.spans.items()}
                cells |= dict(zip(batch.schema.names, batch.columns, strict=True))
                yield first, pa.table([cells[name] for name in schema.names], schema=schema)
                first += len(batch)

    def drop_index(self) -> None:
        """One that is stored under a name stays as a column."""
        for name in [x for x in self.fields if x in self.spans or UNNAMED.fullmatch(x)]:
            del self.fields[name]
        self.index = []

    def ids(self) -> Iterator[tuple[int, pa.Table]]:
        """The columns of its index."""
        return self.tables(pa.schema([self.fields[name] for name in self.index]))

    def is_numbered(self) -> bool:
        """Whether its index says no more than where its rows stand in the table."""
        return bool(self.index) and all(
            np.array_equal(ids[0], self.start + first + np.arange(len(ids)))
            for first, ids in self.ids()
        )


def parquet_parts(path: PathLike) -> Parts:
    """A file, or a folder of them, to be read a piece at a time."""
    files, notes = _files(path)
    schema, numbered, parts = _common_schema(files), all(map(_File.is_numbered, files)), []
    for file in files:
        part_of = file.bounds[:-1] * len(file.schema) // PART_CELLS
        for part in np.unique(part_of[np.diff(file.bounds) > 0]):
            groups = np.flatnonzero(part_of == part).tolist()
            parts.append(partial(_pieces, file, groups, schema, numbered, notes))
    return Parts(str(path), parts, sum(file.rows for file in files))


def read_parquet_folder(path: PathLike) -> Grid:
    """All its rows at once."""
    files, notes = _files(path)
    schema = _common_schema(files)
    table = pa.concat_tables(rows for file in files for _, rows in file.tables(schema))
    return Grid.of_file(as_frame(table), str(path)).noting(*notes)


def _pieces(
    file: _File, groups: list[int], schema: pa.Schema, numbered: bool, notes: tuple[str, ...]
) -> Iterator[Piece]:
    for first, table in file.tables(schema, groups):
        frame, start = as_frame(table), file.start + first
        if table.num_columns == frame.shape[1]:
            frame.index = pd.RangeIndex(start, start + len(frame))
        elif frame.index.names == [None] and not numbered:
            # Without a name, a piece whose ids happen to count up would seem to have none.
            frame.index.name = distinct([*frame.columns, "index"])[-1]
        yield Piece(start, Grid.of_file(frame, file.name, first).noting(*notes), table)


def _files(path: PathLike) -> tuple[list[_File], tuple[str, ...]]:
    """Those that have rows, and a note on any that are not Parquet."""
    root = Path(path).expanduser().absolute()
    paths, files, rows = parquet_files(root) or [root], [], 0
    for found in paths:
        if (file := _File(found, str(path / found.relative_to(root)), rows)).rows:
            files.append(file)
            rows += file.rows
    if not files:
        raise InputError(f"{path} has no rows")
    by_pandas = files[0].schema.pandas_metadata is not None
    for name, values in partition_columns(root, [file.path for file in files], by_pandas).items():
        for at, file in enumerate(files):
            file.keys[name] = values.take([at])
            file.fields.setdefault(name, pa.field(name, values.type))
    if not _have_ids(files):
        for file in files:
            file.drop_index()
    others = sorted(str(x.relative_to(root)) for x in set(visible_files(root)) - set(paths))
    return files, (f"Skipped what is not Parquet: {few(others)}.",) if others else ()


def _have_ids(files: list[_File]) -> bool:
    """An unnamed index gives none if it starts again in each file, or is pandas' default."""
    index = files[0].index
    if not index or any(file.index != index for file in files):
        return False
    if not all(map(UNNAMED.fullmatch, index)):
        return True
    if all(file.spans and file.is_numbered() for file in files):
        return False
    return len({str(next(file.ids())[1][:1].to_pylist()) for file in files}) == len(files)


def _common_schema(files: list[_File]) -> pa.Schema:
    """Types that hold every file's values, so that all pieces, and their results, are alike."""
    first, fields = files[0], []
    for file in files:
        if odd := sorted(file.fields.keys() ^ first.fields.keys()):
            raise InputError(f"{file.name} differs from {first.name} in its columns: {few(odd)}")
    for name, field in first.fields.items():
        kinds = list(dict.fromkeys(file.fields[name].type for file in files))
        try:
            fields.append(pa.field(name, _common_type(kinds), metadata=field.metadata))
        except pa.ArrowException:
            raise InputError(
                f"the files beside {first.name} differ in the type of column {name!r}: {few(kinds)}"
            ) from None
    # Spark would take its own list of the columns for the whole of a file that has more.
    metadata = {k: x for k, x in (first.schema.metadata or {}).items() if b"spark" not in k}
    if about := first.schema.pandas_metadata:
        metadata[b"pandas"] = json.dumps(_for_pandas(about, first, fields))
    return pa.schema(fields, metadata)


def _common_type(kinds: list[pa.DataType]) -> pa.DataType:
    """Arrow widens numbers and times, but does not see that text has several layouts."""
    kinds = [kind for kind in kinds if kind != pa.null()] or kinds
    if all(map(pa.types.is_dictionary, kinds)):
        values = _common_type(list({kind.value_type for kind in kinds}))
        return pa.dictionary(pa.int32(), values, all(kind.ordered for kind in kinds))
    plain = {kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds}
    if len(plain) > 1 and plain <= _TEXTS:
        return pa.large_string()
    schemas = [pa.schema({"cells": kind}) for kind in plain]
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def _for_pandas(about: dict[str, Any], file: _File, fields: list[pa.Field]) -> dict[str, Any]:
    """What pandas noted of one file, made true of the table: its index, and its own dtypes."""
    noted = {x.get("field_name", x["name"]): x for x in about["columns"]}
    columns, stored = [], {field.name: field.type for field in file.schema}
    for field in fields:
        plain = {"pandas_type": "object", "numpy_type": "object", "metadata": None}
        column = noted.get(field.name, plain | {"name": field.name, "field_name": field.name})
        columns.append(column if stored.get(field.name) == field.type else column | plain)
    return about | {"index_columns": file.index, "columns": columns}
