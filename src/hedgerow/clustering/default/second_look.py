"""Rare groups, which the sample of a long table is likely to miss."""

import numpy as np

from hedgerow.construction.nearest import nearest, neighbours_among
from hedgerow.model.anchors import Anchors

ODDEST = 2000
LEAST_ROWS = 8
MARGIN = 2


def huddled(anchors: Anchors, raw: np.ndarray, thinning: float) -> np.ndarray:
    """Which of some badly explained rows lie together, far from the sample.

    The tail of any cloud is also nearer to itself than to a sample that holds only one row in
    `thinning`, but by no more than that explains.
    """
    encoder = anchors.encoder
    numeric = np.flatnonzero(~encoder.categorical)
    if not len(numeric) or min(len(raw), len(anchors.raw)) <= LEAST_ROWS:
        return np.zeros(len(raw), bool)
    odd, sampled = (
        np.arcsinh(np.nan_to_num(encoder.spans_out(x / 2)[:, numeric]) / 2)
        for x in (raw, anchors.raw)
    )
    # Its farthest of a few, because the sample may have caught some of the group.
    to_sample = nearest(sampled, odd, LEAST_ROWS)[1][:, -1]
    near, squares = neighbours_among(odd, LEAST_ROWS)
    found = to_sample > squares[:, -1] * MARGIN**2 * thinning ** (2 / len(numeric))
    found[near[found]] = True
    return found
