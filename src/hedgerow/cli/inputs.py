"""From the words of a command to its input, labels and options."""

import os
from argparse import Namespace
from collections.abc import Hashable
from dataclasses import fields
from pathlib import Path
from typing import Any

from hedgerow import datasets
from hedgerow.construction import Recipe
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.table import Table
from hedgerow.errors import InputError
from hedgerow.io import as_table, find_node, labelled_table, load, node_labels

EXAMPLE = "example:"
CONSTRUCTION = tuple(field.name for field in fields(Recipe))
_READING = ("kind", "sheet", "separator", "decimal", "encoding", "header", "date_order")


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """The options that the user set, so that each default stands once, in the library."""
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def read_input(options: Namespace) -> tuple[Any, dict[Hashable, Any]]:
    """The table or hypergraph, and the known labels."""
    spec = options.labels
    # A bare word is a column even if a file has that name: taken for a file, it would leak.
    in_file = (
        spec is not None
        and os.path.isfile(os.path.expanduser(spec))
        and bool(Path(spec).suffix or os.sep in spec)
    )
    columns: dict[str, Any] = given(options, "id", "ignore", "categorical") | {
        "labels": None if in_file else spec
    }
    if options.input.startswith(EXAMPLE):
        if given(options, *_READING):
            raise InputError("an example is no file, so the options for reading one do not apply")
        source: Any = datasets.example(options.input.removeprefix(EXAMPLE), options.size)
        if not isinstance(source, CongruenceHypergraph):
            columns["labels"] = columns["labels"] or "diagnosis"
            source = as_table(source, **columns)
        elif spec == "sign":
            return source, dict(datasets.sign_labels(source).items())
    elif options.size is not None:
        raise InputError("--size applies to example:congruence-1 and example:congruence-2 only")
    else:
        source = load(options.input, **columns, **given(options, *_READING))
    if isinstance(source, Table) and not in_file:
        return source, {} if source.labels is None else source.labels.dropna().to_dict()
    labels = {} if spec is None else node_labels(source, spec)
    return labelled_table(source, labels) if isinstance(source, Table) else source, labels


def named_node(source: Any, word: str) -> Hashable:
    """The node with this id or, failing that, with this name."""
    try:
        return find_node(source.nodes, word)
    except InputError:
        names = source.node_names() if isinstance(source, Hypergraph) else {}
        if not names:
            raise
    name = find_node(dict.fromkeys(names.values()), word)
    nodes = [node for node, own in names.items() if own == name]
    if len(nodes) > 1:
        raise InputError(f"{word!r} is the name of nodes {', '.join(map(str, nodes))}; give an id")
    return nodes[0]
