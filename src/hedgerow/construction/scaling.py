"""From a table's features to one matrix of scaled values."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from hedgerow.core.jit import kernel
from hedgerow.core.sorting import argsort_rows
from hedgerow.parallel import map_blocks

SCALINGS = ("rank", "minmax", "none")
CELLS_PER_TASK = 2**19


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
    return ~(values.min(axis=0) == values.max(axis=0)) & ~np.isnan(np.fmax.reduce(values, axis=0))


def scale(
    values: np.ndarray, columns: np.ndarray, categorical: np.ndarray, scaling: str
) -> np.ndarray:
    """The chosen columns, scaled, as a new row-major matrix. Category codes stay as they are."""
    scaled = np.empty((len(values), len(columns)))

    def scale_some(part: slice) -> None:
        block = np.ascontiguousarray(values.T[columns[part]])
        numeric = ~categorical[part]
        if scaling == "rank":
            _rank(block, argsort_rows(block), numeric)
        _store(block, numeric & (scaling != "none"), scaled, part.start)

    width = max(4, CELLS_PER_TASK // len(values))
    tasks = [(slice(start, start + width),) for start in range(0, len(columns), width)]
    list(map_blocks(scale_some, tasks, step="Scaling columns"))
    return scaled


@kernel
def _rank(block: np.ndarray, order: np.ndarray, numeric: np.ndarray) -> None:
    """Replace each value by twice its average rank."""
    rows = block.shape[1]
    for c in range(len(block)):
        start = 0
        while numeric[c] and start < rows and not np.isnan(block[c, order[c, start]]):
            stop = start + 1
            while stop < rows and block[c, order[c, stop]] == block[c, order[c, start]]:
                stop += 1
            for at in range(start, stop):
                block[c, order[c, at]] = start + stop
            start = stop


@kernel
def _store(block: np.ndarray, stretch: np.ndarray, scaled: np.ndarray, first: int) -> None:
    """Min-max the columns to stretch, with one bit pattern for zero and one for missing."""
    low, span = np.zeros(len(block)), np.full(len(block), 0.5)
    for c in range(len(block)):
        if stretch[c]:
            least, most = np.inf, -np.inf
            for value in block[c]:
                least = value if value < least else least
                most = value if value > most else most
            # Halves, so that the span of the largest floats does not overflow.
            low[c], span[c] = least / 2, (most / 2 - least / 2 if most > least else 0.5)
    for row in range(block.shape[1]):
        for c in range(len(block)):
            value = (block[c, row] / 2 - low[c]) / span[c] + 0.0
            scaled[row, first + c] = np.nan if np.isnan(value) else value
