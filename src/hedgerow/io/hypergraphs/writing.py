"""What the writers of hypergraphs share: the parts to write, and a warning of those left out."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from hedgerow.columns.cells import typed_ids, unescaped
from hedgerow.core.hypergraph import Hypergraph, Incidences
from hedgerow.core.ids import plain
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.assembly import edge_of_each
from hedgerow.io.tables.csv_output import cell_text

TYPES_OF_IDS = "the types or padding of these ids"


class LossWarning(UserWarning):
    """A format or a library cannot hold a part of the hypergraph."""


def incidences_of(H: Hypergraph) -> Incidences:
    """Every incidence, whether or not the source said more about it."""
    nothing = [None] * len(H.members)
    return H.annotations.incidences or Incidences(
        edge_of_each(H.sizes).tolist(), H.members.tolist(), nothing, nothing, nothing
    )


def edge_ids_of(H: Hypergraph) -> Sequence[Hashable]:
    """The hyperedges' own ids, or else their positions."""
    ids = H.annotations.edge_ids
    return range(len(H.edges)) if ids is None else [plain(value) for value in ids]


def is_weighted(H: Hypergraph) -> bool:
    """Whether the hyperedges' weights are worth writing."""
    return H.annotations.weighted or bool((H.weights != 1).any())


def has_properties(H: Hypergraph) -> bool:
    """Whether any hyperedge has a property."""
    return any(value is not None for value in H.properties)


def warn_of_loss(
    H: Hypergraph, target: str, holds: Iterable[str], also: Iterable[str] = ()
) -> None:
    """Warn of each part that `H` has and the target does not hold, and of those in `also`."""
    notes, incidences = H.annotations, H.annotations.incidences
    parts = {
        "hyperedge weights": (H.weights != 1).any(),
        "hyperedge properties": has_properties(H),
        "hyperedge ids": list(edge_ids_of(H)) != list(range(len(H.edges))),
        "hyperedge attributes": any(notes.edges.values()),
        "empty hyperedges": (H.sizes == 0).any(),
        "isolated nodes": not np.bincount(H.members, minlength=len(H.nodes)).all(),
        "node weights": notes.node_weights,
        "node attributes": any(notes.nodes.values()),
        "directions": incidences and any(incidences.directions),
        "incidence weights": incidences and set(incidences.weights) - {None},
        "incidence attributes": incidences and any(incidences.attributes),
        "the network type": notes.network_type == "asc",
        "metadata": notes.metadata,
    }
    holds = set(holds)
    warn_lost(target, [part for part, has in parts.items() if has and part not in holds] + [*also])


def warn_lost(target: str, lost: Sequence[str]) -> None:
    """Say what a target cannot hold, if anything."""
    if lost:
        warnings.warn(f"{target} cannot hold {', '.join(lost)}", LossWarning, stacklevel=4)


def distinct_ids(ids: Sequence[Hashable], written: Sequence[Any], target: str) -> None:
    """Refuse to write two ids that would be read back as one."""
    seen: dict[Any, Hashable] = {}
    for original, text in zip(ids, written, strict=True):
        if seen.setdefault(text, original) is not original:
            raise InputError(
                f"{target} cannot tell the ids {seen[text]!r} and {original!r} apart; rename one"
            )


def id_cells(ids: Sequence[Hashable], target: str) -> tuple[list[str], bool]:
    """Ids as cells of a text file, and whether they would all be read back as they are."""
    cells = [cell_text(value) for value in ids]
    texts = [unescaped(cell.replace("\r\n", "\n").replace("\r", "\n")) for cell in cells]
    if "" in texts:
        raise InputError(f"{target} cannot hold the blank id {ids[texts.index('')]!r}; use HIF")
    distinct_ids(ids, texts, target)
    return cells, typed_ids(texts) == list(ids)
