"""Dates and times as numbers: days since 1970-01-01.

The patterns are ours because pandas' `guess_datetime_format` knows no two-digit year, such as that
of 1/31/24, takes 02/09/2024 for February without a word, and on pandas 2 stops at the year 2262.
"""

import re
from contextlib import suppress
from datetime import date
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.columns.cells import Cells
from hedgerow.columns.numbers import HEAD, without_missing

DATE_ORDERS = ("dmy", "mdy", "ymd")
DAY = 86_400 * 10**6  # In microseconds: one unit for every source, so equal times are equal floats.
EPOCH = date(1970, 1, 1).toordinal()

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th|\.)?", r"(\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_FLAGS = re.IGNORECASE | re.ASCII
# Hours go past 24 in a duration.
_CLOCK = re.compile(
    r"(?:^|,? |T)(\d{1,6}):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(?: ?([ap])m)?"
    r"(?: ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?))?$",
    _FLAGS,
)
# Each way to write a day, and the orders that its three fields may have, the usual one first.
_PATTERNS = [
    (re.compile(pattern, _FLAGS), orders)
    for pattern, orders in (
        (r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", ("ymd",)),
        (r"(\d\d?)-(\d\d?)-(\d\d)", DATE_ORDERS),
        (r"(\d\d?)/(\d\d?)/(\d\d|\d{4})", ("dmy", "mdy")),
        (r"(\d\d?)-(\d\d?)-(\d{4})", ("dmy", "mdy")),
        # Nobody writes the month first with dots. The lookahead keeps out versions such as 1.2.10.
        (r"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d\d?)\.(\d\d?)\.(\d\d|\d{4})", ("dmy",)),
        (rf"{_WEEKDAY}{_DAY}[ /-]?{_MONTH},?[ /-]?{_YEAR}", ("dmy",)),
        (rf"{_WEEKDAY}{_MONTH}[ /-]{_DAY},?[ /-]{_YEAR}", ("mdy",)),
        (rf"{_WEEKDAY}(\d{{4}})[ /-]{_MONTH}[ /-]{_DAY}", ("ymd",)),
        (rf"(){_MONTH}[ -](\d{{4}})", ("dmy",)),
    )
]


class _Written(NamedTuple):
    """A date taken apart. A time of day by itself has no fields."""

    fields: tuple[str, ...]
    orders: tuple[str, ...]
    ticks: int | None

    @property
    def is_open(self) -> bool:
        """Whether the fields alone leave room for another order."""
        if len(self.fields) < 3 or not self.fields[0].isdigit() or len(self.fields[0]) > 2:
            return False
        return self.fields[1].isdigit() or len(self.fields[2]) == 2

    def days(self, order: str | None) -> float:
        """NaN if there is no such day. An order that the fields cannot have is passed over."""
        day = EPOCH
        if self.fields:
            told = order and self.is_open and (self.fields[1].isdigit() or order == "ymd")
            parts = dict(zip(order if order and told else self.orders[0], self.fields, strict=True))
            year, month = int(parts["y"]), parts["m"]
            if len(parts["y"]) <= 2:
                year += 1900 if year >= 69 else 2000  # As POSIX has it.
            number = int(month) if month.isdigit() else 1 + _MONTHS.index(month[:3].lower())
            try:
                day = date(year, number, int(parts["d"] or 1)).toordinal()
            except ValueError:
                return np.nan
        return np.nan if self.ticks is None else float((day - EPOCH) * DAY + self.ticks) / DAY


def _written(value: Any) -> _Written | None:
    if not isinstance(value, str):
        return None
    clock = _CLOCK.search(value) if ":" in value else None
    day = value[: clock.start()] if clock else value
    ticks = _ticks(clock.groups(""), bool(day)) if clock else 0
    if not day:
        return _Written((), ("ymd",), ticks) if clock and ticks is not None else None
    for pattern, orders in _PATTERNS:
        if parts := pattern.fullmatch(day):
            return _Written(parts.groups(), orders, ticks)
    return None


def _ticks(clock: tuple[str, ...], of_a_day: bool) -> int | None:
    hours, minutes, seconds = (int(part or 0) for part in clock[:3])
    fraction, half, sign, zone_hours, zone_minutes = clock[3:]
    if max(minutes, seconds - 1) > 59 or (half and hours > 12) or (of_a_day and hours > 24):
        return None
    hours = hours % 12 + 12 * (half.lower() == "p") if half else hours
    offset = int(f"{sign}1") * (60 * int(zone_hours or 0) + int(zone_minutes or 0))
    return ((60 * hours + minutes - offset) * 60 + seconds) * 10**6 + int(f"{fraction:0<6.6}")


def is_date(value: Any) -> bool:
    """Whether a cell is spelled like a date, a time of day or a duration."""
    return _written(value) is not None


def time_unit(cells: Cells) -> str:
    """The unit: "days" for typed durations, "clock" for times of day or durations as text."""
    if is_time(cells.column.dtype):
        return "days" * (cells.column.dtype.kind == "m")
    first = next(filter(None, map(_written, cells.values)), None)
    return "clock" if first is not None and not first.fields else ""


def is_time(dtype: Any) -> bool:
    """Whether a column's type is that of dates, timestamps, periods or durations."""
    return dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype)


def as_days(column: pd.Series) -> np.ndarray:
    """Timestamps as days since 1970 in UTC, or durations as days; NaN where missing."""
    is_period = isinstance(column.dtype, pd.PeriodDtype)
    return _arrow_days(pa.array(column.dt.to_timestamp() if is_period else column))


def _arrow_days(times: Any) -> np.ndarray:
    times = times.to_numpy(zero_copy_only=False)
    ticks = times.astype(f"{times.dtype.kind}8[us]").view(np.int64)
    return np.where(np.isnat(times), np.nan, ticks / float(DAY))


def iso_days(cells: Cells) -> np.ndarray | None:
    """The fast path: a column of text in which every date is as ISO 8601 has it."""
    if "iso" not in cells.plain:
        cells.plain["iso"] = _cast_days(pa.array(cells.column.array)) if cells.is_text else None
    return cells.plain["iso"]


def _cast_days(text: Any) -> np.ndarray | None:
    if not any(cell and cell[4:5] == "-" and is_date(cell) for cell in text[:HEAD].to_pylist()):
        return None
    for tidied, zone in product((False, True), (None, "UTC")):
        text = without_missing(text) if tidied else text
        with suppress(pa.ArrowInvalid):
            return _arrow_days(text.cast(pa.timestamp("us", zone)))
    return None


def date_order(cells: Cells) -> str | None:
    """The order of day, month and year that fits most cells, if just one does."""
    days = {x._replace(ticks=0) for x in map(_written, cells.values) if x and x.is_open}
    if not days:
        return None
    read = {order: sum(not np.isnan(x.days(order)) for x in days) for order in DATE_ORDERS}
    if not any(x.fields[1].isdigit() for x in days):
        # 24-Jan-31 is a spreadsheet's day, month and year, unless that cannot be for many cells.
        return "ymd" if read["ymd"] - read["dmy"] > max(1, len(days) // 10) else "dmy"
    possible = {order for x in days for order in x.orders}
    best = [order for order in possible if read[order] == max(map(read.__getitem__, possible))]
    return best[0] if len(best) == 1 else None


def read_dates(cells: Cells, order: str | None) -> np.ndarray:
    """The day in each row. With no order, each cell must show its own."""
    if (days := iso_days(cells)) is not None:
        return days
    values = np.full(len(cells.values), np.nan)
    for code in np.flatnonzero(cells.present).tolist():
        written = _written(cells.values[code])
        tried = [] if written is None else [order] if order else written.orders
        readings = {x for each in tried if written and not np.isnan(x := written.days(each))}
        if not readings:
            cells.refuse_stray(code, "is not a date like the others in the column")
        if len(readings) > 1:
            cells.refuse(
                code,
                "is an ambiguous date: nothing in the column tells day from month or year; "
                f"give --date-order {' or '.join(tried)}",
            )
        values[code] = readings.pop()
    return values[cells.codes]
