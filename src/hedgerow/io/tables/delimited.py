"""CSV, TSV and their kin: the first rows give the layout, and Arrow reads every cell as text."""

import csv
import io
from itertools import islice
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.columns.numbers import is_number
from hedgerow.core.words import counted
from hedgerow.errors import InputError
from hedgerow.io.tables.layout import Layout, find_layout, is_called_total, used_width
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.records import Records
from hedgerow.io.tables.separators import SPACES
from hedgerow.parallel import thread_count


def read_rows(records: Records, layout: Layout, least: int = 1) -> Grid:
    """The cells below the header, in at least so many columns."""
    body, notes = _regular(records, layout), list(records.notes)
    regular = body is not None
    if body is None:
        body = _parse(_made_regular(records, layout, notes), ",", len(layout.names))
    if (blank := _blank_rows(body)) is not None:
        body = body.filter(pc.invert(blank))
    if bare := records.count_bare() if blank is not None or not regular else 0:
        notes.append(f"Skipped {counted(bare, 'row')} of bare separators.")
    # A separator at the end of each line makes no column.
    width = len(layout.names)
    while (
        width > least and layout.is_nameless(width - 1) and body[width - 1].null_count == len(body)
    ):
        width -= 1
    frame = body.select(range(width)).to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow"))
    frame.columns = pd.Index(layout.names[:width])
    place = Place(records.name, lambda row: f"line {records.line_of(layout.start + row)}")
    return Grid(frame, place, (*layout.notes, *notes), False, records.separator, layout.header)


def _parse(data: Any, separator: str, width: int, quoted: bool = True) -> pa.Table:
    names = list(map(str, range(width)))
    types = dict.fromkeys(names, pa.large_string())
    if not len(data):
        return pa.schema(types).empty_table()
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(
            use_threads=thread_count() > 1,
            block_size=min(2**30, 2**20 + 2**14 * width),
            column_names=names,
        ),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted),
        pyarrow.csv.ConvertOptions(
            check_utf8=False, column_types=types, null_values=[""], strings_can_be_null=True
        ),
    )


def _regular(records: Records, layout: Layout) -> pa.Table | None:
    """The rows below the header, if each has just the cells that it should."""
    data, separator, width = records.data, records.separator, len(layout.names)
    quoted, rows = b'"' in data, records.head[layout.start :]
    if not rows:
        return None
    start = sum(map(len, islice(io.BytesIO(data), rows[0][0] - records.skipped - 1)))
    try:
        body = _parse(memoryview(data)[start:], separator, max(width, len(rows[0][1])), quoted)
    except pa.ArrowException:
        return None
    # A quotation mark that is left open takes the rest of the file for the last cell.
    ended = (body[-1][-1].as_py() or "").endswith("\n")
    closed = width > 1 and data[-99:].rstrip().endswith(b'\n"')
    unclosed = (ended and not closed) or (not data.endswith(b"\n") and data.count(b'"') % 2)
    spare = any(column.null_count < len(body) for column in body.columns[width:])
    aligned = separator == SPACES and (b"\t" in data or any(x.null_count for x in body.columns))
    padded = quoted and any(pc.any(pc.starts_with(x, ' "')).as_py() for x in body.columns)
    return None if unclosed or spare or aligned or padded else body


def _made_regular(records: Records, layout: Layout, notes: list[str]) -> bytes:
    """The rows written again at the header's width, or a message on one that cannot be."""
    name, width, short, line = records.name, len(layout.names), [], 0
    named = width
    while layout.header and named > 1 and layout.is_nameless(named - 1):
        named -= 1
    writer, row = csv.writer(text := io.StringIO()), list[str]()
    for line, row in islice(records, layout.start, None):
        if len(row) > width and used_width(row) > width:
            raise InputError(
                f"{name}, line {line}: there are {used_width(row)} cells, but the table has "
                f"{counted(width, 'column')}; put quotes around a cell that holds "
                f"{records.separator!r}, or give --separator"
            )
        if len(row) < named:
            short.append(line)
        writer.writerow(row[:width] + [""] * (width - len(row)))
    if short[-1:] == [line] and is_called_total(row):
        short.pop()
    if short == [line] and not records.data.endswith(b"\n"):
        raise InputError(
            f"{name}, line {line}: the last row has too few cells; is the file cut off?"
        )
    if short and records.separator == SPACES:
        raise InputError(
            f"{name}, line {short[0]}: there are too few cells, and with spaces between cells "
            "nothing tells which is missing; if spaces do not separate them, give --separator"
        )
    if short:
        notes.append(
            f"{counted(len(short), 'row')} ended early, the first on line {short[0]}; "
            "the absent cells are missing values."
        )
    return text.getvalue().encode()


def _blank_rows(body: pa.Table) -> Any:
    """Which rows are bare separators, as a spreadsheet saves a blank row; None if none is."""
    blank = True
    for column in body.columns:
        blank = pc.and_(blank, pc.fill_null(pc.utf8_is_space(column), True))
        if not pc.any(blank).as_py():
            return None
    return blank


def layout_of(records: Records, options: Options) -> Layout:
    """Where the table starts, and what its columns are called."""
    rows = [row for _, row in records.head]
    # R's write.table leaves the column of row names out of the header.
    if records.separator != "," and len(rows) > 2 and options.header is not False:
        names = [row[0] for row in rows[1:]]
        if (
            all(used_width(row) == len(rows[0]) + 1 > 2 for row in rows[1:])
            and len(set(names)) == len(names)
            and not any(map(is_number, rows[0]))
            and (records.data.startswith(b'"') or not any(map(is_number, names)))
        ):
            rows[0] = ["", *rows[0]]
    # numpy.savetxt writes its header as a comment.
    if len(rows) > 1 and records.separator == SPACES and rows[0][0] == "#":
        rows[0] = rows[0][1:] if len(rows[0]) == len(rows[1]) + 1 else rows[0]
    elif rows and rows[0][0].startswith("# ") and not rows[0][0].startswith("# of "):
        rows[0] = [rows[0][0][2:], *rows[0][1:]]
    return find_layout(rows, options, records.name)
