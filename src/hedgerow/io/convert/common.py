"""What the converters share."""

import importlib
from typing import Any

from hedgerow.errors import InputError
from hedgerow.io.hypergraphs.documents import Record

ATTRIBUTES = (
    "hyperedge weights",
    "hyperedge properties",
    "hyperedge ids",
    "hyperedge attributes",
    "node weights",
    "node attributes",
    "directions",
)
LONERS = ("empty hyperedges", "isolated nodes")
DETAILS = ("incidence weights", "incidence attributes")


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"this needs {name}: install hedgerow with its extra {name!r}") from None


def flat(record: Record, but: str | None = None) -> Record:
    """A record's attributes, with its direction among them."""
    attributes = {key: value for key, value in record.get("attrs", {}).items() if key != but}
    return attributes | ({"direction": record["direction"]} if "direction" in record else {})
