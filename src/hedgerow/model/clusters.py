"""A model that places rows in clusters."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from hedgerow.model.anchors import majority
from hedgerow.model.base import Model


@dataclass(frozen=True, eq=False, repr=False)
class ClusterModel(Model):
    """A row goes with its nearest anchors.

    Attributes:
        levels: Each anchor's cluster at each level, coarse to fine.
        chosen: Which of the levels is the answer.
    """

    task: ClassVar[str] = "cluster"
    levels: np.ndarray
    chosen: int

    def _place(self, raw: np.ndarray) -> pd.DataFrame:
        """The nearest anchors vote at the chosen level. The losers have no say at the others."""
        near, own, outlier, blame = self.anchors.find(raw)
        blank, placed = np.isnan(raw).all(axis=1), {}
        voters = np.where(own[:, None] < 0, near, own[:, None])
        for level in (*range(self.chosen, self.levels.shape[1]), *range(self.chosen)):
            votes = np.where(voters < 0, -1, self.levels[voters, level])
            placed[level] = np.where(blank, -1, majority(votes))
            voters = np.where(votes == placed[level][:, None], voters, -1)
        agree = (self.levels[near, self.chosen] == placed[self.chosen][:, None]) & (near >= 0)
        lonely = (near < 0).all(axis=1) & ~blank
        confidence = np.where(lonely, 1, agree.sum(axis=1) / (near >= 0).sum(axis=1).clip(1))
        frame = {"cluster": placed[self.chosen], "confidence": confidence, "outlier": outlier}
        frame["odd_in"] = self._names(blame)
        counts = self.levels.max(axis=0) + 1
        return pd.DataFrame(
            frame | {f"level_{count}": placed[at] for at, count in enumerate(counts)}
        )

    def _names(self, blame: np.ndarray) -> np.ndarray:
        first = np.array([*map(str, self.columns), ""], object)
        later = np.append(", " + first[:-1], "")
        return first[blame[:, 0]] + later[blame[:, 1:]].sum(axis=1)
