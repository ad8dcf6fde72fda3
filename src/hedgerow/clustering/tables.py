"""Clustering the rows of a table, by the default method or by the paper's."""

from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from hedgerow.clustering.default.second_look import ENOUGH, ODDEST, rare_copies
from hedgerow.clustering.default.segments import ROWS_EACH
from hedgerow.clustering.default.stages import Grown, grow
from hedgerow.clustering.default.verdict import (
    choose_count,
    has_structure,
    have_valleys,
    is_separated,
)
from hedgerow.clustering.levels import level_counts
from hedgerow.clustering.paper import check_clusters, fitting, point_laplacian, spectral_labels
from hedgerow.clustering.result import Clustering, numbering, on_choice
from hedgerow.clustering.spectral import confidence
from hedgerow.clustering.trust import Evidence, some_points
from hedgerow.construction.hyperedges import Recipe
from hedgerow.construction.sample import Sample, heap_size, unscaled
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.model.anchors import Anchors, Divide
from hedgerow.model.base import Rows
from hedgerow.model.clusters import ClusterModel
from hedgerow.parallel import serial_libraries

FEW_ROWS = 40
PLACED_CELLS = 2**23


@dataclass(frozen=True, eq=False)
class _Fit:
    """Clusters of a sample, and every point placed by them."""

    model: ClusterModel
    evidence: Evidence
    placed: pd.DataFrame
    notes: tuple[str, ...]


def cluster_table(data: Dataset, clusters: int | None, method: str, seed: int) -> Clustering:
    """Cluster the rows."""
    points = data.points
    check_clusters(clusters, points)
    with serial_libraries():
        fit = (_by_paper if method == "spectral" else _by_default)(data, clusters, seed)
    # Only now are the clusters' sizes known.
    placed = fit.placed.filter(like="level_").to_numpy().T
    numbers = [numbering(labels, points.counts) for labels in placed]

    def numbered(levels: np.ndarray) -> np.ndarray:
        return np.column_stack([new[old] for new, old in zip(numbers, levels, strict=True)])

    sampled = numbered(fit.model.levels.T)
    levels = np.vstack([numbered(placed), [-1] * len(placed)])[points.of_row]
    notes = fit.notes
    if blank := data.table.nodes[points.of_row < 0].tolist():
        state = "missing" if data.reduced is None else "zero"
        notes += (f"Rows with every cell {state} are in no cluster (-1): {few(blank)}.",)
    return Clustering(
        data.table.nodes,
        levels[:, fit.model.chosen].copy(),
        points.to_rows(fit.placed["confidence"].to_numpy(), 0.0),
        points.to_rows(fit.placed["outlier"].to_numpy(), 0.0),
        points.to_rows(fit.placed["odd_in"].to_numpy(object), ""),
        method,
        {"n_clusters": clusters, "seed": seed} | asdict(data.recipe),
        notes,
        replace(fit.model, levels=sampled),
        levels,
        replace(fit.evidence, levels=sampled),
    )


def _by_default(data: Dataset, clusters: int | None, seed: int) -> _Fit:
    points, sample = data.points, data.sample
    fit = _fit_sample(data, sample, clusters, seed)
    if len(sample) == len(points):
        return fit
    scores = fit.placed["outlier"].to_numpy().copy()
    scores[sample.chosen] = -1
    odd = np.argsort(-scores, kind="stable")[: min(ODDEST, len(points) - len(sample))]
    # A heap does not look odd once it is drawn, yet it may be drawn too seldom to show.
    heaped = points.counts >= heap_size(points.counts)
    heaped[sample.chosen[sample.points.counts >= ENOUGH]] = False
    odd = np.union1d(odd, sample.chosen[heaped[sample.chosen]])
    raw, thinning = unscaled(data.compared, points, odd), len(points) / len(sample)
    rare = np.repeat(odd, rare_copies(fit.model.anchors, raw, heaped[odd], thinning))
    if len(rare):
        fit = _fit_sample(data, sample := Sample.of(data.compared, points, rare), clusters, seed)
    added = len(np.unique(rare))
    second = f", {added:,} of them from a second look at the oddest" * bool(added)
    note = f"The clusters were found on {len(sample):,} rows{second}; the rest were then placed."
    return replace(fit, notes=(*fit.notes, note))


def _fit_sample(data: Dataset, sample: Sample, clusters: int | None, seed: int) -> _Fit:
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
    evidence = Evidence(levels, counts.index(chosen), rerun, partial(_as_known, *verdict), seed)
    gaps = grown.gaps
    divide = Divide(gaps.view, gaps.seen, gaps.groups) if gaps and gaps.count > 1 else None
    anchors = Anchors.fit(
        sample.raw, data.points.counts[sample.chosen], grown.encoder, grown.view, divide
    )
    notes = []
    if clusters is None and structured:
        notes.append(on_choice(chosen))
    if not structured and data.points.counts.sum() < FEW_ROWS:
        notes.append(
            "So few rows can show only the plainest structure, so some may have been missed."
        )
    if lone := sorted(
        sample.points.columns[grown.relations.weights == 0],
        key=data.compared.schema.positions.__getitem__,
    ):
        notes.append(f"Related to no other column, and so defining no cluster: {few(lone, 20)}.")
    return _placed(data, anchors, evidence, (*notes,))


def is_structured(data: Dataset, seed: int) -> bool:
    """Whether a table hangs together more than a shuffled copy does."""
    if data.reduced is not None:
        return data.reduced.clear > 0
    with serial_libraries():
        return has_structure(grow(data.sample, data.recipe, seed, data), seed)


def _has_structure(data: Dataset, grown: Grown, seed: int) -> bool:
    return has_structure(grown, seed) if data.reduced is None else data.reduced.clear > 0


def _as_known(structured: bool, separated: bool, groups: int) -> tuple[bool, bool, int]:
    return structured, separated, groups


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


def _by_paper(data: Dataset, clusters: int | None, seed: int) -> _Fit:
    sample, neighbours = data.sample, data.neighbours()
    recipe, notes = fitting(data.recipe, len(data.points), clusters)
    laplacian = data.laplacian if recipe == data.recipe else point_laplacian(neighbours, recipe)
    labels, more = spectral_labels(neighbours, laplacian, clusters, seed)
    if clusters is None:
        notes = (on_choice(labels.max() + 1), *notes)
    # A cluster too small to be drawn must still be in the model.
    if len(missed := np.setdiff1d(labels, labels[sample.chosen])):
        sample = Sample.of(data.compared, data.points, np.flatnonzero(np.isin(labels, missed)))
    levels = labels[sample.chosen, None]
    judge = partial(_judge_paper, data, sample, labels[sample.chosen], seed)
    evidence = Evidence(levels, 0, partial(_rerun_paper, sample, recipe, levels), judge, seed)
    anchors = Anchors.fit(sample.raw, data.points.counts[sample.chosen], data.encoder)
    fit = _placed(data, anchors, evidence, notes + neighbours.notes + more)
    own = {"confidence": confidence(laplacian, labels), f"level_{labels.max() + 1}": labels}
    return replace(fit, placed=fit.placed.assign(**own))


def _placed(data: Dataset, anchors: Anchors, evidence: Evidence, notes: tuple[str, ...]) -> _Fit:
    table, points, reduced = data.compared, data.points, data.reduced
    columns = tuple(points.columns.tolist())
    model = ClusterModel(
        table.schema.only(columns),
        columns,
        anchors,
        {},
        evidence.levels,
        evidence.chosen,
        reduction=data.reduction,
    )
    parts = np.array_split(np.arange(len(points)), 1 + points.values.size // PLACED_CELLS)
    placed = [
        model.place(
            Rows(
                unscaled(table, points, part), reduced and reduced.weighted[points.first_row[part]]
            )
        )
        for part in parts
    ]
    return _Fit(model, evidence, pd.concat(placed, ignore_index=True), notes)


def _rerun_default(
    sample: Sample, recipe: Recipe, levels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    kept, counts = some_points(levels[:, -1], seed), levels.max(axis=0) + 1
    tree = grow(sample.subset(kept), recipe, seed).deep_enough(counts[-1])
    return kept, np.column_stack([tree.cut(count) for count in counts])


def _rerun_paper(
    sample: Sample, recipe: Recipe, levels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    kept = some_points(levels[:, -1], seed)
    neighbours = recipe.neighbours(sample.points.subset(kept))
    labels, _ = spectral_labels(
        neighbours, point_laplacian(neighbours, recipe), levels.max() + 1, seed
    )
    return kept, labels[:, None]


def _judge_paper(
    data: Dataset, sample: Sample, labels: np.ndarray, seed: int
) -> tuple[bool, bool, int]:
    with serial_libraries():
        grown = grow(sample, data.recipe, seed, data)
        return _has_structure(data, grown, seed), _gaps(data, sample, grown, labels)[0], 1
