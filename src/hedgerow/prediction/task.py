"""A prediction task: a hypergraph or a table, its known labels, and the methods that suit it.

Methods see vertices and label numbers only, in an order set by ids (hypergraphs) or by content
(tables). That is why no result depends on the order of the input or on the labels' names.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.construction.features.blocks import side_by_side
from hedgerow.construction.features.encoding import Encoder
from hedgerow.construction.features.sample import unscaled
from hedgerow.core.checks import check_choice, check_count
from hedgerow.core.ids import id_order
from hedgerow.core.once import once
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError, LimitError
from hedgerow.inputs import as_dataset, default_labels
from hedgerow.metric.counting import COUNTINGS
from hedgerow.model.forest import Forest, linear_columns, tree_columns
from hedgerow.parallel import map_blocks
from hedgerow.prediction.company import company_features, membership_features
from hedgerow.prediction.knn import MAX_K, vote_shares
from hedgerow.prediction.known import Known
from hedgerow.prediction.propagation import propagate
from hedgerow.prediction.regression import regression_shares
from hedgerow.prediction.ridge import Likeness, Ridge
from hedgerow.prediction.targets import read_targets
from hedgerow.prediction.trees import TRIAL_TREES, grow_forest

POOLS = ("blend", "combined")  # Each weighs the other candidates.
PAPER = ("knn_all", "knn_one")
BY_HYPEREDGES = ("propagation", "label_profiles", "memberships", "knn_all")
BY_FEATURES = ("features", "columns")
# By kind of input, the methods that "auto" chooses among, the one to prefer first.
TRIED = {
    "table": ("blend", "propagation", "columns", "trees"),
    "hypergraph": BY_HYPEREDGES,
    "hypergraph with features": ("combined", "smoothed", *BY_FEATURES, *BY_HYPEREDGES),
    "congruence hypergraph": ("knn_all",),
    "set of profiles": ("knn_all",),
}
UNFITTED = ("propagation", *PAPER)
MAX_FITTED_LABELS = 100
MAX_CELLS = 200_000_000
MAX_SLOPES = 5_000_000
LARGE = 20  # A hyperedge this large has enough labelled members for slopes of its own.
WALK = 0.5, 0.15  # For "smoothed": the chances of a step to company, and to a neighbour.


class Task:
    """A Dataset with its labels numbered.

    Attributes:
        vertex_of: The vertex of each node. Blank rows share a last one, in no hyperedge.
        known, names, scale, group: As in `Targets`.
        unknown: The positions of the nodes without a label.
        candidates: The methods of `TRIED` that suit these labels and hyperedges.
    """

    def __init__(
        self, data: Dataset, k: int, counting: str, seed: int, amounts: bool | None
    ) -> None:
        self.data, self.k, self.counting, self.seed = data, k, counting, seed
        kinds = {"rules": "congruence hypergraph", "profiles": "set of profiles"}
        self.kind = kinds.get(data.kind, data.kind) + " with features" * bool(data.features)
        count = len(data.nodes)
        if data.kind == "table":
            self.vertex_of = np.where(data.points.of_row < 0, len(data.points), data.points.of_row)
        else:
            self.vertex_of = np.argsort(id_order(data.nodes))
        self.unknown = np.delete(np.arange(count), list(data.labels))
        self.known, self.names, self.scale, self.group = read_targets(data, self.vertex_of, amounts)
        if count * len(self.names) > MAX_CELLS:
            raise LimitError(
                f"{len(self.names):,} distinct labels are too many for {count:,} nodes: their "
                f"product may be at most {MAX_CELLS:,}"
            )
        self.candidates = tuple(filter(self._suits, TRIED[self.kind]))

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
        if method == "knn_one" and self.scale:
            raise InputError("knn_one takes kinds of label, and these are amounts; use knn_all")
        if method == "label_profiles" and self.known.owners is not None:
            raise InputError("label_profiles takes one label a node; use propagation")

    def parts(self, method: str) -> Sequence[str]:
        """The methods that a pool weighs, or else the method itself."""
        others = [name for name in self.candidates if name not in (*POOLS, *PAPER)]
        return others if method in POOLS else [method]

    def prepare(self, methods: Sequence[str]) -> None:
        """Derive what the methods need, with every thread, before the folds each take one."""
        if not set(methods).isdisjoint(PAPER):
            self.data.profiles(self.counting)
        if "propagation" in methods:
            _ = self.data.laplacian.transposed
        for name in set(methods) & {"columns", "trees", "memberships", "features", "smoothed"}:
            getattr(self, name)

    def shares(
        self, method: str, known: Known, vertices: np.ndarray, trial: bool = False
    ) -> np.ndarray:
        """A method's label shares at `vertices`, given only `known`. A `trial` may be rougher."""
        random = np.random.default_rng(self.seed)
        if method == "propagation":
            return propagate(self.data.laplacian, known, vertices)
        if method in PAPER:
            return self._votes(known, vertices, None if method == "knn_all" else random)
        if method in ("features", "smoothed"):
            return getattr(self, method).shares(known, vertices)
        if method == "trees":
            if trial:
                forest = grow_forest(self.trees, known, self.seed, TRIAL_TREES)
            elif known is self.known:
                forest = self.forest
            else:
                forest = grow_forest(self.trees, known, self.seed)
            blocks = [(self.trees[x], known.n_labels) for x in _blocks(vertices)]
            return np.vstack(list(map_blocks(forest, blocks)))
        if method == "label_profiles":
            learned = company_features(self.data.vertices[:2], known)
            return regression_shares(learned, known, vertices, random)
        return regression_shares(getattr(self, method), known, vertices, random)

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
        by_source = dict.fromkeys(PAPER, np.ones_like(linked))
        if data.layers is not None:
            featured = data.layers.point_of[vertices] >= 0
            near = np.isin(self._components[vertices], self._components[data.layers.point_of >= 0])
            either = linked | featured | (near & (self._components[vertices] >= 0))
            by_source |= dict.fromkeys(BY_FEATURES, featured)
            by_source |= dict.fromkeys(("combined", "smoothed"), either)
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
        if self.scale and not self.data.points.are_axes:
            rows = side_by_side([rows, encoded(self.data, linear_columns)[:-1]])
        count = rows.shape[0]
        return sparse.eye_array(count + 1, count, dtype=np.float32, format="csr") @ rows

    @once
    def trees(self) -> np.ndarray:
        return encoded(self.data, tree_columns)

    @once
    def forest(self) -> Forest:
        return grow_forest(self.trees, self.known, self.seed)

    @once
    def memberships(self) -> sparse.csr_array:
        return membership_features(self.data.vertices.incidence)

    @once
    def features(self) -> Ridge:
        assert self.data.layers is not None
        return Ridge.of(Likeness.of(self.data.layers))

    @once
    def smoothed(self) -> Ridge:
        assert self.data.layers is not None
        return Ridge.of(self.features.likeness, self.data.layers.smoothing(*WALK))

    def _votes(self, known: Known, vertices: np.ndarray, random: Any) -> np.ndarray:
        space = self.data.profiles(self.counting)
        class_at = np.empty(self.vertex_of.max() + 1, np.int64)
        class_at[self.vertex_of] = space.class_of
        training, training_of = np.unique(class_at[known.vertices], return_inverse=True)
        tally = replace(known, vertices=training_of).tally(len(training))
        queries, query_of = np.unique(class_at[vertices], return_inverse=True)
        rows, width = space.rows, len(space.features)
        return vote_shares(
            rows.take(queries), query_of, rows.take(training), tally, width, self.k, random
        )


def encoded(data: Dataset, encode: Callable[[Encoder, np.ndarray], np.ndarray]) -> np.ndarray:
    """Each point of a table in some encoding, and a last row of zeros for the blank rows."""
    parts = [
        encode(data.encoder, unscaled(data.compared, data.points, block))
        for block in _blocks(np.arange(len(data.points)))
    ]
    return np.vstack([*parts, np.zeros_like(parts[0][:1])])


def _blocks(vertices: np.ndarray) -> list[np.ndarray]:
    return np.array_split(vertices, 1 + len(vertices) // 2**14)


def as_task(
    source: Any,
    labels: Any,
    k: int,
    counting: str,
    seed: int,
    features: Any,
    amounts: bool | None = None,
) -> Task:
    """The task for any input that labels can be predicted on."""
    check_count("k", k, 1, MAX_K)
    check_choice("counting", counting, COUNTINGS)
    check_count("the seed", seed, 0)
    data = as_dataset(source, labels, features=features).suited
    if data.kind == "hypergraph" and not data.labels:
        data = as_dataset(data.source, default_labels(data.source), features=features)
    if not data.labels:
        raise InputError("no label is known: say which column holds them, or give them by node")
    if amounts is None and (tabular := data if data.kind == "table" else data.features):
        amounts = tabular.table.numeric_labels
    counting = data.source.counting if data.kind == "profiles" else counting
    return Task(data, k, counting, seed, amounts)
