"""A prediction task: a hypergraph or a table, its known labels, and the methods that suit it.

Methods see sites and label numbers only, in an order set by ids (hypergraphs) or by content
(tables). That is why no result depends on the order of the input or on the labels' names.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.distinct import row_hashes
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import id_order
from hedgerow.core.table import Table
from hedgerow.errors import InputError, LimitError
from hedgerow.io import as_hypergraph, labelled_table, labels_by_position
from hedgerow.metric.counting import as_profiles, check_counting, profiles
from hedgerow.metric.profile import Profiles
from hedgerow.prediction.company import company_features
from hedgerow.prediction.knn import check_k, vote_shares
from hedgerow.prediction.known import Edges, Known, number_labels
from hedgerow.prediction.logistic import logistic_shares
from hedgerow.prediction.propagation import propagate

PAPER = ("knn_all", "knn_one")
FITTED = ("label_profiles", "columns", "blend")
MAX_FITTED_LABELS = 100
MAX_CELLS = 200_000_000


class Task:
    """What is common to hypergraphs and tables.

    Attributes:
        nodes: The ids, in the input's order.
        site_of: The site of each node.
        known, names: The known labels, and the label behind each number.
        unknown: The positions of the nodes without a label.
        candidates: The methods that "auto" chooses among, the one to prefer first.
    """

    kind: str
    tried: tuple[str, ...]

    def __init__(
        self,
        nodes: Sequence[Hashable],
        site_of: np.ndarray,
        labels: Any,
        k: int,
        counting: str,
        seed: int,
    ) -> None:
        self.nodes, self.site_of = nodes, site_of
        self.k, self.counting, self.seed = k, counting, seed
        given = labels_by_position(nodes, labels)
        self.known, self.names = number_labels(site_of[list(given)], list(given.values()))
        self.unknown = np.delete(np.arange(len(nodes)), list(given))
        if len(nodes) * len(self.names) > MAX_CELLS:
            raise LimitError(
                f"{len(self.names):,} distinct labels are too many for {len(nodes):,} nodes: their "
                f"product may be at most {MAX_CELLS:,}. Labels are categories, not measurements"
            )
        few = len(self.names) <= MAX_FITTED_LABELS
        self.candidates = tuple(name for name in self.tried if few or name not in FITTED)

    @cached_property
    def edges(self) -> Edges:
        """The hyperedges, over sites."""
        raise NotImplementedError

    @cached_property
    def space(self) -> Profiles:
        """The profiles of the nodes."""
        raise NotImplementedError

    def check(self, method: str) -> None:
        """Refuse a method that does not suit the input."""
        allowed = dict.fromkeys(("auto", *self.tried, *PAPER))
        if method not in allowed:
            raise InputError(
                f"for {self.kind}, method must be one of {', '.join(allowed)}, not {method!r}"
            )
        if method in FITTED and method not in self.candidates:
            raise LimitError(
                f"{method} takes at most {MAX_FITTED_LABELS} distinct labels, not "
                f"{len(self.names):,}; use propagation"
            )

    def shares(self, methods: Sequence[str], known: Known, sites: np.ndarray) -> dict[str, Any]:
        """Each method's label shares at `sites`, given only the labels in `known`."""
        found: dict[str, np.ndarray] = {}

        def run(method: str) -> np.ndarray:
            if method not in found:
                random = np.random.default_rng(self.seed)
                if method == "propagation":
                    found[method] = propagate(self.edges, known, sites)
                elif method == "blend":
                    found[method] = (run("propagation") + run("columns")) / 2
                elif method in PAPER:
                    found[method] = self._votes(
                        known, sites, None if method == "knn_all" else random
                    )
                else:
                    found[method] = logistic_shares(self.features(known), known, sites, random)
            return found[method]

        return {method: run(method) for method in methods}

    def features(self, known: Known) -> np.ndarray:
        """What a fitted model learns from, for each site."""
        return company_features(self.edges, known)

    def _votes(self, known: Known, sites: np.ndarray, random: Any) -> np.ndarray:
        class_at = np.empty(self.site_of.max() + 1, np.int64)
        class_at[self.site_of] = self.space.class_of
        training, training_of = np.unique(class_at[known.sites], return_inverse=True)
        tally = Known(training_of, known.codes, known.n_labels).tally(len(training))
        queries, query_of = np.unique(class_at[sites], return_inverse=True)
        rows, width = self.space.rows, len(self.space.features)
        return vote_shares(
            rows.take(queries), query_of, rows.take(training), tally, width, self.k, random
        )


class HypergraphTask(Task):
    """A site is a node's rank by id."""

    def __init__(self, source: Any, labels: Any, *options: Any) -> None:
        self.source = source
        if isinstance(source, Hypergraph):
            self.kind, self.tried = "a hypergraph", ("propagation", "label_profiles", "knn_all")
            if labels is None or isinstance(labels, str):
                from hedgerow.io import node_labels

                labels = node_labels(source, labels or "label")
        else:
            self.kind, self.tried = "profiles or a congruence hypergraph", ("knn_all",)
        super().__init__(source.nodes, np.argsort(id_order(source.nodes)), labels, *options)

    @cached_property
    def space(self) -> Profiles:
        return as_profiles(self.source, self.counting)

    @cached_property
    def edges(self) -> Edges:
        graph = self.source
        incidence = graph.incidence()
        incidence.indices = self.site_of[graph.members].astype(incidence.indices.dtype)
        incidence.has_sorted_indices = False
        incidence.sort_indices()
        # In an order set by content, so that sums round alike whatever order the input had.
        order = np.lexsort((graph.weights, row_hashes(graph.offsets, incidence.indices)))
        order = order[(graph.weights[order] > 0) & (graph.sizes[order] > 0)]
        return incidence[order], graph.weights[order] / graph.weights.max(initial=0)


class TableTask(Task):
    """A site is a distinct row, and the hypergraph is the default one over those."""

    kind, tried = "a table", ("blend", "propagation", "columns")

    def __init__(self, table: Table, labels: Any, *options: Any) -> None:
        from hedgerow.construction.points import as_points

        if labels is None:
            raise InputError("say which column holds the labels, or give them by row")
        self.table, self.points = table, as_points(table)
        # Blank rows share one last site, in no hyperedge.
        site_of = np.where(self.points.of_row < 0, len(self.points), self.points.of_row)
        super().__init__(table.nodes.tolist(), site_of, labels, *options)

    @cached_property
    def space(self) -> Profiles:
        from hedgerow.construction import build_hypergraph

        return profiles(build_hypergraph(self.table), self.counting)

    @cached_property
    def edges(self) -> Edges:
        from hedgerow.construction.hyperedges import Recipe, hyperedges

        built = hyperedges(Recipe().neighbours(self.points), Recipe())
        built.incidence.resize((len(built.weights), len(self.points) + 1))
        return built.incidence, built.weights

    def features(self, known: Known) -> np.ndarray:
        return self._coordinates

    @cached_property
    def _coordinates(self) -> np.ndarray:
        rows = self.points.coordinates()
        centred = np.zeros((len(rows) + 1, rows.shape[1]))
        np.subtract(rows, rows.mean(axis=0), out=centred[:-1])
        # One scale for all columns, so that a rare category is not blown up.
        centred /= np.sqrt(np.einsum("ij,ij->", centred, centred) / max(rows.size, 1)) or 1
        return centred


def as_task(source: Any, labels: Any, k: int, counting: str, seed: int) -> Task:
    """The task for any input that labels can be predicted on."""
    check_k(k)
    check_counting(counting)
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"the seed must be an integer of at least 0, not {seed!r}")
    if isinstance(source, Profiles):
        return HypergraphTask(source, labels, k, source.counting, seed)
    if isinstance(source, Hypergraph | CongruenceHypergraph):
        return HypergraphTask(source, labels, k, counting, seed)
    if (graph := as_hypergraph(source)) is not None:
        return HypergraphTask(graph, labels, k, counting, seed)
    table = labelled_table(source, labels)
    return TableTask(table, table.labels, k, counting, seed)
