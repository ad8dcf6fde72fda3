"""The oddest rows or nodes, each with its reason."""

import numpy as np
import pandas as pd

from hedgerow.clustering.result import Clustering
from hedgerow.construction.features.sample import unscaled
from hedgerow.dataset import Dataset
from hedgerow.description.columns import Columns, title
from hedgerow.description.units import percent
from hedgerow.model.exemplars import ODD

MOST = 50
LOOSE = 0.5  # A node with less of its company in its own cluster is hardly held by it.


def oddest(data: Dataset, clustering: Clustering, columns: Columns, values: bool) -> pd.DataFrame:
    """By node, the oddest first: `position`, `outlier` and `reason`.

    A reason gives a row's own values only with `values`.
    """
    scores, placed = clustering.outlier, clustering.labels >= 0
    odd = scores > ODD if data.kind == "table" else clustering.confidence < LOOSE
    rows = np.flatnonzero(odd & placed)
    rows = rows[np.lexsort((data.vertices.of_node[rows], -scores[rows]))[:MOST]]
    if data.kind != "table":
        shares = map(percent, clustering.confidence[rows])
        reasons = [f"{share} of its neighbourhood is in its own cluster" for share in shares]
    elif data.reduced is not None:
        assert clustering.odd_in is not None
        reasons = [f"unusually much of {names}" for names in clustering.odd_in[rows]]
    else:
        reasons = _reasons(data, clustering, columns, rows, values) if len(rows) else []
    frame = pd.DataFrame({"position": rows, "outlier": scores[rows], "reason": reasons})
    return frame.set_axis(
        pd.Index([data.nodes[at] for at in rows.tolist()], name="node", tupleize_cols=False)
    )


def _reasons(
    data: Dataset, clustering: Clustering, columns: Columns, rows: np.ndarray, values: bool
) -> list[str]:
    """The columns to blame, and on which side of its neighbours the row lies in each."""
    assert clustering.model is not None
    exemplars = clustering.model.exemplars
    raw = unscaled(data.table, data.points, data.points.of_row[rows])
    found, number_of = exemplars.find(raw), {name: at for at, name in enumerate(columns.names)}

    def reason(at: int, column: int) -> str:
        name, own = data.points.columns.tolist()[column], raw[at, column]
        if name not in number_of:
            cell = data.table.features[name].iloc[rows[at]]
            cell = f"{cell:g}" if isinstance(cell, float) else cell
            return f"unusual {title(name)}" + f" ({cell})" * values
        near, units = found.near[at], columns.units(number_of[name])
        usual = pd.Series(exemplars.raw[near[near >= 0], column]).dropna().median()
        if np.isnan(own) or np.isnan(usual):
            return f"unusual {title(name)}"
        words = f"{units.sides[int(own > usual)]} {title(name)}"
        return words + f" ({units.words(own)} against {units.words(usual)})" * values

    return [
        ", ".join(reason(at, column) for column in blamed[blamed >= 0]) or "no single column"
        for at, blamed in enumerate(found.blame)
    ]
