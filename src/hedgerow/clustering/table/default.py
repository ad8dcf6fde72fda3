"""Clustering the rows of a table, by the default method or by the paper's."""

from dataclasses import replace
from functools import partial

import numpy as np

from hedgerow.clustering.fit import Fit, Request
from hedgerow.clustering.levels import level_counts
from hedgerow.clustering.sampling import Draw
from hedgerow.clustering.table.assignment import assign_all
from hedgerow.clustering.table.segments import ROWS_EACH
from hedgerow.clustering.table.stages import Grown, grow
from hedgerow.clustering.table.verdict import (
    choose_count,
    has_structure,
    have_valleys,
    is_separated,
)
from hedgerow.clustering.trust import Evidence, Verdict, some_points
from hedgerow.construction.features.sample import Sample
from hedgerow.construction.hyperedges import Recipe
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.model.exemplars import Exemplars, Sides
from hedgerow.parallel import serial_libraries

FEW_ROWS = 40


def fit_default(draw: Draw, request: Request) -> Fit:
    (data, sample), clusters, seed = draw, request.n_clusters, request.seed
    grown = grow(sample, data.recipe, seed, data)
    structured = _has_structure(data, grown, seed)
    best = choose_count(grown) if structured else 1
    chosen = clusters or best
    tree, counts = grown.deep_enough(chosen), [chosen]
    if structured:
        counts = level_counts(tree, chosen, [grown.gap_count, best], len(sample) // ROWS_EACH)
        tree = grown.deep_enough(counts[-1])
    levels = np.column_stack([tree.cut(count) for count in counts])
    verdict = structured, *_gaps(data, sample, grown, tree.cut(chosen))
    rerun = partial(_rerun_default, sample, data.recipe, levels)
    evidence = Evidence(levels, counts.index(chosen), rerun, partial(Verdict, *verdict), seed)
    gaps = grown.gaps
    divide = Sides(gaps.view, gaps.seen, gaps.groups) if gaps and gaps.count > 1 else None
    exemplars = Exemplars.fit(
        sample.raw, data.points.counts[sample.chosen], grown.encoder, grown.view, divide
    )
    notes = []
    if not structured and data.points.counts.sum() < FEW_ROWS:
        notes.append(
            "So few rows can show only the plainest structure, so some may have been missed."
        )
    if lone := sorted(
        sample.points.columns[grown.relations.weights == 0],
        key=data.compared.schema.positions.__getitem__,
    ):
        notes.append(f"Related to no other column, and so defining no cluster: {few(lone, 20)}.")
    fit = assign_all(data, exemplars, evidence, "auto")
    return replace(fit, notes=(*notes,), is_one_by_default=not structured)


def is_structured(data: Dataset, seed: int) -> bool:
    """Whether a table hangs together more than a shuffled copy does."""
    if data.reduced is not None:
        return data.reduced.clear > 0
    with serial_libraries():
        return has_structure(grow(data.sample, data.recipe, seed, data), seed)


def _has_structure(data: Dataset, grown: Grown, seed: int) -> bool:
    return has_structure(grown, seed) if data.reduced is None else data.reduced.clear > 0


def _gaps(data: Dataset, sample: Sample, grown: Grown, labels: np.ndarray) -> tuple[bool, int]:
    """Whether gaps divide the clusters, and into how many groups they divide the rows."""
    separated, gaps = is_separated(grown, labels), grown.gaps
    groups = gaps.count if gaps and gaps.clear else 1
    if (reduced := data.reduced) is not None and (separated or groups > 1):
        shifts = reduced.reduction.shifts(reduced.weighted[data.points.first_row[sample.chosen]])
        separated = separated and have_valleys(shifts, labels, grown.rows.close)
        if gaps and groups > 1 and not have_valleys(shifts, gaps.groups, grown.rows.close):
            groups = 1
    return separated, groups


def _rerun_default(
    sample: Sample, recipe: Recipe, levels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    kept, counts = some_points(levels[:, -1], seed), levels.max(axis=0) + 1
    tree = grow(sample.subset(kept), recipe, seed).deep_enough(counts[-1])
    return kept, np.column_stack([tree.cut(count) for count in counts])


def judge(draw: Draw, labels: np.ndarray, seed: int) -> Verdict:
    """The verdict on clusters of the sample that another method found."""
    data, sample = draw
    with serial_libraries():
        grown = grow(sample, data.recipe, seed, data)
        return Verdict(_has_structure(data, grown, seed), _gaps(data, sample, grown, labels)[0])
