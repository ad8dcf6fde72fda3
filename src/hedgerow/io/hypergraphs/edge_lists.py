"""One hyperedge a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import IO

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.words import counted
from hedgerow.io.files import Source
from hedgerow.io.hypergraphs.assembly import assemble, edge_of_each, lookalikes, numbered_words
from hedgerow.io.hypergraphs.writing import TYPES_OF_IDS, id_cells, warn_of_loss
from hedgerow.io.kinds import clear_kind

MARK = "# one hyperedge a line\n"
PADDING = frozenset(["NA", "NaN", "nan", "None", "NULL", "null"])

# A line such as `#2 pencil,eraser` is no comment, but `#2,5,7` is a hyperedge that was put aside.
_COMMENT = re.compile(rb"^[ \t]*(?!#\d[^\n]*[A-Za-z\x80-\xff])[#%].*", re.MULTILINE)
_SPACED_COMMENT = re.compile(rb"^[ \t]*[#%](?:[ #%].*)?$", re.MULTILINE)
_HASHTAG = re.compile(rb"[^\s#%][,;\t |]+#[^\s#]")
_SIGNED = re.compile(rb"^[ \t]*#", re.MULTILINE)


def without_comments(source: Source) -> tuple[Source, tuple[str, ...]]:
    """The text with its comment lines left blank. Among hashtags, a comment needs its space."""
    data = source.utf8.replace(MARK.encode(), b"\n", 1)
    count, kept = 0, 0
    if b"#" in data or b"%" in data:
        tagged = _HASHTAG.search(_SPACED_COMMENT.sub(b"", data))
        data, count = (_SPACED_COMMENT if tagged else _COMMENT).subn(b"", data)
        kept = len(_SIGNED.findall(data))
    notes = [f"Skipped {counted(count, 'comment line')}."] * bool(count)
    notes += [f"Took {counted(kept, 'line')} starting with # for data, not comment."] * bool(kept)
    return Source(source.name, source.suffix, data, "utf-8"), (*notes,)


def read_edge_list(
    rows: Iterable[Sequence[str]], name: str, notes: tuple[str, ...] = ()
) -> Hypergraph:
    """The hypergraph whose hyperedges are these rows of stripped cells."""
    rows = list(rows)
    if padding := _padding(rows):
        notes += (f"{padding!r} pads the rows to one length, and is no node.",)
    words: list[str] = []
    sizes = []
    for row in rows:
        members = [cell for cell in row if cell and cell != padding]
        words += members
        sizes.append(len(members))
    nodes, node_of = numbered_words(words)
    annotations = Annotations(notes=notes + lookalikes(nodes))
    return assemble(name, nodes, len(sizes), edge_of_each(sizes), node_of, annotations)


def _padding(rows: Sequence[Sequence[str]]) -> str:
    """A word such as NA that ends rows of one length, and comes twice in some, as no node would."""
    if len(set(map(len, rows))) != 1:
        return ""
    twice = (row[-1] for row in rows if row[-1] in PADDING and row[-2:] == [row[-1]] * 2)
    return next(twice, "")


def write_edge_list(H: Hypergraph, stream: IO[str]) -> None:
    """Members are separated by commas."""
    target = "a list of hyperedges"
    cells, exact = id_cells(H.nodes, target)
    warn_of_loss(H, target, holds=(), also=() if exact else [TYPES_OF_IDS])
    head = [[cells[at] for at in row] for row in islice(filter(None, _rows(H)), 200)]
    if not head or clear_kind(head) != "edges":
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
