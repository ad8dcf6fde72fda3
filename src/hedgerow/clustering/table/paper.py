"""The set pair paper's clustering of a table's points."""

from dataclasses import replace
from functools import partial

import numpy as np

from hedgerow.clustering.fit import Draw, Fit, Request
from hedgerow.clustering.graph.spectral import cut, embed, memberships
from hedgerow.clustering.scores import contingency
from hedgerow.clustering.table.assignment import assign_all
from hedgerow.clustering.table.joining import with_least_size
from hedgerow.clustering.table.structure import find_structure
from hedgerow.clustering.table.verdict import judge
from hedgerow.clustering.trust import Evidence, Verdict, some_points
from hedgerow.construction.features.points import Points
from hedgerow.construction.features.sample import Sample
from hedgerow.construction.hyperedges import Recipe, hyperedges
from hedgerow.construction.search.exact import Space, nearest_to
from hedgerow.construction.search.neighbors import Neighbours
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.words import counted
from hedgerow.errors import InputError
from hedgerow.model.exemplars import Exemplars
from hedgerow.parallel import serial_libraries


def fit_paper(draw: Draw, request: Request) -> Fit:
    """Spectral clustering of every point. The sample serves only the model and the verdict."""
    (data, sample), seed = draw, request.seed
    neighbours = data.neighbours()
    recipe, notes = fitting(data.recipe, len(data.points), request.n_clusters)
    laplacian = data.laplacian if recipe == data.recipe else point_laplacian(neighbours, recipe)
    labels, more_notes = spectral_labels(neighbours, laplacian, request.n_clusters, seed)
    if request.min_size > 1:
        rows, counts = data.points.coordinates(), data.points.counts
        labels = with_least_size(rows, labels, counts, request.min_size, request.n_clusters)
    # A cluster too small to be drawn must still be in the model.
    if len(missed := np.setdiff1d(labels, labels[sample.chosen])):
        sample = Sample.of(data.compared, data.points, np.flatnonzero(np.isin(labels, missed)))
    sampled = labels[sample.chosen]
    evidence = Evidence(
        levels=sampled[:, None],
        chosen=0,
        rerun=partial(_rerun, sample, recipe, sampled),
        judge=partial(_judge, Draw(data, sample), sampled),
        seed=seed,
    )
    exemplars = Exemplars.fit(sample.raw, data.points.counts[sample.chosen], data.encoder)
    return replace(
        assign_all(data, exemplars, evidence, "spectral"),
        levels=labels[:, None],
        memberships=memberships(laplacian, labels),
        notes=notes + neighbours.notes + more_notes,
    )


def _judge(draw: Draw, labels: np.ndarray) -> Verdict:
    with serial_libraries():
        verdict = judge(draw, find_structure(draw.data.recipe, draw.sample, draw.data), labels)
    return verdict._replace(gap_groups=1)  # These clusters need not follow the gaps.


def _rerun(
    sample: Sample, recipe: Recipe, labels: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    kept = some_points(labels, seed)
    neighbours = recipe.neighbours(sample.points.subset(kept))
    laplacian = point_laplacian(neighbours, recipe)
    return kept, spectral_labels(neighbours, laplacian, labels.max() + 1, seed)[0][:, None]


def check_clusters(clusters: int | None, points: Points) -> None:
    if (clusters or 1) > len(points):
        raise InputError(
            f"{clusters} clusters were asked for, but the table has only "
            + counted(len(points), "distinct row")
            + " (1 sample)" * (len(points.of_row) == 1)  # The words that scikit-learn looks for.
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
    """The paper's method on a finished search. A fragment joins the cluster nearest to its rows."""
    points, measure = neighbours.space.points, neighbours.space.measure
    embedding = embed(laplacian, points.counts, clusters)
    labels, notes = cut(embedding, points.counts, seed), embedding.notes
    if len(loose := np.flatnonzero(labels < 0)):
        placed = np.flatnonzero(labels >= 0)
        space = Space.of(points.subset(placed), measure)
        nearest = nearest_to(space.place(points.values[loose]), space, space.blocks(), 1).points
        fragments = np.unique(embedding.components.of_node[loose], return_inverse=True)[1]
        tally = contingency(fragments, labels[placed[nearest[:, 0]]], fragments.max() + 1)
        labels[loose] = tally.argmax(axis=1).ravel()[fragments]
        notes += ("Components too small to be clusters joined the nearest cluster.",)
    return labels, notes
