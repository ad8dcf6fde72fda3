"""Lists that are written in one cell: `a; b`, `a|b`, `Oak, A. and Elm, B.`, `['a', 'b']`."""

import csv
import re
from collections.abc import Sequence

# A rarer mark outranks a comma, which may be part of a name.
MARKS = ("|", ";", "\n", "\t", " and ", ",", " / ", " ")
# A list as Python, JSON, NumPy, R or SQL print it.
_BRACKETED = re.compile(r"\[(.*)\]|\{(.*)\}|c\((.*)\)|\((['\"].*)\)", re.DOTALL)
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\s][^,]*)""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")


def find_separator(texts: Sequence[str]) -> str | None:
    """What stands between the members, if anything does."""
    holding = {mark: sum(mark in text for text in texts) for mark in MARKS}
    # BibTeX has a comma to a name at most; in `salt and pepper, oil, rice` it is the separator.
    if any(name.count(",") > 2 - ("Jr" not in name) for x in texts for name in x.split(" and ")):
        holding[" and "] = 0
    if 2 * holding[" and "] < holding[","]:
        holding[" and "] = 0
    most = max(holding[mark] for mark in MARKS[:-1])
    return next((mark for mark in MARKS if holding[mark] > most / 10), None)


def split_members(text: str, mark: str | None) -> list[str]:
    """The members in a cell, without padding or blanks."""
    if (inside := _BRACKETED.fullmatch(text)) and inside.lastindex:
        text = inside[inside.lastindex]
        if text.lstrip()[:1] in "'\"":
            found = ("".join(groups) for groups in _QUOTED.findall(text))
            return [name for part in found if (name := _unescaped(part).strip())]
        mark = "," if "," in text else mark
    parts = text.split(mark) if mark else [text]
    if '"' in text and mark and mark in ",;|\t " and "\n" not in text and "\r" not in text:
        parts = next(csv.reader([text], delimiter=mark, skipinitialspace=True))
    return [name for part in parts if (name := part.strip())]


def _unescaped(text: str) -> str:
    text = _ESCAPE.sub(lambda x: chr(int(x[1], 16)) if x[1] else x[2], text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
