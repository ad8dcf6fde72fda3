"""A degree-corrected stochastic block model (Karrer and Newman, 2011) of who meets whom.

It starts from k-means on the leading singular vectors, which show kinds that avoid themselves as
well as kinds that keep to themselves. Each node then moves to the role whose mix of company best
explains its own, until the roles settle.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from hedgerow.clustering.graph.spectral import unit_rows
from hedgerow.core.jit import flat_kernel
from hedgerow.core.kmeans import kmeans
from hedgerow.core.products import product
from hedgerow.core.tree import renumbered

ROUNDS = 20
SETTLED = 0.01  # The gain in log likelihood, for each vertex, that is worth another round.
POWER_STEPS = 10
LLOYD_ROUNDS = 2  # Past k-means' sample. Settling moves the nodes anyway.
SPARE_VECTORS = 8  # Beyond those in use, so that these converge.
PRIOR_LINKS = 0.5  # Added to each pair of roles, so that none is ruled out.
DOUBTS = (0.01, 0.05, 0.2, 0.5)  # Shares of new links that may ignore the roles.


class Found(NamedTuple):
    """Roles, and the log likelihood of them and the links, over that of a single role."""

    roles: np.ndarray
    likelihood: float


class Held(NamedTuple):
    """New links: those `among` the vertices that a model knows, and the weight of all."""

    among: sparse.csr_array
    total: float


class BlockModel:
    """Fits at any count, over the vertices that have company.

    Args:
        links: A row is a vertex. A column is another, in a layer for each kind of link.
    """

    def __init__(self, links: sparse.csr_array, seed: int) -> None:
        self.has_company, self.seed = links.sum(axis=1) > 0, seed
        self.size, self.layers = int(self.has_company.sum()), links.shape[1] // links.shape[0]
        self.links = self._among(links)
        # In this unit a sum of links varies as a Poisson count does, so likelihoods are true ones.
        self.links *= self.links.sum() / (np.square(self.links.data).sum() or 1)
        self.evidence = float(self.links.sum())
        self._transposed, self._vectors = self.links.T.tocsr(), np.zeros((self.size, 0))

    def fit(self, count: int, restarts: int = 10) -> Found:
        """The role of each vertex that has company."""
        if (count := min(count, self.size)) < 2:
            return Found(np.zeros(self.size, np.int64), 0)
        rows, weights = unit_rows(self.leading(count)), np.ones(self.size)
        plain = self._settled(kmeans(rows, count, weights, self.seed, restarts, LLOYD_ROUNDS))
        # K-means would sooner split a large role than find a small one, so cut finer and merge.
        rows = np.hstack([rows / 2, unit_rows(np.sqrt(self._company(plain.roles)))])
        finer = min(2 * count, self.size)
        fine, _ = self._settled(kmeans(rows, finer, weights, self.seed, 1, LLOYD_ROUNDS))
        merged = self._settled(_merged(fine, _sums(self._company(fine), fine), count))
        return max(plain, merged, key=lambda found: found.likelihood)

    def held_out_gain(self, roles: np.ndarray, held: Held) -> float:
        """The mean log of how much likelier these roles make new links than a single role does."""
        company, links = self._company(roles), held.among
        totals = _sums(company, roles)
        chances = special.softmax(_log_odds(company, totals, np.bincount(roles)), axis=1)
        meetings = self._meetings(totals)
        lifts = (meetings + PRIOR_LINKS) / (by_chance(meetings) + PRIOR_LINKS)
        toward, rates = np.tensordot(chances, lifts, 1), np.zeros(links.nnz)
        _fill_rates(links.indptr, links.indices, toward, np.ascontiguousarray(chances), rates)
        gains = [links.data @ np.log(doubt + (1 - doubt) * rates) for doubt in DOUBTS]
        return float(max(gains) / (held.total or 1))

    def held_out(self, links: sparse.csr_array) -> Held:
        return Held(self._among(links), float(links.sum()))

    def _among(self, links: sparse.csr_array) -> sparse.csr_array:
        return links[self.has_company][:, np.tile(self.has_company, self.layers)]

    def _company(self, roles: np.ndarray) -> np.ndarray:
        """Vertex by (layer, role): the weight of its links."""
        company = np.zeros((self.layers * (roles.max() + 1), self.size))
        self._move(company, np.full(self.size, -1), roles)
        return company.T

    def _move(self, company: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
        """Mend a transposed `_company` for the vertices that changed roles, which are soon few."""
        starts = len(company) // self.layers * np.arange(self.layers)[:, None]
        old, new = (np.where(x < 0, -1, starts + x).ravel() for x in (before, after))
        links = self._transposed
        _move_links(links.indptr, links.indices, links.data, old, new, company)

    def _meetings(self, totals: np.ndarray) -> np.ndarray:
        """From the company of each role, the weight of the links by (role, layer, role)."""
        return totals.reshape(len(totals), self.layers, -1)

    def _settled(self, roles: np.ndarray) -> Found:
        best, most, company = roles, -np.inf, self._company(roles)
        for _ in range(ROUNDS):
            totals, sizes = _sums(company, roles), np.bincount(roles)
            meetings = self._meetings(totals)
            # Each link is listed from both its ends.
            likelihood = special.rel_entr(meetings, by_chance(meetings)).sum() / 2 - _entropy(sizes)
            if (gain := likelihood - most) > 0:
                best, most = roles, likelihood
            before, roles = roles, _log_odds(company, totals, sizes).argmax(axis=1)
            if gain < SETTLED * self.size or not np.bincount(roles, minlength=len(sizes)).all():
                break
            self._move(company.T, before, roles)
        return Found(best, most)

    def leading(self, count: int) -> np.ndarray:
        """Left singular vectors, by subspace iteration, which cannot miss a repeated value."""
        if self._vectors.shape[1] < count:
            degrees = self.links.sum(axis=1)
            # Regularised (Qin and Rohe, 2013), or each small component would take a vector.
            scale = 1 / np.sqrt(degrees + degrees.mean())
            across = np.tile(scale, self.layers)
            matrix = _scaled(self.links, scale, across)
            transposed = _scaled(self._transposed, across, scale)
            shape = self.size, min(self.size, 2 * count + SPARE_VECTORS)
            vectors = np.random.default_rng(self.seed).standard_normal(shape, np.float32)
            for _ in range(POWER_STEPS):
                images = product(matrix, product(transposed, vectors))
                vectors = linalg.lu(images, permute_l=True)[0]
            vectors = linalg.qr(vectors, mode="economic")[0]
            images = product(transposed, vectors)
            squares, rotation = linalg.eigh(images.T @ images)
            vectors = vectors @ (rotation * np.sqrt(squares.clip(0)))
            self._vectors = vectors[:, ::-1][:, : 2 * count].astype(float)
        return self._vectors[:, :count]


def _scaled(links: sparse.csr_array, by_row: np.ndarray, by_column: np.ndarray) -> sparse.csr_array:
    """In single precision."""
    entries = by_row.repeat(np.diff(links.indptr)) * links.data * by_column[links.indices]
    return sparse.csr_array((entries.astype(np.float32), links.indices, links.indptr), links.shape)


@flat_kernel
def _fill_rates(
    offsets: np.ndarray,
    columns: np.ndarray,
    toward: np.ndarray,
    chances: np.ndarray,
    rates: np.ndarray,
) -> None:
    """For each link, its lift over all the roles that its two ends may have."""
    for vertex in range(len(chances)):
        for at in range(offsets[vertex], offsets[vertex + 1]):
            layer, other = divmod(columns[at], len(chances))
            rate = 0.0
            for role in range(chances.shape[1]):
                rate += toward[vertex, layer, role] * chances[other, role]
            rates[at] = rate


@flat_kernel
def _move_links(
    offsets: np.ndarray,
    others: np.ndarray,
    weights: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
    company: np.ndarray,
) -> None:
    for vertex in range(len(new)):
        if new[vertex] == old[vertex]:
            continue
        start, stop = np.uint64(offsets[vertex]), np.uint64(offsets[vertex + 1])
        joined, left = company[new[vertex]], company[old[vertex]]
        for at in range(start, stop):
            joined[np.uint64(others[at])] += weights[at]
        for at in range(start, stop if old[vertex] >= 0 else start):
            other = np.uint64(others[at])
            left[other] = max(left[other] - weights[at], 0.0)  # Rounding must not go below 0.


def by_chance(meetings: np.ndarray) -> np.ndarray:
    """What meetings by (role, layer, role) would be, were the roles as busy but blind to others."""
    volumes, layers = meetings.sum(axis=(1, 2)), meetings.sum(axis=(0, 2))
    return np.einsum("r,l,s->rls", volumes, layers, volumes) / volumes.sum() ** 2


def _log_odds(company: np.ndarray, totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Vertex by role: the log of its chance to have that role, but for a constant."""
    mixes = totals + PRIOR_LINKS * totals.mean(axis=0) / totals.mean() + 1e-12
    odds = company @ np.log(mixes.T / mixes.sum(axis=1))
    odds += np.log(sizes)
    return odds


def _merged(roles: np.ndarray, totals: np.ndarray, count: int) -> np.ndarray:
    """Merge roles down to `count`, each time the two that lose least likelihood by it."""
    sizes, into = np.bincount(roles), np.arange(len(totals))

    def cost(totals: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        return _entropy(totals) + special.entr(sizes)

    def losses_with(role: int) -> np.ndarray:
        losses = cost(totals + totals[role], sizes + sizes[role]) - own - own[role]
        losses[role] = np.inf
        return losses

    own = cost(totals, sizes)
    losses = np.array([losses_with(role) for role in range(len(totals))])
    for _ in range(len(totals) - count):
        stays, goes = divmod(int(losses.argmin()), len(losses))
        totals[stays] += totals[goes]
        sizes[stays] += sizes[goes]
        own[stays], own[goes] = cost(totals[stays], sizes[stays]), -np.inf
        losses[stays] = losses[:, stays] = losses_with(stays)
        losses[goes] = losses[:, goes] = np.inf
        into[into == goes] = stays
    return renumbered(into[roles])


def _entropy(counts: np.ndarray) -> np.ndarray:
    """Along the last axis: the entropy of the shares, times the total."""
    return special.entr(counts).sum(axis=-1) - special.entr(counts.sum(axis=-1))


def _sums(rows: np.ndarray, roles: np.ndarray) -> np.ndarray:
    """The sum of each role's rows."""
    return np.column_stack([np.bincount(roles, column) for column in rows.T])
