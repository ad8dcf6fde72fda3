"""The rules of the Hypergraph Interchange Format's schema, checked a whole column at a time."""

import json
from itertools import chain
from typing import Any, NoReturn

from hedgerow.errors import InputError

_NETWORK_TYPES = ("undirected", "directed", "asc")
_REQUIRED = {"incidences": ("edge", "node"), "nodes": ("node",), "edges": ("edge",)}
_OPTIONAL = {
    "incidences": ("weight", "direction", "attrs"),
    "nodes": ("weight", "attrs"),
    "edges": ("weight", "attrs"),
}
_TYPES: dict[str, tuple[set[type], str]] = {
    "edge": ({str, int}, "a string or an integer"),
    "node": ({str, int}, "a string or an integer"),
    "weight": ({int, float}, "a number"),
    "direction": ({str}, '"head" or "tail"'),
    "attrs": ({dict}, "an object"),
}


def validate(document: Any, name: str) -> None:
    """Refuse a document that the schema refuses. An id such as 1.0, which it allows, becomes 1."""

    def refuse(problem: str) -> NoReturn:
        raise InputError(f"{name} is not valid HIF: {problem}")

    if not isinstance(document, dict):
        refuse("it must be a JSON object")
    fields = ("network-type", "metadata", *_REQUIRED)
    for key in document:
        if key not in fields:
            refuse(f"{key!r} is not a top-level field; those are {', '.join(fields)}")
    if "incidences" not in document:
        refuse("the required field 'incidences' is missing")
    if document.get("network-type", "asc") not in _NETWORK_TYPES:
        kind = _shown(document["network-type"])
        refuse(f"'network-type' is {kind}, not one of {', '.join(_NETWORK_TYPES)}")
    if not isinstance(document.get("metadata", {}), dict):
        refuse(f"'metadata' is {_shown(document['metadata'])}, not an object")
    for part in _REQUIRED:
        records = document.get(part, [])
        if not isinstance(records, list):
            refuse(f"{part!r} is {_shown(records)}, not an array")
        if not _all_valid(records, part):
            for at, record in enumerate(records):
                if problem := _problem(record, part):
                    refuse(f"{part}[{at}] {problem}")


def _all_valid(records: list[Any], part: str) -> bool:
    if set(map(type, records)) - {dict}:
        return False
    keys = set(chain.from_iterable(records))
    if keys - {*_REQUIRED[part], *_OPTIONAL[part]}:
        return False
    for key in keys.union(_REQUIRED[part]):
        values = [record[key] for record in records if key in record]
        if set(map(type, values)) - _TYPES[key][0]:
            return False
        if key in _REQUIRED[part] and len(values) < len(records):
            return False
        if key == "direction" and set(values) - {"head", "tail"}:
            return False
    return True


def _problem(record: Any, part: str) -> str | None:
    if not isinstance(record, dict):
        return f"is {_shown(record)}, not an object"
    for key in _REQUIRED[part]:
        if key not in record:
            return f"lacks the required field {key!r}"
        if isinstance(record[key], float) and record[key].is_integer():
            record[key] = int(record[key])
    for key, value in record.items():
        if key not in _REQUIRED[part] + _OPTIONAL[part]:
            return f"has the unknown field {key!r}; such facts belong in 'attrs'"
        types, wanted = _TYPES[key]
        if type(value) not in types or (key == "direction" and value not in ("head", "tail")):
            return f"has {_shown(value)} as its {key!r}, which must be {wanted}"
    return None


def _shown(value: Any) -> str:
    return f"{json.dumps(value, ensure_ascii=False):.60}"
