"""Plain NumPy versions of the set pair paper, and random inputs to try them on."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import hedgerow as hr


def scaled_columns(frame, scaling):
    columns = []
    for _, column in frame.items():
        if column.isna().all() or (column.nunique() == 1 and column.notna().all()):
            continue
        if column.dtype == "category":
            columns.append((True, column.cat.codes.where(column.notna()).to_numpy(float)))
            continue
        values = column.rank() if scaling == "rank" else column
        if scaling != "none":
            values = (values - values.min()) / (values.max() - values.min() or 1)
        columns.append((False, values.to_numpy(float)))
    return columns


def set_pair(frame, alpha=0.1, beta=0.3, i=0.0, scaling="rank"):
    """The distance matrix, and the L1 matrix that breaks its ties."""
    n = len(frame)
    columns = scaled_columns(frame, scaling)
    same, opposite, lengths = np.zeros((3, n, n))
    for categorical, values in columns:
        gaps = abs(values[:, None] - values)
        same += gaps == 0 if categorical else gaps < alpha - 1e-9
        opposite += gaps > 0 if categorical else gaps > beta + 1e-9
        lengths += np.nan_to_num(np.minimum(gaps, 1) if categorical else gaps, nan=1 / 3)
    mu = (same + i * (len(columns) - same - opposite) - opposite) / max(1, len(columns))
    others = mu[~np.eye(n, dtype=bool)]
    if np.ptp(others) < 1e-12:
        return np.zeros((n, n)), lengths
    distances = 1 - (mu - others.min()) / np.ptp(others)
    np.fill_diagonal(distances, 0)
    return distances, lengths


def laplacian(hypergraph):
    edges = list(hypergraph.edges)
    incidence = np.array([[node in edge for edge in edges] for node in hypergraph.nodes], float)
    weights, sizes = np.array(hypergraph.weights), incidence.sum(axis=0)
    degrees = incidence @ weights
    scale = np.diag([degree**-0.5 if degree else 0 for degree in degrees])
    walk = (incidence * weights / np.maximum(sizes, 1)) @ incidence.T
    return np.eye(len(degrees)) - scale @ walk @ scale


def mixed_table(seed, rows, columns, gaps=0.1):
    """Continuous, few-valued and categorical columns, some with missing cells."""
    random = np.random.default_rng(seed)
    frame = {}
    for at in range(columns):
        kind = random.integers(3)
        values = random.random(rows) if kind == 0 else random.integers(0, 11, rows) / 10
        column = pd.Series(random.choice(list("abcd"), rows) if kind == 2 else values)
        column = column.mask(random.random(rows) < gaps * random.integers(2))
        frame[f"c{at}"] = column.astype("category") if kind == 2 else column
    return pd.DataFrame(frame)


def blobs(seed, rows, columns, count, spread=6.0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % count
    centres = spread * random.standard_normal((count, columns))
    return centres[labels] + random.standard_normal((rows, columns)), labels


def partition(labels, nodes=None):
    """Labels as a set of sets of nodes, to compare without the labels' names."""
    nodes = range(len(labels)) if nodes is None else nodes
    groups = {}
    for node, label in zip(nodes, labels, strict=True):
        groups.setdefault(label, set()).add(node)
    return {frozenset(group) for group in groups.values()}


seeds = st.integers(0, 2**31)
tables = st.builds(mixed_table, seeds, st.integers(8, 200), st.integers(1, 7))
measures = st.builds(
    lambda thresholds, i, scaling: (
        dict(zip(["alpha", "beta"], thresholds, strict=True)) | {"i": i, "scaling": scaling}
    ),
    st.sampled_from([(0.1, 0.3), (0.2, 0.2), (0.05, 0.9), (1e-10, 0.5), (0.7, 2.0)]),
    st.sampled_from([0.0, 0.0, 1.0, -1.0, 0.5, -0.3, 1 / 3, 0.123456]),
    st.sampled_from(["rank", "minmax", "none"]),
)


def network(purity, distance, count=600, seed=0):
    """Four groups. A member is from its hyperedge's group with a chance of `purity`."""
    random = np.random.default_rng(seed)
    truth = np.arange(count) % 4
    own = 4 * random.integers(count // 4, size=(count, 4)) + random.integers(4, size=(count, 1))
    edges = np.where(random.random(own.shape) < purity, own, random.integers(count, size=own.shape))
    X = random.normal(size=(count, 12)) + distance * np.eye(4).repeat(3, axis=1)[truth]
    return hr.Hypergraph(edges, range(count)), X, truth
