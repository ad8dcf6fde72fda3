"""Columns whose ends meet, as times of day do at midnight, and where to cut them open."""

import math
import re
from collections.abc import Hashable

import numpy as np

from hedgerow.columns.forms import Form

EMPTIER = 3  # Times emptier than the usual end that another place must be, to become the end.

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ANGLES = {"lon", "long", "lng", "longitude", "azimuth", "bearing", "heading", "direction"}
_LENGTHS = {"duration", "elapsed", "length", "spent", "per"}


def find_circle(name: Hashable, form: Form, column: np.ndarray) -> tuple[float, ...]:
    """A column's (start, end, cut), if it is circular and crowded where its ends meet."""
    for start, end in _possible_ends(name, form):
        values = form.meant(column)
        values = np.sort(values[~np.isnan(values)])
        if len(values) > 1 and start <= values[0] and values[-1] <= end:
            cut = _emptiest(values, end - start)
            return () if cut is None else (start, end, cut)
    return ()


def _possible_ends(name: Hashable, form: Form) -> list[tuple[float, float]]:
    """Nothing in the numbers tells an angle from an amount, so the column's name must."""
    words = {word.lower() for word in _WORD.findall(str(name))}
    if words & _LENGTHS:
        return []
    if form.kind != "number" or form.unit:
        return [(0, 1)] if form.unit == "clock" else []
    if words & _ANGLES:
        return [(-180, 180), (0, 360)]
    return [(0, 24)] if "hour" in words else []


def _emptiest(values: np.ndarray, period: float) -> float | None:
    """The middle of the gap with the fewest values around it, unless the usual end will do."""
    count = len(values)
    reach = math.ceil(math.sqrt(count) / 4)  # Several values, so that a stray one decides nothing.
    around = np.concatenate([values - period, values, values + period])
    before = count + np.arange(count)  # Gap i follows value i; the last holds the usual end.
    gaps = around[before + 1] - around[before]
    arcs = around[before + reach] - around[before + 1 - reach]
    best = int(np.argmax(np.where(gaps > 0, arcs + gaps, 0)))
    if arcs[best] <= EMPTIER * arcs[-1] or best == count - 1:
        return None
    return float(values[best] + gaps[best] / 2)
