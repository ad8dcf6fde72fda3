"""Which columns have to do with another. One that has not can only cut a table at random."""

from typing import NamedTuple

import numpy as np
from scipy import special

from hedgerow.construction.features.axes import principal_axes
from hedgerow.construction.features.encoding import Encoder
from hedgerow.core.kmeans import group_means

CHANCE = 1e-3  # That a column of noise passes for related.
BINS = 4
FEW_VALUES = 10  # A numeric column with no more is discrete.
MAX_COLUMNS = 250  # Pairs of more columns cost too much, and no one of them decides a cut.
LEAST_EXPECTED = 3  # Rows in a cell of two columns' table, for chi-square to hold.
SHIFT = 0.1  # The share of the spread within groups that is worth taking out.
FAINT = 0.3  # The weight of a continuous column that is related to nothing.


class Relations(NamedTuple):
    """Whether any columns are related, and each one's weight: 0 for a lone discrete column."""

    any: bool
    weights: np.ndarray


def find_relations(masked: np.ndarray, encoder: Encoder) -> Relations:
    """Chi-square between the quartiles or categories of every two columns."""
    rows, count = masked.shape
    if not 1 < count <= MAX_COLUMNS:
        return Relations(False, np.ones(count))
    binned = [_bins(*pair) for pair in zip(masked.T, encoder.categorical, strict=True)]
    codes, discrete = (np.array(part) for part in zip(*binned, strict=True))
    widths = codes.max(axis=1) + 1
    starts = np.cumsum(widths) - widths
    hits = np.zeros((rows, widths.sum()), np.float32)
    hits[np.arange(rows), codes + starts[:, None]] = 1
    sizes = hits.sum(axis=0, dtype=float)
    expected = np.outer(sizes, sizes) / rows
    cells = (hits.T @ hits - expected) ** 2 / expected
    squares = np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)
    freedom = np.outer(widths - 1, widths - 1)
    chances = np.where(freedom > 0, special.chdtrc(freedom.clip(1), squares), 1)
    np.fill_diagonal(chances, 1)
    least = chances.min(axis=1) * (count - 1)
    # Modes are evidence in themselves, and a column of rare values cannot be tested.
    lone = (least > CHANCE) & (widths > 1) & ~np.isin(np.arange(count), encoder.modes[:, 0])
    weights = np.where(lone, np.where(discrete, 0, FAINT), 1)
    return Relations(
        bool(least.min() * count / 2 <= CHANCE),
        weights / weights.max() if weights.any() else weights + 1,
    )


def _bins(column: np.ndarray, categorical: bool) -> tuple[np.ndarray, bool]:
    """Codes of bins that are all large enough to test, and whether the column is discrete."""
    _, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
    discrete = categorical or len(sizes) <= FEW_VALUES + np.isnan(column).any()
    if not discrete:
        codes = (BINS * (np.cumsum(sizes) - sizes / 2) // len(column)).astype(int)[codes]
        sizes = np.bincount(codes)
    small = sizes < np.sqrt(LEAST_EXPECTED * len(column))
    # Small bins are pooled, and if that is still too little, join the least of the others.
    pooled = sizes[small].sum() >= np.sqrt(LEAST_EXPECTED * len(column))
    target = small.argmax() if pooled else np.where(small, np.inf, sizes).argmin()
    return np.unique(np.where(small[codes], target, codes), return_inverse=True)[1], discrete


def levelled(places: np.ndarray, groups: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The places, less the shift by each of the other columns that cuts across the groups.

    A discrete column that is spread evenly over the groups is no part of what divides them. If it
    moves the numbers within each, it only widens them, and may hide a narrower gap.
    """
    count, rows = groups.max() + 1, np.ones(len(groups))
    for column in others.T[: MAX_COLUMNS * (count > 1)]:
        codes, discrete = _bins(column, False)
        if not discrete or not (most := codes.max()):
            continue
        cells = np.bincount(groups * (most + 1) + codes, minlength=count * (most + 1))
        expected = np.outer(np.bincount(groups), np.bincount(codes)).ravel() / len(groups)
        if special.chdtrc((count - 1) * most, ((cells - expected) ** 2 / expected).sum()) > CHANCE:
            offsets = places - group_means(places.astype(float), groups, rows, count)[groups]
            shifts = group_means(offsets, codes, rows, most + 1)[codes]
            if (shifts**2).sum() > SHIFT * (offsets**2).sum():
                places = (places - shifts).astype(np.float32)
    return places


def has_common_axes(coordinates: np.ndarray, column_of: np.ndarray, seed: int) -> bool:
    """Whether the leading axes hold more than they do once each column is shuffled.

    This finds what is spread too thinly over many columns for any two of them to show.
    """
    random = np.random.default_rng(seed)
    coordinates = coordinates[:: -(-len(coordinates) // 1000), :: -(-coordinates.shape[1] // 2000)]
    columns = np.unique(column_of[:: -(-len(column_of) // 2000)], return_inverse=True)[1]
    orders = np.tile(np.arange(len(coordinates))[:, None], columns.max() + 1)
    real, *nulls = (
        principal_axes(np.take_along_axis(coordinates, order[:, columns], 0), 3)[1].sum()
        for order in (orders, *(random.permuted(orders, axis=0) for _ in range(6)))
    )
    return bool(real > np.mean(nulls) + max(7 * np.std(nulls), 0.03 * np.mean(nulls)))
