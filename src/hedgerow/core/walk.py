"""The random walk on a hypergraph: to one of a node's hyperedges, then to one of its members."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.core.laplacian import Laplacian
from hedgerow.core.products import Factored, product


class Walk(NamedTuple):
    """The Laplacian's walk, kept factored: `to_nodes @ to_edges @ values` is the mean after a step.

    Attributes:
        stays: For each node, the chance that a step ends where it began.
    """

    to_nodes: sparse.csr_array
    to_edges: sparse.csr_array
    stays: np.ndarray

    @classmethod
    def of(cls, laplacian: Laplacian, dtype: type = float) -> "Walk":
        factor, roots = laplacian.factor, laplacian.null
        # Each half is scaled to be a mean, so that no weight is too large for float32.
        totals = factor @ roots
        to_edges = _inverse(totals) @ factor @ sparse.diags_array(roots)
        to_nodes = _inverse(roots) @ laplacian.transposed @ sparse.diags_array(totals)
        stays = np.bincount(factor.indices, factor.data**2, len(roots))
        return cls(to_nodes.astype(dtype), to_edges.astype(dtype), stays.astype(dtype))

    def step(self, values: np.ndarray) -> np.ndarray:
        return product(self.to_nodes, product(self.to_edges, values))

    def to_others(self) -> Factored:
        """A step that never stays. No hyperedge may have a single member."""
        leaves = 1 - self.stays
        returns = sparse.diags_array(self.stays / leaves, format="csr")
        return Factored(_inverse(leaves) @ self.to_nodes, self.to_edges, -returns)


def _inverse(values: np.ndarray) -> sparse.csr_array:
    return sparse.diags_array(1 / np.where(values > 0, values, 1), format="csr")
