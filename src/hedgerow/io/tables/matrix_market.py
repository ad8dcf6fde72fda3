"""Matrix Market, and the barcode and feature files that 10x Genomics puts beside it."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from hedgerow.columns.annotated import TYPES, Annotated
from hedgerow.core.names import distinct
from hedgerow.core.words import counted
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import PathLike, Source, read_source, refusing_damage

BANNER = b"%%matrixmarket"
MAX_EMPTY = 50_000_000  # Rows or columns beyond the stored values cost memory but no bytes.

_MATRIX = re.compile(r"(.*?)(?:matrix)?\.mtx(?:\.gz)?", re.IGNORECASE)


def check_shape(shape: tuple[int, ...], stored: int, name: str) -> None:
    """Refuse a sparse matrix whose shape is out of all proportion to what it holds."""
    if max(shape) > stored + MAX_EMPTY:
        raise LimitError(
            f"{name} claims the shape {shape} for {stored:,} values; the limit is {MAX_EMPTY:,} "
            "rows or columns more than there are values"
        )


def matrix_in(folder: Path) -> Path | None:
    """The Matrix Market file of a folder that has just one."""
    found = [*folder.glob("*.mtx"), *folder.glob("*.mtx.gz")]
    return found[0] if len(found) == 1 else None


def companions(path: PathLike) -> dict[str, Path]:
    """The files beside a matrix, and with its prefix, that name its "barcodes" and "features"."""
    path, found = Path(path).expanduser(), {}
    if parts := _MATRIX.fullmatch(path.name):
        for word, part in (("genes", "features"), ("features",) * 2, ("barcodes",) * 2):
            for ending in (".tsv.gz", ".tsv"):
                if (beside := path.with_name(parts[1] + word + ending)).is_file():
                    found[part] = beside
    return found


def read_matrix_market(source: Source, transpose: bool | None) -> Annotated:
    """With barcodes beside it the file is genes by cells, and by default the cells become rows."""
    from scipy.io import mminfo, mmread

    text = source.utf8.strip() + b"\n"
    with refusing_damage(source.name, "Matrix Market file"):
        rows, columns, stored, *_ = mminfo(io.BytesIO(text))
        if stored > len(text):
            raise ValueError(f"the header promises {stored:,} values")
        check_shape((rows, columns), stored, source.name)
        values = mmread(io.BytesIO(text), spmatrix=False)

    paths = companions(source.name)
    names = {part: _names(path, source.encoding) for part, path in paths.items()}
    sides = ["features", "barcodes"]
    lengths = [len(names.get(part, ())) for part in sides]
    if np.equal(lengths[::-1], values.shape).sum() > np.equal(lengths, values.shape).sum():
        sides.reverse()  # Some tools write cells by genes.
    for part, size in zip(sides, values.shape, strict=True):
        if part in names and len(names[part]) != size:
            raise InputError(
                f"{paths[part]} has {counted(len(names[part]), 'line')}, which does not fit the "
                f"{rows:,} x {columns:,} of {source.name}; mend it, or move it away"
            )
    notes = [f"Names are from {' and '.join(x.name for x in paths.values())}."] * bool(paths)
    by_features = sides[0] == "features"
    if transpose is None and paths and by_features:
        transpose = True
        notes.append("The file is features by barcodes; the barcodes became the rows.")
    elif transpose is None and not paths and b"%metadata_json" in text[:200]:
        notes.append("This looks like 10x's genes by cells; --transpose makes the cells the rows.")
    cells = values.T if by_features else values
    found = Annotated(cells, names.get("barcodes"), names.get("features"), (*notes,)).genes_alone()
    found = found if bool(transpose) == by_features else found.transposed()
    if found.rows is None:
        return found
    return found._replace(rows=found.rows.set_axis(distinct(found.rows.index)))


def _names(path: Path, encoding: str | None) -> pd.DataFrame:
    """Indexed by a line's second cell, which for a gene is its symbol, or else by its only one."""
    lines = read_source(path, encoding).utf8.decode().strip().split("\n")
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    types = {TYPES: [row[2] for row in rows]} if min(map(len, rows)) > 2 else {}
    return pd.DataFrame(types, [row[:2][-1] for row in rows])
