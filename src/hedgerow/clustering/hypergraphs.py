"""Clustering the nodes of a hypergraph, by spectral clustering or by modularity."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.clustering.components import find_components
from hedgerow.clustering.leiden import leiden, modularity, polish
from hedgerow.clustering.modularity import communities, link_graph
from hedgerow.clustering.result import Clustering, numbering
from hedgerow.clustering.spectral import confidence, cut, embed
from hedgerow.clustering.trust import KEPT, Trust, shuffled_members, stability
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.parallel import map_blocks

# Modularity prefers its own optimum by construction, so the eigenvectors need only come close.
CLOSE_ENOUGH = 0.98
SPECTRAL_NODES = 20_000  # Above this, "auto" does not try the eigenvectors.


class _Found(NamedTuple):
    labels: np.ndarray
    method: str
    notes: tuple[str, ...]


def cluster_hypergraph(data: Dataset, clusters: int | None, method: str, seed: int) -> Clustering:
    """Cluster the nodes. Isolated ones, and those in components too small to count, get -1."""
    (incidence, weights, _, positions), laplacian = data.sites, data.laplacian
    connected = np.count_nonzero(laplacian.null)
    if not connected:
        raise InputError("the hypergraph has no node in any hyperedge, so nothing can be clustered")
    if (clusters or 1) > connected:
        raise InputError(
            f"{clusters} clusters were asked for, but only {connected:,} nodes are in a hyperedge"
        )
    labels, used, notes = _cluster(incidence, weights, laplacian, clusters, method, seed)
    labels = numbering(labels, np.ones(len(labels)))[labels]
    if clusters is None:
        chooser = "The eigengap" if used == "spectral" else "Modularity"
        notes = (
            f"{chooser} chose {labels.max() + 1} clusters; --clusters sets another count.",
            *notes,
        )
    isolated = (laplacian.null == 0)[positions]
    notes += _left_out("Isolated nodes", data.nodes, isolated)
    crumbs = (labels < 0)[positions] & ~isolated
    notes += _left_out("Nodes of components too small to count", data.nodes, crumbs)
    return Clustering(
        data.nodes,
        labels[positions],
        confidence(laplacian, labels)[positions],
        used,
        {"n_clusters": clusters, "method": method, "seed": seed},
        notes,
        _Model(incidence, weights, labels, used, seed).assess,
        names=data.names,
    )


def _left_out(kind: str, nodes: Sequence[Hashable], marked: np.ndarray) -> tuple[str, ...]:
    ids = [nodes[at] for at in np.flatnonzero(marked).tolist()]
    return (f"{kind} are in no cluster (-1): {few(ids)}.",) if ids else ()


def _cluster(
    incidence: sparse.csr_array,
    weights: np.ndarray,
    laplacian: Laplacian,
    clusters: int | None,
    method: str,
    seed: int,
    runs: int | None = None,
) -> _Found:
    ones = np.ones(laplacian.shape[0])

    def spectral() -> _Found:
        embedding = embed(laplacian, ones, clusters)
        return _Found(cut(embedding, ones, seed), "spectral", embedding.notes)

    if method == "spectral":
        return spectral()
    components = find_components(laplacian, ones, clusters)
    if clusters is not None and components.main >= clusters:
        return spectral()  # The components alone decide.
    main = np.flatnonzero((components.of_node >= 0) & (components.of_node < components.main))
    graph = link_graph(incidence[:, main], weights, seed)
    labels = np.full(len(ones), -1)
    labels[main] = communities(graph, clusters, seed, runs)
    if method == "auto" and len(main) <= SPECTRAL_NODES:
        other = spectral()
        other.labels[main] = polish(graph, other.labels[main], 1.0)
        if modularity(graph, other.labels[main]) >= CLOSE_ENOUGH * modularity(graph, labels[main]):
            return other
    return _Found(labels, "modularity", components.notes)


@dataclass(frozen=True, eq=False)
class _Model:
    """What is kept of a hypergraph to measure trust on demand."""

    incidence: sparse.csr_array
    weights: np.ndarray
    labels: np.ndarray
    method: str
    seed: int

    def assess(self) -> Trust:
        shuffled = shuffled_members(self.incidence, self.seed)
        real, null = map_blocks(self._modularity, [(self.incidence,), (shuffled,)])
        # Small hypergraphs reach a high modularity by chance, and a variable one.
        margin = max(0.01, 0.6 / np.sqrt(len(self.weights)))
        # Groups that share no hyperedge are apart, however little a shuffle would change.
        members, starts = self.labels[self.incidence.indices], self.incidence.indptr[:-1]
        mixed = np.minimum.reduceat(members, starts) != np.maximum.reduceat(members, starts)
        apart = self.labels.max() > 0 and not mixed.any()
        structured = bool(apart or real > null + margin)
        return Trust(*stability(self.labels, self._rerun, self.seed), structured)

    def _modularity(self, incidence: sparse.csr_array) -> float:
        graph = link_graph(incidence, self.weights, self.seed)
        return modularity(graph, leiden(graph, 1.0, self.seed))

    def _rerun(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        edges = len(self.weights)
        kept = np.sort(np.random.default_rng(seed).permutation(edges)[: int(np.ceil(KEPT * edges))])
        incidence, weights = self.incidence[kept], self.weights[kept]
        laplacian = Laplacian.of(incidence, weights)
        clusters = min(int(self.labels.max()) + 1, int(np.count_nonzero(laplacian.null)))
        found = _cluster(incidence, weights, laplacian, clusters, self.method, seed, runs=1)
        return np.arange(len(self.labels)), found.labels
