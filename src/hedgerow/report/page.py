"""An analysis as one HTML page."""

import base64
import io
import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from hedgerow import plots
from hedgerow.analysis import Results
from hedgerow.core.words import counted
from hedgerow.parallel import report_progress
from hedgerow.plots.style import COLOURS, GREY, save
from hedgerow.report.findings import findings, on_barcode, on_scores, reading

MAP_BYTES = 6_000_000
MAP_NODES = 100_000
MOST_CLUSTERS = 20
LONGEST_TEXT = 120


def render(analysis: Results) -> str:
    """The page. Everything in it is escaped, and nothing in it is fetched."""
    environment = Environment(
        loader=PackageLoader("hedgerow.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html").render(
        a=analysis,
        findings=findings(analysis),
        noun="node" if analysis.table is None else "row",
        reading=reading(analysis.table or analysis.hypergraph),
        figures=_figures(analysis),
        map=None if analysis.clustering is None else _map_data(analysis.nodes),
        most_clusters=MOST_CLUSTERS,
        colours=COLOURS,
        counted=counted,
        on_barcode=on_barcode,
        on_scores=on_scores,
    )


def _figures(analysis: Results) -> dict[str, str]:
    subjects: dict[str, tuple[Callable[..., Any], Any]] = {
        "sizes": (plots.edge_sizes, analysis.hypergraph),
        "degrees": (plots.degrees, analysis.hypergraph),
        "confusion": (plots.cross_table, analysis.scores and analysis.clusters_against("label")),
        "profiles": (plots.role_profiles, analysis.roles if analysis.roles.shares.size else None),
        "distances": (plots.class_distances, analysis.class_distances),
        "crossed": (plots.cross_table, analysis.clusters_against("role")),
        "barcode": (plots.barcode, analysis.barcode),
        "diagram": (plots.persistence_diagram, analysis.barcode),
        "prediction": (plots.prediction_scores, analysis.prediction),
    }
    figures = {}
    for done, (name, (draw, subject)) in enumerate(subjects.items(), 1):
        if subject is not None:
            save(partial(draw, subject), stream := io.BytesIO(), "svg")
            figures[name] = base64.b64encode(stream.getvalue()).decode()
        report_progress("Drawing the report", done, len(subjects))
    return figures


def _map_data(nodes: pd.DataFrame) -> dict[str, Any]:
    """Columns for the page's script: of all nodes, or of as many as the page has room for."""
    texts = [column for column in ("node", "name", "label") if column in nodes or column == "node"]
    shown = nodes.iloc[:: -(-len(nodes) // MAP_NODES)].reset_index()
    for column in texts:
        shown[column] = [
            "" if pd.isna(one) is True else str(one)[:LONGEST_TEXT] for one in shown[column]
        ]
    # Outside ASCII, and for markup, JSON takes up to six bytes a character.
    size = sum(len(json.dumps(shown[column].tolist())) for column in texts if column != "label")
    shown = shown.iloc[:: -(-(size + 25 * len(shown)) // MAP_BYTES)]
    groupings = {
        by: {"codes": shown[by].tolist(), "names": [str(at) for at in range(shown[by].max() + 1)]}
        for by in ("cluster", "role")
    }
    if "label" in shown:
        names = shown["label"].value_counts().index.drop("", errors="ignore")
        groupings["label"] = {
            "codes": names.get_indexer(shown["label"]).tolist(),
            "names": names.tolist(),
        }
    return {
        "total": len(nodes),
        "drawn": int(shown["x"].notna().sum()),
        "ids": shown["node"].tolist(),
        "names": shown["name"].tolist() if "name" in shown else None,
        "x": _whole(shown["x"], 4000),
        "y": _whole(shown["y"], 4000),
        "confidence": _whole(shown["confidence"], 100),
        "groupings": groupings,
        "colours": COLOURS,
        "grey": GREY,
    }


def _whole(values: pd.Series, scale: int) -> list[int]:
    return list(np.rint(values * scale).fillna(-1).astype(int).tolist())
