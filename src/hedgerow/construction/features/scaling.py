"""From a table's features to one matrix of scaled values."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from hedgerow.core.jit import flat_kernel
from hedgerow.core.sorting import argsort_rows
from hedgerow.core.vectors import aligned
from hedgerow.parallel import map_blocks

SCALINGS = ("rank", "minmax", "none")
CELLS_PER_TASK = 2**17


def raw_values(features: pd.DataFrame, levels: Mapping[Hashable, pd.Index]) -> np.ndarray:
    """The features as floats: NaN if missing; a category's position in `levels`, or -1."""
    if not levels:
        return features.to_numpy(np.float64)
    values = np.empty(features.shape, order="F")
    for at, (name, column) in enumerate(features.items()):
        if name in levels:
            codes = np.append(levels[name].get_indexer(column.cat.categories), np.nan)
            column = codes[column.cat.codes.to_numpy()]
        values[:, at] = column
    return values


def varying_columns(values: np.ndarray) -> np.ndarray:
    """Which columns tell some rows apart, if only by where they are missing."""
    least, greatest = values.min(axis=0), values.max(axis=0)
    varying = least != greatest
    if np.isnan(least).any():  # A column with gaps counts as varying, unless it is all gaps.
        varying &= ~np.isnan(values).all(axis=0)
    return varying


def scale(
    values: np.ndarray, columns: np.ndarray, categorical: np.ndarray, scaling: str
) -> np.ndarray:
    """The chosen columns, scaled, as a new row-major matrix. Category codes stay as they are."""
    scaled = aligned((len(values), len(columns)), np.float64)

    def scale_some(part: slice) -> None:
        block = np.ascontiguousarray(values.T[columns[part]], np.float64)
        numeric = ~categorical[part]
        if scaling == "rank":
            _rank(block, argsort_rows(block), numeric)
        # Halves, so that the span of the largest floats does not overflow.
        low, high = np.fmin.reduce(block, axis=1) / 2, np.fmax.reduce(block, axis=1) / 2
        stretch = numeric & (scaling != "none")
        block /= 2
        block -= np.where(stretch, low, 0)[:, None]
        block /= np.where(stretch & (high > low), high - low, 0.5)[:, None]
        block[np.isnan(block)] = np.nan  # One bit pattern for missing, and below for zero.
        np.add(block.T, 0.0, out=scaled[:, part])

    width = max(8, CELLS_PER_TASK // len(values))
    tasks = [(slice(start, start + width),) for start in range(0, len(columns), width)]
    list(map_blocks(scale_some, tasks, step="Scaling columns"))
    return scaled


@flat_kernel
def _rank(block: np.ndarray, order: np.ndarray, numeric: np.ndarray) -> None:
    """Replace each value by twice its average rank."""
    rows = block.shape[1]
    for c in range(len(block)):
        start = 0
        while numeric[c] and start < rows and block[c, order[c, start]] <= np.inf:
            stop = start + 1
            while stop < rows and block[c, order[c, stop]] == block[c, order[c, start]]:
                stop += 1
            for at in range(start, stop):
                block[c, order[c, at]] = start + stop
            start = stop
