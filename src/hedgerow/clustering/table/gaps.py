"""The groups that gaps divide a table into: islands, and within those, peaks of density."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.scores import contingency
from hedgerow.clustering.table.columns import Relevance
from hedgerow.clustering.table.embedding import Embedding
from hedgerow.clustering.table.islands import find_islands
from hedgerow.clustering.table.links import leak, links_between
from hedgerow.clustering.table.mixture import redrawn
from hedgerow.clustering.table.peaks import peak_tree
from hedgerow.clustering.table.settings import SETTINGS
from hedgerow.clustering.table.valleys import is_blob
from hedgerow.construction.features.encoding import Encoder
from hedgerow.core.tree import ClusterTree, renumbered


@dataclass(frozen=True, eq=False)
class Gaps:
    """What the density of the numeric columns shows.

    Attributes:
        embedding: The rows, as new ones are compared with them.
        rows: The rows in which the density was measured.
        peaks: The tree of all peaks.
        count_of_peaks: How many of them count.
        groups: The group of each row; all 0 if there is no gap.
        flat: Whether the rows have so few dimensions that density misses no group.
    """

    embedding: Embedding
    rows: np.ndarray
    peaks: ClusterTree
    count_of_peaks: int
    groups: np.ndarray
    flat: bool

    @property
    def count(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def weakest(self) -> float:
        """The strength of the weakest gap that counts."""
        return float(_strengths(self.peaks)[self.count_of_peaks - 1])

    @property
    def has_clear_gap(self) -> bool:
        """Also where so many are alike that none stands out, and there is one group."""
        is_kept = self.flat or self.count > 1
        return is_kept and bool(_strengths(self.peaks)[1] >= SETTINGS.clear_dip)

    @property
    def are_islands(self) -> bool:
        """Whether there are gaps, and all are empty space."""
        return self.count > 1 and self.weakest >= SETTINGS.island

    @property
    def clarity(self) -> float:
        """The weakest gap that counts, over the strongest that does not."""
        following = max(_strengths(self.peaks)[self.count_of_peaks], SETTINGS.usual_dip)
        return self.weakest / following if self.count > 1 else 0

    def between(self, labels: np.ndarray) -> np.ndarray:
        """For each two clusters, the strongest gap between the groups that hold most of them."""
        strengths, between = _strengths(self.peaks), np.zeros((self.count_of_peaks,) * 2)
        for leaf in range(1, self.count_of_peaks):
            by_parent = between[self.peaks.parents[leaf], :leaf].clip(strengths[leaf])
            between[leaf, :leaf] = between[:leaf, leaf] = by_parent
        homes = _commonest(self.groups, labels)
        peaks = _commonest(self.peaks.cut(self.count_of_peaks), self.groups)[homes]
        return between[np.ix_(peaks, peaks)].clip(1) * (homes != homes[:, None])


def find_gaps(
    dithered: np.ndarray, encoder: Encoder, relevance: Relevance, counts: np.ndarray
) -> Gaps | None:
    """None if there is no density to speak of, or it would miss most of what tells rows apart."""
    usable, telling = encoder.continuous & relevance.primary, relevance.telling
    unseen = telling & ~encoder.continuous
    if (
        not usable.any()
        or (telling & usable).sum() < unseen.sum()
        or len(dithered) <= SETTINGS.scales[0]
    ):
        return None
    # Columns of noise hide gaps, but in a short table a telling column may not show as one.
    choices = [usable]
    if 0 < (usable & telling).sum() < usable.sum():
        choices.append(usable & telling)
    found = [_gaps_in(Embedding.of(dithered, encoder, columns), counts) for columns in choices]
    gaps = max(found, key=lambda each: each.count)
    # Coordinates, such as those of a map, show faint gaps best as they are.
    columns = gaps.embedding.encoder.continuous
    if gaps.flat and not gaps.are_islands and _may_share_a_unit(encoder.span[columns]):
        as_they_are = _gaps_in(Embedding.of(dithered, encoder, columns, own_units=True), counts)
        gaps = max(gaps, as_they_are, key=lambda each: each.clarity)
    if gaps.count > 1:
        seen = gaps.embedding
        if (levelled := seen.without_shifts(gaps.groups, relevance.categories)) is not seen:
            finer = replace(_gaps_in(levelled, counts), embedding=seen)
            gaps = max(finer, gaps, key=lambda each: each.count)
    return gaps


def _may_share_a_unit(spans: np.ndarray) -> bool:
    return bool(spans.min() < spans.max() < 10 * spans.min())


def _gaps_in(embedding: Embedding, counts: np.ndarray) -> Gaps:
    rows = embedding.rows
    flat = embedding.dimensions <= SETTINGS.flat
    islands = find_islands(rows, counts, embedding.dimensions)
    peaks = peak_tree(
        islands,
        max(embedding.dimensions, min(2, rows.shape[1])),
        0 if flat and rows.shape[1] > 1 else SETTINGS.doubt,
    )
    strengths = _strengths(peaks)
    count = _before_jump(strengths) if flat else int((strengths >= SETTINGS.likely_dip).sum())
    if embedding.encoder.are_axes:  # Directions crowd together where no rows do: dips mean little.
        count = int(islands.island_of.max()) + 1
    near, island_of = islands.near[:, : SETTINGS.links], islands.island_of
    groups = _with_better_borders(rows, near, peaks.cut(count))
    if not flat:  # A small island's rows have neighbours on others, and that is no leak.
        own = np.arange(len(rows))[:, None]
        groups = _without_leaks(groups, np.where(island_of[near] == island_of[own], near, own))
    return Gaps(embedding, rows, peaks, count, groups, flat)


def _strengths(peaks: ClusterTree) -> np.ndarray:
    """For each peak, the strongest gap that is still to come; and a last 0."""
    to_come = np.maximum.accumulate(peaks.heights[::-1])[::-1]
    return np.append(to_come.clip(max=SETTINGS.island), 0)


def _before_jump(strengths: np.ndarray) -> int:
    """Dips by chance are all about as strong, so stop at the widest jump below the sure ones."""
    last, following = strengths[1:-1], strengths[2:]
    possible = (last >= SETTINGS.faint_dip) & (following < SETTINGS.sure_dip)
    jumps = possible * last / following.clip(SETTINGS.usual_dip)
    least = 1 if strengths[1] >= SETTINGS.strong_dip else SETTINGS.jump
    return int(jumps.argmax()) + 2 if jumps.max(initial=0) >= least else 1


def _with_better_borders(rows: np.ndarray, near: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Climbing draws rough borders. A mixture model draws better ones, if the groups are blobs."""
    if (groups[near] == groups[:, None]).all():
        return groups
    new = redrawn(rows, rows[:, :0], groups, np.ones(len(rows)))
    blobs = np.array([is_blob(rows[groups == at]) for at in range(groups.max() + 1)])
    new = np.where(blobs[groups] & blobs[new], new, groups)
    # A border may shift. If the groups change, or leak far more, the model does not fit them.
    kept = np.bincount(groups, new == groups) > np.bincount(groups) / 2
    return new if kept.all() and leak(near, new)[0] <= 1.5 * leak(near, groups)[0] else groups


def _without_leaks(groups: np.ndarray, near: np.ndarray) -> np.ndarray:
    """The groups, with each that leaks joined to the one that it leaks into most."""
    while True:
        links = links_between(near, groups)
        shares = links / links.sum(axis=1, keepdims=True)
        np.fill_diagonal(shares, 0)
        leaky = np.flatnonzero(shares.sum(axis=1) > SETTINGS.most_leak)
        if not len(leaky):
            return groups
        ends = leaky, shares[leaky].argmax(axis=1)
        joins = sparse.csr_array((np.ones(len(leaky)), ends), shares.shape)
        groups = renumbered(connected_components(joins, directed=False)[1][groups])


def _commonest(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each label, the value that most of its rows have."""
    return contingency(labels, values, labels.max() + 1).argmax(axis=1).ravel()
