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
MARKED = 0.05  # An excess in the share of one kind of hyperedge that is worth a word.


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
        """Indexed by node: `class`, `role` and, if nodes have names, `name`."""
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
    order = np.argsort(row_hashes(counts.indptr, words), kind="stable")
    features = Binned(counts[order], features.names)
    weights = space.class_sizes[order].astype(float)
    rows = features.transformed(transform, weights)
    role, explained = _cut(rows, weights, n_roles)

    volumes = _averaging(role, weights) @ np.log1p(features.totals)
    role = np.argsort(np.argsort(-volumes, kind="stable"))[role]
    averaging, shares = _averaging(role, weights), features.shares()
    mixes, centres = (averaging @ shares).toarray(), (averaging @ rows).toarray()
    role_of, ids = role[np.argsort(order)][space.class_of], space.representatives
    amounts, whose = features.totals[np.argsort(order)][space.class_of], space.counting
    if space.source is not None:  # How busy a node is, and not how busy its neighbours are.
        amounts, whose = np.bincount(space.source.members, minlength=len(role_of)), "incident"
    overall, sizes, leanings, examples = _medians(shares, weights), [], [], []
    for at, centre in enumerate(centres):
        own = np.flatnonzero(role == at)
        gaps = rows[own].power(2).sum(axis=1) - 2 * (rows[own] @ centre)
        examples.append(ids[order[own[gaps.argmin()]]])
        sizes.append(_amount(amounts[role_of == at], amounts, whose))
        usual = _medians(shares[own], weights[own])
        leanings.append(_mix(usual, overall, features.names, space.counting))

    def table(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, columns=features.names).rename_axis("role")

    return Roles(
        profiles=space,
        role_of=role_of,
        typical=table((averaging @ features.counts).toarray()),
        shares=table(mixes),
        descriptions=tuple(map(str.__add__, sizes, leanings)),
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


def _medians(shares: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Of each column. A mean would let a few nodes speak for a role."""
    medians, columns = np.zeros(shares.shape[1]), shares.tocsc()
    for at in np.flatnonzero(2 * (weights @ (shares != 0)) >= weights.sum()):
        values = columns[:, [at]].toarray().ravel()
        medians[at] = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    return medians


def _amount(own: np.ndarray, everyone: np.ndarray, counting: str) -> str:
    if not own.any():
        return "Isolated: in no hyperedge."
    low, middle, high = np.quantile(own, [0.1, 0.5, 0.9], method="inverted_cdf")
    usual = np.quantile(everyone, 0.5, method="inverted_cdf")
    levels = (5, "Very busy"), (1.4, "Busy"), (0.7, "Ordinary"), (0.35, "Quiet"), (0, "Very quiet")
    level = next(word for least, word in levels if (middle + 1) / (usual + 1) > least)
    edges = f"{amount_in_words(middle)} hyperedge{'s' * int(middle != 1)}"
    edges = f"in {edges}" if counting == "incident" else f"{edges} in the neighbourhood"
    span = f"most {amount_in_words(low)} to {amount_in_words(high)}; " * int(low < high)
    return f"{level}: typically {edges} ({span}overall {amount_in_words(usual)})."


def _mix(mix: np.ndarray, overall: np.ndarray, names: list[str], counting: str) -> str:
    """The kinds of hyperedge that a role's typical node has more of than the typical node has."""
    excess = mix - overall
    lead = "Its hyperedges" if counting == "incident" else "The hyperedges around it"
    marked = [at for at in np.argsort(-excess, kind="stable")[:2] if excess[at] >= MARKED]
    parts = " and ".join(f"{names[at]} ({mix[at]:.0%}, overall {overall[at]:.0%})" for at in marked)
    return f" {lead} lean to {parts}." if marked else ""
