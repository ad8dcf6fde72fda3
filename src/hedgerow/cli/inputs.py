"""From the words of a command to its input, labels and options."""

from argparse import Namespace
from dataclasses import fields
from typing import Any

from hedgerow import datasets
from hedgerow.cli.results import check_table_options
from hedgerow.columns.grid import Grid
from hedgerow.columns.missing import is_one_of
from hedgerow.columns.uses import as_table
from hedgerow.construction.hyperedges import Recipe
from hedgerow.dataset import Dataset, as_dataset
from hedgerow.errors import InputError
from hedgerow.io.formats import read_any
from hedgerow.io.hypergraphs.groups import Groups
from hedgerow.io.labels import is_label_file, node_labels
from hedgerow.io.tables.options import Options

EXAMPLE = "example:"
CONSTRUCTION = tuple(field.name for field in fields(Recipe))
READING = ("sheet", "separator", "decimal", "encoding", "header", "date_order", "transpose")


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """The options that the user set, so that each default stands once, in the library."""
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def read_input(options: Namespace) -> Dataset:
    """The table or hypergraph, with its labels and the options that shape it."""
    labels, reading = options.labels, given(options, *READING)
    column = None if labels is None or is_label_file(labels) else labels
    columns = given(options, "id", "ignore", "categorical", "numeric", "missing")
    groups = Groups(options.edge, options.node_column, options.members, options.member_separator)
    source: Any
    if options.input.startswith(EXAMPLE):
        if reading or options.kind or groups:
            raise InputError("an example is no file, so the options for reading one do not apply")
        source = datasets.example(options.input.removeprefix(EXAMPLE), options.size)
        if not isinstance(source, datasets.CongruenceHypergraph):
            source, column = Grid.of(source), column or "diagnosis"
        elif labels == "sign":
            labels = datasets.sign_labels(source)
    elif options.size is not None:
        raise InputError("--size applies to example:congruence-1 and example:congruence-2 only")
    else:
        source = read_any(
            options.input, options.kind, Options(**reading), groups, column, **columns
        )
    check_table_options(options, isinstance(source, Grid))
    options.grid = source if getattr(options, "append", False) else None
    if isinstance(source, Grid):
        if options.missing and labels is not None and column is None:
            # What the label file holds is about the labels alone.
            held = set(node_labels(as_table(source, **columns), labels).values())
            columns["missing"] = [x for x in options.missing if not is_one_of(x, held)]
        source = as_table(source, labels=column, **columns)
        labels = None if labels == column else labels
    # To tune, these options are lists of values to try.
    shaping = ("scaling",) if options.command == "tune" else ("properties", *CONSTRUCTION)
    unknown = () if labels is None else options.missing
    return as_dataset(source, labels, missing=unknown, **given(options, *shaping))
