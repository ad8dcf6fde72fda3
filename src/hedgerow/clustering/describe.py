"""What sets each cluster of a table apart, by column."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.scores import cluster_numbers, contingency
from hedgerow.columns.matrix import Matrix
from hedgerow.construction.scaling import raw_values
from hedgerow.core.kmeans import group_means
from hedgerow.core.words import short
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset

WEAKEST = 0.15
COLUMNS = ["cluster", "column", "strength", "inside", "outside", "description"]


def describe_clusters(X: Any, labels: Any, top: int = 5) -> pd.DataFrame:
    """The columns in which each cluster differs most from the other rows.

    `strength` runs from -1 to 1. For a numeric column it is the chance that a row of the
    cluster is above another row, less the chance that it is below; `inside` and `outside` are then
    medians. For a categorical column it is the largest excess in the share of one category, and
    they are its shares.
    """
    table = as_dataset(X).suited.table
    features = table.features
    labels, names = cluster_numbers(labels)
    if len(labels) != len(features):
        raise InputError(f"there are {len(labels):,} labels for {len(features):,} rows")
    if table.matrix is not None:
        rows = _markers(table.matrix, labels, top) if labels.max() > 0 else []
        return pd.DataFrame([(names[at], *rest) for at, *rest in rows], columns=COLUMNS)
    levels = table.schema.levels
    raw = raw_values(features, levels)
    if (labels < 0).any():
        raw, labels = raw[labels >= 0], labels[labels >= 0]
    count = labels.max(initial=0) + 1
    if count < 2:
        return pd.DataFrame(columns=COLUMNS)
    categorical = features.columns.isin(list(levels))
    strengths = _rank_strengths(raw, categorical, labels, count)
    shares = {at: _shares(raw[:, at], labels, count) for at in np.flatnonzero(categorical)}
    for at, (inside, outside) in shares.items():
        strengths[:, at] = (inside - outside).max(axis=1)
    rows = []
    for cluster in range(count):
        order = np.argsort(-abs(strengths[cluster]).round(9), kind="stable")[:top]
        for at in order[abs(strengths[cluster, order]) >= WEAKEST]:
            name, strength = features.columns[at], strengths[cluster, at]
            if at in shares:
                level = (shares[at][0] - shares[at][1])[cluster].argmax()
                own, other = (part[cluster, level] for part in shares[at])
                words = f"{name} is {levels[name][level]} in {own:.0%} (elsewhere {other:.0%})"
            else:
                own, other = (np.nanmedian(raw[(labels == cluster) == side, at]) for side in (1, 0))
                side = "higher" if strength > 0 else "lower"
                words = f"{side} {name} (median {short(own)}, elsewhere {short(other)})"
            rows.append((names[cluster], name, strength, own, other, words))
    return pd.DataFrame(rows, columns=COLUMNS)


def _markers(matrix: Matrix, labels: np.ndarray, top: int) -> list[tuple[Any, ...]]:
    """The columns that a cluster's rows hold more often than the others do."""
    placed = np.flatnonzero(labels >= 0)
    members = contingency(labels[placed], placed, labels.max() + 1)
    members.resize(members.shape[0], len(labels))
    held, sizes = members @ (matrix.values != 0), np.bincount(labels[placed])
    totals, rows = held.sum(axis=0), []
    for cluster, (start, stop) in enumerate(pairwise(held.indptr)):
        columns, counts = held.indices[start:stop], held.data[start:stop]
        own, other = (
            counts / sizes[cluster],
            (totals[columns] - counts) / max(len(placed) - sizes[cluster], 1),
        )
        for at in np.lexsort((columns, other - own))[:top]:
            if own[at] > other[at]:
                name = matrix.columns[columns[at]]
                title = name if matrix.named else f"column {name}"
                words = f"{title} in {own[at]:.0%} (elsewhere {other[at]:.0%})"
                rows.append((cluster, name, own[at] - other[at], own[at], other[at], words))
    return rows


def _rank_strengths(
    raw: np.ndarray, categorical: np.ndarray, labels: np.ndarray, count: int
) -> np.ndarray:
    """The rank-biserial correlation of each cluster with each numeric column."""
    strengths = np.zeros((count, raw.shape[1]))
    sizes, ones = np.bincount(labels, minlength=count)[:, None], np.ones(len(raw))
    numeric = np.flatnonzero(~categorical)
    for part in np.array_split(numeric, 1 + len(numeric) * len(raw) // 2**23):
        ranks = pd.DataFrame(raw[:, part]).rank().to_numpy()
        known = group_means(~np.isnan(ranks) * 1.0, labels, ones, count) * sizes
        totals = group_means(np.nan_to_num(ranks), labels, ones, count) * sizes
        rest = known.sum(axis=0) - known
        wins = totals - known * (known + 1) / 2
        comparable = (known > 0.5) & (rest > 0.5)
        strengths[:, part] = np.where(comparable, 2 * wins / np.maximum(known * rest, 1) - 1, 0)
    return strengths


def _shares(codes: np.ndarray, labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The share of each category in each cluster and outside it, among the known cells."""
    known = ~np.isnan(codes)
    if not known.any():
        return np.zeros((count, 1)), np.zeros((count, 1))
    inside = contingency(labels[known], codes[known].astype(np.int64), count).toarray()
    outside = inside.sum(axis=0) - inside
    one, other = (
        part / np.maximum(part.sum(axis=1, keepdims=True), 1) for part in (inside, outside)
    )
    return one, other
