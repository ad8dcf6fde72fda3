"""The columns whose values have moved far from those of the fit."""

from collections.abc import Hashable, Sequence

import numpy as np

from hedgerow.core.words import counted, short
from hedgerow.model.anchors import Anchors

SHIFT = 0.4  # Of the middle 90% of a column, or of its shares.


def moved_columns(
    anchors: Anchors, names: Sequence[Hashable], raw: np.ndarray
) -> dict[Hashable, str]:
    """By column, what has changed. The fewer the rows, the more it takes."""
    moved, encoder = {}, anchors.encoder
    for at, name in enumerate(names):
        old, new = (cells[~np.isnan(cells)] for cells in (anchors.raw[:, at], raw[:, at]))
        chance = 1 / np.sqrt(max(len(new), 1))
        missing, formerly = 1 - len(new) / len(raw), 1 - len(old) / len(anchors.raw)
        if missing - formerly > SHIFT + 1 / np.sqrt(len(raw)):
            moved[name] = (
                f"{missing:.0%} of its cells are missing, against {formerly:.0%} in the fit"
            )
        elif not len(new) or not len(old):
            continue
        elif not encoder.categorical[at]:
            span, (low, centre, high) = 2 * encoder.span[at], np.quantile(old, [0, 0.5, 1])
            beyond = np.count_nonzero((new < low - span) | (new > high + span))
            # The median of a column with modes, or with few values, can jump for no reason.
            shift = abs(np.median(new) - centre), abs(np.mean(new.clip(low, high)) - np.mean(old))
            if min(shift) > (SHIFT + chance) * span:
                moved[name] = (
                    f"its median is {short(np.median(new))}, against {short(centre)} in the fit"
                )
            elif beyond:
                moved[name] = (
                    f"{counted(beyond, 'cell')} far outside the fit's {short(low)} to {short(high)}"
                )
        elif unseen := np.count_nonzero(new < 0):
            moved[name] = f"{counted(unseen, 'cell')} with a category that the fit never saw"
        else:
            width = int(max(old.max(), new.max())) + 1
            known = ~np.isnan(anchors.raw[:, at])
            before = np.bincount(old.astype(int), anchors.counts[known], width)
            change = abs(
                np.bincount(new.astype(int), minlength=width) / len(new) - before / before.sum()
            )
            if change.max() > SHIFT + chance:
                moved[name] = (
                    f"the share of one category has changed by {change.max():.0%} of the rows"
                )
    return moved
