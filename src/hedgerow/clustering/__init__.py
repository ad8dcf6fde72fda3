"""Which rows or nodes belong together."""

from hedgerow.clustering.api import cluster, laplacian, spectral_embedding
from hedgerow.clustering.describe import describe_clusters
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.scores import cluster_scores
from hedgerow.clustering.tuning import tune

__all__ = [
    "Clustering",
    "cluster",
    "cluster_scores",
    "describe_clusters",
    "laplacian",
    "spectral_embedding",
    "tune",
]
