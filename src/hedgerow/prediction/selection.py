"""Cross-validation on the known labels, and what it settles: the method, and its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hedgerow.model.labels import Calibration, winners
from hedgerow.parallel import map_blocks
from hedgerow.prediction.calibration import calibrate, evidence, pool_weights, pooled
from hedgerow.prediction.known import Known
from hedgerow.prediction.task import COMBINED, Task

FEW_KNOWN = 2000  # Below this, ten folds; above, five.
ENOUGH_SCORED = 10_000
SURE = 2.5  # Standard errors. More than 2, since the best of several methods is being tested.
BREADTHS = (1, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1)


class Held(NamedTuple):
    """A method's answers for hidden nodes: whether each is right, the winner's share, whether the
    method had anything to go on, and for sets of labels the F1 score at each of `BREADTHS`."""

    right: np.ndarray
    top: np.ndarray
    informed: np.ndarray
    f1: np.ndarray


@dataclass(frozen=True)
class Plan:
    """What gives the missing labels. `breadth` is for sets: the least share beside the winner's."""

    method: str
    calibration: Calibration
    breadth: float | None
    weights: Any = None

    def shares(self, task: Task, known: Known, vertices: np.ndarray) -> np.ndarray:
        if self.method != COMBINED:
            return task.shares([self.method], known, vertices)[self.method]
        found = task.shares(task.pooled, known, vertices)
        return pooled(evidence(list(found.values()), known.prior), self.weights)


@dataclass(frozen=True, eq=False)
class Scores:
    """Each method's answers for the held-out nodes.

    Attributes:
        baseline: The accuracy of always answering the commonest label.
        copies: For each node, how many were held out with it as its copies, itself included.
        weights: Those of the combined method.
    """

    held: dict[str, Held]
    baseline: float
    copies: np.ndarray
    weights: Any = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.copies)

    def accuracy(self, method: str) -> float:
        return float(self.held[method].right.mean()) if len(self) else np.nan

    def error(self, accuracy: Any) -> Any:
        """The standard error, to which a copy adds nothing."""
        return np.sqrt(accuracy * (1 - accuracy) * self.copies.sum()) / max(len(self), 1)

    def to_frame(self) -> pd.DataFrame:
        accuracy = pd.Series({name: self.accuracy(name) for name in self.held})
        accuracy["majority"] = self.baseline
        columns = {"accuracy": accuracy, "standard_error": self.error(accuracy)}
        return pd.DataFrame(columns).rename_axis("method")

    def choice(self, methods: Sequence[str]) -> str:
        """The best method. The first keeps its place against a lead that may be chance."""
        first = methods[0]
        best = max(methods, key=lambda name: self.held[name].right.sum())
        gains = self.held[best].right.astype(int) - self.held[first].right
        return best if gains.sum() > np.sqrt((abs(gains) * self.copies).sum()) else first

    def beats_baseline(self, method: str) -> bool:
        lead = self.accuracy(method) - self.baseline if method in self.held else 0
        return bool(lead > SURE * self.error(self.baseline))

    def plan(self, method: str, sets: bool) -> Plan:
        right, top, informed, f1 = self.held[method]
        calibration = calibrate(
            top[informed], right[informed], 1 / self.copies[informed], method == "blend"
        )
        breadth = BREADTHS[int(f1.sum(axis=0).argmax())] if sets else None
        return Plan(method, calibration, breadth, self.weights)


def cross_validate(task: Task, known: Known, methods: Sequence[str]) -> Scores:
    """Hide each fold's labels from the methods altogether, and see whether they come back."""
    tried = list(dict.fromkeys(x for name in methods for x in task.parts(name)))
    _, first, group_of = np.unique(
        task.group_of[known.vertices], return_index=True, return_inverse=True
    )
    if len(first) < 2:
        empty = Held(
            np.zeros(0, bool), np.zeros(0), np.zeros(0, bool), np.zeros((0, len(BREADTHS)))
        )
        even = np.append(np.ones(len(task.pooled)), 0) / max(len(task.pooled), 1)
        return Scores(dict.fromkeys(methods, empty), np.nan, np.zeros(0), even)
    nodes = len(known.nodes()[0])
    count = min(len(first), 10 if nodes < FEW_KNOWN else 5)
    draws = np.random.default_rng(task.seed).random(len(first))
    fold_of = (np.argsort(np.lexsort((draws, known.codes[first]))) % count)[group_of]
    folds = range(min(count, max(2, -(-ENOUGH_SCORED * count // nodes))))

    def run(fold: int) -> tuple[dict[str, Held], Any]:
        hidden, rest = known[fold_of == fold], known[fold_of != fold]
        vertices = hidden.vertices[hidden.nodes()[0]]
        shares = task.shares(tried, rest, vertices)
        informed = task.informed(methods, rest, vertices)
        held = {
            name: _held(shares[name], hidden, informed[name]) for name in methods if name in shares
        }
        if COMBINED not in methods:
            return held, None
        return held, (
            evidence([shares[x] for x in task.pooled], rest.prior),
            hidden,
            informed[COMBINED],
        )

    task.prepare(tried)
    by_fold, pools = zip(
        *map_blocks(run, [(x,) for x in folds], step="Cross-validating"), strict=True
    )
    weights = None
    if COMBINED in methods:
        weights = _weights(pools)
        for at, (logs, hidden, informed) in enumerate(pools):  # A fold has no say in its own mix.
            shares = pooled(logs, _weights(pools[:at] + pools[at + 1 :]))
            by_fold[at][COMBINED] = _held(shares, hidden, informed)
    held = {
        name: Held(*map(np.concatenate, zip(*(each[name] for each in by_fold), strict=True)))
        for name in methods
    }
    groups = np.concatenate([group_of[fold_of == x][known[fold_of == x].nodes()[0]] for x in folds])
    baseline = np.bincount(known.codes[fold_of < len(folds)]).max() / len(groups)
    return Scores(held, float(baseline), np.bincount(groups)[groups], weights)


def _weights(pools: Sequence[Any]) -> np.ndarray:
    logs = np.concatenate([logs[:, hidden.nodes()[1]] for logs, hidden, _ in pools], axis=1)
    return pool_weights(logs, np.concatenate([hidden.codes for _, hidden, _ in pools]))


def _held(shares: np.ndarray, hidden: Known, informed: np.ndarray) -> Held:
    top, node_of = shares.max(axis=1), hidden.nodes()[1]
    f1 = np.zeros((len(top), len(BREADTHS)))
    for at, breadth in enumerate(BREADTHS if hidden.owners is not None else ()):
        given = shares >= breadth * top[:, None]
        hits = np.bincount(node_of, given[node_of, hidden.codes])
        f1[:, at] = 2 * hits / (given.sum(axis=1) + np.bincount(node_of)) * informed
    return Held(hidden.hits(winners(shares)), top, informed, f1)


def resolve(task: Task, known: Known, method: str) -> Plan:
    """The plan for a method, or for the one that "auto" chooses from these labels."""
    scores = cross_validate(task, known, task.candidates if method == "auto" else (method,))
    chosen = scores.choice(task.candidates) if method == "auto" else method
    return scores.plan(chosen, known.owners is not None)
