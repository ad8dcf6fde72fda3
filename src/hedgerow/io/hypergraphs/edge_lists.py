"""One hyperedge a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import IO

from hedgerow.columns.cells import typed_ids, unescaped
from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.io.files import Source
from hedgerow.io.hypergraphs.assembly import assemble, edge_of_each, lookalikes, number
from hedgerow.io.hypergraphs.writing import TYPES_OF_IDS, id_cells, warn_of_loss
from hedgerow.io.kinds import clear_kind

MARK = "# one hyperedge a line\n"

_COMMENT = re.compile(rb"^[ \t]*[#%].*", re.MULTILINE)
_SPACED_COMMENT = re.compile(rb"^[ \t]*[#%](?:[ #%].*)?$", re.MULTILINE)
_HASHTAG = re.compile(rb"[,;\t |]#[^\s#]")


def without_comments(source: Source) -> Source:
    """The text with its comment lines left blank. Among hashtags, a comment needs its space."""
    if not any(mark in source.utf8 for mark in (b"#", b"%")):
        return source
    text, count = (_SPACED_COMMENT if _HASHTAG.search(source.utf8) else _COMMENT).subn(
        b"", source.utf8
    )
    return Source(source.name, source.suffix, text, "utf-8") if count else source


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
    notes = Annotations(notes=lookalikes(nodes))
    return assemble(name, nodes, len(sizes), edge_of_each(sizes), same[node_of], notes)


def write_edge_list(H: Hypergraph, stream: IO[str]) -> None:
    """Members are separated by commas."""
    target = "a list of hyperedges"
    cells, exact = id_cells(H.nodes, target)
    warn_of_loss(H, target, holds=(), also=() if exact else [TYPES_OF_IDS])
    head = [[cells[at] for at in row] for row in islice(filter(None, _rows(H)), 200)]
    if head and clear_kind(head) not in (None, "edges"):
        stream.write(MARK)
    # Quotes keep an id from passing for a comment, for JSON, or for two ids.
    cells = [
        cell if cell.replace("_", "").replace("-", "").isalnum() else _quoted(cell)
        for cell in cells
    ]
    for row in filter(None, _rows(H)):
        stream.write(",".join(map(cells.__getitem__, row)) + "\n")


def _rows(H: Hypergraph) -> Iterator[list[int]]:
    return (H.members[start:end].tolist() for start, end in pairwise(H.offsets.tolist()))


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
