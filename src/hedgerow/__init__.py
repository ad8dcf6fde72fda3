"""Clusters, structural roles, barcodes and predicted labels from tables and hypergraphs.

Names are imported on first use, so that `import hedgerow` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from hedgerow import datasets, plots
    from hedgerow.clustering import (
        Clustering,
        cluster,
        cluster_scores,
        describe_clusters,
        laplacian,
        spectral_embedding,
        tune,
    )
    from hedgerow.clustering.estimator import HypergraphClustering
    from hedgerow.construction import (
        build_hypergraph,
        distance_contrast,
        nearest_neighbors,
        set_pair_breakdown,
        set_pair_distances,
        similar_rows,
    )
    from hedgerow.core.congruence import CongruenceHypergraph
    from hedgerow.core.hypergraph import Hypergraph
    from hedgerow.errors import InputError, LimitError, SchedulerError
    from hedgerow.io import (
        LossWarning,
        as_table,
        from_hypernetx,
        from_incidence_matrix,
        from_networkx,
        from_pandas,
        from_xgi,
        node_labels,
        read,
        read_table,
        to_hypernetx,
        to_incidence_matrix,
        to_networkx,
        to_pandas,
        to_xgi,
        write,
    )
    from hedgerow.metric import (
        Profiles,
        Roles,
        neighbourhood,
        profiles,
        roles,
        similar,
        subhypergraph,
    )
    from hedgerow.parallel import parallel_config
    from hedgerow.prediction import Evaluation, Prediction, evaluate, predict, predict_labels
    from hedgerow.prediction.classifier import ProfileClassifier
    from hedgerow.report import Analysis, analyze
    from hedgerow.topology import (
        Barcode,
        NestedBarcodes,
        barcode,
        barcode_of_distances,
        nested_barcodes,
    )

_HOMES = {
    "clustering": (
        "Clustering cluster cluster_scores describe_clusters laplacian spectral_embedding tune "
    ),
    "clustering.estimator": "HypergraphClustering",
    "construction": (
        "build_hypergraph distance_contrast nearest_neighbors set_pair_breakdown "
        "set_pair_distances similar_rows "
    ),
    "core.congruence": "CongruenceHypergraph",
    "core.hypergraph": "Hypergraph",
    "errors": "InputError LimitError SchedulerError",
    "io": (
        "LossWarning as_table from_hypernetx from_incidence_matrix from_networkx from_pandas "
        "from_xgi node_labels read read_table to_hypernetx to_incidence_matrix to_networkx "
        "to_pandas to_xgi write "
    ),
    "metric": "Profiles Roles neighbourhood profiles roles similar subhypergraph",
    "parallel": "parallel_config",
    "prediction": "Evaluation Prediction evaluate predict predict_labels",
    "prediction.classifier": "ProfileClassifier",
    "report": "Analysis analyze",
    "topology": "Barcode NestedBarcodes barcode barcode_of_distances nested_barcodes",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_MODULES = ("datasets", "plots")

__all__ = [
    "Analysis",
    "Barcode",
    "Clustering",
    "CongruenceHypergraph",
    "Evaluation",
    "Hypergraph",
    "HypergraphClustering",
    "InputError",
    "LimitError",
    "LossWarning",
    "NestedBarcodes",
    "Prediction",
    "ProfileClassifier",
    "Profiles",
    "Roles",
    "SchedulerError",
    "analyze",
    "as_table",
    "barcode",
    "barcode_of_distances",
    "build_hypergraph",
    "cluster",
    "cluster_scores",
    "datasets",
    "describe_clusters",
    "distance_contrast",
    "evaluate",
    "from_hypernetx",
    "from_incidence_matrix",
    "from_networkx",
    "from_pandas",
    "from_xgi",
    "laplacian",
    "nearest_neighbors",
    "neighbourhood",
    "nested_barcodes",
    "node_labels",
    "parallel_config",
    "plots",
    "predict",
    "predict_labels",
    "profiles",
    "read",
    "read_table",
    "roles",
    "set_pair_breakdown",
    "set_pair_distances",
    "similar",
    "similar_rows",
    "spectral_embedding",
    "subhypergraph",
    "to_hypernetx",
    "to_incidence_matrix",
    "to_networkx",
    "to_pandas",
    "to_xgi",
    "tune",
    "write",
]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"hedgerow.{name}")
    if name not in _HOME_OF:
        raise AttributeError(f"module 'hedgerow' has no attribute {name!r}")
    return getattr(import_module(f"hedgerow.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
