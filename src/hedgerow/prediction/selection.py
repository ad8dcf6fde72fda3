"""Cross-validation on the known labels: the scores, the choice of method, and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hedgerow.model.labels import winners
from hedgerow.parallel import report_progress
from hedgerow.prediction.known import Known
from hedgerow.prediction.task import Task

FEW_KNOWN = 2000  # Below this, ten folds; above, five.
ENOUGH_SCORED = 20_000
SURE = 2.5  # Standard errors. More than 2, since the best of several methods is being tested.


@dataclass(frozen=True, eq=False)
class Scores:
    """Whether each method was right on each held-out node, and those nodes' labels."""

    right: dict[str, np.ndarray]
    codes: np.ndarray

    @property
    def baseline(self) -> float:
        """The accuracy of always answering the commonest label."""
        return float(np.bincount(self.codes).max() / len(self.codes)) if len(self.codes) else np.nan

    def accuracy(self, method: str) -> float:
        return float(self.right[method].mean()) if len(self.codes) else np.nan

    def to_frame(self) -> pd.DataFrame:
        accuracy = pd.Series({name: self.accuracy(name) for name in self.right})
        accuracy["majority"] = self.baseline
        error = np.sqrt(accuracy * (1 - accuracy) / max(len(self.codes), 1))
        return pd.DataFrame({"accuracy": accuracy, "standard_error": error}).rename_axis("method")

    def choice(self, methods: Sequence[str]) -> str:
        """The best method. The first keeps its place against a lead that may be chance."""
        first = methods[0]
        best = max(methods, key=lambda name: self.right[name].sum())
        gains = self.right[best].astype(int) - self.right[first]
        return best if gains.sum() > np.sqrt(abs(gains).sum()) else first

    def beats_baseline(self, method: str) -> bool:
        error = np.sqrt(self.baseline * (1 - self.baseline) / max(len(self.codes), 1))
        return method in self.right and self.accuracy(method) - self.baseline > SURE * error


def cross_validate(task: Task, known: Known, methods: Sequence[str]) -> Scores:
    """Hide each fold's labels from the methods altogether, and see whether they come back."""
    if len(known) < 2:
        return Scores({name: np.zeros(0, bool) for name in methods}, np.zeros(0, np.int64))
    count = min(len(known), 10 if len(known) < FEW_KNOWN else 5)
    draws = np.random.default_rng(task.seed).random(len(known))
    fold_of = np.argsort(np.lexsort((draws, known.codes))) % count
    folds = min(count, -(-ENOUGH_SCORED * count // len(known)))
    right = {name: np.zeros(len(known), bool) for name in methods}
    for fold in range(folds):
        hidden = fold_of == fold
        for name, shares in task.shares(methods, known[~hidden], known.sites[hidden]).items():
            right[name][hidden] = winners(shares) == known.codes[hidden]
        report_progress("Cross-validating", fold + 1, folds)
    scored = fold_of < folds
    return Scores({name: hits[scored] for name, hits in right.items()}, known.codes[scored])


def resolve(task: Task, known: Known, method: str) -> str:
    """The method itself, or the one that "auto" chooses from these labels."""
    if method != "auto":
        return method
    if len(task.candidates) == 1:
        return task.candidates[0]
    return cross_validate(task, known, task.candidates).choice(task.candidates)


def verdict(scores: Scores, task: Task) -> tuple[str, str]:
    """Whether the labels follow "groups", "roles" or "neither", and a sentence that says so."""
    if len(np.unique(scores.codes)) < 2:
        return "neither", "Only one label is known, so there is nothing to tell apart."
    best = max(scores.right, key=scores.accuracy)
    top, baseline = scores.accuracy(best), scores.baseline
    figures = (
        f"the best method ({best}) gets {top:.0%} of {len(scores.codes):,} held-out labels "
        f"right, against {baseline:.0%} for always answering the commonest"
    )
    if not scores.beats_baseline(best):
        return "neither", (
            f"As far as the known labels show, they follow neither groups nor roles: {figures}. "
            "Do not rely on the predictions."
        )
    if task.data.kind == "table":
        return "groups", f"The labels follow groups of similar rows: {figures}."
    # Label profiles can learn groups too, so propagation need only come close to them.
    if scores.beats_baseline("propagation") and (
        scores.accuracy("propagation") - baseline >= 0.7 * (top - baseline)
    ):
        return "groups", f"The labels follow groups, as nodes that meet share them: {figures}."
    return "roles", (
        f"The labels follow roles, as nodes in like surroundings share them: {figures}."
    )
