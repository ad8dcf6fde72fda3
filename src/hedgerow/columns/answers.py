"""Columns of survey answers: words that have an order, and boxes that are ticked or blank."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.categories import category_key, find_categories
from hedgerow.columns.cells import UNKNOWN, Cells
from hedgerow.columns.forms import Form
from hedgerow.columns.grid import Grid
from hedgerow.columns.scales import Steps, find_steps, is_no_answer
from hedgerow.core.names import find_name, several
from hedgerow.core.words import few, listed
from hedgerow.errors import InputError

Order = Mapping[Hashable, Sequence[Any]]

EVERY_COLUMN = "*"
LEAST_STEPS, MOST_STEPS = 3, 15  # Two answers are as well told apart without an order.
SLIPS = 0.02  # A commoner stray answer is a category of its own.
OFTEN_BLANK = 0.2  # With fewer blanks, one word throughout is likelier a constant with gaps.
TICKS = frozenset(["1", "x", "y", "yes", "true", "on", "checked", "selected", *"✓✔☑"])
HEAD = 200  # Rows that show most columns of numbers to be no tick boxes.


def ordered_columns(grid: Grid, order: Order | None) -> dict[int, tuple[Any, ...]]:
    """By position, the answers from low to high of the columns that the user gave an order."""
    if not isinstance(order, Mapping | None):
        raise InputError('order takes the answers by column, as in {"size": ["S", "M", "L"]}')
    names, found = grid.frame.columns.tolist(), {}
    for name, answers in (order or {}).items():
        levels = tuple(several(answers))
        if len(set(map(category_key, levels))) < max(len(levels), 2):
            raise InputError(f"the order of {name!r} needs two or more answers, each only once")
        if name != EVERY_COLUMN or name in names:
            at = find_name(names, name, "column", grid.place.name)
            found[at] = levels
        elif having := [at for at in range(len(names)) if _has_only(grid.cells(at), levels)]:
            found = dict.fromkeys(having, levels) | found
        else:
            raise InputError(f"{grid.place.name} has no column of the answers {listed(levels)}")
    return found


def with_answers(
    forms: Mapping[int, Form],
    grid: Grid,
    orders: Mapping[int, tuple[Any, ...]],
    told: Collection[int],
    notes: list[str],
) -> dict[int, Form]:
    """The forms, with scales and tick boxes as such. The columns in `told` stay as they are."""
    free = {at: form for at, form in forms.items() if at not in told and at not in orders}
    slips = _slips(free, grid)
    ordered = _scales(free, slips) | {at: levels for at, levels in orders.items() if at in forms}
    skipped = set()
    for at, levels in ordered.items():
        unplaced = _unplaced(forms[at].levels, levels)
        if stray := [
            answer for answer in unplaced if not is_no_answer(answer) and answer != slips.get(at)
        ]:
            raise InputError(
                f"the order of column {grid.frame.columns[at]!r} lacks {listed(stray)}; add each "
                "answer to the order, or name it as missing"
            )
        skipped |= set(unplaced)
    if skipped:
        answers = few([repr(answer) for answer in sorted(skipped)])
        notes.append(f"Among answers that have an order, these count as missing: {answers}.")
    found = {at: Form("ordered", levels=levels) for at, levels in ordered.items()}
    return {**forms, **found, **dict.fromkeys(_tick_boxes(free, grid), Form("tick"))}


def _unplaced(answers: Sequence[Any], levels: Sequence[Any]) -> list[Any]:
    keys = set(map(category_key, levels))
    return [answer for answer in answers if category_key(answer) not in keys]


def _has_only(cells: Cells, levels: Sequence[Any]) -> bool:
    if cells.column.iloc[:HEAD].astype(str).nunique() > 2 * len(levels) + MOST_STEPS:
        return False
    unplaced = _unplaced(answers := find_categories(cells, []), levels)
    return len(unplaced) < len(answers) and all(map(is_no_answer, unplaced))


def _slips(forms: Mapping[int, Form], grid: Grid) -> dict[int, Any]:
    """By column, an answer so rare that it must not cost a scale its order, such as `Allways`."""
    slips = {}
    for at, form in forms.items():
        if form.kind == "category" and LEAST_STEPS < len(form.levels) <= MOST_STEPS:
            *usual, rarest = [answer for answer in form.levels if not is_no_answer(answer)] or [""]
            is_worded = all(isinstance(answer, str) for answer in usual)
            spoils = (
                is_worded
                and len(usual) >= LEAST_STEPS
                and find_steps(usual)
                and not find_steps([*usual, rarest])
            )
            if spoils and (form.read(grid.cells(at)) == rarest).mean() < SLIPS:
                slips[at] = rarest
    return slips


def _scales(forms: Mapping[int, Form], slips: Mapping[int, Any]) -> dict[int, tuple[Any, ...]]:
    """The columns whose categories are the steps of a scale, and that scale from low to high."""
    given = {
        at: frozenset(x for x in form.levels if not is_no_answer(x) and x != slips.get(at))
        for at, form in forms.items()
        if form.kind == "category" and 1 < len(form.levels) <= MOST_STEPS
        if any(letter.isalpha() for answer in form.levels for letter in str(answer))
    }
    steps: dict[frozenset[Any], Steps] = {
        answers: found
        for answers in dict.fromkeys(given.values())
        if len(answers) >= LEAST_STEPS and (found := find_steps(answers))
    }
    usage, scales = Counter(given.values()), {}
    for at, answers in given.items():
        # A step that nobody chose for one question shows in the others, and keeps its place.
        if fitting := [scale for scale in steps if answers and answers <= scale]:
            scale = max(fitting, key=lambda one: (usage[one], len(one)))
            scales[at] = tuple(sorted(scale, key=steps[scale].__getitem__))
    return scales


def _tick_boxes(forms: Mapping[int, Form], grid: Grid) -> list[int]:
    """The columns in which a cell is blank, or else holds the one value that means yes."""
    if not grid.named or grid.aside is not None:  # In an array, a blank is a gap.
        return []
    numbers = np.array([at for at, form in forms.items() if form.kind == "number"], int)
    for rows in (1, HEAD):  # The first row alone rules out most of a wide table.
        numbers = numbers[_are_ones_or_blank(grid.frame.iloc[:rows, numbers])]
    suspects = [at for at, form in forms.items() if len(form.levels) == 1]
    return [at for at in [*suspects, *numbers] if _is_tick_box(grid.cells(at))]


def _are_ones_or_blank(frame: pd.DataFrame) -> np.ndarray:
    """For each column. Its cells are asked as one series, since pandas is slow by the column."""
    cells = pd.Series(frame.to_numpy(object).ravel(), dtype=object)
    fits = cells.isna() | cells.isin([1, "1", "1.0", ""])
    return fits.to_numpy().reshape(frame.shape).all(axis=0)


def _is_tick_box(cells: Cells) -> bool:
    keys = pd.Series([category_key(value).removesuffix(".0") for value in cells.values])
    is_blank = keys.isin(UNKNOWN).to_numpy()
    blanks = is_blank[cells.codes]
    if keys[~is_blank].nunique() != 1 or not 0 < blanks.sum() < len(blanks) - 1:
        return False  # A value that comes only once shows no pattern.
    mark = keys[~is_blank].iloc[0]
    if mark in TICKS:
        return True
    is_word = any(map(str.isalpha, mark)) and bool(cells.present.any())
    is_option = category_key(cells.name).endswith(mark)
    return is_word and (is_option or float(blanks.mean()) >= OFTEN_BLANK)
