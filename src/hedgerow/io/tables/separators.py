"""Which character stands between the cells of a text file.

One sniff by clevercsv is not enough: it splits `1,5;2,5` and `Oak, A.; Elm, B.` at the commas, and
a column of names at the spaces. So it decides only what the rules before it leave open.
"""

import re
from collections.abc import Hashable, Sequence
from itertools import islice, product

from hedgerow.core.names import folded
from hedgerow.io.files import lines_of

SEPARATORS = (",", ";", "\t", "|")
SPACES = " "

_QUOTED = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"')
_SPACED_NUMBERS = re.compile(r"(?=.*\d \d)[\d\s]*", re.DOTALL)
_LEADING_COMMENTS = re.compile(rb"(?:[ \t]*\n|#[^\n]*\n)*")
_FILLED = re.compile(rb"\S")
_TIGHT_COMMA = re.compile(r"(?<!\d),(?! )|,(?![ \d])")


def find_separator(data: bytes, suffix: str, expected: Sequence[Hashable] = ()) -> str:
    """From the first lines, or from between the names that the header is known to hold."""
    names = set(map(folded, expected))
    for line, mark in product(islice(lines_of(data), 60 * bool(names)), SEPARATORS):
        cells = {folded(cell).strip('"') for cell in line.split(mark)}
        if mark in line and 2 * len(names & cells) > len(names):
            return mark

    comments = _LEADING_COMMENTS.match(data)
    start = comments.end() if comments and _FILLED.search(data, comments.end()) else 0
    raw = list(islice(filter(str.strip, lines_of(data, start)), 60))
    if suffix == ".tsv" and raw and all("\t" in line for line in raw):
        return "\t"
    # What is in quotes says nothing, and a wide table's long lines would only cost time.
    whole = _QUOTED.sub("x", "".join(raw)).rstrip("\n").split("\n")
    lines = [line.strip(" ")[:2000] for line in whole]
    sample = "\n".join(lines[:12] if sum(map(len, lines)) > 24_000 else lines)
    if not any(mark in sample for mark in SEPARATORS):
        tagged = all(word[0] == "#" for word in sample.split())
        enough = all if suffix in (".csv", ".tsv") and not tagged else any
        return SPACES if enough(" " in line for line in lines) else ","
    if _SPACED_NUMBERS.fullmatch(sample):
        return SPACES
    if len(present := [mark for mark in SEPARATORS if mark in sample]) == 1:
        return present[0]
    for mark in "\t;|":
        if "," in sample and mark in sample and _outranks_comma(mark, whole):
            return mark
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=SEPARATORS)
    # Where the sniffer sees a tie, as in a ragged list, the commonest separator is the one.
    return str((dialect and dialect.delimiter) or max(SEPARATORS, key=sample.count))


def _outranks_comma(mark: str, lines: list[str]) -> bool:
    """Cells often hold commas, as in `1,5` or `Oak, A.`, and clevercsv alone would split there."""
    first = next(at for at, line in enumerate(lines) if mark in line)
    own, commas = ([line.count(x) for line in lines] for x in (mark, ","))
    if first and len(set(commas[first - 1 :])) == 1:
        return False  # A header with commas, over cells that hold the mark.
    if len(set(own[first:])) == 1 and len(lines) - first > min(first, 2):
        return True
    often = 3 * sum(map(bool, own)) >= len(lines)
    return often and len(set(commas)) > 1 and not any(map(_TIGHT_COMMA.search, lines))
