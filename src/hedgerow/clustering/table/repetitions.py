"""Columns that say one thing twice. That they are related is no evidence of clusters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.table.settings import SETTINGS


class Repetitions(NamedTuple):
    """What some distinct rows show of their columns.

    Attributes:
        repeated: Those that rank the rows as another does, as Fahrenheit does beside Celsius.
        family: One number for columns that determine each other, such as a city and its country.
        primary: The one of each family with the most values.
        trivial: The pairs whose relation says nothing.
    """

    repeated: np.ndarray
    family: np.ndarray
    primary: np.ndarray
    trivial: np.ndarray


def find_repetitions(values: np.ndarray, categorical: np.ndarray) -> Repetitions:
    """Of columns in the same order, the one with the most values stays."""
    ordered = np.sort(values, axis=0)
    distinct = 1 + (ordered[1:] > ordered[:-1]).sum(axis=0)
    same = _same_order(values) & np.outer(~categorical, ~categorical)
    same &= np.maximum.outer(distinct, distinct) > SETTINGS.few_values  # A few agree by chance.
    linked, repeated = _determined(values, distinct), np.zeros(len(distinct), bool)
    finest_first = np.lexsort((-distinct, categorical))
    for column in finest_first:
        if not repeated[column]:
            copies = same[column] & ~repeated
            repeated |= copies
            linked[column] |= copies
    family = connected_components(linked, directed=False)[1]
    trivial = (family == family[:, None]) | repeated | repeated[:, None]
    primary = np.zeros(len(distinct), bool)
    primary[finest_first[np.unique(family[finest_first], return_index=True)[1]]] = True
    return Repetitions(repeated, family, primary, trivial | _exclusive(values, distinct))


def _same_order(values: np.ndarray) -> np.ndarray:
    """By Spearman's correlation, over the rows that have both columns."""
    ranks = pd.DataFrame(values).rank(pct=True).to_numpy(np.float32)
    known = (ranks == ranks).astype(np.float32)
    ranks = np.nan_to_num(ranks - np.nansum(ranks, axis=0) / known.sum(axis=0).clip(1))
    squares = np.square(ranks).T @ known
    same = np.square(ranks.T @ ranks) > SETTINGS.same_order**2 * squares * squares.T
    np.fill_diagonal(same, False)
    return same & (known.T @ known > SETTINGS.few_values)


def _determined(values: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """Cause by effect: equal causes have equal effects or, if few are equal, close ones have."""
    determined = np.zeros((len(distinct),) * 2, bool)
    effects = np.flatnonzero(2 * distinct < len(values))
    cells = values[:, effects]
    by_chance = _changes(np.random.default_rng(0).permutation(cells)).sum(axis=0) / len(values)
    for cause in range(len(distinct) if len(effects) else 0):
        order = np.argsort(values[:, cause], kind="stable")
        steps, changes = np.diff(values[order, cause]), _changes(cells[order])
        by_ties = 2 * (steps == 0).sum() >= (steps >= 0).sum()
        changes = changes[steps == 0 if by_ties else steps >= 0]
        expected = by_chance * len(changes)
        allowed = 0 if by_ties else SETTINGS.steady * expected
        # A column that hardly varies would follow any other.
        determined[cause, effects] = (changes.sum(axis=0) <= allowed) & (
            expected > SETTINGS.few_values
        )
    return determined


def _changes(rows: np.ndarray) -> np.ndarray:
    """Where a cell differs from the one above it, and neither is missing."""
    return (rows[1:] > rows[:-1]) | (rows[1:] < rows[:-1])


def _exclusive(values: np.ndarray, distinct: np.ndarray) -> np.ndarray:
    """The pairs of flags that are never set together: one category, as one-hot columns."""
    is_flag = distinct == 2
    flags = (values == np.fmax.reduce(values))[:, is_flag].astype(np.float32)
    exclusive = np.outer(is_flag, is_flag)
    exclusive[np.ix_(is_flag, is_flag)] = flags.T @ flags == 0
    return exclusive
