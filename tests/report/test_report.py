import io
import json
import os
import shutil
from functools import partial

import numpy as np
import oracles
import pandas as pd
import pytest
from matplotlib.figure import Figure

import hedgerow as hr
from hedgerow.plots.style import save
from hedgerow.report import page

SCRIPT = "</script><script>alert(1)</script>"
IMAGE = "<img src=x onerror=alert(2)>"
MATHS = r"$\frac$"


@pytest.fixture(scope="module")
def hostile():
    values, truth = oracles.blobs(0, 90, 3, 3, spread=30)
    frame = pd.DataFrame(values, columns=[IMAGE, MATHS, "plain"])
    frame["id"] = [SCRIPT, MATHS, *(f"row {at}" for at in range(88))]
    frame["kind"] = np.array([SCRIPT, IMAGE, MATHS])[truth]
    return hr.analyze(frame, labels="kind", properties="kind", name=SCRIPT)


@pytest.fixture
def browser():
    from playwright.sync_api import Error, sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        try:
            path = next(filter(None, map(shutil.which, names)), None)
            launched = playwright.chromium.launch(executable_path=path)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Chromium is not installed")
        yield launched
        launched.close()


@pytest.mark.parametrize("width", [1100, 360])
def test_the_page_works_offline_and_keeps_text_as_text(hostile, browser, tmp_path, width):
    hostile.to_html(path := tmp_path / "report.html")
    tab, faults, requests = browser.new_page(viewport={"width": width, "height": 900}), [], []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda fault: faults.append(fault))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(path.as_uri())

    assert tab.inner_text("h1") == SCRIPT
    assert IMAGE in tab.inner_text("body")
    assert tab.evaluate("document.scripts.length") == 2
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 9
    assert tab.evaluate("document.documentElement.scrollWidth") <= width

    tab.fill("#search", SCRIPT)
    assert tab.inner_text("#found").startswith(
        f"{SCRIPT} · cluster {hostile.nodes['cluster'][SCRIPT]}"
    )
    tab.fill("#search", "no such row")
    assert tab.inner_text("#found") == "Nothing matches."
    assert tab.is_hidden("#tooltip")

    x, y = hostile.nodes.loc[SCRIPT, ["x", "y"]]
    side = tab.locator("#map").bounding_box()["width"]
    tab.hover(
        "#map", position={"x": side * (0.04 + 0.92 * x) - 1, "y": side * (0.96 - 0.92 * y) - 1}
    )
    pointed, *_, label = tab.inner_text("#tooltip").split("\n")
    assert np.hypot(*hostile.nodes.loc[pointed, ["x", "y"]].to_numpy() - (x, y)) < 0.01
    assert label == f"label {SCRIPT}"
    tab.select_option("#colour-by", "label")
    assert IMAGE in tab.inner_text("#legend")

    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_the_views_agree(hostile):
    data = json.loads(hostile.to_json())
    assert data["scores"]["adjusted_rand"] == 1
    assert [row["cluster"] for row in data["nodes"]] == hostile.to_frame()["cluster"].tolist()
    assert hostile.clusters_against("label").to_numpy().max(axis=1).tolist() == [30, 30, 30]
    assert "3 clusters" in hostile.findings[0]
    assert "<script>" not in hostile._repr_html_()


def test_the_map_keeps_companions_close():
    table, truth = oracles.blobs(0, 400, 8, 4, spread=2)
    from hedgerow.clustering.layout import layout
    from hedgerow.inputs import as_dataset

    places = layout(as_dataset(table).sites)
    nearest = hr.nearest_neighbors(places, 1, "euclidean", scaling="none")[0][:, 0]
    assert (truth[nearest] == truth).mean() > 0.95


def test_a_congruence_hypergraph_has_no_clusters_and_exact_numbers():
    analysis = hr.analyze(hr.datasets.congruence_example_1(20_000))
    assert "Left out. A congruence hypergraph" in analysis.to_html()
    assert "Left out. No labels were given." in analysis.to_html()
    death = analysis.barcode.intervals(0)[-2][1]
    assert death > 2**64
    assert json.loads(analysis.to_json())["barcode"]["bars"][0][-2] == [0, str(death)]


@pytest.mark.parametrize(
    "source",
    [
        hr.Hypergraph([], nodes=[1, 2]),
        hr.Hypergraph([[1]]),
        hr.Hypergraph([[1, "1", (2, 3)], [], [4, 5], [4, 5]], nodes=["alone"]),
        [[1.0, 2.0]],
        [[1.0, 2.0], [1.0, 2.0], [np.nan, np.nan]],
    ],
)
@pytest.mark.parametrize("labelled", [False, True])
def test_degenerate_inputs_still_give_a_report(source, labelled):
    size = len(getattr(source, "nodes", source))
    analysis = hr.analyze(
        source, labels=["a", "b", None, "a", "b", "a"][:size] if labelled else None
    )
    assert "To repeat this run" in analysis.to_html()
    assert len(json.loads(analysis.to_json())["nodes"]) == size


def test_a_map_that_is_a_sample_says_so(hostile, monkeypatch):
    monkeypatch.setattr(page, "MAP_NODES", 30)
    assert "a sample of 30 of the 90 rows" in hostile.to_html()


def test_figures_return_their_axes_and_read_no_mathematics(hostile):
    graph = hr.Hypergraph([[MATHS, 1, 2], [2, 3], []], nodes=["alone"])
    signs = hr.datasets.sign_labels(range(9))
    figures = [
        partial(hr.plots.hypergraph, graph),
        partial(hr.plots.node_map, hostile.nodes, by="label"),
        partial(hr.plots.role_profiles, hostile.roles),
        partial(hr.plots.cross_table, hostile.clusters_against("label")),
        partial(hr.plots.signs, signs, pd.DataFrame({"label": [1, -1]})),
    ]
    for draw in figures:
        ax = Figure().add_subplot()
        assert draw(ax) is ax
        save(draw, stream := io.BytesIO(), "png")
        assert stream.getvalue().startswith(b"\x89PNG")
