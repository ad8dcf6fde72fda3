"""Probabilities, amounts, groups and scores from `predict` and `apply`; `complete --each`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics


@pytest.fixture
def new(run):
    """Writes old.csv, with a few labels blank, and new.csv, which it returns."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 2)), columns=["a", "b"])
    level = frame["a"] + random.normal(0, 0.5, 300)
    frame = frame.assign(who=frame.index // 4, left=np.where(level > 1, "Yes", "No"), spend=level)
    old = frame[:200].copy()
    old.loc[:9, ["left", "spend"]] = None
    old.to_csv("old.csv", index=False)
    frame[200:].to_csv("new.csv", index=False)
    return frame[200:]


def test_probabilities_and_a_score_on_new_rows(run, new):
    fit = run("predict old.csv --labels left --ignore spend --group who --probabilities --save m")
    assert list(fit.frame) == ["node", "label", "confidence", "p_No", "p_Yes"]
    assert "same who were held out together" in fit.err and "tell most: a (" in fit.err
    applied = run("apply m new.csv")
    found = applied.frame
    auc = metrics.roc_auc_score(new["left"], found["p_Yes"])
    right = metrics.accuracy_score(new["left"], found["label"])
    assert f"100 rows with a known left: the AUC is {auc:.2f}, {right:.1%} are right" in applied.err
    new.drop(columns="left").to_csv("bare.csv", index=False)
    bare = run("apply m bare.csv")
    assert bare.frame.equals(found) and "Scored" not in bare.err


def test_a_table_with_every_label_is_only_scored(run, new):
    said = run("predict new.csv --labels left --ignore spend,who").err
    assert "There is no missing label to fill in." in said and "Predicted" not in said
    assert "Predicted 10 missing labels" in run("predict old.csv --labels left --ignore spend").err


def test_amounts(run, new):
    fit = run("predict old.csv --labels spend --ignore left,who --save m --plot scores.svg")
    assert list(fit.frame) == ["node", "label", "low", "high"] and len(fit.frame) == 10
    applied = run("apply m new.csv")
    assert f"R² is {metrics.r2_score(new['spend'], applied.frame['label']):.2f}" in applied.err
    assert "by label" not in applied.err
    assert "amounts come with" in run("apply m new.csv --probabilities").err


def test_offers_for_each_hyperedge(run):
    lines = "order,item\nA,tea\nA,milk\nB,tea\nB,milk\nB,jam\nC,rice\nC,jam\n"
    with open("lines.csv", "w") as stream:
        stream.write(lines)
    found = run("complete lines.csv --edge order --node item --each -n 1").frame
    assert found["edge"].tolist() == list("ABC") and found["node"][0] == "jam"
    for words in ("", "tea --each"):
        assert "either" in run(f"complete lines.csv {words} --edge order --node item").err
