"""A hypergraph's Laplacian and its eigenvectors, for users."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.graph.components import find_components
from hedgerow.clustering.graph.eigen import lowest_eigenpairs
from hedgerow.clustering.graph.spectral import unit_rows
from hedgerow.core.checks import check_count
from hedgerow.core.ids import id_index
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.vertices import Vertices
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset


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

    Each component gives one eigenvalue 0, the largest component first. So that small ones do not
    use up the dimensions, those with under 1 / `dimensions` of the nodes and under half as many as
    the largest lie at the origin, with the isolated nodes. With `normalize`, each other row is
    scaled to length 1.
    """
    check_count("dimensions", dimensions, 1)
    hypergraph = as_dataset(X, **construction).listed
    incidence, weights, _, positions = Vertices.of(hypergraph)
    operator = Laplacian.of(incidence, weights)
    if dimensions > (connected := np.count_nonzero(operator.null)):
        raise InputError(f"{dimensions} dimensions need more than the {connected} connected nodes")
    components = find_components(operator, np.ones(len(positions)), None)
    sizes = components.sizes
    large = np.count_nonzero(sizes >= min(connected / dimensions, sizes[0] / 2))
    needed = np.searchsorted(sizes.cumsum(), dimensions) + 1  # A node gives one eigenvector.
    parts = replace(components, main=min(dimensions, max(int(large), int(needed)))).main_nodes()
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
