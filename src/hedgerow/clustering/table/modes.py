"""One column by itself: the false gaps that rounding opens, and the true ones between modes."""

import numpy as np

from hedgerow.clustering.table.settings import SETTINGS

CALENDAR = (7, 1)  # The days in which a week's and a day's rhythm repeat.
DAY = 0.5  # Masked values are halves.


def dithered(values: np.ndarray, is_date: np.ndarray) -> np.ndarray:
    """With tied values spread at random over the room around them, or steps would look like gaps.

    Nights and weekends are no gaps either, so a date moves within the longest rhythm that its
    column spans.
    """
    spread, random = values.copy(), np.random.default_rng(0)
    ordered = np.sort(values, axis=0)
    for at in np.flatnonzero((ordered[1:] == ordered[:-1]).any(axis=0)):
        known = ~np.isnan(values[:, at])
        reach = _reach(ordered[: known.sum(), at], values[known, at])
        spread[known, at] += reach * random.uniform(-1, 1, len(reach))
    for at in np.flatnonzero(is_date):
        days = (np.fmax.reduce(values[:, at]) - np.fmin.reduce(values[:, at])) / DAY
        rhythm = max(x * (days > x) for x in CALENDAR)
        spread[:, at] += rhythm * DAY * (random.random(len(values)) - 0.5)
    return spread


def _reach(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For a value that 2m rows share, the distance to the m-th other row on its nearer side."""
    first, stop = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    half = (stop - first) // 2
    below = values - ordered[(first - half).clip(0)]
    above = ordered[(stop - 1 + half).clip(max=len(ordered) - 1)] - values
    return np.where((below > 0) & (above > 0), np.minimum(below, above), below + above)


def has_modes(column: np.ndarray, exact: np.ndarray, tries: int) -> bool:
    """Whether a deep valley parts two compact runs of a dithered column, one of so many `tries`."""
    known = np.flatnonzero(~np.isnan(column))
    order = known[np.argsort(column[known])]
    ordered, exact = column[order], np.sort(exact[known])
    if len(ordered) < 2 * SETTINGS.least_group:
        return False
    ends = [0, *sorted(_valleys(ordered, tries)), len(ordered)]
    while len(ends) > 2:
        starts, sizes = np.array(ends[:-1]), np.diff(ends)
        low, middle, high = (starts + sizes * quarter // 4 for quarter in (1, 2, 3))
        spreads = ordered[high] - ordered[low]
        apart = np.diff(ordered[middle]) / (spreads[1:] + spreads[:-1]).clip(1e-300)
        # Many ties on one value are a category in disguise, not a mode.
        weak = (sizes < SETTINGS.least_group) | (exact[low] == exact[high])
        beside_weak = weak[1:] | weak[:-1]
        apart[beside_weak] = -1 / np.diff(ordered[middle]).clip(1e-300)[beside_weak]
        if apart.min() >= SETTINGS.modes_apart:
            return True
        del ends[1 + int(apart.argmin())]
    return False


def least_on_both_sides(widths: np.ndarray) -> np.ndarray:
    """For each width, the greater of the least before it and the least after it."""
    return np.maximum(np.minimum.accumulate(widths), np.minimum.accumulate(widths[::-1])[::-1])


def _valleys(ordered: np.ndarray, tries: int) -> set[int]:
    """The positions at which k neighbouring values lie far wider than some do on either side."""
    spacings, cuts = np.diff(ordered), set()
    for k in {SETTINGS.least_group - 1, max(SETTINGS.scales[0], len(ordered) // 30)}:
        widths = ordered[k:] - ordered[:-k]
        # Chance alone makes valleys deeper as there are more of them.
        errors = 2.5 + 0.55 * np.log(tries * len(ordered) / k)
        deep = widths > least_on_both_sides(widths) * np.exp(errors / np.sqrt(k / 2))
        turns = np.flatnonzero(np.diff(deep, prepend=False, append=False))
        for start, stop in turns.reshape(-1, 2):
            cuts.add(int(start + spacings[start : stop + k - 1].argmax() + 1))
    return cuts
