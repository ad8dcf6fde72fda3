"""Values that the user says mean "unknown", such as -999, or NA among labels."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hedgerow.columns.categories import category_key
from hedgerow.columns.cells import Cells, holds_lists
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import PLAIN, plain_numbers
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name
from hedgerow.core.words import counted, few, listed

Words = Mapping[int, Sequence[str]]  # By the position of a column.
SPARSE = -1  # In place of a position: every sparse column.


def is_one_of(value: Any, words: Iterable[Any]) -> bool:
    """Whether a value is one of these in any letter case or, as a number, in any spelling."""
    return _key(value) in map(_key, words)


def _key(value: Any) -> Hashable:
    text = category_key(whole(value))
    return float(text) if PLAIN["."].fullmatch(text) or text in ("inf", "-inf") else text


def _holding(cells: Cells, words: Sequence[str]) -> np.ndarray:
    if holds_lists(cells.column):
        return np.zeros(len(cells.column), bool)
    keys, numbers = set(map(_key, words)), plain_numbers(cells)
    if cells.column.dtype.kind in "iuf":
        numbers = cells.column.to_numpy(float, na_value=np.nan)
    if numbers is not None:
        return np.isin(numbers, numbers_among(words))
    # A word that is there as typed means just that: `aa` is not `AA` among genotypes.
    keys -= {_key(x) for x in set(words).intersection(cells.values) if not PLAIN["."].fullmatch(x)}
    return np.array([x in words or _key(x) in keys for x in cells.values], bool)[cells.codes]


def numbers_among(words: Iterable[str]) -> tuple[float, ...]:
    return tuple(key for key in map(_key, words) if isinstance(key, float))


def by_column(grid: Grid, missing: Sequence[Any], labels: int | None) -> dict[int, list[str]]:
    """`COLUMN=VALUE` is about one column. A bare value is about the labels if they hold it, as -1
    may be a true value elsewhere, and otherwise about every column."""
    names, words = grid.frame.columns, dict[int, list[str]]()
    for word in (str(whole(value)) for value in missing):
        name, sign, value = word.partition("=")
        places: Iterable[int] = [*range(len(names)), *[SPARSE] * (grid.matrix is not None)]
        if sign and name:
            places, word = [find_name(names, name, "column", grid.place.name)], value
        elif labels is not None and _holding(grid.cells(labels), [word]).any():
            places = [labels]
        for at in places:
            words.setdefault(at, []).append(word)
    return words


def blanked(grid: Grid, words: Words) -> Grid:
    """The grid without those values, and with a note of how many there were."""
    if not words:
        return grid
    frame, found = grid.frame.copy(deep=False), []
    matrix = grid.matrix
    stored = matrix.values.nnz if matrix else 0
    for at, values in words.items():
        if at == SPARSE and matrix is not None:
            matrix = matrix.without_values(numbers_among(values))
            found.append(
                counted(stored - matrix.values.nnz, "sparse cell") + ", which count as zero"
            )
        elif (hit := _holding(cells := grid.cells(at), values)).any():
            frame.isetitem(at, cells.column.mask(hit))
            found.append(f"{counted(int(hit.sum()), 'cell')} of {cells.name}")
    values = sorted({word for each in words.values() for word in each})
    note = f"Taken as missing ({listed(values)}): {few(found, 10) or 'no cell'}."
    return replace(grid, frame=frame, matrix=matrix, notes=(*grid.notes, note))
