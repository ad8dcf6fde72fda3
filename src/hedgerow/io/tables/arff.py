"""Weka's ARFF, dense or sparse.

The parser is ours because SciPy's takes neither strings nor sparse rows, and liac-arff takes no
dates and has had no release since 2020.
"""

import re
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.columns.matrix import Matrix
from hedgerow.core.names import distinct
from hedgerow.errors import InputError
from hedgerow.io.files import Source

_OPENS = re.compile(rb"(?:\s*+%[^\n]*+)*+\s*+@relation\s", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+["]"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w+)(.*)", re.IGNORECASE)
_CELL = re.compile(rf"""{_QUOTED}|[^\s,%{{}}]+|%.*|[{{}}]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Dates are declared in Java's SimpleDateFormat. A run of a letter that is not here counts as one.
_DATE_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.")
_DIRECTIVES = {"y": "Y", "yy": "y", "M": "m", "MMM": "b", "MMMM": "B", "d": "d", "D": "j"}
_DIRECTIVES |= {"E": "a", "EEEE": "A", "H": "H", "h": "I", "a": "p", "m": "M", "s": "S", "S": "f"}
_DIRECTIVES |= {"z": "Z", "Z": "z", "X": "z"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    levels: list[str]
    dates: str  # Their format, if one is declared.

    @property
    def is_number(self) -> bool:
        return self.kind in ("numeric", "real", "integer") or self.levels == ["0", "1"]


def is_arff(source: Source) -> bool:
    """Whether a text file is ARFF, by its name or its first statement."""
    return source.suffix == ".arff" or bool(_OPENS.match(source.utf8))


def read_arff(source: Source) -> Grid:
    """Nominal attributes are categories, even if their values are numbers."""
    lines = [
        (number, text)
        for number, line in enumerate(source.utf8.decode().split("\n"), 1)
        if (text := line.strip()) and not text.startswith("%")
    ]
    start = next((at for at, (_, x) in enumerate(lines) if x.lower().startswith("@data")), None)
    if start is None:
        raise InputError(f"{source.name} is not ARFF, or is cut off: it has no line @data")
    attributes = [
        _attribute(*line, source.name) for line in lines[:start] if line[1][:2].lower() != "@r"
    ]
    names, lines = pd.Index(distinct(x.name for x in attributes)), lines[start + 1 :]
    place = Place(source.name, lambda row: f"line {lines[row][0]}")
    rows, weighted = [_cells(text) for _, text in lines], False
    for cells in rows:
        if len(cells) > 3 and cells[-3] == "{":
            weighted, cells[-3:] = True, []
    notes = ("The rows' weights are ignored.",) * weighted
    if any(cells[:1] == ["{"] for cells in rows):
        return replace(_sparse(rows, attributes, names, place), notes=notes)
    for row, cells in enumerate(rows):
        if len(cells) != len(names):
            raise InputError(
                f"{source.name}, {place.row(row)}: there are {len(cells)} values for "
                f"{len(names)} attributes"
            )
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    frame = {names[at]: _column(cells, attributes[at], place) for at, cells in enumerate(columns)}
    return Grid(pd.DataFrame(frame), place, notes, typed=False, separator=",", decimal=".")


def _attribute(number: int, text: str, owner: str) -> _Attribute:
    parts = _ATTRIBUTE.match(text)
    if parts is None or parts[2].lower() == "relational":
        raise InputError(f"{owner}, line {number}: {text!r:.60} is no plain ARFF attribute")
    levels = _cells(parts[2][1:-1]) if parts[2][0] == "{" else []
    dates = _unquoted(" ".join(_cells(parts[3].strip()))) if parts[2].lower() == "date" else ""
    return _Attribute(_unquoted(parts[1]), parts[2].lower(), list(map(_unquoted, levels)), dates)


def _cells(text: str) -> list[str]:
    """The values, still in their quotes, and any braces."""
    if not any(mark in text for mark in "'\"%{"):
        return [cell.strip() for cell in text.removesuffix(",").split("," if "," in text else None)]
    return [cell for cell in _CELL.findall(text) if not cell.startswith("%")]


def _unquoted(cell: str) -> str:
    if len(cell) < 2 or cell[0] != cell[-1] or cell[0] not in "'\"":
        return cell
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])


def _column(cells: Any, attribute: _Attribute, place: Place) -> pd.Series:
    codes, spellings = pd.factorize(np.array(cells, object))
    values = [None if cell == "?" else _unquoted(cell) for cell in spellings]
    for at, value in enumerate(values if attribute.dates else ()):
        try:
            values[at] = value and _iso_date(value, attribute.dates)
        except (ValueError, KeyError, re.error):
            raise InputError(
                f"{place.cell(int(np.argmax(codes == at)), attribute.name)}: {value!r:.60} cannot "
                f"be read in the declared format {attribute.dates!r}; correct either"
            ) from None
    column = pd.Series(pd.array(values, pd.StringDtype("pyarrow")).take(codes))
    return column.astype("category") if attribute.levels else column


def _iso_date(text: str, declared: str) -> str:
    pattern = _DATE_PART.sub(_directive, declared)
    moment = datetime.strptime(text, pattern)
    has_day = re.search("%[YymbBdj]", pattern)
    return str(moment if has_day else moment.timetz()).removesuffix(" 00:00:00")


def _directive(part: re.Match[str]) -> str:
    """A run of a letter as `strptime` has it; any other part of a format stands for itself."""
    if part[2]:
        return "%" + (_DIRECTIVES.get(part[0]) or _DIRECTIVES[part[2]])
    return (part[1] or part[0][0]).replace("%", "%%")


def _sparse(
    rows: list[list[str]], attributes: list[_Attribute], names: pd.Index, place: Place
) -> Grid:
    """A value that is left out is 0, or a nominal attribute's first."""
    others = {
        at: [f"'{x.levels[0]}'" if x.levels else "?"] * len(rows)
        for at, x in enumerate(attributes)
        if not x.is_number
    }
    offsets, columns, values = [0], [], []
    for row, cells in enumerate(rows):
        try:
            braced = cells[0] == "{" and cells[-1] == "}"
            places = map(int, cells[1:-1:2]) if braced else range(len(names))
            for at, cell in zip(places, cells[2:-1:2] if braced else cells, strict=True):
                if at in others:
                    others[at][row] = cell
                else:
                    columns.append(range(len(names)).index(at))
                    values.append(np.nan if cell == "?" else float(_unquoted(cell)))
        except (ValueError, IndexError):
            raise InputError(
                f"{place.name}, {place.row(row)}: this is no sparse row of {len(names)} attributes"
            ) from None
        offsets.append(len(values))
    matrix = Matrix.of(sparse.csr_array((values, columns, offsets), (len(rows), len(names))), names)
    frame = {names[at]: _column(cells, attributes[at], place) for at, cells in others.items()}
    return Grid(pd.DataFrame(frame, range(len(rows))), place, matrix=matrix.without(list(others)))
