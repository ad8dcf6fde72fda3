"""Which columns count. One that has nothing to do with any other can only cut a table at random."""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.sparse.csgraph import connected_components

from hedgerow.clustering.table.modes import has_modes, least_on_both_sides
from hedgerow.clustering.table.settings import SETTINGS
from hedgerow.core.tree import renumbered

BINS = 4
LEAST_EXPECTED = 3  # Rows in a cell of two columns' table, for chi-square to hold.


class Relevance(NamedTuple):
    """What the columns' relations show.

    Attributes:
        related: Whether any columns are related, other than by saying the same.
        telling: The columns that are related to another, or have modes of their own.
        repeated: Those that repeat another.
        weights: 0 for one that is repeated, or discrete and not telling.
        categories: The codes of each discrete column that is telling.
    """

    related: bool
    telling: np.ndarray
    repeated: np.ndarray
    weights: np.ndarray
    categories: list[np.ndarray]

    @classmethod
    def of_axes(cls, count: int, related: bool) -> "Relevance":
        """For leading axes, of which none is mere noise."""
        return cls(related, np.ones(count, bool), np.zeros(count, bool), np.ones(count), [])


def assess(
    values: np.ndarray, spread: np.ndarray | None, categorical: np.ndarray, rows: np.ndarray
) -> Relevance:
    """From distinct rows, and the `rows` that they stand for. Modes are sought in any `spread` copy."""
    count = values.shape[1]
    tested = _likeliest(values, categorical)
    values, categorical = values[:, tested], categorical[tested]
    binned = [_bins(*pair, rows) for pair in zip(values.T, categorical, strict=True)]
    codes, discrete = (np.array(part) for part in zip(*binned, strict=True))
    squares, freedom = _chi_square(codes[:, rows])
    freedom[_are_exclusive(values)] = 0
    repeated, family = _repetitions(values, categorical, squares, freedom)
    freedom *= np.outer(~repeated, ~repeated) & (family != family[:, None])
    by_best_pair = _chances(squares, freedom).min(axis=1) * (len(tested) - 1)
    # A relation may also be spread over so many pairs that none of them shows it.
    sums, total_freedom = (squares * (freedom > 0)).sum(axis=1), freedom.sum(axis=1)
    chances = np.minimum(by_best_pair, _chances(sums, total_freedom))
    testable = total_freedom > 0
    telling = testable & (chances <= SETTINGS.column_chance)
    for at in np.flatnonzero(~telling & ~categorical & ~repeated):
        telling[at] = spread is not None and has_modes(spread[:, tested[at]], values[:, at], count)
    overall = special.chdtrc(total_freedom.sum() / 2, sums.sum() / 2)
    related = (
        testable.any() and min(by_best_pair.min() * len(tested) / 2, overall) <= SETTINGS.chance
    )

    weights = np.where(discrete, 0, SETTINGS.unrelated_weight)
    weights[telling | ~testable | ~telling.any()] = 1
    weights *= ~repeated / np.sqrt(np.bincount(family, ~repeated).clip(1)[family])

    def of_all(found: np.ndarray) -> np.ndarray:
        """An untested column is taken to be like most of the tested ones."""
        everyone = np.full(count, np.sort(found)[len(found) // 2])
        everyone[tested] = found
        return everyone

    return Relevance(
        bool(related),
        of_all(telling),
        of_all(repeated),
        of_all(weights),
        list(codes[discrete & telling]),
    )


def _likeliest(values: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """The columns to test: the categories, and the numbers with the deepest valley."""
    if values.shape[1] <= SETTINGS.tested_columns:
        return np.arange(values.shape[1])
    quantiles = np.sort(values, axis=0)[np.linspace(0, len(values) - 1, 21).astype(int)[1:-1]]
    spacings = np.nan_to_num(np.diff(quantiles, axis=0))
    beside = least_on_both_sides(spacings)
    depth = np.divide(spacings, beside, np.zeros_like(spacings), where=beside > 0).max(axis=0)
    return np.sort(np.lexsort((-depth, ~categorical))[: SETTINGS.tested_columns])


def _chi_square(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each two columns of codes, the statistic and its degrees of freedom."""
    rows, widths = codes.shape[1], codes.max(axis=1) + 1
    starts = np.cumsum(widths) - widths
    hits = np.zeros((rows, widths.sum()), np.float32)
    hits[np.arange(rows), codes + starts[:, None]] = 1
    sizes = hits.sum(axis=0, dtype=float).clip(1)
    cells = (hits.T @ hits) ** 2 / np.outer(sizes, sizes)
    sums = np.add.reduceat(np.add.reduceat(cells, starts, axis=0), starts, axis=1)
    freedom = np.outer(widths - 1, widths - 1)
    np.fill_diagonal(freedom, 0)
    return (rows - 1) * (sums - 1).clip(0), freedom


def _are_exclusive(values: np.ndarray) -> np.ndarray:
    """The pairs of flags that are never set together: one category, as one-hot columns."""
    is_set = values == np.fmax.reduce(values)
    is_flag = (is_set | (values == np.fmin.reduce(values)) | np.isnan(values)).all(axis=0)
    flags, exclusive = is_set[:, is_flag].astype(np.float32), np.outer(is_flag, is_flag)
    exclusive[np.ix_(is_flag, is_flag)] = flags.T @ flags == 0
    return exclusive


def _chances(squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
    chances, high = (
        np.ones(squares.shape),
        (freedom > 0) & (squares > freedom + 2 * np.sqrt(freedom)),
    )
    chances[high] = special.chdtrc(freedom[high], squares[high])
    return chances


def _bins(column: np.ndarray, categorical: bool, rows: np.ndarray) -> tuple[np.ndarray, bool]:
    """Codes of bins that all hold enough of the rows to test, and whether the column is discrete."""
    values, codes = np.unique(column, return_inverse=True)
    sizes = np.bincount(codes[rows], minlength=len(values))
    discrete = categorical or np.count_nonzero(values == values) <= SETTINGS.few_values
    if not discrete:
        codes = (BINS * (np.cumsum(sizes) - sizes / 2) // (len(rows) + 1e-6)).astype(int)[codes]
        sizes = np.bincount(codes[rows], minlength=BINS)
    least = np.sqrt(LEAST_EXPECTED * len(rows))
    # Small bins are pooled, and if that is still too little, join the least of the others.
    small = sizes < least
    pool = (
        small.argmax() if sizes[small].sum() >= least else np.where(small, np.inf, sizes).argmin()
    )
    return renumbered(np.where(small[codes], pool, codes)), discrete


def _repetitions(
    values: np.ndarray, categorical: np.ndarray, squares: np.ndarray, freedom: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that rank the rows as another does, and families of those that determine another.

    Each column's strongest relations are tried in turn, up to the first that is a true one.
    """
    count = values.shape[1]
    repeated, joined = np.zeros(count, bool), np.zeros((count, count), bool)
    strengths = (
        squares / np.sqrt(freedom.clip(1)) * (_chances(squares, freedom) <= SETTINGS.column_chance)
    )
    for one in range(count):
        for other in np.argsort(-strengths[one], kind="stable")[: np.count_nonzero(strengths[one])]:
            if repeated[one] or repeated[other]:
                continue
            a, b = _both(values, one, other)
            if not categorical[[one, other]].any() and _same_order(a, b):
                repeated[other if len(np.unique(b)) <= len(np.unique(a)) else one] = True
            elif _determines(a, b) or _determines(b, a):
                joined[one, other] = True
            else:
                break
    return repeated, connected_components(joined, directed=False)[1]


def _both(values: np.ndarray, one: int, other: int) -> np.ndarray:
    """Two columns, in the rows that have both."""
    pair = np.array([values[:, one], values[:, other]])
    return pair[:, ~np.isnan(pair).any(axis=0)]


def _same_order(one: np.ndarray, other: np.ndarray) -> bool:
    """By Spearman's correlation."""
    a, b = (_centred_ranks(column) for column in (one, other))
    many = len(np.unique(a + b)) > SETTINGS.few_values  # A few values agree by chance.
    return many and bool((a @ b) ** 2 > SETTINGS.same_order**2 * (a @ a) * (b @ b))


def _centred_ranks(column: np.ndarray) -> np.ndarray:
    _, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
    return (np.cumsum(sizes) - (sizes + len(column)) / 2)[codes]


def _determines(cause: np.ndarray, effect: np.ndarray) -> bool:
    """Whether equal causes have equal effects or, if few are equal, neighbouring ones do."""
    order = np.argsort(cause, kind="stable")
    tied, changes = np.diff(cause[order]) == 0, np.diff(effect[order]) != 0
    if 2 * tied.sum() >= len(tied):
        return bool(tied.any() and not changes[tied].any())
    shares = np.unique(effect, return_counts=True)[1] / len(effect)
    return bool(changes.mean() < SETTINGS.steady * (1 - shares @ shares))
