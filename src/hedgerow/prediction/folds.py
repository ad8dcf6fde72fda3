"""Which labels are hidden together, so that none gives another away."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from hedgerow.columns.table import Table
from hedgerow.core.ids import id_index, id_order
from hedgerow.dataset import Dataset
from hedgerow.prediction.known import Known, group_products

FOLDS = 5
FEW_COPIES = 5  # More nodes than this with the same features are a category, not one node again.
_REPEATING = ("an id with repeats or gaps", "another id")


def assign_folds(known: Known, seed: int) -> np.ndarray:
    """The fold of each entry: stratified by label, and one for all of a group."""
    _, first, group_of = np.unique(known.group_of, return_index=True, return_inverse=True)
    draws = np.random.default_rng(seed).random(len(first))
    return (np.argsort(np.lexsort((draws, known.codes[first]))) % FOLDS)[group_of]


def held_together(
    data: Dataset, known: Known, nodes: np.ndarray
) -> tuple[Hashable | None, np.ndarray]:
    """The column that groups the rows, if any, and each entry's group: its id's, or its copies'.

    `nodes` has the position of each entry's node.
    """
    count, groups, found = len(data.nodes) + 1, known.vertices, None
    if data.kind == "table":
        found = _group_column(data.table, nodes, known)
    elif data.features is not None and data.layers is not None:
        point = data.layers.point_of[known.vertices]
        copies = np.append(data.features.points.counts, np.inf)[point]
        groups = np.where(copies <= FEW_COPIES, count + point, groups)
        rows = data.features.table.nodes.get_indexer(id_index(data.nodes)[nodes])
        found = _group_column(data.features.table, rows, known)
    if found is None:
        return None, groups
    name, ids = found
    return name, np.where(ids < 0, groups, 2 * count + ids)


def _group_column(
    table: Table, rows: np.ndarray, known: Known
) -> tuple[Hashable, np.ndarray] | None:
    """The column whose rows share a fold, and the group of each entry, or -1 where it is blank.

    It is the one that the user named or else, of the ids that repeat, the one that gives away
    most of the labels. `rows` has the table's row of each entry, or -1.
    """
    named = [name for name, use in table.uses.items() if use == "group"]
    found = {}
    for name in named or sorted(
        (x for x in table.others if table.uses.get(x) in _REPEATING), key=str
    ):
        cells = table.others[name].iloc[rows].astype(object)
        codes, ids = pd.factorize(cells.where((rows >= 0) & (cells != "").to_numpy()))
        groups = np.append(np.argsort(id_order(ids.tolist())), -1)[codes]
        # A column of two or three ids, such as of branches, cannot fill the folds.
        if named or FOLDS <= len(ids) < np.count_nonzero(codes >= 0):
            found[name] = groups

    def given_away(name: Hashable) -> float:
        filled = found[name] >= 0
        products, sizes = group_products(known[filled].targets(), known.prior, found[name][filled])
        return round(float((products / (sizes - 1).clip(1)).sum()), 6)

    return next(((x, found[x]) for x in sorted(found, key=given_away, reverse=True)), None)
