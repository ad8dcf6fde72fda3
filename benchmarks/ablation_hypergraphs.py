"""What each rule of the default method on hypergraphs gains: the change when it is switched off.

    python benchmarks/ablation_hypergraphs.py [RULE ...]

Every variant gets the same problems, with and without the count, so the changes are paired. Each
real hypergraph is taken whole, and twice with a random 70% of its hyperedges.
"""

import sys
from dataclasses import replace
from math import inf
from unittest.mock import patch

import numpy as np
from common import show, with_error
from hypergraphs import SETS, load
from planted_hypergraphs import FAMILIES, is_solved, problem
from sklearn.metrics import adjusted_rand_score

import hedgerow as hr
from hedgerow.clustering.graph.settings import AUTO

SEEDS = range(500, 516)
REAL = [name for name in SETS if name not in ("walmart-trips", "senate-bills")]  # The quick ones.
WITHOUT = {
    "several-runs": {"runs": 1},
    "slack": {"slack": 0},
    "spectral-rival": {"spectral_nodes": 0},
    "small-groups": {"loose": 0},
    "only-solid-groups": {"mostly": 0},
    "large-community": {"large": 2},
    "strays": {"stray_hold": 0},
    "large-fragments": {"like": inf},
    "held-fragments": {"fragment_hold": inf},
    "mend-with-count": {"mend_with_count": False},
    "margin": {"margin": 0, "least_margin": 0},
    "small-beside-large": {"small_evidence": inf},
    "members-alone": {"uneven": 0},
    "pieces": {"apart": 2},
}


def real_problems():
    for name in REAL:
        whole, largest, truth, count = load(name)
        yield whole, largest, truth, count
        for seed in range(2):
            kept = np.flatnonzero(np.random.default_rng(seed).random(len(whole.edges)) < 0.7)
            part = hr.Hypergraph([whole.edges[x] for x in kept], whole.nodes, whole.weights[kept])
            yield part, largest, truth, count


def scores(settings, planted, real):
    """For each problem the mean, with and without the count, of whether it is solved or the ARI."""
    with patch("hedgerow.clustering.graph.default.AUTO", settings):
        solved = [[is_solved(*one, given) for given in (False, True)] for one in planted]
        indices = [
            [adjusted_rand_score(truth, hr.cluster(H, k).labels[largest]) for k in (None, count)]
            for H, largest, truth, count in real
        ]
    return np.mean(solved, axis=1), np.mean(indices, axis=1)


def rows(rules):
    planted = [(family, problem(family, seed)) for family in FAMILIES for seed in SEEDS]
    real = list(real_problems())
    solved, indices = scores(AUTO, planted, real)
    yield "(with all)", solved.mean(), indices.mean(), ""
    for rule in rules:
        other, other_indices = scores(replace(AUTO, **WITHOUT[rule]), planted, real)
        by_family = (other - solved).reshape(len(FAMILIES), -1).mean(axis=1)
        moved = ", ".join(f"{x} {y:+.2f}" for x, y in zip(FAMILIES, by_family, strict=True) if y)
        # The draws of one real hypergraph are not independent, so the error is over the sets.
        by_set = (other_indices - indices).reshape(len(REAL), -1).mean(axis=1)
        yield rule, with_error(other - solved), with_error(by_set), moved


if __name__ == "__main__":
    header = ["Without", "Planted, share solved", "Real, ARI", "Families that move"]
    with hr.parallel_config(jobs=1):
        show("Rules for hypergraphs", header, rows(sys.argv[1:] or WITHOUT))
