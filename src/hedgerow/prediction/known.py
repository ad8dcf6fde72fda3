"""The known labels, numbered so that their names and the input's order decide nothing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hedgerow.errors import InputError

Edges = tuple[sparse.csr_array, np.ndarray]  # The 0/1 matrix (hyperedges, sites), and the weights.


@dataclass(frozen=True, eq=False)
class Known:
    """Labelled nodes as sites and label numbers.

    A site is a node's place in an order that does not depend on the input's. Identical rows of a
    table share one site.
    """

    sites: np.ndarray
    codes: np.ndarray
    n_labels: int

    def __len__(self) -> int:
        return len(self.sites)

    def __getitem__(self, chosen: np.ndarray) -> "Known":
        return Known(self.sites[chosen], self.codes[chosen], self.n_labels)

    @property
    def prior(self) -> np.ndarray:
        """The share of each label."""
        return np.bincount(self.codes, minlength=self.n_labels) / len(self)

    def tally(self, n_sites: int) -> sparse.csr_array:
        """How many nodes of each site have each label."""
        cells = self.sites, self.codes
        return sparse.csr_array((np.ones(len(self)), cells), shape=(n_sites, self.n_labels))


def number_labels(sites: np.ndarray, labels: Sequence[Hashable]) -> tuple[Known, list[Hashable]]:
    """The labelled sites, sorted, and the label behind each number.

    The lower number wins a tie: the commoner label, then the one on the earlier sites. Between
    the labels -1 and 1 it is always 1, as in the paper.
    """
    sites_of: dict[Hashable, list[int]] = {}
    try:
        for at in np.argsort(sites, kind="stable").tolist():
            sites_of.setdefault(labels[at], []).append(int(sites[at]))
    except TypeError:
        raise InputError(f"a label must be a single value, not {labels[at]!r}") from None
    names = sorted(sites_of, key=lambda name: (-len(sites_of[name]), sites_of[name]))
    if set(names) in ({-1, 1}, {"-1", "1"}):
        names.sort(key=lambda name: name not in (1, "1"))
    ordered = np.concatenate([sites_of[name] for name in names])
    codes = np.repeat(np.arange(len(names)), [len(sites_of[name]) for name in names])
    return Known(ordered, codes, len(names))[np.lexsort((codes, ordered))], names
