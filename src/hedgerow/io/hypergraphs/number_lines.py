"""Lines of node numbers, as hMETIS and Benson's folders have them."""

from array import array
from collections.abc import Sequence

import numpy as np

from hedgerow.errors import InputError
from hedgerow.io.files import Source

Line = tuple[int, list[bytes]]


def split_lines(source: Source) -> list[Line]:
    """The number and words of each line that is neither blank nor a comment."""
    lines = source.utf8.replace(b",", b" ").split(b"\n")
    return [
        (number, words)
        for number, line in enumerate(lines, 1)
        if (words := line.partition(b"%")[0].split()) and not words[0].startswith(b"#")
    ]


def parse_numbers(lines: Sequence[Line], name: str, kind: type = int) -> np.ndarray:
    """All the words of the lines as one array of integers or floats."""
    numbers = array("q" if kind is int else "d")
    for number, words in lines:
        for word in words:
            try:
                numbers.append(kind(word))
            except (ValueError, OverflowError):
                wanted = "an integer of up to 18 digits" if kind is int else "a number"
                raise InputError(
                    f"{name}, line {number}: {word.decode()!r:.40} is not {wanted}"
                ) from None
    return np.array(numbers, np.int64 if kind is int else np.float64)


def parse_members(lines: Sequence[Line], name: str, count: int | None = None) -> np.ndarray:
    """The positions of the nodes on the lines, where they are numbered from 1 to `count`."""
    members = parse_numbers(lines, name)
    for at in np.flatnonzero((members < 1) | (members > (np.inf if count is None else count))):
        ends = np.cumsum([len(words) for _, words in lines])
        raise InputError(
            f"{name}, line {lines[int(np.searchsorted(ends, at, 'right'))][0]}: there is no node "
            f"{members[at]}; nodes are numbered from 1{'' if count is None else f' to {count:,}'}"
        )
    return members - 1
