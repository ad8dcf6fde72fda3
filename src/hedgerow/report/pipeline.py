"""Run every task on one input."""

from collections.abc import Callable, Hashable
from importlib.metadata import version
from os import PathLike, fspath
from pathlib import Path
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd

from hedgerow import __version__
from hedgerow.clustering import Clustering, cluster, cluster_scores, describe_clusters
from hedgerow.clustering.layout import layout
from hedgerow.construction import build_hypergraph
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.table import Table
from hedgerow.errors import InputError, LimitError
from hedgerow.io import as_hypergraph, labelled_table, labels_by_position, load, node_labels
from hedgerow.metric import Roles, profiles, roles
from hedgerow.prediction import predict
from hedgerow.report.analysis import Analysis
from hedgerow.topology import barcode

Source = Table | Hypergraph | CongruenceHypergraph
HEAT_MAP_CLASSES = 64
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "ripser")


def analyze(
    X: Any,
    n_clusters: int | None = None,
    labels: Any = None,
    *,
    method: str = "auto",
    n_roles: int | None = None,
    counting: str = "contained",
    properties: Hashable | None = None,
    max_dimension: int = 1,
    seed: int = 0,
    name: str | None = None,
    command: str | None = None,
    **construction: Any,
) -> Analysis:
    """Clusters, roles, the barcode and, with labels, prediction scores.

    Args:
        X: A table, a hypergraph, or the path of either.
        n_clusters: As for `cluster`, and so are method, seed and the construction options.
        labels: Known labels, never used as a feature: the name of a column or node attribute, a
            mapping from node to label, or one value for each node.
        n_roles: As for `roles`.
        counting: As for `profiles`.
        properties: The column, or hyperedge attribute, that gives hyperedges their properties.
        max_dimension: As for `barcode`.
        name: What the report calls the input.
        command: What the report says will repeat the run.
    """
    parameters: dict[str, Any] = {"n_clusters": n_clusters, "method": method, "n_roles": n_roles}
    parameters |= {"counting": counting, "properties": properties, "max_dimension": max_dimension}
    parameters |= {**construction, "seed": seed}
    if isinstance(X, str | PathLike):
        name = name or Path(X).name
        X = load(fspath(X), labels=labels if isinstance(labels, str) else None)
    source, known = _labelled(X, labels)
    if not len(source.nodes):
        raise InputError("the hypergraph has no nodes")
    if isinstance(source, CongruenceHypergraph) and (n_clusters or method != "auto"):
        raise InputError("a congruence hypergraph has no clusters, so no count or method for them")
    left_out: dict[str, str] = {}

    def within_limits(
        section: str, task: Callable[..., Any], *arguments: Any, **options: Any
    ) -> Any:
        try:
            return task(*arguments, **options)
        except LimitError as error:
            left_out[section] = f"{error}."
            return None

    clustering = None
    if isinstance(source, CongruenceHypergraph):
        left_out["clusters"] = "A congruence hypergraph is counted from its rules, never listed."
    elif isinstance(source, Hypergraph) and not source.degrees.any():
        left_out["clusters"] = "No node is in any hyperedge."
    else:
        clustering = cluster(source, n_clusters, method, seed, **construction)
    hypergraph = hypergraph_of(source, properties, **construction)
    space = profiles(hypergraph, counting)
    found_roles = roles(space, n_roles)
    bars = within_limits("barcode", barcode, space, max_dimension)
    prediction = None
    if len(set(known.values())) > 1:
        prediction = within_limits(
            "prediction", predict, source, known, counting=counting, seed=seed
        )
    else:
        left_out["prediction"] = "All labels are the same." if known else "No labels were given."

    nodes = found_roles.to_frame().set_index("node")
    scores = traits = None
    if known:
        nodes["label"] = pd.Series([known.get(node) for node in space.nodes], nodes.index, object)
    if isinstance(source, Hypergraph) and (names := source.node_names()):
        nodes["name"] = pd.Series([names.get(node) for node in space.nodes], nodes.index, object)
    if clustering is not None and isinstance(hypergraph, Hypergraph):
        nodes = nodes.assign(cluster=clustering.labels, confidence=clustering.confidence)
        nodes[["x", "y"]] = layout(hypergraph, clustering.labels, seed)
        if isinstance(source, Table):
            traits = describe_clusters(source, clustering.labels)
        if known and (nodes["label"].notna() & (clustering.labels >= 0)).any():
            scores = cluster_scores(nodes["label"], clustering.labels)
    given = {"labels": labels} if isinstance(labels, str) else {}
    call = ", ".join(
        f"{key}={value!r}" for key, value in (given | parameters).items() if value is not None
    )
    return Analysis(
        name=name or ("a table" if isinstance(source, Table) else "a hypergraph"),
        table=source if isinstance(source, Table) else None,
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
        command=command
        or f"hedgerow.analyze(data, {'labels=labels, ' * bool(known and not given)}{call})",
    )


def hypergraph_of(
    source: Source, properties: Any = None, **construction: Any
) -> Hypergraph | CongruenceHypergraph:
    """The hypergraph that stands for an input, with the properties asked for."""
    if isinstance(source, Table):
        return build_hypergraph(source, properties=properties, **construction)
    if construction:
        raise InputError(f"{next(iter(construction))} applies to tables only")
    if properties is None:
        return source
    if isinstance(source, CongruenceHypergraph):
        raise InputError("a congruence hypergraph takes its properties from its rules")
    return source.with_properties(properties)


def _labelled(X: Any, labels: Any) -> tuple[Source, dict[Hashable, Any]]:
    """The input, and the known labels by node."""
    hypergraph = X if isinstance(X, CongruenceHypergraph) else as_hypergraph(X)
    if hypergraph is None:
        table = labelled_table(X, labels)
        return table, {} if table.labels is None else table.labels.dropna().to_dict()
    if labels is None or isinstance(labels, str):
        return hypergraph, {} if labels is None else node_labels(hypergraph, labels)
    given = labels_by_position(hypergraph.nodes, labels)
    return hypergraph, {hypergraph.nodes[at]: label for at, label in given.items()}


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
