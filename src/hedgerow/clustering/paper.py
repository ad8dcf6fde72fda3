"""The set pair paper's clustering of a table's points."""

from dataclasses import replace

import numpy as np

from hedgerow.clustering.scores import contingency
from hedgerow.clustering.spectral import cut, embed
from hedgerow.construction.hyperedges import Recipe, hyperedges
from hedgerow.construction.neighbors import Neighbours
from hedgerow.construction.points import Points
from hedgerow.construction.search import Space, nearest_to
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.words import counted
from hedgerow.errors import InputError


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
    """The paper's method on a finished search. A crumb joins the cluster nearest to its rows."""
    points, measure = neighbours.space.points, neighbours.space.measure
    embedding = embed(laplacian, points.counts, clusters)
    labels, notes = cut(embedding, points.counts, seed), embedding.notes
    if len(loose := np.flatnonzero(labels < 0)):
        placed = np.flatnonzero(labels >= 0)
        space = Space.of(points.subset(placed), measure)
        nearest = nearest_to(space.place(points.values[loose]), space, space.blocks(), 1).points
        crumbs = np.unique(embedding.components.of_node[loose], return_inverse=True)[1]
        tally = contingency(crumbs, labels[placed[nearest[:, 0]]], crumbs.max() + 1)
        labels[loose] = tally.argmax(axis=1).ravel()[crumbs]
        notes += ("Components too small to be clusters joined the nearest cluster.",)
    return labels, notes
