"""A prediction task: a hypergraph or a table, its known labels, and the methods that suit it.

Methods see vertices and label numbers only, in an order set by ids (hypergraphs) or by content
(tables). That is why no result depends on the order of the input or on the labels' names.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.core.checks import check_choice, check_count
from hedgerow.core.ids import id_order
from hedgerow.core.once import once
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError, LimitError
from hedgerow.inputs import as_dataset, default_labels
from hedgerow.metric.counting import COUNTINGS
from hedgerow.prediction.company import company_features, membership_features
from hedgerow.prediction.knn import MAX_K, vote_shares
from hedgerow.prediction.known import Known, number_labels
from hedgerow.prediction.logistic import logistic_shares
from hedgerow.prediction.propagation import propagate
from hedgerow.prediction.ridge import Likeness, Ridge

COMBINED = "combined"
PAPER = ("knn_all", "knn_one")
BY_HYPEREDGES = ("propagation", "label_profiles", "memberships", "knn_all")
BY_FEATURES = ("features", "columns")
# By kind of input, the methods that "auto" chooses among, the one to prefer first.
TRIED = {
    "table": ("blend", "propagation", "columns"),
    "hypergraph": BY_HYPEREDGES,
    "hypergraph with features": (COMBINED, "smoothed", *BY_FEATURES, *BY_HYPEREDGES),
    "congruence hypergraph": ("knn_all",),
    "set of profiles": ("knn_all",),
}
UNFITTED = ("propagation", *PAPER)
MAX_FITTED_LABELS = 100
MAX_CELLS = 200_000_000
MAX_SLOPES = 5_000_000
LARGE = 20  # A hyperedge this large has enough labelled members for slopes of its own.
FEW_COPIES = 5  # More nodes than this with the same features are a category, not one node again.
WALK = 0.5, 0.15  # For "smoothed": the chances of a step to company, and to a neighbour.


class Task:
    """A Dataset with its labels numbered.

    Attributes:
        vertex_of: The vertex of each node. Blank rows share a last one, in no hyperedge.
        group_of: For each vertex, the group of copies that is hidden with it.
        known, names: The known labels, and the label behind each number.
        unknown: The positions of the nodes without a label.
        candidates: The methods of `TRIED` that suit these labels and hyperedges.
        pooled: Those that the combined method weighs.
    """

    def __init__(self, data: Dataset, k: int, counting: str, seed: int) -> None:
        self.data, self.k, self.counting, self.seed = data, k, counting, seed
        kinds = {"rules": "congruence hypergraph", "profiles": "set of profiles"}
        self.kind = kinds.get(data.kind, data.kind) + " with features" * bool(data.features)
        given, count, ranks = list(data.labels), len(data.nodes), None
        if data.kind == "table":
            self.vertex_of = np.where(data.points.of_row < 0, len(data.points), data.points.of_row)
            if not data.table.nodes.isin(range(count)).all():  # Row numbers change with the order.
                ranks = np.argsort(id_order(data.table.nodes[given].tolist()))
        else:
            self.vertex_of = np.argsort(id_order(data.nodes))
        labels = list(data.labels.values())
        self.known, self.names = number_labels(self.vertex_of[given], labels, ranks)
        self.unknown = np.delete(np.arange(count), given)
        if count * len(self.names) > MAX_CELLS:
            raise LimitError(
                f"{len(self.names):,} distinct labels are too many for {count:,} nodes: their "
                f"product may be at most {MAX_CELLS:,}. Labels are categories, not measurements"
            )
        self.group_of = np.arange(count + 1)
        if (layers := data.layers) is not None:
            copies = np.append(data.features.points.counts, np.inf)[layers.point_of]  # type: ignore[union-attr]
            self.group_of = np.where(
                copies <= FEW_COPIES, count + layers.point_of, np.arange(count)
            )
        self.candidates = tuple(filter(self._suits, TRIED[self.kind]))
        self.pooled = [name for name in self.candidates if name not in (COMBINED, *PAPER)]

    def _suits(self, method: str) -> bool:
        if method in UNFITTED:
            return True
        if len(self.names) > MAX_FITTED_LABELS and self.data.features is None:
            return False
        if method == "memberships":
            sizes = np.diff(self.data.vertices.incidence.indptr).astype(float)
            slopes = len(sizes) * len(self.names)
            return bool(sizes @ sizes > LARGE * sizes.sum() and slopes <= MAX_SLOPES)
        few = len(self.names) <= MAX_FITTED_LABELS or method not in ("columns", "label_profiles")
        return few and (method != "label_profiles" or self.known.owners is None)

    def check(self, method: str) -> None:
        """Refuse a method that does not suit the input."""
        allowed = dict.fromkeys(("auto", *TRIED[self.kind], *PAPER))
        check_choice(f"for a {self.kind}, method", method, allowed)
        if method not in ("auto", *PAPER, *self.candidates) and len(self.names) > MAX_FITTED_LABELS:
            raise LimitError(
                f"{method} takes at most {MAX_FITTED_LABELS} distinct labels, not "
                f"{len(self.names):,}; use propagation"
            )
        if method == "label_profiles" and self.known.owners is not None:
            raise InputError("label_profiles takes one label a node; use propagation")

    def parts(self, method: str) -> Sequence[str]:
        return self.pooled if method == COMBINED else [method]

    def prepare(self, methods: Sequence[str]) -> None:
        """Derive what the methods need, with every thread, before the folds each take one."""
        if not set(methods).isdisjoint(PAPER):
            self.data.profiles(self.counting)
        if not set(methods).isdisjoint(["propagation", "blend"]):
            _ = self.data.laplacian.transposed
        for name in set(methods) & {"columns", "blend", "memberships", "features", "smoothed"}:
            getattr(self, "columns" if name == "blend" else name)

    def shares(self, methods: Sequence[str], known: Known, vertices: np.ndarray) -> dict[str, Any]:
        """Each method's label shares at `vertices`, given only the labels in `known`."""
        found: dict[str, np.ndarray] = {}

        def run(method: str) -> np.ndarray:
            if method in found:
                return found[method]
            random = np.random.default_rng(self.seed)
            if method == "propagation":
                shares = propagate(self.data.laplacian, known, vertices)
            elif method == "blend":
                shares = (run("propagation") + run("columns")) / 2
            elif method in PAPER:
                shares = self._votes(known, vertices, None if method == "knn_all" else random)
            elif method in ("features", "smoothed"):
                shares = getattr(self, method).shares(known, vertices)
            else:
                learned = (
                    company_features(self.data.vertices[:2], known)
                    if method == "label_profiles"
                    else getattr(self, method)
                )
                shares = logistic_shares(learned, known, vertices, random)
            return found.setdefault(method, shares)

        return {method: run(method) for method in methods}

    def informed(
        self, methods: Sequence[str], known: Known, vertices: np.ndarray
    ) -> dict[str, Any]:
        """For each method, the vertices of which it can know anything."""
        data = self.data
        if data.kind != "hypergraph":
            filled = vertices < (len(data.points) if data.kind == "table" else np.inf)
            return dict.fromkeys(methods, filled)
        linked = np.isin(self._components[vertices], self._components[known.vertices])
        linked &= self._components[vertices] >= 0
        featured = (
            np.zeros(len(vertices), bool)
            if data.layers is None
            else data.layers.point_of[vertices] >= 0
        )
        by_source = dict.fromkeys(BY_FEATURES, featured) | dict.fromkeys(
            PAPER, np.ones_like(linked)
        )
        if data.layers is not None:
            near = np.isin(self._components[vertices], self._components[data.layers.point_of >= 0])
            either = linked | featured | (near & (self._components[vertices] >= 0))
            by_source |= dict.fromkeys((COMBINED, "smoothed"), either)
        return {method: by_source.get(method, linked) for method in methods}

    @once
    def _components(self) -> np.ndarray:
        return self.data.laplacian.components()

    @once
    def columns(self) -> Any:
        """The features of each vertex; zeros for one without."""
        if (layers := self.data.layers) is not None:
            return layers.copies @ layers.coordinates
        rows = self.data.coordinates[0]
        return (
            sparse.eye_array(rows.shape[0] + 1, rows.shape[0], dtype=np.float32, format="csr")
            @ rows
        )

    @once
    def memberships(self) -> sparse.csr_array:
        return membership_features(self.data.vertices.incidence)

    @once
    def features(self) -> Ridge:
        return Ridge.of(Likeness.of(self.data.layers), 0, 0)  # type: ignore[arg-type]

    @once
    def smoothed(self) -> Ridge:
        return Ridge.of(self.features.likeness, *WALK)

    def _votes(self, known: Known, vertices: np.ndarray, random: Any) -> np.ndarray:
        space = self.data.profiles(self.counting)
        class_at = np.empty(self.vertex_of.max() + 1, np.int64)
        class_at[self.vertex_of] = space.class_of
        training, training_of = np.unique(class_at[known.vertices], return_inverse=True)
        tally = Known(training_of, known.codes, known.n_labels).tally(len(training))
        queries, query_of = np.unique(class_at[vertices], return_inverse=True)
        rows, width = space.rows, len(space.features)
        return vote_shares(
            rows.take(queries), query_of, rows.take(training), tally, width, self.k, random
        )


def as_task(source: Any, labels: Any, k: int, counting: str, seed: int, features: Any) -> Task:
    """The task for any input that labels can be predicted on."""
    check_count("k", k, 1, MAX_K)
    check_choice("counting", counting, COUNTINGS)
    check_count("the seed", seed, 0)
    data = as_dataset(source, labels, features=features).suited
    if data.kind == "hypergraph" and not data.labels:
        data = as_dataset(data.source, default_labels(data.source), features=features)
    if not data.labels:
        raise InputError("no label is known: say which column holds them, or give them by node")
    return Task(data, k, data.source.counting if data.kind == "profiles" else counting, seed)
