"""The profiles of a hypergraph's nodes, and the exact metric on them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import id_index, id_order, position_of
from hedgerow.core.json_values import jsonable
from hedgerow.core.once import once
from hedgerow.errors import InputError, LimitError
from hedgerow.metric.distances import distance_matrix
from hedgerow.metric.rows import Rows, offsets_of

Feature = tuple[int, Hashable]

MAX_MATRIX_CELLS = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Profiles:
    """Counts of hyperedges by size and property, stored once for each class of equal nodes.

    Made by `profiles`. Classes are numbered from 0 in the order of their smallest ids.

    Attributes:
        nodes: The node ids, in the hypergraph's order.
        counting: "contained" or "incident"; or "company", from `roles`.
        features: The (size, property) of each column, sorted.
        rows: The counts, one sparse row a class.
        class_of: The class of each node.
        order: The positions of the nodes, sorted by id.
        names: The names of the nodes that have one.
        source: The hypergraph, if it is a listed one and these are all its nodes.
        weighted: Whether weights count as repeats, and heads apart from tails, as in `roles`.
    """

    nodes: Sequence[Hashable]
    counting: str
    features: tuple[Feature, ...]
    rows: Rows
    class_of: np.ndarray
    order: np.ndarray
    names: Mapping[Hashable, Any]
    source: Hypergraph | None = None
    weighted: bool = False

    @classmethod
    def from_rows(
        cls,
        nodes: Sequence[Hashable],
        counting: str,
        features: Iterable[Feature],
        rows: Rows,
        row_of: np.ndarray,
        order: np.ndarray | None = None,
        names: Mapping[Hashable, Any] | None = None,
    ) -> "Profiles":
        """Number the classes, given distinct rows and the row of each node."""
        order = id_order(nodes) if order is None else order
        used = pd.unique(row_of[order])
        number = np.zeros(len(rows.offsets) - 1, np.int64)
        number[used] = np.arange(len(used))
        rows, class_of = rows.take(used), number[row_of]
        # No distance, nor any step toward one, passes twice the largest total.
        if rows.values.dtype == object and rows.totals().max(initial=0) < 2**61:
            rows = rows._replace(values=rows.values.astype(np.int64))
        class_of.flags.writeable = False
        return cls(nodes, counting, tuple(features), rows, class_of, order, names or {})

    def __repr__(self) -> str:
        return (
            f"<Profiles ({self.counting}): {len(self.nodes):,} nodes, {self.n_classes:,} classes>"
        )

    @property
    def n_classes(self) -> int:
        """The number of distinct profiles."""
        return len(self.rows.offsets) - 1

    @property
    def class_sizes(self) -> np.ndarray:
        """The number of nodes in each class."""
        return np.bincount(self.class_of, minlength=self.n_classes)

    @property
    def representatives(self) -> list[Hashable]:
        """The smallest id in each class."""
        offsets, positions = self._by_class
        return self._ids(positions[offsets[:-1]])

    @once
    def positions(self) -> Mapping[Hashable, int]:
        """The position of each id in `nodes`."""
        return {node: at for at, node in enumerate(self.nodes)}

    def position(self, node: Hashable) -> int:
        """The position of a node, by its id or its name."""
        return position_of(node, self.positions, self.names)

    def counts(self, node: Hashable) -> dict[Feature, int]:
        """The profile of a `node`, `{(size, property): count}`, with zeros left out."""
        return self.class_counts(self.class_of[self.position(node)])

    def class_counts(self, index: int) -> dict[Feature, int]:
        """The profile of a class."""
        _, columns, values = self._chosen([index])
        return {self.features[at]: n for at, n in zip(columns, values.tolist(), strict=True)}

    def distance(self, a: Hashable, b: Hashable) -> int:
        """The exact L1 distance between the profiles of the nodes `a` and `b`."""
        one, other = self.counts(a), self.counts(b)
        return sum(abs(one.get(key, 0) - other.get(key, 0)) for key in one | other)

    def classes(self) -> list[list[Hashable]]:
        """The ids in each class, sorted."""
        return [self.members(index) for index in range(self.n_classes)]

    def members(self, index: int) -> list[Hashable]:
        """The ids in one class, sorted."""
        offsets, positions = self._by_class
        return self._ids(positions[offsets[index] : offsets[index + 1]])

    def z_set(self, node: Hashable) -> list[Hashable]:
        """The other nodes at distance 0 from a node: the paper's Z."""
        own = self.position(node)
        return [at for at in self.members(self.class_of[own]) if at != self.nodes[own]]

    def class_distances(
        self, classes: "ArrayLike | None" = None, others: "ArrayLike | None" = None
    ) -> np.ndarray:
        """Exact distances from `classes` (by default all) to `others` (by default the same).

        The matrix is int64 where that is safe, and holds Python integers otherwise.
        """
        left = self._chosen(classes)
        right = left if others is None else self._chosen(others)
        _check_cells(len(left.offsets) - 1, len(right.offsets) - 1)
        return distance_matrix(left, right, len(self.features))

    def distance_matrix(self, nodes: Iterable[Hashable] | None = None) -> np.ndarray:
        """Exact distances between the given nodes, by default all."""
        chosen = self.class_of if nodes is None else self.class_of[[*map(self.position, nodes)]]
        _check_cells(len(chosen), len(chosen))
        classes, inverse = np.unique(chosen, return_inverse=True)
        return self.class_distances(classes)[np.ix_(inverse, inverse)]

    def restrict(self, nodes: Iterable[Hashable]) -> "Profiles":
        """The subspace of some nodes: their profiles stay as they are."""
        kept = list(dict.fromkeys(map(self.position, nodes)))
        ids = tuple(self.nodes[at] for at in kept)
        names = {node: self.names[node] for node in ids if node in self.names}
        return self.from_rows(
            ids, self.counting, self.features, self.rows, self.class_of[kept], None, names
        )

    def to_matrix(self) -> sparse.csr_array | np.ndarray:
        """The counts, nodes by `features`: sparse int64, or dense Python integers past that."""
        rows, shape = self.rows.take(self.class_of), (len(self.nodes), len(self.features))
        if rows.values.dtype == object:
            return rows.dense(shape[1])
        return sparse.csr_array((rows.values, rows.columns, rows.offsets), shape)

    def to_frame(self) -> pd.DataFrame:
        """Indexed by node: `class`."""
        return pd.DataFrame({"class": self.class_of}, id_index(self.nodes, "node"))

    def class_frame(self) -> pd.DataFrame:
        """One row a class: `representative`, `size` and `total`, the sum of its counts."""
        totals = self.rows.totals()
        columns = {
            "representative": id_index(self.representatives),
            "size": self.class_sizes,
            "total": pd.Series(totals, dtype=totals.dtype),
        }
        return pd.DataFrame(columns).rename_axis("class")

    def to_dict(self, distances: bool = False) -> dict[str, Any]:
        """The classes, and perhaps their `distances`, for JSON. Integers past 2^53 are strings."""
        classes = [
            {
                "nodes": [jsonable(node) for node in self.members(index)],
                "counts": [
                    {"size": size, "property": jsonable(value), "count": jsonable(count)}
                    for (size, value), count in self.class_counts(index).items()
                ],
            }
            for index in range(self.n_classes)
        ]
        result = {"counting": self.counting, "classes": classes}
        if distances:
            result["distances"] = [[*map(jsonable, row)] for row in self.class_distances()]
        return result

    @once
    def _by_class(self) -> tuple[np.ndarray, np.ndarray]:
        grouped = np.argsort(self.class_of[self.order], kind="stable")
        return offsets_of(self.class_sizes), self.order[grouped]

    def _ids(self, positions: np.ndarray) -> list[Hashable]:
        return [self.nodes[at] for at in positions.tolist()]

    def _chosen(self, classes: Any) -> Rows:
        if classes is None:
            return self.rows
        indices = np.asarray(classes, np.int64)
        for index in indices[(indices < 0) | (indices >= self.n_classes)][:1]:
            raise InputError(f"there is no class {index}: there are {self.n_classes}, from 0")
        return self.rows.take(indices)


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_MATRIX_CELLS:
        raise LimitError(
            f"a {rows:,} x {columns:,} distance matrix is past the limit of "
            f"{MAX_MATRIX_CELLS:,} cells; choose some of the classes or nodes"
        )
