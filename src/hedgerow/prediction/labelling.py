"""Predicting the missing labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.ids import id_index, with_names
from hedgerow.core.once import once
from hedgerow.core.words import counted
from hedgerow.errors import InputError
from hedgerow.model.constants import Constants
from hedgerow.model.exemplars import Exemplars
from hedgerow.model.labels import LabelModel, answers
from hedgerow.model.oddness.detector import Detector
from hedgerow.parallel import serial_libraries
from hedgerow.prediction.logistic import logistic_slopes
from hedgerow.prediction.selection import Plan, cross_validate, resolve
from hedgerow.prediction.task import PAPER, TRIED, Task, as_task
from hedgerow.prediction.verdict import alone, sources, verdict

METHODS = tuple(dict.fromkeys(["auto", *PAPER, *(x for each in TRIED.values() for x in each)]))


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Predicted labels, and how far to trust them.

    Attributes:
        labels: Indexed by the unlabelled nodes, in input order: `label`, `confidence`.
        scores: Indexed by method, with "majority" last: cross-validated `accuracy` and its
            `standard_error`. NaN if only one node has a label.
        method: The method that made the labels.
        follows: "groups", "company", "roles", "features" or "neither".
        verdict: The same in a sentence, with the figures.
        sources: With features, the share of the lead over "majority" that "hyperedges" and
            "features" each gave.
        notes: Sentences on those shares, on copies, and on the nodes that got no label.
        n_known: The number of labelled nodes.
        n_scored: How many of them were held out in turn.
        k, counting, seed: The options used.
    """

    labels: pd.DataFrame
    scores: pd.DataFrame
    method: str
    follows: str
    verdict: str
    sources: Mapping[str, float]
    notes: tuple[str, ...]
    n_known: int
    n_scored: int
    k: int
    counting: str
    seed: int
    _task: Task
    _plan: Plan

    @once
    def model(self) -> LabelModel:
        """For a table, what labels new rows."""
        if self._task.data.kind != "table":
            raise InputError("only a prediction on a table has a model, which can take new rows")
        return _model(self._task, self._plan)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, for `load_model` and `hedgerow apply`."""
        self.model.save(path)

    def __repr__(self) -> str:
        return f"<Prediction: {len(self.labels):,} labels by {self.method}. {self.verdict}>"


def predict_labels(
    H: Any,
    labels: Any = None,
    method: str = "auto",
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
    features: Any = None,
) -> pd.DataFrame:
    """A label and a confidence for each node or row that has no label.

    Args:
        H: A hypergraph, its profiles, or a table.
        labels: A mapping from node to label; one value for each node; or the name of a node
            attribute or column. None, NaN and "" mean unknown, and a list, tuple or set is several.
        method: "auto" chooses by cross-validation. "knn_all" and "knn_one" are the paper's votes,
            and "propagation" is Zhou's. "label_profiles" learns from the labels of a node's
            company, and "memberships" from which hyperedges it is in. For tables, "columns" is a
            logistic regression, and "blend" its mean with propagation. With features, "features"
            uses them alone, "smoothed" spreads them over the hyperedges, and "combined" weighs all.
        k: How many distinct distances vote in "knn_all" and "knn_one".
        counting: How their profiles are counted.
        seed: For the folds, and for the draws of "knn_one".
        features: For a hypergraph, any table with a row for a node: by id, or else in the order
            of `H.nodes`.

    Returns:
        A frame indexed by the unlabelled nodes, with `label` and `confidence`, the chance that it
        is right. A node of which nothing is known gets None and 0. If some nodes have several
        labels, each answer is a tuple, and the confidence is that of its first. `attrs` names the
        method; `predict` gives the scores as well.

    >>> from hedgerow.core.hypergraph import Hypergraph
    >>> predict_labels(Hypergraph([[1, 2], [3, 4]]), {1: "a", 4: "b"})["label"].to_dict()
    {2: 'a', 3: 'b'}
    """
    task = as_task(H, labels, k, counting, seed, features)
    task.check(method)
    return _labelled(task, resolve(task, task.known, method))


def predict(
    H: Any,
    labels: Any = None,
    method: str = "auto",
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
    features: Any = None,
) -> Prediction:
    """`predict_labels`, with every candidate's score and a verdict. All nodes may have labels."""
    task = as_task(H, labels, k, counting, seed, features)
    task.check(method)
    named = () if method in ("auto", *task.candidates) else (method,)
    scores = cross_validate(task, task.known, task.candidates + named)
    method = scores.choice(task.candidates) if method == "auto" else method
    plan = scores.plan(method, task.known.owners is not None)
    frame, noun, notes = _labelled(task, plan), task.data.noun, []
    if shares := {} if task.data.features is None else sources(scores):
        each = alone(scores)
        notes.append(
            f"The hyperedges alone get {each['hyperedges']:.0%} right, and the features alone "
            f"{each['features']:.0%}. Of the lead over a guess, the hyperedges give "
            f"{shares['hyperedges']:.0%} and the features {shares['features']:.0%}."
        )
    if repeated := int(np.count_nonzero(scores.copies > 1)):
        notes.append(
            f"{repeated:,} of the tested {noun}s have copies, which were held out with them."
        )
    if blank := int(frame["label"].isna().sum()):
        cause = "every cell is missing" if noun == "row" else "nothing links them to a known label"
        notes.append(f"No evidence, and so no label, for {counted(blank, noun)}: {cause}.")
    return Prediction(
        frame,
        scores.to_frame(),
        method,
        *verdict(scores, task, method),
        shares,
        tuple(notes),
        n_known=len(task.data.labels),
        n_scored=len(scores),
        k=k,
        counting=task.counting,
        seed=seed,
        _task=task,
        _plan=plan,
    )


def _labelled(task: Task, plan: Plan) -> pd.DataFrame:
    vertices, vertex_of = np.unique(task.vertex_of[task.unknown], return_inverse=True)
    shares = (
        plan.shares(task, task.known, vertices) if len(vertices) else np.ones((0, len(task.names)))
    )
    informed = task.informed([plan.method], task.known, vertices)[plan.method]
    copies = _copies(task, plan, vertices)
    frame = answers(shares, informed, task.names, plan.calibration, plan.breadth, copies)
    frame = frame.iloc[vertex_of]
    frame.index = id_index((task.data.nodes[at] for at in task.unknown.tolist()), "node")
    frame = with_names(frame, frame.index, task.data.names)
    frame.attrs = {"method": plan.method, "k": task.k, "counting": task.counting, "seed": task.seed}
    return frame


def _copies(task: Task, plan: Plan, vertices: np.ndarray) -> np.ndarray | None:
    """The labels of the rows at the vertices. The paper's votes count them already."""
    if task.data.kind != "table" or plan.method in PAPER or plan.breadth is not None:
        return None
    return task.known.tally(len(task.data.points) + 1)[vertices].toarray()


def _model(task: Task, plan: Plan) -> LabelModel:
    """What gives new rows of a table the labels that this plan would."""
    data, sample = task.data, task.data.sample
    linear = {"columns": 1.0, "blend": 0.5}.get(plan.method, 0.0)
    spreading = "propagation" if linear else plan.method
    shares = task.shares([spreading], task.known, sample.chosen)[spreading]
    slopes = np.zeros((1, len(task.names)))
    if linear:
        slopes = logistic_slopes(task.columns, task.known, np.random.default_rng(task.seed))
        slopes[:-1] /= data.coordinates[1]
    with serial_libraries():
        exemplars = Exemplars.fit(sample.raw, data.points.counts[sample.chosen], data.encoder)
    columns = tuple(data.points.columns.tolist())
    return LabelModel(
        *(data.compared.schema.only(columns), columns, exemplars, {}),
        *(tuple(task.names), shares, slopes, linear),
        *(plan.calibration, plan.breadth, _copies(task, plan, sample.chosen)),
        reduction=data.reduction,
        detector=Detector.of(data),
        constants=None if data.points.are_axes else Constants.of(data.compared, columns),
    )
