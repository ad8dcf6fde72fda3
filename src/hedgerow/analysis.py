"""Run every task on one input."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from operator import itemgetter
from platform import python_version
from typing import Any

import numpy as np
import pandas as pd

from hedgerow import __version__
from hedgerow.central import bridges, bridging, centrality
from hedgerow.clustering.api import cluster
from hedgerow.clustering.fit import Request
from hedgerow.clustering.graph.default import looseness
from hedgerow.clustering.graph.spectral import memberships
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.roles.api import roles
from hedgerow.clustering.roles.result import Roles
from hedgerow.clustering.scores import Scores, cluster_scores, contingency
from hedgerow.clustering.table.segments import depth
from hedgerow.columns.grid import Grid
from hedgerow.columns.label_sets import in_words
from hedgerow.columns.table import Table
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import id_index
from hedgerow.core.once import once
from hedgerow.dataset import Dataset
from hedgerow.description.columns import Columns
from hedgerow.description.levels import FEW_ROWS, Level, describe_levels
from hedgerow.description.odd import oddest
from hedgerow.description.outcome import Outcome, Rates
from hedgerow.description.summary import trait_frame
from hedgerow.errors import InputError, LimitError
from hedgerow.layout import layout
from hedgerow.measures.company import usual_company
from hedgerow.measures.rows import nearest_rows
from hedgerow.measures.ties import Strongest
from hedgerow.metric.profile import Profiles
from hedgerow.parallel import both
from hedgerow.periods import Periods, as_periods
from hedgerow.prediction import Prediction, predict
from hedgerow.topology import Barcode, barcode
from hedgerow.tracking import Tracks, follow

NEAREST_ROWS, COMPANY = 5, 10  # On a row's card, and on a node's.
HEAT_MAP_CLASSES = 64
# For a table. Only copies of rows make more classes, whose loops take minutes and say little.
LANDMARKS = 500
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "ripser")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """Everything found in one input. A part that does not apply is None; `left_out` says why.

    Attributes:
        name: What the report calls the input.
        data: The input, with all that the tasks derived from it.
        nodes: By node: class and role and, where there are any, label, name, cluster, confidence,
            x and y on the map, company_role, and the columns of `centrality`.
        clustering: The clusters, with their notes and their trust.
        levels: By count of clusters: their descriptions, their columns and their outcome.
        outcome: The labels as a rate or a mean.
        scores: The clusters against the labels, unless those are amounts or sets.
        oddest: By node: position, outlier and reason.
        roles: The roles by counts.
        company_roles: A hypergraph's roles by company.
        centrality: For a hypergraph, as `centrality` gives it.
        profiles: The paper's profiles, which give the classes.
        barcode: The barcode of their metric.
        prediction: Scores of label prediction, and labels for the nodes that lack one.
        periods, tracks: With a time: its windows, and the clusters through them.
        left_out: The reason for each missing part.
        parameters: The settings and the seed.
        versions: Of hedgerow and the libraries beneath it.
        command: What repeats the run.
        grid: With `with_rows`, a table's cells as they were typed.
    """

    name: str
    data: Dataset
    nodes: pd.DataFrame
    clustering: Clustering | None
    levels: Mapping[int, Level]
    outcome: Outcome | None
    scores: Scores | None
    oddest: pd.DataFrame | None
    roles: Roles
    company_roles: Roles | None
    centrality: pd.DataFrame | None
    profiles: Profiles
    barcode: Barcode | None
    prediction: Prediction | None
    periods: Periods | None
    tracks: Tracks | None
    left_out: Mapping[str, str]
    parameters: Mapping[str, Any]
    versions: Mapping[str, str]
    command: str
    grid: Grid | None = None

    @property
    def table(self) -> Table | None:
        """The input, if it was a table."""
        return self.data.table if self.data.kind == "table" else None

    @property
    def hypergraph(self) -> Hypergraph | CongruenceHypergraph:
        """The input, or the hypergraph built from the table."""
        return self.data.hypergraph

    @property
    def hides_ids(self) -> bool:
        """Whether the views call a table's rows by their numbers, and hold no id."""
        return self.table is not None and not self.parameters["with_rows"]

    @property
    def asks_for_counts(self) -> bool:
        """Whether any option bears on the roles by counts or on their barcode."""
        asked = itemgetter("properties", "n_roles", "counting", "max_dimension")(self.parameters)
        return asked != (None, None, None, 1)

    @property
    def shows_roles(self) -> bool:
        """A table's roles only count its own neighbour hyperedges, so they are shown on request."""
        return self.table is None or self.asks_for_counts

    @property
    def kinds_of_role(self) -> dict[str, Roles]:
        """Those that the page has, by their column in `nodes`."""
        kinds = {"company_role": self.company_roles, "role": self.roles}
        return {key: own for key, own in kinds.items() if own and self.shows_roles}

    def shown_id(self, node: Hashable) -> Hashable:
        """What the findings, the JSON and the page call a node."""
        if not self.hides_ids:
            return node
        at, kept = self.data.positions[node], self.data.table.kept
        return at if kept is None else int(kept[at])

    def with_shown_ids(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A frame that is indexed by node, as those views may hold it."""
        return frame.set_axis(id_index(map(self.shown_id, frame.index), "node"))

    @once
    def clusters(self) -> pd.DataFrame | None:
        """By cluster: nodes, confidence, stability, description, and the outcome's rate or mean."""
        if self.clustering is None:
            return None
        frame = self.levels[self.clustering.n_clusters].to_frame()
        frame.insert(1, "confidence", self.nodes.groupby("cluster")["confidence"].mean())
        return frame

    @once
    def traits(self) -> pd.DataFrame | None:
        """The facts behind the descriptions, as `describe_clusters` gives them."""
        if self.clustering is None:
            return None
        count = self.clustering.n_clusters
        return trait_frame(self.levels[count].traits, range(count))

    @once
    def class_distances(self) -> pd.DataFrame:
        """Exact distances between the classes or, of over 64, a sample."""
        return _class_distances(self.profiles, self.roles)

    @once
    def by_level(self) -> dict[int, Clustering]:
        """The chosen clusters and, for a hypergraph, each other level with its own confidence."""
        if (chosen := self.clustering) is None:
            return {}
        others = [x for x in self.levels if self.table is None and x != chosen.n_clusters]
        return {chosen.n_clusters: chosen} | {x: _at_level(self.data, chosen, x) for x in others}

    @once
    def bridges(self) -> dict[int, pd.DataFrame]:
        """By count of clusters: up to three nodes of each that link it to others."""
        if (found := self.centrality) is None:
            return {}
        return {
            count: bridges(found.assign(bridging=bridging(own)), own)
            for count, own in self.by_level.items()
        }

    @once
    def rates(self) -> dict[str, Rates]:
        """The labels by cluster and by each kind of role, under their columns in `nodes`."""
        if self.outcome is None:
            return {}
        least = 1 if self.parameters["with_rows"] else FEW_ROWS
        found = {key: self.outcome.by(x.role_of, least) for key, x in self.kinds_of_role.items()}
        chosen = self.clustering and self.levels[self.clustering.n_clusters].rates
        return {"cluster": chosen} | found if chosen else found

    @once
    def companions(self) -> tuple[np.ndarray, np.ndarray | None] | None:
        """By position: each row's nearest rows, or each node's usual company and how often."""
        if self.clustering is None:
            return None
        if self.table is not None:
            return nearest_rows(self.data, NEAREST_ROWS), None
        return usual_company(self.data, COMPANY)

    @once
    def ties(self) -> Strongest | None:
        """What the picture on a node's card shows."""
        return None if self.centrality is None else Strongest.of(self.data)

    def to_frame(self) -> pd.DataFrame:
        """A copy of `nodes`."""
        return self.nodes.copy()

    def clusters_against(self, column: str) -> pd.DataFrame | None:
        """How many nodes of each cluster have each "label", "role" or "company_role"."""
        if self.clustering is None or column not in self.nodes:
            return None
        rows = self.nodes.loc[self.nodes["cluster"] >= 0, ["cluster", column]].dropna()
        values = rows[column].map(in_words).map(str) if column == "label" else rows[column]
        return pd.crosstab(
            rows["cluster"].to_numpy(), values.to_numpy(), rownames=["cluster"], colnames=[column]
        )


def run_tasks(data: Dataset, parameters: Mapping[str, Any], name: str, command: str) -> Results:
    """Every task that applies, under the `parameters` of `analyze`."""
    n_clusters, method, counting, seed, with_rows = itemgetter(
        "n_clusters", "method", "counting", "seed", "with_rows"
    )(parameters)
    if not len(data.nodes):
        raise InputError("the hypergraph has no nodes")
    if data.kind == "rules" and (n_clusters or method != "auto"):
        raise InputError("a congruence hypergraph has no clusters, so no count or method for them")
    left_out: dict[str, str] = {}
    periods = tracks = None
    if parameters["time"] is not None:
        periods = as_periods(data, *itemgetter("time", "window", "date_order")(parameters))
        tracks = follow(periods, Request(n_clusters, "auto", seed))
        data = periods.data if data.kind == "table" else data  # The time is no feature.
    elif parameters["window"] is not None:
        raise InputError("a window needs a time: name its column with --time")
    data = data.suited if method == "auto" else data

    def within_limits(part: str, task: Callable[[], Any]) -> Any:
        try:
            return task()
        except LimitError as error:
            left_out[part] = f"{error}."
            return None

    clustering = prediction = scores = odd = company = central = None
    if data.kind == "rules":
        left_out["clusters"] = "A congruence hypergraph is counted from its rules, never listed."
    elif data.kind != "table" and not data.listed.degrees.any() and data.features is None:
        left_out["clusters"] = "No {} is in any {}.".format(*data.nouns)
    else:
        if data.kind == "table":  # The deepest search first, so that one serves all.
            is_whole = len(data.sample) == len(data.points)
            data.neighbours(depth(data.recipe) if is_whole else NEAREST_ROWS)
        clustering = cluster(data, n_clusters, method, seed)
    outcome = Outcome.of(data, clustering.labels if clustering else None)
    if outcome and outcome.mostly_unique and data.kind == "table" and not with_rows:
        left_out["prediction"] = f"Most values of {outcome.name} are unique, as ids are."
        data, outcome = copy(data), None
        data.labels, data.notes = {}, (*data.notes, f"{left_out['prediction']} It was left out.")
    known = data.labels
    n_roles, dimension = parameters["n_roles"], parameters["max_dimension"]
    found_roles = roles(data, n_roles, counting=counting, seed=seed)
    if data.kind == "hypergraph" and ((data.listed.sizes > 1) & (data.listed.weights > 0)).any():
        by_company = partial(roles, data, n_roles, by="company", seed=seed)
        company, central = within_limits("company_roles", by_company), centrality(data, clustering)
    counting = counting or "contained"
    space = data.profiles(counting)
    is_plain = data.kind == "table" and data.properties is None and dimension == 1
    landmarks = LANDMARKS if is_plain else None
    # Each of these two keeps only one core busy.
    bars, positions = both(
        lambda: within_limits("barcode", lambda: barcode(space, dimension, landmarks=landmarks)),
        lambda: None if clustering is None else layout(data, seed),
    )
    if outcome is None:
        reason = "All labels are the same." if known else "No labels were given."
        left_out.setdefault("prediction", reason)
    else:
        options = {"counting": counting, "seed": seed, "amounts": outcome.kind == "mean"}
        prediction = within_limits("prediction", lambda: predict(data, **options))

    nodes, levels = found_roles.to_frame().assign(**{"class": space.class_of}), {}
    if known:
        nodes["label"] = pd.Series(list(map(known.get, range(len(nodes)))), nodes.index, object)
    if clustering is not None:
        nodes = nodes.assign(cluster=clustering.labels, confidence=clustering.confidence)
        nodes[["x", "y"]] = positions
        levels = describe_levels(data, clustering, Columns.of(data), outcome, with_rows)
        odd = oddest(data, clustering, with_rows)
        scores = label_scores(data, clustering, outcome)
    if company is not None:
        nodes["company_role"] = company.role_of
    if central is not None:
        nodes = nodes.assign(**{name: own.to_numpy() for name, own in central.items()})
    return Results(
        name=name,
        data=data,
        nodes=nodes,
        clustering=clustering,
        levels=levels,
        outcome=outcome,
        scores=scores,
        oddest=odd,
        roles=found_roles,
        company_roles=company,
        centrality=central,
        profiles=space,
        barcode=bars,
        prediction=prediction,
        periods=periods,
        tracks=tracks,
        left_out=left_out,
        parameters=parameters,
        versions={"hedgerow": __version__, "Python": python_version()}
        | {library: version(library) for library in LIBRARIES},
        command=command,
    )


def label_scores(data: Dataset, clustering: Clustering, outcome: Outcome | None) -> Scores | None:
    """The clusters against the labels, if those can be a grouping and some node has both."""
    clusters = clustering.labels[list(data.labels)]
    several = any(isinstance(label, tuple) for label in data.labels.values())
    if several or (outcome is not None and outcome.kind == "mean") or not (clusters >= 0).any():
        return None
    return cluster_scores(data.labels.values(), clusters)


def _at_level(data: Dataset, chosen: Clustering, count: int) -> Clustering:
    labels, of_node = chosen.levels[count].to_numpy(), data.vertices.of_node
    shares = memberships(data.laplacian, labels[np.argsort(of_node)])[of_node]
    held = shares[np.arange(len(labels)), labels].clip(0, 1)
    degrees = data.vertices.incidence.sum(axis=0)[of_node]
    held[degrees == 0] = np.nan  # Only its features can have placed such a node.
    outlier = looseness(held, degrees)
    return replace(chosen, labels=labels, confidence=held, outlier=outlier, _memberships=shares)


def _class_distances(space: Profiles, found: Roles) -> pd.DataFrame:
    """Distances between classes, by role and then total; of many, a sample of each role."""
    classes = space.class_frame()
    classes["role"] = contingency(space.class_of, found.role_of, space.n_classes).argmax(axis=1)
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
