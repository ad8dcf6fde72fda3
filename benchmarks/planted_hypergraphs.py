"""Random hypergraphs with planted groups, or with none, and the share that the default solves.

    python benchmarks/planted_hypergraphs.py [FAMILY ...]

Each seed draws its own sizes, density and mixing, so a rule that holds only in a range shows.
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr

FOUND = 0.9  # The adjusted Rand index at which groups count as found.
STRAYS = 6  # No planted group beside heavy tails is this small.


class Problem(NamedTuple):
    """`groups` are the planted labels, or None. `coarse` are their unions, in a nested problem."""

    hypergraph: hr.Hypergraph
    groups: np.ndarray | None
    coarse: np.ndarray | None = None


def draw(random, groups, per_node, activity=None, largest=5):
    """Hyperedges within groups, `per_node` for each node. Members are drawn by their activity."""
    activity = np.ones(len(groups)) if activity is None else activity
    edges = []
    for group in np.unique(groups):
        nodes = np.flatnonzero(groups == group)
        count = round(per_node * len(nodes))
        chances = activity[nodes] / activity[nodes].sum()
        members = random.choice(nodes, (count, largest), p=chances).tolist()
        sizes = random.integers(2, largest + 1, count)
        edges += [sorted(set(row[:size])) for row, size in zip(members, sizes, strict=True)]
    return [edge for edge in edges if len(edge) > 1]


def mixed(random, groups, per_node, mixing, activity=None):
    """As `draw`, but a share `mixing` of the hyperedges ignore the groups."""
    largest = int(random.integers(3, 7))
    inside = draw(random, groups, per_node * (1 - mixing), activity, largest)
    return inside + draw(random, 0 * groups, per_node * mixing, activity, largest)


def _between(random, low, high):
    return round(np.exp(random.uniform(np.log(low), np.log(high))))


def _groups(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def _problem(edges, groups, weights=None, coarse=None):
    return Problem(hr.Hypergraph(edges, range(len(groups)), weights), groups, coarse)


def even(random):
    """Two to a dozen groups of like size, with up to 45% of the hyperedges across them."""
    size = _between(random, 20, 150)
    groups = _groups(random.integers(size, 2 * size, _between(random, 2, 12)))
    return _problem(mixed(random, groups, random.uniform(4, 9), random.uniform(0.1, 0.45)), groups)


def giant(random):
    """One group with 60 to 99.5% of the nodes."""
    small = [_between(random, 10, 40) for _ in range(_between(random, 1, 8))]
    groups = _groups([min(2500, round(sum(small) * _between(random, 15, 2000) / 10)), *small])
    return _problem(mixed(random, groups, random.uniform(2.5, 8), random.uniform(0, 0.2)), groups)


def many(random):
    """Up to 200 small groups, which modularity alone would merge."""
    groups = _groups(random.integers(8, 20, _between(random, 20, 200)))
    return _problem(mixed(random, groups, random.uniform(3, 7), random.uniform(0, 0.25)), groups)


def heavy_tails(random):
    """Pareto degrees, and a few hyperedges that each hold up to a quarter of the nodes."""
    groups = _groups(random.integers(50, 200, _between(random, 3, 24)))
    activity = random.uniform(0, 1) + random.pareto(random.uniform(1.1, 2), len(groups))
    edges = mixed(random, groups, random.uniform(1, 3), random.uniform(0, 0.12), activity)
    met = np.unique(np.concatenate(edges))
    for share in random.uniform(0.02, 0.25, random.integers(2, 6)):
        edges.append(np.flatnonzero(random.random(len(groups)) < share).tolist())
    # Nothing tells the group of a node that is in huge hyperedges alone.
    return _problem(edges, np.where(np.isin(np.arange(len(groups)), met), groups, -1))


def weighted(random):
    """Hyperedges at random, beside fewer within groups that weigh more or are repeated."""
    groups = _groups(random.integers(8, 60, _between(random, 2, 12)))
    strong, weak = draw(random, groups, 3), draw(random, 0 * groups, random.uniform(5, 25))
    times = _between(random, 15, 60)
    if random.random() < 0.5:
        return _problem(strong * times + weak, groups)
    weights = np.repeat([times, 1], [len(strong), len(weak)])
    return _problem(strong + weak, groups, weights * random.lognormal(0, 0.3, len(weights)))


def idle_weights(random):
    """Groups in the members, under heavy-tailed weights that say nothing of them."""
    groups = _groups(random.integers(20, 120, _between(random, 2, 10)))
    edges = mixed(random, groups, random.uniform(4, 9), random.uniform(0, 0.2))
    return _problem(edges, groups, random.lognormal(0, random.uniform(0.5, 2), len(edges)))


def teams(random):
    """Teams that meet as a whole, with nothing or next to nothing between them."""
    groups = _groups(random.integers(4, 10, _between(random, 3, 80)))
    meetings = _between(random, 1, 12)
    edges = [np.flatnonzero(groups == team).tolist() for team in range(groups.max() + 1)]
    bridges = random.integers(len(groups), size=(len(edges) // 2 * random.integers(2), 2))
    return _problem(edges * meetings + bridges.tolist(), groups)


def islands(random):
    """Groups that share no hyperedge, of sizes as far apart as 8 and 800."""
    sizes = [_between(random, 8, 800) for _ in range(random.integers(2, 8))]
    groups = _groups(sizes)
    return _problem(draw(random, groups, random.uniform(3, 6)), groups)


def nested(random):
    """Classes within years. Both must be among the levels."""
    year_of = _groups(random.integers(2, 5, random.integers(3, 9)))
    groups = _groups(random.integers(18, 35, len(year_of)))
    years, in_year = year_of[groups], _between(random, 5, 80) / 10
    edges = draw(random, groups, 6) + draw(random, years, in_year) + draw(random, 0 * years, 0.5)
    return _problem(edges, groups, coarse=years)


def no_groups(random):
    """Hyperedges at random: sparse or dense, and perhaps with heavy tails, weights or repeats."""
    groups = np.zeros(_between(random, 25, 2000), int)
    activity = 1 + random.pareto(1.5, len(groups)) * random.integers(2)
    edges = draw(random, groups, _between(random, 6, 80) / 10, activity, random.integers(3, 7))
    weights, kind = None, random.integers(3)
    if kind == 1:
        weights = random.lognormal(0, random.uniform(0.5, 2), len(edges))
    if kind == 2:
        edges = [edge for edge in edges for _ in range(min(200, random.zipf(2)))]
    return Problem(hr.Hypergraph(edges, range(len(groups)), weights), None)


FAMILIES: dict[str, Callable[[np.random.Generator], Problem]] = {
    family.__name__: family
    for family in (
        even,
        giant,
        many,
        heavy_tails,
        weighted,
        idle_weights,
        teams,
        nested,
        no_groups,
        islands,
    )
}


def problem(family, seed):
    return FAMILIES[family](np.random.default_rng([list(FAMILIES).index(family), seed]))


def is_solved(family, planted, count_given=False):
    """Whether the default finds the groups, or claims none where there are none."""
    hypergraph, groups, coarse = planted
    if groups is None:
        return not hr.cluster(hypergraph).trust.structured
    found = hr.cluster(hypergraph, groups.max() + 1 if count_given else None)
    known = (groups >= 0) & (hypergraph.degrees > 0)

    def finds(truth, labels):
        return adjusted_rand_score(truth[known], labels[known]) >= FOUND

    if coarse is not None:
        levels = found.levels.to_numpy().T
        return all(any(finds(truth, level) for level in levels) for truth in (groups, coarse))
    # The index hardly sees small clusters, which are the point of these two families.
    if family == "heavy_tails" and found.sizes.min() <= STRAYS:
        return False
    if family == "islands" and found.n_clusters != groups.max() + 1:
        return False
    return finds(groups, found.labels)


def share_solved(family, seeds, count_given=False):
    return float(np.mean([is_solved(family, problem(family, x), count_given) for x in seeds]))


if __name__ == "__main__":
    from common import show

    rows = (
        (family, *(share_solved(family, range(1000, 1040), given) for given in (False, True)))
        for family in sys.argv[1:] or FAMILIES
    )
    show("Share solved, of 40 seeds", ["Family", "No count", "Count given"], rows)
