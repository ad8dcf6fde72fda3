"""The nodes whose profiles are most like a given node's, and why."""

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.ids import id_index
from hedgerow.metric.features import Binned, SizeBins, amount_in_words, binned
from hedgerow.metric.profile import Profiles


def nearest_profiles(
    space: Profiles, position: int, count: int, transform: str, size_bins: SizeBins
) -> pd.DataFrame:
    """The nodes nearest to the one at a position: `node`, `distance` and `why`."""
    own = space.class_of[position]
    size_bins = "exact" if transform == "raw" else size_bins
    features = binned(space, size_bins)
    rows = features.transformed(transform, space.class_sizes.astype(float))
    if transform == "raw":
        distances = space.class_distances([own], np.arange(space.n_classes))[0]
    else:
        distances = _distances(rows, own)
    volumes = np.log1p(features.totals)
    others = space.order[space.order != position]
    classes = space.class_of[others]
    ranks = np.unique(distances, return_inverse=True)[1]
    gaps = abs(volumes - volumes[own])
    best = np.lexsort((classes != own, gaps[classes], ranks[classes]))[:count]
    reasons = {at: _why(features, rows, own, at) for at in set(classes[best].tolist())}
    frame = pd.DataFrame(
        {
            "node": id_index(space.nodes[at] for at in others[best]),
            "distance": pd.Series(distances[classes[best]], dtype=distances.dtype),
            "why": [reasons[at] for at in classes[best]],
        }
    )
    if space.names:
        frame.insert(1, "name", [space.names.get(node) for node in frame["node"]])
    frame.attrs = {
        "by": "role",
        "counting": space.counting,
        "transform": transform,
        "size_bins": size_bins,
    }
    return frame


def _distances(rows: sparse.csr_array, own: int) -> np.ndarray:
    query, overlaps = rows[[own]].toarray()[0], rows.copy()
    overlaps.data = np.minimum(rows.data, query[rows.indices])
    # Rounded, so that equal distances tie whatever the order of their terms.
    return abs(rows.sum(axis=1) + query.sum() - 2 * overlaps.sum(axis=1)).round(10)


def _why(features: Binned, rows: sparse.csr_array, own: int, other: int) -> str:
    counts = features.counts[[other, own]].toarray()
    overlap = rows[[other, own]].toarray().min(axis=0)[: len(features.names)]
    totals = counts.sum(axis=1)
    shared = [
        f"{features.names[at]}: "
        + " and ".join(
            f"{amount_in_words(n)} ({n / total:.0%})"
            for n, total in zip(counts[:, at], totals, strict=True)
        )
        for at in np.argsort(-overlap, kind="stable")[:3]
        if overlap[at] > 0
    ]
    if not shared:
        return "no kind of hyperedge in common" if totals.any() else "both in no hyperedge"
    return "; ".join(["the same profile"] * int(own == other) + shared)
