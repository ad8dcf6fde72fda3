"""Roles by counts: groups of classes with similar profiles."""

from functools import partial

import numpy as np
from scipy import sparse

from hedgerow.clustering.roles.result import Roles, RoleTrust
from hedgerow.clustering.roles.wording import Activity, described
from hedgerow.clustering.trust import KEPT
from hedgerow.core.distinct import row_hashes
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.metric.counting import recounted, shuffled_profiles
from hedgerow.metric.features import Binned, SizeBins, binned, scatter
from hedgerow.metric.hierarchy import splits
from hedgerow.metric.profile import Profiles
from hedgerow.metric.sides import Sided

MOST_BY_DEFAULT = 8
LEAST_GAIN = 0.02
MARKED = 0.05  # An excess in the share of one kind of hyperedge that is worth a word.
SHUFFLES, MARGIN = 6, 4  # Chance passes so many deviations of so many shuffles once in a hundred.
PHRASES = {
    "incident": "in {} hyperedge{s}",
    "contained": "{} hyperedge{s} in the neighbourhood",
    "company": "{} meeting{s}",
}


def roles_by_counts(
    space: Profiles, count: int | None, transform: str, size_bins: SizeBins, seed: int, test: bool
) -> Roles:
    """Cut a few roles from a hierarchy over the profiles."""
    features, weights = binned(space, size_bins), space.class_sizes.astype(float)
    role = _cut(features, weights, count, transform)
    activity = Activity(features.totals[space.class_of], PHRASES[space.counting])
    if space.source is not None:  # How busy a node is, and not how busy its neighbours are.
        activity = Activity.of(space.source, space.weighted)
    role = activity.busiest_first(role[space.class_of])[role]
    role_of, shares = role[space.class_of], features.shares()

    overall, words = _medians(shares, weights), []
    edges = f"{activity.edge}s"
    lead = f"The {edges} around it" if space.counting == "contained" else f"Its {edges}"
    for at in range(role.max() + 1):
        level, amount = activity.in_words(role_of == at)
        usual = _medians(shares[role == at], weights[role == at])
        excess = usual - overall
        marked = [x for x in np.argsort(-excess, kind="stable")[:2] if excess[x] >= MARKED]
        leanings = " and ".join(
            f"{features.names[x]} ({usual[x]:.0%} of them, against the usual {overall[x]:.0%})"
            for x in marked
        )
        detail = f"more of {features.names[marked[0]]}" if marked else ""
        words.append((level, detail, amount + f" {lead} lean to {leanings}." * bool(marked)))

    trust = RoleTrust("counts", role_of, seed)
    if test and (graph := space.source) is not None:
        beats_shuffles = partial(_beats_shuffles, space, graph, size_bins, seed)
        rerun = partial(_rerun, space, graph, len(words), transform, size_bins)
        trust = RoleTrust(
            "counts", role_of, seed, beats_shuffles, rerun, graph.annotations.nouns[0]
        )
    return Roles(space, role_of, *described(words), trust, transform, size_bins)


def _cut(features: Binned, weights: np.ndarray, count: int | None, transform: str) -> np.ndarray:
    """The role of each class."""
    # Classes in an order set by their counts, so that not even the ids decide a tie.
    counts = features.counts
    words = counts.data.view(np.uint64) + counts.indices.astype(np.uint64)
    order = np.argsort(row_hashes(counts.indptr, words), kind="stable")
    rows = Binned(counts[order], features.names).transformed(transform, weights[order])
    role, numbers = np.zeros(len(weights), np.int64), range(1, count or MOST_BY_DEFAULT)
    for number, (moved, gain) in zip(numbers, splits(rows, weights[order]), strict=False):
        if count is None and gain < LEAST_GAIN:
            break
        role[order[moved]] = number
    return role


def _medians(shares: sparse.csr_array, weights: np.ndarray) -> np.ndarray:
    """Of each column. A mean would let a few nodes speak for a role."""
    medians, columns = np.zeros(shares.shape[1]), shares.tocsc()
    for at in np.flatnonzero(2 * (weights @ (shares != 0)) >= weights.sum()):
        values = columns[:, [at]].toarray().ravel()
        medians[at] = np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
    return medians


def _beats_shuffles(space: Profiles, graph: Hypergraph, size_bins: SizeBins, seed: int) -> bool:
    """Whether nodes differ in their mix of hyperedges more than those of shuffles do."""

    def spread(space: Profiles) -> float:
        features = binned(space, size_bins)
        weights = space.class_sizes * features.totals  # A busy node's mix is the better known.
        return (
            round(scatter(features.shares(), weights / weights.sum()), 12) if weights.any() else 0
        )

    real = spread(space)
    chance: list[float] = []
    for draw in range(SHUFFLES):
        if real <= max(chance, default=0):
            return False
        chance.append(spread(shuffled_profiles(space, graph, seed * SHUFFLES + draw)))
    return bool(real > np.mean(chance) + MARGIN * np.std(chance, ddof=1))


def _rerun(
    space: Profiles, graph: Hypergraph, count: int, transform: str, size_bins: SizeBins, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    edges = Sided.of(graph, space.weighted)
    emptied = sparse.diags_array(1.0 * (edges.draws(seed) < KEPT)) @ edges.incidence
    again = recounted(space, graph, edges._replace(incidence=emptied.tocsr()))
    # A node that has lost all its hyperedges is left out, or it would take up a role.
    had_any, has_any = (np.diff(x.rows.offsets)[x.class_of] > 0 for x in (space, again))
    kept = np.flatnonzero(has_any | ~had_any if has_any.any() else had_any)
    again = again.restrict(graph.nodes[at] for at in kept)
    role = _cut(binned(again, size_bins), again.class_sizes.astype(float), count, transform)
    return kept, role[again.class_of, None]
