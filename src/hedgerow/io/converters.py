"""To and from XGI, HyperNetX and NetworkX."""

import importlib
from collections.abc import Hashable, Iterable
from copy import deepcopy
from typing import Any

import pandas as pd

from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import plain
from hedgerow.errors import InputError
from hedgerow.io.assembly import edge_ids_of, warn_lost, warn_of_loss
from hedgerow.io.documents import (
    Record,
    edge_records,
    from_document,
    incidence_records,
    node_records,
)
from hedgerow.io.frames import comes_from

_ATTRIBUTES = (
    "hyperedge weights",
    "hyperedge properties",
    "hyperedge ids",
    "hyperedge attributes",
    "node weights",
    "node attributes",
    "directions",
)
_LONERS = ("empty hyperedges", "isolated nodes")
_DETAILS = ("incidence weights", "incidence attributes")


def as_hypergraph(value: Any) -> Hypergraph | None:
    """A hypergraph of hedgerow, XGI or HyperNetX as one of ours; None for anything else."""
    if isinstance(value, Hypergraph):
        return value
    if comes_from(value, "xgi") and hasattr(value, "_net_attr"):
        return from_xgi(value)
    if (
        comes_from(value, "hypernetx")
        and hasattr(value, "incidence_dict")
        and hasattr(value, "edges")
    ):
        return from_hypernetx(value)
    return None


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"this needs {name}: install hedgerow with its extra {name!r}") from None


def from_xgi(graph: Any) -> Hypergraph:
    """From an XGI Hypergraph, DiHypergraph or SimplicialComplex."""
    classes = {base.__name__ for base in type(graph).__mro__}
    kind = "asc" if "SimplicialComplex" in classes else "undirected"
    # XGI holds members in sets, whose order changes from one run to the next.
    order = {node: at for at, node in enumerate(graph.nodes)}.__getitem__
    if "DiHypergraph" in classes:
        kind = "directed"
        incidences = [
            {"edge": edge, "node": node, "direction": direction}
            for edge, sides in graph.edges.dimembers(dtype=dict).items()
            for direction, side in zip(("tail", "head"), sides, strict=True)
            for node in sorted(side, key=order)
        ]
    else:
        incidences = [
            {"edge": edge, "node": node}
            for edge, members in graph.edges.members(dtype=dict).items()
            for node in sorted(members, key=order)
        ]
    document = {
        "network-type": kind,
        "metadata": dict(graph._net_attr),  # XGI has no public way to list them.
        "nodes": [{"node": node, "attrs": dict(graph.nodes[node])} for node in graph.nodes],
        "edges": [{"edge": edge, "attrs": dict(graph.edges[edge])} for edge in graph.edges],
        "incidences": incidences,
    }
    return from_document(document, "the XGI hypergraph")


def to_xgi(H: Hypergraph) -> Any:
    """An XGI Hypergraph, or a DiHypergraph if every member has a direction.

    Weights and properties become the attributes `weight` and `property`.
    """
    xgi = _library("xgi")
    incidences = list(incidence_records(H))
    directed = all("direction" in record for record in incidences) and (
        bool(incidences) or H.annotations.network_type == "directed"
    )
    holds = [part for part in _ATTRIBUTES if directed or part != "directions"]
    warn_of_loss(H, "XGI", [*holds, *_LONERS, "metadata"])
    graph = xgi.DiHypergraph() if directed else xgi.Hypergraph()
    for key, value in H.annotations.metadata.items():
        graph[key] = deepcopy(value)
    for node in H.nodes:
        graph.add_node(node)
    sides: dict[Hashable, Any] = {edge: ([], []) for edge in edge_ids_of(H)}
    for record in incidences:
        sides[record["edge"]][directed and record["direction"] == "head"].append(record["node"])
    for edge, (tail, head) in sides.items():
        graph.add_edge((tail, head) if directed else tail, idx=edge)
    graph.set_node_attributes({each["node"]: each.get("attrs", {}) for each in node_records(H)})
    graph.set_edge_attributes({each["edge"]: each.get("attrs", {}) for each in edge_records(H)})
    return graph


def from_hypernetx(graph: Any) -> Hypergraph:
    """From a HyperNetX Hypergraph."""
    incidences = _hypernetx_records(graph.incidences)
    for record in incidences:
        record["edge"], record["node"] = record.pop("id")
        if record["attrs"].get("direction") in ("head", "tail"):
            record["direction"] = record["attrs"].pop("direction")
    directed = any("direction" in record for record in incidences)
    document = {
        "network-type": "directed" if directed else "undirected",
        "metadata": {} if graph.name is None else {"name": graph.name},
        "nodes": [{"node": each.pop("id"), **each} for each in _hypernetx_records(graph.nodes)],
        "edges": [{"edge": each.pop("id"), **each} for each in _hypernetx_records(graph.edges)],
        "incidences": incidences,
    }
    return from_document(document, "the HyperNetX hypergraph")


def _hypernetx_records(view: Any) -> list[Record]:
    if not len(view):
        return []
    frame = view.to_dataframe
    weighted = (frame["weight"] != 1).any()  # HyperNetX gives everything a weight, by default 1.
    records = []
    for key, row in zip(frame.index.tolist(), frame.to_dict("records"), strict=True):
        weight, rest = row.pop("weight"), row.pop("misc_properties")
        given = {name: x for name, x in row.items() if not pd.api.types.is_scalar(x) or pd.notna(x)}
        attributes = {**(rest if isinstance(rest, dict) else {}), **given}
        records.append({"id": key, "attrs": attributes} | ({"weight": weight} if weighted else {}))
    return records


def to_hypernetx(H: Hypergraph) -> Any:
    """A HyperNetX Hypergraph. Directions become the incidence property `direction`."""
    hypernetx = _library("hypernetx")
    metadata, each = H.annotations.metadata, H.annotations.incidences
    holds = [*_ATTRIBUTES, *_DETAILS, *(["metadata"] if set(metadata) == {"name"} else [])]
    twice = ["a node twice in a hyperedge"] if each and len(each.edges) > len(H.members) else []
    warn_of_loss(H, "HyperNetX", holds, twice)
    if not len(H.members):
        return hypernetx.Hypergraph(name=metadata.get("name"))
    return hypernetx.Hypergraph(
        _hypernetx_frame(incidence_records(H), "edge", "node"),
        misc_cell_properties_col="misc_properties",
        node_properties=_hypernetx_frame(node_records(H), "node"),
        edge_properties=_hypernetx_frame(edge_records(H), "edge"),
        misc_properties_col="misc_properties",
        name=metadata.get("name"),
    )


def _hypernetx_frame(records: Iterable[Record], *keys: str) -> pd.DataFrame:
    records = list(records)
    frame = pd.DataFrame({key: pd.Series([each[key] for each in records]) for key in keys})
    frame["weight"] = [record.get("weight", 1) for record in records]
    frame["misc_properties"] = [_flat(record, but="weight") for record in records]
    return frame


def _flat(record: Record, but: str | None = None) -> Record:
    """A record's attributes, with its direction among them."""
    attributes = {key: value for key, value in record.get("attrs", {}).items() if key != but}
    return attributes | ({"direction": record["direction"]} if "direction" in record else {})


def from_networkx(graph: Any, edges: Iterable[Hashable] | None = None) -> Hypergraph:
    """From a bipartite NetworkX graph.

    Args:
        graph: In a directed one, arcs run from tails to a hyperedge and from it to heads.
        edges: The vertices that are hyperedges. By default those whose attribute `bipartite` is 1.
    """
    if edges is None:
        for vertex, side in graph.nodes(data="bipartite"):
            if side not in (0, 1):
                raise InputError(
                    f"vertex {vertex!r} has no attribute 'bipartite' of 0 (node) or 1 (hyperedge); "
                    "set it, or list the hyperedges in `edges`"
                )
        edges = (vertex for vertex, side in graph.nodes(data="bipartite") if side == 1)
    chosen = set(edges)
    for vertex in chosen - set(graph):
        raise InputError(f"the graph has no vertex {vertex!r}")
    # `to_networkx` wraps the ids of hyperedges if they clash with those of nodes.
    wrapped = all(type(x) is tuple and len(x) == 2 and x[0] == "edge" for x in chosen)
    ids: dict[Any, Any] = {x: x[1] if wrapped else x for x in map(plain, chosen)}
    document: dict[str, Any] = {"nodes": [], "edges": [], "incidences": []}
    for vertex, values in graph.nodes(data=True):
        part = "edge" if vertex in ids else "node"
        attributes = {key: value for key, value in values.items() if key != "bipartite"}
        document[f"{part}s"].append({part: ids.get(vertex, vertex), "attrs": attributes})
    for source, target, values in graph.edges(data=True):
        if (source in ids) == (target in ids):
            raise InputError(f"the graph is not bipartite: it joins {source!r} and {target!r}")
        edge, node = (source, target) if source in ids else (target, source)
        record = {"edge": ids[edge], "node": node, "attrs": dict(values)}
        if graph.is_directed():
            record["direction"] = "head" if source in ids else "tail"
        document["incidences"].append(record)
    document["network-type"] = "directed" if graph.is_directed() else "undirected"
    return from_document(document | {"metadata": dict(graph.graph)}, "the NetworkX graph")


def to_networkx(H: Hypergraph) -> Any:
    """A bipartite graph, with the attribute `bipartite` 0 on nodes and 1 on hyperedges.

    It is a DiGraph if every member has a direction. If any hyperedge has the id of a node, each
    hyperedge becomes the vertex `("edge", id)`.
    """
    networkx = _library("networkx")
    edges = edge_ids_of(H)
    if not H.positions.keys().isdisjoint(edges):
        edges = [("edge", edge) for edge in edges]
    incidences = list(incidence_records(H, None, edges))
    directed = bool(incidences) and all("direction" in record for record in incidences)
    holds = [part for part in _ATTRIBUTES if directed or part != "directions"]
    warn_of_loss(H, "NetworkX", [*holds, *_LONERS, *_DETAILS, "metadata"])
    graph = networkx.DiGraph() if directed else networkx.Graph()
    graph.graph.update(deepcopy(dict(H.annotations.metadata)))
    graph.add_nodes_from((x["node"], _flat(x) | {"bipartite": 0}) for x in node_records(H))
    graph.add_nodes_from((x["edge"], _flat(x) | {"bipartite": 1}) for x in edge_records(H, edges))
    for record in incidences:
        ends = ("edge", "node") if record.get("direction") == "head" else ("node", "edge")
        graph.add_edges_from([(record[ends[0]], record[ends[1]], record.get("attrs", {}))])
    if graph.number_of_edges() < len(incidences):
        warn_lost("NetworkX", ["a node twice in a hyperedge"])
    return graph
