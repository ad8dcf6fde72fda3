"""The entry points of clustering, for a table or a hypergraph."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.components import find_components
from hedgerow.clustering.eigen import lowest_eigenpairs
from hedgerow.clustering.hypergraphs import cluster_hypergraph
from hedgerow.clustering.joint import cluster_jointly
from hedgerow.clustering.partitioned import cluster_parts
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.spectral import unit_rows
from hedgerow.clustering.tables import cluster_table
from hedgerow.columns.grid import Grid
from hedgerow.columns.uses import as_table
from hedgerow.core.checks import check_choice, check_count
from hedgerow.core.ids import id_index
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.sites import Sites
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset, as_parts

METHODS = ("auto", "spectral", "modularity")
MAX_CLUSTERS = 2000


def cluster(
    X: Any,
    n_clusters: int | None = None,
    method: str = "auto",
    seed: int = 0,
    features: Any = None,
    **construction: Any,
) -> Any:
    """Cluster the rows of a table, or the nodes of a hypergraph.

    Args:
        X: A table (array or DataFrame), or a hypergraph of ours, XGI's or HyperNetX's. For
            a Parquet folder or a Dask DataFrame, the result is a `PartitionedClustering`.
        n_clusters: How many clusters; by default the data decides.
        method: "spectral" is the paper's method, and "modularity" suits sparse hypergraphs. "auto"
            takes the better of the two for a hypergraph, and for a table looks for gaps first, and
            then for segments.
        seed: Fixes every random choice.
        features: For a hypergraph, any table with a row for a node: by id, or else in the order of
            `H.nodes`. The data decides how much each source counts.
        construction: For a table, options of `build_hypergraph`.

    >>> from hedgerow import Hypergraph
    >>> cluster(Hypergraph([[1, 2, 3], [4, 5]], nodes=range(6)), 2).labels.tolist()
    [-1, 0, 0, 0, 1, 1]
    """
    check_choice("method", method, METHODS)
    check_count("the seed", seed, 0)
    if n_clusters is not None:
        check_count("the number of clusters", n_clusters, 1, MAX_CLUSTERS)
    if features is None and (parts := as_parts(X)) is not None:

        def fit(grid: Grid, counter: Any) -> tuple[Dataset, Clustering]:
            data = as_dataset(as_table(grid, id=counter), **construction)
            data = data.suited if method == "auto" else data
            return data, cluster(data, n_clusters, method, seed)

        return cluster_parts(parts, fit)
    data = as_dataset(X, features=features, **construction)
    if data.features is not None:
        return cluster_jointly(data, n_clusters, method, seed)
    if data.kind != "table":
        return cluster_hypergraph(data, n_clusters, method, seed)
    if method == "modularity":
        raise InputError(
            "modularity clustering takes a hypergraph: make one from the table first, "
            "with `hedgerow build` or build_hypergraph"
        )
    return cluster_table(data.suited if method == "auto" else data, n_clusters, method, seed)


def laplacian(X: Any, **construction: Any) -> Laplacian:
    """Zhou's normalised Laplacian as a SciPy `LinearOperator`, in the order of the nodes.

    `laplacian(H) @ numpy.eye(len(H.nodes))` is the dense matrix.
    """
    hypergraph = as_dataset(X, **construction).listed
    return Laplacian.of(hypergraph.incidence(), hypergraph.weights)


def spectral_embedding(
    X: Any, dimensions: int = 2, normalize: bool = True, **construction: Any
) -> pd.DataFrame:
    """The Laplacian's lowest eigenvectors, indexed by node; `attrs["eigenvalues"]` goes with them.

    Each component gives one eigenvalue 0, the largest component first. With `normalize`, each row
    is scaled to length 1. Isolated nodes are at the origin.
    """
    check_count("dimensions", dimensions, 1)
    hypergraph = as_dataset(X, **construction).listed
    incidence, weights, _, positions = Sites.of(hypergraph)
    operator = Laplacian.of(incidence, weights)
    if dimensions > (connected := np.count_nonzero(operator.null)):
        raise InputError(f"{dimensions} dimensions need more than the {connected} connected nodes")
    components = find_components(operator, np.ones(len(positions)), None)
    parts = replace(components, main=min(dimensions, len(components.sizes))).main_nodes()
    pairs = []
    for nodes in parts:
        count = min(len(nodes), dimensions - len(parts) + 1)
        values, vectors, _ = lowest_eigenpairs(operator.restricted(nodes), count, tolerance=1e-4)
        pairs += [(values[at] * (at > 0), nodes, vectors[:, at]) for at in range(count)]
    pairs = sorted(pairs, key=lambda pair: pair[0])[:dimensions]
    rows = np.zeros((len(positions), dimensions))
    for at, (_, nodes, vector) in enumerate(pairs):
        rows[nodes, at] = vector * np.sign(vector[abs(vector).argmax()])
    index = id_index(hypergraph.nodes, "node")
    frame = pd.DataFrame((unit_rows(rows) if normalize else rows)[positions], index)
    frame.attrs["eigenvalues"] = [float(pair[0]) for pair in pairs]
    return frame
