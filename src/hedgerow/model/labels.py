"""A model that gives rows labels."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.special import softmax

from hedgerow.construction.places import project
from hedgerow.core.ids import id_index
from hedgerow.model.base import Model, Rows


def winners(scores: np.ndarray) -> np.ndarray:
    """The best label of each row. Scores equal but for rounding tie, and the lower number wins."""
    return (scores >= scores.max(axis=1, keepdims=True) * (1 - 1e-9)).argmax(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class LabelModel(Model):
    """A mix of what a row's neighbours were given, and of a regression on its own columns.

    Attributes:
        labels: The label behind each number.
        shares: What the fit gave each anchor, of shape (anchors, labels).
        slopes: The regression's, on the bounded coordinates or the weighted sparse rows, with
            the intercepts last.
        linear: The regression's part in the mix, from 0 to 1.
    """

    task: ClassVar[str] = "predict"
    labels: tuple[Hashable, ...]
    shares: np.ndarray
    slopes: np.ndarray
    linear: float

    def _place(self, rows: Rows) -> pd.DataFrame:
        raw = rows.raw
        encoder, (near, own, outlier, *_) = self.anchors.encoder, self.anchors.find(raw)
        voters = np.where(own[:, None] < 0, near, own[:, None])
        shares = sum(self.shares[voter] * (voter >= 0)[:, None] for voter in voters.T)
        shares = (1 - self.linear) * shares / (voters >= 0).sum(axis=1, keepdims=True)
        if self.linear:
            if rows.weighted is None:
                scores = project(encoder.bounded(encoder.tamed(raw)), self.slopes[:-1])
            else:
                scores = rows.weighted @ self.slopes[:-1]
            shares += self.linear * softmax(scores + self.slopes[-1], axis=1)
        labels = id_index(self.labels)[winners(shares)]
        frame = pd.DataFrame(
            {"label": labels, "confidence": shares.max(axis=1), "outlier": outlier}
        )
        if (blank := self.anchors.blank(raw)).any():
            frame = frame.astype({"label": object})
            frame.loc[blank, ["label", "confidence"]] = None, 0.0
        return frame
