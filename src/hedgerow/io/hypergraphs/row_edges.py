"""Tables with a row for each hyperedge: its members in one cell, or a pair in two."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import UNKNOWN, holds_lists
from hedgerow.columns.grid import Grid
from hedgerow.columns.id_columns import checked_ids, faulty_ids, read_ids, suggests_id
from hedgerow.columns.members import find_separator, split_members
from hedgerow.columns.missing import is_one_of
from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.ids import is_missing, plain, whole
from hedgerow.core.names import folded
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.assembly import (
    assemble,
    edge_of_each,
    lookalikes,
    number,
    numbered_words,
)
from hedgerow.io.hypergraphs.attributes import described, read_weights, values_of, with_types
from hedgerow.io.kinds import AMOUNTS, known_columns, pair_columns

NO_MEMBERS = UNKNOWN | {"NA", "N/A", "NaN", "nan", "None", "NULL", "null"}


def read_members(
    grid: Grid, at: int, chosen: dict[str, int], separator: str | None, missing: Sequence[str]
) -> Hypergraph:
    """A hyperedge for each row, whose members are listed in the column at a position."""
    cells, notes = grid.cells(at), []
    records = InputError(f"{grid.place.name}, column {cells.name!r} lists records, not names")

    def known(members: list[Any]) -> list[Any]:
        return [x for x in members if not is_one_of(x, missing)] if missing else members

    if holds_lists(cells.column) or any(isinstance(x, tuple) for x in cells.column.iloc[:100]):
        lists = [known(_listed(cell)) for cell in cells.column.tolist()]
        try:
            nodes, node_of = number((), [member for members in lists for member in members])
        except TypeError:
            raise records from None
    else:
        texts = ["" if value in NO_MEMBERS else str(whole(value)) for value in cells.values]
        if any(text.startswith(("[{", '{"')) and ":" in text for text in texts):
            raise records
        mark = separator or find_separator(texts)
        split = [known(split_members(text, mark)) for text in texts]
        lists = [split[code] for code in cells.codes.tolist()]
        nodes, node_of = numbered_words([member for members in lists for member in members])
        if mark and not separator:
            notes.append(
                f"The cells of {cells.name!r} were split at each {mark!r}; --member-separator sets "
                "another mark."
            )
    return _assembled(grid, [at], chosen, nodes, list(map(len, lists)), node_of, notes)


def read_pairs(grid: Grid) -> Hypergraph:
    """An edge list: a hyperedge for each row, of its `source` and `target` or first two cells."""
    used = pair_columns(grid.frame.columns) or [0, 1]
    ends = grid.frame.iloc[:, used].astype(object)
    lists = [_listed(pair) for pair in ends.to_numpy().tolist()]
    words = [member for members in lists for member in members]
    nodes, node_of = number((), words) if grid.typed else numbered_words(list(map(str, words)))
    one, other = ends.columns
    notes = [
        f"Each row was read as a pair of nodes, from {one!r} and {other!r}, without direction."
    ]
    amounts = (at for at, name in enumerate(grid.frame.columns) if folded(name) in AMOUNTS)
    chosen = (
        {}
        if "weight" in known_columns(grid.frame.columns)
        else dict(zip(["weight"], amounts, strict=False))
    )
    return _assembled(grid, used, chosen, nodes, list(map(len, lists)), node_of, notes)


def _listed(cell: Any) -> list[Any]:
    members = cell if pd.api.types.is_list_like(cell) else [cell]
    if isinstance(cell, set | frozenset):
        members = sorted(cell, key=repr)
    found = (x.strip() if isinstance(x, str) else whole(plain(x)) for x in members)
    return [member for member in found if not is_missing(member) and str(member)]


def _assembled(
    grid: Grid,
    used: list[int],
    chosen: dict[str, int],
    nodes: list[Any],
    sizes: list[int],
    node_of: np.ndarray,
    notes: list[str],
) -> Hypergraph:
    names = [None if at in used else name for at, name in enumerate(grid.frame.columns)]
    parts = {
        x: at for x, at in known_columns(names).items() if x in ("weight", "property")
    } | chosen
    ids = checked_ids(grid.cells(parts["edge"]), grid.typed) if "edge" in parts else None
    for at in (at for at, name in enumerate(names) if ids is None and suggests_id(name, at)):
        if not len(faulty_ids(found := read_ids(grid.cells(at), grid.typed))):
            ids, parts["edge"] = found, at
    frame, weights = with_types(grid, parts, used), None
    if "weight" in parts:
        given = read_weights(frame.iloc[:, parts["weight"]], grid.place)
        weights, gaps = given.fillna(1).to_numpy(), f"; {given.isna().sum():,} missing count as 1"
        notes.append(f"Column {given.name!r} gives the weights{gaps * given.hasnans}.")
    rest = [
        at for at in range(len(names)) if at not in (*used, parts.get("edge"), parts.get("weight"))
    ]
    annotations = Annotations(
        edge_ids=None if ids is None else tuple(ids.tolist()),
        edges=described({str(names[at]): values_of(frame.iloc[:, at]) for at in rest}),
        notes=(*grid.notes, *notes, *lookalikes(nodes)),
    )
    properties = values_of(frame.iloc[:, parts["property"]]) if "property" in parts else None
    edge_of = edge_of_each(sizes)
    return assemble(
        grid.place.name, nodes, len(sizes), edge_of, node_of, annotations, weights, properties
    )
