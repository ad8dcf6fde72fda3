"""What a tree amounts to: any structure, the count to take, and whether gaps divide that."""

from itertools import combinations

import numpy as np

from hedgerow.clustering.scores import contingency
from hedgerow.clustering.table.gaps import LIKELY, MOST
from hedgerow.clustering.table.relations import MAX_COLUMNS, find_relations, has_common_axes
from hedgerow.clustering.table.segments import EVEN, LADDER, leak, links_between, merit
from hedgerow.clustering.table.stages import Grown
from hedgerow.clustering.table.valleys import is_blob, valley
from hedgerow.construction.features.sample import as_rows

FEW_POINTS = 9
VALLEY = 3  # Standard errors.
THIN = 0.4  # Between separated clusters, the rows thin out to at most this share.
HINT = 2  # A valley that is worth cutting along, though it proves nothing.
TIGHT = 0.005  # The share of neighbours that a cut through empty space may still separate.
CLEAN = 0.02  # And a cut between groups whose tails touch.
TESTED_ROWS = 100  # Fewer may hide a relation between two columns.
DOMINANT = 0.75  # A group with this share of the rows is no answer by itself.
TILES = 0.85  # In place of EVEN in a narrow table, where even the smallest tiles leak little.


def has_structure(grown: Grown, seed: int) -> bool:
    """Whether there is more to the table than columns that each go their own way."""
    if grown.relations.any:
        return True
    if (gaps := grown.gaps) and gaps.count > 1:
        # What chance cuts off a cloud is neither a ring nor an arc.
        shapes = (not is_blob(gaps.places[gaps.groups == at]) for at in range(gaps.count))
        if gaps.strengths.max() > LIKELY or all(shapes):
            return True
    coordinates = np.nan_to_num(grown.encoder.bounded(grown.masked))
    # Without their copies, independent counts look related; with them, repeated rows may.
    column_of, counts = grown.encoder.column_of, grown.rows.counts
    if not has_common_axes(coordinates, column_of, seed):
        return False
    return bool(counts.max() == 1) or has_common_axes(coordinates[as_rows(counts)], column_of, seed)


def merits(grown: Grown) -> np.ndarray:
    """How good the cut at each count is, from 0."""
    most = min(len(grown.tree), max(LADDER[-1], grown.gap_count))
    found, even = np.zeros(most + 1), TILES if grown.gaps and grown.gaps.narrow else EVEN
    for count in range(max(2, grown.gap_count), most + 1):
        found[count] = merit(grown.rows.close, grown.tree.cut(count), even)
    return found


def choose_count(grown: Grown) -> int:
    """The groups that gaps divide or, if those hold more, the best segments."""
    gaps, groups, counts = grown.gaps, grown.gap_count, grown.rows.counts
    if _are_heaps(counts):
        return len(counts)
    best, narrow = max(groups, int(merits(grown).argmax())), gaps is not None and gaps.narrow
    if groups == 1 and not narrow and not grown.encoder.are_axes:
        groups = _most_parted(grown, best)
    if best > groups > 1:
        labels = grown.tree.cut(groups)
        largest = labels == np.bincount(labels).argmax()
        if largest.mean() >= DOMINANT:
            divisible = gaps is None or not narrow or is_blob(gaps.places[largest])
        else:
            divisible = not narrow and any(
                _split_valley(grown, x) >= HINT for x in range(groups, best)
            )
        best = (
            best
            if divisible and find_relations(grown.masked[largest], grown.encoder).any
            else groups
        )
    if not narrow and not grown.encoder.are_axes:
        best = _least_that_explains(grown, groups, best)
    while not narrow and best < len(grown.tree) and _split_valley(grown, best) >= VALLEY:
        best += 1
    return best


def is_separated(grown: Grown, labels: np.ndarray) -> bool:
    """Whether a gap or a deep valley parts each cluster from the one that it touches most."""
    count, close = labels.max() + 1, grown.rows.close
    gaps = grown.gaps
    groups = gaps.groups if gaps is not None and gaps.clear else np.zeros(len(labels), int)
    if count < 2:
        return False
    if count == len(labels) and _are_heaps(grown.rows.counts):
        # Heaps of copies are apart, unless one cell is all that tells two of them apart.
        return all((a != b).sum() > 1 for a, b in combinations(np.nan_to_num(grown.masked), 2))
    # Two clusters that share no group need no second test.
    table = contingency(labels, groups, count).toarray()
    homes = table >= 0.1 * table.sum(axis=1, keepdims=True)
    links = (
        (links_between(close, labels) + 1)
        * (homes.astype(np.float32) @ homes.T > 0)
        * (1 - np.eye(count))
    )
    for one in np.flatnonzero(links.any(axis=1)):
        errors, share = _valley(grown, labels == one, labels == links[one].argmax())
        if errors < VALLEY or share > THIN:
            return False
    return True


def have_valleys(places: np.ndarray, labels: np.ndarray, close: np.ndarray) -> bool:
    """Whether these places thin out between each cluster and the one that it touches most."""
    links = (links_between(close, labels) + 1) * (1 - np.eye(labels.max() + 1))
    pairs = ((labels == one, labels == other) for one, other in enumerate(links.argmax(axis=1)))
    found = (valley(places[one], places[other]) for one, other in pairs if one.sum() > FEW_POINTS)
    return all(share <= THIN for _, share in found)


def _most_parted(grown: Grown, below: int) -> int:
    """The most groups that valleys part. Density misses those in columns with a heap of zeros."""
    for count in range(below - 1, 1, -1):
        labels = grown.tree.cut(count)
        if leak(grown.rows.close, labels)[0] <= TIGHT and is_separated(grown, labels):
            return count
    return 1


def _least_that_explains(grown: Grown, least: int, most: int) -> int:
    """The first clean cut that leaves no columns related within a cluster, or else `most`.

    A finer cut could only tile noise. This finds groups in counts, whose gaps density cannot see.
    """
    if grown.masked.shape[1] > MAX_COLUMNS:  # No relations are looked for among so many.
        return most
    for count in range(max(2, least), most):
        labels = grown.tree.cut(count)
        if leak(grown.rows.close, labels)[0] > CLEAN or np.bincount(labels).min() < TESTED_ROWS:
            break
        clusters = (grown.masked[labels == at] for at in range(count))
        if not any(find_relations(rows, grown.encoder).any for rows in clusters):
            return count
    return most


def _are_heaps(counts: np.ndarray) -> bool:
    """A few rows, each with many copies, are the clusters."""
    return bool(len(counts) < FEW_POINTS and counts.min() > 2)


def _split_valley(grown: Grown, leaf: int) -> float:
    labels = grown.tree.cut(leaf + 1)
    return _valley(grown, labels == leaf, labels == grown.tree.parents[leaf])[0]


def _valley(grown: Grown, one: np.ndarray, other: np.ndarray) -> tuple[float, float]:
    if grown.gaps is not None and grown.gaps.share >= MOST:
        sides = grown.gaps.places[one], grown.gaps.places[other]
        return valley(*sides) if all(map(is_blob, sides)) else (0, 1)
    # Any two-valued column cuts a table cleanly, so the valley must stay without the best column.
    encoder, column_of = grown.encoder, grown.encoder.column_of
    first, second = (
        np.nan_to_num(encoder.bounded(grown.masked[side])) * grown.view.weights
        for side in (one, other)
    )
    rest = (
        column_of
        != np.bincount(column_of, (first.mean(axis=0) - second.mean(axis=0)) ** 2).argmax()
    )
    return valley(first[:, rest], second[:, rest], whiten=False)
