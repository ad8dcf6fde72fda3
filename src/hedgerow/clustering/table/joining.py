"""Agglomeration of a few hundred weighted parts, which SciPy's `linkage` cannot weigh or fence."""

from collections.abc import Callable

import numpy as np

from hedgerow.core.tree import Merge

Cost = Callable[[np.ndarray, np.ndarray], np.ndarray]


def agglomerate(
    sums: np.ndarray, masses: np.ndarray, cost: Cost, groups: np.ndarray | None = None
) -> list[Merge]:
    """Join the cheapest two parts until one is left, and parts of two `groups` last of all.

    `sums` holds the total affinity between every two parts. `cost` takes their mean affinity, and
    the product of their masses over the sum.
    """
    sums, masses, count = sums.astype(np.float64), masses.astype(np.float64), len(masses)
    groups = np.zeros(count) if groups is None else groups
    gone = np.zeros(count)

    def costs_of(at: int) -> np.ndarray:
        products = masses[at] * masses
        row = cost(sums[at] / products, products / (masses[at] + masses)) + gone
        row += 1e9 * (groups != groups[at])
        row[at] = np.inf
        return row

    costs = np.array([costs_of(at) for at in range(count)])
    best, merges = costs.min(axis=1), list[Merge]()
    while len(merges) < count - 1:
        stays = int(best.argmin())
        goes = int(costs[stays].argmin())
        if costs[stays, goes] > best[stays]:  # Its best partner has changed since.
            best[stays] = costs[stays, goes]
            continue
        merges.append((stays, goes, best[stays]))
        sums[stays] += sums[goes]
        sums[:, stays] = sums[stays]
        masses[stays] += masses[goes]
        gone[goes] = best[goes] = costs[:, goes] = np.inf
        costs[stays] = costs[:, stays] = row = costs_of(stays)
        np.minimum(best, row, out=best)
        best[stays] = row.min()
    return merges
