"""A matrix as a file or AnnData stores it, with what is known of its rows and columns."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.words import few

GENES = "Gene Expression"
TYPES = "feature_types"  # As scanpy calls the third column of 10x's features.tsv.


class Annotated(NamedTuple):
    """Dense or sparse values, and for each side a frame whose index holds its names."""

    values: Any
    rows: pd.DataFrame | None = None
    columns: pd.DataFrame | None = None
    notes: tuple[str, ...] = ()

    def transposed(self) -> "Annotated":
        return Annotated(self.values.T, self.columns, self.rows, self.notes)

    def genes_alone(self) -> "Annotated":
        """Beside genes, a few antibodies or sample tags have counts that would outweigh them."""
        if self.columns is None or TYPES not in self.columns:
            return self
        types = self.columns[TYPES].astype(str)
        genes = np.flatnonzero(types == GENES)
        if len(genes) in (0, len(types)):
            return self
        rest = [f"{kind} ({x:,})" for kind, x in types[types != GENES].value_counts().items()]
        note = f"Of the features, the {len(genes):,} genes were kept. Left out: {few(rest)}."
        values = sparse.csr_array(self.values) if sparse.issparse(self.values) else self.values
        return Annotated(values[:, genes], self.rows, self.columns.iloc[genes], (*self.notes, note))
