"""Each control of the page, in a browser."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from pages import cells, saved

import hedgerow as hr

PIXELS = "document.getElementById('map').toDataURL()"


def back(tab):
    tab.evaluate("setTimeout(() => history.back())")
    tab.wait_for_timeout(700)


@pytest.mark.parametrize("width", [1200, 360])
def test_markup_stays_text_and_nothing_overflows(opened, analysis, words, width):
    tab = opened(analysis, width)
    tab.fill("#search", words.script)
    tab.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert tab.inner_text("h1") == tab.inner_text("#card h3") == words.script
    assert words.image in tab.inner_text("#compare-table")
    assert f"kind: {words.script}" in tab.inner_text("#compare-table")
    assert tab.evaluate("[document.scripts.length, document.images.length]") == [2, 0]
    assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_the_prediction_of_an_amount_with_its_columns(opened, shop, words):
    frame = shop[["id", words.image, words.maths]]
    spend = (10 * frame[words.image]).mask(frame.index == 0) + shop.index % 7
    analysis = hr.analyze(frame.assign(spend=spend), labels="spend")
    tab = opened(analysis)
    rows = cells(tab, "#prediction-table")
    assert rows[0][1].startswith(f"{analysis.prediction.scores['r2'].iloc[0]:.2f} ±")
    assert rows[5][0] == words.image
    tab.fill("#search", "0")
    assert "Predicted spend" in tab.inner_text("#card") and "sure" not in tab.inner_text("#card")


def test_a_level_redraws_the_clusters_the_outcome_the_columns_and_the_map(opened, analysis, shop):
    tab, seen = opened(analysis), set()
    assert len(analysis.levels) > 1
    for at, (count, labels) in enumerate(analysis.clustering.levels.items()):
        tab.select_option("#level", str(at))
        groups = shop.groupby(labels.to_numpy())
        assert [int(row[1].split()[0]) for row in cells(tab, "#cluster-table")] == [*groups.size()]
        shown = [float(row[2].rstrip("%")) for row in cells(tab, "#outcome-table")]
        rates = groups["left"].agg(lambda left: 100 * (left == "Yes").mean())
        assert shown == pytest.approx(rates.tolist(), abs=0.51)
        plain = next(row for row in cells(tab, "#compare-table") if row[0] == "plain")
        medians = [float(x.split()[0].rstrip("▲▼").replace(",", "")) for x in plain[1:]]
        assert medians == pytest.approx(groups["plain"].median().tolist(), abs=0.51)
        assert tab.locator("#legend .chip").count() == count
        seen.add(tab.evaluate(PIXELS))
    assert len(seen) == len(analysis.levels)


@pytest.mark.parametrize("where", ["#cluster-table", "#legend", "#marks", "#compare-table"])
def test_choosing_a_cluster_lists_its_members(opened, analysis, where):
    tab, members = opened(analysis), analysis.nodes.query("cluster == 1").index
    before = tab.evaluate(PIXELS)
    tab.click(f"{where} [data-group='1']")
    assert f"{len(members)} rows" in tab.inner_text("#members h3")
    tab.click("#members .more")
    assert {row[0] for row in cells(tab, "#members")} == set(members)
    assert tab.get_attribute("#legend [data-group='1']", "aria-pressed") == "true"
    assert tab.evaluate(PIXELS) != before
    tab.click("#members >> text=Show all")
    assert tab.evaluate(PIXELS) == before


def test_downloads_hold_the_list_and_no_formula(opened, analysis, words):
    tab = opened(analysis)
    everyone = saved(tab, "#members >> text=Download CSV")
    expected = [f"'{x}" if x == words.formula else x for x in analysis.nodes.index]
    assert everyone["node"].tolist() == expected
    assert everyone["cluster"].astype(int).tolist() == analysis.nodes["cluster"].tolist()
    assert everyone["left"].tolist() == analysis.nodes["label"].tolist()
    clusters = saved(tab, "#save-clusters")
    assert clusters["description"].tolist() == analysis.clusters["description"].tolist()
    assert clusters["left_rate"].astype(float).tolist() == analysis.clusters["left_rate"].tolist()
    assert f"'{words.formula}" in saved(tab, "#save-columns")["value"].tolist()
    node, reason = saved(tab, "#save-odd").loc[0, ["node", "reason"]]
    assert node == "東京" and reason.startswith("higher plain")


def test_search_ranks_matches_and_opens_only_the_very_id(opened, analysis):
    tab = opened(analysis)
    for query in ("99", "7", "nobody"):
        tab.fill("#search", query)
        assert tab.inner_text("#found").startswith(f"No such id: “{query}”") == (query == "nobody")
        assert tab.is_hidden("#card") and "5899" not in tab.inner_text("#matches")
    tab.fill("#search", "egg")
    assert [row[0] for row in cells(tab, "#matches")] == ["eggs", "eggplant"]
    assert saved(tab, "#matches >> text=Download CSV")["node"].tolist() == ["eggs", "eggplant"]
    tab.fill("#search", " ZOE muller ")
    assert tab.inner_text("#card h3") == "Zoë Müller"
    tab.fill("#column-search", "PLAI")
    assert [row[0] for row in cells(tab, "#compare-table")] == ["plain"]


def test_a_card_gives_each_level_and_links_to_similar_rows(opened, analysis):
    tab = opened(analysis)
    tab.fill("#search", "eggs")
    card = " ".join(tab.inner_text("#card").split())
    assert f"Cluster {analysis.nodes.loc['eggs', 'cluster']}" in card
    for count, labels in analysis.clustering.levels.drop(columns=3).items():
        assert f"Of {count} clusters its own has {(labels == labels['eggs']).sum()} rows" in card
    similar = hr.similar_rows(analysis.table, "eggs", 5).index.tolist()
    assert tab.locator("#card li").all_inner_texts() == similar
    tab.click("#card li button")
    assert tab.inner_text("#card h3") == similar[0]
    tab.click("#odd-table .link")
    assert "higher plain" in tab.inner_text("#card")
    tab.click("#card >> text=Close")
    assert tab.is_hidden("#card")


def test_back_and_reload_restore_the_menus_and_the_colours(opened, analysis):
    tab = opened(analysis)

    def state():
        return tab.input_value("#colour-by"), tab.input_value("#level"), tab.evaluate(PIXELS)

    first = state()
    tab.select_option("#colour-by", "label")
    second = state()
    assert second[2] != first[2] and "Yes" in tab.inner_text("#legend")
    tab.select_option("#level", "0")
    back(tab)
    assert state() == second
    tab.reload()
    assert state() == second
    back(tab)
    assert state() == first


def test_the_map_by_pointer_and_by_keyboard(opened, analysis):
    tab = opened(analysis)
    tab.add_style_tag(content="#marks button { display: none }")
    x, y = analysis.nodes.loc["eggs", ["x", "y"]]
    side, whole = tab.locator("#map").bounding_box()["width"], tab.evaluate(PIXELS)
    tab.click("#map", position={"x": side * (0.04 + 0.92 * x), "y": side * (0.96 - 0.92 * y)})
    node = analysis.nodes.loc[tab.inner_text("#card h3")]
    assert np.hypot(node["x"] - x, node["y"] - y) < 0.01
    assert tab.inner_text("#members h3").startswith(f"Cluster {node['cluster']}")
    tab.mouse.move(0, 0)
    tab.press("#map", "ArrowRight")
    pointed = tab.inner_text("#tooltip").split(" · ")[0]
    tab.press("#map", "Enter")
    assert tab.inner_text("#card h3") == pointed
    tab.click("#members >> text=Show all")
    for control in ("#zoom-out", "#zoom-reset"):
        tab.click("#zoom-in")
        assert tab.evaluate(PIXELS) != whole
        tab.click(control)
        assert tab.evaluate(PIXELS) == whole


def test_contents_theme_and_print(opened, analysis):
    tab = opened(analysis)
    background = "getComputedStyle(document.body).backgroundColor"
    for link in tab.locator("nav a").all():
        link.press("Enter")
        assert "#" + tab.evaluate("document.activeElement.id") == link.get_attribute("href")
    light = tab.evaluate(background)
    tab.press("#theme", "Enter")
    assert light == "rgb(255, 255, 255)" != tab.evaluate(background)
    before = tab.inner_html("main")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert tab.locator("details:not([open])").count() == 0
    tab.evaluate("dispatchEvent(new Event('afterprint'))")
    assert tab.inner_html("main") == before


def test_the_systems_theme_a_real_download_and_coming_back(opened, analysis, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Firefox's driver can do none of these")
    tab = opened(analysis, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert tab.evaluate(background) != "rgb(255, 255, 255)"
    tab.emulate_media(media="print")
    assert tab.evaluate(background) == "rgb(255, 255, 255)"
    tab.emulate_media(media="screen")
    with tab.expect_download() as download:
        tab.click("#members >> text=Download CSV")
    assert hr.read_table(download.value.path())["node"].tolist() == analysis.nodes.index.tolist()
    tab.select_option("#colour-by", "label")
    pixels = tab.evaluate(PIXELS)
    tab.goto("about:blank")
    tab.go_back()
    assert (tab.input_value("#colour-by"), tab.evaluate(PIXELS)) == ("label", pixels)


def test_own_values_enter_only_when_asked_and_ignored_ones_never(opened, analysis, shop):
    plain = hr.analyze(analysis.table)
    assert not any(x in plain.to_html() for x in ("hush", "987654", "987,654", "東京"))
    tab = opened(plain)
    assert "It holds no ids" in tab.inner_text("#holds")
    assert saved(tab, "#members >> text=Download CSV")["node"].tolist() == [*map(str, range(240))]
    assert saved(tab, "#save-odd").loc[0, ["node", "reason"]].tolist() == ["7", "higher plain"]
    tab.fill("#search", "7")
    assert tab.inner_text("#card h3") == "Row 7"

    assert "hush" not in analysis.to_html()
    tab = opened(analysis)
    assert "also holds each row's own values" in tab.inner_text("#holds")
    tab.fill("#search", "東京")
    assert "987654.5" in tab.inner_text("#card")
    tab.fill("#search", "")
    rows = saved(tab, "#members >> text=Download CSV")
    assert rows["plain"].astype(float).tolist() == pytest.approx(shop["plain"].tolist())


def test_a_hypergraphs_roles_and_company(opened):
    edges = [["a", "b", "c"], ["a", "b"], ["a", "b"], ["c", "d"], ["d", "e", "f"], ["e", "f"]]
    found = hr.analyze(hr.Hypergraph(edges, ["alone"]), 2, {"a": "x", "b": "x", "e": "y", "f": "z"})
    tab = opened(found)
    tab.fill("#search", "A")
    assert tab.locator("#card li").all_inner_texts() == [
        "b 3 hyperedges together",
        "c 1 hyperedge together",
    ]
    tab.click("#roles .folded > summary")
    tab.click("#role-table [data-group='0']")
    assert {row[0] for row in cells(tab, "#members")} == set(found.nodes.query("role == 0").index)
    assert tab.input_value("#colour-by") == "role"
    assert saved(tab, "#save-roles")["description"].tolist() == list(found.roles.descriptions)
    assert "1 node" in tab.inner_text("#undrawn") and cells(tab, "#role-outcome")


def test_noise_is_never_called_stable(opened):
    found = hr.analyze(np.random.default_rng(0).normal(size=(300, 2)), 3)
    text = opened(found).inner_text("#clusters")
    assert "treat this as noise" in text and "stab" not in text.lower()


def test_in_a_notebook(opened, analysis):
    tab = opened("<!doctype html><meta charset=utf-8>" + analysis._repr_html_())
    frame = tab.frame_locator("iframe")
    frame.locator("nav a").last.click()
    frame.locator("#cluster-table [data-group='2']").click()
    assert frame.locator("#members h3").inner_text().startswith("Cluster 2")


@pytest.mark.parametrize(
    "source",
    [
        hr.Hypergraph([], nodes=[1, 2]),
        hr.Hypergraph([[1]]),
        hr.Hypergraph([[1, "1", (2, 3)], [], [4, 5], [4, 5]], nodes=["alone"]),
        [[1.0, 2.0]],
        [[1.0, 2.0], [1.0, 2.0], [np.nan, np.nan]],
        hr.datasets.congruence_example_1(20_000),
    ],
)
@pytest.mark.parametrize("labelled", [False, True])
def test_degenerate_inputs_still_give_a_page(opened, source, labelled):
    size = len(getattr(source, "nodes", source))
    labels = ["a", "b", None, ("a", "b"), "b", "a", *[None] * size][:size]
    found = hr.analyze(source, labels=labels if labelled else None)
    assert len(found.to_dict()["nodes"]) == size
    assert f"{size:,}" in opened(found).inner_text("#members h3")


def in_view(tab, selector):
    """Whether an element is on the screen, and not under the bar."""
    box, bar = (tab.locator(x).bounding_box() for x in (selector, "#bar"))
    return bar["y"] + bar["height"] <= box["y"] <= tab.viewport_size["height"] - box["height"]


def test_long_labels_wrap_on_paper_and_split_no_table(opened, wide):
    frame, _ = wide
    labels = [f"balance_not_updated_after_cheque_or_deposit_{at % 4}" for at in range(len(frame))]
    tab = opened(hr.analyze(hr.as_table(frame.assign(why=labels), labels="why"), 14))
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    for part in ("#cluster-table", "#outcome-table"):
        assert tab.locator(f"{part} .printed table").count() == 1


def test_the_printed_page_loses_nothing_unsaid(opened, wide, browser, tmp_path):
    if browser.browser_type.name != "chromium" or not shutil.which("pdftotext"):
        pytest.skip("this takes Chromium and pdftotext")
    frame, found = wide
    opened(found).pdf(path=tmp_path / "page.pdf", format="A4")

    def read(option):
        words = ["pdftotext", option, tmp_path / "page.pdf", "-"]
        return subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout

    text = read("-layout")
    clusters, members, columns = re.split("Map and members|Columns by cluster", text)
    assert all(
        re.search(rf"Cluster {at} +{size}\b", clusters)
        for at, size in found.clusters["nodes"].items()
    )
    assert all(name in members and name in columns for name in frame.columns[1:])
    assert all(name in members for name in frame["id"][:20]) and "and 260 more" in members
    assert "Show more" not in text
    pages = columns.split("The oddest rows")[0].split("\f")
    heads = [re.findall(r"^ *Cluster((?: +\d+)+)$", page, re.MULTILINE) for page in pages]
    assert all(own for own, page in zip(heads, pages, strict=True) if "measure_" in page)
    assert {int(x) for own in heads for line in own for x in line.split()} == set(range(14))
    boxes = re.findall(r'yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">\w', read("-bbox"))
    top, right, bottom = np.array(boxes, float).T
    assert (bottom - top).min() > 8 and right.max() < 560  # In points; A4 is 595 wide.


def test_values_are_as_typed_and_no_header_comes_twice(opened, wide):
    frame, found = wide
    tab = opened(found)
    rows = saved(tab, "#members >> text=Download CSV")
    typed = ["zip", "balance", "cluster"]
    assert rows[typed].to_numpy().tolist() == frame[typed].to_numpy().tolist()
    assert rows["hedgerow_cluster"].astype(int).tolist() == found.nodes["cluster"].tolist()
    heads = [x.lower() for x in tab.locator("#members thead th").all_inner_texts()]
    assert len(set(heads)) == len(heads)


def test_the_findings_the_oddest_and_the_downloads_follow_the_level(opened, baskets):
    tab, levels = opened(baskets), baskets.clustering.levels
    assert levels.shape[1] > 1
    for at, (count, labels) in enumerate(levels.items()):
        tab.select_option("#level", str(at))
        sizes = re.findall(r"Cluster (\d+) \((\d+) nodes?\)", tab.inner_text("#findings"))
        assert sizes and all((labels == int(x)).sum() == int(size) for x, size in sizes)
        everyone = saved(tab, "#members >> text=Download CSV").set_index("node")
        assert everyone["cluster"].astype(int).tolist() == labels.tolist()
        loose = everyone[baskets.by_level[count].confidence < 0.5]
        assert tab.is_visible("#save-odd") == (len(loose) > 0)
        if len(loose):
            odd = saved(tab, "#save-odd").set_index("node")
            assert set(odd.index) == set(loose.index)
            assert odd["cluster"].to_dict() == loose["cluster"].to_dict()
        tab.fill("#search", "salt")
        assert re.findall(r"Cluster (\d+)", tab.inner_text("#card dd")) == [str(labels["salt"])]
        tab.fill("#search", "")


def test_a_product_is_found_as_shown_and_gives_its_cluster_and_company(opened, baskets):
    tab, name, edges = opened(baskets), "AISLE 2  ITEM 11 IN BOX", baskets.hypergraph.edges
    tab.fill("#search", "box 11")
    assert len(cells(tab, "#matches")) == 4 and tab.is_hidden("#card")
    for query in ("AISLE 2 ITEM 11 IN BOX", "in box item 11 aisle 2"):
        tab.fill("#search", query)
        assert tab.text_content("#card h3") == name
    cluster, own = saved(tab, "#card >> text=Download its"), baskets.nodes["cluster"]
    assert set(cluster["node"]) == set(own.index[own == own[name]])
    for node, count in zip(cluster["node"], cluster["hyperedges"], strict=True):
        assert int(count) == sum(node in edge for edge in edges)
    company = saved(tab, "#card >> text=Download these")
    assert len(company) == 10 and "salt" not in company["node"][:5].tolist()
    for node, count in zip(company["node"], company["together"], strict=True):
        assert int(count) == sum(node in edge and name in edge for edge in edges)


def test_on_a_phone(opened, analysis, baskets, wide):
    fits = "all => all.every((x) => x.scrollWidth <= x.clientWidth)"
    assert opened(analysis, 360).eval_on_selector_all(".scroll:not(:has(.grid))", fits)
    tab = opened(baskets, 360)
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.add_style_tag(content="#marks button { display: none }")
    assert tab.eval_on_selector_all("#members .scroll", fits)
    x, y = baskets.nodes.loc["salt", ["x", "y"]]
    side = tab.locator("#map").bounding_box()["width"]
    tab.click("#map", position={"x": side * (0.04 + 0.92 * x), "y": side * (0.96 - 0.92 * y)})
    assert in_view(tab, "#card h3")

    tab = opened(wide[1], 360)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.click("nav >> text=Columns")
    on_top = """box => {
        box.scrollLeft = 150;
        return [...box.querySelectorAll("th:first-child")].slice(0, 5).every((cell) => {
            const { left, width, bottom } = cell.getBoundingClientRect();
            const at = (x) => document.elementFromPoint(left + x * width, bottom - 12);
            return [0.2, 0.5, 0.8].every((x) => cell.contains(at(x)));
        });
    }"""
    assert tab.eval_on_selector("#compare-table", on_top)


def test_the_cards_head_the_focus_and_the_theme_are_kept(opened, analysis):
    tab = opened(analysis)
    tab.set_viewport_size({"width": 1200, "height": 300})
    tab.click("#odd-table .link")
    assert in_view(tab, "#card h3")
    tab.press("#members .more", "Enter")
    assert tab.evaluate("document.activeElement.closest('tr').sectionRowIndex") == 10
    tab.click("#theme")
    tab.reload()
    assert tab.get_attribute("html", "data-theme") == "dark"
