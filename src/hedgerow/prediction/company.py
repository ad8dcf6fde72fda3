"""What a regression can learn of a node: the labels of its company, or its hyperedges."""

import numpy as np
from scipy import sparse

from hedgerow.prediction.known import Edges, Known

MEMBERSHIP_LENGTH = 2.5  # Of a row, under a unit penalty.


def label_profiles(edges: Edges, known: Known) -> np.ndarray:
    """For each node, the label shares of the other members of its hyperedges, averaged.

    A node's own label never enters its own row. A node that meets no labelled one gets zeros.
    """
    incidence, weights = edges
    own = known.tally(incidence.shape[1]).toarray()
    in_edge = incidence @ own
    labelled = in_edge.sum(axis=1).round()
    shares = incidence.T @ (in_edge * (weights / np.maximum(labelled, 1))[:, None])
    # A labelled node sees each of its hyperedges with one label fewer.
    each = np.where(labelled > 1, weights / np.maximum(labelled - 1, 1), 0)
    around = incidence.T.tocsr()[known.vertices]
    shares[known.vertices] = around @ (in_edge * each[:, None])
    if known.amounts is None:
        # Summed afresh, since taking the own label off afterwards would leave a trace in rounding.
        node = np.repeat(np.arange(len(known)), np.diff(around.indptr))
        alike = (in_edge[around.indices, known.codes[node]] - 1) * each[around.indices]
        shares[known.vertices, known.codes] = np.bincount(node, alike, len(known))
    else:
        shares[known.vertices] -= own[known.vertices] * (around @ each)[:, None]
    totals = shares.sum(axis=1, keepdims=True)
    return shares / np.where(totals > 0, totals, 1)


def company_features(edges: Edges, known: Known) -> np.ndarray:
    """Standardised columns: roots of the label shares, log degree and mean log hyperedge size."""
    incidence, weights = edges
    degrees = incidence.T @ np.ones(len(weights))
    sizes = incidence.T @ np.log(np.diff(incidence.indptr)) / np.maximum(degrees, 1)
    shares = label_profiles(edges, known)
    if known.amounts is None:
        shares = np.sqrt(shares)
    else:  # The company's mean amount, or for lack of any that of all.
        shares = np.where(shares.any(axis=1), shares[:, 1], known.prior[1])
    features = np.column_stack([shares, np.log1p(degrees), sizes])
    features -= features.mean(axis=0)
    features /= np.maximum(features.std(axis=0), 1e-6)
    return features


def membership_features(incidence: sparse.csr_array) -> sparse.csr_array:
    """For each node, its hyperedges as TF-IDF has a text's words: the smaller, the more telling."""
    sizes = np.diff(incidence.indptr)
    rarity = 1 + np.log((1 + incidence.shape[1]) / (1 + sizes))
    rows = (sparse.diags_array(rarity) @ incidence)[sizes > 1].T.tocsr()
    lengths = np.sqrt((rows * rows).sum(axis=1)).clip(1e-9)
    return (sparse.diags_array(MEMBERSHIP_LENGTH / lengths) @ rows).astype(np.float32)
