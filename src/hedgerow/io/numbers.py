"""Numbers as people write them: decimal commas, thousands marks, percent and currency signs."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hedgerow.io.cells import Cells

STRAY = "correct the cell, or name the column in --categorical or --ignore"

_MONEY = r"(?:[A-Z]{0,2}\$|[¢£¥₠-₿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"(?P<open>\()? ?(?P<sign>[+-])? ?(?P<before>{_MONEY}|%)? ?(?P<inner>[+-])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?:[eE](?P<power>[+-]?[0-9]{1,4}))?"
    rf" ?(?P<after>{_MONEY}|%)?(?P<minus>-)? ?(?(open)\))"
)
_INFINITY = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)
_TYPOGRAPHY = str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'")


# By decimal mark. Thousands come in threes, or in India in twos before the last three.
_DIGITS = {
    ".": re.compile(
        r"(?:\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?"
    ),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*)(?:,\d*)?"),
}
_NOT_DIGITS = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}

# What the C parser reads by itself. 007 is left out: it may be a name.
PLAIN = {
    mark: re.compile(
        rf"[+-]?(?:(?:0|[1-9][0-9]*)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?"
    )
    for mark in ".,"
}


class Spelling(NamedTuple):
    """A number taken apart. `marks` holds the decimal marks under which its digits make sense."""

    sign: str
    digits: str
    power: int
    unit: str
    marks: str

    def plain(self, mark: str) -> str:
        """The number as a program would print it."""
        digits = self.sign + self.digits.translate(_NOT_DIGITS[mark])
        power = self.power - 2 * (self.unit == "%")
        return f"{digits}e{power}" if power else digits


def spelling(text: str) -> Spelling | None:
    """Take a number apart; None if the text is not one."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    parts = _DRESSED.fullmatch(text)
    if parts is None:
        return Spelling("", text, 0, "", ".,") if _INFINITY.fullmatch(text) else None
    bracket, sign, before, inner, digits, power, after, minus = parts.groups("")
    signs = bracket + sign + inner + minus
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    if not marks or len(signs) > 1 or (before and after):
        return None
    return Spelling("" if signs in "+" else "-", digits, int(power or 0), before or after, marks)


def is_number(value: Any) -> bool:
    """Whether a cell is a number in any spelling."""
    return not isinstance(value, str) or spelling(value) is not None


def shown_marks(spellings: Iterable[Spelling | None]) -> set[str]:
    """The decimal marks that some number leaves no doubt about: `2,5` does, `1.530` does not."""
    return {found.marks for found in spellings if found and len(found.marks) == 1}


class NumberColumn:
    """A column that is mostly numbers, before its decimal mark is known."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.spellings: dict[int, Spelling] = {}
        self.typed: dict[int, float] = {}
        for code in np.flatnonzero(cells.present).tolist():
            value = cells.values[code]
            if not isinstance(value, str):
                self.typed[code] = value
            elif found := spelling(value):
                self.spellings[code] = found
            else:
                cells.refuse(code, f"is not a number, as most of the column is; {STRAY}")
        self.marks = shown_marks(self.spellings.values())
        self._check_units()

    def _check_units(self) -> None:
        units = [found.unit for found in self.spellings.values() if found.unit]
        for code, found in self.spellings.items() if units else ():
            # A bare 30 beside 25% could be 30% or 3,000%; a bare 30 beside $25 is plain.
            if found.unit != units[0] and (found.unit or (units[0] == "%" and found.digits != "0")):
                self.cells.refuse(code, f"is not in {units[0]}, as other cells are; {STRAY}")

    def numbers(self, decimal: str | None, table_marks: set[str], separator: str) -> np.ndarray:
        """The value in each row. The option decides, or else the column, or else the table."""
        mark = decimal or self._mark(table_marks, separator)
        for code, found in self.spellings.items():
            if mark not in found.marks:
                self.cells.refuse(code, f"is not a number with the decimal mark {mark!r}; {STRAY}")
        values = np.full(len(self.cells.values), np.nan)
        # pandas' own parser, so that the last bit is that of the same number in a clean file.
        texts = np.array([found.plain(mark) for found in self.spellings.values()], object)
        values[list(self.spellings)] = pd.to_numeric(texts, errors="coerce")
        values[list(self.typed)] = list(self.typed.values())
        for code in np.flatnonzero(np.isnan(values) & self.cells.present).tolist():
            self.cells.refuse(code, "is too large a number")
        return values[self.cells.codes]

    def _mark(self, table_marks: set[str], separator: str) -> str:
        if self.marks:
            shown = [found.marks for found in self.spellings.values()]
            return max(".,", key=shown.count)
        if len(table_marks) == 1:
            return next(iter(table_marks))
        for code, found in self.spellings.items():
            point, comma = "." in found.digits, "," in found.digits
            if (point and (table_marks or separator == ";")) or (comma and separator != ","):
                self.cells.refuse(
                    code,
                    f"is ambiguous: it is {found.plain('.')} with a decimal point and "
                    f"{found.plain(',')} with a decimal comma; say which with --decimal",
                )
        return "."


def plain_numbers(cells: Cells) -> np.ndarray | None:
    """The column as numbers if that loses nothing of what was typed, as it would of 007 or 5%."""
    present = np.flatnonzero(cells.present)
    values = [cells.values[code] for code in present]
    if not values or not all(PLAIN["."].fullmatch(str(value)) for value in values):
        return None
    numbers = np.full(len(cells.values), np.nan)
    numbers[present] = [float(str(value)) for value in values]
    return numbers[cells.codes] if np.nanmax(np.abs(numbers)) <= 2**53 else None
