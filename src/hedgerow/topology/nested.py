"""Barcodes of a growing sequence of node sets."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.core.checks import check_choice
from hedgerow.core.ids import id_order
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset
from hedgerow.metric.counting import among, count_profiles
from hedgerow.topology.barcodes import barcode
from hedgerow.topology.bars import Barcode


@dataclass(frozen=True)
class NestedBarcodes:
    """One barcode for each of the sets X_0, X_1, ...

    Attributes:
        sizes: The number of nodes in each set.
        barcodes: The barcode of each set.
        mode: "subhypergraph" or "subspace".
        counting: How the profiles were counted.
    """

    sizes: tuple[int, ...]
    barcodes: tuple[Barcode, ...]
    mode: str
    counting: str

    @property
    def class_counts(self) -> list[int]:
        """The number of classes in each set."""
        return [bars.n_classes for bars in self.barcodes]

    @property
    def stable_from(self) -> int | None:
        """The first set after which the class count stays; None if the last step changes it."""
        counts = self.class_counts
        first = len(counts) - 1
        while first > 0 and counts[first - 1] == counts[-1]:
            first -= 1
        return first if first < len(counts) - 1 else None

    def to_frame(self) -> pd.DataFrame:
        """One row a bar: `nodes` (the size of its set), `dimension`, `birth`, `death`."""
        frames = [bars.to_frame() for bars in self.barcodes]
        frame = pd.concat(frames, ignore_index=True)
        frame.insert(0, "nodes", np.repeat(self.sizes, [len(part) for part in frames]))
        return frame


def nested_barcodes(
    H: Any,
    sets: Iterable[int | Iterable[Hashable]],
    mode: str = "subhypergraph",
    counting: str = "contained",
    max_dimension: int = 1,
    cutoff: float | None = None,
    landmarks: int | None = None,
) -> NestedBarcodes:
    """The barcodes of nested node sets.

    Args:
        H: A hypergraph. For "subspace", its profiles will do.
        sets: Node sets, each holding the one before. A number n means the n smallest ids.
        mode: "subhypergraph" counts again inside each set, as the paper's figures do; "subspace"
            restricts the metric of the whole hypergraph.
        counting: As in `profiles`.
        max_dimension, cutoff, landmarks: As in `barcode`.
    """
    check_choice("mode", mode, ("subhypergraph", "subspace"))
    data = as_dataset(H, tables=False)
    node_sets = _node_sets(data.nodes, sets)
    if mode == "subspace":
        whole = data.profiles(counting)
        counting, spaces = whole.counting, map(whole.restrict, node_sets)
    else:
        parts = (among(data.hypergraph, list(map(data.position, nodes))) for nodes in node_sets)
        spaces = map(partial(count_profiles, counting=counting), parts)
    barcodes = tuple(barcode(space, max_dimension, cutoff, landmarks) for space in spaces)
    return NestedBarcodes(tuple(map(len, node_sets)), barcodes, mode, counting)


def _node_sets(nodes: Sequence[Hashable], sets: Iterable[Any]) -> list[list[Hashable]]:
    order, node_sets = id_order(nodes), []
    for chosen in sets:
        if isinstance(chosen, int | np.integer):
            if not 1 <= chosen <= len(nodes):
                raise InputError(f"a set can have 1 to {len(nodes):,} nodes, not {chosen}")
            chosen = [nodes[at] for at in order[:chosen]]
        node_sets.append(list(dict.fromkeys(chosen)))
    if not node_sets:
        raise InputError("give at least one node set")
    for at, (smaller, larger) in enumerate(pairwise(node_sets)):
        if not set(larger).issuperset(smaller):
            raise InputError(f"the sets must be nested, but set {at + 1} does not hold set {at}")
    return node_sets
