"""Separate modes within one column, such as two groups ten deviations apart."""

from itertools import pairwise

import numpy as np

LEAST_ROWS = 8
APART = 2  # Two modes' medians lie at least so many times their two interquartile ranges apart.


def rounding_step(ordered: np.ndarray) -> float:
    """The step that a sorted column's values are rounded to, or 0 if few of them are tied."""
    steps = np.diff(ordered)
    return float(np.median(steps[steps > 0])) if 0 < np.mean(steps > 0) < 0.8 else 0.0


def find_modes(ordered: np.ndarray) -> list[np.ndarray]:
    """A sorted column without gaps, cut at its deep valleys into compact parts."""
    count = len(ordered)
    if count < 2 * LEAST_ROWS + 4:
        return [ordered]
    # Rounding opens false valleys, so tied values are spread over their step.
    spread = ordered
    if step := rounding_step(ordered):
        spread = np.sort(ordered + step * np.random.default_rng(0).random(count))
    spacings, cuts = np.diff(spread), set()
    for k in {LEAST_ROWS - 1, max(LEAST_ROWS, count // 30)}:
        widths = spread[k:] - spread[:-k]
        sides = np.maximum(np.minimum.accumulate(widths), np.minimum.accumulate(widths[::-1])[::-1])
        # Chance alone makes valleys deeper as there are more of them.
        deep = widths > sides * np.exp((2.5 + 0.55 * np.log(count / k)) / np.sqrt(k / 2))
        turns = np.flatnonzero(np.diff(deep, prepend=False, append=False))
        for start, stop in turns.reshape(-1, 2):
            cuts.add(int(start + spacings[start : stop + k - 1].argmax() + 1))
    ends = [0, *sorted(cuts), count]
    while len(ends) > 2:
        starts, sizes = np.array(ends[:-1]), np.diff(ends)
        low, middle, high = (spread[starts + sizes * quarter // 4] for quarter in (1, 2, 3))
        apart = np.diff(middle) / np.maximum((high - low)[1:] + (high - low)[:-1], 1e-300)
        # Many ties on one value are a category in disguise, not a mode.
        weak = (sizes < LEAST_ROWS) | (
            ordered[starts + sizes // 4] == ordered[starts + 3 * sizes // 4]
        )
        apart[weak[1:] | weak[:-1]] = -1 / np.diff(middle).clip(1e-300)[weak[1:] | weak[:-1]]
        if apart.min() >= APART:
            break
        del ends[1 + int(apart.argmin())]
    return [ordered[start:stop] for start, stop in pairwise(ends)]
