"""Workbooks: xlsx, xls, xlsb and ods."""

import io
import re
from bisect import bisect_left
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name
from hedgerow.core.words import listed
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import Source, open_zip, refusing_damage
from hedgerow.io.tables.layout import find_layout, is_called_total
from hedgerow.io.tables.options import Options
from hedgerow.io.tables.totals import without_totals

# The reader holds a sheet as a full rectangle, however few cells are filled.
MAX_SHEET_CELLS = 100_000_000
MERGED = "Each merged cell's value fills its range."

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def is_workbook(source: Source) -> bool:
    """Whether the content starts as a zip archive or an old Office file does."""
    return source.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


class Sheet(NamedTuple):
    """What messages call a sheet; by number, its rows that are not blank; and notes on it.

    Merged cells are filled downward. `across` lists (row, first column, last column) for those that
    reach to the right, which only a table's body may fill: in a title they are one cell.
    """

    name: str
    rows: dict[int, list[Any]]
    across: list[tuple[int, int, int]]
    notes: tuple[str, ...]


def read_sheet(source: Source, sheet: str | int | None) -> Sheet:
    """The sheet that is named, or else the only one with a table."""
    import python_calamine as calamine

    with refusing_damage(source.name, "workbook, or a locked one", calamine.CalamineError):
        if source.data.startswith(b"PK"):
            _check_size(source)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        title = _choose(book, sheet, source.name)
        found = book.get_sheet_by_name(title, load_merged_cells=True)
        rows = found.to_python(skip_empty_area=False)
    filled = {
        number: row for number, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row)
    }
    across, downward = [], 0
    for (top, left), (bottom, right) in found.merged_cell_ranges or ():
        if top + 1 in filled and left < len(rows[top]):
            for number in filter(
                filled.__contains__, range(top + 1, min(bottom + 1, len(rows)) + 1)
            ):
                filled[number][left], downward = rows[top][left], downward + (number > top + 1)
                across += [(number, left, right)] * (right > left)
    notes = [f"Read the sheet {title!r}."] * (sheet is None and len(book.sheet_names) > 1)
    notes += [MERGED] * bool(downward)
    return Sheet(f"{source.name}, sheet {title!r}", filled, across, (*notes,))


def as_text(row: list[Any]) -> list[str]:
    """A row of a sheet as it would stand in a CSV file."""
    return [str(whole(cell)).strip() for cell in row]


def read_workbook(source: Source, options: Options) -> Grid:
    """Read one sheet as a table."""
    name, filled, across, notes = read_sheet(source, options.sheet)
    if not filled:
        raise InputError(f"{name} is empty")
    grid = np.array(list(filled.values()), object)
    margin = np.argmax((grid != "").any(axis=0))
    layout = find_layout([as_text(row) for row in grid[:200, margin:]], options, name)

    numbers, body = list(filled)[layout.start :], grid[layout.start :]
    for number, left, right in across:
        at = bisect_left(numbers, number)
        if numbers and number >= numbers[0] and not is_called_total(as_text(body[at])):
            body[at, left : right + 1] = body[at, left]
            notes = tuple(dict.fromkeys((*notes, MERGED)))
    place = Place(name, lambda row: f"row {numbers[row]}")
    columns = zip(layout.names, body.T[margin:], strict=True)
    frame = pd.DataFrame(
        {x: pd.Series(_with_durations(cells), dtype=object) for x, cells in columns}
    )
    table = without_totals(Grid(frame, place, notes + layout.notes, False, named=layout.header))
    kept = [
        not layout.is_nameless(at) or (x != "").any()
        for at, (_, x) in enumerate(table.frame.items())
    ]
    return replace(table, frame=table.frame.loc[:, kept])


def _with_durations(cells: np.ndarray) -> Any:
    """Under a format for times, 36 hours come as noon on 1 January 1900, the workbook's day 1."""
    kinds = set(map(type, cells))
    days = [cell for cell in cells if isinstance(cell, date)] if kinds & {date, datetime} else []
    if (days and max(day.year for day in days) > 1900) or not (days or kinds >= {time, timedelta}):
        return cells
    if time not in kinds and max(day.month for day in days) > 2:
        return cells

    def duration(cell: Any) -> Any:
        if isinstance(cell, time):
            return datetime.combine(date.min, cell) - datetime.min
        if not isinstance(cell, date):
            return cell
        # The workbook counts a 29 February 1900 that never was.
        return pd.Timestamp(cell) - pd.Timestamp(1899, 12, 31 if cell.month < 3 else 30)

    return list(map(duration, cells))


def _choose(book: Any, sheet: str | int | None, name: str) -> str:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    titles = book.sheet_names
    if sheet is not None:
        if sheet not in titles and str(sheet).isdecimal() and 1 <= int(sheet) <= len(titles):
            return str(titles[int(sheet) - 1])
        return str(titles[find_name(titles, sheet, "sheet", name)])
    shown = [
        about.name
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    if len(shown) > 1:
        # An empty sheet, or a single column of remarks, is no rival to a table.
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in shown)
        ranks = {
            each.name: (each.height > 0) + (min(each.height, each.width) > 1) for each in sheets
        }
        shown = [title for title in shown if ranks[title] == max(1, *ranks.values())]
    if len(shown) > 1:
        raise InputError(f"{name} has several sheets ({listed(shown)}); choose one with --sheet")
    if not shown:
        raise InputError(f"{name} is empty")
    return str(shown[0])


def _check_size(source: Source) -> None:
    with open_zip(source) as archive:
        for entry in archive.namelist():
            if not entry.startswith("xl/worksheets/") or not entry.endswith(".xml"):
                continue
            with archive.open(entry) as stream:
                stated = _DIMENSION.findall(stream.read(4096))
            # The stated size counts cells that are only formatted, so a large one is checked.
            if not stated or _area(stated) > MAX_SHEET_CELLS:
                area = _area(_FILLED_CELL.findall(archive.read(entry)))
                if area > MAX_SHEET_CELLS:
                    raise LimitError(
                        f"{source.name}: a sheet spans {area:,} cells, and the limit is "
                        f"{MAX_SHEET_CELLS:,}; delete stray cells far from the table"
                    )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max({column for column, _ in cells}, key=lambda text: (len(text), text), default=b"")
    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in cells), default=0)
