"""HIF, the Hypergraph Interchange Format."""

import json
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date, time
from itertools import islice
from typing import IO, Any

import numpy as np

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import plain
from hedgerow.errors import LimitError
from hedgerow.io.assembly import distinct_ids, edge_ids_of, warn_lost
from hedgerow.io.documents import edge_records, from_document, incidence_records, node_records
from hedgerow.io.hif_schema import validate
from hedgerow.io.json_text import MAX_DEPTH


def read_hif(document: Any, name: str) -> Hypergraph:
    """The hypergraph in a parsed HIF file."""
    validate(document, name)
    return from_document(document, name)


def write_hif(H: Hypergraph, stream: IO[str]) -> None:
    """Write a block of records at a time, so that the text is never all in memory."""
    lost: dict[str, None] = {}
    nodes, edges = _ids(H.nodes, lost), _ids(edge_ids_of(H), lost)
    stream.write(f'{{"network-type": {json.dumps(H.annotations.network_type)},\n')
    stream.write(f'"metadata": {json.dumps(_jsonable(H.annotations.metadata, lost))}')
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
                record["attrs"] = _jsonable(record["attrs"], lost)
        yield json.dumps(block, default=plain)[1:-1]


def _ids(ids: Sequence[Hashable], lost: dict[str, None]) -> Sequence[Any]:
    if set(map(type, ids)) <= {int, str}:
        return ids
    written = [value if type(value) in (int, str) else str(value) for value in map(plain, ids)]
    if written != list(ids):
        distinct_ids(ids, written, "HIF")
        lost["ids other than integers and text (written as text)"] = None
    return written


def _jsonable(value: Any, lost: dict[str, None], depth: int = 4) -> Any:
    value = plain(value)
    if isinstance(value, float) and not math.isfinite(value):
        lost["NaN and infinite attributes (written as null)"] = None
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    if depth > MAX_DEPTH + 3:
        raise LimitError(f"an attribute is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            lost["attribute names other than text (written as text)"] = None
        return {str(key): _jsonable(each, lost, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [_jsonable(each, lost, depth + 1) for each in value]
    if isinstance(value, set | frozenset):
        lost["sets (written as lists)"] = None
        return [_jsonable(each, lost, depth + 1) for each in sorted(value, key=repr)]
    lost[f"{type(value).__name__} values (written as text)"] = None
    return value.isoformat() if isinstance(value, date | time) else str(value)
