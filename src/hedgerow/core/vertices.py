"""Hyperedges in an order set by content alone, which is why no result depends on the input's."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.distinct import merged_copies, row_hashes, row_words
from hedgerow.core.hypergraph import LINE_WEIGHTS, Hypergraph
from hedgerow.core.ids import id_order
from hedgerow.core.laplacian import Laplacian


class Vertices(NamedTuple):
    """A vertex is a node's place in that order. Identical rows of a table share one."""

    incidence: sparse.csr_array  # 0/1, of shape (hyperedges, vertices); none is empty or weightless
    weights: np.ndarray
    counts: np.ndarray  # The nodes at each vertex.
    of_node: np.ndarray  # -1 for a blank row.

    @classmethod
    def of(cls, hypergraph: Hypergraph, weighed: bool = False) -> "Vertices":
        """Nodes by id, and hyperedges by hash. If `weighed`, the matrix is of `member_weights`."""
        of_node = np.argsort(id_order(hypergraph.nodes)).astype(np.int32)
        arrays = of_node[hypergraph.members], hypergraph.offsets.astype(np.int32)
        shape = (len(hypergraph.edges), len(of_node))
        incidence = sparse.csr_array((np.ones(len(arrays[0])), *arrays), shape)
        weights = hypergraph.weights
        if weighed:
            incidence, means = member_weights(hypergraph, of_node)
            weights = weights * means
        incidence.sort_indices()
        hashes = row_hashes(incidence.indptr, row_words(incidence))
        kept = np.flatnonzero((weights > 0) & (hypergraph.sizes > 0))
        # By first member before the hash, so that neighbouring hyperedges stay close in memory.
        firsts = incidence.indices[incidence.indptr[kept]]
        kept = kept[np.lexsort((weights[kept], hashes[kept], firsts))]
        return cls(incidence[kept], weights[kept], np.ones(len(of_node)), of_node)

    def laplacian(self) -> Laplacian:
        """Merging copies leaves it the same, and a log of meetings consists mostly of those."""
        return Laplacian.of(*merged_copies(self.incidence, self.weights), self.counts)


def member_weights(H: Hypergraph, of_node: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """By hyperedge and vertex, the lines' weight over the hyperedge's mean; and those means."""
    each = H.annotations.incidences
    if each is None or LINE_WEIGHTS not in H.annotations.metadata:
        return H.incidence()[:, np.argsort(of_node)], np.ones(len(H.edges))
    values = np.nan_to_num(np.array(each.weights, float), nan=1).clip(0)
    order = np.argsort(values)  # So that no sum depends on the order of the lines.
    cells = np.array(each.edges, np.int32)[order], of_node[np.array(each.nodes, int)[order]]
    totals = pd.Series(values[order]).groupby(list(cells)).sum()
    totals = totals[totals > 0]
    edges, vertices = (totals.index.get_level_values(x).to_numpy(np.int32) for x in (0, 1))
    sizes = np.bincount(edges, minlength=len(H.edges)).clip(1)
    means = np.bincount(edges, totals, len(H.edges)) / sizes
    shape = (len(H.edges), len(of_node))
    return sparse.csr_array((totals.to_numpy() / means[edges], (edges, vertices)), shape), means
