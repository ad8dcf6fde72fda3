"""Hyperedges in an order set by content alone, which is why no result depends on the input's."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.core.distinct import row_hashes
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import id_order


class Vertices(NamedTuple):
    """A vertex is a node's place in that order. Identical rows of a table share one."""

    incidence: sparse.csr_array  # 0/1, of shape (hyperedges, vertices); none is empty or weightless
    weights: np.ndarray
    counts: np.ndarray  # The nodes at each vertex.
    of_node: np.ndarray  # -1 for a blank row.

    @classmethod
    def of(cls, hypergraph: Hypergraph) -> "Vertices":
        """Nodes by id, and hyperedges by hash."""
        of_node = np.argsort(id_order(hypergraph.nodes)).astype(np.int32)
        arrays = of_node[hypergraph.members], hypergraph.offsets.astype(np.int32)
        shape = (len(hypergraph.edges), len(of_node))
        incidence = sparse.csr_array((np.ones(len(arrays[0])), *arrays), shape)
        incidence.sort_indices()
        hashes = row_hashes(incidence.indptr, incidence.indices)
        kept = np.flatnonzero((hypergraph.weights > 0) & (hypergraph.sizes > 0))
        # By first member before the hash, so that neighbouring hyperedges stay close in memory.
        firsts = incidence.indices[incidence.indptr[kept]]
        kept = kept[np.lexsort((hypergraph.weights[kept], hashes[kept], firsts))]
        return cls(incidence[kept], hypergraph.weights[kept], np.ones(len(of_node)), of_node)
