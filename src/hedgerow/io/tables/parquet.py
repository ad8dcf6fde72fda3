"""Parquet files and folders, and Arrow's own files, also called Feather."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.columns.cells import Place, typed_ids
from hedgerow.columns.frames import as_frame
from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import PIECE_CELLS, Parts, Piece, is_numbered
from hedgerow.core.words import few
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, Source

PART_CELLS = 2**23  # A part is at least one row group, and else about so large.
_SUFFIXES = (".parquet", ".parq", ".pq")
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_UNNAMED = re.compile(r"__index_level_\d+__|__null_dask_index__")


@contextmanager
def _sound(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a damaged or cut-off Parquet file: {error}") from None


def read_parquet(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    from pyarrow.parquet import ParquetFile

    with _sound(source.name):
        return as_frame(ParquetFile(pa.BufferReader(source.data)).read())


def parquet_files(path: PathLike) -> list[Path]:
    """Those in a folder and below it, with part 10 after part 2. None for any other path."""
    folder = Path(path).expanduser()
    if path == "-" or not folder.is_dir():
        return []
    files = chain(folder.iterdir(), (x for keyed in folder.glob("*=*") for x in keyed.rglob("*")))
    found = [
        x for x in files if x.suffix.lower() in _SUFFIXES and x.name[0] not in "._" and x.is_file()
    ]
    return sorted(found, key=lambda x: re.sub(r"\d+", lambda n: n[0].zfill(20), str(x)))


def parquet_parts(path: PathLike) -> Parts:
    """A file, or a folder of them, whose subfolders may be named `column=value`."""
    from pyarrow.parquet import read_metadata

    root, parts, total = Path(path).expanduser().absolute(), [], 0
    files = parquet_files(root) or [root]
    names, abouts = [str(Path(path) / file.relative_to(root)) for file in files], []
    for file, name in zip(files, names, strict=True):
        with _sound(name):
            abouts.append(read_metadata(file))
    keys = _keys([file.relative_to(root).parts[:-1] for file in files])
    schema = _common_schema([about.schema.to_arrow_schema() for about in abouts], keys, names)
    # An unnamed index that starts again in each file names no row.
    firsts = [_first_id(about) for about in abouts if about.num_rows]
    indexed = len(set(firsts) - {None}) == len(firsts) or len(files) == 1
    for at, about in enumerate(abouts):
        sizes = np.array([about.row_group(x).num_rows for x in range(about.num_row_groups)], int)
        starts, own = np.cumsum(sizes) - sizes, {key: values[at] for key, values in keys.items()}
        for part in np.unique(numbers := starts * about.num_columns // PART_CELLS):
            if groups := np.flatnonzero((numbers == part) & (sizes > 0)).tolist():
                places = int(starts[groups[0]]), total + int(starts[groups[0]])
                parts.append(
                    _RowGroups(files[at], names[at], groups, *places, own, schema, indexed)
                )
        total += about.num_rows
    if not total:
        raise InputError(f"{path} has no rows")
    return Parts(str(path), parts, total)


def _keys(folders: list[tuple[str, ...]]) -> dict[str, Any]:
    """By column, each file's value: integers if all are such as they stand, so that 01 stays
    text."""
    pairs = [[x.split("=", 1) for x in own if "=" in x] for own in folders]
    found = [{unquote(key): unquote(value) for key, value in own} for own in pairs]
    columns = {}
    for key in dict.fromkeys(key for own in found for key in own):
        texts = [own.get(key, _NULL_KEY) for own in found]
        known = iter(typed_ids([text for text in texts if text != _NULL_KEY]))
        columns[key] = pa.array([None if text == _NULL_KEY else next(known) for text in texts])
    return columns


def _common_schema(schemas: list[pa.Schema], keys: dict[str, Any], names: list[str]) -> pa.Schema:
    """Types that hold every file's values, so that all pieces, and their results, are alike."""

    def widened(field: pa.Field) -> pa.Field:
        if not pa.types.is_dictionary(kind := field.type):
            return field
        return field.with_type(pa.dictionary(pa.int32(), kind.value_type, kind.ordered))

    plain = [
        pa.schema([widened(x) for x in own if not _UNNAMED.fullmatch(x.name)]) for own in schemas
    ]
    for own, name in zip(plain, names, strict=True):
        if odd := (set(own.names) ^ set(plain[0].names)) - set(keys):
            raise InputError(f"{name} differs from {names[0]} in its columns: {few(sorted(odd))}")
    try:
        schema = pa.unify_schemas(plain, promote_options="permissive") if plain[1:] else plain[0]
    except pa.ArrowException as error:
        raise InputError(
            f"the files beside {names[0]} differ in a column's type: {error}"
        ) from None
    return pa.schema(
        [*schema, *((key, x.type) for key, x in keys.items() if key not in schema.names)]
    )


def _span(schema: pa.Schema) -> dict[str, Any] | None:
    """pandas saves an evenly spaced index by its ends alone."""
    saved = (schema.pandas_metadata or {}).get("index_columns", [])
    return next((x for x in saved if isinstance(x, dict)), None)


def _first_id(about: Any) -> Any:
    """The least value of a file's unnamed index, if it has one."""
    if span := _span(about.schema.to_arrow_schema()):
        return span["start"]
    columns = map(about.row_group(0).column, range(about.num_columns))
    found = next((x.statistics for x in columns if _UNNAMED.fullmatch(x.path_in_schema)), None)
    return None if found is None else found.min


@dataclass(frozen=True)
class _RowGroups:
    """Of one file, from its row `first`, which is row `start` of the table."""

    path: Path
    name: str
    groups: list[int]
    first: int
    start: int
    keys: dict[str, Any]
    schema: pa.Schema
    indexed: bool

    def __call__(self) -> Iterator[Piece]:
        from pyarrow.parquet import ParquetFile

        with _sound(self.name), ParquetFile(self.path, buffer_size=2**16, pre_buffer=False) as file:
            size, done = max(1, PIECE_CELLS // file.metadata.num_columns), 0
            for batch in file.iter_batches(size, self.groups, use_threads=False):
                yield self._piece(batch, done)
                done += len(batch)

    def _piece(self, batch: pa.RecordBatch, done: int) -> Piece:
        held = dict(zip(batch.schema.names, batch.columns, strict=True))
        cells = {key: pa.repeat(value, len(batch)) for key, value in self.keys.items()} | held
        columns = {x.name: cells[x.name].cast(x.type) for x in self.schema}
        columns |= {x: held[x] for x in held if self.indexed and x not in columns}
        table = pa.table(columns, metadata=batch.schema.metadata)
        frame, rows = as_frame(table), np.arange(done, done + len(table))
        if isinstance(frame.index, pd.RangeIndex):
            frame.index = pd.Index(self.start + rows)
            if (span := _span(table.schema)) and (self.indexed or span["name"]):
                frame.index = pd.Index(
                    span["start"] + span["step"] * (self.first + rows), name=span["name"]
                )
        if table.num_columns == frame.shape[1] and not is_numbered(frame.index, self.start + done):
            table = table.add_column(0, str(frame.index.name or "index"), pa.array(frame.index))
        if _UNNAMED.fullmatch(str(frame.index.name)):
            frame.index.name = None
        place = Place(self.name, lambda row: f"row {self.first + done + row + 1}")
        grid = Grid(frame, place, named=frame.columns.dtype.kind != "i")
        return Piece(self.start + done, grid, _to_write(table))


def _to_write(table: pa.Table) -> pa.Table:
    """With an unnamed index as a column, and with what pandas needs to restore the other types."""
    names = ["index" if _UNNAMED.fullmatch(x) else x for x in table.column_names]
    if (about := table.schema.pandas_metadata) is None:
        return table.rename_columns(names)
    about["index_columns"] = [x for x in about["index_columns"] if x in names]
    about["columns"] = [x for x in about["columns"] if x.get("field_name") in names]
    about["column_indexes"] = []
    return table.rename_columns(names).replace_schema_metadata({"pandas": json.dumps(about)})


def read_feather(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    try:
        return as_frame(pa.ipc.open_file(pa.BufferReader(source.data)).read_all())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Arrow file: {error}") from None
