"""From a table to a hypergraph: scaled points, their neighbours, and hyperedges."""

from hedgerow.construction.distances import (
    distance_contrast,
    set_pair_breakdown,
    set_pair_distances,
    similar_rows,
)
from hedgerow.construction.hyperedges import Recipe, build_hypergraph
from hedgerow.construction.neighbors import nearest_neighbors
from hedgerow.construction.points import coordinates

__all__ = [
    "Recipe",
    "build_hypergraph",
    "coordinates",
    "distance_contrast",
    "nearest_neighbors",
    "set_pair_breakdown",
    "set_pair_distances",
    "similar_rows",
]
