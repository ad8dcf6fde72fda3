"""Cross-validation on the known labels, and what it settles: the method, and its calibration."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.once import once
from hedgerow.model.answers import Calibration, Pool, Scale, winners
from hedgerow.model.scorecard import Scorecard
from hedgerow.parallel import both, map_blocks
from hedgerow.prediction.calibration import error_bands, fit_pool, fit_sets, fit_votes
from hedgerow.prediction.folds import FOLDS, assign_folds
from hedgerow.prediction.known import Known, group_correlation
from hedgerow.prediction.task import PAPER, Task

ENOUGH_SCORED = 10_000
SCORED_CELLS = 2**22  # Nodes times labels.
# The log likelihood by which a method must beat a guess. It allows for the choice among methods,
# for their fitted weights, and for the folds' sharing their labels.
SURE = 6
HEAD_START = 2  # Of the preferred method: the error of so many guesses.


@dataclass(frozen=True)
class Plan:
    """What gives the missing labels.

    Attributes:
        method, pool: The method, and what weighs its parts.
        copy_vote: The vote of a labelled row for its copies, where the pool's is 1.
        scale: For amounts.
        calibration, breadth: For sets of labels.
    """

    method: str
    pool: Pool
    copy_vote: float
    scale: Scale | None = None
    calibration: Calibration | None = None
    breadth: float | None = None

    def shares(self, task: Task, known: Known, vertices: np.ndarray) -> np.ndarray:
        first, *others = (partial(task.shares, x, known, vertices) for x in self.pool.methods)
        rest, lead = both(lambda: [x() for x in others], first) if others else ([], first())
        parts = [lead, *rest]
        # In place, a block at a time: with many labels one such array is most of the memory.
        for rows in np.array_split(np.arange(len(vertices)), 1 + parts[0].size // 2**20):
            parts[0][rows] = self.pool([part[rows] for part in parts])
        return parts[0]


@dataclass(frozen=True, eq=False)
class Scores:
    """Each method's calibrated answers for labels that it did not see.

    Attributes:
        hidden: Those labels.
        worth: How much of an independent observation each is: less, if its group's agree.
        learnable: Whether the other folds had the label. If not, it cannot judge a method.
        prior: The share of each label, which is the baseline's answer.
        pools, shares: By method, its pool, and a row of shares for each hidden node.
    """

    task: Task
    hidden: Known
    worth: np.ndarray
    learnable: np.ndarray
    prior: np.ndarray
    pools: dict[str, Pool]
    shares: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.hidden.nodes()[0])

    @property
    def baseline(self) -> str:
        return "majority" if self.task.scale is None else "mean"

    def score(self, method: str) -> float:
        """The accuracy or, of amounts, R²."""
        return self.hidden.score(self._shares(method), self.task.scale)[0] if len(self) else np.nan

    def lead(self, method: str) -> float:
        return self.score(method) - self.score(self.baseline)

    def losses(self, method: str) -> np.ndarray:
        """For each hidden label, its log loss or, of amounts, its squared error."""
        shares = self._fitted(method)
        if self.hidden.amounts is not None:
            return (shares[:, 1] - self.hidden.amounts) ** 2
        return -np.log(shares[self.hidden.nodes()[1], self.hidden.codes].clip(1e-30))

    def brier(self, method: str) -> float:
        """The summed squared error of the shares, which one wild answer cannot dominate."""
        shares = self._fitted(method)[self.hidden.nodes()[1]]
        return float(np.square(self.hidden.targets() - shares)[self.learnable].sum())

    def choice(self, methods: Sequence[str]) -> str:
        """The method with the best Brier score. The first keeps its place against a slight lead."""
        scores = {name: self.brier(name) for name in methods}
        scores[methods[0]] -= HEAD_START * self.brier(self.baseline) / max(self.learnable.sum(), 1)
        return min(scores, key=scores.__getitem__)

    def beats_baseline(self, method: str) -> bool:
        """Whether the hidden labels are far likelier under the method than under a guess."""
        if method not in self.shares or not len(self):
            return False
        gain = float(self.worth @ (self.losses(self.baseline) - self.losses(method)))
        if self.hidden.amounts is None or gain <= 0:
            return gain > SURE
        # By ranks, since two far amounts that happen to be alike would decide a sum of squares.
        both = pd.DataFrame({"true": self.hidden.amounts, "answered": self.shares[method][:, 1]})
        correlation = np.clip(both.corr("spearman").iloc[0, 1], 0, 0.999)
        return bool(-self.worth.sum() / 2 * np.log(1 - correlation**2) > SURE)

    def scorecard(self, method: str) -> Scorecard:
        shares, hidden = self._shares(method), self.hidden
        if hidden.amounts is not None:
            scale = self._scale(method)
            plain = replace(scale, form=replace(scale.form, kind="number"))
            answers = plain.answers(shares, np.ones(len(self), bool)).to_numpy()
            return Scorecard.of_amounts(scale.amounts(hidden.amounts), answers)
        guesses = winners(shares)
        truth = np.where(hidden.hits(guesses), guesses, hidden.codes[hidden.nodes()[0]])
        card = Scorecard.of_kinds(truth, guesses, shares[:, 0], self.task.names)
        return card if hidden.owners is None else card.of_first_labels()

    def to_frame(self) -> pd.DataFrame:
        """A row for each method, and a last for the baseline."""
        measure = "accuracy" if self.task.scale is None else "r2"
        names, rows = [*self.shares, self.baseline], []
        for name in names if len(self) else ():
            score, error = self.hidden.score(self._shares(name), self.task.scale)
            figures = self.scorecard(name).figures
            row = {measure: score, "standard_error": error}
            if self.task.scale is None:
                row["log_loss"] = self.losses(name).mean()
            rows.append(row | {x: figures[x] for x in ("auc", "mean_error") if x in figures})
        rows = rows or [{measure: np.nan, "standard_error": np.nan}] * len(names)
        return pd.DataFrame(rows, pd.Index(names, name="method"))

    def plan(self, method: str) -> Plan:
        hidden, pool, shares = self.hidden, self.pools[method], self.shares[method]
        if self.task.known.owners is not None:
            calibration, breadth = fit_sets(shares, hidden)
            return Plan(method, pool, 0, calibration=calibration, breadth=breadth)
        scale = self.task.scale and self._scale(method)
        if self.task.kind != "table" or method in PAPER:  # Those votes count the copies already.
            return Plan(method, pool, 0, scale)
        # Copies that err together are one case entered twice. Others are alike by chance.
        errors = sparse.csr_array(hidden.targets() - shares)
        alike = group_correlation(errors, np.zeros(hidden.n_labels), hidden.vertices)
        return Plan(method, pool, alike / max(1 - alike, 0.05), scale)

    def _scale(self, method: str) -> Scale:
        scale = self.task.scale
        assert scale is not None and self.hidden.amounts is not None
        predicted = scale.fitted(self._shares(method)[:, 1])
        errors = scale.fitted(self.hidden.amounts) - predicted
        return replace(scale, errors=error_bands(predicted, errors))

    def _shares(self, method: str) -> np.ndarray:
        return self._guesses if method == self.baseline else self.shares[method]

    def _fitted(self, method: str) -> np.ndarray:
        """As `_shares`, but the baseline is the best guess on the scale that the methods fit."""
        if method == self.baseline:
            return np.broadcast_to(self.prior, self._guesses.shape)
        return self.shares[method]

    @once
    def _guesses(self) -> np.ndarray:
        return np.broadcast_to(self.task.known.guess(self.task.scale), (len(self), len(self.prior)))


def cross_validate(task: Task, known: Known, methods: Sequence[str]) -> Scores:
    """Hide each fold's labels from the methods altogether, and see whether they come back."""
    fold_of, count = assign_folds(known, task.seed), len(known.nodes()[0])
    # Of many labels, some folds are enough, and a part of each.
    used = max(2, -(-ENOUGH_SCORED * FOLDS // count)) if fold_of.any() else 0
    step = 1 + min(count, count * used // FOLDS) * known.n_labels // SCORED_CELLS
    scored = (fold_of < used) & (known.nodes()[1] % step == 0)
    hidden = known[scored]
    first, node_of = hidden.nodes()
    vertices, folds = hidden.vertices[first], fold_of[scored][first]
    parts = list(dict.fromkeys(x for name in methods for x in task.parts(name)))
    shares = {name: np.empty((len(vertices), known.n_labels)) for name in parts}
    informed = {name: np.empty(len(vertices), bool) for name in methods}

    def run(name: str, fold: int) -> None:
        own = folds == fold
        shares[name][own] = task.shares(name, known[fold_of != fold], vertices[own], trial=True)

    def inform(fold: int) -> None:
        own = folds == fold
        for name, mask in task.informed(methods, known[fold_of != fold], vertices[own]).items():
            informed[name][own] = mask

    task.prepare(parts)
    # A task for each method and fold: five folds alone would leave one of two threads idle.
    list(map_blocks(run, list(product(parts, np.unique(folds))), step="Cross-validating"))
    list(map_blocks(inform, [(fold,) for fold in np.unique(folds)]))
    in_fold = sparse.csr_array((np.ones(len(known)), (known.codes, fold_of)))
    learnable = np.diff(in_fold.indptr)[hidden.codes] > 1
    prior, worth, pools, pooled = known.prior, hidden.worth(), {}, {}
    for name in methods:
        own = np.flatnonzero(informed[name][node_of] & learnable)
        answers = {part: shares[part][node_of[own]] for part in task.parts(name)}
        if name in PAPER and known.amounts is None:
            pools[name] = fit_votes(name, answers[name], hidden[own])
        else:
            pools[name] = fit_pool(answers, hidden[own], worth[own], prior)
        pooled[name] = pools[name]([shares[part] for part in answers])
        pooled[name][~informed[name]] = prior
    return Scores(task, hidden, worth, learnable, prior, pools, pooled)


def resolve(task: Task, known: Known, method: str) -> Plan:
    """The plan for a method, or for the one that "auto" chooses from these labels."""
    scores = cross_validate(task, known, task.candidates if method == "auto" else (method,))
    return scores.plan(scores.choice(task.candidates) if method == "auto" else method)
