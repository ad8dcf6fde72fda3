"""The normalised hypergraph Laplacian of Zhou, Huang and Schoelkopf (2006), kept factored.

    L = I - Dv^-1/2 H W De^-1 H^T Dv^-1/2 = I - B^T B,    B = (W De^-1)^1/2 H^T Dv^-1/2

B has one entry for each membership, so a hyperedge of s nodes costs s, not s squared.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator

from hedgerow.core.once import once
from hedgerow.core.products import add_product, product


class Laplacian(LinearOperator):
    """L as a SciPy operator. An isolated node has 1 on the diagonal.

    Attributes:
        factor: B, of shape (hyperedges, nodes).
        null: The square roots of the degrees, which L maps to zero.
    """

    def __init__(self, factor: sparse.csr_array, null: np.ndarray) -> None:
        super().__init__(np.float64, (len(null), len(null)))
        self.factor, self.null = factor, null

    @classmethod
    def of(
        cls, incidence: sparse.csr_array, weights: np.ndarray, counts: np.ndarray | None = None
    ) -> "Laplacian":
        """From a 0/1 matrix (hyperedges, nodes). A node may stand for `counts` identical ones."""
        counts = np.ones(incidence.shape[1]) if counts is None else counts
        weights = weights / (weights.max(initial=0) or 1)  # L is the same, and no sum overflows.
        degrees, sizes = weights @ incidence, incidence @ counts
        by_edge = np.sqrt(weights / np.maximum(sizes, 1))
        by_node = np.sqrt(counts) / np.sqrt(np.where(degrees > 0, degrees, 1))
        entries = np.repeat(by_edge, np.diff(incidence.indptr)) * by_node[incidence.indices]
        entries *= incidence.data  # 1, unless members have weights.
        factor = sparse.csr_array((entries, incidence.indices, incidence.indptr), incidence.shape)
        if not weights.all():  # A stored zero would count as a link.
            factor = factor.copy()
            factor.eliminate_zeros()
        return cls(factor, np.sqrt(counts * degrees))

    @once
    def transposed(self) -> sparse.csr_array:
        return self.factor.T.tocsr()

    def links(self) -> sparse.csr_array:
        """The bipartite graph: nodes, then hyperedges, each linked to its members."""
        (edges, nodes), factor = self.factor.shape, self.factor
        offsets = np.concatenate([np.zeros(nodes, factor.indptr.dtype), factor.indptr])
        arrays = (part.astype(np.int32, copy=False) for part in (factor.indices, offsets))
        return sparse.csr_array((factor.data, *arrays), (nodes + edges,) * 2)

    def components(self) -> np.ndarray:
        """For each node the first node of its connected component, or -1 if it is isolated."""
        labels = connected_components(self.links(), directed=False)[1][: self.shape[0]]
        _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
        return np.where(self.null > 0, firsts[inverse], -1)

    def restricted(self, nodes: np.ndarray) -> "Laplacian":
        """The Laplacian of some whole components, given as ascending node positions."""
        if len(nodes) == self.shape[0]:
            return self
        rows = self.transposed[nodes]
        edges, renamed = np.unique(rows.indices, return_inverse=True)
        shape = (len(edges), len(nodes))
        part = sparse.csc_array((rows.data, renamed.astype(rows.indices.dtype), rows.indptr), shape)
        return Laplacian(part.tocsr(), self.null[nodes])

    def step(self, vectors: np.ndarray) -> np.ndarray:
        """(I - L) @ vectors."""
        return product(self.transposed, product(self.factor, vectors))

    def recur(
        self, vectors: np.ndarray, out: np.ndarray, smoothed: float, same: float, former: float
    ) -> np.ndarray:
        """Set `out` to smoothed * (I - L) @ vectors + same * vectors + former * out."""
        out *= former
        if same:
            out += same * vectors
        return add_product(out, self.transposed, product(self.factor, vectors), smoothed)

    def _matmat(self, vectors: np.ndarray) -> np.ndarray:
        return self.recur(vectors, np.array(vectors, np.float64, order="C"), -1.0, 0.0, 1.0)

    def _adjoint(self) -> "Laplacian":
        return self
