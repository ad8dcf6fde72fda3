"""PHYLIP's distances: the number of points, and then for each its name and its row."""

import re
from itertools import pairwise

import pandas as pd

from hedgerow.columns.cells import Place
from hedgerow.columns.grid import Grid
from hedgerow.errors import InputError
from hedgerow.io.files import Source

COUNT = re.compile(rb"\s*[1-9][0-9]{0,8}[ \t]*\n")
_DISTANCE = re.compile(r"-?[0-9.,]+(?:e[+-]?[0-9]+)?|inf|nan", re.IGNORECASE)
_ZERO = re.compile(r"-?[0.,]+(?:e[+-]?0+)?", re.IGNORECASE)
# A name may have spaces, as in `Squir Monk` or `Seq 12`, but more numbers are stray distances.
_STRAY = re.compile(r" (?:-?[0-9]*[.,]|[0-9]+ )[0-9]+$")
# The columns that row `at` of `n` fills: all, or the lower or upper ones with or without its own.
_LAYOUTS = (
    lambda at, n: range(n),
    lambda at, n: range(at + 1),
    lambda at, n: range(at, n),
    lambda at, n: range(at),
    lambda at, n: range(at + 1, n),
)


def read_phylip(source: Source) -> Grid:
    """A column of names and a square of cells, which is blank where a triangle was left out."""
    text = source.utf8.decode().replace('"', "").split("\n")
    numbers = [number for number, line in enumerate(text, 1) if line.strip()][1:]
    top, *lines = filter(str.strip, text)
    count = int(top)
    # A long row goes on in lines that have no name or, if the names are numbers, are indented.
    named = [at for at, line in enumerate(lines) if not _DISTANCE.fullmatch(line.split()[0])]
    flush = [at for at, line in enumerate(lines) if not line[0].isspace()]
    starts = next((x for x in (named, flush) if len(x) == count and not x[0]), range(len(lines)))
    rows = [" ".join(lines[a:b]).split() for a, b in pairwise([*starts, len(lines)])]
    for layout in _LAYOUTS if len(rows) == count else ():
        cells = [_cells(words, at, layout(at, count), count) for at, words in enumerate(rows)]
        if all(cells):
            place = Place(source.name, lambda row: f"line {numbers[starts[row]]}")
            frame = pd.DataFrame(cells, dtype=pd.StringDtype("pyarrow"))
            return Grid(frame, place, typed=False, separator=" ", named=False)
    raise InputError(
        f"{source.name} starts with the number of points, as PHYLIP's distances do, but what "
        f"follows is not {count:,} names, each with its row of a square or a triangle"
    )


def _cells(words: list[str], at: int, columns: range, count: int) -> list[str] | None:
    """The name and all cells of a row, if its last words can be the distances in these columns."""
    cut = len(words) - len(columns)
    name, distances = " ".join(words[:cut]), words[cut:]
    if cut < 1 or _STRAY.search(name) or not all(map(_DISTANCE.fullmatch, distances)):
        return None
    cells = [""] * columns.start + distances + [""] * (count - columns.stop)
    is_diagonal_sound = len(columns) == count or _ZERO.fullmatch(cells[at] or "0")
    return [name, *cells] if is_diagonal_sound else None
