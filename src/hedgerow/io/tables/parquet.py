"""Parquet files and folders, and Arrow's own files, also called Feather."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.columns.cells import Place
from hedgerow.columns.frames import as_frame
from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import PIECE_CELLS, Parts, Piece
from hedgerow.core.words import few
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, Source

PART_CELLS = 2**23  # A part is at least one row group, and else about so large.
_SUFFIXES = (".parquet", ".parq", ".pq")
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
    from pyarrow import dataset, parquet

    root, parts, total, names = Path(path).expanduser().absolute(), [], 0, None
    files = parquet_files(root) or [root]
    with _sound(str(path)):
        found = dataset.dataset(
            list(map(str, files)), partitioning="hive", partition_base_dir=str(root)
        )
        types = dict(zip(found.schema.names, found.schema.types, strict=True))
    for file, fragment in zip(files, found.get_fragments(), strict=True):
        name = str(path if file == root else Path(path) / file.relative_to(root))
        with _sound(name):
            about = parquet.read_metadata(file)
        keys = {} if file == root else dataset.get_partition_keys(fragment.partition_expression)
        own = about.schema.to_arrow_schema().names
        keyed = [(x, pa.scalar(keys[x], types[x])) for x in types if x in keys and x not in own]
        own = {x for x in (*own, *keys) if not _UNNAMED.fullmatch(x)}
        if odd := own ^ (names := names or own):
            raise InputError(
                f"{name} differs from {files[0].name} in its columns: {few(sorted(odd))}"
            )
        sizes = np.array([about.row_group(at).num_rows for at in range(about.num_row_groups)], int)
        starts = np.cumsum(sizes) - sizes
        for part in np.unique(numbers := starts * about.num_columns // PART_CELLS):
            if len(groups := np.flatnonzero((numbers == part) & (sizes > 0))):
                first = int(starts[groups[0]])
                parts.append(
                    _RowGroups(
                        file, name, groups.tolist(), first, total + first, keyed, file == root
                    )
                )
        total += about.num_rows
    if not total:
        raise InputError(f"{path} has no rows")
    return Parts(str(path), parts, total)


@dataclass(frozen=True)
class _RowGroups:
    """Of one file, from its row `first`, which is row `start` of the table."""

    path: Path
    name: str
    groups: list[int]
    first: int
    start: int
    keys: list[tuple[str, Any]]
    alone: bool

    def __call__(self) -> Iterator[Piece]:
        from pyarrow.parquet import ParquetFile

        with _sound(self.name), ParquetFile(self.path, buffer_size=2**16, pre_buffer=False) as file:
            size, done = max(1, PIECE_CELLS // file.metadata.num_columns), 0
            for batch in file.iter_batches(size, self.groups, use_threads=False):
                table = pa.Table.from_batches([batch])
                for key, value in self.keys:
                    table = table.append_column(key, pa.repeat(value, len(table)))
                if not self.alone:  # Each file's unnamed index starts again, and so names no row.
                    table = table.drop_columns(list(filter(_UNNAMED.fullmatch, table.column_names)))
                yield Piece(self.start + done, self._grid(table, done), table)
                done += len(batch)

    def _grid(self, table: pa.Table, done: int) -> Grid:
        frame, rows = as_frame(table), np.arange(done, done + len(table))
        if isinstance(frame.index, pd.RangeIndex):  # pandas saves such an index by its ends alone.
            saved = (table.schema.pandas_metadata or {}).get("index_columns", [])
            span = next(
                (x for x in saved if isinstance(x, dict) and (self.alone or x["name"])), None
            )
            numbers = (
                span["start"] + span["step"] * (self.first + rows) if span else self.start + rows
            )
            frame.index = pd.Index(numbers, name=span and span["name"])
        place = Place(self.name, lambda row: f"row {self.first + done + row + 1}")
        return Grid(frame, place, named=frame.columns.dtype.kind != "i")


def read_feather(source: Source) -> pd.DataFrame:
    """The columns of one file."""
    try:
        return as_frame(pa.ipc.open_file(pa.BufferReader(source.data)).read_all())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is a damaged or cut-off Arrow file: {error}") from None
