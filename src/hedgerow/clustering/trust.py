"""How far to trust clusters: do they return when data is left out, and do they beat noise?"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from hedgerow.clustering.components import USUAL_COUNT
from hedgerow.clustering.eigen import lowest_eigenpairs
from hedgerow.clustering.fused import LEAST_AXES, fuse, leading_places, neighbours
from hedgerow.clustering.sample import Sample, spread_draws
from hedgerow.clustering.scores import adjusted_rand, contingency
from hedgerow.construction.points import Points
from hedgerow.parallel import map_blocks, serial_libraries

KEPT = 0.8
REPEATS = 4
REPEAT_ROWS = 2000
NULLS = 8
NULL_ROWS, NULL_COLUMNS = 800, 1000

Rerun = Callable[[int], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class Trust:
    """What to make of a clustering.

    Attributes:
        stability: Mean adjusted Rand index against reruns that each leave out a fifth of the rows
            or hyperedges. 1 means that the same clusters come back every time.
        cluster_stability: For each cluster, its mean Jaccard overlap with its best match.
        structured: Whether the data hangs together more than a shuffled copy does.
    """

    stability: float
    cluster_stability: tuple[float, ...]
    structured: bool

    @property
    def verdict(self) -> str:
        """One sentence in plain words."""
        if not self.structured:
            return "There is no structure that shuffled data would not show: treat this as noise."
        if np.isnan(self.stability):
            return "There is too little to compare, so stability was not measured."
        word = "stable" if self.stability >= 0.8 else "fairly stable"
        word = word if self.stability >= 0.6 else "unstable: other groupings fit about as well"
        return f"The clusters are {word} (stability {self.stability:.2f} out of 1)."


def stability(labels: np.ndarray, rerun: Rerun, seed: int) -> tuple[float, tuple[float, ...]]:
    """Compare labels with reruns. `rerun(seed)` gives positions in them, and new labels."""
    count = labels.max(initial=-1) + 1
    scores, overlaps, seen = [], np.zeros(count), np.zeros(count)
    seeds = np.random.default_rng(seed).integers(2**32, size=REPEATS if count > 1 else 0)
    for chosen, again in map_blocks(rerun, [(one,) for one in seeds], step="Testing stability"):
        both = (labels[chosen] >= 0) & (again >= 0)
        if both.sum() > 1:
            table = contingency(labels[chosen][both], again[both], count).tocoo()
            scores.append(adjusted_rand(table))
            sizes = table.sum(axis=1)
            unions = sizes[table.row] + table.sum(axis=0)[table.col] - table.data
            best = np.zeros(count)
            np.maximum.at(best, table.row, table.data / unions)
            overlaps, seen = overlaps + best, seen + (sizes > 0)
    by_cluster = overlaps / np.where(seen > 0, seen, np.nan)
    return float(np.mean(scores)) if scores else np.nan, tuple(by_cluster.tolist())


def some_points(size: int, clusters: int, seed: int) -> np.ndarray:
    """The points of one rerun on a table."""
    kept = min(int(KEPT * size), max(REPEAT_ROWS, 50 * clusters))
    return np.sort(np.random.default_rng(seed).choice(size, max(kept, clusters), replace=False))


def table_has_structure(sample: Sample, seed: int) -> bool:
    """Whether the rows are easier to cut apart than the same columns, each shuffled.

    Shuffling keeps any gaps within a single column, so if that test fails, the rows are also held
    against evenly spread numbers, which they must beat by a wide margin.
    """
    rows = spread_draws(sample.points.counts, NULL_ROWS)
    if len(rows) < 6 or len(sample) < 2:
        return False
    points, columns = sample.points, slice(None, None, -(-sample.raw.shape[1] // NULL_COLUMNS))
    raw, own = sample.raw[rows, columns], np.arange(len(rows))
    points = Points(raw, points.columns[columns], points.levels, own, own, np.ones(len(rows), int))
    real = _cut_costs(Sample(points, raw))
    seeds = np.random.default_rng(seed).integers(2**32, size=NULLS)
    errors = special.stdtrit(NULLS - 1, 0.999) * np.sqrt(1 + 1 / NULLS)
    for even, margin in ((False, 0.03), (True, 1.0)):
        nulls = np.array(list(map_blocks(_null_costs, [(points, even, one) for one in seeds])))
        if (
            nulls.mean(axis=0) - real > np.maximum(errors * nulls.std(axis=0, ddof=1), margin)
        ).any():
            return True
    return False


def _null_costs(points: Points, even: bool, seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    raw = random.permuted(points.values, axis=0)
    if even:
        distinct = 1 + (np.diff(np.sort(raw, axis=0), axis=0) > 0).sum(axis=0)
        continuous = ~points.categorical & (distinct > len(raw) / 2)
        raw = np.where(continuous & ~np.isnan(raw), random.random(raw.shape), raw)
    return _cut_costs(Sample(replace(points, values=raw), raw))


def _cut_costs(sample: Sample) -> np.ndarray:
    """How hard the rows are to cut in two, and in several: logs of the lowest eigenvalues."""
    with serial_libraries():
        places = leading_places(sample, LEAST_AXES)
        views = [neighbours(sample.clipped_points), neighbours(places, "euclidean")]
        values = lowest_eigenpairs(fuse(views, sample.points.counts, USUAL_COUNT), 6).values[1:6]
    logs = np.log(np.maximum(values, 1e-12))
    return np.array([logs[0], logs.mean()])


def shuffled_members(incidence: sparse.csr_array, seed: int) -> sparse.csr_array:
    """The same degrees and hyperedge sizes, but for chance repeats, with memberships at random."""
    members = np.random.default_rng(seed).permutation(incidence.indices)
    shuffled = sparse.csr_array(
        (np.ones(len(members)), members, incidence.indptr.copy()), incidence.shape
    )
    shuffled.sum_duplicates()
    shuffled.data[:] = 1
    return shuffled
