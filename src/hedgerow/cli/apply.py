"""`hedgerow apply`: a saved model on new rows."""

from argparse import Namespace

from hedgerow.cli.inputs import READING, given
from hedgerow.cli.results import REPEATED, Output, by_row, cluster_columns
from hedgerow.columns.label_sets import in_words
from hedgerow.core.words import counted, few
from hedgerow.errors import InputError
from hedgerow.model.loading import load_model

NAMED = 10


def apply(options: Namespace) -> Output:
    model = load_model(options.model)
    if options.levels and model.task != "cluster":
        raise InputError("--levels takes a model of clusters, and this one predicts labels")
    for name in REPEATED:
        setattr(
            options, name, getattr(options, name) or model.options.get(name, getattr(options, name))
        )
    grid = model.read(options.input, **given(options, *READING))
    frame = model.apply(grid)
    options.grid = grid if options.append else None
    answers, moved = frame.iloc[:, 0], list(frame.attrs["moved"].items())
    tally = (
        answers.value_counts().sort_index()
        if model.task == "cluster"
        else answers.map(in_words).value_counts()
    )
    lines = [
        *grid.notes,
        f"Read {counted(len(frame), 'row')} as the fit read its own.",
        f"Rows by {answers.name}: {few([f'{key} ({rows:,})' for key, rows in tally.items()], 20)}.",
        *(f"Column {name!r} has moved: {words}." for name, words in moved[:NAMED]),
    ]
    if moved[NAMED:]:
        lines.append(f"So have: {few([name for name, _ in moved[NAMED:]], 20)}.")
    if model.task == "cluster":
        return Output(by_row(options, cluster_columns(options, frame)), lines)
    columns = ["label", "confidence", *["outlier"] * options.outliers]
    return Output(by_row(options, frame[columns].round(4)), lines)
