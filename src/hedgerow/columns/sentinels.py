"""Numbers such as -999 that stand for "unknown", found by how they lie apart from the rest."""

import re
from typing import NamedTuple

import numpy as np

# Zeros, caps and the ends of scales also repeat and lie at the edge, so a sentinel must be written
# like one: a negative integer, or one of the customary codes, such as 999, 9998, 888 or 999.9.
_CUSTOMARY = re.compile(r"-?(99+[678]?|777+|888+)(\.9+)?|-9|32767|65535")
LEAST_COLUMNS = 2
LEAST_STEPS = 3  # On the scale -100, 0, 100, the lowest is no farther off than any other.
NEAR = 0.1  # Of a column's width. Closer than this, a value may well be one of the column's own.
SMALL = 9  # Nearer to zero, as -1 is, a number is common in honest data too.


class _Position(NamedTuple):
    """Where a value lies beside the other values of a column.

    Attributes:
        cells: How many hold it.
        gap: Its distance from their range, which is 0 inside it.
        width: The range of the middle 90% of the distinct ones.
        step: Their mean distance from one to the next.
        only_negative: Whether it is negative and they are not.
    """

    cells: int
    gap: float
    width: float
    step: float
    only_negative: bool

    @classmethod
    def of(cls, value: float, column: np.ndarray) -> "_Position":
        held = column == value
        others = np.unique(column[~held & ~np.isnan(column)])
        if not len(others):
            return cls(int(held.sum()), np.inf, 0, 0, False)
        gap = max(float(others[0]) - value, value - float(others[-1]), 0)
        middle = others[len(others) // 20 : len(others) - len(others) // 20]
        width = float(middle[-1]) - float(middle[0])
        step = width / max(len(middle) - 1, 1)
        return cls(int(held.sum()), gap, width, step, value < 0 <= others[0])


def find_sentinel(numbers: np.ndarray) -> float | None:
    """A value that is written like a sentinel, and lies far from the rest in several columns."""
    lows, highs = np.fmin.reduce(numbers, axis=0), np.fmax.reduce(numbers, axis=0)
    values, counts = np.unique(np.append(lows, highs), return_counts=True)
    for value in values[counts >= LEAST_COLUMNS].tolist():
        if _is_customary(value) or (value < 0 and value.is_integer()):
            holders = np.flatnonzero((lows == value) | (highs == value))
            evidence = sum(_is_evidence(value, numbers[:, at]) for at in holders)
            if evidence >= LEAST_COLUMNS and not _makes_duplicate_rows(value, numbers):
                return float(value)
    return None


def means_unknown(sentinel: float, column: np.ndarray) -> bool:
    """Whether a table's sentinel is one in this column too, or would be in rows to come."""
    position = _Position.of(sentinel, column)
    if position.only_negative and sentinel <= -SMALL:
        return True
    return position.gap > max(position.step, position.width * (NEAR if position.cells else 1))


def spelled(sentinel: float) -> str:
    """Without the stray digits that single precision adds to 999.9."""
    return np.format_float_positional(sentinel, precision=3, trim="-")


def _is_customary(value: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(spelled(value)))


def _makes_duplicate_rows(value: float, numbers: np.ndarray) -> bool:
    """A value that is no customary code, and only ever fills whole rows, is a group of its own."""
    rows = numbers[(numbers == value).any(axis=1)]
    return not _is_customary(value) and bool(((rows == value) | np.isnan(rows)).all())


def _is_evidence(value: float, column: np.ndarray) -> bool:
    # The largest of some counts is now and then 99, and scaled columns all start at -1, but once.
    if value > -SMALL and np.count_nonzero(column == value) < 2:
        return False
    position = _Position.of(value, column)
    if not position.width:  # Of two values, neither is the far one.
        return False
    is_far = position.gap > max(position.width, LEAST_STEPS * position.step)
    if _is_customary(value):
        return is_far or position.only_negative
    return is_far and (value <= -SMALL or position.only_negative)
