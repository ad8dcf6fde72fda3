"""Clustering the nodes of a hypergraph, by spectral clustering or by modularity."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.clustering.components import find_components
from hedgerow.clustering.leiden import modularity, polish
from hedgerow.clustering.levels import level_counts
from hedgerow.clustering.modularity import communities, link_graph
from hedgerow.clustering.nesting import leak_ratio, parts_within, tree_around, unmerged
from hedgerow.clustering.result import Clustering, numbering, on_choice
from hedgerow.clustering.shuffling import beats_chance
from hedgerow.clustering.spectral import confidence, cut, embed
from hedgerow.clustering.trust import KEPT, Evidence
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.sites import Sites
from hedgerow.core.tree import ClusterTree, renumbered
from hedgerow.core.words import few
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError

# Modularity prefers its own optimum by construction, so the eigenvectors need only come close.
CLOSE_ENOUGH = 0.98
SPECTRAL_NODES = 20_000  # Above this, "auto" does not try the eigenvectors.
SPECTRAL_COUNT = 50  # Nor for more clusters than this.
LIKE = 0.5  # A component with this share of the median cluster's nodes is no crumb.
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


def cluster_hypergraph(data: Dataset, clusters: int | None, method: str, seed: int) -> Clustering:
    """Cluster the nodes. Isolated ones, and those in components too small to count, get -1."""
    sites, laplacian = data.sites, data.laplacian
    connected = int(np.count_nonzero(laplacian.null))
    if not connected:
        raise InputError("the hypergraph has no node in any hyperedge, so nothing can be clustered")
    if (clusters or 1) > connected:
        raise InputError(
            f"{clusters} clusters were asked for, but only {connected:,} nodes are in a hyperedge"
        )
    structured = (
        None if clusters or method == "spectral" else _has_structure(sites, laplacian, seed)
    )
    if structured is False:
        found = _Found(np.where(laplacian.null > 0, 0, -1), "modularity", ())
    else:
        found = _cluster(sites, laplacian, clusters, method, seed)
    chosen, notes = int(found.labels.max()) + 1, found.notes
    counts = level_counts(found.tree, chosen, [], connected // 3) if found.tree else [chosen]
    levels = np.column_stack([numbering(x, sites.counts)[x] for x in found.cuts(counts).T])
    labels = levels[:, counts.index(chosen)]
    if clusters is None and structured is not False:
        notes = (on_choice(chosen), *notes)
    positions = sites.of_node
    isolated = (laplacian.null == 0)[positions]
    notes += _left_out("Isolated nodes", data.nodes, isolated)
    crumbs = (labels < 0)[positions] & ~isolated
    notes += _left_out("Nodes of components too small to count", data.nodes, crumbs)
    held = confidence(laplacian, labels)
    degrees = np.bincount(sites.incidence.indices, minlength=len(labels))
    rerun = partial(
        _rerun, sites, counts, chosen, found.method if found.tree is None else "modularity"
    )
    return Clustering(
        data.nodes,
        labels[positions],
        held[positions],
        (1 - held * degrees / (degrees + 1))[positions],  # A single hyperedge is a weak hold.
        None,
        found.method,
        {"n_clusters": clusters, "method": method, "seed": seed},
        notes,
        None,
        levels[positions],
        Evidence(
            levels,
            counts.index(chosen),
            rerun,
            partial(_judge, sites, laplacian, labels, structured, seed),
            seed,
        ),
        data.names,
    )


def _left_out(kind: str, nodes: Sequence[Hashable], marked: np.ndarray) -> tuple[str, ...]:
    ids = [nodes[at] for at in np.flatnonzero(marked).tolist()]
    return (f"{kind} are in no cluster (-1): {few(ids)}.",) if ids else ()


def _cluster(
    sites: Sites,
    laplacian: Laplacian,
    clusters: int | None,
    method: str,
    seed: int,
    runs: int | None = None,
) -> _Found:
    def spectral() -> _Found:
        embedding = embed(laplacian, sites.counts, clusters)
        return _Found(cut(embedding, sites.counts, seed), "spectral", embedding.notes)

    if method == "spectral":
        return spectral()
    components = find_components(laplacian, sites.counts, clusters)
    main = np.flatnonzero((components.of_node >= 0) & (components.of_node < components.main))
    graph = link_graph(sites.incidence[:, main], sites.weights, seed)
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
        usual = np.median(np.bincount(labels, sites.counts[main]))
        if (last := np.count_nonzero(components.sizes >= max(LIKE * usual, 4))) > components.main:
            more = np.flatnonzero(
                (components.of_node >= components.main) & (components.of_node < last)
            )
            beside = link_graph(sites.incidence[:, more], sites.weights, seed)
            own = unmerged(beside, components.of_node[more] - components.main, seed)
            labels, parts = (
                np.append(a, b + a.max() + 1) for a, b in zip((labels, parts), own, strict=True)
            )
            main, graph = np.append(main, more), sparse.block_diag([graph, beside], "csr")
    else:
        parts = parts_within(graph, labels, seed)[0]
    tree = tree_around(graph, renumbered(labels), parts)
    leaf_of = np.full(len(sites.counts), -1)
    leaf_of[main] = tree.leaf_of
    tree = ClusterTree(tree.parents, tree.heights, leaf_of)
    return found._replace(labels=tree.cut(len(np.unique(labels))), tree=tree)


def _has_structure(sites: Sites, laplacian: Laplacian, seed: int) -> bool:
    components = find_components(laplacian, sites.counts, None)
    if 1 < components.main == len(components.sizes) <= FEW_COMPONENTS:
        return True
    return beats_chance(sites.incidence, seed)


def _judge(
    sites: Sites, laplacian: Laplacian, labels: np.ndarray, structured: bool | None, seed: int
) -> tuple[bool, bool, int]:
    structured = _has_structure(sites, laplacian, seed) if structured is None else structured
    return structured, are_separated(sites, labels, seed), 1


def are_separated(sites: Sites, labels: np.ndarray, seed: int) -> bool:
    """Whether the clusters of the sites cut far fewer links than chance would."""
    placed = np.flatnonzero(labels >= 0)
    graph = link_graph(sites.incidence[:, placed], sites.weights, seed)
    return leak_ratio(graph, labels[placed]) <= SEPARATED


def _rerun(
    sites: Sites, counts: list[int], chosen: int, method: str, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    edges = len(sites.weights)
    kept = np.sort(np.random.default_rng(seed).permutation(edges)[: int(np.ceil(KEPT * edges))])
    sites = sites._replace(incidence=sites.incidence[kept], weights=sites.weights[kept])
    laplacian = Laplacian.of(sites.incidence, sites.weights)
    clusters = min(chosen, int(np.count_nonzero(laplacian.null)))
    found = _cluster(sites, laplacian, clusters, method, seed, runs=1)
    return np.arange(len(sites.counts)), found.cuts(
        [clusters if x == chosen else x for x in counts]
    )
