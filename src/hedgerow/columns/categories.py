"""Columns of categories, in which `Red` and `red ` are one value."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import FLAGS, MISSING, UNKNOWN, Cells
from hedgerow.columns.numbers import PLAIN, exact_numbers
from hedgerow.core.ids import sort_key, whole
from hedgerow.core.names import folded


def find_categories(cells: Cells, notes: list[str], keep_case: bool = False) -> tuple[Any, ...]:
    """Each category under its commonest spelling: the commonest first, whatever the rows' order."""
    coded = exact_numbers(cells) is not None
    spellings: dict[Hashable, Counter[Hashable]] = defaultdict(Counter)
    counts = np.bincount(cells.codes, minlength=len(cells.values)).tolist()
    for value, count in zip(cells.values, counts, strict=True):
        if value not in (MISSING if coded else UNKNOWN):
            value = whole(float(value) if coded else value)
            spellings[category_key(value, keep_case)][value] += count
    keys = sorted(spellings, key=lambda key: (-spellings[key].total(), str(key).casefold(), key))
    groups = [spellings[key] for key in keys]
    for one, other, *_ in [seen for seen in groups if len(seen) > 1 and not keep_case][:1]:
        notes.append(
            f"In column {cells.name!r}, spellings such as {one!r} and {other!r} are one value; "
            "--categorical keeps letter case apart."
        )
    return tuple(max(sorted(seen, key=sort_key), key=seen.__getitem__) for seen in groups)


def read_categories(cells: Cells, levels: Sequence[Any], keep_case: bool = False) -> pd.Categorical:
    """Each cell as one of the levels or, if it is none of them, as itself."""
    known = {category_key(level, keep_case): level for level in levels}
    coded = bool(levels) and not any(isinstance(level, str) for level in levels)

    def level(value: Any) -> Any:
        if value in (MISSING if coded else UNKNOWN):
            return None
        if coded and isinstance(value, str):
            number = FLAGS.get(value.casefold(), value)
            value = float(number) if PLAIN["."].fullmatch(number) else value
        key = category_key(whole(value), keep_case)
        return known.get(key, flags.get(key, whole(value)))

    # Fitted on True and False, a column takes 1 and 0 for them.
    flags = {FLAGS[folded(one)]: one for one in levels if folded(one) in FLAGS}
    found = list(map(level, cells.values))
    names = sorted(
        {*levels, *found} - {None},
        key=lambda x: (folded(x) if isinstance(x, str) else "", sort_key(x)),
    )
    positions = {name: at for at, name in enumerate(names)}
    codes = np.array([positions.get(name, -1) for name in found], np.int64)[cells.codes]
    return pd.Categorical.from_codes(codes, pd.Index(names))


def category_key(value: Hashable, keep_case: bool = False) -> str:
    """What all the spellings of a category have in common."""
    return (
        unicodedata.normalize("NFC", str(value)) if keep_case else folded(value).removesuffix(".")
    )
