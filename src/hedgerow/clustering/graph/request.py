"""From a hypergraph's communities to clusters of the count and the least size asked for."""

from dataclasses import replace

import numpy as np

from hedgerow.clustering.graph.communities import Communities, Partition
from hedgerow.clustering.graph.modularity import merged
from hedgerow.clustering.graph.resolution import with_parts
from hedgerow.clustering.graph.sizes import absorbed
from hedgerow.clustering.graph.verdict import has_groups
from hedgerow.errors import InputError

TRIES = 8  # At a count of clusters that are all large enough.


def as_requested(search: Communities, method: str, min_size: int) -> Partition:
    """Small clusters join others. If that leaves too few, more are cut to begin with."""
    count, spare = search.asked, 0
    for _ in range(TRIES):
        found = _of_any_size(search, method)
        labels = absorbed(found.graph, found.labels, min_size)
        if count is None or labels.max() + 1 == count:
            return found._replace(labels=labels)
        if labels.max() + 1 > count:  # Unlinked clusters past the count share the last.
            return found._replace(labels=merged(found.graph, labels, count).clip(max=count - 1))
        spare = max(spare + count - int(labels.max()) - 1, 3 * spare // 2)
        connected = int(np.count_nonzero(search.laplacian.null))
        search = replace(search, asked=min(count + spare, connected))
    raise InputError(
        f"no {count:,} clusters of at least {min_size:,} nodes were found; "
        "ask for fewer clusters, or lower the least size"
    )


def _of_any_size(search: Communities, method: str) -> Partition:
    count = search.asked
    if method == "spectral":
        return search.spectral(count)
    if count is None:
        return (
            search.complete if has_groups(search) else search.with_fragments(search.by_component())
        )
    if search.components.main >= count:
        return search.by_component()
    if search.settings.mend_with_count and (mended := _mended(search, count)):
        return mended
    found = _without_strays(search, search.or_spectral(search.highest_modularity(count), count))
    # Parts that are there already save a run of Leiden, if they are fine enough for the levels.
    if search.settings.mend_with_count and search.natural.parts.max() >= 2 * count:
        return found._replace(parts=search.natural.parts)
    return found._replace(parts=with_parts(found.graph, found.labels, search.seed).parts)


def _mended(search: Communities, count: int) -> Partition | None:
    """The natural communities or their unions, if modularity alone would not have found them."""
    natural = search.natural
    if natural.n_clusters < count:
        return search.complete if search.complete.n_clusters == count else None
    stages = (search.by_modularity.labels, search.small_groups.labels, search.whole_groups)
    if len({labels.max() for labels in stages}) == 1:
        return None
    return natural._replace(labels=merged(search.graph, natural.labels, count))


def _without_strays(search: Communities, found: Partition) -> Partition:
    """Strays use up a cluster each, so a few more are cut, and the strays of those are joined."""
    strays = found.labels.max() - search.without_strays(found.labels).max()
    for spare in (2 * strays, 8 * strays) if strays else ():
        more = search.highest_modularity(min(found.n_clusters + spare, len(found.nodes)))
        if (labels := search.without_strays(more.labels)).max() >= found.labels.max():
            return more._replace(labels=merged(search.graph, labels, found.n_clusters))
    return found
