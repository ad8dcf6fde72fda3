"""Clustering the rows of a table, by the paper's method or by the default one."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hedgerow.clustering.fused import Fused, cluster_sample
from hedgerow.clustering.result import Clustering, numbering
from hedgerow.clustering.sample import Sample, equal_points, majority, nearest_points, unscaled
from hedgerow.clustering.scores import contingency
from hedgerow.clustering.spectral import confidence, cut, embed
from hedgerow.clustering.trust import Trust, some_points, stability, table_has_structure
from hedgerow.columns.grid import Grid
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.construction.hyperedges import Recipe, hyperedges
from hedgerow.construction.neighbors import Neighbours
from hedgerow.construction.points import Points
from hedgerow.construction.scaling import raw_values
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.parallel import map_blocks

SAMPLE_ROWS = 12_000
VOTERS = 10
CONFIDENCE_ROWS = 2048
PLACED_CELLS = 2**21


def cluster_table(data: Dataset, clusters: int | None, spectral: bool, seed: int) -> Clustering:
    """Cluster the rows."""
    table, points, recipe = data.table, data.points, data.recipe
    check_clusters(clusters, points)
    sample, chosen = Sample.of(table, points, max(SAMPLE_ROWS, 20 * (clusters or 0)))
    structured = None
    if spectral:
        recipe, notes = fitting(recipe, len(points), clusters)
        neighbours = data.neighbours()
        laplacian = data.laplacian if recipe == data.recipe else point_laplacian(neighbours, recipe)
        labels, more = spectral_labels(neighbours, laplacian, clusters, seed)
        notes += neighbours.notes + more
        sure = confidence(laplacian, labels)
        fitted = Fused(labels[chosen])
    else:
        if clusters is None:
            structured = table_has_structure(sample, seed)
        fitted = cluster_sample(sample, 1 if structured is False else clusters, seed)
        labels, sure = _extended(table, points, sample, chosen, fitted, recipe)
        notes = ()
        if len(sample) < len(points):
            notes = (
                f"The clusters were found on {len(sample):,} rows; the rest were then placed.",
            )
    numbers = numbering(labels, points.counts)
    if clusters is None and structured is not False:
        notes = (
            f"The eigengap chose {numbers.max() + 1} clusters; --clusters sets another count.",
            *notes,
        )
    if blank := table.nodes[points.of_row < 0].tolist():
        notes += (f"Rows with every cell missing are in no cluster (-1): {few(blank)}.",)
    model = _Model(
        table.schema.only(points.columns),
        sample,
        fitted,
        numbers,
        recipe,
        spectral,
        seed,
        structured,
    )
    method = "spectral" if spectral else "fused"
    return Clustering(
        table.nodes,
        points.to_rows(numbers[labels], -1),
        points.to_rows(sure, 0.0),
        method,
        {"n_clusters": clusters, "seed": seed} | (asdict(recipe) if spectral else {}),
        notes,
        model.assess,
        model.predict,
    )


def check_clusters(clusters: int | None, points: Points) -> None:
    if (clusters or 1) > len(points):
        raise InputError(
            f"{clusters} clusters were asked for, but the table has only {len(points):,} distinct "
            f"row{'s' * (len(points) > 1)} (n_samples={len(points.of_row)})"
        )


def fitting(recipe: Recipe, size: int, clusters: int | None) -> tuple[Recipe, tuple[str, ...]]:
    """Hyperedges that each hold most of a small table could tell no rows apart."""
    if not recipe.k or 2 * (recipe.k + 1) <= size:
        return recipe, ()
    k = min(recipe.k, max(1, size // max(2, clusters or 2) - 1))
    note = f"k was lowered from {recipe.k} to {k}, as there are only {size} distinct rows."
    return replace(recipe, k=k), (note,) if k < recipe.k else ()


def point_laplacian(neighbours: Neighbours, recipe: Recipe) -> Laplacian:
    edges = hyperedges(neighbours, recipe)
    return Laplacian.of(edges.incidence, edges.weights, neighbours.space.points.counts)


def spectral_labels(
    neighbours: Neighbours, laplacian: Laplacian, clusters: int | None, seed: int
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The paper's method on a finished search. A crumb joins the cluster nearest to its rows."""
    points, measure = neighbours.space.points, neighbours.space.measure
    embedding = embed(laplacian, points.counts, clusters)
    labels, notes = cut(embedding, points.counts, seed), embedding.notes
    if len(loose := np.flatnonzero(labels < 0)):
        placed = np.flatnonzero(labels >= 0)
        nearest = nearest_points(points.subset(placed), measure, points.values[loose], 1)
        crumbs = np.unique(embedding.components.of_node[loose], return_inverse=True)[1]
        tally = contingency(crumbs, labels[placed[nearest[:, 0]]], crumbs.max() + 1)
        labels[loose] = tally.argmax(axis=1).ravel()[crumbs]
        notes += ("Components too small to be clusters joined the nearest cluster.",)
    return labels, notes


def _extended(
    table: Table, points: Points, sample: Sample, chosen: np.ndarray, fitted: Fused, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray]:
    """A label and a confidence for every point, from the sample's clusters."""
    voters = np.arange(len(sample))
    if fitted.mixture is not None and len(sample) < len(points):
        voters = sample.points.sample(CONFIDENCE_ROWS)  # They decide no label, so fewer will do.
    nearest = nearest_points(
        sample.points.subset(voters), recipe.measure, points.values, VOTERS + 1
    )
    # A voter is among its own nearest, which says nothing: move it to the end.
    own = chosen[voters]
    own_last = np.argsort(nearest[own] == np.arange(len(own))[:, None], axis=1, kind="stable")
    nearest[own] = np.take_along_axis(nearest[own], own_last, axis=1)
    votes = fitted.labels[voters][nearest[:, : max(1, nearest.shape[1] - 1)]]

    def place(part: np.ndarray) -> np.ndarray:
        if fitted.mixture is None:
            return majority(votes[part])
        values = (
            sample.clipped(unscaled(table, points, part)) if fitted.clipped else points.values[part]
        )
        return fitted.mixture.predict(values)

    parts = np.array_split(np.arange(len(points)), 1 + points.values.size // PLACED_CELLS)
    labels = np.concatenate(list(map_blocks(place, [(part,) for part in parts])))
    labels[chosen] = fitted.labels
    return labels, (votes == labels[:, None]).mean(axis=1)


@dataclass(frozen=True, eq=False)
class _Model:
    """What is kept of a table to place new rows, and to measure trust on demand."""

    schema: Schema
    sample: Sample
    fitted: Fused
    numbers: np.ndarray
    recipe: Recipe
    spectral: bool
    seed: int
    structured: bool | None

    def predict(self, X: Any) -> np.ndarray:
        sample, fitted = self.sample, self.fitted
        features = self.schema.transform(Grid.of(getattr(X, "features", X)))
        raw = raw_values(features[sample.points.columns], sample.points.levels)
        if fitted.mixture is not None:
            labels = fitted.mixture.predict(
                (sample.clipped if fitted.clipped else sample.scaled)(raw)
            )
        else:
            scaled = sample.scaled(raw)
            nearest = nearest_points(sample.points, self.recipe.measure, scaled, VOTERS)
            known = equal_points(sample.points, scaled)
            labels = np.where(known >= 0, fitted.labels[known], majority(fitted.labels[nearest]))
        return np.where(np.isnan(raw).all(axis=1), -1, self.numbers[labels])

    def assess(self) -> Trust:
        labels = self.numbers[self.fitted.labels]
        rerun = partial(self._rerun, len(np.unique(labels)))
        structured = self.structured
        if structured is None:
            structured = table_has_structure(self.sample, self.seed)
        overall, each = stability(labels, rerun, self.seed)
        return Trust(overall, each + (np.nan,) * (self.numbers.max() + 1 - len(each)), structured)

    def _rerun(self, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = some_points(len(self.sample), clusters, seed)
        part = self.sample.subset(chosen)
        if not self.spectral:
            return chosen, cluster_sample(part, clusters, seed).labels
        neighbours = self.recipe.neighbours(part.points)
        return chosen, spectral_labels(
            neighbours, point_laplacian(neighbours, self.recipe), clusters, seed
        )[0]
