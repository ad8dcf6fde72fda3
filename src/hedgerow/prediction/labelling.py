"""Predicting the missing labels."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from os import PathLike

import numpy as np
import pandas as pd

from hedgerow.columns.table import TableLike
from hedgerow.core.ids import id_index, with_names
from hedgerow.core.once import once
from hedgerow.core.words import counted
from hedgerow.errors import InputError
from hedgerow.inputs import DataSource, LabelsLike
from hedgerow.metric.profile import Profiles
from hedgerow.model.answers import label_answers, with_copies
from hedgerow.model.base import shared_parts
from hedgerow.model.exemplars import Exemplars
from hedgerow.model.labels import LabelModel
from hedgerow.model.scorecard import Scorecard
from hedgerow.parallel import serial_libraries
from hedgerow.prediction.importance import importance, on_importance
from hedgerow.prediction.regression import regression_slopes
from hedgerow.prediction.selection import Plan, Scores, cross_validate, resolve
from hedgerow.prediction.task import BY_FEATURES, PAPER, TRIED, Task, as_task
from hedgerow.prediction.verdict import alone, sources, verdict

METHODS = tuple(dict.fromkeys(["auto", *PAPER, *(x for each in TRIED.values() for x in each)]))


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Predicted labels, and how far to trust them.

    Attributes:
        labels: Indexed by the unlabelled nodes, in input order, as `predict_labels` gives it.
        scores: Cross-validated, by method, with "majority" last: `accuracy`, its `standard_error`,
            `log_loss` and, for two labels, `auc`. For amounts `r2`, its `standard_error` and
            `mean_error`, with "mean" last. NaN if nothing could be held out.
        scorecard: The held-out `figures` of the method used, and recall and precision `by_label`.
        method: The method that made the labels.
        follows: "columns", "groups", "company", "roles", "features" or "neither".
        verdict: The same in a sentence, with the figures.
        importance: For a table or features, each column's share of what the columns tell of
            held-out labels, greatest first. Empty for one column, or if they do no better than
            a guess.
        sources: With features, the share of the lead over a guess that "hyperedges" and
            "features" each gave.
        notes: Sentences on all those, on the folds, and on the nodes that got no label.
        group: The column whose rows were held out together, if any.
        n_known: The number of labelled nodes.
        n_scored: How many of them were held out in turn.
        k, counting, seed: The options used.
    """

    labels: pd.DataFrame
    scores: pd.DataFrame
    scorecard: Scorecard | None
    method: str
    follows: str
    verdict: str
    importance: pd.Series
    sources: Mapping[str, float]
    notes: tuple[str, ...]
    group: Hashable | None
    n_known: int
    n_scored: int
    k: int
    counting: str
    seed: int
    _task: Task
    _plan: Plan
    _shares: np.ndarray

    @property
    def amounts(self) -> bool:
        """Whether the labels were taken as amounts."""
        return self._task.scale is not None

    @once
    def probabilities(self) -> pd.DataFrame:
        """Unlabelled node by label. A row sums to 1, unless nodes have sets of labels.

        A node without evidence has the labels' frequencies. Amounts have no columns here.
        """
        if self.amounts:
            return pd.DataFrame(index=self.labels.index)
        calibration, names = self._plan.calibration, id_index(self._task.names, "label")
        chances = calibration(self._shares) if calibration else self._shares
        return pd.DataFrame(chances, self.labels.index, names, copy=False)

    @once
    def model(self) -> LabelModel:
        """For a table, what labels new rows."""
        if self._task.data.kind != "table":
            raise InputError("only a prediction on a table has a model, which can take new rows")
        return _model(self._task, self._plan)

    def save(self, path: str | PathLike[str]) -> None:
        """For a table, write the model to `path`, for `load_model` and `hedgerow apply`."""
        self.model.save(path)

    def __repr__(self) -> str:
        return f"<Prediction: {len(self.labels):,} labels by {self.method}. {self.verdict}>"


def predict_labels(
    H: "DataSource | Profiles",
    labels: "LabelsLike | None" = None,
    method: str = "auto",
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
    features: "TableLike | str | PathLike[str] | None" = None,
    amounts: bool | None = None,
) -> pd.DataFrame:
    """A label, or an amount, for each node or row that has no label.

    Args:
        H: A hypergraph, its profiles, or a table.
        labels: A mapping from node to label; one value for each node; or the name of a node
            attribute or column. None, NaN and "" mean unknown, and a list, tuple or set is several.
        method: "auto" chooses by cross-validation. "knn_all" and "knn_one" are the paper's votes,
            and "propagation" is Zhou's. "label_profiles" learns from the labels of a node's
            company, and "memberships" from which hyperedges it is in. For tables, "columns" is a
            regression, "trees" a forest, and "blend" weighs both and propagation. With features,
            "features" uses them alone, "smoothed" spreads them over the hyperedges, and "combined"
            weighs all.
        k: How many distinct distances vote in "knn_all" and "knn_one".
        counting: How their profiles are counted.
        seed: For the folds, the trees and the draws of "knn_one".
        features: For a hypergraph, any table with a row for a node: by id, or else in the order
            of `H.nodes`.
        amounts: Whether the labels are amounts or kinds. By default their values tell.

    Returns:
        A frame indexed by the unlabelled nodes, with `label` and `confidence`, the chance that it
        is right. A node of which nothing is known gets None and 0. If some nodes have several
        labels, each answer is a tuple, and the confidence is that of its first. Amounts have
        `label`, and `low` and `high` for a 90% interval. `attrs` names the method.

    Raises:
        InputError: If no label is known, or the method does not suit the input.
        LimitError: If there are too many distinct labels.

    >>> from hedgerow import Hypergraph
    >>> predict_labels(Hypergraph([[1, 2], [3, 4]]), {1: "a", 4: "b"})["label"].to_dict()
    {2: 'a', 3: 'b'}
    """
    task = as_task(H, labels, k, counting, seed, features, amounts)
    task.check(method)
    return _labelled(task, resolve(task, task.known, method))[0]


def predict(
    H: "DataSource | Profiles",
    labels: "LabelsLike | None" = None,
    method: str = "auto",
    k: int = 1,
    counting: str = "contained",
    seed: int = 0,
    features: "TableLike | str | PathLike[str] | None" = None,
    amounts: bool | None = None,
) -> Prediction:
    """`predict_labels`, with probabilities, every candidate's score and a verdict.

    Args:
        H, labels, method, k, counting, seed, features, amounts: As for `predict_labels`. All nodes
            may have labels.

    Returns:
        A `Prediction`.

    Raises:
        InputError, LimitError: As `predict_labels`.

    >>> result = predict([[x] for x in range(41)], [*"a" * 20, *"b" * 20, None])
    >>> result.follows, result.probabilities.idxmax(axis=1).to_dict()
    ('columns', {40: 'b'})
    """
    task = as_task(H, labels, k, counting, seed, features, amounts)
    task.check(method)
    named = () if method in ("auto", *task.candidates) else (method,)
    scores = cross_validate(task, task.known, task.candidates + named)
    method = scores.choice(task.candidates) if method == "auto" else method
    plan, card = scores.plan(method), scores.scorecard(method) if len(scores) else None
    frame, shares = _labelled(task, plan)
    follows, sentence = verdict(scores, method, card)
    by_columns = BY_FEATURES if task.data.features else [method]
    has_signal = any(map(scores.beats_baseline, by_columns))
    telling = importance(task) if has_signal else pd.Series(dtype=float)
    return Prediction(
        labels=frame,
        scores=scores.to_frame(),
        scorecard=card,
        method=method,
        follows=follows,
        verdict=sentence,
        importance=telling,
        sources=sources(scores),
        notes=(*(card.sentences if card else ()), *_notes(scores, telling, frame)),
        group=task.group,
        n_known=len(task.data.labels),
        n_scored=len(scores),
        k=k,
        counting=task.counting,
        seed=seed,
        _task=task,
        _plan=plan,
        _shares=shares,
    )


def _notes(scores: Scores, telling: pd.Series, frame: pd.DataFrame) -> Iterator[str]:
    task, (noun, edge) = scores.task, scores.task.data.nouns
    yield from on_importance(telling)
    if shares := sources(scores):
        each = [f"R² {x:z.2f}" if task.scale else f"{x:.0%} right" for x in alone(scores).values()]
        yield (
            f"The {edge}s alone get {each[0]}, and the features alone {each[1]}. Of the lead "
            f"over a guess, the {edge}s give {shares['hyperedges']:.0%} and the features "
            f"{shares['features']:.0%}."
        )
    sizes = np.bincount(scores.hidden.group_of[scores.hidden.nodes()[0]])
    if task.group is not None and len(scores):
        yield (
            f"{noun.capitalize()}s with the same {task.group} were held out together "
            f"({counted(np.count_nonzero(sizes), 'group')}), so the scores are for a new one."
        )
    elif repeated := int(sizes[sizes > 1].sum()):
        yield f"{repeated:,} of the tested {noun}s have copies, which were held out with them."
    if blank := int(frame["label"].isna().sum()):
        cause = "every cell is missing" if noun == "row" else "nothing links them to a known label"
        yield f"No evidence, and so no label, for {counted(blank, noun)}: {cause}."


def _labelled(task: Task, plan: Plan) -> tuple[pd.DataFrame, np.ndarray]:
    """The answers for the unlabelled nodes, and their label shares."""
    vertices, vertex_of = np.unique(task.vertex_of[task.unknown], return_inverse=True)
    informed = task.informed([plan.method], task.known, vertices)[plan.method]
    shares = np.ones((0, len(task.names)))
    if len(vertices):
        shares = with_copies(plan.shares(task, task.known, vertices), _copies(task, plan, vertices))
        shares[~informed] = plan.pool.prior
    if plan.scale:
        frame = plan.scale.answers(shares, informed)
    else:
        chances = plan.calibration(shares) if plan.calibration else shares
        frame = label_answers(shares, chances, informed, task.names, plan.breadth)
    frame = frame.iloc[vertex_of]
    frame.index = id_index((task.data.nodes[at] for at in task.unknown.tolist()), "node")
    frame = with_names(frame, frame.index, task.data.names)
    frame.attrs = {"method": plan.method, "k": task.k, "counting": task.counting, "seed": task.seed}
    return frame, shares[vertex_of]


def _copies(task: Task, plan: Plan, vertices: np.ndarray) -> np.ndarray | None:
    """The votes of the labelled rows at the vertices."""
    if not plan.copy_vote:
        return None
    return plan.copy_vote * task.known.tally(len(task.data.points) + 1)[vertices].toarray()


def _model(task: Task, plan: Plan) -> LabelModel:
    """What gives new rows of a table the labels that this plan would."""
    data, sample, methods = task.data, task.data.sample, plan.pool.methods
    spreading = methods[0] if methods[0] in PAPER else "propagation"
    slopes = np.zeros((1, len(task.names)))
    if "columns" in methods:
        slopes = regression_slopes(task.columns, task.known, np.random.default_rng(task.seed))
        spreads = data.coordinates[1]
        slopes[: len(spreads)] /= spreads[:, None]
    with serial_libraries():
        exemplars = Exemplars.fit(sample.raw, data.points.counts[sample.chosen], data.encoder)
    return LabelModel(
        **shared_parts(data),
        exemplars=exemplars,
        labels=tuple(task.names),
        shares=task.shares(spreading, task.known, sample.chosen),
        slopes=slopes,
        calibration=plan.calibration,
        breadth=plan.breadth,
        known=_copies(task, plan, sample.chosen),
        pool=plan.pool,
        forest=task.forest if "trees" in methods else None,
        scale=plan.scale,
        target=data.label_name,
        weights=sample.points.counts,
    )
