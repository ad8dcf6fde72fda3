"""A model that gives rows labels, and the steps from label shares to answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax

from hedgerow.construction.features.axes import project
from hedgerow.core.ids import id_index
from hedgerow.model.base import Model, Rows

MOST_IN_A_SET = 10


@dataclass(frozen=True)
class Calibration:
    """From the winner's share to the chance that it is right: a line between their log odds."""

    slope: float
    shift: float
    doubt: float  # Both are kept this far from 1: few tests cannot show more.

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        odds = logit(shares.clip(self.doubt, 1 - self.doubt))
        return expit(self.slope * odds + self.shift).clip(max=1 - self.doubt)


def winners(scores: np.ndarray) -> np.ndarray:
    """The best label of each row. Scores equal but for rounding tie, and the lower number wins."""
    return (scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)


def answers(
    shares: np.ndarray,
    informed: np.ndarray,
    names: Sequence[Hashable],
    calibration: Calibration | None,
    breadth: float | None,
    copies: np.ndarray | None = None,
) -> pd.DataFrame:
    """`label` and `confidence`: None and 0 for a row that is not `informed`.

    With a `breadth`, a label is a tuple of all whose share is that part of the winner's, best
    first. `copies` counts, by label, the known rows that equal each; a method has one vote beside.
    """
    rows, guessed = np.arange(len(shares)), winners(shares)
    chances = shares[rows, guessed] if calibration is None else calibration(shares[rows, guessed])
    codes = guessed
    if copies is not None:
        codes = winners(shares := copies + shares / 2)
        chances = (copies[rows, codes] + chances * (codes == guessed)) / (copies.sum(axis=1) + 1)
    labels: Any = id_index(names)[codes]
    if breadth is not None:
        passing = (np.flatnonzero(row >= breadth * row.max() * (1 - 1e-9)) for row in shares)
        ranked = (
            x[np.argsort(-row[x].round(12), kind="stable")]
            for x, row in zip(passing, shares, strict=True)
        )
        labels = id_index(tuple(names[at] for at in each[:MOST_IN_A_SET]) for each in ranked)
    frame = pd.DataFrame({"label": labels, "confidence": chances * informed})
    if not informed.all():
        frame["label"] = pd.Series(np.where(informed, labels.to_numpy(object), None), dtype=object)
    return frame


@dataclass(frozen=True, eq=False, repr=False)
class LabelModel(Model):
    """A mix of what a row's neighbours were given, and of a regression on its own columns.

    Attributes:
        labels: The label behind each number.
        shares: What the fit gave each exemplar, of shape (exemplars, labels).
        slopes: The regression's, on the bounded coordinates or the weighted sparse rows, with the
            intercepts last.
        linear: The regression's part in the mix, from 0 to 1.
        calibration, breadth: As for `answers`.
        known: How many of each exemplar's rows had each label.
    """

    task: ClassVar[str] = "predict"

    labels: tuple[Hashable, ...]
    shares: np.ndarray
    slopes: np.ndarray
    linear: float
    calibration: Calibration | None = None
    breadth: float | None = None
    known: np.ndarray | None = None

    def _assign(self, rows: Rows, memberships: bool) -> pd.DataFrame:
        encoder, (near, own, *_) = self.exemplars.encoder, self.exemplars.find(rows.raw)
        voters = np.where(own[:, None] < 0, near, own[:, None])
        shares = sum(self.shares[voter] * (voter >= 0)[:, None] for voter in voters.T)
        shares = (1 - self.linear) * shares / (voters >= 0).sum(axis=1, keepdims=True)
        if self.linear:
            if rows.weighted is None:
                scores = project(encoder.bounded(encoder.masked(rows.raw)), self.slopes[:-1])
            else:
                scores = rows.weighted @ self.slopes[:-1]
            shares += self.linear * softmax(scores + self.slopes[-1], axis=1)
        copies = None if self.known is None else self.known[own] * (own >= 0)[:, None]
        informed = ~self.exemplars.blank(rows.raw)
        frame = answers(shares, informed, self.labels, self.calibration, self.breadth, copies)
        return frame.assign(outlier=self._oddness(rows)[0])
