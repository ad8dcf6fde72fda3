"""Predicting the missing labels."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.ids import id_index, with_names
from hedgerow.core.once import once
from hedgerow.errors import InputError
from hedgerow.model.labels import LabelModel, winners
from hedgerow.prediction.selection import cross_validate, resolve, verdict
from hedgerow.prediction.task import Task, as_task

METHODS = ("auto", "propagation", "label_profiles", "knn_all", "knn_one", "columns", "blend")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Predicted labels, and how far to trust them.

    Attributes:
        labels: Indexed by the unlabelled nodes, in input order: `label`, `confidence`.
        scores: Indexed by method, with "majority" last: cross-validated `accuracy` and its
            `standard_error`. NaN if only one node has a label.
        method: The method that made the labels.
        follows: "groups", "roles" or "neither".
        verdict: The same in a sentence, with the figures.
        n_known: The number of labelled nodes.
        n_scored: How many of them were held out in turn.
        k, counting, seed: The options used.
    """

    labels: pd.DataFrame
    scores: pd.DataFrame
    method: str
    follows: str
    verdict: str
    n_known: int
    n_scored: int
    k: int
    counting: str
    seed: int
    _task: Task

    @once
    def model(self) -> LabelModel:
        """For a table, what labels new rows."""
        if self._task.data.kind != "table":
            raise InputError("only a prediction on a table has a model, which can take new rows")
        return self._task.model(self.method)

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
) -> pd.DataFrame:
    """A label and a confidence for each node or row that has no label.

    Args:
        H: A hypergraph, its profiles, or a table.
        labels: A mapping from node to label; one value for each node; or the name of a node
            attribute or column. None, NaN and "" mean unknown.
        method: "auto" chooses by cross-validation. "knn_all" and "knn_one" are the paper's votes,
            and "propagation" is Zhou's. "label_profiles" learns from the labels of a node's
            company. For tables, "columns" is a logistic regression, and "blend" its mean with
            propagation.
        k: How many distinct distances vote in "knn_all" and "knn_one".
        counting: How their profiles are counted.
        seed: For the folds, and for the draws of "knn_one".

    Returns:
        A frame indexed by the unlabelled nodes, with `label` and `confidence`, the winner's share
        of the vote. `attrs` names the method; `predict` gives the scores as well.

    >>> from hedgerow.core.hypergraph import Hypergraph
    >>> predict_labels(Hypergraph([[1, 2], [3, 4]]), {1: "a", 4: "b"})["label"].to_dict()
    {2: 'a', 3: 'b'}
    """
    task = as_task(H, labels, k, counting, seed)
    task.check(method)
    return _labelled(task, resolve(task, task.known, method))


def predict(
    H: Any,
    labels: Any = None,
    method: str = "auto",
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
) -> Prediction:
    """`predict_labels`, with every candidate's score and a verdict. All nodes may have labels."""
    task = as_task(H, labels, k, counting, seed)
    task.check(method)
    named = () if method in ("auto", *task.candidates) else (method,)
    scores = cross_validate(task, task.known, task.candidates + named)
    method = scores.choice(task.candidates) if method == "auto" else method
    follows, sentence = verdict(scores, task)
    return Prediction(
        labels=_labelled(task, method),
        scores=scores.to_frame(),
        method=method,
        follows=follows,
        verdict=sentence,
        n_known=len(task.known),
        n_scored=len(scores.codes),
        k=k,
        counting=task.counting,
        seed=seed,
        _task=task,
    )


def _labelled(task: Task, method: str) -> pd.DataFrame:
    sites, site_of = np.unique(task.site_of[task.unknown], return_inverse=True)
    codes, confidence = np.zeros(0, np.int64), np.zeros(0)
    if len(sites):
        shares = task.shares([method], task.known, sites)[method]
        codes, confidence = winners(shares)[site_of], shares.max(axis=1)[site_of]
    frame = pd.DataFrame({"label": id_index(task.names)[codes], "confidence": confidence})
    frame.index = id_index((task.data.nodes[at] for at in task.unknown.tolist()), "node")
    frame = with_names(frame, frame.index, task.data.names)
    frame.attrs = {"method": method, "k": task.k, "counting": task.counting, "seed": task.seed}
    return frame
