"""A forest of extremely randomised trees (Geurts and others, 2006), and of greedier ones.

Random cuts average to smooth borders, and greedy ones find a threshold in one column among many.
scikit-learn grows them, one by one: on a small table its ensembles spend most of their time on
checks, and cross-validation needs six forests.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.model.forest import LEAF, Forest
from hedgerow.parallel import map_blocks
from hedgerow.prediction.known import Known

TREES, TRIAL_TREES = 100, 20  # For the answers, and for a fold.
TREES_PER_TASK = 10
MAX_TRAINING = 20_000  # For each task's trees, drawn anew.
ROWS_PER_SPLIT = 1500  # The least node to split grows by a row for so many, which bounds a file.


class TreeKind(NamedTuple):
    """A node tries so many `roots` of the number of columns, but at most this `share` of them."""

    splitter: str
    roots: float
    share: float
    leaf: int  # The fewest rows in one.


FOR_KINDS = TreeKind("random", 1, 1, leaf=1), TreeKind("random", 3, 1, leaf=1)
FOR_AMOUNTS = TreeKind("random", 5, 1, leaf=3), TreeKind("best", 3, 0.6, leaf=5)


def grow_forest(columns: np.ndarray, known: Known, seed: int, count: int = TREES) -> Forest:
    """From the known vertices' rows of `tree_columns`."""

    def grow(task: int) -> Forest:
        grown = _trees(columns, known, np.random.default_rng([seed, task]))
        return Forest.joined([_as_arrays(tree, shares) for tree, shares in grown])

    return Forest.joined(list(map_blocks(grow, [(x,) for x in range(count // TREES_PER_TASK)])))


def column_gains(columns: Any, known: Known, hidden: Known, seed: int) -> np.ndarray:
    """How much the cuts on each column lower the squared error of the `hidden` labels.

    This is the impurity importance on held-out rows (Li and others, 2019), in which a column of
    noise gains nothing, however many values it has.
    """
    gains, rows = np.zeros(columns.shape[1]), columns[hidden.vertices]
    surprises = hidden.targets().toarray() - known.prior
    for tree, shares in _trees(columns, known, np.random.default_rng(seed)):
        sums = tree.decision_path(rows).T @ surprises
        parents = np.flatnonzero(tree.children_left >= 0)
        for children in (tree.children_left[parents], tree.children_right[parents]):
            moves = ((shares[children] - shares[parents]) * sums[children]).sum(axis=1)
            gains += np.bincount(tree.feature[parents], moves, len(gains))
    return gains


def _trees(
    columns: Any, known: Known, random: np.random.Generator
) -> Iterator[tuple[Any, np.ndarray]]:
    """Some trees, each with the label shares at its nodes."""
    from sklearn import config_context  # Slow to load, and most commands predict nothing.

    known = known.sample(MAX_TRAINING, random)
    rows = columns[known.vertices]
    rows = rows.tocsc() if sparse.issparse(rows) else np.asfortranarray(rows)
    present, codes = np.unique(known.codes, return_inverse=True)
    targets = codes if known.amounts is None else known.amounts
    if 2 * len(present) > len(known) and known.amounts is None:
        targets = np.eye(len(present))[codes]  # The same trees, but a classifier would warn.
    learners = _learners(known, rows.shape[1], targets is codes, random)
    for at in range(TREES_PER_TASK):
        learner, drawn = learners[at % 2], None
        if learner.splitter == "best":  # Its variety comes from a bootstrap sample.
            drawn = np.bincount(random.integers(len(known), size=len(known)), None, len(known))
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree = learner.fit(rows, targets, drawn, check_input=False).tree_
        values = tree.value.reshape(tree.node_count, -1)
        if known.amounts is None:
            shares = np.zeros((len(values), known.n_labels))
            shares[:, present] = values
        else:
            shares = np.hstack([1 - values, values]).clip(0)
        yield tree, shares


def _learners(known: Known, width: int, classify: bool, random: np.random.Generator) -> list[Any]:
    """The random kind of tree, and the greedier."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    state = np.random.RandomState(random.integers(2**32))
    return [
        (DecisionTreeClassifier if classify else DecisionTreeRegressor)(
            splitter=kind.splitter,
            max_features=max(1, int(min(kind.roots * np.sqrt(width), kind.share * width))),
            min_samples_leaf=kind.leaf,
            min_samples_split=2 + len(known) // ROWS_PER_SPLIT,
            random_state=state,
        )
        for kind in (FOR_KINDS if known.amounts is None else FOR_AMOUNTS)
    ]


def _as_arrays(tree: Any, shares: np.ndarray) -> Forest:
    is_leaf = tree.children_left < 0
    nodes, codes = np.nonzero(shares * is_leaf[:, None])
    return Forest(
        roots=np.zeros(1, np.int32),
        columns=np.where(is_leaf, LEAF, tree.feature).astype(np.int32),
        cuts=tree.threshold.astype(np.float32),
        children=np.column_stack([tree.children_left, tree.children_right]).astype(np.int32),
        sizes=np.bincount(nodes, minlength=len(shares)).astype(np.int32),
        codes=codes.astype(np.int32),
        shares=shares[nodes, codes].astype(np.float32),
    )
