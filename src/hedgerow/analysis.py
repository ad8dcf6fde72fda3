"""Run every task on one input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from operator import itemgetter
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd

from hedgerow import __version__
from hedgerow.clustering.api import cluster
from hedgerow.clustering.default.stages import depth
from hedgerow.clustering.describe import describe_clusters
from hedgerow.clustering.layout import layout
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.scores import Scores, cluster_scores
from hedgerow.columns.table import Table
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError, LimitError
from hedgerow.measures.nodes import roles
from hedgerow.metric.profile import Profiles
from hedgerow.metric.role import Roles
from hedgerow.prediction import Prediction, predict
from hedgerow.topology import Barcode, barcode

HEAT_MAP_CLASSES = 64
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "ripser")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Everything found in one input. A part that does not apply is None; `left_out` says why.

    Attributes:
        name: What the report calls the input.
        table: The input, if it was a table.
        hypergraph: The input, or the hypergraph built from the table.
        nodes: By node: class and role and, where there are any, label, name, cluster, confidence,
            and x and y on the map.
        clustering: The clusters, with their notes and their trust.
        clusters: By cluster: nodes, confidence, stability, description.
        traits: For a table, the columns that set each cluster apart.
        scores: The clusters against the labels.
        roles: The roles, and through `profiles` the classes.
        class_distances: Exact distances between the classes or, of over 64, a sample.
        barcode: The barcode of the metric.
        prediction: Scores of label prediction, and labels for the nodes that lack one.
        left_out: The reason for each missing part.
        parameters: The settings and the seed.
        versions: Of hedgerow and the libraries beneath it.
        command: What repeats the run.
    """

    name: str
    table: Table | None
    hypergraph: Hypergraph | CongruenceHypergraph
    nodes: pd.DataFrame
    clustering: Clustering | None
    clusters: pd.DataFrame | None
    traits: pd.DataFrame | None
    scores: Scores | None
    roles: Roles
    class_distances: pd.DataFrame
    barcode: Barcode | None
    prediction: Prediction | None
    left_out: Mapping[str, str]
    parameters: Mapping[str, Any]
    versions: Mapping[str, str]
    command: str

    @property
    def profiles(self) -> Profiles:
        return self.roles.profiles

    def to_frame(self) -> pd.DataFrame:
        """A copy of `nodes`."""
        return self.nodes.copy()

    def clusters_against(self, column: str) -> pd.DataFrame | None:
        """How many nodes of each cluster have each "label", or each "role"."""
        if self.clustering is None or column not in self.nodes:
            return None
        rows = self.nodes.loc[self.nodes["cluster"] >= 0, ["cluster", column]].dropna()
        values = rows[column] if column == "role" else rows[column].map(str)
        return pd.crosstab(
            rows["cluster"].to_numpy(), values.to_numpy(), rownames=["cluster"], colnames=[column]
        )


def run_tasks(data: Dataset, parameters: Mapping[str, Any], name: str, command: str) -> Results:
    """Every task that applies, under the `parameters` of `analyze`."""
    n_clusters, method, counting, seed = itemgetter("n_clusters", "method", "counting", "seed")(
        parameters
    )
    if not len(data.nodes):
        raise InputError("the hypergraph has no nodes")
    if data.kind == "rules" and (n_clusters or method != "auto"):
        raise InputError("a congruence hypergraph has no clusters, so no count or method for them")
    left_out: dict[str, str] = {}
    data = data.suited if method == "auto" else data

    def within_limits(
        section: str, task: Callable[..., Any], *arguments: Any, **options: Any
    ) -> Any:
        try:
            return task(*arguments, **options)
        except LimitError as error:
            left_out[section] = f"{error}."
            return None

    clustering = prediction = scores = traits = None
    if data.kind == "rules":
        left_out["clusters"] = "A congruence hypergraph is counted from its rules, never listed."
    elif data.kind != "table" and not data.listed.degrees.any() and data.features is None:
        left_out["clusters"] = "No node is in any hyperedge."
    else:
        if data.kind == "table" and len(data.sample) == len(data.points):
            data.neighbours(depth(data.recipe))  # The deepest search first, so that one serves all.
        clustering = cluster(data, n_clusters, method, seed)
    hypergraph, space, known = data.hypergraph, data.profiles(counting), data.labels
    found_roles = roles(space, parameters["n_roles"])
    bars = within_limits("barcode", barcode, space, parameters["max_dimension"])
    if len(set(known.values())) > 1:
        prediction = within_limits("prediction", predict, data, counting=counting, seed=seed)
    else:
        left_out["prediction"] = "All labels are the same." if known else "No labels were given."

    nodes = found_roles.to_frame().set_index("node")
    if known:
        nodes["label"] = pd.Series(list(map(known.get, range(len(nodes)))), nodes.index, object)
    if clustering is not None:
        nodes = nodes.assign(cluster=clustering.labels, confidence=clustering.confidence)
        nodes[["x", "y"]] = layout(data.sites, clustering.labels, seed)
        if data.kind == "table":
            traits = describe_clusters(data, clustering.labels)
        if known and (nodes["label"].notna() & (clustering.labels >= 0)).any():
            scores = cluster_scores(nodes["label"], clustering.labels)
    return Results(
        name=name,
        table=data.table if data.kind == "table" else None,
        hypergraph=hypergraph,
        nodes=nodes,
        clustering=clustering,
        clusters=None
        if clustering is None
        else _cluster_frame(clustering, hypergraph, nodes, traits),
        traits=traits,
        scores=scores,
        roles=found_roles,
        class_distances=_class_distances(found_roles),
        barcode=bars,
        prediction=prediction,
        left_out=left_out,
        parameters=parameters,
        versions={"hedgerow": __version__, "Python": python_version()}
        | {library: version(library) for library in LIBRARIES},
        command=command,
    )


def _cluster_frame(
    clustering: Clustering, hypergraph: Any, nodes: pd.DataFrame, traits: pd.DataFrame | None
) -> pd.DataFrame:
    members = nodes.assign(degree=hypergraph.degrees)[nodes["cluster"] >= 0]
    frame = members.groupby("cluster").agg(
        nodes=("role", "size"), confidence=("confidence", "mean")
    )
    frame["stability"] = clustering.trust.cluster_stability
    if traits is not None:
        words = traits.groupby("cluster")["description"].agg(
            lambda parts: "; ".join(parts.iloc[:3])
        )
        frame["description"] = words.reindex(frame.index).fillna("no single column stands out")
        return frame
    central = (
        members.sort_values("degree", ascending=False, kind="stable").groupby("cluster").head(4)
    )
    names = central.index.to_series()
    names = central["name"].fillna(names) if "name" in central else names
    frame["description"] = "its busiest nodes are " + names.map(str).groupby(
        central["cluster"]
    ).agg(", ".join)
    for at, words in _favoured_properties(hypergraph, clustering.labels).items():
        frame.loc[at, "description"] += words
    return frame


def _favoured_properties(hypergraph: Hypergraph, labels: np.ndarray) -> dict[int, str]:
    """For each cluster, the hyperedge property that its memberships have in most excess."""
    codes, values = pd.factorize(pd.Series(hypergraph.properties, dtype=object))
    clusters, codes = labels[hypergraph.members], np.repeat(codes, hypergraph.sizes)
    both = pd.DataFrame({"cluster": clusters, "code": codes})[(clusters >= 0) & (codes >= 0)]
    shares = both.groupby("cluster")["code"].value_counts(normalize=True)
    overall = both["code"].value_counts(normalize=True)
    excess = shares.sub(overall, level="code")
    return {
        at: f"; it leans to {values[code]} ({shares[at, code]:.0%}, overall {overall[code]:.0%})"
        for at, code in excess[excess >= 0.05].groupby("cluster").idxmax()
    }


def _class_distances(found: Roles) -> pd.DataFrame:
    """Distances between classes, by role and then total; of many, a sample of each role."""
    space = found.profiles
    classes = space.class_frame()
    classes["role"] = found.role_of[np.unique(space.class_of, return_index=True)[1]]
    classes = classes.sort_values(["role", "total"], ascending=[True, False], kind="stable")
    if len(classes) > HEAT_MAP_CLASSES:
        each = max(1, HEAT_MAP_CLASSES // found.n_roles)
        classes = pd.concat(
            part.iloc[np.linspace(0, len(part) - 1, min(each, len(part))).astype(int)]
            for _, part in classes.groupby("role")
        )
    index = pd.MultiIndex.from_arrays([classes["role"], classes.index], names=["role", "class"])
    matrix = space.class_distances(classes.index)
    frame = pd.DataFrame(matrix, index, index, matrix.dtype)
    frame.attrs["classes"] = space.n_classes
    return frame
