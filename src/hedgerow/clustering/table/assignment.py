"""From the clusters of a sample to a model, and through it to those of every point."""

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.clustering.fit import Fit
from hedgerow.clustering.trust import Evidence
from hedgerow.construction.features.sample import unscaled
from hedgerow.dataset import Dataset
from hedgerow.model.base import Rows
from hedgerow.model.clusters import ClusterModel
from hedgerow.model.exemplars import Exemplars

CELLS_AT_ONCE = 2**23


def assign_all(data: Dataset, exemplars: Exemplars, evidence: Evidence, method: str) -> Fit:
    """Every point is assigned as a new row would be, so that a saved model agrees with the fit."""
    table, points = data.compared, data.points
    columns = tuple(points.columns.tolist())
    model = ClusterModel(
        table.schema.only(columns),
        columns,
        exemplars,
        options={},
        levels=evidence.levels,
        chosen=evidence.chosen,
        reduction=data.reduction,
    )
    blocks: list[tuple[pd.DataFrame, sparse.csr_array]] = []
    for part in np.array_split(np.arange(len(points)), 1 + points.values.size // CELLS_AT_ONCE):
        weighted = data.reduced and data.reduced.weighted[points.first_row[part]]
        blocks += Rows(unscaled(table, points, part), weighted).map(model.vote)
    frames, memberships = zip(*blocks, strict=True)
    answers = pd.concat(frames, ignore_index=True)
    return Fit(
        levels=answers.filter(like="level_").to_numpy(),
        memberships=sparse.vstack(memberships, "csr"),
        outlier=answers["outlier"].to_numpy(),
        odd_in=answers["odd_in"].to_numpy(object),
        evidence=evidence,
        method=method,
        model=model,
    )
