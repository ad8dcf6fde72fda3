"""What a clustering gives back."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.trust import Trust
from hedgerow.core.ids import with_names
from hedgerow.errors import InputError


@dataclass(frozen=True, eq=False)
class Clustering:
    """Clusters of rows or nodes, numbered from 0 by falling size.

    Attributes:
        nodes: The ids, in input order.
        labels: The cluster of each; -1 for a node in none.
        confidence: From 0 to 1, the share of each node's neighbourhood that is in its cluster.
        method: The method that gave the clusters: "fused", "spectral" or "modularity".
        parameters: The settings and the seed.
        notes: Sentences on what was chosen, sampled or left out.
    """

    nodes: Sequence[Hashable] = field(repr=False)
    labels: np.ndarray = field(repr=False)
    confidence: np.ndarray = field(repr=False)
    method: str
    parameters: Mapping[str, Any]
    notes: tuple[str, ...]
    _assess: Callable[[], Trust] = field(repr=False)
    _place: Callable[[Any], np.ndarray] | None = field(default=None, repr=False)
    names: Mapping[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each cluster."""
        return np.bincount(self.labels[self.labels >= 0])

    @cached_property
    def trust(self) -> Trust:
        """Stability, and whether there is structure at all. Measured on first use, by reruns."""
        return self._assess()

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row of a table; -1 for a row with every cell missing."""
        if self._place is None:
            raise InputError("only clusters of a table can take new rows")
        return self._place(X)

    def to_frame(self) -> pd.DataFrame:
        """`cluster` and `confidence`, indexed by node."""
        index = pd.Index(self.nodes, name="node", tupleize_cols=False)
        frame = pd.DataFrame({"cluster": self.labels, "confidence": self.confidence}, index)
        return with_names(frame, self.nodes, self.names)


def numbering(labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A new number for each label, by falling size and then first appearance; -1 stays -1."""
    found, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    order = found[np.lexsort((first, -np.bincount(inverse, counts), found < 0))]
    numbers = np.full(labels.max(initial=-1) + 2, -1)
    numbers[order[order >= 0]] = np.arange(np.count_nonzero(order >= 0))
    return numbers
