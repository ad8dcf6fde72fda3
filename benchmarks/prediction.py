"""Accuracy of predicted labels beside the usual methods. Run with names of parts, or none."""

import warnings

import numpy as np
import pandas as pd
from common import data_folder, isolated, run, show, timed

from hedgerow import profiles
from hedgerow.datasets import congruence_example_2, sign_labels
from hedgerow.io import node_labels, read
from hedgerow.prediction import evaluate, predict, predict_labels

HYPERGRAPHS = {
    "contact-high-school": "label",
    "hospital-lyon.json": "type",
    "senate-committees": "label",
    "senate-bills": "label",
    "cora-coauthorship": "label",
    "cora-cocitation": "label",
    "walmart-trips": "label",
}


def labelled(name):
    H = read(data_folder() / "hypergraphs" / name)
    return H, node_labels(H, HYPERGRAPHS[name])


def hypergraphs():
    methods = ["auto", "propagation", "label_profiles", "knn_all"]

    def row(name):
        H, labels = labelled(name)
        repeats = 3 if len(labels) > 10_000 else 20
        return name, *evaluate(H, labels, methods, 0.5, repeats).accuracy.mean()

    show("Accuracy, half the labels hidden", ["Set", *methods, "majority"], map(row, HYPERGRAPHS))


def shuffled():
    def row(name):
        H, labels = labelled(name)
        values = np.random.default_rng(0).permutation(list(labels.values()))
        result = predict(H, dict(zip(labels, values, strict=True)))
        return name, *result.scores["accuracy"][[result.method, "majority"]], result.follows

    header = ["Set", "Reported", "Majority", "Labels follow"]
    show("Shuffled labels: the test for leaks", header, map(row, HYPERGRAPHS))


def _table_scores(frame, seed):
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import scale
    from sklearn.semi_supervised import LabelSpreading

    frame = frame.sample(frac=1, random_state=seed).reset_index(drop=True)
    y, known = pd.factorize(frame.pop("label"))[0], len(frame) // 10
    numbers = pd.get_dummies(frame).astype(float)
    partial = np.where(np.arange(len(y)) < known, y, -1)
    guesses = [predict_labels(frame, dict(enumerate(y[:known])))["label"].to_numpy()]
    with warnings.catch_warnings(action="ignore"):
        X = scale(numbers.fillna(numbers.mean()))
        guesses += [
            LabelSpreading(kernel).fit(X, partial).transduction_[known:]
            for kernel in ("knn", "rbf")
        ]
        guesses += [
            KNeighborsClassifier(k).fit(X[:known], y[:known]).predict(X[known:]) for k in (1, 5)
        ]
    return [(guess == y[known:]).mean() for guess in guesses]


def tables():
    """Every second table, from the first, was used to choose the methods; the others were not."""

    def rows():
        scores = []
        for path in sorted((data_folder() / "tables" / "labelled").glob("*.csv")):
            frame = pd.read_csv(path)
            seeds = range(2 if frame.size > 100_000 else 8)
            scores.append(np.mean([_table_scores(frame, seed) for seed in seeds], axis=0))
            yield path.stem, *scores[-1]
        yield "Mean, development tables", *np.mean(scores[::2], axis=0)
        yield "Mean, other tables", *np.mean(scores[1::2], axis=0)
        yield "Mean", *np.mean(scores, axis=0)

    header = ["Table", "auto", "LabelSpreading, knn", "LabelSpreading, rbf", "1-NN", "5-NN"]
    show("Accuracy with a tenth of the labels", header, rows())


def _quintile_gap(frame, seed):
    frame = frame.sample(frac=1, random_state=seed).reset_index(drop=True)
    truth, known = frame.pop("label"), len(frame) // 4
    found = predict_labels(frame, truth[:known].to_dict())
    right, confidence = (found["label"] == truth[known:]).to_numpy(), found["confidence"].to_numpy()
    parts = np.array_split(np.argsort(confidence, kind="stable"), 5)
    # What a perfect probability would show, with so few rows in a quintile.
    drawn = np.random.default_rng(seed).random((50, len(right))) < confidence
    gaps = [[abs(x[at].mean() - confidence[at].mean()) for at in parts] for x in (right, *drawn)]
    return right.mean(), np.mean(gaps[0]), np.mean(gaps[1:])


def calibration():
    def rows():
        scores = []
        for path in sorted((data_folder() / "tables" / "labelled").glob("*.csv")):
            frame = pd.read_csv(path)
            scores.append(np.mean([_quintile_gap(frame, seed) for seed in range(3)], axis=0))
            yield path.stem, *scores[-1]
        yield "Mean", *np.mean(scores, axis=0)

    header = ["Table", "Accuracy", "Gap between confidence and accuracy", "Gap by chance alone"]
    show("Calibration with a quarter of the labels, over quintiles", header, rows())


def paper():
    H = congruence_example_2(5000)
    P, labels = profiles(H), sign_labels(H)
    published = [0.3715, 0.3523, 0.3555, 0.3465, 0.3463]
    rows = (
        (k, error, *(1 - evaluate(P, labels, ["knn_all", "knn_one"], k=k).accuracy.mean()))
        for k, error in enumerate(published, 1)
    )
    show("Table 2's error rates", ["k", "Paper, kNN_all", "knn_all", "knn_one", "majority"], rows)


def _half_hidden(name):
    H, labels = labelled(name)
    return timed(predict, H, dict(list(labels.items())[::2]))[0]


def memory():
    rows = [("walmart-trips", *isolated(_half_hidden, "walmart-trips"))]
    show("auto in a new process, half the labels hidden", ["Set", "Seconds", "Peak GB"], rows)


if __name__ == "__main__":
    run(hypergraphs, shuffled, tables, calibration, paper, memory)
