"""Segments of a cloud: k-means on smoothed coordinates, with borders redrawn by a mixture model.

The leading axes are smoothed by a few steps of a random walk on the neighbour hypergraph, as in
simple graph convolution (Wu and others, 2019). That draws dense regions together as spectral
clustering does, but changes little when some rows are left out.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.spectral import unit_rows
from hedgerow.clustering.table.links import merit
from hedgerow.clustering.table.mixture import redrawn
from hedgerow.clustering.table.settings import SETTINGS
from hedgerow.construction.features.encoding import Encoder
from hedgerow.construction.features.views import View
from hedgerow.construction.hyperedges import Recipe, hyperedges
from hedgerow.construction.layers import as_links
from hedgerow.construction.search.nearest import neighbours_among
from hedgerow.construction.search.neighbors import Neighbours
from hedgerow.core.kmeans import group_means, kmeans, lloyd, squared_distances
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.sampling import evenly
from hedgerow.parallel import map_blocks

RESTART_WORK = 4e7  # Restarts times cells times centres, past which there are fewer restarts.


@dataclass(frozen=True, eq=False)
class Cloud:
    """What segments are cut from.

    Attributes:
        view: What takes the bounded coordinates to their leading axes.
        smooth: The rows on those axes, after the walk.
        near: Each row's nearest few, by the recipe's distance and on those axes.
        numbers, categories: For any mixture, the numeric columns' axes and a flag for a category.
        counts: How many rows of the table each stands for.
    """

    view: View
    smooth: np.ndarray
    near: np.ndarray
    numbers: np.ndarray | None
    categories: np.ndarray
    counts: np.ndarray

    def segments(
        self, groups: np.ndarray, count: int, seed: int, quickly: bool = False
    ) -> np.ndarray:
        """So many clusters, each within one of the groups. `quickly` is enough to judge a count."""
        labels = self._kmeans(groups, count, seed, SETTINGS.restarts // (8 if quickly else 1))
        if quickly or self.numbers is None or len(labels) < SETTINGS.rows_each * count:
            return labels
        new = redrawn(self.numbers, self.categories, labels, self.counts)
        group_of = np.zeros(count, int)
        group_of[labels] = groups
        new = np.where(group_of[new] == groups, new, labels)
        return new if np.bincount(new, minlength=count).all() else labels

    def best_count(self, groups: np.ndarray) -> int:
        """The count whose clusters are most compact and best keep neighbours together."""
        least = int(groups.max()) + 1
        most = max(least, 2, min(SETTINGS.most_segments, len(groups) // SETTINGS.rows_each))
        scores: dict[int, float] = {}

        def score(count: int) -> float:
            # The seed is fixed, so that the user's does not change the count.
            labels = self.segments(groups, count, 0, quickly=True)
            return self._silhouette(labels) * merit(self.near, labels)

        def best_of(counts: list[int]) -> int:
            new = [x for x in counts if x not in scores]
            scores.update(zip(new, map_blocks(score, [(x,) for x in new]), strict=True))
            return max(counts, key=scores.__getitem__)

        # Up a ladder of counts until they are far past the best, and then by single steps.
        ladder = [best := max(2, least)]
        while (count := max(ladder[-1] + 1, int(1.25 * ladder[-1]))) <= most:
            ladder.append(count)
        while (better := best_of([x for x in ladder if x <= 3 * best + 6])) != best:
            best = better
        while True:
            around = [x for x in (best, best - 1, best + 1) if ladder[0] <= x <= most]
            if (better := best_of(around)) == best:
                return best
            best = better

    def _kmeans(self, groups: np.ndarray, count: int, seed: int, restarts: int) -> np.ndarray:
        if count == groups.max() + 1:
            return groups
        # One more coordinate sets the groups so far apart that no cluster spans two.
        rows = np.column_stack([self.smooth, groups * 1e4 * (abs(self.smooth).max() or 1)])
        some = evenly(np.arange(len(rows)), max(SETTINGS.fitted_rows, SETTINGS.rows_each * count))
        some = np.union1d(some, np.unique(groups, return_index=True)[1])
        sampled, weights = rows[some], self.counts[some]
        restarts = int(np.clip(RESTART_WORK // (sampled.size * count), 1, restarts))
        labels = kmeans(sampled, count, weights, seed, restarts)
        if len(some) == len(rows):
            return labels
        centres = group_means(sampled, labels, weights, count)
        return lloyd(rows, centres, self.counts, rounds=restarts)[0]

    def _silhouette(self, labels: np.ndarray) -> float:
        """The simplified one, which measures to the centres."""
        centres = group_means(self.smooth, labels, self.counts, labels.max() + 1)
        own, next_best = np.partition(squared_distances(self.smooth, centres), 1, axis=1).T[:2]
        return float(np.average(1 - np.sqrt(own / next_best.clip(1e-20)), weights=self.counts))


def depth(recipe: Recipe) -> int:
    """How many neighbours of each row the method looks at."""
    return (recipe.k or SETTINGS.links) + SETTINGS.wider


def as_cloud(
    masked: np.ndarray,
    encoder: Encoder,
    weights: np.ndarray,
    neighbours: Neighbours,
    recipe: Recipe,
) -> Cloud:
    """From the rows, the weight of each column, and the recipe's neighbours to `depth`."""
    coordinates, weights = encoder.bounded(masked), weights[encoder.column_of]
    most = max(2, len(masked) // SETTINGS.rows_each)
    view = View.fit(coordinates, weights, min(SETTINGS.segment_axes, most))
    numbers = axes = view(coordinates)
    if (numeric := np.count_nonzero(~encoder.categorical)) < len(weights):
        own = coordinates[:, :numeric]
        numbers = View.fit(own, weights[:numeric], min(SETTINGS.segment_axes, most))(own)
    numbers = np.ascontiguousarray(numbers[:, numbers.std(axis=0) > 1e-6])
    flags = 2 * masked[:, encoder.slots[:, 0]] == encoder.slots[:, 1]
    categories = flags * view.weights[numeric:]

    wide, narrow = min(depth(recipe), most), min(SETTINGS.links, most)
    by_recipe = neighbours.points[:, :wide]
    by_axes = neighbours_among(axes[:, : SETTINGS.segment_axes // 2], wide)[0]
    paper = hyperedges(neighbours, recipe.with_at_most(most))
    layers = [(paper.incidence, paper.weights)]
    for others in (by_recipe, by_axes, by_axes[:, :narrow]):  # Each row with these neighbours.
        members = np.column_stack([np.arange(len(others)), others])
        layers.append((as_links(members, len(members)), np.ones(len(members))))
    near = np.hstack([by_recipe[:, :narrow], by_axes[:, :narrow]])
    counts = neighbours.space.points.counts
    if encoder.are_axes:
        # The rows are directions, which no Gaussian fits, and each is noisier than a measured row.
        # But the themes of texts touch, and a long walk would blur them.
        are_words = neighbours.space.points.are_words
        steps = SETTINGS.walk_steps if are_words else SETTINGS.walk_steps_on_axes
        smooth = unit_rows(_smoothed(axes, layers, steps))
        return Cloud(view, smooth, near, None, categories, counts)
    # A mixture finds its own scale for each column, which would undo the user's emphasis.
    mixed = numbers if encoder.emphasis is None else None
    smooth = _smoothed(axes, layers, SETTINGS.walk_steps)
    return Cloud(view, smooth, near, mixed, categories, counts)


def _smoothed(
    axes: np.ndarray, layers: list[tuple[sparse.csr_array, np.ndarray]], steps: int
) -> np.ndarray:
    """Each row as the mean of where a short walk ends. Every layer weighs the same."""
    incidence = sparse.vstack([layer for layer, _ in layers], "csr")
    weights = np.concatenate([own / (own @ np.diff(layer.indptr)) for layer, own in layers])
    # The walk's step is the Laplacian's, between two scalings.
    laplacian = Laplacian.of(incidence, weights)
    roots = laplacian.null[:, None]
    axes = axes * roots
    for _ in range(steps):
        axes = laplacian.step(axes)
    return axes / roots
