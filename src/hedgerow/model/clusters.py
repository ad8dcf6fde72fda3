"""A model that places rows in clusters."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from hedgerow.model.anchors import BLAMED, ODD, VOTERS, majority
from hedgerow.model.base import Model, Rows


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

    def _place(self, rows: Rows) -> pd.DataFrame:
        """The nearest anchors vote at the chosen level. The losers have no say at the others."""
        raw = rows.raw
        near, own, outlier, blame, overruled = self.anchors.find(raw)
        # The fit was misled by that cell too, so the row is placed anew, unless a cluster that it
        # is in might then vanish. Where it is a cluster by itself, it stays one.
        sizes = np.column_stack([np.bincount(labels)[labels[own]] for labels in self.levels.T])
        anew = (own < 0) | (overruled & ((sizes == 1) | (sizes > VOTERS)).all(axis=1))
        blank, placed = self.anchors.blank(raw), {}
        voters = np.where(anew[:, None], near, own[:, None])
        for level in (*range(self.chosen, self.levels.shape[1]), *range(self.chosen)):
            votes = np.where(voters < 0, -1, self.levels[voters, level])
            placed[level] = np.where(blank, -1, majority(votes))
            voters = np.where(votes == placed[level][:, None], voters, -1)
        for level, labels in placed.items():
            alone = (own >= 0) & (sizes[:, level] == 1)
            labels[alone] = self.levels[own[alone], level]
        agree = (self.levels[near, self.chosen] == placed[self.chosen][:, None]) & (near >= 0)
        lonely = (near < 0).all(axis=1) & ~blank
        confidence = np.where(lonely, 1, agree.sum(axis=1) / (near >= 0).sum(axis=1).clip(1))
        frame = {"cluster": placed[self.chosen], "confidence": confidence, "outlier": outlier}
        frame["odd_in"] = self._names(blame)
        if self.reduction is not None:  # An axis means nothing to the user.
            odd = np.flatnonzero(outlier > ODD)
            frame["odd_in"][:] = ""
            frame["odd_in"][odd] = self.reduction.heaviest(rows.weighted[odd], BLAMED)
        counts = self.levels.max(axis=0) + 1
        return pd.DataFrame(
            frame | {f"level_{count}": placed[at] for at, count in enumerate(counts)}
        )

    def _names(self, blame: np.ndarray) -> np.ndarray:
        first = np.array([*map(str, self.columns), ""], object)
        later = np.append(", " + first[:-1], "")
        return first[blame[:, 0]] + later[blame[:, 1:]].sum(axis=1)
