"""The known labels, numbered so that their names and the input's order decide nothing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.columns.label_sets import members
from hedgerow.core.ids import sort_key

Edges = tuple[
    sparse.csr_array, np.ndarray
]  # The 0/1 matrix (hyperedges, vertices), and the weights.


@dataclass(frozen=True, eq=False)
class Known:
    """An entry for each label of each labelled node: its vertex, and the label's number.

    A vertex is a node's place in an order that does not depend on the input's. Identical rows of a
    table share one vertex. `owners` tells the nodes apart if some have several labels.
    """

    vertices: np.ndarray
    codes: np.ndarray
    n_labels: int
    owners: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.vertices)

    def __getitem__(self, chosen: np.ndarray) -> "Known":
        owners = None if self.owners is None else self.owners[chosen]
        return Known(self.vertices[chosen], self.codes[chosen], self.n_labels, owners)

    @property
    def prior(self) -> np.ndarray:
        """The share of each label."""
        return np.bincount(self.codes, minlength=self.n_labels) / len(self)

    def nodes(self) -> tuple[np.ndarray, np.ndarray]:
        """The first entry of each node, and the node of each entry."""
        if self.owners is None:
            return np.arange(len(self)), np.arange(len(self))
        return np.unique(self.owners, return_index=True, return_inverse=True)[1:]

    def hits(self, guesses: np.ndarray) -> np.ndarray:
        """For each node, whether a guess is among its labels."""
        node_of = self.nodes()[1]
        return np.bincount(node_of, guesses[node_of] == self.codes, len(guesses)) > 0

    def tally(self, n_vertices: int) -> sparse.csr_array:
        """How many nodes of each vertex have each label."""
        cells = self.vertices, self.codes
        return sparse.csr_array((np.ones(len(self)), cells), shape=(n_vertices, self.n_labels))


def number_labels(
    vertices: np.ndarray, labels: Sequence[Hashable], ranks: np.ndarray | None = None
) -> tuple[Known, list[Hashable]]:
    """The labelled vertices, sorted, and the label behind each number.

    The lower number wins a tie: the commoner label, then that on the earlier vertices, then on the
    nodes of lower `ranks`, and only then the one whose name comes first. Between the labels -1 and
    1 it is always 1, as in the paper.
    """
    nodes_of: dict[Hashable, list[int]] = {}
    for at in np.argsort(vertices, kind="stable").tolist():
        for label in members(labels[at]):
            nodes_of.setdefault(label, []).append(at)

    def precedence(name: Hashable) -> tuple[object, ...]:
        own = nodes_of[name]
        return -len(own), vertices[own].tolist(), ranks is None or ranks[own].min(), sort_key(name)

    names = sorted(nodes_of, key=precedence)
    if set(names) in ({-1, 1}, {"-1", "1"}):
        names.sort(key=lambda name: name not in (1, "1"))
    nodes = np.concatenate([nodes_of[name] for name in names])
    codes = np.repeat(np.arange(len(names)), [len(nodes_of[name]) for name in names])
    owners = None
    if len(nodes) > len(labels):
        number = {name: at for at, name in enumerate(names)}
        keys = [
            (vertex, sorted(number[name] for name in members(x)))
            for vertex, x in zip(vertices.tolist(), labels, strict=True)
        ]
        owners = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[nodes]
    known = Known(vertices[nodes], codes, len(names), owners)
    return known[np.lexsort((codes, known.vertices if owners is None else owners))], names
