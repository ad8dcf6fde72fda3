"""Names as people type them: matching, suggesting and listing."""

import difflib
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from hedgerow.errors import InputError

_UNNAMED = re.compile(r"|Unnamed: \d+|index|__index_level_0__")
_ENDS_IN_ID = re.compile(r".*(?:[ _.-](?i:id)|[a-z]I[dD])")


def folded(name: Any) -> str:
    """A name without its letter case, its padding and the ways Unicode has to spell a letter."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def is_named_id(name: Hashable) -> bool:
    """Whether a column is called `id`, in any case."""
    return isinstance(name, str) and name.strip().lower() == "id"


def is_unnamed(name: Hashable) -> bool:
    """Whether this is what pandas, Polars or R call an index that they have saved."""
    return isinstance(name, str) and bool(_UNNAMED.fullmatch(name.strip()))


def suggests_id(name: Hashable, position: int) -> bool:
    """Whether a column's name says that it identifies rows: `id`, `MouseID`, a saved index."""
    return isinstance(name, str) and (
        is_named_id(name)
        or (position == 0 and is_unnamed(name))
        or bool(_ENDS_IN_ID.fullmatch(name.strip()))
    )


def find_name(names: Sequence[Hashable], wanted: Hashable, what: str, owner: str) -> int:
    """The position of a name: as typed, or else in another case. Suggests a near one."""
    names = list(names)
    if wanted in names:
        return names.index(wanted)
    keys, key = [folded(name) for name in names], folded(wanted)
    if keys.count(key) == 1:
        return keys.index(key)
    if near := difflib.get_close_matches(key, keys, 1):
        hint = f"did you mean {names[keys.index(near[0])]!r}?"
    else:
        hint = f"its {what}s are: {listed(names) or 'none'}"
    raise InputError(f"{owner} has no {what} {wanted!r}; {hint}")


def several(names: Any) -> list[Hashable]:
    """One name or many, as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def distinct(names: Iterable[Hashable]) -> list[Hashable]:
    """The names, with `.1`, `.2` after repeats, as pandas has it."""
    names = list(names)
    taken = set(names)
    repeats: dict[Hashable, int] = {}
    for at, name in enumerate(names):
        if name in repeats:
            while names[at] in taken:
                repeats[name] += 1
                names[at] = f"{name}.{repeats[name]}"
            taken.add(names[at])
        else:
            repeats[name] = 0
    return names


def listed(values: Sequence[Any], most: int = 10) -> str:
    """The first few values, for a message."""
    shown = ", ".join(map(repr, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`, `2 classes`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def few(names: Sequence[Hashable], most: int = 5) -> str:
    """The first names of a list, for a sentence."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(str, names[:most])) + rest
