"""CSV, TSV and their kin.

pandas' C parser reads the whole file, and turns into numbers the columns that are plain numbers
in the first rows. Only the other columns are read as text and looked at in Python.
"""

from collections.abc import Collection, Iterable
from itertools import islice, zip_longest

import pandas as pd

from hedgerow.io.cells import MISSING, UNKNOWN, Cells, Place, unescaped
from hedgerow.io.delimited_body import Body
from hedgerow.io.layout import Layout, find_layout, used_width
from hedgerow.io.numbers import PLAIN, is_number, shown_marks, spelling
from hedgerow.io.reading import Options, Reading, typed_columns, with_columns
from hedgerow.io.records import SPACES, Records


def read_delimited(records: Records, options: Options) -> Reading:
    """Read a delimited text as a table."""
    layout = _layout(records, options.header)
    body = Body(records, layout)
    parts = options.parts(layout.names, records.name)
    rows = [row for _, row in records.head[layout.start :]]
    samples = [
        [cell for cell in column if cell not in MISSING]
        for column in islice(zip_longest(*rows, fillvalue=""), len(layout.names))
    ]
    marks = _marks(cells for at, cells in enumerate(samples) if at not in parts)
    decimal = options.decimal or ("," if marks == {","} else ".")
    sure = bool(options.decimal) or len(marks) == 1 or not (marks or records.separator == ";")
    is_plain = PLAIN[decimal].fullmatch if decimal != records.separator else str.isdigit
    text = {at for at, cells in enumerate(samples) if not all(map(is_plain, cells))}
    text |= {at for at, part in parts.items() if part == "text" or not any(samples[at : at + 1])}

    # NA beside None, and nothing else, are more likely two labels than two ways to say nothing.
    text |= {
        at
        for at, cells in enumerate(samples)
        if not cells and len({row[at] for row in rows if len(row) > at} - UNKNOWN) > 1
    }

    frame = body.parse(decimal, text, options.exact)
    place = Place(records.name, lambda row: f"line {records.line_of(layout.start + row)}")
    columns = {at: Cells(frame[at].rename(layout.names[at]), place, unescaped) for at in text}

    def read_as_text(positions: Collection[int]) -> None:
        again = body.as_text(positions) if positions else {}
        for at in positions:
            columns[at] = Cells(again[at].rename(layout.names[at]), place, unescaped)

    kinds = {at: dtype.kind for at, dtype in enumerate(frame.dtypes) if at not in text}
    floats = {at for at, kind in kinds.items() if kind == "f"}
    read_as_text(
        {at for at, kind in kinds.items() if kind not in "iuf"}
        | {at for at in floats if parts.get(at) == "ids"}
        | body.zero_padded(frame, [at for at, kind in kinds.items() if kind in "iuf"])
    )
    # A late 2,5 casts doubt on every 1.530 that the C parser has taken for a fraction.
    late = _marks(
        cells.values for at, cells in columns.items() if at not in parts and cells.mostly(is_number)
    )
    if not options.decimal and (not sure or late - {decimal}):
        read_as_text(floats - set(columns))
    typed = typed_columns(
        dict(sorted(columns.items())), parts, options, frozenset(marks), records.separator
    )
    frame = with_columns(frame, typed)
    frame.columns = pd.Index(layout.names)
    # A separator at the end of each line makes no column.
    width = len(layout.names)
    while width > 1 and layout.is_nameless(width - 1) and frame.iloc[:, width - 1].isna().all():
        width -= 1
    return Reading(frame.iloc[:, :width], place, layout.notes + tuple(body.notes))


def _marks(columns: Iterable[list[str]]) -> set[str]:
    """The decimal marks that the columns of numbers show."""
    marks: set[str] = set()
    for cells in columns:
        text = "".join(cells)
        if "," in text or ("." in text and "." not in marks):
            spellings = [spelling(cell) for cell in cells if cell not in MISSING]
            if 2 * spellings.count(None) <= len(spellings):
                marks |= shown_marks(spellings)
    return marks


def _layout(records: Records, header: bool | None) -> Layout:
    rows = [row for _, row in records.head]
    # R's write.table leaves the column of row names out of the header.
    if records.separator != "," and len(rows) > 2 and header is not False:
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
    return find_layout(rows, header, records.name)
