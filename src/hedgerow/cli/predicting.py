"""`hedgerow predict` and `hedgerow complete`."""

from argparse import Namespace
from functools import partial

import numpy as np
import pandas as pd

import hedgerow as hr
from hedgerow.cli.inputs import given
from hedgerow.cli.results import (
    NO_PROBABILITIES,
    Output,
    by_row,
    names_graph,
    rounded_answers,
    save_model,
)
from hedgerow.columns.labels import COPY
from hedgerow.core.names import folded
from hedgerow.core.words import counted
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.io.labels import find_node
from hedgerow.io.tables.csv_output import write_csv


def predict(options: Namespace, data: Dataset) -> Output:
    if not data.labels and options.labels is None:
        raise InputError("predict needs --labels: a column, a node attribute or a node,label file")
    if options.properties is not None and data.kind == "table":
        data = _with_properties(options, data)
    settings = given(options, "counting", "seed", "amounts")
    settings |= {} if options.votes is None else {"k": options.votes}
    result = hr.predict(data, **given(options, "method"), **settings)
    if options.probabilities and result.amounts:
        raise InputError(NO_PROBABILITIES)
    lines, measure = [], "R²" if result.amounts else "Accuracy"
    if result.n_scored and len(set(data.labels.values())) > 1:
        lines.append(f"{measure} on {result.n_scored:,} known labels, by cross-validation:")
        lines += _scores(result.scores.loc[[result.method, result.scores.index[-1]]], result)
    if options.repeats is not None:
        method = options.method or "auto"
        held = hr.evaluate(data, None, method, repeats=options.repeats, **settings)
        lines += [f"{measure} over {options.repeats} hold-outs:", *_scores(held.summary(), result)]
    noun = "missing amount" if result.amounts else "missing label"
    filled = counted(int(result.labels["label"].notna().sum()), noun)
    done = f"Predicted {filled} by {result.method}."
    if result.labels.empty:
        done = f"There is no {noun} to fill in."
    lines = [result.verdict, done, *result.notes, *lines]
    frame = result.labels
    if options.probabilities:
        frame = pd.concat([frame, result.probabilities.add_prefix("p_")], axis=1)
    frame = rounded_answers(frame)
    if options.append or names_graph(options):  # A known label stays, without a confidence.
        frame = frame.astype({"label": object}).reindex(data.nodes)
        frame.iloc[list(data.labels), 0] = np.fromiter(data.labels.values(), object)
    if options.save:
        lines.append(save_model(options, result.model))
    return Output(by_row(options, frame), lines, lambda ax: hr.plots.prediction_scores(result, ax))


def _with_properties(options: Namespace, data: Dataset) -> Dataset:
    """The table as a hypergraph, whose hyperedges have the kinds that `--properties` gives."""
    uses = {folded(name): use for name, use in data.table.uses.items()}
    if uses.get(folded(options.properties)) in ("label", COPY):
        raise InputError("the labels cannot also be the properties: each would give itself away")
    for name in given(options, "save", "group"):
        raise InputError(
            f"with --properties the table becomes a hypergraph, which takes no --{name}"
        )
    return Dataset("hypergraph", data.hypergraph, data.labels)


def _scores(scores: pd.DataFrame, result: "hr.Prediction") -> list[str]:
    style = "z.3f" if result.amounts else ".1%"
    return [
        f"  {name:<15}{score:{style}} ± {spread:{style}}"
        for name, score, spread, *_ in scores.itertuples()
    ]


def complete(options: Namespace, data: Dataset) -> Output:
    if data.kind == "table":
        raise InputError("complete takes groups; for a table, give --edge and --node, or --members")
    if options.each == bool(options.given):
        raise InputError("give either the nodes of one group, or --each for every hyperedge")
    groups = [[find_node(data.nodes, word, data.names) for word in options.given]]
    settings = given(options, "count", "seed")
    offers = hr.complete(data, None if options.each else groups, test=not options.quiet, **settings)
    node, edge = data.listed.annotations.nouns
    line, score = f"There are too few different {edge}s to test the offers on.", offers.attrs
    if score.get("held_out"):
        line = (
            f"With one member hidden in each of {score['held_out']:,} held-out {edge}s, it was "
            f"among the first {options.count or 10} offers for {score['found']:.0%}, against "
            f"{score['popularity']:.0%} for offering the commonest {node}s."
        )
    offers = offers.rename(columns={"query": "edge"}).round({"score": 4})
    offers = offers if options.each else offers.drop(columns="edge")
    return Output(partial(write_csv, offers, options.output), [line])
