"""HIF, the Hypergraph Interchange Format."""

import json
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import plain
from hedgerow.core.json_values import jsonable
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.documents import (
    edge_records,
    from_document,
    incidence_records,
    node_records,
)
from hedgerow.io.hypergraphs.writing import distinct_ids, edge_ids_of, warn_lost

_ID = {"type": ["string", "integer"]}
_FACTS = {"weight": {"type": "number"}, "attrs": {"type": "object"}}


def _record(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    fields = {"properties": required | optional, "required": list(required)}
    return {"type": "object", "additionalProperties": False, **fields}


def _records(*ids: str, **optional: Any) -> dict[str, Any]:
    return {"type": "array", "items": _record(dict.fromkeys(ids, _ID), **_FACTS, **optional)}


# The standard's rules, as a JSON Schema.
_SCHEMA = _record(
    {"incidences": _records("edge", "node", direction={"enum": ["head", "tail"]})},
    nodes=_records("node"),
    edges=_records("edge"),
    metadata={"type": "object"},
    **{"network-type": {"enum": ["undirected", "directed", "asc"]}},
)


def read_hif(document: Any, name: str) -> Hypergraph:
    """The hypergraph in a parsed HIF file."""
    import jsonschema_rs

    try:
        jsonschema_rs.validate(_SCHEMA, document)
    except jsonschema_rs.ValidationError as error:
        steps = (f"[{at}]" if isinstance(at, int) else f".{at}" for at in error.instance_path)
        problem = error.message
        if len(problem) > 200:  # It quotes the whole value.
            problem = f"{problem[:80]} ... {problem[-80:]}"
        where = "".join(steps).lstrip(".") or "the top level"
        raise InputError(f"{name} is not valid HIF: in {where}, {problem}") from None
    except ValueError as error:  # Text that is no Unicode, such as half a surrogate pair.
        raise InputError(f"{name} is not valid HIF: {error}") from None
    return from_document(document, name)


def write_hif(H: Hypergraph, stream: IO[str]) -> None:
    """Write a block of records at a time, so that the text is never all in memory."""
    lost: dict[str, None] = {}
    nodes, edges = _ids(H.nodes, lost), _ids(edge_ids_of(H), lost)
    stream.write(f'{{"network-type": {json.dumps(H.annotations.network_type)},\n')
    stream.write(f'"metadata": {json.dumps(jsonable(H.annotations.metadata, lost, 1))}')
    parts = {
        "nodes": node_records(H, nodes),
        "edges": edge_records(H, edges),
        "incidences": incidence_records(H, nodes, edges),
    }
    for part, records in parts.items():
        stream.write(f',\n"{part}": [')
        for at, text in enumerate(_blocks(records, lost)):
            stream.write(f"{',' if at else ''}\n{text}")
        stream.write("]")
    stream.write("}\n")
    warn_lost("HIF", list(lost))


def _blocks(records: Iterator[dict[str, Any]], lost: dict[str, None]) -> Iterator[str]:
    while block := list(islice(records, 1000)):
        for record in block:
            if "attrs" in record:
                record["attrs"] = jsonable(record["attrs"], lost, 3)
        yield json.dumps(block, default=plain)[1:-1]


def _ids(ids: Sequence[Hashable], lost: dict[str, None]) -> Sequence[Any]:
    if set(map(type, ids)) <= {int, str}:
        return ids
    written = [value if type(value) in (int, str) else str(value) for value in map(plain, ids)]
    if written != list(ids):
        distinct_ids(ids, written, "HIF")
        lost["ids other than integers and text (written as text)"] = None
    return written
