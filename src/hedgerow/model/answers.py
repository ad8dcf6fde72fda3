"""From the label shares of one or more methods to probabilities, labels and amounts.

An amount goes through every method as a mix of two labels: the least known amount, and the
greatest. The share of the second says where it lies between them.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from hedgerow.columns.forms import Form
from hedgerow.core.ids import id_index

MOST_IN_A_SET = 10
FLOOR = 0.2  # Over the number of labels, added to a share, so that no one method has a veto.
REACH = 2  # On a log scale, no answer is over so many times the greatest known amount.


def winners(scores: np.ndarray) -> np.ndarray:
    """The best label of each row. Scores equal but for rounding tie, and the lower number wins."""
    return (scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)


def log_shares(shares: np.ndarray) -> np.ndarray:
    return np.log(shares + FLOOR / shares.shape[-1])


@dataclass(frozen=True, eq=False)
class Pool:
    """A weighted opinion pool. Of a single method it is a calibration.

    Attributes:
        methods: Whose shares are pooled.
        weights: One for each method and, unless `linear`, a last for the prior.
        prior: The share of each label where the methods say nothing.
        linear: Whether shares are added, as amounts are, or else multiplied.
    """

    methods: tuple[str, ...]
    weights: np.ndarray
    prior: np.ndarray
    linear: bool

    def __call__(self, shares: Sequence[np.ndarray]) -> np.ndarray:
        weighted = zip(self.weights[: len(self.methods)], shares, strict=True)
        if self.linear:
            return self.prior + sum(weight * (own - self.prior) for weight, own in weighted)
        scores = sum(weight * log_shares(own) for weight, own in weighted)
        return softmax(scores + self.weights[-1] * np.log(self.prior.clip(1e-12)), axis=1)


@dataclass(frozen=True)
class Calibration:
    """From a label's share to the chance that a node has it: a line between their log odds."""

    slope: float
    shift: float
    doubt: float  # Both are kept this far from 1: few tests cannot show more.

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        odds = logit(shares.clip(self.doubt, 1 - self.doubt))
        return expit(self.slope * odds + self.shift).clip(max=1 - self.doubt)


@dataclass(frozen=True, eq=False)
class Scale:
    """What turns shares back into amounts.

    Attributes:
        least, greatest: Of the known amounts.
        form: How they were written.
        errors: Three rows: some predictions, rising, and the low and high errors around each.
        logarithmic: Whether shares and `errors` are of the amounts' logarithms.
    """

    least: float
    greatest: float
    form: Form
    errors: np.ndarray
    logarithmic: bool = False

    def places(self, amounts: np.ndarray) -> np.ndarray:
        """Where amounts lie from the least, 0, to the greatest, 1."""
        least, greatest = self._ends()
        return ((np.log(amounts) if self.logarithmic else amounts) - least) / (
            greatest - least or 1
        )

    def fitted(self, places: np.ndarray) -> np.ndarray:
        """What the methods fit at these places: amounts, or their logarithms."""
        least, greatest = self._ends()
        values = least + (greatest - least) * places
        # A line that overshoots a little in logarithms would overshoot wildly in amounts.
        return values.clip(max=greatest + np.log(REACH)) if self.logarithmic else self._own(values)

    def amounts(self, places: np.ndarray) -> np.ndarray:
        return self._own(self.fitted(places))

    def answers(self, shares: np.ndarray, informed: np.ndarray) -> pd.DataFrame:
        """`label`, and the `low` and `high` ends of its interval; NaN if not `informed`."""
        fitted, (centres, *errors) = (
            np.where(informed, self.fitted(shares[:, 1]), np.nan),
            self.errors,
        )
        low, high = (self._own(fitted + np.interp(fitted, centres, x)) for x in errors)
        frame = pd.DataFrame({"label": self._own(fitted), "low": low, "high": high})
        if self.form.kind != "date":
            return frame
        typed: Any = pd.to_timedelta if self.form.unit else pd.to_datetime
        return frame.apply(lambda days: typed((days * 86_400).round(), unit="s"))

    def _ends(self) -> np.ndarray:
        ends = np.array([self.least, self.greatest])
        return np.log(ends) if self.logarithmic else ends

    def _own(self, fitted: np.ndarray) -> np.ndarray:
        """In the user's units. No amount is negative unless a known one was."""
        if self.logarithmic:
            return np.exp(fitted)
        return fitted.clip(0) if self.least >= 0 else fitted


def with_copies(shares: np.ndarray, copies: np.ndarray | None) -> np.ndarray:
    """The shares as one vote, beside the votes of the known rows that equal each row."""
    return shares if copies is None else (copies + shares) / (copies.sum(axis=1)[:, None] + 1)


def label_answers(
    shares: np.ndarray,
    chances: np.ndarray,
    informed: np.ndarray,
    names: Sequence[Hashable],
    breadth: float | None,
) -> pd.DataFrame:
    """The `label` with the greatest share, and its chance as `confidence`.

    They are None and 0 for a row that is not `informed`. With a `breadth`, a label is a tuple of
    all whose share is that part of the winner's, best first.
    """
    codes = winners(shares)
    labels: Any = id_index(names)[codes]
    if breadth is not None:
        passing = (np.flatnonzero(row >= breadth * row.max() * (1 - 1e-9)) for row in shares)
        ranked = (
            x[np.argsort(-row[x].round(12), kind="stable")]
            for x, row in zip(passing, shares, strict=True)
        )
        labels = id_index(tuple(names[at] for at in each[:MOST_IN_A_SET]) for each in ranked)
    confidence = chances[np.arange(len(codes)), codes] * informed
    frame = pd.DataFrame({"label": labels, "confidence": confidence})
    if not informed.all():
        frame["label"] = pd.Series(np.where(informed, labels.to_numpy(object), None), dtype=object)
    return frame
