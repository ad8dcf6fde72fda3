"""The paper's votes, kNN_all and kNN_1, among the k smallest distinct distances."""

import numpy as np
from scipy import sparse

from hedgerow.metric.distances import nearest_shells
from hedgerow.metric.rows import Rows

MAX_K = 1000


def vote_shares(
    queries: Rows,
    query_of: np.ndarray,
    training: Rows,
    tally: sparse.csr_array,
    width: int,
    k: int,
    random: np.random.Generator | None = None,
) -> np.ndarray:
    """The share of the votes that each label gets, of shape (nodes, labels).

    Args:
        queries: The distinct profiles of the nodes to label.
        query_of: Which of them each node has.
        training: The distinct profiles of the labelled nodes.
        tally: How many nodes of each training profile have each label.
        width: The number of columns of a profile.
        k: How many distinct distances vote.
        random: If given, one node drawn at each distance votes; otherwise all do.
    """
    votes = np.zeros((len(query_of), tally.shape[1]))
    by_query = np.argsort(query_of, kind="stable")
    ordered = query_of[by_query]
    draws = None if random is None else random.random((len(query_of), k))
    for start, stop, found in nearest_shells(queries, training, width, k):
        nodes = by_query[slice(*np.searchsorted(ordered, [start, stop]))]
        own = query_of[nodes] - start
        query, shell, voter = found.T
        if draws is None:
            votes[nodes] = _tallies(query - start, stop - start, voter, tally)[own].toarray()
            continue
        shells = _tallies((query - start) * k + shell, (stop - start) * k, voter, tally)
        # Line all the voters up, shell by shell and label by label, and point at one.
        ends = np.concatenate([[0], np.cumsum(shells.data)])
        for at in range(shell.max() + 1):
            low, high = ends[shells.indptr[own * k + at]], ends[shells.indptr[own * k + at + 1]]
            drawn = (low + np.floor(draws[nodes, at] * (high - low)))[low < high]
            votes[nodes[low < high], shells.indices[np.searchsorted(ends, drawn, "right") - 1]] += 1
    return votes / votes.sum(axis=1, keepdims=True)


def _tallies(
    group: np.ndarray, count: int, voter: np.ndarray, tally: sparse.csr_array
) -> sparse.csr_array:
    voters = sparse.csr_array((np.ones(len(voter)), (group, voter)), (count, tally.shape[0]))
    return (voters @ tally).sorted_indices()
