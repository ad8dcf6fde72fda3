"""The columns whose values have moved far from those of the fit."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hedgerow.core.words import counted, short
from hedgerow.model.exemplars import Exemplars

SHIFT = 0.4  # Of the middle 90% of a column, or of its shares.


class Drift(NamedTuple):
    """What is needed of some new rows, by column. Those of several pieces of a table add up.

    Attributes:
        known: The cells that are not missing.
        strange: Those far outside the fit's range, or with a category that it never saw.
        sums: Of the cells, held within the fit's range.
        medians: Times `known`, so that over several pieces it gives the mean of their medians.
        counts: For each categorical column in turn, the cells with each category.
        changed: For each column that was constant, the cells with another value.
    """

    rows: int
    known: np.ndarray
    strange: np.ndarray
    sums: np.ndarray
    medians: np.ndarray
    counts: np.ndarray
    changed: np.ndarray = np.zeros(0, int)

    @classmethod
    def of(
        cls, exemplars: Exemplars, raw: np.ndarray, weights: np.ndarray | None = None
    ) -> "Drift":
        (low, high), encoder = exemplars.ranges, exemplars.encoder
        known, categorical = np.count_nonzero(raw == raw, axis=0), encoder.categorical
        with np.errstate(over="ignore", invalid="ignore"):
            margin = np.where(high > low, 2 * encoder.span, 0)
            least, most = low - margin, high + margin
            strange = (raw < np.where(categorical, 0, least)) | ((raw > most) & ~categorical)
            sums, medians = np.nansum(raw.clip(low, high), axis=0), np.zeros(len(known))
            medians[known > 0] = pd.DataFrame(raw[:: 1 + len(raw) // 5000, known > 0]).median()
            medians = np.nan_to_num(medians) * known
        codes = (
            np.nan_to_num(raw[:, categorical], nan=-1)
            .clip(-1, np.nan_to_num(high[categorical]) + 1)
            .astype(int)
        )
        counts = [
            np.bincount(own + 1, weights, int(last) + 3)[1:]
            for own, last in zip(codes.T, np.nan_to_num(high[categorical]), strict=True)
        ]
        return cls(
            len(raw), known, strange.sum(axis=0), sums, medians, np.concatenate([[], *counts])
        )

    def plus(self, other: "Drift") -> "Drift":
        return Drift._make(np.add(a, b) for a, b in zip(self, other, strict=True))  # type: ignore[call-overload]

    def moved(self, exemplars: Exemplars, names: Sequence[Hashable]) -> dict[Hashable, str]:
        """By column, what has changed. The fewer the rows, the more it takes."""
        moved, encoder, (lows, highs) = {}, exemplars.encoder, exemplars.ranges
        old = Drift.of(exemplars, exemplars.raw, exemplars.counts)
        ends = np.cumsum(
            np.append(0, np.where(encoder.categorical, np.nan_to_num(highs) + 2, 0))
        ).astype(int)
        for at, name in enumerate(names):
            known, strange = int(self.known[at]), int(self.strange[at])
            missing, formerly = 1 - known / self.rows, 1 - old.known[at] / old.rows
            limit = SHIFT + 1 / np.sqrt(max(known, 1))
            if missing - formerly > SHIFT + 1 / np.sqrt(self.rows):
                moved[name] = (
                    f"{missing:.0%} of its cells are missing, against {formerly:.0%} in the fit"
                )
            elif not known or not old.known[at]:
                continue
            elif not encoder.categorical[at]:
                median, centre = self.medians[at] / known, old.medians[at] / old.known[at]
                # The median of a column with modes, or with few values, can jump for no reason.
                shift = min(
                    abs(median - centre), abs(self.sums[at] / known - old.sums[at] / old.known[at])
                )
                if shift > limit * 2 * encoder.span[at]:
                    moved[name] = (
                        f"its median is {short(median)}, against {short(centre)} in the fit"
                    )
                elif strange:
                    span = f"{short(lows[at])} to {short(highs[at])}"
                    moved[name] = f"{counted(strange, 'cell')} far outside the fit's {span}"
            elif strange:
                moved[name] = f"{counted(strange, 'cell')} with a category that the fit never saw"
            else:
                new, before = (x.counts[ends[at] : ends[at + 1]] for x in (self, old))
                if (change := abs(new / known - before / before.sum()).max()) > limit:
                    moved[name] = (
                        f"the share of one category has changed by {change:.0%} of the rows"
                    )
        return moved
