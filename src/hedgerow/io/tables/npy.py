"""NumPy's .npy."""

import io

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.io.files import Source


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
