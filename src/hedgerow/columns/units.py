"""A column's values as its owner would write them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.columns.forms import Form

MINUTES = 24 * 60
TICK_WORDS = "not ticked", "ticked"
MANY_DAYS = 20  # Over so long a stretch, the time of day says nothing.


@dataclass(frozen=True)
class Units:
    """How one column is written.

    Attributes:
        spread: The range of most of its values, of which a hundredth must show.
        whole: Whether all its values are whole numbers.
        grouped: Whether thousands are set off. In a column of four digits, such as years, not.
    """

    form: Form
    spread: float
    whole: bool
    grouped: bool

    @classmethod
    def of(cls, form: Form, ordered: np.ndarray) -> "Units":
        """From the known values, sorted."""
        if not len(ordered):
            return cls(form, 0, True, False)
        low, high = ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]
        low, high = (low, high) if low < high else ordered[[0, -1]]
        some = ordered[:: 1 + len(ordered) // 1000]
        whole, largest = bool((some == some.round()).all()), abs(ordered[[0, -1]]).max()
        return cls(form, min(float(high) - float(low), 1e300), whole, bool(largest >= 10_000))

    @property
    def is_date(self) -> bool:
        return self.form.kind == "date" and not self.form.unit

    @property
    def sides(self) -> tuple[str, str]:
        """The words for less and for more. A circle has neither, nor has a box to tick."""
        if self.form.circle or self.form.kind == "tick":
            return "unusual", "unusual"
        return ("earlier", "later") if self.is_date else ("lower", "higher")

    def rounded(self, value: float, way: Callable[[float], int] = round) -> float:
        """The value that `words` stands for, or by another `way` the next below or above."""
        if self.form.kind == "ordered" or (
            self.is_date and (self.whole or self.spread > MANY_DAYS)
        ):
            return float(math.floor(value) if way is round else way(value))
        step = 10.0 ** min(self._decimals(self.form.written(value)), 300)
        if self.form.kind == "date" and self.form.unit != "days":
            step = MINUTES * (1 if self.spread > 1 / 24 else 60)
        scaled = float(value) * step
        return way(round(scaled, 6)) / step if abs(scaled) < 1e15 else float(value)

    def words(self, value: float, exact: bool = False) -> str:
        """To as many digits as tell values of the column apart, or with `exact` to all."""
        if math.isnan(value):
            return ""
        kind, unit = self.form.kind, self.form.unit
        if kind == "tick":
            return TICK_WORDS[int(value > 0.5)]
        value = self.form.written(value if exact else self.rounded(value))
        if kind == "ordered":
            return str(self.typed(value))
        if self.is_date:
            return (
                str(self.typed(value)).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
            )
        if unit == "clock":
            minutes, seconds = divmod(round(value * MINUTES * 60), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
        value *= 100 if unit == "%" else 1
        digits = f"{value:{',' * (self.grouped and not exact)}.15g}"
        if unit in ("%", "days"):
            return digits + {"%": "%", "days": " days"}[unit]
        return "-" * bool(value < 0) + unit + digits.removeprefix("-")

    def typed(self, value: float) -> Any:
        """For a frame: a timestamp, a duration, a level or a number."""
        value = self.form.written(value)
        if self.form.kind == "date":
            seconds = "NaT" if np.isnan(value) else round(value * MINUTES * 60)
            return (np.datetime64 if self.is_date else np.timedelta64)(seconds, "s")
        if self.form.kind == "ordered":
            return None if np.isnan(value) else self.form.levels[max(0, int(value))]
        return value

    def _decimals(self, value: float) -> int:
        """Three digits of the value, but none that is slight beside the column's spread."""
        if not value or not self.spread:
            return 6
        own = 2 - math.floor(math.log10(abs(value)))
        shared = 2 - math.floor(math.log10(3 * self.spread))
        decimals = max(0, shared, min(own, shared + 2))
        return min(decimals, int(abs(value) < 100)) if self.whole else decimals


def percent(share: float) -> str:
    """Whole per cents, unless that would make some into none or nearly all into all."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    if 0.9995 <= share < 1:
        return "over 99.9%"
    return f"{share:.{int(0 < share < 0.00995 or 0.995 <= share < 1)}%}"
