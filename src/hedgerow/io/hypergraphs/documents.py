"""A hypergraph as lists of node, hyperedge and incidence records.

This is the shape of HIF, but with any Python values as ids and attributes, so the converters for
other libraries go through it too and keep just what a HIF file would.
"""

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.ids import plain, whole
from hedgerow.core.words import counted
from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.assembly import assemble, incidence_details, number
from hedgerow.io.hypergraphs.writing import edge_ids_of, incidences_of, is_weighted

Record = dict[str, Any]

PROPERTY = "property"


def from_document(document: Mapping[str, Any], name: str) -> Hypergraph:
    """The hypergraph of a valid document."""
    listed = document["incidences"]
    node_records = _merged(document.get("nodes", ()), "node")
    edge_records = _merged(document.get("edges", ()), "edge")
    nodes, node_of = number(node_records, [record["node"] for record in listed])
    edge_ids, edge_of = number(edge_records, [record["edge"] for record in listed])
    node_weights, node_attributes = _split_all(node_records.items(), name, "node")
    edge_weights, by_id = _split_all(edge_records.items(), name, "hyperedge")
    attributes = {at: by_id[edge] for at, edge in enumerate(edge_records) if edge in by_id}

    incidences = None
    if max(map(len, listed), default=0) > 2:
        directions = [record.get("direction") for record in listed]
        incidences = incidence_details(edge_of, node_of, directions, *_split_each(listed, name))
    notes = []
    if rivals := sum("weight" in by_id.get(edge, ()) for edge in edge_weights):
        notes.append(
            f"On {counted(rivals, 'hyperedge')} attrs.weight differs from weight, which won."
        )
    annotations = Annotations(
        edge_ids=_plain_ids(edge_ids),
        nodes=node_attributes,
        edges=attributes,
        metadata=document.get("metadata", {}),
        notes=tuple(notes),
        network_type=document.get("network-type", "undirected"),
        node_weights=node_weights,
        incidences=incidences,
    )
    properties: list[Hashable] = [None] * len(edge_ids)
    for at, values in attributes.items():
        if PROPERTY in values:
            properties[at] = _hashable(values[PROPERTY])
    return assemble(
        name,
        _plain_ids(nodes),
        len(edge_ids),
        edge_of,
        node_of,
        annotations,
        [edge_weights.get(edge, 1) for edge in edge_ids] if edge_weights else None,
        properties,
    )


def _plain_ids(ids: list[Any]) -> tuple[Hashable, ...]:
    """To HIF, 1.0 is an integer."""
    return tuple(ids if set(map(type, ids)) <= {int, str} else (whole(plain(x)) for x in ids))


def _merged(records: Any, key: str) -> dict[Hashable, Record]:
    """Records by id. If an id is listed twice, the later facts join or replace the earlier."""
    merged: dict[Hashable, Record] = {}
    for record in records:
        earlier = merged.setdefault(record[key], record)
        if earlier is not record:
            attributes = earlier.get("attrs", {}) | record.get("attrs", {})
            merged[record[key]] = earlier | record | {"attrs": attributes}
    return merged


def _split_all(records: Any, name: str, what: str) -> tuple[dict[Any, Any], dict[Any, Record]]:
    """Weights, from `weight` or else from `attrs.weight`, and the other attributes."""
    weights, attributes = {}, {}
    for key, record in records:
        weight, rest = record.get("weight"), record.get("attrs")
        if rest and "weight" in rest:
            inner = plain(rest["weight"])
            is_number = type(inner) in (int, float)
            # Only a hyperedge's weight is computed with, so only there is a bad one an error.
            if what == "hyperedge" and weight is None and not (is_number or inner is None):
                raise InputError(f"{name}: hyperedge {key!r} has weight {inner!r}, not a number")
            if is_number and weight in (None, inner) and (what == "hyperedge" or _is_finite(inner)):
                weight = inner
                rest = {other: value for other, value in rest.items() if other != "weight"}
        if weight is not None:
            if not _is_finite(weight):
                raise InputError(
                    f"{name}: {what} {key!r} has weight {weight!r:.30}; a weight must be finite"
                )
            weights[key] = weight
        if rest:
            attributes[key] = rest
    return weights, attributes


def _split_each(records: list[Record], name: str) -> tuple[list[Any], list[Any]]:
    """The same for incidences, of which only those with attributes need a closer look.

    Looking at all would make a file with incidence weights take 1.5 to 1.8 times as long to read.
    """
    weights = [record.get("weight") for record in records]
    attributes: list[Any] = [None] * len(records)
    sound = all(map(_is_finite, set(weights) - {None}))
    closer = ((at, record) for at, record in enumerate(records) if not sound or record.get("attrs"))
    for column, found in zip(
        (weights, attributes), _split_all(closer, name, "incidence"), strict=True
    ):
        for at, value in found.items():
            column[at] = value
    return weights, attributes


def _is_finite(weight: Any) -> bool:
    return abs(weight) < 2**1023 if isinstance(weight, int) else math.isfinite(weight)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return value if isinstance(value, Hashable) else None


def node_records(H: Hypergraph, nodes: Any = None) -> Iterator[Record]:
    """A record for each node. `nodes` are ids to write in place of its own."""
    notes = H.annotations
    for node, written in zip(H.nodes, H.nodes if nodes is None else nodes, strict=True):
        yield _filled({"node": written}, notes.node_weights.get(node), notes.nodes.get(node))


def edge_records(H: Hypergraph, edges: Any = None) -> Iterator[Record]:
    """A record for each hyperedge, with its property as an attribute."""
    weights = H.weights.tolist() if is_weighted(H) else [None] * len(H.edges)
    for at, edge in enumerate(edge_ids_of(H) if edges is None else edges):
        attributes = H.annotations.edges.get(at)
        if H.properties[at] is not None:
            attributes = {**(attributes or {}), PROPERTY: H.properties[at]}
        yield _filled({"edge": edge}, weights[at], attributes)


def incidence_records(H: Hypergraph, nodes: Any = None, edges: Any = None) -> Iterator[Record]:
    """A record for each incidence."""
    nodes = H.nodes if nodes is None else nodes
    edges = edge_ids_of(H) if edges is None else edges
    each = incidences_of(H)
    for edge, node, direction, weight, attributes in zip(
        each.edges, each.nodes, each.directions, each.weights, each.attributes, strict=True
    ):
        record = {"edge": edges[edge], "node": nodes[node]}
        if direction:
            record["direction"] = direction
        yield _filled(record, weight, attributes)


def _filled(record: Record, weight: float | None, attributes: Mapping[str, Any] | None) -> Record:
    # HyperNetX looks for a weight in the field, and XGI among the attributes.
    if weight is not None:
        record["weight"] = weight
        record["attrs"] = {"weight": weight, **(attributes or {})}
    elif attributes:
        record["attrs"] = dict(attributes)
    return record
