"""A sweep over the paper's parameters, with one neighbour search for each distance."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.scores import adjusted_rand, cluster_scores, contingency
from hedgerow.clustering.tables import check_clusters, fitting, spectral_labels
from hedgerow.clustering.trust import REPEATS, some_points
from hedgerow.construction.hyperedges import Recipe
from hedgerow.construction.measure import DISTANCES, check_count
from hedgerow.construction.neighbors import Neighbours, find_neighbours
from hedgerow.construction.points import Points, as_points
from hedgerow.construction.search import Space
from hedgerow.errors import InputError, LimitError
from hedgerow.io import labelled_table
from hedgerow.parallel import map_blocks, share

OPTIMISTIC = (
    "The best setting was picked on the labels that score it, so its score is optimistic: "
    "expect less on new data."
)
BY_STABILITY = "Stability shows that clusters recur when rows are left out, not that they matter."


def tune(
    X: Any,
    n_clusters: int | None = None,
    labels: Any = None,
    *,
    k: Any = (5, 10, 20, 40),
    epsilon: Any = (None, 0.15),
    alpha: Any = (0.05, 0.1, 0.2),
    beta: Any = (0.3, 0.5),
    i: Any = (0.0,),
    distance: Any = DISTANCES,
    scaling: str = "rank",
    seed: int = 0,
) -> pd.DataFrame:
    """Score `method="spectral"` on a table under every combination of the settings, best first.

    With labels, as for `analyze`, the score is the adjusted Rand index, and the
    count of clusters is by default the count of labels. Without, the score is stability.
    `attrs["note"]` says what the scores are worth. A k of 0 means the radius alone.

    Returns:
        A row for each setting: distance, alpha, beta, i, k, epsilon, clusters, score, and with
        labels purity and nmi. The score is missing where epsilon joins too many pairs.
    """
    table = labelled_table(X, labels)
    known = table.labels
    truth = None if known is None else pd.factorize(known)[0]
    if truth is not None and n_clusters is None:
        n_clusters = int(truth.max()) + 1
    if n_clusters is not None:
        check_count("the number of clusters", n_clusters, 1)
    check_count("the seed", seed, 0)
    points = as_points(table, scaling)
    check_clusters(n_clusters, points)
    k, epsilon, alpha, beta, i, distance = (
        list(values) if pd.api.types.is_list_like(values) else [values]
        for values in (k, epsilon, alpha, beta, i, distance)
    )
    shapes = [(one, radius) for one, radius in product(k, epsilon) if one or radius is not None]
    thresholds = [triple for triple in product(alpha, beta, i) if triple[0] <= triple[1]]
    groups = [
        [
            Recipe(one, radius, name, triple[0], triple[1], triple[2], scaling)
            for one, radius in shapes
        ]
        for name in distance
        for triple in (
            thresholds if name == "set_pair" else [(Recipe.alpha, Recipe.beta, Recipe.i)]
        )
    ]
    if not groups or not shapes:
        raise InputError("there is no setting to try: each needs alpha <= beta, and k or epsilon")
    shared, shared_truth = share([points, np.empty(0) if truth is None else truth])
    tasks = [(shared, shared_truth, recipes, n_clusters, seed) for recipes in groups]
    swept = map_blocks(_sweep, tasks, step="Trying settings", remote=True)
    frame = pd.DataFrame([row for rows in swept for row in rows]).astype({"epsilon": float})
    frame.loc[frame["distance"] != "set_pair", ["alpha", "beta", "i"]] = np.nan
    frame = frame.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    frame.attrs = {
        "score": "stability" if truth is None else "adjusted Rand index",
        "note": BY_STABILITY if truth is None else OPTIMISTIC,
        "scaling": scaling,
        "seed": seed,
    }
    return frame


def _sweep(
    points: Points, truth: np.ndarray, recipes: list[Recipe], clusters: int | None, seed: int
) -> list[dict[str, Any]]:
    """Every setting of one distance. Without labels, `truth` is empty."""
    deepest = max(1, *(recipe.k or 0 for recipe in recipes))

    def search(some: Points) -> Neighbours:
        return find_neighbours(Space.of(some, recipes[0].measure), deepest, span=True)

    whole = search(points)
    seeds = np.random.default_rng(seed).integers(2**32, size=0 if len(truth) else REPEATS)
    draws = [some_points(len(points), clusters or 1, one) for one in seeds]
    parts = [(chosen, search(points.subset(chosen))) for chosen in draws]
    rows = []
    for recipe in recipes:
        row = {
            name: getattr(recipe, name)
            for name in ("distance", "alpha", "beta", "i", "k", "epsilon")
        }
        rows.append(row)
        recipe = fitting(recipe, len(points), clusters)[0]
        try:
            labels = spectral_labels(whole, recipe, clusters, seed)[0]
        except LimitError:
            row["score"] = np.nan
            continue
        count = row["clusters"] = int(labels.max()) + 1
        if len(truth):
            scores = cluster_scores(np.where(truth < 0, np.nan, truth), points.to_rows(labels, -1))
            row |= {"score": scores.adjusted_rand, "purity": scores.purity, "nmi": scores.nmi}
        else:
            reruns = (
                (labels[chosen], spectral_labels(part, recipe, min(count, len(chosen)), seed)[0])
                for chosen, part in parts
            )
            agreement = np.mean([adjusted_rand(contingency(*pair, count)) for pair in reruns])
            # Peeling off a few outliers is perfectly repeatable, and no clustering.
            row["score"] = agreement * (
                np.bincount(labels, points.counts).max() < 0.95 * points.counts.sum()
            )
    return rows
