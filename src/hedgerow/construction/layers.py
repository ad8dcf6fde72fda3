"""Two layers over the same vertices: the observed hyperedges, and neighbours by features."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from hedgerow.core.laplacian import Laplacian
from hedgerow.core.once import once
from hedgerow.core.products import Factored
from hedgerow.core.vertices import Vertices
from hedgerow.core.walk import Walk

STEPS = 10


@dataclass(frozen=True, eq=False)
class Layers:
    """The hyperedges, and the features of the vertices that have any.

    Attributes:
        point_of: Each vertex's row of the next three, or -1.
        coordinates: Every feature, scaled: dense or sparse.
        embedding: The same on a few leading axes.
        near: The nearest other points.
    """

    vertices: Vertices
    point_of: np.ndarray
    coordinates: Any
    embedding: np.ndarray
    near: np.ndarray

    @once
    def copies(self) -> sparse.csr_array:
        """0/1, of shape (vertices, points)."""
        held = np.flatnonzero(self.point_of >= 0)
        cells = (np.ones(len(held), np.float32), (held, self.point_of[held]))
        return sparse.csr_array(cells, (len(self.point_of), len(self.embedding)))

    @once
    def has_company(self) -> np.ndarray:
        return self._company.null > 0

    @once
    def _company(self) -> Laplacian:
        """Weighted so that a hyperedge gives each member its whole weight in the other members."""
        incidence, weights, _, _ = self.vertices
        sizes = np.diff(incidence.indptr)
        to_others = sizes / (sizes - 1).clip(1) * (sizes > 1)
        return Laplacian.of(incidence, weights / weights.max(initial=1e-300) * to_others)

    @once
    def to_company(self) -> Factored:
        """The mean over a vertex's hyperedges of their other members' values; 0 without any."""
        return Walk.of(self._company, np.float32).to_others()

    @once
    def to_neighbours(self) -> sparse.csr_array:
        """For each point, the mean over the vertices with the same or the nearest features."""
        sizes, links = self.copies.sum(axis=0), as_links(self.near, len(self.near))
        links = links + links.T + _diagonal(sizes - 1 + 1e-6)
        steps = _diagonal(1 / links.sum(axis=1)) @ links.astype(np.float32)
        return steps @ _diagonal(1 / sizes) @ self.copies.T

    def smoothing(self, by_company: float, by_neighbours: float) -> LinearOperator:
        """A walk that goes on through each layer with these chances, and otherwise stops.

        A vertex without features never stops it, and one without company goes by its features.
        """
        featured, met = self.point_of >= 0, self.has_company
        company = np.where(featured, by_company, 1) * met
        neighbours = (by_neighbours + by_company * ~met * (by_neighbours > 0)) * featured
        stops = (1 - company - neighbours).astype(np.float32)[:, None]
        onward, to_edges, returns = self.to_company
        step = Factored.of(
            sparse.hstack([_diagonal(company) @ onward, _diagonal(neighbours) @ self.copies]),
            sparse.vstack([to_edges, self.to_neighbours]),
            _diagonal(company) @ returns,
        )
        back, steps = step.transposed(), 0 if (stops == 1).all() else STEPS

        def forward(values: np.ndarray) -> np.ndarray:
            walked, stopped = values, stops * values
            for _ in range(steps):
                walked = step.times(walked)
                walked += stopped
            return walked

        def backward(values: np.ndarray) -> np.ndarray:
            passed = np.zeros_like(values)
            for _ in range(steps):
                passed += values
                values = back.times(values)
            return stops * passed + values

        shape = (len(stops),) * 2
        return LinearOperator(shape, forward, matmat=forward, rmatmat=backward, dtype=np.float32)

    def agreement(self) -> tuple[float, float]:
        """How far a vertex's features are those of its company, and that in standard errors."""
        held = self.point_of >= 0
        own = self.copies @ (self.embedding - self.embedding[self.point_of[held]].mean(axis=0))
        theirs, both = self.to_company.times(own), held & self.has_company
        products = (own * theirs).sum(axis=1, dtype=float)[both]
        # Each pair of nodes is in two of the products.
        error = np.sqrt(2 * np.square(products).sum())
        total = np.square(own[both]).sum(dtype=float)
        return float(products.sum() / (total or 1)), float(products.sum() / (error or 1))

    def joined(self, share: float) -> Vertices:
        """Both layers as hyperedges, in which each vertex gives the observed ones this share."""
        incidence, _, counts, of_node = self.vertices
        held = np.flatnonzero(self.point_of >= 0)
        first = held[np.unique(self.point_of[held], return_index=True)[1]]
        members = np.column_stack([held, first[self.near[self.point_of[held]]]])
        parts = [(incidence, share), (as_links(members, len(counts)), 1 - share)]
        parts = [(layer, weight) for layer, weight in parts if weight]
        weights = [np.full(x.shape[0], own * len(counts) / max(x.nnz, 1)) for x, own in parts]
        both = sparse.vstack([layer for layer, _ in parts], "csr").sorted_indices()
        both.indices, both.indptr = both.indices.astype(np.int32), both.indptr.astype(np.int32)
        return Vertices(both, np.concatenate(weights), counts, of_node)


def as_links(members: np.ndarray, count: int) -> sparse.csr_array:
    """A row of 0/1 for each row of `members`, which are numbers below `count`."""
    offsets = np.arange(len(members) + 1) * members.shape[1]
    arrays = np.ones(members.size), members.ravel(), offsets
    return sparse.csr_array(arrays, (len(members), count))


def _diagonal(values: np.ndarray) -> sparse.csr_array:
    return sparse.diags_array(values.astype(np.float32), format="csr")
