"""Columns of categories, in which `Red` and `red ` are one value."""

import unicodedata
from collections.abc import Hashable

import numpy as np
import pandas as pd

from hedgerow.core.ids import sort_key
from hedgerow.io.cells import UNKNOWN, Cells, whole
from hedgerow.io.names import folded
from hedgerow.io.numbers import plain_numbers


def as_categories(cells: Cells, notes: list[str], keep_case: bool = False) -> pd.Categorical:
    """Each category under its commonest spelling, in an order that the rows' order cannot sway."""
    numbers = plain_numbers(cells)
    if numbers is not None:
        codes, distinct = pd.factorize(numbers, sort=True)
        return pd.Categorical.from_codes(codes, pd.Index([whole(x) for x in distinct.tolist()]))
    counts = np.bincount(cells.codes, minlength=len(cells.values)).tolist()
    values = [whole(value) for value in cells.values]
    keys = [category_key(value, keep_case) for value in values]
    spellings: dict[Hashable, dict[Hashable, int]] = {}
    for key, value, count in zip(keys, values, counts, strict=True):
        if value not in UNKNOWN:
            seen = spellings.setdefault(key, {})
            seen[value] = seen.get(value, 0) + count
    order = sorted(spellings, key=sort_key)
    groups = [spellings[key] for key in order]
    for seen in [seen for seen in groups if len(seen) > 1][:1] if not keep_case else ():
        one, other, *_ = seen
        notes.append(
            f"In column {cells.name!r}, spellings such as {one!r} and {other!r} are one value; "
            "--categorical keeps letter case apart."
        )
    names = [max(sorted(seen, key=sort_key), key=seen.__getitem__) for seen in groups]
    positions = {key: at for at, key in enumerate(order)}
    codes = np.array([positions.get(key, -1) for key in keys])[cells.codes]
    return pd.Categorical.from_codes(codes, pd.Index(names))


def category_key(value: Hashable, keep_case: bool = False) -> Hashable:
    """What all the spellings of a category have in common."""
    if not isinstance(value, str):
        return value
    return unicodedata.normalize("NFC", value) if keep_case else folded(value).removesuffix(".")
