"""Dates and times as numbers: days since 1970-01-01.

The patterns are ours because pandas' `guess_datetime_format` knows no two-digit year, such as that
of 1/31/24, and takes 02/09/2024 for February without a word.
"""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Cells
from hedgerow.columns.numbers import STRAY

DATE_ORDERS = ("dmy", "mdy", "ymd")

_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_TIME = rf"(?:(?:,? |T)({_CLOCK}(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?))?"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_FLAGS = re.IGNORECASE | re.ASCII

_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.])(\d\d?)\2(\d\d?){_TIME}", _FLAGS)
# The lookahead keeps out version numbers such as 1.2.10.
_IN_DIGITS = re.compile(
    rf"(?!\d\.\d+\.\d\d$|\d+\.\d\.\d\d$)(\d\d?)([-/.])(\d\d?)\2(\d\d|\d{{4}}){_TIME}", _FLAGS
)
_IN_WORDS = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:(?:{_DAY}[ /-]?{_MONTH},?[ /-]?|{_MONTH}[ /-]{_DAY},?[ /-])(?:\d\d|\d{{4}})"
    rf"|{_MONTH}[ -]\d{{4}}|\d{{4}}[ /-]{_MONTH}[ /-]{_DAY}){_TIME}",
    _FLAGS,
)
_TIME_OF_DAY = re.compile(r"(?=(?:[01]?\d|2[0-3]):[0-5]\d)" + _CLOCK, _FLAGS)


def is_date(value: Any) -> bool:
    """Whether a cell is spelled like a date or a time of day."""
    return isinstance(value, str) and any(
        form.fullmatch(value) for form in (_YEAR_FIRST, _IN_DIGITS, _IN_WORDS, _TIME_OF_DAY)
    )


def is_time(dtype: Any) -> bool:
    """Whether a column's type is that of timestamps, periods or durations."""
    return dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype)


def as_days(times: Any) -> np.ndarray:
    """Timestamps as days since 1970 in UTC, or durations as days; NaN where missing."""
    times = pd.Index(times)
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if isinstance(times, pd.DatetimeIndex) and times.tz is not None:
        times = times.tz_convert(None)
    # One unit for every source, so that equal times give equal floats.
    ticks = times.as_unit("us").to_numpy().view(np.int64)
    return np.where(times.isna(), np.nan, ticks / 86_400e6)


def date_order(cells: Cells) -> str | None:
    """The order of day, month and year that fits most cells, if just one does."""
    texts = [text for text in cells.values if _IN_DIGITS.fullmatch(str(text))]
    read = {
        order: np.count_nonzero(~np.isnan(_days([_year_first(text, order) for text in texts])))
        for order in (_possible_orders(texts) if texts else ())
    }
    best = [order for order, count in read.items() if count == max(read.values())]
    return best[0] if len(best) == 1 else None


def read_dates(cells: Cells, order: str | None) -> np.ndarray:
    """The day in each row. With no order, each cell must show its own."""
    codes = np.flatnonzero(cells.present)
    texts = [cells.values[code] for code in codes]
    orders = [[order] if order else _possible_orders([text]) for text in texts]
    readings = np.array(
        [
            _days(
                [
                    _year_first(x, each) if each in own else None
                    for x, own in zip(texts, orders, strict=True)
                ]
            )
            for each in ([order] if order else _possible_orders(texts))
        ]
    )
    days = np.fmin.reduce(readings)
    for code in codes[np.isnan(days)]:
        cells.refuse(code, f"is not a date like the others in the column; {STRAY}")
    for at in np.flatnonzero(days != np.fmax.reduce(readings)):
        cells.refuse(
            codes[at],
            "is an ambiguous date: nothing in the column tells day from month or year; "
            f"give --date-order {' or '.join(orders[at])}",
        )
    values = np.full(len(cells.values), np.nan)
    values[codes] = days
    return values[cells.codes]


def _possible_orders(texts: list[Any]) -> list[str]:
    shapes = {
        (parts[2], len(parts[4])) for text in texts if (parts := _IN_DIGITS.fullmatch(str(text)))
    }
    if all(mark == "." for mark, _ in shapes):
        return ["dmy"]  # Nobody writes the month first with dots.
    return list(DATE_ORDERS) if ("-", 2) in shapes else ["dmy", "mdy"]


def _year_first(text: Any, order: str) -> str | None:
    if not isinstance(text, str):
        return None
    if parts := _YEAR_FIRST.fullmatch(text):
        year, _, month, day, clock = parts.groups("")
    elif parts := _IN_DIGITS.fullmatch(text):
        fields = dict(zip(order, parts.group(1, 3, 4), strict=True))
        year, month, day, clock = fields["y"], fields["m"], fields["d"], parts[5] or ""
        if len(year) <= 2:
            year = str(int(year) + (1900 if int(year) >= 69 else 2000))  # As POSIX has it.
    elif _TIME_OF_DAY.fullmatch(text):
        return f"1970-01-01 {text}"
    else:
        return text if _IN_WORDS.fullmatch(text) else None
    if not 1 <= int(month) <= 12:
        return None  # The lenient parser would swap day and month.
    return f"{year}-{month:0>2}-{day:0>2} {clock}".rstrip()


def _days(texts: list[str | None]) -> np.ndarray:
    cells = np.array(texts, object)
    days = as_days(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce"))
    rest = np.isnan(days) & pd.notna(cells)
    if rest.any():
        with warnings.catch_warnings(action="ignore"):
            times = pd.to_datetime(cells[rest], format="mixed", utc=True, errors="coerce")
        days[rest] = as_days(times)
    return days
