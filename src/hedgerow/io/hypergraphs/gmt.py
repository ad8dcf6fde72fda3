"""GMT, the format of gene sets: on each line a name, a description and the members. Read only."""

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.names import distinct
from hedgerow.errors import InputError
from hedgerow.io.files import Source
from hedgerow.io.hypergraphs.assembly import assemble, edge_of_each, lookalikes, numbered_words
from hedgerow.io.tables.records import Records


def read_gmt(source: Source, separator: str | None = None) -> Hypergraph:
    """The names are the hyperedges' ids, and the descriptions their attribute `description`."""
    records = Records(source, separator or ("\t" if b"\t" in source.utf8 else None))
    lines = [(line, row) for line, row in records if len(row) > 1 or row[0][0] != "#"]
    if not lines:
        raise InputError(f"{source.name} is empty")
    for line in (line for line, row in lines if len(row) < 2):
        raise InputError(
            f"{source.name}, line {line}: a gene set needs a name, a description and its members, "
            "with tabs between them"
        )
    members = [list(filter(None, row[2:])) for _, row in lines]
    nodes, node_of = numbered_words([word for words in members for word in words])
    names = [row[0] for _, row in lines]
    renamed = [new for new, old in zip(distinct(names), names, strict=True) if new != old]
    notes = [f"Repeated names of sets were numbered, such as {name!r}." for name in renamed[:1]]
    annotations = Annotations(
        edge_ids=tuple(distinct(names)),
        edges={at: {"description": row[1]} for at, (_, row) in enumerate(lines) if row[1]},
        notes=(*notes, *lookalikes(nodes)),
    )
    edge_of = edge_of_each(list(map(len, members)))
    return assemble(source.name, nodes, len(lines), edge_of, node_of, annotations)
