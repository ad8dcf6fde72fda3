"""What the columns that the user did not name seem to be: ids, numbers, categories or text."""

from itertools import compress
from typing import Any

import pandas as pd

from hedgerow.columns.categories import find_categories
from hedgerow.columns.cells import Cells, cell_value, holds_lists
from hedgerow.columns.forms import Form, find_forms
from hedgerow.columns.grid import Grid
from hedgerow.columns.hints import group_hints, may_name_groups
from hedgerow.columns.id_columns import (
    counts_rows,
    faulty_ids,
    is_free_text,
    is_named_for_people,
    is_named_id,
    is_unnamed,
    names_each_row,
    names_people,
    nearly_names_each_row,
    numbers_people,
    read_ids,
    suggests_id,
)
from hedgerow.columns.numbers import PLAIN, holds_codes, holds_kinds, is_number, read_numbers
from hedgerow.columns.typed import FORMS
from hedgerow.core.ids import whole


def named_ids(
    grid: Grid, uses: dict[int, str], told: set[int], notes: list[str]
) -> list[tuple[int, Any]]:
    """The columns that their names or their counting mark as ids, the plainest first."""
    found, names = [], grid.frame.columns.tolist()
    # An array's columns are all features, and so are a matrix's, whatever they are called.
    guessing = (grid.named or not grid.typed) and grid.aside is None
    for at, name in enumerate(names if guessing else ()):
        if at in uses or at in told:
            continue
        if suggests_id(name, at) and not holds_lists(grid.frame.iloc[:, at]):
            ids = read_ids(grid.cells(at), grid.typed)
            if _are_measured(ids) and not is_named_id(name):
                continue
            if len(faulty_ids(ids)):
                uses[at] = "an id with repeats or gaps"
            else:
                found.append((not is_named_id(name), is_unnamed(name), at, ids))
        elif len(names) - len(uses) > 1 and counts_rows(grid, at):
            found.append((True, True, at, read_ids(grid.cells(at), grid.typed)))
            notes.append(f"Column {name!r} counts the rows; --numeric would make it a feature.")
    return [(at, ids) for *_, at, ids in sorted(found)]


def numbered_people(grid: Grid, forms: dict[int, Form], told: set[int]) -> list[int]:
    """The columns of plain numbers that say whose each row is, such as `patient`."""
    if grid.aside is not None:  # In a matrix, `patient` counts a word.
        return []
    names = grid.frame.columns.tolist()
    return [
        at
        for at, form in forms.items()
        if at not in told and form.kind == "number" and not form.unit
        if is_named_for_people(names[at]) and numbers_people(form.read(grid.cells(at)))
    ]


def _are_measured(ids: pd.Index) -> bool:
    """Fractions are no ids, whatever their column is called; 14620.0 is one."""
    some = [str(value) for value in ids[:: 1 + len(ids) // 200]]
    return any(PLAIN["."].fullmatch(text) and float(text) % 1 for text in some)


def plain_forms(
    grid: Grid, uses: dict[int, str], categorical: set[int], numeric: set[int], notes: list[str]
) -> tuple[dict[int, Form], dict[int, Cells]]:
    """The form of each free column, and the cells looked at. Text that is no feature gets its use,
    or neither if it names the rows."""
    dtypes, names = grid.frame.dtypes.tolist(), grid.frame.columns.tolist()
    free = [at for at in range(len(names)) if at not in uses]
    cells = {
        at: grid.cells(at) for at in free if dtypes[at].kind not in "iufc" or at in categorical
    }
    uses |= {at: "lists" for at, one in cells.items() if holds_lists(one.column)}
    typed = (at for at in cells if dtypes[at].kind == "b" or dtypes[at] == "category")
    named = categorical | (set(typed) - numeric)
    unsettled = {at: x for at, x in cells.items() if at not in named | uses.keys()}
    forms = find_forms(unsettled, grid, numeric)
    remembered, usual = grid.frame.attrs.get(FORMS, {}), Form()
    for at in free:
        if at in forms or at in uses:
            continue
        if at not in cells or at in numeric:
            known = remembered.get(names[at])
            forms[at] = Form(**known | {"levels": ()}) if known else usual
        elif at not in categorical and getattr(dtypes[at], "ordered", False):
            levels = tuple(whole(cell_value(level)) for level in dtypes[at].categories)
            forms[at] = Form("ordered", levels=levels)
        elif at not in named and is_free_text(cells[at]):
            uses[at] = "free text"
        elif at not in named and names_each_row(cells[at]):
            continue
        elif at not in categorical and (
            nearly_names_each_row(cells[at]) or names_people(cells[at])
        ):
            uses[at] = "another id"
        elif at not in named and _is_padded_numbers(cells[at]):
            forms[at] = usual
        else:
            if at not in named and holds_codes(cells[at]):
                code = min(
                    x for x in compress(cells[at].values, cells[at].present) if not is_number(x)
                )
                notes.append(
                    f"Column {names[at]!r} has codes, such as {code!r}, so its numbers are too."
                )
            levels = find_categories(cells[at], notes, at in categorical)
            forms[at] = Form("category", levels=levels, keep_case=at in categorical)
    return dict(sorted(forms.items())), cells


def hints_at_groups(
    grid: Grid, uses: dict[int, str], forms: dict[int, Form], cells: dict[int, Cells]
) -> list[str]:
    names = grid.frame.columns.tolist() if grid.aside is None else []
    numbered = [at for at, use in uses.items() if use == "an id with repeats or gaps"]
    numbered += [
        at for at, x in forms.items() if x.kind == "number" and names and may_name_groups(names[at])
    ]
    text = [at for at in cells if at not in forms or forms[at].kind == "category"]
    chosen = sorted({*numbered, *text})[:50]
    return group_hints({at: grid.cells(at) for at in chosen}, numbered)


def _is_padded_numbers(cells: Cells) -> bool:
    """Months 01 to 12 are numbers, but 007 beside 7 are names."""
    if not cells.mostly(is_number) or holds_codes(cells) or holds_kinds(cells):
        return False
    spellings = set(compress(cells.values, cells.present))
    return pd.Series(read_numbers(cells, ".")).nunique() == len(spellings)
