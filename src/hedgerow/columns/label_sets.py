"""Several labels a node: a set of labels, held as a sorted tuple."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from hedgerow.core.ids import is_missing, plain, sort_key, whole
from hedgerow.core.names import folded
from hedgerow.errors import InputError


def as_label(value: Any) -> Hashable:
    """A single label, a tuple of two or more, or None for none."""
    several = isinstance(value, list | tuple | set | frozenset | np.ndarray)
    parts = [plain(part) for part in (value if several else [value])]
    if not all(isinstance(part, Hashable) for part in parts):
        raise InputError(f"a label must be a single value, or a list of them, not {value!r:.60}")
    known = [part for part in parts if not is_missing(part) and part != ""]
    known = sorted(set(known), key=sort_key) if several else known
    return tuple(known) if len(known) > 1 else next(iter(known), None)


def members(label: Hashable) -> tuple[Hashable, ...]:
    """The one or more labels that a node has."""
    return label if isinstance(label, tuple) else (label,)


def tally(labels: Iterable[Hashable]) -> Counter[Hashable]:
    """How many nodes have each label."""
    counts: Counter[Hashable] = Counter()
    for label, count in Counter(labels).items():
        counts.update(dict.fromkeys(members(label), count))
    return counts


def is_yes(value: Any) -> bool:
    """Whether, of two values, this is the one that people count."""
    return folded(whole(value)) in ("yes", "y", "true", "1")


def counted_label(two: Sequence[Hashable]) -> Hashable:
    """Of two labels, the commoner first, the one whose rate is given: "yes", or else the rarer."""
    return next((label for label in two if is_yes(label)), two[1])


def in_words(label: Hashable) -> Hashable:
    """A set as one cell of text."""
    return "; ".join(map(str, label)) if isinstance(label, tuple) else label


def split_sets(texts: list[Any]) -> dict[Any, Hashable]:
    """If distinct labels are such as `a; b` beside `a`, the set that each stands for."""
    for mark in ";|":
        parts = {x: [y.strip() for y in x.split(mark)] for x in texts if isinstance(x, str)}
        every = [part for each in parts.values() for part in each]
        if len(every) > len(parts) and len(set(every)) < len(every):
            return {text: as_label(each) for text, each in parts.items()}
    return {}
