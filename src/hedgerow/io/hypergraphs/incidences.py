"""Tables with a row for each (hyperedge, node) pair, in files and as pandas frames."""

from collections.abc import Hashable, Sequence
from typing import IO, Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Cells, Place, typed_ids
from hedgerow.columns.frames import as_frame
from hedgerow.columns.grid import Grid
from hedgerow.columns.typed import typed_frame
from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name, folded
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.assembly import assemble, incidence_details, lookalikes
from hedgerow.io.hypergraphs.writing import (
    TYPES_OF_IDS,
    edge_ids_of,
    has_properties,
    id_cells,
    incidences_of,
    is_weighted,
    warn_of_loss,
)
from hedgerow.io.kinds import known_columns
from hedgerow.io.tables.csv_output import cell_text, write_rows

_HOLDS = (
    "hyperedge weights",
    "hyperedge properties",
    "hyperedge ids",
    "empty hyperedges",
    "isolated nodes",
    "directions",
    "incidence weights",
)


def id_columns(names: Sequence[Hashable], owner: str) -> tuple[int, int]:
    """The hyperedge and the node column: by name, or else the first two without a meaning."""
    known = known_columns(names)
    free = (at for at in range(len(names)) if at not in known.values())
    found = [known[part] if part in known else next(free, -1) for part in ("edge", "node")]
    if -1 in found:
        raise InputError(f"{owner} needs a column of hyperedges and one of nodes")
    return found[0], found[1]


def from_pandas(
    frame: Any,
    *,
    edge: Hashable | None = None,
    node: Hashable | None = None,
    weight: Hashable | None = None,
    property: Hashable | None = None,
) -> Hypergraph:
    """A hypergraph from a pandas or Polars frame with a row for each (hyperedge, node) pair.

    The arguments name columns; by default those called `edge`, `node` (or else the first two),
    `weight` and `property` are used. A row without a node is an empty hyperedge, and one without
    a hyperedge an isolated node. Other columns become attributes.

    >>> from_pandas(pd.DataFrame({"edge": ["a", "a", "b"], "node": [1, 2, 2]})).edges
    [(1, 2), (2,)]
    """
    frame = as_frame(frame)
    wanted = {"edge": edge, "node": node, "weight": weight, "property": property}
    chosen = {
        part: find_name(frame.columns, name, "column", "the table")
        for part, name in wanted.items()
        if name is not None
    }
    return read_incidences(Grid(frame, Place()), chosen)


def read_incidences(grid: Grid, chosen: dict[str, int] | None = None) -> Hypergraph:
    """The hypergraph in a table of incidences."""
    frame, place, chosen = grid.frame, grid.place, chosen or {}
    names = [None if at in chosen.values() else name for at, name in enumerate(frame.columns)]
    for part, at in chosen.items():
        names = [None if name == part else name for name in names]
        names[at] = part
    parts = known_columns(names)
    parts["edge"], parts["node"] = id_columns(names, place.name)
    if not grid.typed:
        forms = dict.fromkeys(range(len(names)), "lenient")
        forms |= {parts[part]: "ids" for part in ("edge", "node", "property") if part in parts}
        weighing = [parts.get("weight"), parts.get("incidence_weight")]
        frame = typed_frame(grid, {at: form for at, form in forms.items() if at not in weighing})
    columns = {part: frame.iloc[:, at] for part, at in parts.items()}
    edge_ids, edge_of = _numbered(columns["edge"])
    nodes, node_of = _numbered(columns["node"])
    paired = (edge_of >= 0) & (node_of >= 0)
    count = int(paired.sum())
    rest = [frame.iloc[:, at] for at in range(frame.shape[1]) if at not in parts.values()]

    weights = properties = None
    directions: list[Any] = [None] * count
    own_weights: list[Any] = [None] * count
    if "incidence_weight" in columns:
        own_weights = _values(_numbers(columns["incidence_weight"], place)[paired])
    if "weight" in columns:
        column = _numbers(columns["weight"], place)
        shared, clash = _by_edge(column, edge_of, len(edge_ids))
        if clash is None:
            weights = [1 if value is None else value for value in shared]
        elif "incidence_weight" in columns:
            rest.append(column)
        else:
            own_weights = _values(column[paired])
    if "property" in columns:
        properties, clash = _by_edge(columns["property"], edge_of, len(edge_ids))
        if clash is not None:
            raise InputError(
                f"{place.cell(clash, columns['property'].name)}: "
                f"hyperedge {edge_ids[edge_of[clash]]!r} has another property in an earlier row"
            )
    if "direction" in columns:
        words = [value and folded(value) for value in _values(columns["direction"][paired])]
        if set(words) <= {"head", "tail", None}:
            directions = words
        else:
            rest.append(columns["direction"])
    of_edges, of_pairs = _attributes(rest, edge_of, len(edge_ids), paired)
    edge_of, node_of = edge_of[paired], node_of[paired]
    annotations = Annotations(
        edge_ids=tuple(edge_ids),
        edges=of_edges,
        notes=grid.notes + lookalikes(nodes),
        network_type="directed" if any(directions) else "undirected",
        incidences=incidence_details(edge_of, node_of, directions, own_weights, of_pairs),
    )
    return assemble(
        place.name, nodes, len(edge_ids), edge_of, node_of, annotations, weights, properties
    )


def _numbered(column: pd.Series) -> tuple[list[Any], np.ndarray]:
    codes, ids = pd.factorize(column)
    return [whole(value) for value in ids.tolist()], codes


def _values(column: pd.Series) -> list[Any]:
    ids, codes = _numbered(column)
    return list(map([*ids, None].__getitem__, codes.tolist()))


def _numbers(column: pd.Series, place: Place) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    for row in np.flatnonzero(column.notna() & ~np.isfinite(numbers)):
        cells = Cells(column, place)
        cells.refuse(cells.codes[row], "is not a finite number, as a weight must be")
    return numbers


def _by_edge(column: pd.Series, edge_of: np.ndarray, count: int) -> tuple[list[Any], int | None]:
    """Each hyperedge's first value in a column, and the first row that disagrees, if any."""
    values, codes = _numbered(column)
    rows = np.flatnonzero((codes >= 0) & (edge_of >= 0))
    edges, firsts = np.unique(edge_of[rows], return_index=True)
    chosen = np.full(count, -1)
    chosen[edges] = codes[rows[firsts]]
    clashes = rows[chosen[edge_of[rows]] != codes[rows]]
    shared = list(map([*values, None].__getitem__, chosen.tolist()))
    return shared, int(clashes[0]) if len(clashes) else None


def _attributes(
    columns: list[pd.Series], edge_of: np.ndarray, count: int, paired: np.ndarray
) -> tuple[dict[int, Any], list[Any]]:
    """A column describes hyperedges if it is the same all through each, or else incidences."""
    of_edges: dict[int, Any] = {}
    of_pairs: dict[int, Any] = {}
    for column in columns:
        shared, clash = _by_edge(column, edge_of, count)
        values, owners = (
            (shared, of_edges) if clash is None else (_values(column[paired]), of_pairs)
        )
        for at, value in enumerate(values):
            if value is not None:
                owners.setdefault(at, {})[str(column.name)] = value
    return of_edges, list(map(of_pairs.get, range(int(paired.sum()))))


def _columns(H: Hypergraph, nodes: Sequence[Any], edges: Sequence[Any]) -> dict[str, list[Any]]:
    each = incidences_of(H)
    empty = np.flatnonzero(H.sizes == 0)
    isolated = np.flatnonzero(np.bincount(H.members, minlength=len(H.nodes)) == 0)
    edge_of = np.concatenate([each.edges, empty, np.full(len(isolated), -1)]).astype(int)
    node_of = np.concatenate([each.nodes, np.full(len(empty), -1), isolated]).astype(int)
    order = np.argsort(np.where(edge_of < 0, len(edges), edge_of), kind="stable")
    pairs = np.where(order < len(each.edges), order, -1)

    def pick(values: Sequence[Any], positions: np.ndarray) -> list[Any]:
        return list(map([*values, None].__getitem__, positions.tolist()))

    columns = {"edge": pick(edges, edge_of[order]), "node": pick(nodes, node_of[order])}
    if is_weighted(H):
        columns["weight"] = pick(H.weights.tolist(), edge_of[order])
    if has_properties(H):
        columns["property"] = pick(H.properties, edge_of[order])
    if any(each.directions):
        columns["direction"] = pick(each.directions, pairs)
    if set(each.weights) - {None}:
        columns["incidence_weight"] = pick(each.weights, pairs)
    return columns


def to_pandas(H: Hypergraph) -> pd.DataFrame:
    """A row for each (hyperedge, node) pair, as `from_pandas` reads it."""
    warn_of_loss(H, "a table of incidences", _HOLDS)
    columns = _columns(H, H.nodes, edge_ids_of(H))
    # Objects, so that integer ids do not turn into floats beside a gap.
    frame = pd.DataFrame({name: pd.Series(cells, dtype=object) for name, cells in columns.items()})
    for name, cells in columns.items():
        if name.endswith("weight"):
            frame[name] = frame[name].astype(float)
        elif set(map(type, cells)) in ({int}, {str}):
            frame[name] = frame[name].infer_objects()
    return frame


def write_incidences(H: Hypergraph, stream: IO[str], separator: str = ",") -> None:
    """Write the table of `to_pandas`."""
    target = "a table of incidences"
    nodes, exact_nodes = id_cells(H.nodes, target)
    edges, exact_edges = id_cells(edge_ids_of(H), target)
    lost = [] if exact_nodes and exact_edges else [TYPES_OF_IDS]
    properties = [value for value in dict.fromkeys(H.properties) if value is not None]
    if "" in properties or typed_ids([str(value).strip() for value in properties]) != properties:
        lost.append("the types of these properties")
    warn_of_loss(H, target, _HOLDS, lost)
    columns = _columns(H, nodes, edges)
    if "property" in columns:
        columns["property"] = [None if x is None else cell_text(x) for x in columns["property"]]
    write_rows(stream, [columns], separator)
    write_rows(stream, zip(*columns.values(), strict=True), separator)
