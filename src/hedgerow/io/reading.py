"""What the readers of tables share: their options, and the step from cells to typed columns."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.io.cells import UNKNOWN, Cells, Place, typed_ids
from hedgerow.io.dates import DATE_ORDERS, date_numbers, is_date
from hedgerow.io.names import find_name, folded, suggests_id
from hedgerow.io.numbers import PLAIN, NumberColumn, is_number, plain_numbers

_TOTALS = frozenset(["total", "totals", "grand total", "sum"])


@dataclass(frozen=True)
class Options:
    """The options of `read_table`, and the columns that are not to be made into numbers.

    Attributes:
        text: Left as text.
        ids: Integers if they all are as they stand, or else text.
        lenient: Numbers if they plainly are, or else text; never refused.
        choose: Takes the place of those three, given the header and the file's name.
        exact: Round to the last bit, which takes older versions of pandas much longer.
    """

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    date_order: str | None = None
    text: Sequence[Hashable] = ()
    ids: Sequence[Hashable] = ()
    lenient: Sequence[Hashable] = ()
    choose: Callable[[Sequence[Hashable], str], dict[int, str]] | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.date_order not in (None, *DATE_ORDERS):
            raise InputError(f"the date order must be dmy, mdy or ymd, not {self.date_order!r}")

    def parts(self, names: Sequence[Hashable], owner: str) -> dict[int, str]:
        """By position, the columns that are "text", "ids" or "lenient"."""
        if self.choose is not None:
            return self.choose(names, owner)
        parts = {at: "ids" for at, name in enumerate(names) if suggests_id(name, at)}
        for part in ("lenient", "ids", "text"):
            parts |= {find_name(names, name, "column", owner): part for name in getattr(self, part)}
        return parts


@dataclass
class Reading:
    """A table as read, with what `read_table` alone would drop."""

    frame: pd.DataFrame
    place: Place = field(default_factory=Place)
    notes: tuple[str, ...] = ()


def typed_columns(
    columns: dict[int, Cells],
    parts: dict[int, str],
    options: Options,
    marks: frozenset[str] = frozenset(),
    separator: str = "",
) -> dict[int, Any]:
    """Make numbers of the columns that hold numbers or dates; leave the others as text.

    `marks` are the decimal marks seen elsewhere in the table.
    """
    typed: dict[int, Any] = {}
    numeric: dict[int, NumberColumn] = {}
    for at, cells in columns.items():
        part = parts.get(at)
        if part == "ids":
            typed[at] = _ids(cells)
        elif part == "lenient" and (numbers := plain_numbers(cells)) is not None:
            typed[at] = _integers_if_whole(numbers)
        elif part is not None or _is_padded_with_zeros(cells):
            typed[at] = cells.text()
        elif not cells.present.any() and len(set(cells.values) - UNKNOWN) < 2:
            typed[at] = np.full(len(cells.codes), np.nan)
        elif cells.mostly(is_number):
            numeric[at] = NumberColumn(cells)
        elif cells.mostly(is_date):
            typed[at] = date_numbers(cells, options.date_order)
        else:
            typed[at] = cells.text()
    shown = set(marks).union(*(column.marks for column in numeric.values()))
    for at, column in numeric.items():
        typed[at] = _integers_if_whole(column.numbers(options.decimal, shown, separator))
    return typed


def _ids(cells: Cells) -> Any:
    values = typed_ids([value for value in cells.values if value != ""])
    if not values or isinstance(values[0], str):
        return cells.text()
    numbers = iter(values)
    ids = cells.spread([np.nan if value == "" else next(numbers) for value in cells.values])
    return pd.Series(ids, dtype=object) if pd.isna(ids).any() else pd.Series(ids.tolist())


def _is_padded_with_zeros(cells: Cells) -> bool:
    """Whether the column is codes such as 007, whose zeros a number would lose."""
    padded = False
    for value, present in zip(cells.values, cells.present, strict=True):
        if present and isinstance(value, str):
            if not value.isdigit():
                return False
            padded = padded or (value[0] == "0" and not PLAIN["."].fullmatch(value))
    return padded


def _integers_if_whole(numbers: np.ndarray) -> np.ndarray:
    exact = (np.abs(numbers) <= 2**53).all() and (numbers == np.round(numbers)).all()
    return numbers.astype(np.int64) if exact else numbers


def is_totals_row(row: Sequence[Any]) -> bool:
    """Whether a last row says that it sums the others: `Total`, then nothing but numbers."""
    cells = [cell for cell in row if cell != ""]
    return (
        len(cells) > 1
        and folded(cells[0]).rstrip(":") in _TOTALS
        and all(map(is_number, cells[1:]))
    )


def with_columns(frame: pd.DataFrame, columns: dict[int, Any]) -> pd.DataFrame:
    """A frame whose columns are numbered, with some of them replaced."""
    if not columns:
        return frame
    return joined(frame.drop(columns=list(columns)), columns)


def joined(frame: pd.DataFrame, columns: dict[int, Any]) -> pd.DataFrame:
    """A frame whose columns are numbered, with more of them, in the order of their numbers."""
    added = pd.DataFrame(columns, index=frame.index)
    return (pd.concat([frame, added], axis=1) if frame.shape[1] else added).sort_index(axis=1)
