"""XGI's own JSON, as in the xgi-data collection. Read only."""

from typing import Any

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.documents import from_document


def is_xgi_json(document: Any) -> bool:
    """Whether a parsed file is in this format rather than HIF."""
    return isinstance(document, dict) and "edge-dict" in document


def read_xgi_json(document: dict[str, Any], name: str) -> Hypergraph:
    """Ids come as text, as they do in XGI: the keys of a JSON object can be nothing else."""
    members = _objects(document, "edge-dict", list, name)
    edges = dict.fromkeys(members, None) | _objects(document, "edge-data", dict, name)
    nodes = _objects(document, "node-data", dict, name)
    for edge, listed in members.items():
        if set(map(type, listed)) - {str, int}:
            raise InputError(f"{name}: the members of hyperedge {edge!r} must be text or integers")
    return from_document(
        {
            "metadata": _objects(document, "hypergraph-data", object, name),
            "nodes": [{"node": node, "attrs": values} for node, values in nodes.items()],
            "edges": [{"edge": edge, "attrs": values} for edge, values in edges.items()],
            "incidences": [
                {"edge": edge, "node": str(node)} for edge in members for node in members[edge]
            ],
        },
        name,
    )


def _objects(document: dict[str, Any], part: str, kind: type, name: str) -> dict[str, Any]:
    values = document.get(part, {})
    if not isinstance(values, dict):
        raise InputError(f"{name}: {part!r} must be a JSON object")
    for key, value in values.items():
        if not isinstance(value, kind):
            wanted = "an array" if kind is list else "an object"
            raise InputError(f"{name}: {key!r} in {part!r} must be {wanted}")
    return values
