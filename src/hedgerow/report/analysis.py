"""The results of `analyze`, and their views."""

import html
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import pandas as pd

from hedgerow.clustering import Clustering
from hedgerow.clustering.scores import Scores
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.table import Table
from hedgerow.io import atomic_write
from hedgerow.metric import Profiles, Roles
from hedgerow.metric.profile import json_value
from hedgerow.prediction import Prediction
from hedgerow.report.findings import findings, reading
from hedgerow.topology import Barcode


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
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

    @property
    def findings(self) -> list[str]:
        """The main results, in plain words."""
        return findings(self)

    def __repr__(self) -> str:
        return "\n".join([f"Analysis of {self.name}", *(f"- {line}" for line in self.findings)])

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

    def to_dict(self) -> dict[str, Any]:
        """The results as JSON data. Integers past 2^53 are decimal strings."""
        prediction = self.prediction
        result = {
            "name": self.name,
            "findings": self.findings,
            "input": reading(self.table or self.hypergraph),
            "nodes": self.nodes,
            "clusters": self.clusters,
            "trust": self.clustering and asdict(self.clustering.trust),
            "scores": self.scores and self.scores._asdict(),
            "roles": self.roles.summary(),
            "barcode": self.barcode and self.barcode.to_dict(),
            "prediction": prediction
            and {
                "method": prediction.method,
                "scores": prediction.scores,
                "labels": prediction.labels,
            },
            "left_out": self.left_out,
            "parameters": self.parameters,
            "versions": self.versions,
            "command": self.command,
        }
        return dict(_jsonable(result))

    def to_json(self, path: str | PathLike[str] | None = None) -> str:
        """`to_dict` as text, which is also written to `path` if one is given."""
        return _saved(json.dumps(self.to_dict(), allow_nan=False), path)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report: one page that needs no network. Also written to `path` if one is given."""
        from hedgerow.report.page import render

        return _saved(render(self), path)

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html())
        style = "width:100%;height:80vh;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _saved(content: str, path: str | PathLike[str] | None) -> str:
    if path is not None:
        with atomic_write(path) as stream:
            stream.write(content)
    return content


def _jsonable(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.reset_index().to_dict("records")
    if isinstance(value, Mapping):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    return None if pd.isna(value) else json_value(value)
