"""AnnData's .h5ad: the matrix `X`, its names, and `obs` as annotations.

It is read with h5py by the format's specification, because anndata itself holds pandas below 3.
"""

import io
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.annotated import Annotated
from hedgerow.errors import InputError
from hedgerow.io.files import Source, check_unpacked_size, refusing_damage
from hedgerow.io.tables.matrix_market import check_shape

SIGNATURE = b"\x89HDF\r\n\x1a\n"


def read_h5ad(source: Source, transpose: bool | None) -> Annotated:
    """Observations by variables or, transposed, the variables with `var` as their annotations."""
    try:
        import h5py
    except ImportError:
        raise InputError(
            f"{source.name} is AnnData, which needs h5py: install hedgerow with its extra 'h5ad'"
        ) from None

    def check(name: str, link: Any) -> None:
        if isinstance(link, h5py.ExternalLink):
            raise ValueError(f"{name} lies in another file")
        if isinstance(link, h5py.HardLink) and isinstance(item := file[name], h5py.Dataset):
            if item.external or item.is_virtual:
                raise ValueError(f"{name} lies in another file")
            check_unpacked_size(item.nbytes, len(source.data), source.name)

    with (
        refusing_damage(source.name, ".h5ad file", TypeError),
        h5py.File(io.BytesIO(source.data)) as file,
    ):
        file.visititems_links(check)
        if "X" not in file:
            raise InputError(f"{source.name} has no matrix X, as an AnnData file needs here")
        values, rows, columns = _matrix(file["X"], source), _frame(file["obs"]), _frame(file["var"])
        if values.shape != (len(rows), len(columns)):
            raise ValueError("X does not fit obs and var")
    found = Annotated(values, rows, columns).genes_alone()
    return found.transposed() if transpose else found


def _matrix(item: Any, source: Source) -> Any:
    if hasattr(item, "dtype"):
        return item[()]
    kind = item.attrs.get("encoding-type") or item.attrs["h5sparse_format"]
    shape = tuple(map(int, item.attrs.get("shape", item.attrs.get("h5sparse_shape"))))
    check_shape(shape, len(item["data"]), source.name)
    arrays = tuple(item[part][()] for part in ("data", "indices", "indptr"))
    matrix = (sparse.csc_array if "csc" in str(kind) else sparse.csr_array)(arrays, shape)
    matrix.check_format(full_check=True)
    return matrix


def _frame(item: Any) -> pd.DataFrame:
    if hasattr(item, "dtype"):  # Before AnnData 0.7, a frame was one structured array.
        columns = {name: _decoded(item[name]) for name in item.dtype.names}
        index = columns.pop(item.dtype.names[0])
        for name, codes in columns.items():
            if (levels := item.file.get(f"uns/{name}_categories")) is not None:
                levels = _decoded(np.atleast_1d(levels[()]))
                columns[name] = pd.Categorical.from_codes(codes, levels)
        return pd.DataFrame(columns, index)
    columns = {name: _column(item[name]) for name in _decoded(item.attrs["column-order"])}
    return pd.DataFrame(columns, _column(item[item.attrs["_index"]]))


def _column(item: Any) -> Any:
    if hasattr(item, "dtype"):
        if "categories" not in item.attrs:
            return _decoded(item[()])
        return pd.Categorical.from_codes(item[()], _column(item.file[item.attrs["categories"]]))
    if "codes" in item:
        ordered = bool(item.attrs.get("ordered"))
        return pd.Categorical.from_codes(item["codes"][()], _column(item["categories"]), ordered)
    return np.where(item["mask"][()], None, _column(item["values"]))


def _decoded(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "OS":
        return values
    return np.array([x.decode() if isinstance(x, bytes) else x for x in values.tolist()], object)
