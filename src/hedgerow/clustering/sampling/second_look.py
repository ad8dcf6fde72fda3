"""Rare groups, which the sample of a long table is likely to miss."""

import numpy as np

from hedgerow.clustering.table.islands import find_islands
from hedgerow.core.sampling import evenly
from hedgerow.model.exemplars import Exemplars

ODDEST = 2000
ENOUGH = 24  # Of a group's rows, for the sample to show it by itself.


def rare_copies(exemplars: Exemplars, raw: np.ndarray, duplicated: np.ndarray) -> np.ndarray:
    """How often each of the oddest rows should join the sample: once, if it is on a new island.

    The tail of a cloud is odd too, but no gap parts it from the sample. A `duplicated` row, of
    which the table has many copies, can be an island by itself, and joins often enough to show.
    """
    encoder, sampled = exemplars.encoder, evenly(exemplars.raw, 2 * ODDEST)
    numeric = np.flatnonzero(~encoder.categorical)
    if not len(numeric):
        return np.zeros(len(raw), int)
    spans = encoder.spans_out(np.vstack([raw, sampled]) / 2)[:, numeric]
    copies = np.where(duplicated, ENOUGH, 1)
    counts = np.append(copies, np.ones(len(sampled)))
    island_of = find_islands(np.arcsinh(np.nan_to_num(spans) / 2), counts, len(numeric)).island_of
    caught = np.bincount(island_of[len(raw) :], minlength=island_of.max() + 1)
    is_new = caught * len(exemplars.raw) / len(sampled) < ENOUGH
    return copies * is_new[island_of[: len(raw)]]
