"""The stages that find a hypergraph's communities, in their order."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.chance import Hyperedges, are_uneven, beats_chance, distinct
from hedgerow.clustering.graph.components import Components, find_components
from hedgerow.clustering.graph.leiden import modularity, polish
from hedgerow.clustering.graph.modularity import (
    Run,
    best_of,
    best_partition,
    leiden_runs,
    link_graph,
)
from hedgerow.clustering.graph.resolution import Groups, reunited, unmerged, with_parts
from hedgerow.clustering.graph.settings import Settings
from hedgerow.clustering.graph.sizes import without_strays
from hedgerow.clustering.graph.spectral import cut, embed
from hedgerow.core.distinct import merged_copies
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.once import once
from hedgerow.core.tree import renumbered
from hedgerow.core.vertices import Vertices
from hedgerow.parallel import both


class Partition(NamedTuple):
    """Clusters of some of the vertices, and finer parts for the levels."""

    nodes: np.ndarray
    graph: sparse.csr_array  # The links between those.
    labels: np.ndarray
    parts: np.ndarray
    method: str = "modularity"

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Communities:
    """One search of one hypergraph. Each stage runs when it is first needed."""

    vertices: Vertices
    laplacian: Laplacian
    asked: int | None  # The count, which also decides which components are fragments.
    seed: int
    settings: Settings
    has_known_groups: bool = False  # Earlier clusters that plainly hold make a shuffle needless.

    @once
    def components(self) -> Components:
        return find_components(self.laplacian, self.vertices.counts, self.asked)

    @once
    def main(self) -> np.ndarray:
        """The vertices that are neither isolated nor in a fragment."""
        of_node = self.components.of_node
        return np.flatnonzero((of_node >= 0) & (of_node < self.components.main))

    @once
    def graph(self) -> sparse.csr_array:
        return self._links(self.main)

    @once
    def by_modularity(self) -> Partition:
        """The communities of highest modularity in the main components."""
        found = self.highest_modularity(None)
        # Without groups, the eigenvectors would converge slowly and show nothing.
        is_tried = not self.asked and self._affords_spectral(None) and self.beats_shuffle
        return self.or_spectral(found, None) if is_tried else found

    @once
    def small_groups(self) -> Groups:
        """With those parted that modularity had merged."""
        return unmerged(self.graph, self.by_modularity.labels, self.seed, self.settings)

    @once
    def whole_groups(self) -> np.ndarray:
        """With those joined that modularity had cut up."""
        graph, settings = self.graph, self.settings
        joined = reunited(graph, self.small_groups.labels, self._are_several, settings)
        if joined is self.small_groups.labels or self.asked:
            return joined
        # The slack may have put small groups into the large one's pieces, so now there is none.
        exact = unmerged(graph, best_partition(graph, self._runs, None, 0), self.seed, settings)
        again = reunited(graph, exact.labels, self._are_several, settings)
        return joined if again is exact.labels else again

    @once
    def natural(self) -> Partition:
        """Without strays. These are the communities of the main components."""
        labels = self.without_strays(self.whole_groups)
        return self.by_modularity._replace(labels=labels, parts=self.small_groups.parts)

    @once
    def complete(self) -> Partition:
        return self.with_fragments(self.natural)

    @once
    def tested(self) -> Partition:
        """`complete`, found while `beats_shuffle` runs: past the first runs, each takes a core."""
        _ = self._first_runs
        return both(lambda: self.complete, lambda: self.beats_shuffle)[0]

    def with_fragments(self, found: Partition) -> Partition:
        """Also each fragment that is about as large as these clusters, or that is firmly held."""
        components, settings, of_node = self.components, self.settings, self.components.of_node
        usual = np.median(np.bincount(found.labels))
        is_large = components.sizes >= max(settings.like * usual, settings.fragment_nodes)
        more = np.flatnonzero((of_node >= components.main) & (is_large | self.is_held)[of_node])
        if not len(more):
            return found
        graph = self._links(more)
        labels, parts, _ = unmerged(graph, renumbered(of_node[more]), self.seed, settings)
        return found._replace(
            nodes=np.append(found.nodes, more),
            graph=sparse.block_diag([found.graph, graph], "csr"),
            labels=np.append(found.labels, found.n_clusters + labels),
            parts=np.append(found.parts, found.parts.max() + 1 + parts),
        )

    @once
    def is_held(self) -> np.ndarray:
        """For each component, whether it has more hyperedges than strays or a mere tree have."""
        (incidence, weights), sizes = self.hyperedges, self.components.sizes
        holds = np.bincount(self.components.of_node + 1, weights @ incidence)[1:] / self.unit
        least = np.maximum(self.settings.fragment_hold, 2 * sizes)
        return (sizes >= self.settings.fragment_nodes) & (holds >= least)

    @once
    def beats_shuffle(self) -> bool:
        if self.has_known_groups:
            return True
        labels = best_of(self.graph, [run.labels for run in self._first_runs])
        if not beats_chance(self.among(self.main), labels, self.seed, self.settings):
            return False
        # The largest components of a sparse hypergraph are no fair draw, so the whole must too,
        # unless the others have too few of the links to matter.
        degrees = np.square(self.laplacian.null)
        if degrees[self.main].sum() >= (1 - self.settings.least_margin) * degrees.sum():
            return True
        everyone = self.components.of_node + 1 + len(self.main)
        everyone[self.main] = labels
        return beats_chance(self.hyperedges, renumbered(everyone), self.seed, self.settings)

    @once
    def members_alone(self) -> "Communities":
        """The same search, with each distinct hyperedge once at a weight of 1."""
        incidence, _ = merged_copies(self.vertices.incidence.sign(), self.vertices.weights)
        vertices = self.vertices._replace(incidence=incidence, weights=np.ones(incidence.shape[0]))
        return replace(self, vertices=vertices, laplacian=vertices.laplacian())

    def among(self, nodes: np.ndarray) -> Hyperedges:
        """The distinct hyperedges, cut down to these vertices."""
        incidence, weights = self.hyperedges
        return distinct((incidence[:, nodes], weights))

    def highest_modularity(self, count: int | None) -> Partition:
        slack = 0 if self.asked else self.settings.slack  # A count says how far to merge.
        labels = best_partition(self.graph, self._runs, count, slack)
        return Partition(self.main, self.graph, labels, labels)

    def or_spectral(self, found: Partition, count: int | None) -> Partition:
        """Spectral clustering's labels in place of these, if their modularity comes close."""
        graph, settings = self.graph, self.settings
        if not self._affords_spectral(count):
            return found
        rival = polish(graph, self.spectral(count).labels, 1.0)
        if modularity(graph, rival) < settings.close_enough * modularity(graph, found.labels):
            return found
        return found._replace(labels=rival, method="spectral")

    def spectral(self, count: int | None) -> Partition:
        embedding = embed(self.laplacian, self.vertices.counts, count)
        labels = renumbered(cut(embedding, self.vertices.counts, self.seed)[self.main])
        return Partition(self.main, self.graph, labels, labels, "spectral")

    def by_component(self) -> Partition:
        """A cluster for each main component; past the count, the smallest share the last."""
        labels = self.components.of_node[self.main]
        labels = labels.clip(max=self.asked - 1) if self.asked else labels
        parts = with_parts(self.graph, labels, self.seed).parts
        method = "spectral" if self.asked else "modularity"
        return Partition(self.main, self.graph, labels, parts, method)

    def without_strays(self, labels: np.ndarray) -> np.ndarray:
        return without_strays(self.graph, labels, self.unit, self.settings)

    def _affords_spectral(self, count: int | None) -> bool:
        settings = self.settings
        return len(self.main) <= settings.spectral_nodes and (count or 0) <= settings.spectral_count

    def _links(self, nodes: np.ndarray) -> sparse.csr_array:
        incidence, weights = self.hyperedges
        return link_graph(incidence[:, nodes], weights, self.seed)

    @once
    def _first_runs(self) -> list[Run]:
        return leiden_runs(self.graph, self.seed, range(min(2, self.settings.runs)))

    @once
    def _runs(self) -> list[Run]:
        """The others are spent only where there is something to find."""
        first, settings = self._first_runs, self.settings
        if self.graph.nnz > settings.many_links or not (self.asked or self.beats_shuffle):
            return first
        return first + leiden_runs(self.graph, self.seed, range(len(first), settings.runs))

    @once
    def hyperedges(self) -> Hyperedges:
        return distinct((self.vertices.incidence, self.vertices.weights))

    @once
    def unit(self) -> float:
        """The weight in `graph` of a typical hyperedge, with its copies."""
        weights = self.hyperedges[1]
        return float(np.median(weights)) if len(weights) else 1.0

    def _are_several(self, nodes: np.ndarray) -> bool:
        """Whether the communities of some of the main vertices are more than pieces of one."""
        is_whole, seed, settings = nodes.all(), self.seed, self.settings
        others = len(np.unique(self.small_groups.labels[~nodes]))
        if 1 + others + self.is_held[self.components.main :].sum() < (self.asked or 0):
            return True  # Joined, they would leave fewer clusters than were asked for.
        if is_whole and self.beats_shuffle:
            return True
        incidence, weights = self.among(self.main[nodes])
        tried = [] if is_whole else [weights]
        if are_uneven(weights, settings):
            tried.append(np.ones(len(weights)))
        labels = self.by_modularity.labels[nodes]
        return any(beats_chance((incidence, one), labels, seed, settings) for one in tried)
