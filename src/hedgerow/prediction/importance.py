"""Which columns tell most about the labels."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hedgerow.model.forest import tree_columns
from hedgerow.parallel import map_blocks
from hedgerow.prediction.folds import assign_folds
from hedgerow.prediction.task import MAX_FITTED_LABELS, Task, encoded
from hedgerow.prediction.trees import column_gains

ENOUGH = 4000  # Labels. The leading columns show in so many.
NAMED_COLUMNS, NAMED_SHARE = 5, 0.02


def importance(task: Task) -> pd.Series:
    """Each column's share of what trees learn that holds for other rows, greatest first."""
    known, layers = task.known, task.data.layers
    data = task.data if task.data.kind == "table" else task.data.features
    if data is None or known.n_labels > MAX_FITTED_LABELS:
        return pd.Series(dtype=float)
    if layers is not None:
        known = replace(known, vertices=layers.point_of[known.vertices], groups=known.group_of)
    known = known[(known.vertices >= 0) & (known.vertices < len(data.points))]
    known = known.sample(ENOUGH, np.random.default_rng(task.seed))
    # An axis would mean nothing to the user, so each counts for its block.
    if data.table.is_matrix and (reduction := data.blocks[0].block.reduction):
        columns = data.coordinates[0].astype(np.float32)
        names = pd.Index(reduction.columns, tupleize_cols=False)
    else:
        columns = task.trees if layers is None else encoded(data, tree_columns)
        names = data.points.columns.map(lambda x: data.owners.get(x, x))[data.encoder.column_of]
    if names.nunique() < 2:  # A lone column has no other to be ranked against.
        return pd.Series(dtype=float)
    fold_of = assign_folds(known, task.seed)
    trials = [
        (columns, known[fold_of != fold], known[fold_of == fold], task.seed + fold)
        for fold in np.unique(fold_of).tolist()
        if fold_of.any()
    ]
    gains = sum(map_blocks(column_gains, trials), np.zeros(len(names)))
    by_column = pd.Series(gains, names).groupby(level=0, sort=False).sum()
    telling = by_column[by_column > 0].sort_values(ascending=False, kind="stable")
    return (telling / telling.sum()).rename_axis("column").rename("share")


def on_importance(shares: pd.Series) -> list[str]:
    """A sentence on the leading columns, if there are any."""
    leading = shares[shares >= NAMED_SHARE].head(NAMED_COLUMNS)
    parts = [f"{name} ({share:.0%})" for name, share in leading.items()]
    lead = "By their share in the prediction, these columns tell most"
    return [f"{lead}: {', '.join(parts)}."] if parts else []
