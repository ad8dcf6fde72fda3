"""Columns that had one value in the fit. They define nothing, but any other value is news."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace

import numpy as np

from hedgerow.columns.forms import Form
from hedgerow.columns.grid import Grid
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.construction.features.scaling import raw_values
from hedgerow.core.ids import whole
from hedgerow.core.names import folded
from hedgerow.errors import InputError


@dataclass(frozen=True, eq=False)
class Constants:
    """How to read those columns, and the value of each, or its category's code."""

    schema: Schema
    values: np.ndarray

    @classmethod
    def of(cls, table: Table, varying: Collection[Hashable]) -> "Constants | None":
        """The table's other columns, but for empty ones; None if there are none."""
        rest = table.features.loc[:, ~table.features.columns.isin(varying)]
        values = np.fmax.reduce(raw_values(rest, table.schema.only(rest).levels))
        known = values == values
        return cls(table.schema.only(rest.columns[known]), values[known]) if known.any() else None

    @property
    def columns(self) -> list[Hashable]:
        return list(self.schema.forms)

    def changed(self, grid: Grid) -> np.ndarray:
        """Which cells hold another value. A missing cell or an absent column has not changed."""
        grid, names = grid.dense(), self.columns
        present = set(map(folded, [*grid.frame.columns, *grid.frame.index.names]))
        by_name = grid.named and self.schema.named
        kept = np.array([not by_name or folded(name) in present for name in names])
        schema = self.schema.only(name for name, there in zip(names, kept, strict=True) if there)
        changed, values = np.zeros((len(grid.frame), len(names)), bool), self.values[kept]
        if not kept.any():
            return changed
        try:
            raw = raw_values(schema.transform(grid), schema.levels)
        except InputError:  # A word where the number was: the cells are compared as words.
            forms = {
                name: Form("category", levels=form.levels or (whole(value),))
                for (name, form), value in zip(schema.forms.items(), values.tolist(), strict=True)
            }
            schema, values = replace(schema, forms=forms), np.zeros(len(forms))
            raw = raw_values(schema.transform(grid), schema.levels)
        changed[:, kept] = (raw != values) & (raw == raw)
        return changed
