"""Rare groups, which the sample of a long table is likely to miss."""

import numpy as np

from hedgerow.construction.search.nearest import nearest, neighbours_among
from hedgerow.model.exemplars import Exemplars

ODDEST = 2000
LEAST_ROWS = 8
ENOUGH = 24  # Of a group's rows, for the sample to show it by itself.
MARGIN = 2


def rare_copies(
    exemplars: Exemplars, raw: np.ndarray, duplicated: np.ndarray, thinning: float
) -> np.ndarray:
    """How often each of some rows should join the sample: once if they lie together, far from it.

    The tail of any cloud is also nearer to itself than to a sample that holds only one row in
    `thinning`, but by no more than that explains. A `duplicated` row, of which the table has many
    copies, is a group by itself, and joins often enough to show as one.
    """
    encoder = exemplars.encoder
    numeric = np.flatnonzero(~encoder.categorical)
    if not len(numeric) or len(raw) <= LEAST_ROWS or len(exemplars.raw) <= ENOUGH:
        return np.zeros(len(raw), int)
    odd, sampled = (
        np.arcsinh(np.nan_to_num(encoder.spans_out(x / 2)[:, numeric]) / 2)
        for x in (raw, exemplars.raw)
    )
    beyond, to_sample = nearest(sampled, odd, ENOUGH)
    near, squares = neighbours_among(odd, LEAST_ROWS)
    # Its farthest of a few, because the sample may have caught some of the group.
    few, power = to_sample[:, LEAST_ROWS - 1], 2 / len(numeric)
    explained = squares[:, -1] * thinning**power
    found = few > explained * MARGIN**2
    # If it caught more, and still too few, they end in a gap.
    explained = np.maximum(explained, few) * (ENOUGH / LEAST_ROWS) ** power
    found |= to_sample[:, -1] > explained * MARGIN**2
    found[near[found]] = True
    copies = found.astype(int)
    if len(repeated := np.flatnonzero(duplicated)):
        reach = nearest(sampled, sampled[beyond[repeated, -1]], ENOUGH)[1][:, -1]
        copies[repeated[to_sample[repeated, -1] > MARGIN**2 * reach]] = ENOUGH
    return copies
