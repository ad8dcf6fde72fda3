"""A Dataset's labels as what the methods learn: numbered kinds, or amounts."""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from hedgerow.columns.amounts import are_amounts, as_numbers, strays
from hedgerow.core.ids import id_order
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.model.answers import Scale
from hedgerow.prediction.folds import held_together
from hedgerow.prediction.known import Known, number_labels

SKEWED = 2  # The skewness of waiting times. Up to it, amounts are fitted well as they stand.


class Targets(NamedTuple):
    """The known labels; the label behind each number; for amounts, what turns shares back into
    them; and the column whose rows are hidden together."""

    known: Known
    names: list[Hashable]
    scale: Scale | None
    group: Hashable | None


def read_targets(data: Dataset, vertex_of: np.ndarray, amounts: bool | None) -> Targets:
    """In an order that does not depend on the input's. With None, the labels tell if `amounts`."""
    nodes = np.array(list(data.labels))
    if found := _as_amounts(data, vertex_of[nodes], amounts):
        known, scale = found
        names: list[Hashable] = ["least", "greatest"]
    else:
        ranks, scale = None, None
        # Row numbers change with the order, so only ids can break a tie.
        if data.kind == "table" and not data.table.nodes.isin(range(len(data.nodes))).all():
            ranks = np.argsort(id_order(data.table.nodes[nodes].tolist()))
        known, names, places = number_labels(vertex_of[nodes], list(data.labels.values()), ranks)
        nodes = nodes[places]
    group, groups = held_together(data, known, nodes)
    keys = groups, known.amounts, known.codes, known.owners, known.vertices
    order = np.lexsort([key for key in keys if key is not None])
    return Targets(replace(known, groups=groups)[order], names, scale, group)


def _as_amounts(
    data: Dataset, vertices: np.ndarray, told: bool | None
) -> tuple[Known, Scale] | None:
    codes, distinct = pd.factorize(np.fromiter(data.labels.values(), object, len(vertices)))
    if told is False or (not told and len(distinct) <= 2):
        return None
    read, bad = as_numbers(distinct), []
    if read is None and (odd := strays(distinct)).any():
        read, bad = as_numbers(distinct[~odd]), sorted(map(str, distinct[odd]))
    if read is None:
        if told:
            raise InputError("the labels cannot be amounts, since some are not numbers")
        return None
    (numbers, form), kinds = read, Known(vertices, codes, len(distinct))
    if not (told or are_amounts(numbers, form, len(codes), lambda: _agreement(data, kinds))):
        return None
    if bad:  # Only now, since numbered kinds may well have one called "other".
        raise InputError(
            f"the labels look like amounts, except for {few([repr(x) for x in bad])}; correct "
            "that, name it in --missing, or give --no-amounts to take every label as a kind"
        )
    logarithmic = form.kind != "date" and _are_skewed(np.sort(numbers[codes]))
    scale = Scale(float(numbers.min()), float(numbers.max()), form, np.zeros((3, 1)), logarithmic)
    return Known(vertices, np.zeros_like(codes), 2, amounts=scale.places(numbers)[codes]), scale


def _are_skewed(amounts: np.ndarray) -> bool:
    """Whether a few large amounts would rule a fit, and their logarithms are far more even."""
    if amounts.min() <= 0:
        return False
    plain, logged = pd.DataFrame({0: amounts / amounts.max(), 1: np.log(amounts)}).skew()
    return bool(plain > max(SKEWED, 2 * abs(logged)))


def _agreement(data: Dataset, kinds: Known) -> float:
    """How much oftener than by chance a table's neighbouring rows have the very same label."""
    if data.kind != "table":  # Hyperedges need not join like nodes, so they cannot tell.
        return 1
    incidence = data.vertices.incidence
    in_edge = incidence @ kinds.tally(incidence.shape[1] + 1)[:-1]
    sizes, chance = in_edge.sum(axis=1), np.square(kinds.prior).sum()
    same = ((in_edge * in_edge).sum() - sizes.sum()) / max(sizes @ (sizes - 1), 1)
    return float((same - chance) / (1 - chance))
