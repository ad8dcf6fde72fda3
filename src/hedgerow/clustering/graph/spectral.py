"""Spectral clustering (Zhou, Huang and Schoelkopf, 2006), one component at a time."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.components import Components, find_components
from hedgerow.clustering.graph.eigen import Spectrum, lowest_eigenpairs
from hedgerow.core.kmeans import kmeans
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.walk import Walk

MAX_CHOSEN = 20  # The eigengap adds at most this many clusters to the components.
# A hyperedge passes on its shares in at most so many clusters, or more while all fit in so many.
CLUSTERS_PER_EDGE, EXACT_SHARES = 32, 2**23


@dataclass(frozen=True, eq=False)
class Embedding:
    """The lowest eigenvectors of each main component, and how many clusters each one gets."""

    components: Components
    nodes: list[np.ndarray]
    spectra: list[Spectrum]
    shares: np.ndarray
    clusters: int

    @property
    def notes(self) -> tuple[str, ...]:
        if all(spectrum.converged for spectrum in self.spectra):
            return self.components.notes
        warning = (
            "The lowest eigenvalues are too close to tell apart fully; other cuts are as good."
        )
        return (*self.components.notes, warning)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.where(norms > 0, norms, 1)[:, None]


def embed(laplacian: Laplacian, counts: np.ndarray, clusters: int | None) -> Embedding:
    """Share the clusters among components by their eigenvalues; None chooses by the eigengap."""
    components = find_components(laplacian, counts, clusters)
    nodes = components.main_nodes()
    spare = MAX_CHOSEN if clusters is None else clusters - len(nodes)
    if spare <= 0 or not nodes or len(nodes) > 10 * MAX_CHOSEN > (clusters or 0):
        return Embedding(components, nodes, [], np.ones(len(nodes), int), clusters or len(nodes))
    spectra = [
        lowest_eigenpairs(
            laplacian.restricted(part), min(len(part), spare + 1), by_gap=not clusters
        )
        for part in nodes
    ]
    values = [spectrum.values[1 : spare + 1] for spectrum in spectra]
    owners = np.repeat(np.arange(len(nodes)), [len(part) for part in values])
    order = np.argsort(np.concatenate(values), kind="stable")[:spare]
    if clusters is None:
        order = order[: _eigengap(np.concatenate(values)[order], len(nodes))]
    shares = 1 + np.bincount(owners[order], minlength=len(nodes))
    return Embedding(components, nodes, spectra, shares, int(shares.sum()))


def _eigengap(values: np.ndarray, components: int) -> int:
    """How many of the non-zero eigenvalues lie below the widest gap.

    Gaps are taken between square roots, because without any clusters the eigenvalues of a
    low-dimensional cloud spread ever farther apart.
    """
    gaps = np.diff(np.sqrt(values), prepend=0)
    if components == 1 and len(gaps) > 1 and values[0] < 1 - 1e-9:
        gaps[0] = -1  # One cluster is no answer, unless nothing at all tells the nodes apart.
    return int(gaps.argmax()) if len(gaps) else 0


def cut(embedding: Embedding, counts: np.ndarray, seed: int) -> np.ndarray:
    """K-means within each component. Fragments and isolated nodes get -1.

    With more main components than clusters, none is split, and the smallest share the last cluster.
    """
    labels = np.full(len(counts), -1)
    used = 0
    for part, (nodes, share) in enumerate(zip(embedding.nodes, embedding.shares, strict=True)):
        rows = unit_rows(embedding.spectra[part].vectors[:, :share]) if share > 1 else None
        found = 0 if rows is None else kmeans(rows, share, counts[nodes], seed)
        labels[nodes] = np.minimum(used + found, embedding.clusters - 1)
        used += share
    return labels


def memberships(laplacian: Laplacian, labels: np.ndarray) -> sparse.csr_array:
    """The chance that a step to another member of a node's hyperedges ends in each cluster."""
    walk, clustered = Walk.of(laplacian), np.flatnonzero(labels >= 0)
    shape = (len(labels), labels.max() + 1)
    own = sparse.csr_array((np.ones(len(clustered)), (clustered, labels[clustered])), shape)
    most = max(CLUSTERS_PER_EDGE, EXACT_SHARES // max(1, walk.to_edges.nnz))
    by_edge = _thinned(walk.to_edges @ own, most)
    # A step back to the node itself is left out, unless it has no other company.
    reach = sparse.csr_array(walk.to_nodes @ by_edge - own * (walk.stays * (1 - 1e-12))[:, None])
    reach.data = reach.data.clip(0)
    totals = reach.sum(axis=1)
    return sparse.diags_array((labels >= 0) / np.where(totals > 0, totals, 1)) @ reach


def _thinned(rows: sparse.csr_array, most: int) -> sparse.csr_array:
    """Each row of over `most` entries, rounded to so many equal parts of its sum.

    Else every member of a huge hyperedge would hold a share in every cluster.
    """
    rows.sort_indices()
    for row in np.flatnonzero(np.diff(rows.indptr) > most):
        entries = rows.data[rows.indptr[row] : rows.indptr[row + 1]]
        part = entries.sum() / most
        entries[:] = part * np.diff(np.round(entries.cumsum() / part), prepend=0)
    rows.eliminate_zeros()
    return rows
