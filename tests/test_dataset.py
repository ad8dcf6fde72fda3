"""One Dataset serves every task, and derives each thing once."""

from collections import Counter

import oracles
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow import dataset
from hedgerow.clustering import trust
from hedgerow.construction.hyperedges import Recipe
from hedgerow.core.laplacian import Laplacian


@pytest.fixture
def calls(monkeypatch):
    """Counts of the costly steps, with the stability reruns left out."""
    counts = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: counts.update([name]) or real(*a, **k))

    for step in ((dataset, "as_points"), (dataset, "count_profiles"), (Recipe, "neighbours")):
        count(*step)
    count(Laplacian, "of")
    monkeypatch.setattr(trust, "REPEATS", 0)
    return counts


@pytest.mark.parametrize("method", ["auto", "spectral"])
def test_a_report_on_a_table_derives_each_thing_once(calls, method):
    values, truth = oracles.blobs(0, 200, 4, 3)
    hr.analyze(values, labels=truth, method=method).to_html()
    # One Laplacian is the paper's, and one that of the segments' wider hypergraph.
    assert calls == {"as_points": 1, "neighbours": 1, "of": 2, "count_profiles": 1}


def test_a_report_on_a_hypergraph_derives_each_thing_once(calls):
    values, truth = oracles.blobs(0, 200, 4, 3)
    H = hr.build_hypergraph(values)
    calls.clear()
    hr.analyze(H, labels=truth).to_html()
    assert calls == {"of": 1, "count_profiles": 1}


def test_every_section_takes_the_options():
    values, truth = oracles.blobs(0, 200, 4, 3, spread=1)
    options = {"k": 3, "distance": "cosine"}
    found, usual = (hr.analyze(values, 3, labels=truth, **x) for x in (options, {}))
    assert set(found.hypergraph.sizes) == {4}
    assert found.clustering.labels.tolist() == hr.cluster(values, 3, **options).labels.tolist()
    assert found.clustering.labels.tolist() != usual.clustering.labels.tolist()
    assert not found.prediction.scores.equals(usual.prediction.scores)


def test_names_go_in_and_come_out(tmp_path):
    (tmp_path / "hyperedges-x.txt").write_text("1,2,3\n1,2\n3,4\n4,5,6\n5,6\n")
    (tmp_path / "node-names-x.txt").write_text("ann\nbo\ncy\ndi\ned\nflo\n")
    H, names = hr.read(tmp_path), ["ann", "bo", "cy", "di", "ed", "flo"]
    assert hr.cluster(H, 2).to_frame()["name"].tolist() == names
    assert hr.roles(H).to_frame()["name"].tolist() == names
    pd.testing.assert_frame_equal(hr.similar(H, "ann"), hr.similar(H, 1))
    assert hr.profiles(H).counts("cy") == hr.profiles(H).counts(3)
    predicted = hr.predict_labels(H, {"ann": "a", "flo": "b"}).set_index("name")
    assert predicted.loc[["bo", "ed"], "label"].tolist() == ["a", "b"]
