"""Hyperedges and node features together."""

import numpy as np
import pandas as pd
import pytest
from oracles import network

import hedgerow as hr


def accuracy(source, truth, **options):
    found = hr.predict_labels(source, dict(enumerate(truth[:300])), **options)
    return np.mean(found["label"] == truth[300:])


@pytest.mark.parametrize(
    ("purity", "distance", "gain"), [(0.7, 1.1, 0.05), (0, 2, -0.02), (0.9, 0, -0.02)]
)
def test_both_sources_do_as_well_as_the_better_or_better(purity, distance, gain):
    H, X, truth = network(purity, distance)
    assert accuracy(H, truth, features=X) >= max(accuracy(H, truth), accuracy(X, truth)) + gain
    together = hr.cluster(H, 4, features=X)
    met = H.degrees > 0  # The others have only their features to go by.
    both, *alone = (
        hr.cluster_scores(truth[met], result.labels[met] + 1).adjusted_rand
        for result in (together, hr.cluster(H, 4), hr.cluster(X, 4))
    )
    assert both >= max(alone) + gain
    for result in (together, hr.predict(H, truth, features=X)):
        share = result.sources["features"]
        assert share > 0.9 if not purity else share < 0.1 if not distance else 0.2 < share < 0.8


@pytest.mark.parametrize(("purity", "distance"), [(0.75, 1.5), (0.95, 3), (0, 3)])
def test_nodes_with_one_source_get_answers(purity, distance):
    H, X, truth = network(purity, distance)
    lonely, bare = range(560, 580), range(580, 600)
    H = hr.Hypergraph([[x for x in edge if x not in lonely] for edge in H.edges], H.nodes)
    frame = pd.DataFrame(X).drop(bare)
    found = hr.predict_labels(H, dict(enumerate(truth[:300])), features=frame)["label"]
    clusters = hr.cluster(H, 4, features=frame).labels
    met = H.degrees > 0
    assert found[lonely].notna().all() and (clusters[met | (np.arange(600) < 580)] >= 0).all()
    assert np.mean(found[lonely] == truth[lonely]) >= 0.75
    assert not purity or np.mean(found[bare] == truth[bare]) >= 0.7


def test_rows_are_matched_by_id_in_any_order():
    H, X, truth = network(0.7, 1.1, 200)
    named = hr.Hypergraph(
        [[f"n{x:03}" for x in e] for e in H.edges[::-1]], [f"n{x:03}" for x in H.nodes[::-1]]
    )
    frame = (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(node=named.nodes[::-1])
        .sample(frac=1, random_state=0)
    )
    one, other = hr.cluster(H, 4, features=X), hr.cluster(named, 4, features=frame)
    assert np.array_equal(one.to_frame(), other.to_frame()[::-1])
    with hr.parallel_config(jobs=1):
        found = hr.predict_labels(named, {f"n{x:03}": truth[x] for x in range(100)}, features=frame)
    assert np.array_equal(
        found[::-1], hr.predict_labels(H, dict(enumerate(truth[:100])), features=X)
    )


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (pd.DataFrame({"x": [1.0, 2]}, ["a", "zed"]), "no node 'zed'"),
        (pd.DataFrame({"x": [1.0, 2]}, ["a", "a"]), "'a' is used twice"),
        (pd.DataFrame({"id": ["a", "a"], "x": [1.0, 2]}), "'a' is used twice"),
        (np.eye(2), "2 rows for 3 nodes"),
    ],
)
def test_ids_that_do_not_fit(features, message):
    with pytest.raises(hr.InputError, match=message):
        hr.cluster(hr.Hypergraph([["a", "b", "c"]]), features=features)
