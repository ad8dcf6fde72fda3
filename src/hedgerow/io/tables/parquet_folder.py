"""The files of a Parquet folder, and the columns that its subfolders are named for."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from hedgerow.columns.cells import typed_ids
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike, refusing_damage

# In these, a log says which of the files still count.
_LOGS = {"Delta Lake": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}
_OTHER_FOLDERS = ("*.mtx*", "*hyperedges*.txt*", "*nverts*.txt*")  # 10x's and Benson's.
_HIDDEN = re.compile(r"\..*|_[^=]*")  # As Spark has it: `_temporary`, but not `_year=2024`.


def is_parquet(path: PathLike) -> bool:
    """Whether a file starts as Parquet does, and not as text about the gene PAR1."""
    if (file := Path(path).expanduser()).is_file():
        with suppress(OSError), file.open("rb") as stream:
            return stream.read(4) == b"PAR1" and b"\0" in stream.read(4096)
    return False


def parquet_files(path: PathLike) -> list[Path]:
    """Those in a folder and below it, in the order of their rows. None for any other path."""
    folder = Path(path).expanduser().absolute()
    if path == "-" or not folder.is_dir() or any(any(folder.glob(x)) for x in _OTHER_FOLDERS):
        return []
    # One with the suffix counts even if it is damaged, so that it is refused and not skipped.
    files = [x for x in visible_files(folder) if x.suffix.lower() == ".parquet" or is_parquet(x)]
    for parent in {parent for file in files for parent in file.parents}:
        for kind, log in _LOGS.items():
            if any(parent.glob(log)):
                raise InputError(
                    f"{parent} is a table of {kind}, whose files also hold deleted and replaced "
                    "rows: hedgerow does not read that format; export the table as plain Parquet"
                )
    return sorted(files, key=_order)


def visible_files(folder: Path) -> list[Path]:
    """All in a folder and below it, but for logs, checksums and unfinished work."""
    import pyarrow.dataset as ds

    with refusing_damage(str(folder), "folder"):
        found = ds.dataset(folder, pa.schema([]), "parquet", ignore_prefixes=["."])
    files = map(Path, found.files)
    return [x for x in files if not any(map(_HIDDEN.fullmatch, x.relative_to(folder).parts))]


def _order(file: Path) -> str:
    """Part 10 follows part 2. Subfolders go by number for Dask, and for other writers as text."""

    def by_number(text: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text)

    is_dasks = re.fullmatch(r"part\.\d+\.parquet", file.name)
    return by_number(str(file)) if is_dasks else f"{file.parent}/{by_number(file.name)}"


def partition_columns(root: Path, files: list[Path], by_pandas: bool) -> dict[str, Any]:
    """For each column that subfolders name, as in `year=2024`, the value of each file."""
    import pyarrow.dataset as ds

    paths = [file.relative_to(root).as_posix() for file in files]
    names = dict.fromkeys(unquote(x) for path in paths for x in re.findall("([^/=]+)=.*?/", path))
    # As text, since Arrow's own guess would make the number 1 of the code 01.
    hive = ds.partitioning(pa.schema(dict.fromkeys(names, pa.string())), flavor="hive")
    keys = [ds.get_partition_keys(hive.parse(path)) for path in paths]
    return {name: _typed([own.get(name) for own in keys], by_pandas) for name in names}


def _typed(texts: list[str | None], by_pandas: bool) -> Any:
    """pandas and Dask read such a column back as categories. DuckDB and Spark find dates too."""
    encoded = pa.array(texts, pa.string()).dictionary_encode()
    values, places = pa.array(typed_ids(encoded.dictionary.to_pylist())), encoded.indices
    if by_pandas:
        return pa.DictionaryArray.from_arrays(places, values)
    with suppress(pa.ArrowException):
        values = values.cast(pa.date32())
    return values.take(places)
