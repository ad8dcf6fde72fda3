"""Choose the reader or the writer for a file."""

import io
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.table import Table
from hedgerow.errors import InputError
from hedgerow.io.benson import read_benson
from hedgerow.io.columns import assign_parts
from hedgerow.io.converters import as_hypergraph
from hedgerow.io.delimited import read_delimited
from hedgerow.io.edge_lists import MARK, read_edge_list, without_comments, write_edge_list
from hedgerow.io.files import PathLike, Source, read_source, suffix_of
from hedgerow.io.hif import read_hif, write_hif
from hedgerow.io.hmetis import read_hmetis, write_hmetis
from hedgerow.io.incidence_tables import (
    id_columns,
    known_columns,
    read_incidences,
    write_incidences,
)
from hedgerow.io.json_text import is_json, parse_json
from hedgerow.io.kinds import clear_kind, names_incidences
from hedgerow.io.names import several
from hedgerow.io.output import atomic_write
from hedgerow.io.reading import Options, Reading
from hedgerow.io.records import Records
from hedgerow.io.tables import is_binary_table, read_any_table
from hedgerow.io.workbooks import as_text, is_workbook, sheet_rows
from hedgerow.io.xgi_json import is_xgi_json, read_xgi_json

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
    ignore, categorical = several(ignore), several(categorical)
    lenient = [*several(labels), *ignore, *categorical]
    options = Options(sheet, separator, decimal, header, date_order, (), several(id), lenient)
    about_columns = id is not None or bool(ignore or categorical)
    # Only a table has columns to name, or a header.
    default = "table" if about_columns or header is not None else None
    found = _read(source, kind, default, encoding, options)
    if isinstance(found, Reading):
        return assign_parts(found, options, id, labels, ignore, categorical)
    if about_columns:
        raise InputError(
            f"{source} was read as a hypergraph, which has no columns for --id, --ignore or "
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
    found = _read(path, kind, "edges", encoding, Options(sheet, separator, decimal, header))
    if isinstance(found, Reading):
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
    path: PathLike, kind: str | None, default: str | None, encoding: str | None, options: Options
) -> Reading | Hypergraph:
    if kind not in (None, *KINDS):
        raise InputError(f"the kind of input must be table, edges or incidences, not {kind!r}")
    if path != "-" and (folder := Path(path).expanduser()).is_dir():
        if kind == "table":
            raise InputError(f"{path} is a folder, not a table")
        return read_benson(folder, encoding)
    source = read_source(path, encoding)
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
    return _read_text(source, kind, default, options)


def _read_text(
    source: Source, kind: str | None, default: str | None, options: Options
) -> Reading | Hypergraph:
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
    if kind is None and _has_column(rows[0], options):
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
        return read_delimited(records, options)
    return _read_incidences(partial(read_delimited, records), options, rows)


def _has_column(header: list[str], options: Options) -> bool:
    return any(str(name) in header for name in options.lenient)


def _odd_line(records: Records) -> str:
    width = len(records.head[0][1])
    for line, row in records.head:
        if len(row) != width:
            return f" (line {line} has {len(row)} cells, the first has {width})"
    return ""


def _read_binary(source: Source, kind: str | None, options: Options) -> Reading | Hypergraph:
    reader = partial(read_any_table, source)
    if is_workbook(source):
        name, filled = sheet_rows(source, options.sheet)
        if kind == "edges":
            return read_edge_list(map(as_text, filled.values()), name)
        head = [as_text(row) for row in list(filled.values())[:200]]
        if (kind or clear_kind(head)) == "incidences":
            return _read_incidences(reader, options, head)
        return reader(options)
    reading = reader(options if kind in (None, "table") else replace(options, lenient=()))
    if kind == "edges":
        rows = reading.frame.astype(object).where(reading.frame.notna(), "").to_numpy().tolist()
        return read_edge_list(map(as_text, rows), source.name)
    if kind == "incidences" or (kind is None and names_incidences(reading.frame.columns)):
        return read_incidences(reading)
    return reading


def _read_incidences(
    reader: Callable[[Options], Reading], options: Options, rows: list[list[str]]
) -> Hypergraph:
    header = options.header
    if header is None and any(map(names_incidences, rows[:51])):
        header = True
    return read_incidences(
        reader(replace(options, header=header, choose=_incidence_parts, exact=True))
    )


def _incidence_parts(names: Any, owner: str) -> dict[int, str]:
    known = known_columns(names)
    parts = dict.fromkeys(range(len(names)), "lenient")
    for part in ("weight", "incidence_weight"):
        parts.pop(known.get(part, -1), None)
    exact = [*id_columns(names, owner), *([known["property"]] if "property" in known else [])]
    return parts | dict.fromkeys(exact, "ids")
