"""Accuracy of predicted labels beside the usual methods. Run with names of parts, or none."""

import time

import numpy as np
import pandas as pd
from common import data_folder, isolated, run, show, timed
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import r2_score, roc_auc_score
from threadpoolctl import threadpool_limits

from hedgerow import Hypergraph, as_table, complete, parallel_config, profiles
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


def _file(name):
    return pd.read_csv(data_folder() / "files" / name)


def _rare_churn(seed=0):
    """Telco, with so many of the leavers dropped that they are 5%."""
    frame = _file("Telco-Customer-Churn.csv").drop(columns="customerID")
    stay, leave = (frame[frame["Churn"] == x] for x in ("No", "Yes"))
    return pd.concat([stay, leave.sample(len(stay) // 19, random_state=seed)], ignore_index=True)


def false_alarms(draws=200):
    def row(name, frame, label, rows):
        frame = frame.sample(rows, random_state=0).reset_index(drop=True)
        labels, table = frame.pop(label).to_numpy(), as_table(frame)
        shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(draws))
        return (
            name,
            rows,
            float(np.mean([predict(table, x).follows != "neither" for x in shuffles])),
        )

    cases = [
        ("Classes: glass", pd.read_csv(data_folder() / "tables/labelled/glass.csv"), "label", 200),
        ("Two classes: Telco", _file("Telco-Customer-Churn.csv"), "Churn", 100),
        ("Rare: Telco at 5%", _rare_churn(), "Churn", 600),
        ("Amounts: insurance", _file("insurance.csv"), "charges", 200),
    ]
    header = ["Labels", "Rows", "Called useful"]
    show(f"{draws} shuffles of the labels", header, (row(*case) for case in cases))


def rare():
    def row(seed):
        result = predict(frame := _rare_churn(seed), "Churn")
        known = frame.sample(frac=0.5, random_state=seed)["Churn"]
        chances = predict(frame.drop(columns="Churn"), known.to_dict()).probabilities["Yes"]
        unseen = roc_auc_score(frame["Churn"][chances.index] == "Yes", chances)
        figures = result.scorecard.figures
        return seed, result.follows, figures["auc"], figures["lift"], unseen, chances.mean()

    header = ["Draw", "Labels follow", "AUC", "Lift", "AUC on an unseen half", "Mean probability"]
    show("Telco cut to 5% churn", header, map(row, range(3)))


def amounts():
    def row(seed):
        frame = _file("insurance.csv").sample(frac=1, random_state=seed).reset_index(drop=True)
        truth = frame.pop("charges")
        results = [predict(frame, truth[truth.index % 5 != fold].to_dict()) for fold in range(5)]
        found = pd.concat(result.labels for result in results).sort_index()
        reported = np.mean([result.scorecard.figures["r2"] for result in results])
        covered = truth.between(found["low"], found["high"]).mean()
        return reported, r2_score(truth, found["label"]), covered

    rows = [("insurance", *np.mean([row(seed) for seed in range(3)], axis=0))]
    header = ["Table", "R² reported", "R² on unseen rows", "Within the 90% interval"]
    show("Amounts, each fifth hidden in turn", header, rows)


def groups():
    frame = _file("parkinsons.csv")
    frame["person"] = frame.pop("name").str.rsplit("_", n=1).str[0]
    plain, right = frame.drop(columns="person"), []
    for _, own in frame.groupby("person"):
        hidden = frame.assign(status=frame["status"].drop(own.index))
        found = predict_labels(as_table(hidden, labels="status", group="person"))
        right += list(found["label"] == own["status"])

    def row(name, table):
        result = predict(table)
        return name, *result.scores.loc[result.method][:2], np.mean(right)

    rows = [
        row("by person", as_table(frame, labels="status", group="person")),
        row("by row", as_table(plain, labels="status")),
    ]
    show("parkinsons", ["Folds", "Reported", "Its error", "On each person, unseen"], rows)


def _cpu_timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def _peer(kind, frame, y, known):
    """Its accuracy and CPU time. Making the table into numbers is not counted."""
    numbers = pd.get_dummies(frame).astype(float)
    X = numbers.fillna(numbers[:known].median()).fillna(0).to_numpy()
    model = kind(random_state=0)
    guesses, seconds = _cpu_timed(lambda: model.fit(X[:known], y[:known]).predict(X[known:]))
    return (guesses == y[known:]).mean(), seconds


def _table_scores(frame, seed, part):
    frame = frame.sample(frac=1, random_state=seed).reset_index(drop=True)
    y, known = pd.factorize(frame.pop("label"))[0], len(frame) // part
    found, seconds = _cpu_timed(predict_labels, frame, dict(enumerate(y[:known])))
    forest, forest_seconds = _peer(RandomForestClassifier, frame, y, known)
    boosting = _peer(HistGradientBoostingClassifier, frame, y, known)[0]
    return (found["label"] == y[known:]).mean(), forest, boosting, seconds, forest_seconds


def tables():
    folders = [data_folder() / "tables" / name for name in ("assorted", "labelled")]
    frames = {
        x.name.split(".")[0]: pd.read_csv(x) for y in folders for x in sorted(y.glob("*.csv*"))
    }

    def rows(part):
        scores = []
        for name, frame in frames.items():
            seeds = range(1 if frame.size > 20_000 else 2)
            scores.append(np.mean([_table_scores(frame, seed, part) for seed in seeds], axis=0))
            yield name, *scores[-1]
        yield "Mean", *np.mean(scores, axis=0)

    header = ["Table", "auto", "Forest", "Boosting", "CPU seconds", "The forest's"]
    with parallel_config(jobs=1), threadpool_limits(1):
        predict_labels(
            frames["heart"].drop(columns="label"), frames["heart"]["label"][::2]
        )  # Loads.
        show("Accuracy with a tenth of the labels", header, rows(10))
        show("Accuracy with half of the labels", header, rows(2))


def _later_groups(name):
    """The first 80% of the hyperedges in time, and the new groups of three or more after them."""
    H = read(data_folder() / "hypergraphs" / name)
    times = [H.annotations.edges[at]["time"] for at in range(len(H.edges))]
    edges = [tuple(sorted(H.edges[at])) for at in np.argsort(times, kind="stable")]
    past = edges[: len(edges) * 4 // 5]
    seen = set(past)
    return Hypergraph(past, H.nodes), [
        x for x in dict.fromkeys(edges) if x not in seen and len(x) > 2
    ]


def completion():
    def row(name):
        H, new = _later_groups(name)
        hidden = [group[at] for group in new for at in range(3)]
        rests = [group[:at] + group[at + 1 :] for group in new for at in range(3)]
        offers = complete(H, rests, test=False).groupby("query")["node"].agg(set)
        logs = np.log1p((H.incidence().T @ H.incidence()).toarray())
        ours, theirs = [], []
        for at, (node, rest) in enumerate(zip(hidden, rests, strict=True)):
            scores = logs[given := [H.positions[x] for x in rest]].sum(axis=0)
            scores[given] = -1
            theirs.append(H.positions[node] in np.argsort(-scores, kind="stable")[:10])
            ours.append(node in offers[at])
        return name, len(new), np.mean(ours), np.mean(theirs)

    header = ["Set", "New groups", "complete", "Summed log co-occurrence"]
    names = ["contact-high-school-times", "email-Eu"]
    show("A hidden member of a new group among ten offers", header, map(row, names))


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
    run(
        tables,
        rare,
        amounts,
        groups,
        false_alarms,
        completion,
        hypergraphs,
        shuffled,
        calibration,
        paper,
        memory,
    )
