"""Whether labels are amounts, such as prices, or kinds that happen to be numbered."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pandas as pd

from hedgerow.columns.forms import Form, find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import spelling
from hedgerow.errors import InputError

FEW_NUMBERS, FEW_CODES = 4, 30  # More fractions, or more whole numbers, are amounts.
GROUPING = 0.2  # But whole numbers that like rows share, so far beyond chance, name groups.
MANY_LABELS, STRAYS = 20, 0.1  # Among more numbers, this share of other labels are slips.
LARGEST = 1e150  # Its square is still finite.


def as_numbers(distinct: np.ndarray) -> tuple[np.ndarray, Form] | None:
    """Distinct labels read as a column of numbers, money or dates would be, if they are such."""
    if any(isinstance(label, tuple | bool) for label in distinct):
        return None
    grid = Grid.of(pd.DataFrame({"label": pd.Series(distinct).infer_objects()}))
    with suppress(InputError):
        if form := find_forms({0: (cells := grid.cells(0))}, grid).get(0):
            numbers = np.asarray(form.read(cells), float)
            return (numbers, form) if (abs(numbers) < LARGEST).all() else None
    return None


def strays(distinct: np.ndarray) -> np.ndarray:
    """Marks the few labels, such as inf or `12..5`, that keep many others from being numbers."""
    spelled = [spelling(str(label)) for label in distinct]
    numbers = [x for x in spelled if x]
    if len(numbers) <= MANY_LABELS:
        return np.zeros(len(distinct), bool)
    mark = max(".,", key=lambda mark: sum(mark in x.marks for x in numbers))
    units = "", Counter(x.unit for x in numbers).most_common(1)[0][0]
    sound = [
        x and mark in x.marks and x.unit in units and abs(float(x.plain(mark))) < LARGEST
        for x in spelled
    ]
    odd = ~np.array(list(map(bool, sound)))
    return odd if odd.mean() <= STRAYS else np.zeros_like(odd)


def are_amounts(
    numbers: np.ndarray, form: Form, n_known: int, agreement: Callable[[], float]
) -> bool:
    """Whether the distinct numbers among `n_known` labels measure something.

    `agreement` is asked only in doubt: how far like rows have the very same label, from 0 for
    chance to 1.
    """
    if (numbers % 1).any() or form.unit or form.kind == "date":
        return len(numbers) > FEW_NUMBERS
    # With one or two examples of each, even the kinds 0 to 9 would seem to be all different.
    count_up = numbers.min() >= 0 and numbers.max() < 2 * len(numbers)
    if len(numbers) > max(2 * FEW_NUMBERS, n_known / 2) and not count_up:
        return True
    return len(numbers) > FEW_CODES and agreement() < GROUPING
