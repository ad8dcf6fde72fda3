"""What the models of clusters and of labels share: reading new rows as the fit read its own."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import read_ids
from hedgerow.columns.numbers import STRAY
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.construction.scaling import raw_values
from hedgerow.core.names import folded
from hedgerow.errors import InputError
from hedgerow.io.files import PathLike
from hedgerow.io.tables.formats import read_grid
from hedgerow.io.tables.options import Options
from hedgerow.model.anchors import Anchors
from hedgerow.model.archive import write_archive
from hedgerow.model.drift import moved_columns
from hedgerow.parallel import map_blocks

OTHERWISE = (
    "correct the cell or, if this file differs from the fit's, give --decimal or --date-order"
)
BLOCK_CELLS = 2**18


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A Schema, and what places a row.

    Attributes:
        schema: How to read the columns that the model needs.
        columns: Their names, in the anchors' order.
        anchors: Distinct rows of the fit.
        options: Those of the command that saved it, which `hedgerow apply` repeats.
    """

    task: ClassVar[str]
    schema: Schema
    columns: tuple[Hashable, ...]
    anchors: Anchors
    options: Mapping[str, Any]

    def __repr__(self) -> str:
        return f"<Model for {self.task}: {len(self.columns):,} columns>"

    def predict(self, X: Any) -> np.ndarray:
        """The cluster, or the label, of each row of a table or of a file."""
        return self.place(self.raw_rows(self.read(X))).iloc[:, 0].to_numpy()

    def apply(self, X: Any) -> pd.DataFrame:
        """All that the model says of each row, by id. `attrs["moved"]` names changed columns."""
        grid = self.read(X)
        raw = self.raw_rows(grid)
        frame, names = self.place(raw), [folded(name) for name in grid.frame.columns]
        frame.index = grid.frame.index.to_flat_index()
        if self.schema.id is not None and folded(self.schema.id) in names:
            frame.index = read_ids(grid.cells(names.index(folded(self.schema.id))), grid.typed)
        frame.attrs["moved"] = moved_columns(self.anchors, self.columns, raw)
        return frame.rename_axis("node")

    def save(self, path: PathLike) -> None:
        """Write a zip of JSON and arrays, which `load_model` opens."""
        write_archive(self, self.task, path)

    def read(self, X: Any, **options: Any) -> Grid:
        """The cells of a table or a file. `options` are those of `read_table`."""
        if isinstance(X, pd.Series) and X.index.isin(self.columns).sum() == len(self.columns) > 1:
            X = pd.DataFrame([X.to_dict()], [X.name])  # One row of a frame.
        if not isinstance(X, str | os.PathLike):
            return Grid.of(X.features if isinstance(X, Table) else X)
        schema = self.schema
        as_before: dict[str, Any] = {"encoding": self.options.get("encoding")}
        if schema.named:
            as_before["expected"] = list(schema.forms)
        elif schema.separator:
            as_before |= {"header": False, "separator": schema.separator}
        return read_grid(X, Options(**as_before | options))

    def raw_rows(self, grid: Grid) -> np.ndarray:
        """The values of the model's columns."""
        try:
            features = self.schema.transform(grid)
        except InputError as error:  # A model's columns are settled, so other advice applies.
            raise InputError(str(error).replace(STRAY, OTHERWISE)) from None
        if not len(features):
            raise InputError(f"{grid.place.name} has no rows")
        order = features.columns.get_indexer(pd.Index(self.columns, tupleize_cols=False))
        return raw_values(features, self.schema.levels)[:, order]

    def place(self, raw: np.ndarray) -> pd.DataFrame:
        """The results for raw rows, new ones or those outside a fit's sample."""
        size = max(256, BLOCK_CELLS // max(raw.shape[1], 64))
        tasks = [(raw[at : at + size],) for at in range(0, len(raw), size)]
        return pd.concat(map_blocks(self._place, tasks, step="Placing rows"), ignore_index=True)

    def _place(self, raw: np.ndarray) -> pd.DataFrame:
        raise NotImplementedError

    def check(self) -> None:
        """Raise some error unless the parts fit together, before any kernel trusts them."""
        anchors, divide = self.anchors, self.anchors.divide
        rows = {
            len(anchors.raw),
            len(anchors.counts),
            *((len(divide.places), len(divide.groups)) if divide else ()),
        }
        columns = {anchors.raw.shape[1], len(anchors.encoder.categorical), len(self.schema.forms)}
        if len(rows) > 1 or len(columns) > 1 or set(self.columns) != set(self.schema.forms):
            raise ValueError
        self.place(anchors.raw[[0, -1]])
