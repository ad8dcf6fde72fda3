"""A prediction task: a hypergraph or a table, its known labels, and the methods that suit it.

Methods see sites and label numbers only, in an order set by ids (hypergraphs) or by content
(tables). That is why no result depends on the order of the input or on the labels' names.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hedgerow.construction.sample import unscaled
from hedgerow.core.checks import check_choice, check_count
from hedgerow.core.ids import id_order
from hedgerow.core.once import once
from hedgerow.dataset import Dataset, as_dataset
from hedgerow.errors import InputError, LimitError
from hedgerow.metric.counting import COUNTINGS
from hedgerow.model.anchors import Anchors
from hedgerow.model.labels import LabelModel
from hedgerow.parallel import serial_libraries
from hedgerow.prediction.company import company_features
from hedgerow.prediction.knn import MAX_K, vote_shares
from hedgerow.prediction.known import Known, number_labels
from hedgerow.prediction.logistic import logistic_shares, logistic_slopes
from hedgerow.prediction.propagation import propagate

PAPER = ("knn_all", "knn_one")
FITTED = ("label_profiles", "columns", "blend")
MAX_FITTED_LABELS = 100
MAX_CELLS = 200_000_000
SPARSE_SPREAD = 0.25


# By kind of input, the methods that "auto" chooses among, the one to prefer first.
TRIED = {
    "table": ("blend", "propagation", "columns"),
    "hypergraph": ("propagation", "label_profiles", "knn_all"),
    "rules": ("knn_all",),
    "profiles": ("knn_all",),
}
_KINDS = {"rules": "a congruence hypergraph", "profiles": "profiles"}


class Task:
    """A Dataset with its labels numbered.

    Attributes:
        site_of: The site of each node. Blank rows share a last one, in no hyperedge.
        known, names: The known labels, and the label behind each number.
        unknown: The positions of the nodes without a label.
        candidates: The methods of `TRIED` that can take so many labels.
    """

    def __init__(self, data: Dataset, k: int, counting: str, seed: int) -> None:
        self.data, self.k, self.counting, self.seed = data, k, counting, seed
        if data.kind == "table":
            self.site_of = np.where(data.points.of_row < 0, len(data.points), data.points.of_row)
        else:
            self.site_of = np.argsort(id_order(data.nodes))
        given, count = list(data.labels), len(data.nodes)
        self.known, self.names = number_labels(self.site_of[given], list(data.labels.values()))
        self.unknown = np.delete(np.arange(count), given)
        if count * len(self.names) > MAX_CELLS:
            raise LimitError(
                f"{len(self.names):,} distinct labels are too many for {count:,} nodes: their "
                f"product may be at most {MAX_CELLS:,}. Labels are categories, not measurements"
            )
        few = len(self.names) <= MAX_FITTED_LABELS
        self.candidates = tuple(name for name in TRIED[data.kind] if few or name not in FITTED)

    def check(self, method: str) -> None:
        """Refuse a method that does not suit the input."""
        allowed = dict.fromkeys(("auto", *TRIED[self.data.kind], *PAPER))
        check_choice(
            f"for {_KINDS.get(self.data.kind, 'a ' + self.data.kind)}, method", method, allowed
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
                    found[method] = propagate(self.data.laplacian, known, sites)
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
        if self.data.kind == "table":
            return self._coordinates[0]
        return company_features(self.data.sites[:2], known)

    def _votes(self, known: Known, sites: np.ndarray, random: Any) -> np.ndarray:
        space = self.data.profiles(self.counting)
        class_at = np.empty(self.site_of.max() + 1, np.int64)
        class_at[self.site_of] = space.class_of
        training, training_of = np.unique(class_at[known.sites], return_inverse=True)
        tally = Known(training_of, known.codes, known.n_labels).tally(len(training))
        queries, query_of = np.unique(class_at[sites], return_inverse=True)
        rows, width = space.rows, len(space.features)
        return vote_shares(
            rows.take(queries), query_of, rows.take(training), tally, width, self.k, random
        )

    @once
    def _coordinates(self) -> tuple[np.ndarray, float]:
        data = self.data
        if data.reduced is not None:
            weighted = data.reduced.weighted[data.points.first_row]
            weighted.resize(len(data.points) + 1, weighted.shape[1])
            return weighted / SPARSE_SPREAD, SPARSE_SPREAD
        encoder = data.encoder
        rows = np.zeros((len(data.points) + 1, len(encoder.mean)), np.float32)
        for part in np.array_split(np.arange(len(data.points)), 1 + rows.size // 2**22):
            rows[part] = encoder.bounded(encoder.tamed(unscaled(data.table, data.points, part)))
        rows = np.nan_to_num(rows, copy=False)
        # One scale for all columns, so that a rare category is not blown up.
        spread = float(np.sqrt(np.square(rows[data.sample.chosen], dtype=float).mean())) or 1
        rows /= spread
        return rows, spread

    def model(self, method: str) -> LabelModel:
        """What gives new rows of a table the labels that this method would."""
        data, sample = self.data, self.data.sample
        linear = {"columns": 1.0, "blend": 0.5}.get(method, 0.0)
        spreading = "propagation" if linear else method
        shares = self.shares([spreading], self.known, sample.chosen)[spreading]
        slopes = np.zeros((1, len(self.names)))
        if linear:
            slopes = logistic_slopes(
                self._coordinates[0], self.known, np.random.default_rng(self.seed)
            )
            slopes[:-1] /= self._coordinates[1]
        with serial_libraries():
            anchors = Anchors.fit(sample.raw, data.points.counts[sample.chosen], data.encoder)
        columns = tuple(data.points.columns.tolist())
        schema = data.compared.schema.only(columns)
        return LabelModel(
            schema,
            columns,
            anchors,
            {},
            tuple(self.names),
            shares,
            slopes,
            linear,
            reduction=data.reduction,
        )


def as_task(source: Any, labels: Any, k: int, counting: str, seed: int) -> Task:
    """The task for any input that labels can be predicted on."""
    check_count("k", k, 1, MAX_K)
    check_choice("counting", counting, COUNTINGS)
    check_count("the seed", seed, 0)
    data = as_dataset(source, labels).suited
    if data.kind == "hypergraph" and not data.labels:
        data = as_dataset(data.source, "label")
    if not data.labels:
        raise InputError("no label is known: say which column holds them, or give them by node")
    return Task(data, k, data.source.counting if data.kind == "profiles" else counting, seed)
