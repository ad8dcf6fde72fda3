"""Probabilities, rare outcomes, amounts, groups and the columns that matter."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier

import hedgerow as hr
from hedgerow.model.forest import Forest
from hedgerow.model.scorecard import Scorecard
from hedgerow.prediction.trees import _as_arrays


def table(rows, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd")), random


def first(labels, count):
    return dict(enumerate(list(labels)[:count]))


def test_a_rare_outcome_is_judged_by_how_it_ranks():
    X, random = table(4000)
    chance = expit(1.5 * X["a"] - 4.2)
    truth = np.where(random.random(len(X)) < chance, "yes", "no")
    result = hr.predict(X, first(truth, 1500))
    accuracy, figures = result.scores["accuracy"], result.scorecard.figures
    assert accuracy[result.method] < accuracy["majority"] + 0.005
    assert result.follows == "columns" and f"AUC {figures['auc']:.2f}" in result.verdict
    assert figures["auc"] > 0.78 and figures["lift"] > 3
    found = result.probabilities
    assert found.index.equals(result.labels.index) and np.allclose(found.sum(axis=1), 1)
    assert found.max(axis=1).tolist() == result.labels["confidence"].tolist()
    assert abs(found["yes"] - chance[1500:]).mean() < 0.015
    assert result.importance.index[0] == "a"


@pytest.mark.parametrize("kind", ["classes", "rare", "amounts"])
def test_noise_is_not_called_useful(kind):
    for seed in range(4):
        X, random = table(150, seed)
        labels = {
            "classes": random.integers(3, size=150),
            "rare": random.permutation(150) < 8,
            "amounts": random.lognormal(0, 2, 150),
        }
        result = hr.predict(X, labels[kind])
        assert result.follows == "neither" and result.importance.empty


def test_labels_that_come_once_do_not_count_against_a_method():
    X, random = table(200)
    truth = np.arange(200) % 20
    found = hr.predict_labels(X / 50 + random.normal(size=(20, 4))[truth], first(truth, 26))
    assert (found["label"] == truth[26:]).mean() > 0.9 and found["confidence"].mean() > 0.6


def test_the_figures_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth, guesses = random.integers(3, size=(2, 200))
    card = Scorecard.of_kinds(truth, guesses, np.zeros(200), list("xyz"))
    precision, recall, _, count = metrics.precision_recall_fscore_support(truth, guesses)
    assert pytest.approx(np.array([count, recall, precision])) == card.by_label.to_numpy().T
    chances = (random.random(200) + (truth > 0) / 3).round(1) / 2  # With ties.
    card = Scorecard.of_kinds(truth.clip(max=1), guesses.clip(max=1), 1 - chances, ["no", "yes"])
    assert card.figures["auc"] == pytest.approx(metrics.roc_auc_score(truth > 0, chances))
    tied = Scorecard.of_kinds(truth.clip(max=1), guesses.clip(max=1), np.ones(200), ["no", "yes"])
    assert tied.figures["lift"] == pytest.approx(1)


def test_trees_as_arrays_answer_as_scikit_learns():
    X, random = table(300)
    rows = X.to_numpy(np.float32)
    trees = [
        DecisionTreeClassifier(max_depth=depth).fit(rows[:200], random.integers(3, size=200))
        for depth in (2, 6)
    ]
    forest = Forest.joined([_as_arrays(x.tree_, x.tree_.value[:, 0]) for x in trees])
    expected = np.mean([x.predict_proba(rows) for x in trees], axis=0)
    assert forest(rows, 3) == pytest.approx(expected, abs=1e-6)


def test_interactions_and_telling_blanks_are_learned():
    X, random = table(600)
    X["mark"] = np.where(random.random(600) < 0.5, "Y", None)
    truth = (X["a"] > 0) ^ X["mark"].isna()
    result = hr.predict(X, first(truth, 400))
    assert (result.labels["label"] == truth[400:]).mean() > 0.93
    assert set(result.importance.index[:2]) == {"a", "mark"}


def test_a_lone_column_is_not_ranked():
    X, _ = table(300)
    alone, among = (hr.predict(rows, X["a"] > 0) for rows in (X[["a"]], X))
    assert alone.follows == "columns" and alone.importance.empty
    assert among.importance.index[0] == "a"


def test_the_columns_of_a_sparse_table_are_named():
    X = sparse.random_array((300, 200), density=0.1, rng=0, format="csr")
    assert set(hr.predict(X, X[:, [7, 9]].sum(axis=1) > 0).importance.index[:2]) == {7, 9}


def test_a_regression_alone_claims_no_groups():
    X, _ = table(100)
    result = hr.predict(X, X["a"] > 0, "columns")
    assert result.follows == "columns" and "groups" not in result.verdict
    assert not result.sources and "hyperedges" not in " ".join(result.notes)


def test_amounts_get_a_number_and_an_interval(tmp_path):
    X, random = table(2000)
    truth = 100 + 20 * X["a"] + 30 * (X["b"] > 0) + random.normal(size=2000) * 5
    result = hr.predict(X, first(truth, 1000))
    found, truth = result.labels, truth[1000:]
    unseen = metrics.r2_score(truth, found["label"])
    assert unseen > 0.92 and result.scores["r2"][result.method] == pytest.approx(unseen, abs=0.02)
    assert 0.87 < truth.between(found["low"], found["high"]).mean() < 0.94
    assert result.scores.index[-1] == "mean" and result.probabilities.shape == (1000, 0)
    result.save(tmp_path / "model.zip")
    placed = hr.load_model(tmp_path / "model.zip").apply(X[1000:])
    assert placed[list(found)].to_numpy() == pytest.approx(found.to_numpy(), rel=1e-4)


def test_skewed_amounts_are_fitted_on_a_log_scale(tmp_path):
    X, random = table(400)
    truth = np.exp(2 * X["a"] + random.normal(0, 0.1, 400))
    result = hr.predict(X, first(truth, 300))
    found, truth, scores = result.labels, truth[300:], result.scores
    assert (found["label"] / truth).between(0.5, 2).all()
    assert 0.8 < truth.between(found["low"], found["high"]).mean() < 0.98
    assert scores["r2"][result.method] == pytest.approx(result.scorecard.figures["r2"])
    assert scores["r2"]["mean"] == pytest.approx(0, abs=1e-9)
    result.save(tmp_path / "model.zip")
    placed = hr.load_model(tmp_path / "model.zip").apply(X[300:])
    assert placed[list(found)].to_numpy() == pytest.approx(found.to_numpy(), rel=1e-4)


@pytest.mark.parametrize("method", ["auto", "propagation", "label_profiles", "memberships"])
def test_amounts_on_a_hypergraph(method):
    random = np.random.default_rng(0)
    H = hr.Hypergraph(20 * random.integers(10) + random.choice(20, 4) for _ in range(600))
    truth = pd.Series({node: node // 20 + random.normal(0, 0.3) for node in H.nodes})
    found = hr.predict_labels(H, truth[::2].to_dict(), method)["label"]
    assert metrics.r2_score(truth[found.index], found) > 0.8
    shuffled = dict(zip(truth.index, random.permutation(truth), strict=True))
    assert hr.predict(H, shuffled, method).follows == "neither"


def test_whole_numbers_are_amounts_unless_they_name_groups():
    X, random = table(400)
    kinds = np.arange(400) % 40
    grouped = X / 20 + random.normal(size=(40, 4))[kinds]
    ages = (50 + 10 * X["a"] + random.normal(size=400) * 3).round().astype(int).tolist()

    def are_amounts(rows, labels, **options):
        return "low" in hr.predict_labels(rows, labels, "propagation", **options)

    assert are_amounts(X, ages) and not are_amounts(grouped, kinds)
    assert not are_amounts(X, ages, amounts=False) and are_amounts(grouped, kinds, amounts=True)
    assert not are_amounts(hr.as_table(X.assign(y=ages), labels="y", categorical="y"), None)
    assert not are_amounts(X, first(range(10), 10)), "one example of each digit"
    assert are_amounts(X, first(range(100, 200, 10), 10))
    with pytest.raises(hr.InputError, match="some are not numbers"):
        are_amounts(X, list("ab") * 200, amounts=True)


@pytest.mark.parametrize("bad", [np.inf, "inf", "12..5", "12,5"])
def test_one_bad_cell_does_not_turn_amounts_into_kinds(bad):
    X, _ = table(100)
    frame = X.assign(y=[bad, *map(type(bad), X["a"].round(2)[1:])])
    with pytest.raises(hr.InputError, match=f"'{bad}'.*--missing.*--no-amounts"):
        hr.predict(frame, "y")
    assert hr.predict(hr.as_table(frame, labels="y", missing=[bad])).amounts


def test_numbered_kinds_may_have_an_odd_one(tmp_path):
    result = hr.predict(table(100)[0], [np.inf, *range(24)] * 4)
    assert not result.amounts
    with pytest.raises(hr.InputError, match="cannot be saved with inf"):
        result.save(tmp_path / "model.zip")


def test_a_copy_of_the_amounts_is_no_feature():
    X, random = table(100)
    amounts = random.random(100)
    assert hr.predict(X.assign(leak=amounts), list(amounts)).follows == "neither"


def visits(people=40, each=8):
    """A coin for each person, whose rows are alike."""
    random, person = np.random.default_rng(0), np.arange(people).repeat(each)
    rows = random.normal(size=(people, 6))[person] + random.normal(0, 0.2, (len(person), 6))
    ill = random.permutation(people) % 2
    return pd.DataFrame(rows).add_prefix("x").assign(who=person, ill=ill[person])


@pytest.mark.parametrize(
    "how", ["id", "person", "named", "named before the labels", "among other ids"]
)
def test_a_persons_rows_share_a_fold(how):
    frame = visits()
    ids = frame.rename(columns={"who": "patient_id"})
    source = {
        "id": ids,
        "person": frame.rename(columns={"who": "patient"}),
        "named": hr.as_table(frame, labels="ill", group="who"),
        "named before the labels": hr.as_table(frame, group="who"),
        "among other ids": ids.assign(
            doctor_id=ids.index % 8, visit_id=ids.index.where(ids.index > 3, 0)
        ),
    }[how]
    result = hr.predict(source, "ill")
    assert result.group in ("patient_id", "patient", "who")
    assert f"same {result.group} " in result.notes[-1]
    assert result.follows == "neither" and result.scores["accuracy"][result.method] < 0.68
    assert result.scores["standard_error"][result.method] > 0.05


def test_without_the_group_the_same_rows_flatter():
    frame = visits()
    assert hr.predict(frame.drop(columns="who"), "ill").scorecard.figures["accuracy"] > 0.9
    grouped = hr.as_table(frame, labels="ill", group="who")
    assert hr.evaluate(grouped, None, "propagation", repeats=4).accuracy.mean().max() < 0.7


def test_a_few_large_groups_can_still_show_a_signal():
    X, random = table(400)
    frame = X.assign(site=np.arange(400) % 4, y=X["a"] + random.normal(size=400) > 0)
    assert hr.predict(hr.as_table(frame, labels="y", group="site")).follows == "columns"


def test_amounts_in_groups_do_not_depend_on_order_or_threads():
    frame = visits(20, 4).assign(ill=lambda x: (x["x0"] * x["x1"]).mask(x.index % 5 == 0))
    with hr.parallel_config(jobs=1):
        one = hr.predict(hr.as_table(frame, labels="ill", group="who"))
    with hr.parallel_config(jobs=3):
        other = hr.predict(hr.as_table(frame.iloc[::-1, ::-1], labels="ill", group="who"))
    assert one.labels.equals(other.labels[::-1]) and one.scores.equals(other.scores)
    assert one.importance.equals(other.importance)
