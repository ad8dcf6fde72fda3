"""Repeated hold-out evaluation, always beside the majority baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.checks import check_count
from hedgerow.errors import InputError
from hedgerow.model.labels import winners
from hedgerow.parallel import report_progress
from hedgerow.prediction.selection import resolve
from hedgerow.prediction.task import COMBINED, as_task


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Accuracies on hidden labels.

    Attributes:
        accuracy: One row a repeat and one column a method, with "majority" last.
        hidden, k, counting, seed: The options used.
    """

    accuracy: pd.DataFrame
    hidden: float
    k: int
    counting: str
    seed: int

    def summary(self) -> pd.DataFrame:
        """One row a method: the mean `accuracy`, and its standard `deviation` over repeats."""
        columns = {"accuracy": self.accuracy.mean(), "deviation": self.accuracy.std()}
        return pd.DataFrame(columns).rename_axis("method")


def evaluate(
    H: Any,
    labels: Any = None,
    methods: str | Sequence[str] = "auto",
    hidden: float = 0.3,
    repeats: int = 10,
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
    features: Any = None,
) -> Evaluation:
    """Hide a random share of the known labels, predict them from the rest, and repeat.

    "auto" makes its choice anew in each repeat, from the labels that are left. The other
    arguments are those of `predict_labels`.
    """
    if not 0 < hidden < 1:
        raise InputError(f"hidden must lie between 0 and 1, not {hidden!r}")
    check_count("repeats", repeats)
    task = as_task(H, labels, k, counting, seed, features)
    methods = [methods] if isinstance(methods, str) else list(methods)
    for method in methods:
        task.check(method)
    known, random, rows = task.known, np.random.default_rng(seed), []
    # Copies are hidden together, or each would give the other away.
    groups, group_of = np.unique(task.group_of[known.vertices], return_inverse=True)
    if len(groups) < 2:
        raise InputError("an evaluation needs at least two labelled nodes that differ")
    count = min(max(round(hidden * len(groups)), 1), len(groups) - 1)

    for repeat in range(repeats):
        held = (random.permutation(len(groups)) < count)[group_of]
        training, truth = known[~held], known[held]
        vertices, row = truth.vertices[truth.nodes()[0]], {}
        for method in methods:
            if method in ("auto", COMBINED):
                shares = resolve(task, training, method).shares(task, training, vertices)
            else:
                shares = task.shares([method], training, vertices)[method]
            row[method] = truth.hits(winners(shares)).mean()
        commonest = np.full(len(vertices), training.prior.argmax())
        rows.append(row | {"majority": truth.hits(commonest).mean()})
        report_progress("Evaluating", repeat + 1, repeats)
    return Evaluation(pd.DataFrame(rows).rename_axis("repeat"), hidden, k, task.counting, seed)
