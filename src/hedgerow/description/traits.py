"""A few facts for each cluster: the strongest, none twice, and one against its nearest sibling.

Histograms choose the facts, and the values themselves give their figures.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hedgerow.columns.matrix import WIDE
from hedgerow.columns.units import Units, percent
from hedgerow.columns.words import FEW_USERS
from hedgerow.core.once import once
from hedgerow.description.columns import PRESENT, Term, qualified, title
from hedgerow.description.comparison import Comparison, lead, quantiles

WEAKEST = 0.15
MINOR = 0.35  # Of the first fact's strength. A weaker one only lengthens the text.
TOLD_APART = 0.6
BETTER = 0.2  # How much more a fact must tell a sibling apart, to be worth adding.
SAME_NUMBERS, SAME_ROWS = 0.85, 0.95  # Correlations from which two facts are one.
FEW_STEPS = 4
TRIED = 30


class Trait(NamedTuple):
    """A row of `describe_clusters`; the fewest rows behind its figures; and it without them."""

    column: Hashable
    strength: float
    inside: float
    outside: float
    description: str
    rows: float = np.inf
    brief: str = ""


class _Fact(NamedTuple):
    """A number or a flag, by position. `sign` is 0 for a range in the middle."""

    at: int
    is_number: bool
    sign: int


@dataclass(frozen=True, eq=False)
class Describer:
    """`names` are the clusters' ids, for the text."""

    comparison: Comparison
    names: Sequence[Hashable]
    _overlaps: dict[tuple[int, int], float] = field(default_factory=dict)

    def traits(self, cluster: int, top: int, weakest: float = WEAKEST) -> list[Trait]:
        """Up to `top`, the most telling first."""
        comparison = self.comparison
        if len(comparison.sizes) < 2:
            return []
        scored = self._ranked(cluster, None, weakest)
        ranked = [fact for score, fact in scored if score >= MINOR * scored[0][0]]
        facts: list[_Fact] = []
        traits: list[tuple[bool, Trait]] = []
        apart = np.where(np.arange(len(comparison.sizes)) == cluster, 1.0, -1.0)
        while len(traits) < top:
            sibling, fact = int(apart.argmin()), None
            if facts and len(apart) > 2 and apart[sibling] < TOLD_APART:
                rivals = self._ranked(cluster, sibling, max(apart[sibling], 0) + BETTER)
                fact = self._first_new([fact for _, fact in rivals], facts, cluster)
            # What also holds against all the others is said in the simpler way.
            rival = sibling if fact is not None and fact not in ranked else None
            if (fact := fact or self._first_new(ranked, facts, cluster)) is None:
                break
            facts.append(fact)
            trait = (self._number if fact.is_number else self._flag)(fact, cluster, rival)
            traits.append((rival is not None, trait))
            apart = np.fmax(apart, self._apart(fact, cluster))
        return [trait for _, trait in sorted(traits, key=itemgetter(0))]

    def _ranked(self, cluster: int, rival: int | None, least: float) -> list[tuple[float, _Fact]]:
        """The strongest facts against a rival, or against all other clusters."""
        comparison = self.comparison
        own, (inside, outside) = comparison.histograms[cluster], comparison.shares(cluster)
        if rival is None:
            leads, (middle, ranges) = comparison.leads(cluster), self._middle(cluster)
            middle |= (ranges > abs(leads)) & self._flanked(cluster, 1)
            numbers, signs = np.where(middle, ranges, abs(leads)), np.sign(leads) * ~middle
        else:
            leads, outside = lead(own, comparison.histograms[rival]), comparison.shares(rival)[0]
            numbers, signs = abs(leads), np.sign(leads)
        # A column that is mostly empty says little of a cluster, whatever its few cells hold.
        sizes = comparison.sizes
        others = sizes.sum() - sizes[cluster] if rival is None else sizes[rival]
        ours, theirs = comparison.known(cluster, rival)
        known = np.minimum(ours / sizes[cluster], theirs / others)
        strengths = np.append(numbers, np.nan_to_num(inside - outside)) * np.minimum(2 * known, 1)
        strengths[len(numbers) :] *= self._lifts(cluster)
        # Among hundreds of columns, such as genes, what a cluster has says more than what it lacks.
        scores = strengths * np.append(np.where(signs > 0, 1, self._lacking), self._flag_weights)
        is_enough = strengths >= least
        if rival is None:  # A theme may be spread over many words, each in few of its rows.
            is_used = self._are_terms & (inside * sizes[cluster] >= FEW_USERS)
            is_enough[len(numbers) :] |= is_used & (strengths[len(numbers) :] >= least / 4)
        best = np.flatnonzero(is_enough)
        best = best[np.argsort(-scores[best].round(9), kind="stable")[:TRIED]].tolist()
        count = len(numbers)
        return [
            (
                scores[at],
                _Fact(at, True, int(signs[at])) if at < count else _Fact(at - count, False, 1),
            )
            for at in best
        ]

    def _lifts(self, cluster: int) -> np.ndarray:
        """1, but less for a word that other clusters use too: `my` and `the` name no theme."""
        inside, outside = self.comparison.shares(cluster)
        return np.where(self._are_terms, (1 - outside / inside.clip(1e-9)).clip(0) ** 3, 1)

    @once
    def _are_terms(self) -> np.ndarray:
        return np.array([isinstance(x, Term) for x in self.comparison.columns.flags.columns], bool)

    @once
    def _lacking(self) -> float:
        return 0.5 if self.comparison.columns.frame.shape[1] >= WIDE else 1

    @once
    def _flag_weights(self) -> np.ndarray:
        values = self.comparison.columns.flags.values
        return np.array([self._lacking if type(x) is int and not x else 1 for x in values])

    @once
    def _extremes(self) -> tuple[np.ndarray, np.ndarray]:
        medians = self.comparison.quantiles[2]
        return np.fmin.reduce(medians), np.fmax.reduce(medians)

    def _flanked(self, cluster: int, step: int) -> np.ndarray:
        """Whether other clusters' medians lie beyond both of a pair of its quantiles."""
        own, (least, most) = self.comparison.quantiles[:, cluster], self._extremes
        return (least < own[step]) & (most > own[-1 - step])

    def _middle(self, cluster: int) -> tuple[np.ndarray, np.ndarray]:
        """In which numbers a cluster plainly lies between others, and how its range sets it off."""
        own = self.comparison.histograms[cluster]
        inside = _usual_bins(own)
        shares = [_share(inside, x) for x in (own, self.comparison.histogram - own)]
        return self._flanked(cluster, 0), shares[0] - shares[1]

    def _apart(self, fact: _Fact, cluster: int) -> np.ndarray:
        """How well a fact tells a cluster from each other one."""
        if fact.is_number:
            every = self.comparison.histograms[:, fact.at]
            if fact.sign:
                return fact.sign * lead(every[cluster], every)
            shares = _share(_usual_bins(every[cluster]), every)
        else:
            shares = self.comparison.flag_shares(fact.at)
        return shares[cluster] - shares

    def _first_new(self, facts: list[_Fact], said: list[_Fact], cluster: int) -> _Fact | None:
        return next((x for x in facts if not any(self._same(x, y, cluster) for y in said)), None)

    def _same(self, one: _Fact, other: _Fact, cluster: int) -> bool:
        """Whether two facts are of one column, or of columns that move together."""
        columns = self.comparison.columns
        names = [
            (columns.names if x.is_number else columns.flags.columns)[x.at] for x in (one, other)
        ]
        if names[0] == names[1] or one.is_number != other.is_number:
            return names[0] == names[1]
        if one.is_number:
            # Within the cluster: over all rows, any two facts of a distinct cluster go together.
            rows, _, labels = self._sorted(other.at)
            rows = rows[labels == cluster]
            pair = columns.numbers[[[one.at], [other.at]], rows[:: 1 + len(rows) // 2000]]
            pair = pair[:, ~np.isnan(pair).any(axis=0)]
            ranks = np.array([np.searchsorted(np.sort(x), x) for x in pair], float)
            ranks -= ranks.sum(axis=1, keepdims=True) / max(pair.shape[1], 1)
            scale = np.sqrt(np.prod(np.square(ranks).sum(axis=1)))
            return pair.shape[1] > 5 and abs(np.prod(ranks, axis=0).sum()) > SAME_NUMBERS * scale
        if columns.flags.values[one.at] is PRESENT:  # Two markers of a cell type are two facts.
            return False
        if (key := (one.at, other.at)) not in self._overlaps:
            held = columns.flags.held
            a, b = (held.indices[held.indptr[at] : held.indptr[at + 1]] for at in key)
            both, total = np.isin(a, b, kind="table").sum(), float(held.shape[0])
            scale = np.sqrt(len(a) * (total - len(a)) * len(b) * (total - len(b)))
            self._overlaps[key] = (both * total - len(a) * len(b)) / (scale or 1)
        return self._overlaps[key] > SAME_ROWS

    def _flag(self, fact: _Fact, cluster: int, rival: int | None) -> Trait:
        comparison, name = self.comparison, self.comparison.columns.flags.columns[fact.at]
        flag = comparison.columns.flag_to_tell(fact.at)
        inside, outside = (x[flag] for x in comparison.shares(cluster))
        outside = outside if rival is None else comparison.flag_shares(flag)[rival]
        words = f"{comparison.columns.flag_words(flag)} {self._shares(inside, outside, rival)}"
        at = len(comparison.columns.names) + flag
        rows = min(x[at] for x in comparison.known(cluster, rival))
        name = name.column if isinstance(name, Term) else name
        return Trait(
            name, inside - outside, inside, outside, words, rows, qualified(name, "unusual")
        )

    def _shares(self, inside: float, outside: float, rival: int | None) -> str:
        others = "the rest" if rival is None else f"cluster {self.names[rival]}"
        share = percent(inside)
        if inside < outside:
            share = f"only {share}" if inside else "none"
        return f"in {share} of its members ({percent(outside)} of {others})"

    def _number(self, fact: _Fact, cluster: int, rival: int | None) -> Trait:
        name, units = self.comparison.columns.names[fact.at], self.comparison.columns.units(fact.at)
        if units.form.circle:  # Nothing is higher on a circle, so a range must say it.
            fact = fact._replace(sign=0)
        _, values, labels = self._sorted(fact.at)
        own = values[labels == cluster]
        other = values[(labels >= 0) & (labels != cluster) if rival is None else labels == rival]
        (low, _, inside, _, high), outside = quantiles(own), quantiles(other)[2]
        brief = qualified(name, units.sides[fact.sign > 0] if fact.sign else "unusual")
        brief += "" if rival is None else f" than cluster {self.names[rival]}"
        differ = fact.sign * (units.rounded(inside) - units.rounded(outside)) > 0
        if differ and not (units.whole and units.spread <= FEW_STEPS):
            ranks = np.searchsorted(other, own) + np.searchsorted(other, own, "right")
            strength = ranks.mean() / len(other) - 1
            link = ", elsewhere" if rival is None else " against"
            words = f"{brief} (median {units.words(inside)}{link} {units.words(outside)})"
        else:  # Medians of a few steps, or of mostly zeros, say little; a share says more.
            ends = units.rounded(low, math.floor), units.rounded(high, math.ceil)
            low, high = _cut(own, other, fact.sign, units) if fact.sign else ends
            inside, outside = (float(_within(x, low, high)) for x in (own, other))
            strength, shares = inside - outside, self._shares(inside, outside, rival)
            words = f"{title(name)} is {_range(low, high, units)} {shares}"
        return Trait(name, strength, inside, outside, words, min(len(own), len(other)), brief)

    @once
    def _sorted(self) -> Callable[[int], tuple[np.ndarray, ...]]:
        """Of a number: the rows that have it, by its value; those values; and their clusters."""
        columns, labels = self.comparison.columns, self.comparison.labels.astype(np.int32)

        @lru_cache(maxsize=max(4, 2**23 // len(labels)))
        def of_number(at: int) -> tuple[np.ndarray, ...]:
            rows, values = columns.ordered(at)
            return rows, values, labels[rows]

        return of_number


def _usual_bins(counts: np.ndarray) -> np.ndarray:
    """The bins that hold the middle nine tenths."""
    upto = np.cumsum(counts, axis=-1)
    return (upto > 0.05 * upto[..., -1:]) & (upto - counts < 0.95 * upto[..., -1:])


def _share(bins: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return (counts * bins).sum(axis=-1) / counts.sum(axis=-1).clip(1)


def _within(ordered: np.ndarray, low: np.ndarray | float, high: np.ndarray | float) -> np.ndarray:
    inside = np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low)
    return inside / len(ordered)


def _cut(own: np.ndarray, other: np.ndarray, sign: int, units: Units) -> tuple[float, float]:
    """The range with one open end that best tells the two apart."""
    cuts = np.unique(
        [
            units.rounded(x, math.floor if sign > 0 else math.ceil)
            for x in own[:: 1 + len(own) // 200]
        ]
    )
    ends = (cuts, np.inf) if sign > 0 else (-np.inf, cuts)
    best = cuts[(_within(own, *ends) - _within(other, *ends)).argmax()]
    if sign > 0:
        return best, best if best == max(own[-1], other[-1]) else np.inf
    return best if best == min(own[0], other[0]) else -np.inf, best


def _range(low: float, high: float, units: Units) -> str:
    if np.isinf(low) or np.isinf(high):
        side = units.sides[int(np.isinf(high))]
        return f"{units.words(high if np.isinf(low) else low)} or {side}"
    return units.words(low) + f" to {units.words(high)}" * bool(low < high)
