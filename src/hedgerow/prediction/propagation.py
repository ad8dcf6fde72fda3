"""Label propagation on a hypergraph (Zhou, Huang and Schoelkopf, 2006)."""

import numpy as np
from scipy.sparse.csgraph import dijkstra

from hedgerow.core.laplacian import Laplacian
from hedgerow.parallel import map_blocks
from hedgerow.prediction.known import Known

ALPHA = 0.5
STEPS = 10  # The series' remainder is then below ALPHA ** STEPS.
LABELS_PER_TASK = 16


def nearest_labelled(laplacian: Laplacian, known: Known) -> tuple[np.ndarray, np.ndarray]:
    """For each site, the labelled one that the fewest hyperedges lead to, or -1; and how many."""
    count = laplacian.shape[0]
    nearest, steps = np.full(count + 1, -1), np.full(count + 1, np.inf)
    if len(labelled := np.unique(known.sites[known.sites < count])):
        options = {"return_predecessors": True, "unweighted": True, "min_only": True}
        lengths, _, sources = dijkstra(laplacian.links(), False, labelled, **options)
        nearest[:count], steps[:count] = sources[:count].clip(-1), lengths[:count] / 2
    return nearest, steps


def propagate(laplacian: Laplacian, known: Known, sites: np.ndarray) -> np.ndarray:
    """Label shares at `sites`, from F = sum of (ALPHA Theta)^t Y.

    Theta is I - L, and Y holds the known labels. A site past the Laplacian's is in no hyperedge.
    """
    count, prior = laplacian.shape[0], known.prior
    seeds = known.tally(count + 1).tocsc()
    seeds.data /= np.bincount(known.sites)[seeds.indices]  # Copies of a row share one vote.

    def fields(places: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(places), known.n_labels))

        def spread(labels: slice) -> None:
            field = start = seeds[:count, labels].toarray(order="C")
            for _ in range(STEPS):
                field = laplacian.recur(field, start.copy(), ALPHA, 0.0, 1.0)
            # Unscaled, a common or well-placed label floods the rest; scaled to equal mass, a rare
            # one gets too many nodes. The root of the prior lies between.
            mass = (field - start).sum(axis=0)
            scores[:, labels] = field[places] * np.sqrt(prior[labels]) / np.where(mass > 0, mass, 1)

        blocks = range(0, known.n_labels, LABELS_PER_TASK)
        list(map_blocks(spread, [(slice(at, at + LABELS_PER_TASK),) for at in blocks]))
        return scores

    # A site that the steps do not reach takes after the nearest labelled one, if any.
    nearest, steps = (x[sites] for x in nearest_labelled(laplacian, known))
    scores = fields(np.where(steps <= STEPS, sites, nearest))
    scores[(nearest < 0) | ~scores.any(axis=1)] = prior
    scores /= scores.sum(axis=1, keepdims=True)
    return scores
