"""A table's cells as they came, before anything is made of them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from hedgerow.columns.cells import Cells, Place
from hedgerow.columns.dates import DATE_ORDERS
from hedgerow.columns.frames import as_frame
from hedgerow.core.checks import check_choice
from hedgerow.core.ids import plain
from hedgerow.errors import InputError


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells under distinct column names.

    Attributes:
        frame: From a text file, every column is text.
        place: Where the cells came from, for messages.
        notes: Sentences on what the reader skipped or assumed.
        typed: Whether columns came with types. In a text file or a sheet, "7" is 7.
        separator: That of a text file.
        named: Whether the source named the columns.
        decimal, date_order: What the user said of the cells' spelling.
    """

    frame: pd.DataFrame
    place: Place
    notes: tuple[str, ...] = ()
    typed: bool = True
    separator: str = ""
    named: bool = True
    decimal: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        check_choice("the date order", self.date_order or "dmy", DATE_ORDERS)

    @classmethod
    def of(cls, X: Any) -> "Grid":
        """From an array, a nested list, a sparse matrix, or a pandas or Polars frame."""
        if isinstance(X, Grid):
            return X
        frame = as_frame(X)
        place = Place(row=lambda row: f"row {plain(frame.index[row])!r}")
        return cls(frame, place, named=frame is X or frame.columns.dtype.kind != "i")

    def cells(self, at: int) -> Cells:
        """The column at a position."""
        return Cells(self.frame.iloc[:, at], self.place, self.separator)
