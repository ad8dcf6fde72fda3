"""Workbooks: xlsx, xls, xlsb and ods."""

import io
import re
import zipfile
import zlib
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.core.ids import whole
from hedgerow.core.names import find_name
from hedgerow.core.words import listed
from hedgerow.errors import InputError, LimitError
from hedgerow.io.files import Source, check_unpacked_size
from hedgerow.io.tables.layout import TOTALS_NOTE, find_layout, is_totals_row
from hedgerow.io.tables.options import Options

# The reader holds a sheet as a full rectangle, however few cells are filled.
MAX_SHEET_CELLS = 100_000_000

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def is_workbook(source: Source) -> bool:
    """Whether the content starts as a zip archive or an old Office file does."""
    return source.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_rows(source: Source, sheet: str | int | None) -> tuple[str, dict[int, list[Any]]]:
    """What messages call the sheet, and by row number its rows that are not blank."""
    import python_calamine as calamine

    try:
        if source.data.startswith(b"PK"):
            _check_size(source)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        title = _choose(book, sheet, source.name)
        rows = _sheet(book, title).to_python(skip_empty_area=False)
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise InputError(
            f"{source.name} is not a workbook, or is damaged, cut off or locked: {error}"
        ) from None
    filled = {
        number: row for number, row in enumerate(rows, 1) if any(str(cell).strip() for cell in row)
    }
    return f"{source.name}, sheet {title!r}", filled


def as_text(row: list[Any]) -> list[str]:
    """A row of a sheet as it would stand in a CSV file."""
    return [str(whole(cell)).strip() for cell in row]


def read_workbook(source: Source, options: Options) -> Grid:
    """Read one sheet as a table."""
    name, filled = sheet_rows(source, options.sheet)
    if not filled:
        raise InputError(f"{name} is empty")
    grid = np.array(list(filled.values()), object)
    grid = grid[:, np.argmax((grid != "").any(axis=0)) :]
    layout = find_layout([as_text(row) for row in grid[:200]], options, name)
    body, notes = grid[layout.start :], layout.notes
    if len(body) > 2 and is_totals_row(as_text(body[-1])):
        body, notes = body[:-1], (*notes, TOTALS_NOTE)
    numbers = list(filled)[layout.start :]
    place = Place(name, lambda row: f"row {numbers[row]}")
    columns = {
        title: pd.Series(body[:, at], dtype=object)
        for at, title in enumerate(layout.names)
        if not layout.is_nameless(at) or (body[:, at] != "").any()
    }
    return Grid(pd.DataFrame(columns), place, notes, typed=False, named=layout.header)


def _sheet(book: Any, title: str) -> Any:
    return book.get_sheet_by_name(title, load_merged_cells=False)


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
        sheets = (_sheet(book, title) for title in shown)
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
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        check_unpacked_size(size, len(source.data), source.name)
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
