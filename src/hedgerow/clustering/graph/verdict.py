"""Whether a hypergraph has groups that keep to themselves, and whether clusters are apart."""

import numpy as np

from hedgerow.clustering.graph.chance import are_uneven, effective_count
from hedgerow.clustering.graph.communities import Communities
from hedgerow.clustering.graph.modularity import shares_inside
from hedgerow.clustering.graph.resolution import inside, leak
from hedgerow.clustering.graph.settings import AUTO
from hedgerow.clustering.trust import Verdict
from hedgerow.core.vertices import Vertices


def judge(search: Communities, labels: np.ndarray) -> Verdict:
    """The verdict on any labels, by a search without a count."""
    separated = are_separated(search.vertices, labels)
    search = convincing(search)
    pairs = np.unique([search.components.of_node, labels], axis=1)
    splits_none = len(set(pairs[0])) == pairs.shape[1]  # Of the components.
    by_chance = separated and (splits_none or _are_pieces(search)) and not _beat_chance(search)
    return Verdict(has_groups(search), separated, of_hypergraph=True, chance_pieces=by_chance)


def has_groups(search: Communities) -> bool:
    return search.tested.n_clusters > 1 and (_beat_chance(search) or _are_pieces(search))


def convincing(search: Communities) -> Communities:
    """This search; or that of the members alone, if weights hide the groups that those show."""
    if has_groups(search) or not are_uneven(search.among(search.main)[1], search.settings):
        return search
    return search.members_alone if has_groups(search.members_alone) else search


def are_separated(vertices: Vertices, labels: np.ndarray) -> bool:
    """Whether the clusters of the vertices cut far fewer links than chance would."""
    placed = np.flatnonzero(labels >= 0)
    kept, chance = shares_inside(vertices.incidence[:, placed], vertices.weights, labels[placed])
    return 0 < chance < 1 and 1 - kept <= AUTO.separated * (1 - chance)


def _beat_chance(search: Communities) -> bool:
    if search.beats_shuffle:
        return True
    found, cut_up = search.complete, search.small_groups.labels
    if search.whole_groups is cut_up or found.n_clusters == 1:
        return False
    # The cuts through a large community hide the small ones, but show what chance leaks.
    second = np.argsort(-np.bincount(found.labels), kind="stable")[1]
    evidence = effective_count(search.among(found.nodes[found.labels == second])[1])
    is_clean = leak(found.graph, found.labels) < leak(search.graph, cut_up) / 2
    return is_clean and evidence >= search.settings.small_evidence


def _are_pieces(search: Communities) -> bool:
    """Whether the communities are solid, with nothing or next to nothing between them."""
    (labels, _, leaks), settings = search.small_groups, search.settings
    # Each node and each community has the same say, so a few heavy hyperedges decide nothing.
    degrees, own = search.graph.sum(axis=1), inside(search.graph, labels).sum(axis=1)
    kept = np.divide(own, degrees, np.ones(len(own)), where=degrees > 0)
    is_apart = np.mean(np.bincount(labels, kept) / np.bincount(labels)) >= settings.apart
    return bool(labels.max() and is_apart and np.mean(leaks > settings.solid) >= settings.mostly)
