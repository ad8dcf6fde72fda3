from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from hedgerow import profiles
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.datasets import congruence_example_1, congruence_example_2, sign_labels
from hedgerow.metric import distances
from hedgerow.prediction import evaluate, predict_labels
from hedgerow.prediction.classifier import ProfileClassifier


def on_a_line(places):
    """A hypergraph whose nodes lie at these places under the metric."""
    return Hypergraph([[at] for at, n in enumerate(places) for _ in range(n)], range(len(places)))


def plain_votes(P, labels, node, k):
    gaps = {other: P.distance(node, other) for other in labels}
    nearest = sorted(set(gaps.values()))[:k]
    return Counter(labels[other] for other in labels if gaps[other] in nearest)


def assert_plain(P, labels, k, nodes=slice(None)):
    found, shares = predict_labels(P, labels, "knn_all", k)[nodes], []
    for node, label in found["label"].items():
        votes = plain_votes(P, labels, node, k)
        assert votes[label] == max(votes.values())
        shares.append(votes[label] / votes.total())
    assert (found["confidence"].iloc[np.argsort(shares)].diff().dropna() > -1e-9).all()


@given(
    st.lists(st.lists(st.integers(0, 14), max_size=4), max_size=20),
    st.dictionaries(st.integers(0, 14), st.sampled_from("abc"), min_size=1, max_size=10),
    st.integers(1, 6),
    st.sampled_from([1, 10**6]),
)
def test_knn_all_equals_the_plain_vote(edges, labels, k, work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(distances, "BLOCK_WORK", work)
        assert_plain(profiles(Hypergraph(edges, range(15))), labels, k)


def test_counts_past_int64():
    P = profiles(congruence_example_1(6000))
    labels = sign_labels(range(1, 60))
    assert_plain(P, labels, 3, slice(110))
    X = P.to_matrix()
    model = ProfileClassifier(3).fit(X[:59], list(labels.values()))
    assert model.predict(X[59:]).tolist() == predict_labels(P, labels, k=3)["label"].tolist()
    close = np.array([[2**70], [2**70 + 3], [2**70 + 1], [2**70 + 2]], object)
    assert ProfileClassifier(1).fit(close[:2], [0, 1]).predict(close[2:]).tolist() == [0, 1]


def test_equally_near_nodes_both_vote_and_names_do_not_break_the_tie():
    H = on_a_line([1, 2, 3])
    assert predict_labels(H, {0: "a", 2: "b"}, "knn_all", 1)["label"][1] == "a"
    assert predict_labels(H, {2: "b", 0: "z"}, "knn_all", 1)["label"][1] == "z"


@pytest.mark.parametrize("signs", [(-1, 1, -1), (1, -1, -1), ("-1", "1", "-1")])
def test_a_tie_between_signs_gives_one(signs):
    labels = dict(zip((0, 2, 3), signs, strict=True))
    assert int(predict_labels(on_a_line([1, 2, 3, 9]), labels, "knn_all", 1)["label"][1]) == 1


def test_knn_one_draws_one_node_at_each_distance():
    H = on_a_line([1, 1, 3, 3, 9] + [2] * 2000)
    labels = dict(enumerate("aaabc"))
    drawn = predict_labels(H, labels, "knn_one", 1)
    assert (drawn["label"] == "a").mean() == pytest.approx(0.75, abs=0.03)
    assert set(drawn["label"]) == {"a", "b"}
    assert drawn.equals(predict_labels(H, labels, "knn_one", 1))
    assert not drawn.equals(predict_labels(H, labels, "knn_one", 1, seed=1))
    assert set(predict_labels(H, labels, "knn_one", 5)["label"]) == {"a", "b"}  # c only ever ties.


def test_the_papers_table_2():
    H = congruence_example_2(5000)
    P, labels = profiles(H), sign_labels(H)
    for k, error in enumerate([0.3715, 0.3523, 0.3555, 0.3465, 0.3463], 1):
        accuracy = evaluate(P, labels, "knn_all", k=k).summary()["accuracy"]
        assert 1 - accuracy["knn_all"] == pytest.approx(error, abs=0.015)
        assert accuracy["majority"] == pytest.approx(2 / 3, abs=0.015)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    results = check_estimator(ProfileClassifier())
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("base", [2**53, 2**63, 2**70, 10**400])
@pytest.mark.parametrize("kind", [list, lambda rows: pd.DataFrame(rows, dtype=object)])
def test_the_classifier_is_exact_at_any_size(base, kind):
    fitted = ProfileClassifier().fit(kind([[base, 1], [base + 3, 1]]), ["a", "b"])
    assert fitted.predict(kind([[base + 1, 1], [base + 2, 1]])).tolist() == ["a", "b"]
