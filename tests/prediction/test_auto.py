import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.laplacian import Laplacian
from hedgerow.datasets import congruence_example_1, example
from hedgerow.errors import InputError, LimitError
from hedgerow.io import node_labels, read
from hedgerow.parallel import parallel_config
from hedgerow.prediction import evaluate, predict, predict_labels, propagation, task
from hedgerow.prediction.company import label_profiles
from hedgerow.prediction.known import Known
from hedgerow.prediction.regression import regression_shares


def groups(count=240):
    """Three groups; a hyperedge stays in one, except for an occasional guest."""
    random = np.random.default_rng(0)
    edges = [
        [*(3 * random.choice(count // 3, 3) + at % 3), *random.choice(count, int(at % 4 == 0))]
        for at in range(2 * count)
    ]
    return Hypergraph(edges, range(count)), {node: "abc"[node % 3] for node in range(count)}


def half(labels):
    return {node: label for node, label in labels.items() if node % 2}


def some_known():
    random = np.random.default_rng(0)
    return Known(np.arange(0, 60, 2), random.integers(3, size=30), 3)


def test_propagation_equals_the_closed_form(monkeypatch):
    monkeypatch.setattr(propagation, "STEPS", 60)
    monkeypatch.setattr(propagation, "LABELS_PER_TASK", 2)
    B, known = groups(60)[0].incidence(), some_known()
    w, H, Y = np.linspace(0.1, 1, B.shape[0]), B.toarray().T, known.tally(60).toarray()
    scale = np.diag((H @ w) ** -0.5)
    theta = scale @ H @ np.diag(w / H.sum(axis=0)) @ H.T @ scale
    F = np.linalg.solve(np.eye(60) - 0.5 * theta, Y)
    F *= np.sqrt(known.prior) / (F - Y).sum(axis=0)
    found = propagation.propagate(Laplacian.of(B, w), known, np.arange(60))
    assert found == pytest.approx(F / F.sum(axis=1, keepdims=True))


def test_propagation_reaches_far_nodes_and_isolated_ones_get_no_label():
    H = Hypergraph([[at, at + 1] for at in range(99)], nodes=[-1])
    found = predict_labels(H, {0: "a", 1: "a", 99: "b"}, "propagation")
    assert "".join(found["label"][1:]) in {"a" * 48 + middle + "b" * 48 for middle in "ab"}
    assert found.loc[-1].tolist() == [None, 0]


def test_a_label_profile_holds_only_the_others_labels():
    H, known = groups(60)[0], some_known()
    label_of, expected = dict(zip(known.vertices, known.codes, strict=True)), np.zeros((60, 3))
    for edge in H.edges:
        for node in edge:
            others = [label_of[other] for other in edge if other != node and other in label_of]
            np.add.at(expected[node], others, 1 / max(len(others), 1))
    expected /= np.maximum(expected.sum(axis=1, keepdims=True), 1e-9)
    assert label_profiles((H.incidence(), H.weights), known) == pytest.approx(expected)


def test_logistic_regression_equals_scikit_learns():
    random, known = np.random.default_rng(1), some_known()
    X = random.standard_normal((60, 4))
    expected = LogisticRegression().fit(X[known.vertices], known.codes).predict_proba(X)
    assert regression_shares(X, known, np.arange(60), random) == pytest.approx(expected, abs=0.003)


def test_labels_that_follow_groups():
    H, labels = groups()
    result = predict(H, half(labels))
    assert result.follows == "groups"
    assert list(result.scores.index) == ["propagation", "label_profiles", "knn_all", "majority"]
    assert list(result.labels.index) == list(range(0, 240, 2))
    assert (result.labels["label"] == pd.Series(labels)[::2]).mean() > 0.95
    assert result.labels.equals(predict_labels(H, half(labels)))


def test_labels_that_follow_company():
    random = np.random.default_rng(0)
    H = Hypergraph(zip(random.integers(100, size=900), random.integers(100, 200, 900), strict=True))
    result = predict(H, {node: node < 100 for node in H.nodes})
    assert (result.follows, result.method, len(result.labels)) == ("company", "label_profiles", 0)
    assert result.scores["accuracy"]["label_profiles"] > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_score_the_baseline(seed):
    H, labels = groups(900)
    result = predict(H, np.random.default_rng(seed).permutation(list(labels.values())))
    assert result.follows == "neither"
    assert result.scores["accuracy"].tolist() == pytest.approx([1 / 3] * 4, abs=0.06)


@pytest.mark.parametrize("method", ["auto", "propagation", "label_profiles", "knn_all", "knn_one"])
def test_order_names_and_threads_change_nothing(method):
    H, labels = groups()
    names = {"a": "z", "b": 5, "c": 0.5}
    renamed = {node: names[label] for node, label in reversed(half(labels).items())}
    with parallel_config(jobs=1):
        one = predict(H, half(labels), method)
    with parallel_config(jobs=3):
        other = predict(
            Hypergraph([e[::-1] for e in H.edges[::-1]], H.nodes[::-1]), renamed, method
        )
    assert one.scores.equals(other.scores)
    assert [names[label] for label in one.labels["label"]] == other.labels["label"].tolist()[::-1]
    assert one.labels["confidence"].tolist() == other.labels["confidence"].tolist()[::-1]


@pytest.mark.parametrize("method", ["auto", "knn_all"])
def test_a_table_with_blank_labels_in_any_order(method):
    whole = example("breast-cancer")
    table = whole.assign(diagnosis=whole["diagnosis"].where(whole.index % 10 == 0))
    found = predict_labels(table, "diagnosis", method)
    assert len(found) == 512
    if method == "auto":
        assert (found["label"] == whole["diagnosis"][found.index]).mean() > 0.92
    turned = predict_labels(table.iloc[::-1, ::-1].reset_index(drop=True), "diagnosis", method)
    assert turned.to_numpy()[::-1].tolist() == found.to_numpy().tolist()
    assert predict_labels(table, table["diagnosis"], method).equals(found)


def test_many_copies_of_few_rows_and_a_blank_one():
    random = np.random.default_rng(0)
    kind = random.choice(20, 100_000, p=np.arange(1, 21) ** 2 / 2870)
    X = random.random((20, 4))[kind]
    X[1] = np.nan
    found = predict_labels(X, {row: kind[row] % 3 for row in range(0, len(X), 5)})
    assert (found["label"] == kind[found.index] % 3)[1:].all()
    assert found.loc[1].tolist() == [None, 0]


def test_very_few_labels():
    notes = Annotations(nodes={1: {"label": "a", "team": "x"}, 4: {"team": "y"}})
    H = Hypergraph([[1, 2], [3, 4]], annotations=notes)
    assert predict_labels(H, "team")["label"].to_dict() == {2: "x", 3: "y"}
    result = predict(H)
    assert result.labels["label"].tolist() == ["a", None, None]
    assert result.scores["accuracy"].isna().all() and result.follows == "neither"
    bare = predict_labels(Hypergraph([], nodes="abcd"), {"a": 1, "b": 2, "c": 2, "d": None})
    assert bare["label"].to_dict() == {"d": None}


def test_many_labels(monkeypatch):
    H = Hypergraph([[at, -at] for at in range(1, 200)])
    labels = {at: at for at in range(1, 200)}
    assert predict_labels(H, labels)["label"].tolist() == list(labels)
    with pytest.raises(LimitError, match="use propagation"):
        predict_labels(H, labels, "label_profiles")
    monkeypatch.setattr(task, "MAX_CELLS", 1000)
    with pytest.raises(LimitError, match="199 distinct labels"):
        predict_labels(H, labels)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda H: predict_labels(H, {9: "a"}), "label for 9, but no such node"),
        (lambda H: predict_labels(H, {}), "no node has a label"),
        (lambda H: predict_labels(H, {1: None, 2: np.nan}), "no node has a label"),
        (lambda H: predict_labels(H, {1: [["a"], "b"]}), "single value"),
        (lambda H: predict_labels(H, pd.Series(["a", "b"], [1, 1])), "two labels"),
        (lambda H: predict_labels(H, ["a"]), "each of the 3 nodes"),
        (lambda H: predict_labels(H, {1: "a"}, "columns"), "for a hypergraph, method must"),
        (lambda H: predict_labels(H, {1: "a"}, k=0), "k must"),
        (lambda H: predict_labels(H, {1: "a"}, counting="x"), "counting"),
        (lambda H: predict_labels(H, {1: "a"}, seed=-1), "seed"),
        (lambda H: predict_labels(congruence_example_1(9), {1: 1}, "propagation"), "congruence"),
        (lambda H: predict_labels(np.eye(3)), "which column"),
        (lambda H: evaluate(H, {1: "a"}), "at least two"),
        (lambda H: evaluate(H, {1: "a"}, hidden=1), "hidden"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call(Hypergraph([[1, 2, 3]]))


@pytest.mark.parametrize(
    ("name", "attribute", "least", "follows"),
    [
        ("contact-high-school", "label", 0.97, "groups"),
        ("hospital-lyon.json", "type", 0.65, "company"),
        ("cora-coauthorship", "label", 0.70, "groups"),
    ],
)
def test_real_hypergraphs(data, name, attribute, least, follows):
    H = read(data / "hypergraphs" / name)
    labels = node_labels(H, attribute)
    assert evaluate(H, labels, hidden=0.5, repeats=5).accuracy["auto"].mean() >= least
    assert predict(H, labels).follows == follows


def test_passing_on_only_the_strongest_labels_keeps_the_winners(monkeypatch):
    random = np.random.default_rng(0)
    edges = 60 * random.integers(10, size=(1500, 3)) + random.integers(60, size=(1500, 1))
    edges = np.where(
        random.random(edges.shape) < 0.3, random.integers(600, size=edges.shape), edges
    )
    H, labels = Hypergraph(edges), {int(x): int(x) % 60 for x in np.unique(edges)[:300]}
    exact = predict_labels(H, labels, "propagation")["label"]
    monkeypatch.setattr(propagation, "MANY_LABELS", 10)
    assert (predict_labels(H, labels, "propagation")["label"] == exact).mean() > 0.98
