"""Clustering the nodes of a hypergraph, by spectral clustering or by modularity."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.clustering.fit import Fit, Request
from hedgerow.clustering.graph.components import find_components
from hedgerow.clustering.graph.leiden import modularity, polish
from hedgerow.clustering.graph.modularity import communities, link_graph
from hedgerow.clustering.graph.nesting import leak_ratio, parts_within, tree_around, unmerged
from hedgerow.clustering.graph.shuffling import beats_chance
from hedgerow.clustering.graph.spectral import cut, embed, memberships
from hedgerow.clustering.levels import level_counts
from hedgerow.clustering.trust import KEPT, Evidence, Verdict
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.tree import ClusterTree, renumbered
from hedgerow.core.vertices import Vertices
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError

# Modularity prefers its own optimum by construction, so the eigenvectors need only come close.
CLOSE_ENOUGH = 0.98
SPECTRAL_NODES = 20_000  # Above this, "auto" does not try the eigenvectors.
SPECTRAL_COUNT = 50  # Nor for more clusters than this.
LIKE = 0.5  # A component with this share of the median cluster's nodes is no fragment.
FEW_COMPONENTS = 12  # So few are plainly apart, however little a shuffle would change.
SEPARATED = 1 / 3  # Separated clusters cut at most this share of the links that chance would.


class _Found(NamedTuple):
    labels: np.ndarray
    method: str
    notes: tuple[str, ...]
    tree: ClusterTree | None = None

    def cuts(self, counts: list[int]) -> np.ndarray:
        if self.tree is None:
            return np.tile(self.labels[:, None], len(counts))
        return np.column_stack([self.tree.cut(count) for count in counts])


def fit_hypergraph(data: Dataset, request: Request) -> Fit:
    """Cluster the nodes. Isolated ones, and those in components too small to count, get -1."""
    return fit_vertices(data.vertices, data.laplacian, request)


def fit_vertices(vertices: Vertices, laplacian: Laplacian, request: Request) -> Fit:
    clusters, method, seed = request.n_clusters, request.method, request.seed
    connected = int(np.count_nonzero(laplacian.null))
    if not connected:
        raise InputError("the hypergraph has no node in any hyperedge, so nothing can be clustered")
    if (clusters or 1) > connected:
        raise InputError(
            f"{clusters} clusters were asked for, but only {connected:,} nodes are in a hyperedge"
        )
    structured = (
        None if clusters or method == "spectral" else _has_structure(vertices, laplacian, seed)
    )
    if structured is False:
        found = _Found(np.where(laplacian.null > 0, 0, -1), "modularity", ())
    else:
        found = _cluster(vertices, laplacian, clusters, method, seed)
    chosen = int(found.labels.max()) + 1
    counts = level_counts(found.tree, chosen, []) if found.tree else [chosen]
    levels = found.cuts(counts)
    labels, isolated = levels[:, counts.index(chosen)], laplacian.null == 0
    shares = memberships(laplacian, labels)
    held = shares[np.arange(len(labels)), labels]
    degrees = np.bincount(vertices.incidence.indices, minlength=len(labels))
    rerun = partial(
        _rerun, vertices, counts, chosen, found.method if found.tree is None else "modularity"
    )
    judge = partial(_judge, vertices, laplacian, labels, structured, seed)
    return Fit(
        levels,
        shares,
        1 - held * degrees / (degrees + 1),  # A single hyperedge is a weak hold.
        Evidence(levels, counts.index(chosen), rerun, judge, seed),
        found.method,
        found.notes,
        is_one_by_default=structured is False,
        unassigned={
            "Isolated nodes": isolated,
            "Nodes of components too small to count": (labels < 0) & ~isolated,
        },
    )


def _cluster(
    vertices: Vertices,
    laplacian: Laplacian,
    clusters: int | None,
    method: str,
    seed: int,
    runs: int | None = None,
) -> _Found:
    def spectral() -> _Found:
        embedding = embed(laplacian, vertices.counts, clusters)
        return _Found(cut(embedding, vertices.counts, seed), "spectral", embedding.notes)

    if method == "spectral":
        return spectral()
    components = find_components(laplacian, vertices.counts, clusters)
    main = np.flatnonzero((components.of_node >= 0) & (components.of_node < components.main))
    graph = link_graph(vertices.incidence[:, main], vertices.weights, seed)
    if clusters is not None and components.main >= clusters:
        found = spectral()  # The components alone decide.
        labels = found.labels[main]
    else:
        labels = communities(graph, clusters, seed, runs)
        found = _Found(labels, "modularity", components.notes)
        if method == "auto" and len(main) <= SPECTRAL_NODES and (clusters or 0) <= SPECTRAL_COUNT:
            other = spectral()
            rival = polish(graph, other.labels[main], 1.0)
            if modularity(graph, rival) >= CLOSE_ENOUGH * modularity(graph, labels):
                found, labels = other, rival
    if clusters is None:
        labels, parts = unmerged(graph, labels, seed)
        # A component that is about as large as the clusters found is one more of them.
        usual = np.median(np.bincount(labels, vertices.counts[main]))
        if (last := np.count_nonzero(components.sizes >= max(LIKE * usual, 4))) > components.main:
            more = np.flatnonzero(
                (components.of_node >= components.main) & (components.of_node < last)
            )
            beside = link_graph(vertices.incidence[:, more], vertices.weights, seed)
            own = unmerged(beside, components.of_node[more] - components.main, seed)
            labels, parts = (
                np.append(a, b + a.max() + 1) for a, b in zip((labels, parts), own, strict=True)
            )
            main, graph = np.append(main, more), sparse.block_diag([graph, beside], "csr")
    else:
        parts = parts_within(graph, labels, seed)[0]
    tree = tree_around(graph, renumbered(labels), parts)
    leaf_of = np.full(len(vertices.counts), -1)
    leaf_of[main] = tree.leaf_of
    tree = ClusterTree(tree.parents, tree.heights, leaf_of)
    return found._replace(labels=tree.cut(len(np.unique(labels))), tree=tree)


def _has_structure(vertices: Vertices, laplacian: Laplacian, seed: int) -> bool:
    components = find_components(laplacian, vertices.counts, None)
    if 1 < components.main == len(components.sizes) <= FEW_COMPONENTS:
        return True
    return beats_chance(vertices.incidence, seed)


def _judge(
    vertices: Vertices, laplacian: Laplacian, labels: np.ndarray, structured: bool | None, seed: int
) -> Verdict:
    structured = _has_structure(vertices, laplacian, seed) if structured is None else structured
    return Verdict(structured, are_separated(vertices, labels, seed))


def are_separated(vertices: Vertices, labels: np.ndarray, seed: int) -> bool:
    """Whether the clusters of the vertices cut far fewer links than chance would."""
    placed = np.flatnonzero(labels >= 0)
    graph = link_graph(vertices.incidence[:, placed], vertices.weights, seed)
    return leak_ratio(graph, labels[placed]) <= SEPARATED


def _rerun(
    vertices: Vertices, counts: list[int], chosen: int, method: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    edges = len(vertices.weights)
    kept = np.sort(np.random.default_rng(seed).permutation(edges)[: int(np.ceil(KEPT * edges))])
    vertices = vertices._replace(incidence=vertices.incidence[kept], weights=vertices.weights[kept])
    laplacian = Laplacian.of(vertices.incidence, vertices.weights)
    clusters = min(chosen, int(np.count_nonzero(laplacian.null)))
    found = _cluster(vertices, laplacian, clusters, method, seed, runs=1)
    return np.arange(len(vertices.counts)), found.cuts(
        [clusters if x == chosen else x for x in counts]
    )
