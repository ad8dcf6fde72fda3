"""The default method, stage by stage.

Columns that are related to no other are set aside. The density of the continuous columns shows
the groups that gaps divide. Many cuts of the neighbour hypergraph then vote on the segments
within those groups. Together they make one tree, with the gaps at the top, and every count is a
cut of it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.clustering.table.gaps import Gaps, find_gaps
from hedgerow.clustering.table.relations import Relations, find_relations
from hedgerow.clustering.table.segments import ROWS_EACH, Rows, segment_tree
from hedgerow.construction.features.encoding import Encoder
from hedgerow.construction.features.sample import Sample, as_rows
from hedgerow.construction.features.views import View
from hedgerow.construction.hyperedges import Recipe, hyperedges
from hedgerow.construction.search.nearest import neighbours_among
from hedgerow.construction.search.neighbors import Neighbours
from hedgerow.core.tree import ClusterTree
from hedgerow.dataset import Dataset
from hedgerow.parallel import serial_libraries

MOST_AXES = 40
NEAR_AXES = 20
CLOSE = 10


@dataclass(frozen=True, eq=False)
class Grown:
    """A tree over a sample, and what each stage found on the way."""

    tree: ClusterTree
    encoder: Encoder
    masked: np.ndarray
    relations: Relations
    view: View
    rows: Rows
    gaps: Gaps | None

    def deep_enough(self, count: int) -> ClusterTree:
        """The tree, with its widest leaves halved until there are `count`."""
        return self.tree.halved(self.rows.places, self.rows.counts, count)

    @property
    def gap_count(self) -> int:
        return 1 if self.gaps is None else self.gaps.count


def depth(recipe: Recipe) -> int:
    """How many neighbours of each row the method looks at."""
    return 4 * (recipe.k or CLOSE)


def grow(sample: Sample, recipe: Recipe, seed: int, data: Dataset | None = None) -> Grown:
    """The tree. If this is the sample of `data`, what that has derived is used."""
    points, data = sample.points, data if data and sample is data.sample else None
    with serial_libraries():
        encoder = data.encoder if data else sample.encoder()
        masked = encoder.masked(sample.raw)
        relations = Relations(True, np.ones(masked.shape[1]))
        if not points.are_axes:
            relations = find_relations(masked[as_rows(points.counts)], encoder)
        if not (kept := relations.weights > 0).all():
            values = np.ascontiguousarray(points.values[:, kept])
            points = replace(points, values=values, columns=points.columns[kept])
        if data and data.points.values.shape == points.values.shape:
            neighbours = data.neighbours(depth(recipe))
        else:
            neighbours = recipe.neighbours(points, depth(recipe))
        view, rows = _rows(masked, encoder, relations, neighbours, recipe)
        gaps = None
        if not points.smoothed:
            gaps = find_gaps(masked, encoder, relations.weights, rows.close, points.counts)
        if len(masked) < 4:
            tree = ClusterTree.of(np.zeros(len(masked), int), [])
        elif gaps is None:
            tree = segment_tree(rows, np.zeros(len(masked), int), [], seed)
        else:
            tree, top = segment_tree(rows, gaps.groups, gaps.finer, seed), gaps.tree(points.counts)
            tree = top.above(tree, len(top))
    return Grown(tree, encoder, masked, relations, view, rows, gaps)


def _rows(
    masked: np.ndarray,
    encoder: Encoder,
    relations: Relations,
    neighbours: Neighbours,
    recipe: Recipe,
) -> tuple[View, Rows]:
    count, numeric = len(masked), np.count_nonzero(~encoder.categorical)
    coordinates, weights = encoder.bounded(masked), relations.weights[encoder.column_of]
    axes = min(MOST_AXES, max(2, count // ROWS_EACH))
    view = View.fit(coordinates, weights, axes)
    numbers = places = view(coordinates)
    if numeric < len(weights):
        numbers = View.fit(coordinates[:, :numeric], weights[:numeric], axes)(
            coordinates[:, :numeric]
        )
    categories = (2 * masked[:, encoder.slots[:, 0]] == encoder.slots[:, 1]) * view.weights[
        numeric:
    ]
    near_axes = axes if encoder.are_axes else len(view.leading(NEAR_AXES).variances)
    near = [
        neighbours.points[:, : depth(recipe)],
        neighbours_among(places[:, :near_axes], depth(recipe))[0],
    ]
    # Hyperedges of three sizes weigh the same, so what holds at every scale adds up.
    sizes = [
        min(max(1, round(depth(recipe) * x)), max(2, count // ROWS_EACH)) for x in (1 / 8, 3 / 8, 1)
    ]
    falling: Any = sum((np.arange(near[0].shape[1]) < size) / size for size in sizes)
    offsets = np.arange(count + 1, dtype=np.int32) * len(falling)
    graph: Any = sum(
        sparse.csr_array((np.tile(falling, count), x.flatten(), offsets), (count, count))
        for x in near
    )
    if recipe.epsilon is not None or recipe.weights != Recipe.weights:
        edges = hyperedges(neighbours, recipe)
        shares = edges.weights / np.diff(edges.incidence.indptr)
        graph += (
            sparse.csr_array(
                (shares, (edges.centres, np.arange(len(shares)))), (count, len(shares))
            )
            @ edges.incidence
        )
    graph = (graph + graph.T).tocsr()
    graph.indices, graph.indptr = (x.astype(np.int32) for x in (graph.indices, graph.indptr))
    close = np.hstack([x[:, : min(CLOSE, sizes[1])] for x in near])
    numbers = np.ascontiguousarray(numbers[:, numbers.std(axis=0) > 1e-6])
    return view, Rows(graph, close, places, numbers, categories, neighbours.space.points.counts)
