"""Choose the reader or the writer for a file."""

import io
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from hedgerow.columns.grid import Grid
from hedgerow.columns.table import Table
from hedgerow.columns.uses import as_table
from hedgerow.core.checks import check_choice
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.names import several
from hedgerow.errors import InputError
from hedgerow.io.convert import as_hypergraph
from hedgerow.io.files import PathLike, Source, read_source, suffix_of
from hedgerow.io.hypergraphs.benson import read_benson
from hedgerow.io.hypergraphs.edge_lists import (
    MARK,
    read_edge_list,
    without_comments,
    write_edge_list,
)
from hedgerow.io.hypergraphs.hif import read_hif, write_hif
from hedgerow.io.hypergraphs.hmetis import read_hmetis, write_hmetis
from hedgerow.io.hypergraphs.incidences import read_incidences, write_incidences
from hedgerow.io.hypergraphs.json_text import is_json, parse_json
from hedgerow.io.hypergraphs.xgi_json import is_xgi_json, read_xgi_json
from hedgerow.io.kinds import clear_kind, names_incidences
from hedgerow.io.output import atomic_write
from hedgerow.io.tables.formats import grid_of, is_binary_table
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.records import Records
from hedgerow.io.tables.workbooks import as_text, is_workbook, sheet_rows

KINDS = ("table", "edges", "incidences")

_WRITERS: dict[str, Callable[[Hypergraph, IO[str]], None]] = {
    "": write_hif,
    ".json": write_hif,
    ".hif": write_hif,
    ".hgr": write_hmetis,
    ".csv": write_incidences,
    ".tsv": partial(write_incidences, separator="\t"),
    ".txt": write_edge_list,
    ".edges": write_edge_list,
}


def load(
    source: PathLike,
    *,
    kind: str | None = None,
    id: Hashable | None = None,
    labels: Hashable | None = None,
    ignore: Iterable[Hashable] = (),
    categorical: Iterable[Hashable] = (),
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    date_order: str | None = None,
) -> Table | Hypergraph:
    """Read a file or folder as whatever it clearly is; "-" is standard input.

    `kind` is "table", "edges" or "incidences", for a file that could be more than one. The next
    four options are those of `as_table`, and the rest those of `read_table`. A hypergraph has no
    columns, so `labels` is then left to `node_labels`.
    """
    columns: Any = {"id": id, "labels": labels, "ignore": ignore, "categorical": categorical}
    options = Options(sheet, separator, decimal, encoding, header, date_order)
    found = read_any(source, kind, options, **columns)
    return as_table(found, **columns) if isinstance(found, Grid) else found


def read_any(
    path: PathLike, kind: str | None, options: Options, labels: Any = None, **columns: Any
) -> Grid | Hypergraph:
    """`load`, but for the last step: a table's cells stay as they came."""
    # Only a table has columns to name, or a header.
    about_columns = any(map(several, columns.values()))
    default = "table" if about_columns or options.header is not None else None
    found = _read(path, kind, default, options, labels)
    if about_columns and not isinstance(found, Grid):
        raise InputError(
            f"{path} was read as a hypergraph, which has no columns for --id, --ignore or "
            "--categorical; if it is a table, give --as table"
        )
    return found


def read(
    path: PathLike,
    *,
    kind: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
) -> Hypergraph:
    """Read a hypergraph: HIF, XGI's JSON, hMETIS, a Benson folder, hyperedges or incidences.

    Args:
        path: A file, which may be gzipped; a folder; or "-" for standard input.
        kind: "edges" for one hyperedge a line, or "incidences" for a table whose first two
            columns are hyperedge and node. Needed only if the file does not show it.
        sheet, separator, decimal, encoding, header: As for `read_table`.
    """
    found = _read(path, kind, "edges", Options(sheet, separator, decimal, encoding, header))
    if isinstance(found, Grid):
        raise InputError(
            f"{found.place.name} looks like a table; read it with read_table, "
            "or give kind='edges' or kind='incidences'"
        )
    return found


def write(H: Any, path: PathLike) -> None:
    """Write a hypergraph in the format that the name gives; "-" is HIF on standard output.

    `.json` and `.hif` are HIF, `.hgr` hMETIS, `.csv` and `.tsv` a table of incidences, `.txt` and
    `.edges` one hyperedge a line; `.gz` after any of them compresses. A `LossWarning` names what
    the format cannot hold. An existing file is replaced only on success.
    """
    graph = as_hypergraph(H)
    if graph is None:
        raise InputError(f"only a hypergraph can be written, not a {type(H).__name__}")
    writer = writer_for(path)
    with atomic_write(path) as stream:
        writer(graph, stream)


def writer_for(path: PathLike) -> Callable[[Hypergraph, IO[str]], None]:
    """The writer of the format that a name gives."""
    if suffix_of(path) not in _WRITERS:
        known = ", ".join(filter(None, _WRITERS))
        raise InputError(f"cannot tell a format from the name {path}; end it in one of {known}")
    return _WRITERS[suffix_of(path)]


def _read(
    path: PathLike, kind: str | None, default: str | None, options: Options, labels: Any = None
) -> Grid | Hypergraph:
    check_choice("the kind of input", kind or "table", KINDS)
    if path != "-" and (folder := Path(path).expanduser()).is_dir():
        if kind == "table":
            raise InputError(f"{path} is a folder, not a table")
        return read_benson(folder, options.encoding)
    source = read_source(path, options.encoding)
    if is_binary_table(source):
        return _read_binary(source, kind, options)
    if kind is None and source.suffix == ".hgr":
        return read_hmetis(source)
    if is_json(source) and (kind is None or source.suffix in (".json", ".hif")):
        if kind == "table":
            raise InputError(f"{source.name} is JSON, which is read as a hypergraph only")
        document = parse_json(source)
        return (read_xgi_json if is_xgi_json(document) else read_hif)(document, source.name)
    if source.suffix == ".hgr" and kind != "table":
        return read_hmetis(source)
    return _read_text(source, kind, default, options, labels)


def _read_text(
    source: Source, kind: str | None, default: str | None, options: Options, labels: Any
) -> Grid | Hypergraph:
    records = Records(source, options.separator)
    # The kind shows in the first lines, so a large table is not searched for comments.
    start = Source(
        source.name, source.suffix, b"".join(islice(io.BytesIO(source.utf8), 1000)), "utf-8"
    )
    plain = without_comments(start)
    listing = records if plain is start else Records(plain, options.separator)
    rows = [row for _, row in listing.head]
    if source.suffix == ".edges" or source.utf8.startswith(MARK.encode()):
        kind = kind or "edges"
    # An empty file is a fault as a table, but it is how a list of no hyperedges is written.
    kind = kind or (clear_kind(rows) if rows or default != "edges" else None) or default
    if kind is None and labels is not None and str(labels) in rows[0]:
        kind = "table"
    if kind is None:
        raise InputError(
            f"{source.name} could be a table or one hyperedge a line{_odd_line(listing)}; "
            "say which with --as table or --as edges (or --as incidences for edge,node pairs)"
        )
    if kind == "edges":
        listing = Records(without_comments(source), options.separator)
        return read_edge_list((row for _, row in listing), source.name)
    if kind == "table":
        return grid_of(source, options, records)
    return _read_incidences(source, options, rows)


def _odd_line(records: Records) -> str:
    width = len(records.head[0][1])
    for line, row in records.head:
        if len(row) != width:
            return f" (line {line} has {len(row)} cells, the first has {width})"
    return ""


def _read_binary(source: Source, kind: str | None, options: Options) -> Grid | Hypergraph:
    if is_workbook(source):
        name, filled = sheet_rows(source, options.sheet)
        if kind == "edges":
            return read_edge_list(map(as_text, filled.values()), name)
        head = [as_text(row) for row in list(filled.values())[:200]]
        if (kind or clear_kind(head)) == "incidences":
            return _read_incidences(source, options, head)
        return grid_of(source, options)
    grid = grid_of(source, options)
    if kind == "edges":
        rows = grid.frame.astype(object).where(grid.frame.notna(), "").to_numpy().tolist()
        return read_edge_list(map(as_text, rows), source.name)
    if kind == "incidences" or (kind is None and names_incidences(grid.frame.columns)):
        return read_incidences(grid)
    return grid


def _read_incidences(source: Source, options: Options, rows: list[list[str]]) -> Hypergraph:
    if options.header is None and any(map(names_incidences, rows[:51])):
        options = replace(options, header=True)
    return read_incidences(grid_of(source, options))
