"""Other libraries' objects, one module a library."""

from typing import Any

from hedgerow.columns.frames import comes_from
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.errors import InputError
from hedgerow.io.convert.hypernetx import from_hypernetx
from hedgerow.io.convert.xgi import from_xgi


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
    if comes_from(value, "networkx") and hasattr(value, "edges"):
        raise InputError(
            "a NetworkX graph has two readings: give Hypergraph(list(graph.edges())) for its "
            "edges as pairs, or from_networkx(graph) if it joins nodes to hyperedges"
        )
    return None
