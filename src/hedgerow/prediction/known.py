"""The known labels, numbered so that their names and the input's order decide nothing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from hedgerow.columns.label_sets import members
from hedgerow.core.ids import sort_key
from hedgerow.model.answers import Scale, winners

Edges = tuple[sparse.csr_array, np.ndarray]  # The 0/1 matrix (hyperedges, vertices); the weights.


@dataclass(frozen=True, eq=False)
class Known:
    """An entry for each label of each labelled node: its vertex, and the label's number.

    A vertex is a node's place in an order that does not depend on the input's. Identical rows of a
    table share one vertex.

    Attributes:
        owners: Tells the nodes apart, if some have several labels.
        amounts: If the labels are amounts, each one's place from the least, 0, to the greatest, 1.
            It counts as so much of label 1, and the rest of label 0.
        groups: Entries with the same number are hidden together. By default, those of a vertex.
    """

    vertices: np.ndarray
    codes: np.ndarray
    n_labels: int
    owners: np.ndarray | None = None
    amounts: np.ndarray | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.vertices)

    def __getitem__(self, chosen: np.ndarray) -> "Known":
        arrays = {name: x for name, x in vars(self).items() if isinstance(x, np.ndarray)}
        parts: dict[str, Any] = {name: x[chosen] for name, x in arrays.items()}
        return replace(self, **parts)

    def sample(self, most: int, random: np.random.Generator) -> "Known":
        if len(self) <= most:
            return self
        return self[np.sort(random.choice(len(self), most, replace=False))]

    @property
    def group_of(self) -> np.ndarray:
        return self.vertices if self.groups is None else self.groups

    @property
    def prior(self) -> np.ndarray:
        """The share of each label."""
        if self.amounts is not None:
            return np.array([1 - self.amounts.mean(), self.amounts.mean()])
        return np.bincount(self.codes, minlength=self.n_labels) / max(len(self), 1)

    def guess(self, scale: Scale | None) -> np.ndarray:
        """The baseline's shares. On a log scale the prior is not the mean amount, but this is."""
        if self.amounts is None or not (scale and scale.logarithmic):
            return self.prior
        place = scale.places(scale.amounts(self.amounts).mean())
        return np.array([1 - place, place])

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
        if self.amounts is None:
            votes, cells = np.ones(len(self)), (self.vertices, self.codes)
        else:
            votes = np.concatenate([1 - self.amounts, self.amounts])
            cells = np.tile(self.vertices, 2), np.repeat([0, 1], len(self))
        return sparse.csr_array((votes, cells), shape=(n_vertices, self.n_labels))

    def targets(self) -> sparse.csr_array:
        """The label shares of each entry."""
        return replace(self, vertices=np.arange(len(self))).tally(len(self))

    def score(self, shares: np.ndarray, scale: Scale | None) -> tuple[float, float]:
        """The accuracy or the R² of a row of shares for each node, and its standard error."""
        if self.amounts is None:
            right = self.hits(winners(shares))
            return float(right.mean()), self[self.nodes()[0]].standard_error(right)
        truth, answers = self.amounts, shares[:, 1]
        if scale and scale.logarithmic:  # R² is of the amounts, not of their logarithms.
            truth, answers = (scale.amounts(x) / scale.greatest for x in (truth, answers))
        errors, spreads = ((truth - x) ** 2 for x in (answers, truth.mean()))
        variance = spreads.mean() or np.nan
        left = errors.mean() / variance
        return float(1 - left), self.standard_error((errors - left * spreads) / variance)

    def standard_error(self, values: np.ndarray) -> float:
        """Of the mean of a value for each entry, where only the groups are independent."""
        sums = np.bincount(self.group_of, values - values.mean())
        groups = len(np.unique(self.group_of))
        return float(np.sqrt(np.square(sums).sum() * groups / max(groups - 1, 1)) / len(values))

    def worth(self) -> np.ndarray:
        """How much of an independent observation each entry is: one over Kish's design effect."""
        if not len(self):
            return np.zeros(0)
        sizes = np.bincount(self.group_of)[self.group_of]
        if self.owners is not None:
            return 1 / sizes
        return 1 / (1 + (sizes - 1) * group_correlation(self.targets(), self.prior, self.group_of))


def group_products(
    rows: sparse.csr_array, centre: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each group: the sum over its pairs of rows of their products about `centre`; its size."""
    group_of = np.unique(groups, return_inverse=True)[1]
    sizes, count = np.bincount(group_of), len(groups)
    sums = sparse.csr_array((np.ones(count), (group_of, np.arange(count))), (len(sizes), count))
    totals = sums @ rows
    products = (totals * totals).sum(axis=1) - sums @ (rows * rows).sum(axis=1)
    return products + (sizes - 1) * (sizes * (centre @ centre) - 2 * (totals @ centre)), sizes


def group_correlation(rows: sparse.csr_array, centre: np.ndarray, groups: np.ndarray) -> float:
    """The intraclass correlation of the rows, from 0 to 1. With few pairs it is taken as high."""
    products, sizes = group_products(rows, centre, groups)
    squares = (rows * rows).sum() - 2 * (rows @ centre).sum() + len(groups) * (centre @ centre)
    variance = max(squares / max(len(groups), 1), 1e-30)
    return float(np.clip((products.sum() / variance + 2) / (sizes @ (sizes - 1) + 3), 0, 1))


def number_labels(
    vertices: np.ndarray, labels: Sequence[Hashable], ranks: np.ndarray | None = None
) -> tuple[Known, list[Hashable], np.ndarray]:
    """The labelled vertices, the label behind each number, and the place in `labels` of each entry.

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
    return Known(vertices[nodes], codes, len(names), owners), names, nodes
