"""`hedgerow apply`, and `cluster` on a Parquet folder, which never hold a whole table."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hedgerow.cli.inputs import CONSTRUCTION, READING, given
from hedgerow.cli.placing import place_parts
from hedgerow.cli.results import REPEATED, Output
from hedgerow.clustering.api import cluster_parts
from hedgerow.clustering.fit import Request
from hedgerow.clustering.result import Clustering
from hedgerow.columns.grid import Grid
from hedgerow.columns.uses import as_table
from hedgerow.core.names import several
from hedgerow.core.words import counted
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset
from hedgerow.io.labels import is_label_file
from hedgerow.io.tables.parquet import parquet_files, parquet_parts
from hedgerow.io.tables.streams import read_parts
from hedgerow.model.loading import load_model
from hedgerow.report.reading import on_input

_WHOLE = ("edge", "node_column", "members", "features", "dual", "transpose", "properties")


def apply(options: Namespace) -> Output:
    model = load_model(options.model)
    if options.levels and model.task != "cluster":
        raise InputError("--levels takes a model of clusters, and this one predicts labels")
    for name in REPEATED:
        setattr(
            options, name, getattr(options, name) or model.options.get(name, getattr(options, name))
        )
    parts = read_parts(options.input, model.reading(**given(options, *READING)))
    output = Output(
        lambda: output.summary.extend(place_parts(model, parts, options, new=True)), streams=True
    )
    return output


def is_in_parts(options: Namespace) -> bool:
    """Whether a `cluster` command is on a table that is read in parts."""
    whole = any(getattr(options, name, None) for name in _WHOLE) or options.kind not in (
        None,
        "table",
    )
    return not whole and bool(parquet_files(options.input))


def cluster(
    options: Namespace, summed_up: Callable[[Namespace, Dataset, Clustering], Output]
) -> Output:
    """`summed_up` gives the summary and the plot of the sample."""
    if options.labels is not None and is_label_file(options.labels):
        raise InputError("for a Parquet folder, --labels names a column")
    columns = given(options, "id", "labels", "ignore", "categorical", "numeric", "missing")
    named = {
        name
        for key in ("labels", "ignore", "categorical", "numeric")
        for name in several(columns.get(key))
    }

    def read(grid: Grid, counter: Any) -> Dataset:
        grid = replace(grid, **given(options, "decimal", "date_order"))
        own = dict(columns)
        if counter is not None and counter not in (*named, options.id):
            own |= {"ignore": [*own.get("ignore", ()), counter]} if options.id else {"id": counter}
        return as_dataset(as_table(grid, **own), **given(options, *CONSTRUCTION))

    parts = parquet_parts(options.input)
    result = cluster_parts(parts, read, Request(**given(options, "n_clusters", "method", "seed")))
    output = summed_up(options, result.data, result.sample)
    if not options.quiet:
        rows = counted(result.n_rows, "row")
        lead = f"A table of {rows} in parts. What follows is of a sample, but for the last line."
        output.summary[:0] = [lead] * (len(result.data.nodes) < result.n_rows) + on_input(
            result.data
        )
    return replace(
        output,
        write=lambda: output.summary.extend(place_parts(result.model, parts, options, new=False)),
        streams=True,
    )
