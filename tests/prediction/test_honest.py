"""Scores and confidences that hold up, and no answer without evidence."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hedgerow as hr


def noise(rows=300, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 5)), columns=list("abcde"))
    return frame.assign(y=random.choice(["no", "yes"], rows))


@pytest.mark.parametrize("times", [2, 7])
def test_copies_share_a_fold(times):
    repeated = pd.concat([noise()] * times, ignore_index=True)
    result = hr.predict(repeated, "y")
    assert result.follows == "neither" and result.scores["accuracy"].max() < 0.6
    assert result.scores["standard_error"].min() > 0.025
    assert hr.evaluate(repeated, "y", "propagation").accuracy["propagation"].mean() < 0.58


def test_copies_of_a_nodes_features_share_a_fold():
    frame = pd.concat([noise(200)] * 2, ignore_index=True)
    H = hr.Hypergraph(np.random.default_rng(0).integers(400, size=(300, 3)), range(400))
    assert hr.predict(H, frame.pop("y"), features=frame).scores["accuracy"].max() < 0.6


@pytest.mark.parametrize("recode", [{"no": 0, "yes": 1}, {"no": "stay", "yes": "go"}])
@pytest.mark.parametrize("form", ["name", "list", "dict", "file"])
def test_a_recoded_label_is_no_feature(tmp_path, recode, form):
    frame = noise().assign(leak=lambda x: x["y"].map(recode).mask(x.index == 3))
    frame["y"].rename("label").rename_axis("node").to_csv(tmp_path / "y.csv")
    labels = {
        "name": "y",
        "list": list(frame["y"]),
        "dict": frame["y"].to_dict(),
        "file": tmp_path / "y.csv",
    }
    analysis = hr.analyze(frame, 2, labels[form])
    assert analysis.table.uses["leak"] == "a copy of the labels"
    assert analysis.prediction.follows == "neither"


def test_a_recoded_label_among_sparse_columns_or_features():
    random = np.random.default_rng(0)
    X, y = random.poisson(0.1, (200, 150)), random.integers(2, size=200)
    X[:, 7] = 3 * y
    H = hr.Hypergraph(random.integers(200, size=(300, 3)), range(200))
    assert (
        hr.predict(pd.DataFrame.sparse.from_spmatrix(sparse.csr_array(X)), y).follows == "neither"
    )
    assert hr.predict(H, y, features=X[:, :10]).follows == "neither"


def test_no_evidence_no_label():
    result = hr.predict(hr.Hypergraph([[1, 2, 3], [8, 9]]), {1: "a", 2: "a"})
    assert result.labels["label"].to_dict() == {3: "a", 8: None, 9: None}
    assert result.labels["confidence"].tolist()[1:] == [0, 0]
    assert "no label, for 2 nodes" in result.notes[-1]


@pytest.mark.parametrize("ids", [False, True])
def test_ties_among_equal_rows_do_not_go_by_their_order(ids):
    frame = pd.DataFrame({"x": [0, 0, 0, 0.0, 5, 5], "y": ["b", "a", None, None, None, None]})
    frame = frame.assign(id=list("pqrstu")) if ids else frame
    turned = frame[::-1].reset_index(drop=True)
    one, other = (hr.predict_labels(x, "y").to_numpy().tolist() for x in (frame, turned))
    assert one == other[::-1]
    if ids:
        one, other = (hr.similar_rows(x.drop(columns="y"), "t", 3) for x in (frame, turned))
        assert one.equals(other)


def test_several_labels_a_node_are_a_set(tmp_path):
    random = np.random.default_rng(0)
    sets = [("a",), ("b",), ("a", "b"), ("c", "b")]
    H = hr.Hypergraph([4 * random.choice(50, 4) + at % 4 for at in range(800)], range(200))
    known = {node: [list, set, tuple][node % 3](sets[node % 4]) for node in range(100)}
    lines = [f"{node},{label}" for node, labels in known.items() for label in labels]
    (tmp_path / "long.csv").write_text("\n".join(["node,label", *lines]))
    cells = [f"{node},{'; '.join(labels)}" for node, labels in known.items()]
    (tmp_path / "wide.csv").write_text("\n".join(["node,label", *cells]))
    for labels in (known, tmp_path / "long.csv", tmp_path / "wide.csv"):
        result = hr.predict(H, labels)
        assert all(set(x) == set(sets[node % 4]) for node, x in result.labels["label"].items())
        assert result.scores["accuracy"]["majority"] == 0.75 and result.n_known == 100


@pytest.mark.parametrize("signal", [0, 1, 3])
def test_confidence_is_the_chance_of_being_right(signal):
    gaps = []
    for seed in range(3):  # One draw's held-out accuracy is itself off by 0.016 or so.
        frame = noise(4000, seed)
        truth = frame.pop("y")
        frame["a"] += signal * (truth == "yes")
        found = hr.predict_labels(frame, truth[:1000].to_dict())
        errors = ((found["label"] == truth[1000:]) - found["confidence"]).to_numpy()
        parts = np.array_split(np.argsort(found["confidence"].to_numpy()), 5)
        gaps += [abs(errors[part].mean()) for part in parts]
    assert np.mean(gaps) < 0.04


def test_a_role_is_described_by_its_typical_member():
    random = np.random.default_rng(0)
    # The guests are in one hyperedge each, with the hub, whose many small ones are all around them.
    edges = [*random.integers(10, size=(400, 2)), *([*range(10), guest] for guest in range(10, 15))]
    H = hr.Hypergraph([*edges, *[[20, 21]] * 30, *[[22, 23]] * 30, *[[24, 25]] * 30])
    roles = hr.roles(H, 4)
    for role, words in enumerate(roles.descriptions):
        usual = np.quantile(H.degrees[roles.role_of == role], 0.5, method="inverted_cdf")
        assert f"typically in {usual:.0f} hyperedge" in words
        assert ("usy" in words.split(":")[0]) == (usual > 1.4 * np.median(H.degrees))
