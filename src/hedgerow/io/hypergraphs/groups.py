"""The hypergraph in a table, by the columns that the user names."""

import re
import shlex
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from hedgerow.columns.cells import MISSING
from hedgerow.columns.grid import Grid
from hedgerow.columns.missing import blanked, by_column
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name, several
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.incidences import read_incidences
from hedgerow.io.hypergraphs.row_edges import read_members

_INTEGRAL = re.compile(r"[0-9]+(?:\.0)?")


@dataclass(frozen=True)
class Groups:
    """Which columns hold the groups. See `from_pandas` for the fields."""

    edge: Hashable | None = None
    node: Hashable | None = None
    members: Hashable | None = None
    member_separator: str | None = None
    weight: Hashable | None = None
    property: Hashable | None = None

    def __post_init__(self) -> None:
        if self.members is not None and self.node is not None:
            raise InputError("give --members for lists in cells or --node for one a row, not both")
        if self.members is None and self.member_separator is not None:
            raise InputError("--member-separator applies to --members only")

    def __bool__(self) -> bool:
        return any(name is not None for name in vars(self).values())

    def read(self, grid: Grid, ignore: Iterable[Hashable] = (), missing: Any = ()) -> Hypergraph:
        """The hypergraph, without the columns to `ignore`, and with `missing` values as blanks."""
        grid, owner = grid.dense(), grid.place.name
        grid = grid.showing_index() if any(grid.frame.index.names) else grid
        names = grid.frame.columns
        ignored = [names[find_name(names, name, "column", owner)] for name in several(ignore)]
        grid = replace(grid, frame=grid.frame.drop(columns=ignored))
        grid = blanked(grid, unknown := by_column(grid, several(missing), None))
        chosen = {
            part: find_name(grid.frame.columns, name, "column", owner)
            for part, name in vars(self).items()
            if name is not None and part != "member_separator"
        }
        if len(set(chosen.values())) < len(chosen):
            raise InputError(f"{' and '.join(chosen)} must be different columns of {owner}")
        if self.members is None:
            ids = [chosen[part] for part in ("edge", "node") if part in chosen and not grid.typed]
            return read_incidences(reduce(_tidied, ids, grid), chosen)
        at = chosen.pop("members")
        return read_members(grid, at, chosen, self.member_separator, unknown.get(at, ()))


def _tidied(grid: Grid, at: int) -> Grid:
    """Ids as an export leaves them: 14620.0 for 14620, and among integers NA for none."""
    cells, frame = grid.cells(at), grid.frame.copy(deep=False)
    texts = [str(whole(value)) for value in cells.values]
    marks = sorted(MISSING.intersection(texts) - {""})
    if all(_INTEGRAL.fullmatch(text) for text in texts if text not in MISSING):
        texts, marks = ["" if x in MISSING else x.removesuffix(".0") for x in texts], []
    if texts != cells.values:
        frame.isetitem(at, np.array(texts, object)[cells.codes])
    notes = [
        f"In {cells.name}, {x} is an id; --missing {shlex.quote(x)} makes it unknown."
        for x in marks[:3]
    ]
    return replace(grid, frame=frame).noting(*notes)


def from_pandas(
    frame: Any,
    *,
    edge: Hashable | None = None,
    node: Hashable | None = None,
    members: Hashable | None = None,
    member_separator: str | None = None,
    weight: Hashable | None = None,
    property: Hashable | None = None,
) -> Hypergraph:
    """A hypergraph from a frame of any library. The arguments name columns.

    Args:
        edge, node: For a row for each (hyperedge, node) pair, such as order lines. By default those
            called so, or else the first two. A row without a node is an empty hyperedge, and one
            without a hyperedge an isolated node.
        members: For a row for each hyperedge: the column of lists, or of text such as `a; b`.
            `edge` then gives the hyperedges' ids.
        member_separator: What stands between the members in such text. By default it is inferred.
        weight, property: By default those called so. Other columns become attributes.

    >>> import pandas as pd
    >>> from_pandas(pd.DataFrame({"edge": ["a", "a", "b"], "node": [1, 2, 2]})).edges
    [(1, 2), (2,)]
    >>> from_pandas(pd.DataFrame({"authors": ["Oak, A.; Elm, B."]}), members="authors").edges
    [('Oak, A.', 'Elm, B.')]
    """
    return Groups(edge, node, members, member_separator, weight, property).read(Grid.of(frame))
