"""A few described roles: groups of classes with similar profiles."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.distinct import row_hashes
from hedgerow.core.ids import id_index, with_names
from hedgerow.errors import InputError
from hedgerow.metric.features import Binned, SizeBins, amount_in_words, binned
from hedgerow.metric.hierarchy import splits
from hedgerow.metric.profile import Profiles

MOST_BY_DEFAULT = 8
LEAST_GAIN = 0.02
MAX_ROLES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Roles:
    """Each node's role. Roles are numbered from 0, busiest first.

    Attributes:
        profiles: The profiles that the roles were cut from.
        role_of: The role of each node.
        typical: Role by feature: the mean count over the role's nodes.
        shares: Role by feature: the mean part of a node's total.
        descriptions: A sentence for each role.
        examples: For each role, the node nearest its centre.
        explained: The part of the transformed profiles' variance that lies between roles.
        transform, size_bins: The options used.
    """

    profiles: Profiles
    role_of: np.ndarray
    typical: pd.DataFrame
    shares: pd.DataFrame
    descriptions: tuple[str, ...]
    examples: tuple[Hashable, ...]
    explained: float
    transform: str
    size_bins: SizeBins

    def __repr__(self) -> str:
        return f"<Roles: {len(self.role_of):,} nodes in {self.n_roles} roles>"

    @property
    def n_roles(self) -> int:
        """The number of roles."""
        return len(self.descriptions)

    def to_frame(self) -> pd.DataFrame:
        """One row a node: `node`, `class`, `role` and, if nodes have names, `name`."""
        space = self.profiles
        return with_names(space.to_frame().assign(role=self.role_of), space.nodes, space.names)

    def summary(self) -> pd.DataFrame:
        """One row a role: `nodes`, `classes`, `example`, `description`."""
        classes = self.to_frame().groupby("role")["class"]
        return pd.DataFrame({"nodes": classes.size(), "classes": classes.nunique()}).assign(
            example=id_index(self.examples), description=list(self.descriptions)
        )


def find_roles(space: Profiles, n_roles: int | None, transform: str, size_bins: SizeBins) -> Roles:
    """Cut a few roles from a hierarchy over the profiles."""
    if not space.n_classes:
        raise InputError("the hypergraph has no nodes")
    # Classes in an order set by their counts, so that not even the ids decide a tie.
    features = binned(space, size_bins)
    counts = features.counts
    words = counts.data.view(np.uint64) + counts.indices.astype(np.uint64)
    order = np.argsort(row_hashes(counts.indptr.astype(np.int64), words), kind="stable")
    features = Binned(counts[order], features.names)
    weights = space.class_sizes[order].astype(float)
    rows = features.transformed(transform, weights)
    role, explained = _cut(rows, weights, n_roles)

    volumes = _averaging(role, weights) @ np.log1p(features.totals)
    role = np.argsort(np.argsort(-volumes, kind="stable"))[role]
    averaging, shares = _averaging(role, weights), features.shares()
    overall = shares.T @ weights / weights.sum()
    mixes, centres = (averaging @ shares).toarray(), (averaging @ rows).toarray()
    totals, ids = features.totals, space.representatives
    usual = _quantiles(totals, weights)[1]
    descriptions, examples = [], []
    for at, centre in enumerate(centres):
        own = np.flatnonzero(role == at)
        gaps = rows[own].power(2).sum(axis=1) - 2 * (rows[own] @ centre)
        examples.append(ids[order[own[gaps.argmin()]]])
        amount = _amount(totals[own], weights[own], usual, space.counting)
        descriptions.append(amount + _mix(mixes[at], overall, features.names))

    def table(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, columns=features.names).rename_axis("role")

    return Roles(
        profiles=space,
        role_of=role[np.argsort(order)][space.class_of],
        typical=table((averaging @ features.counts).toarray()),
        shares=table(mixes),
        descriptions=tuple(descriptions),
        examples=tuple(examples),
        explained=explained,
        transform=transform,
        size_bins=size_bins,
    )


def _cut(
    rows: sparse.csr_array, weights: np.ndarray, count: int | None
) -> tuple[np.ndarray, float]:
    role, explained = np.zeros(len(weights), np.int64), 0.0
    numbers = range(1, count or MOST_BY_DEFAULT)
    for number, (moved, gain) in zip(numbers, splits(rows, weights), strict=False):
        if count is None and gain < LEAST_GAIN:
            break
        role[moved], explained = number, min(1.0, explained + gain)
    return role, explained


def _averaging(role: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    parts = weights / np.bincount(role, weights)[role]
    return sparse.csr_array((parts, (role, np.arange(len(role)))))


def _quantiles(totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.quantile(totals, [0.1, 0.5, 0.9], weights=weights, method="inverted_cdf")


def _amount(totals: np.ndarray, weights: np.ndarray, usual: float, counting: str) -> str:
    low, middle, high = _quantiles(totals, weights)
    if not totals.any():
        return "Isolated: in no hyperedge."
    ratio = (middle + 1) / (usual + 1)
    levels = (5, "Very busy"), (1.4, "Busy"), (0.7, "Ordinary"), (0.35, "Quiet"), (0, "Very quiet")
    level = next(word for least, word in levels if ratio > least)
    span = " to ".join(dict.fromkeys(map(amount_in_words, (low, high))))
    edges = "hyperedge" if span == "1" else "hyperedges"
    if counting == "incident":
        return f"{level}: typically in {span} {edges}."
    return f"{level}: typically {span} {edges} in the neighbourhood."


def _mix(mix: np.ndarray, overall: np.ndarray, names: list[str]) -> str:
    """The kinds of hyperedge that a role has more of than the other nodes have."""
    excess = mix - overall
    marked = [at for at in np.argsort(-excess, kind="stable")[:2] if excess[at] >= 0.03]
    if marked:
        parts = (f"{names[at]} ({mix[at]:.0%}, against {overall[at]:.0%} overall)" for at in marked)
        return f" Leans to {' and '.join(parts)}."
    if len(names) < 2 or not mix.any():
        return ""
    return f" The usual mix, led by {names[mix.argmax()]} ({mix.max():.0%})."
