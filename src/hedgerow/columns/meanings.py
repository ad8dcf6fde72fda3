"""What a table's numbers mean beyond their spelling: sentinels, and columns that are circles."""

import shlex
from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from hedgerow.columns.circles import find_circle
from hedgerow.columns.forms import Form
from hedgerow.columns.sentinels import find_sentinel, means_unknown, spelled
from hedgerow.core.words import counted, few

Forms = Mapping[Hashable, Form]
NAMED = 20


def with_sentinels(
    forms: Forms, numbers: np.ndarray, literal: Collection[Hashable], notes: list[str]
) -> Forms:
    """The forms with their sentinels, and in `notes` a sentence on each.

    `numbers` has a column for each form that is no category. Those named in `literal` count as
    evidence, but stay as they are.
    """
    names = [name for name, form in forms.items() if form.kind != "category"]
    is_amount = [forms[name].kind == "number" for name in names]
    if not all(is_amount):
        names, numbers = [x for x in names if forms[x].kind == "number"], numbers[:, is_amount]
    found = dict(forms)
    while (sentinel := find_sentinel(numbers)) is not None:  # -9999 may hide -999 behind it.
        unknown = np.array([means_unknown(sentinel, column) for column in numbers.T])
        held = (numbers == sentinel) & unknown
        numbers = np.where(held, np.nan, numbers)
        cells = {names[at]: held[:, at].sum() for at in np.flatnonzero(unknown)}
        cells = {name: count for name, count in cells.items() if name not in literal}
        for name in cells:
            found[name] = replace(found[name], sentinels=(*found[name].sentinels, sentinel))
        if holders := [name for name, count in cells.items() if count]:
            notes.append(
                f"{spelled(sentinel)} lies far from all other values, so it was taken as missing "
                f"in {counted(sum(cells.values()), 'cell')} of {counted(len(holders), 'column')}. "
                + _undoing(holders)
            )
    return found


def without_sentinels(labels: pd.Series, forms: Forms, notes: list[str]) -> pd.Series:
    """Labels that are numbers share the features' sentinels."""
    for sentinel in sorted({x for form in forms.values() for x in form.sentinels}):
        numbers = pd.to_numeric(labels, errors="coerce").to_numpy(float, na_value=np.nan)
        if (held := numbers == sentinel).any() and means_unknown(sentinel, numbers):
            labels = labels.astype(object).mask(held)
            notes.append(
                f"{spelled(sentinel)} was also taken as unknown in {counted(held.sum(), 'label')}. "
                + _undoing([labels.name])
            )
    return labels


def with_circles(
    forms: Forms, numbers: np.ndarray, literal: Collection[Hashable], notes: list[str]
) -> Forms:
    """The forms with their circles, and in `notes` a sentence on them. As `with_sentinels`."""
    names = [name for name, form in forms.items() if form.kind != "category"]
    circular = {
        name: replace(forms[name], circle=circle)
        for name, column in zip(names, numbers.T, strict=True)
        if name not in literal and (circle := find_circle(name, forms[name], column))
    }
    if circular:
        notes.append(
            "Taken as running round a circle, so that the highest and lowest values are "
            f"neighbours: {few([*circular], NAMED)}. {_undoing([*circular])}"
        )
    return {**forms, **circular}


def _undoing(names: list[Hashable]) -> str:
    how = f"give --numeric {shlex.quote(','.join(map(str, names)))}"
    if len(names) > NAMED:
        how = "name their columns in --numeric"
    return f"To keep the values as they stand, {how}."
