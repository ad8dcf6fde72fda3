"""Rare categories that are slips for common ones."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

RARER = 20  # A slip is at least so many times rarer than what was meant.
ALIKE = 0.75  # Of their letters match, in order: one in four may be wrong.
MOST_MEANT = 50  # Only the commonest categories are tried, which bounds the work.


def misspelt(levels: Sequence[Any], counts: np.ndarray) -> dict[int, int]:
    """By the code of each slip, that of the category meant. `levels` are the commonest first."""
    words, meant = [str(level).casefold() for level in levels], {}
    names = list(map(_names, words))
    for code in np.flatnonzero(counts * RARER <= counts.max(initial=0)).tolist():
        common = np.flatnonzero(counts[:MOST_MEANT] >= RARER * max(counts[code], 1)).tolist()
        rivals = {words[at]: at for at in common if names[at] == names[code]}
        swapped = [word for word in rivals if sorted(word) == sorted(words[code])]
        for match in swapped[:1] or get_close_matches(words[code], rivals, 1, ALIKE):
            meant[code] = rivals[match]
    return meant


def _names(word: str) -> list[str]:
    """Its numbers and lone letters: `ward 2` is no slip for `ward 1`, nor `type b` for `type a`."""
    return re.findall(r"\d+|(?<![^\W_])[^\W_](?![^\W_])", word)
