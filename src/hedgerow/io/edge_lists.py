"""One hyperedge a line."""

from collections.abc import Hashable, Iterable, Sequence
from typing import IO

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.errors import InputError
from hedgerow.io.assembly import assemble, distinct_ids, edge_of_each, number, warn_of_loss
from hedgerow.io.cells import typed_ids, unescaped
from hedgerow.io.csv_output import cell_text

TYPES_OF_IDS = "the types or padding of these ids"


def read_edge_list(rows: Iterable[Sequence[str]], name: str) -> Hypergraph:
    """The hypergraph whose hyperedges are these rows of stripped cells."""
    words: list[str] = []
    sizes = []
    for row in rows:
        members = list(filter(None, row))
        words += members
        sizes.append(len(members))
    distinct, node_of = number((), words)
    nodes, same = number((), typed_ids([unescaped(word) for word in distinct]))
    return assemble(name, nodes, len(sizes), edge_of_each(sizes), same[node_of])


def id_cells(ids: Sequence[Hashable], target: str) -> tuple[list[str], bool]:
    """Ids as cells of a text file, and whether they would all be read back as they are."""
    cells = [cell_text(value) for value in ids]
    texts = [unescaped(cell.replace("\r\n", "\n").replace("\r", "\n")) for cell in cells]
    if "" in texts:
        raise InputError(f"{target} cannot hold the blank id {ids[texts.index('')]!r}; use HIF")
    distinct_ids(ids, texts, target)
    return cells, typed_ids(texts) == list(ids)


def write_edge_list(H: Hypergraph, stream: IO[str]) -> None:
    """Members are separated by commas."""
    target = "a list of hyperedges"
    cells, exact = id_cells(H.nodes, target)
    warn_of_loss(H, target, holds=(), also=() if exact else [TYPES_OF_IDS])
    # Quotes keep an id from passing for a comment, for JSON, or for two ids.
    cells = [
        cell if cell.replace("_", "").replace("-", "").isalnum() else _quoted(cell)
        for cell in cells
    ]
    members, offsets = H.members.tolist(), H.offsets.tolist()
    for at, size in enumerate(H.sizes.tolist()):
        if size:
            row = map(cells.__getitem__, members[offsets[at] : offsets[at + 1]])
            stream.write(",".join(row) + "\n")


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
