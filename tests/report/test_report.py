import json

import numpy as np
import oracles
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.inputs import as_dataset
from hedgerow.layout import layout
from hedgerow.report import packing


def test_the_views_agree(analysis):
    data = json.loads(analysis.to_json())
    assert [row["cluster"] for row in data["nodes"]] == analysis.to_frame()["cluster"].tolist()
    assert analysis.clusters_against("label").sum(axis=1).tolist() == [80, 80, 80]
    assert "3 clusters" in data["findings"][0]
    assert [
        level["count"] for level in data["levels"]
    ] == analysis.clustering.levels.columns.tolist()


def test_an_outcome_is_given_as_rates_and_not_as_a_mismatch(analysis, shop):
    rates = (shop["left"] == "Yes").groupby(analysis.clustering.labels).mean()
    said = " ".join(analysis.findings)
    assert f"from {rates.min():.0%} in cluster {rates.idxmin()}" in said
    assert f"to {rates.max():.0%} in cluster {rates.idxmax()}" in said
    assert "ARI" not in said and "role" not in said


def test_an_amount_is_given_as_means_and_its_values_stay_out():
    values, truth = oracles.blobs(0, 200, 3, 2, spread=30)
    spend = 1000.0 * truth + np.random.default_rng(0).random(200).round(6)
    found = hr.analyze(pd.DataFrame(values).assign(spend=spend), labels="spend")
    assert "The mean of spend" in found.findings[1]
    assert found.scores is None and found.prediction.scorecard.figures["r2"] > 0.9
    assert not any(str(value) in found.to_html() + found.to_json() for value in spend[:5])


@pytest.mark.parametrize("ids", ["text", "numbers", "index"])
def test_a_tables_views_hold_no_id_unless_asked(ids, monkeypatch):
    monkeypatch.setattr("hedgerow.analysis.LANDMARKS", 12)
    values, truth = oracles.blobs(0, 200, 3, 2, spread=30)
    values[7, 0] = 1e5
    frame = pd.DataFrame(values, columns=[*"abc"]).assign(kind=np.array(["x", "y"])[truth])
    frame.loc[::9, "kind"] = None
    frame["mail"] = [f"hush{at % 190}@example.org" for at in range(200)]
    names = [7_654_321_000 + 3 * at if ids == "numbers" else f"hush-{at}" for at in range(200)]
    frame = frame.set_axis(names) if ids == "index" else frame.assign(id=names)

    found = hr.analyze(frame, labels="kind")
    views = found.to_html() + found.to_json() + repr(found)
    assert "hush" not in views and "7654321" not in views
    assert "row 7 (" in repr(found)
    assert [row["node"] for row in found.to_dict()["nodes"]] == list(range(200))
    assert found.nodes.index.tolist() == names

    by_mail = hr.analyze(frame, labels="mail")
    assert "hush" not in by_mail.to_html() + by_mail.to_json()

    full = hr.analyze(frame, labels="kind", with_rows=True)
    assert all(str(names[7]) in view for view in (full.to_html(), full.to_json(), repr(full)))


def test_a_cluster_of_one_row_does_not_give_its_values_away():
    frame = pd.DataFrame({"pay": [*range(40), 777_777], "town": [*"ab" * 20, "Hidden"]})
    found = hr.analyze(frame, len(frame))
    assert not any(word in found.to_html() for word in ("777,777", "777777", "Hidden"))


def test_a_congruence_hypergraph_has_no_clusters_and_exact_numbers():
    found = hr.analyze(hr.datasets.congruence_example_1(20_000))
    assert "Left out. A congruence hypergraph" in found.to_html()
    assert "Left out. No labels were given." in found.to_html()
    death = found.barcode.intervals(0)[-2][1]
    assert death > 2**64
    assert json.loads(found.to_json())["barcode"]["bars"][0][-2] == [0, str(death)]


def test_a_long_page_keeps_every_node_and_fewer_companions(analysis, monkeypatch):
    monkeypatch.setattr(packing, "ROOM", 0)
    columns = packing.node_columns(analysis)
    assert (len(columns["ids"]), len(columns["near"])) == (240, 1)


def test_the_map_keeps_companions_close_whatever_the_clusters():
    table, truth = oracles.blobs(0, 400, 8, 4, spread=2)
    places, again = (hr.analyze(table, count).nodes[["x", "y"]] for count in (2, 7))
    assert places.equals(again)
    nearest = hr.nearest_neighbors(places, 1, "euclidean", scaling="none")[0][:, 0]
    assert (truth[nearest] == truth).mean() > 0.95
    assert np.array_equal(layout(as_dataset(table[::-1]))[::-1], places)


@pytest.mark.parametrize(("count", "columns"), [(7000, 1), (600, 6), (15, 6)])
def test_the_map_keeps_a_large_gap(count, columns):
    values = np.random.default_rng(0).normal(size=(14_000, 6))
    values[:count, :columns] += 25
    places = layout(as_dataset(values))
    far, rest = places[:count], places[count:]
    axis = far.mean(axis=0) - rest.mean(axis=0)
    assert (far @ axis).min() - (rest @ axis).max() > 0.05 * np.linalg.norm(axis)


def test_companions_are_the_nearest_rows_and_the_commonest_company():
    random = np.random.default_rng(0)
    table = random.normal(size=(30, 4))[random.integers(30, size=70)]
    assert np.array_equal(hr.analyze(table).companions[0], hr.nearest_neighbors(table, 5)[0])
    H = hr.Hypergraph(random.integers(25, size=(40, 3)), range(30))
    near, shared = hr.analyze(H).companions
    for node in H.nodes:
        counts = [
            sum({node, other} <= set(edge) for edge in H.edges) * (other != node)
            for other in H.nodes
        ]
        best = [x for x in sorted(H.nodes, key=lambda x: -counts[x])[:5] if counts[x]]
        assert near[node, : len(best)].tolist() == best and (near[node, len(best) :] == -1).all()
        assert shared[node, : len(best)].tolist() == [counts[x] for x in best]


def test_a_tables_loops_take_fewer_landmarks_and_say_so(monkeypatch):
    monkeypatch.setattr("hedgerow.analysis.LANDMARKS", 12)
    table = np.random.default_rng(0).normal(size=(200, 3))
    found = hr.analyze(table)
    assert len(found.barcode.landmarks) == 12
    assert "a sample of 12 of the" in found.to_html()
    assert hr.analyze(hr.build_hypergraph(table)).barcode.landmarks is None
