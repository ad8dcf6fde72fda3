"""NumPy's .npy, and the .npz of a SciPy sparse matrix or of a single array."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.annotated import Annotated
from hedgerow.core.words import listed
from hedgerow.errors import InputError
from hedgerow.io.files import Source, open_zip, refusing_damage
from hedgerow.io.tables.matrix_market import check_shape


def read_npy(source: Source) -> pd.DataFrame:
    """One or two dimensions, or a structured array."""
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


def is_npz(source: Source) -> bool:
    """Whether it is a zip archive whose first member is an array."""
    length = int.from_bytes(source.data[26:28], "little")
    return source.data.startswith(b"PK\x03\x04") and source.data[30 : 30 + length].endswith(b".npy")


def read_npz(source: Source) -> pd.DataFrame | Annotated:
    """What `scipy.sparse.save_npz` wrote, or the only array of `numpy.savez`."""
    with refusing_damage(source.name, ".npz file"), open_zip(source) as archive:
        if len(names := archive.namelist()) == 1:
            return read_npy(replace(source, data=archive.read(names[0])))
        if "format.npy" not in names:
            raise InputError(
                f"{source.name} holds several arrays ({listed([x[:-4] for x in names])}); save the "
                "table alone, with numpy.save or scipy.sparse.save_npz"
            )
        matrix = sparse.load_npz(io.BytesIO(source.data))
        check_shape(matrix.shape, matrix.nnz, source.name)
        if hasattr(matrix, "check_format"):  # SciPy's kernels trust the indices.
            matrix.check_format(full_check=True)
        return Annotated(matrix)
