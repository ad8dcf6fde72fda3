"""Duals, completion, and nodes that keep the same company."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow as hr
from hedgerow.core.hypergraph import Annotations
from hedgerow.prediction import completion

EDGES = st.lists(st.lists(st.integers(0, 7), max_size=5), min_size=1, max_size=12)


@given(EDGES)
def test_the_dual_of_the_dual_is_the_hypergraph(edges):
    notes = Annotations(nodes={3: {"name": "c"}})
    H = hr.Hypergraph(edges, range(8), range(len(edges)), map(len, edges), notes)
    dual, back = H.dual(), H.dual().dual()
    assert (dual.incidence() != H.incidence().T).nnz == 0
    assert hr.node_labels(dual, "property") == dict(enumerate(H.properties))
    assert list(map(set, back.edges)) == list(map(set, H.edges)) and back.nodes == H.nodes
    assert (back.weights.tolist(), back.properties) == (H.weights.tolist(), H.properties)
    assert back.node_names() == {3: "c"}


def test_a_hyperedges_kind_from_its_members():
    random = np.random.default_rng(0)
    kinds = random.integers(3, size=900)
    edges = [[*random.choice(30, 5), 30 + 3 * random.integers(8) + kind] for kind in kinds]
    known = [kind if at < 600 else None for at, kind in enumerate(kinds)]
    result = hr.predict(hr.Hypergraph(edges, properties=known).dual())
    assert (result.labels["label"] == kinds[600:]).all()
    assert result.scores["accuracy"]["memberships"] == 1


@given(EDGES)
def test_company_is_the_cosine_of_time_together(edges):
    H = hr.Hypergraph(edges, range(8))
    time = np.zeros((8, 8))
    for edge in map(list, H.edges):
        time[np.ix_(edge, edge)] += 1 / max(len(edge) - 1, 1)
    rows = np.log1p(time * (1 - np.eye(8)))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)
    found = hr.similar(H, 0, 7)
    np.testing.assert_allclose(found["distance"], 1 - (rows @ rows[0])[found["node"]], atol=1e-9)
    assert found["distance"].is_monotonic_increasing


def test_company_and_role_differ():
    H = hr.Hypergraph([["cup", "tea"], ["mug", "tea", "jam"], ["nail", "saw"]])
    assert hr.similar(H, "cup", 2)[["node", "why"]].iloc[1].tolist() == ["mug", "both meet tea"]
    assert hr.similar(H, "cup", 1, by="role")["node"][0] == "nail"
    assert hr.similar(hr.profiles(H, "incident"), "cup", 1)["node"][0] == "nail"


def baskets(count=1500):
    random = np.random.default_rng(0)
    return hr.Hypergraph(
        [*(8 * random.integers(25) + random.choice(8, 4)), "bag"] for _ in range(count)
    )


@pytest.mark.parametrize("common", [3000, 50])
def test_offers_come_with_true_counts_and_beat_popularity(monkeypatch, common):
    monkeypatch.setattr(completion, "COMMON", common)
    H = baskets()
    offers = hr.complete(H, [[0, 1], [17]], 7)
    assert (
        set(offers["node"][:7]) == {*range(2, 8), "bag"}
        and offers["query"].tolist() == [0] * 7 + [1] * 7
    )
    for offer in offers[:7].itertuples():
        holding = [set(edge) for edge in H.edges if offer.node in edge]
        counts = (
            sum(bool({0, 1} & x) for x in holding),
            sum({0, 1} <= x for x in holding),
            len(holding),
        )
        assert (offer.with_any, offer.with_all, offer.hyperedges) == counts
    assert offers.attrs["found"] > 0.9 > 0.4 > offers.attrs["popularity"]
    turned = hr.complete(hr.Hypergraph(H.edges[::-1]), [[1, 0], [17]], 7)
    assert turned.equals(offers) and turned.attrs == offers.attrs


def test_scores_are_ridge_regressions_of_each_node_on_the_others():
    drawn = np.random.default_rng(0).integers(9, size=(60, 4))
    H = hr.Hypergraph(set(map(frozenset, drawn)), range(9))
    rows, penalty = H.incidence().toarray(), completion.PENALTY * H.sizes.mean()
    for offer in hr.complete(H, [[0, 1]], test=False).itertuples():
        others = np.delete(rows, offer.node, axis=1)
        slopes = np.linalg.solve(
            others.T @ others + penalty * np.eye(8), others.T @ rows[:, offer.node]
        )
        raised = np.sign(slopes) * abs(slopes) ** completion.POWER
        assert offer.score == pytest.approx(raised[:2].sum(), abs=1e-5)


def test_old_acquaintances_make_a_new_group_where_groups_repeat():
    # Ann is nearly always with Bo, and Cy with Di. Only Ed has met both, and seldom.
    pairs = [["ann", "bo"], ["cy", "di"]] * 60 + [["ann", "ed"], ["cy", "ed"]] * 12
    assert hr.complete(hr.Hypergraph(pairs), [["ann", "cy"]], 1)["node"].tolist() == ["ed"]


def test_offers_for_every_hyperedge_go_by_its_id():
    edges = {f"order {at}": edge for at, edge in enumerate(baskets(60).edges)}
    each = hr.complete(H := hr.Hypergraph(edges), count=2, test=False)
    assert each["query"].tolist() == [name for name in edges for _ in range(2)]
    listed = hr.complete(H, edges.values(), 2, test=False)
    assert each.drop(columns="query").equals(listed.drop(columns="query"))


def test_repeats_of_random_groups_do_not_flatter_the_score():
    H = hr.Hypergraph(np.random.default_rng(0).integers(300, size=(500, 3)).repeat(4, axis=0))
    assert hr.complete(H, [[0]]).attrs["found"] < 0.1


@pytest.mark.parametrize(
    ("groups", "message"), [([["soap"]], "no node 'soap'"), (["bag"], "collection")]
)
def test_groups_that_do_not_fit(groups, message):
    with pytest.raises(hr.InputError, match=message):
        hr.complete(baskets(20), groups)
