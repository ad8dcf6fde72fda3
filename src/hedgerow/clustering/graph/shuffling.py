"""Whether a hypergraph's groups are more than its sparseness and repeats give by chance."""

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.leiden import leiden, modularity
from hedgerow.clustering.graph.modularity import link_graph
from hedgerow.core.distinct import first_equal
from hedgerow.parallel import map_blocks


def beats_chance(incidence: sparse.csr_array, seed: int) -> bool:
    """Whether the distinct hyperedges have a higher modularity than with their members shuffled.

    A hyperedge that is listed again, or weighs more, is no more evidence of a group.
    """
    first = first_equal(incidence.indptr, incidence.indices)
    distinct = incidence[(first == np.arange(len(first))) & (np.diff(incidence.indptr) > 1)]
    if distinct.shape[0] < 2:
        return False
    members = np.random.default_rng(seed).permutation(distinct.indices)
    shuffled = sparse.csr_array(
        (np.ones(len(members)), members, distinct.indptr.copy()), distinct.shape
    )
    shuffled.sum_duplicates()
    real, null = map_blocks(_best_modularity, [(distinct, seed), (shuffled, seed)])
    # Small hypergraphs reach a high modularity by chance, and a variable one.
    return bool(real > null + max(0.01, 0.6 / np.sqrt(distinct.shape[0])))


def _best_modularity(incidence: sparse.csr_array, seed: int) -> float:
    graph = link_graph(incidence, np.ones(incidence.shape[0]), seed)
    return modularity(graph, leiden(graph, 1.0, seed))
