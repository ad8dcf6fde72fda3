"""Label propagation on a hypergraph (Zhou, Huang and Schoelkopf, 2006)."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from hedgerow.parallel import map_blocks
from hedgerow.prediction.known import Edges, Known

ALPHA = 0.5
STEPS = 10  # The series' remainder is then below ALPHA ** STEPS.
LABELS_PER_TASK = 16


def propagate(edges: Edges, known: Known, sites: np.ndarray) -> np.ndarray:
    """Label shares at `sites`, from F = sum of (ALPHA Theta)^t Y.

    Theta is Dv^-1/2 H W De^-1 H^T Dv^-1/2, kept factored, and Y holds the known labels.
    """
    incidence, weights = edges
    degrees, sizes = incidence.T @ weights, np.diff(incidence.indptr)
    half = sparse.diags_array(np.sqrt(ALPHA * weights / np.maximum(sizes, 1))) @ incidence
    half = half @ sparse.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
    seeds, prior = known.tally(len(degrees)).tocsc(), known.prior
    seeds.data /= np.bincount(known.sites)[seeds.indices]  # Copies of a row share one vote.
    sources = _within_reach(half, known.sites, sites)
    scores = np.empty((len(sites), known.n_labels))

    def spread(labels: slice) -> None:
        field = start = seeds[:, labels].toarray()
        for _ in range(STEPS):
            field = start + half.T @ (half @ field)
        # Unscaled, a common or well-placed label floods the rest; scaled to equal mass, a rare
        # one gets too many nodes. The root of the prior lies between.
        mass = (field - start).sum(axis=0)
        scores[:, labels] = field[sources] * np.sqrt(prior[labels]) / np.where(mass > 0, mass, 1)

    blocks = range(0, known.n_labels, LABELS_PER_TASK)
    list(map_blocks(spread, [(slice(at, at + LABELS_PER_TASK),) for at in blocks]))
    scores[~scores.any(axis=1)] = prior
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


def _within_reach(half: sparse.csr_array, labelled: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """Each site, or for one that the steps do not reach, the nearest labelled site if any."""
    edges, count = half.shape
    offsets = np.concatenate([np.zeros(count, half.indptr.dtype), half.indptr])
    links = sparse.csr_array((half.data, half.indices, offsets), shape=(count + edges,) * 2)
    hops, _, nearest = dijkstra(
        links,
        directed=False,
        indices=np.unique(labelled),
        return_predecessors=True,
        unweighted=True,
        min_only=True,
    )
    far = np.isfinite(hops[sites]) & (hops[sites] > 2 * STEPS)
    return np.where(far, nearest[sites], sites)
