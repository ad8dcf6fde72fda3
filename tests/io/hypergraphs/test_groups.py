"""Hypergraphs from order lines and from lists in cells."""

import numpy as np
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.io import load

LINES = pd.DataFrame(
    {
        "Qty": [1, 2, 5, 1, 3],
        "Order": ["007", "007", "7", "7", "C7"],
        "Item": ["tea", "jam", "tea", "ink", None],
        "Aisle": ["food", "food", "food", "office", None],
        "Town": ["Ely", "Ely", "Rye", "Rye", "Ely"],
    }
)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", None])
def test_order_lines(tmp_path, suffix):
    H = hr.from_pandas(LINES, edge="Order", node="Item")
    if suffix:
        save = getattr(LINES, "to_excel" if suffix == "xlsx" else f"to_{suffix}")
        save(tmp_path / f"t.{suffix}", index=False)
        H = load(tmp_path / f"t.{suffix}", edge="order", node="item")
    assert H.annotations.edge_ids == ("007", "7", "C7")
    assert H.edges == [("tea", "jam"), ("tea", "ink"), ()]
    assert H.with_properties("Town").properties == ("Ely", "Rye", "Ely")
    assert hr.node_labels(H, "Aisle") == {"tea": "food", "jam": "food", "ink": "office"}
    assert [each["Qty"] for each in H.annotations.incidences.attributes] == [1, 2, 5, 1]
    assert "1 line was skipped because Item is blank" in " ".join(H.annotations.notes)


@pytest.mark.parametrize(
    "join",
    [
        "; ".join,
        "|".join,
        " and ".join,
        str,
        lambda names: str(np.array(names)),
        lambda names: pd.Series(names).to_json(orient="values"),
        lambda names: ", ".join(f'"{name}"' for name in names),
    ],
)
def test_lists_in_cells(tmp_path, join):
    lists = [["Oak, A.", "Élm, B."], ["O'Neil, C."], ["Élm, B.", "O'Neil, C.", "Oak, A."]]
    frame = pd.DataFrame({"id": list("abc"), "by": map(join, lists), "year": [2020, 2021, 2020]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    for H in (hr.read(tmp_path / "t.csv", members="by"), hr.from_pandas(frame, members="by")):
        assert H.edges == list(map(tuple, lists))
        assert H.annotations.edge_ids == ("a", "b", "c")
        assert H.with_properties("year").properties == (2020, 2021, 2020)


@pytest.mark.parametrize(
    ("cells", "separator", "first"),
    [
        (
            ["salt and pepper, oil, rice", "oil, egg", None],
            None,
            ("salt and pepper", "oil", "rice"),
        ),
        (["Al Li, Bo Wu and Cy Ho", "Al Li and Bo Wu", ""], None, ("Al Li", "Bo Wu", "Cy Ho")),
        (["Al Li, Bo Wu and Cy Ho", "Al Li, Di Yu", ""], None, ("Al Li", "Bo Wu", "Cy Ho")),
        (
            ["red wine, mac and cheese", "mac and ice tea, jam", ""],
            None,
            ("red wine", "mac and cheese"),
        ),
        (["oil, salt and pepper", "salt and pepper, egg", ""], None, ("oil", "salt and pepper")),
        (["Al Li & Bo Wu", "Cy Ho", ""], None, ("Al Li", "Bo Wu")),
        (["frozenset({'a', 'b'})", "frozenset({'a'})", "set()"], None, ("a", "b")),
        (["3 1 2", "1", "NA"], None, (3, 1, 2)),
        (["New York", "Rome+Oslo", ""], "+", ("New York",)),
    ],
)
def test_the_mark_between_members(cells, separator, first):
    H = hr.from_pandas(pd.DataFrame({"m": cells}), members="m", member_separator=separator)
    assert H.edges[0] == first and H.edges[2] == ()


def test_a_table_that_holds_groups_says_which_options_to_use():
    random = np.random.default_rng(0)
    order, item = np.repeat(range(100, 160), 4), random.integers(40, size=240)
    plain = {"price": random.random(240), "town": random.choice(list("abcd"), 240)}
    lines = pd.DataFrame({"order": order, "thing": [f"p{at}" for at in item]} | plain)
    for frame in (lines, lines.sample(frac=1, random_state=0)):
        assert "--edge order --node thing" in hr.as_table(frame).notes[-1]
    with pytest.raises(hr.InputError, match="--edge order_id --node product_id"):
        hr.as_table(pd.DataFrame({"order_id": order, "product_id": item}))
    papers = lines.groupby("order").agg({"thing": "; ".join, "price": "sum"})
    assert "--members thing" in hr.as_table(papers).notes[-1]
    assert not hr.as_table(pd.DataFrame(plain | {"shop": random.choice(list("wxyz"), 240)})).notes


def test_what_an_export_leaves_in_ids(tmp_path):
    (tmp_path / "t.csv").write_text("o,p\n1,a\n1.0,b\n2.0,?\n2.0,NA\nNA,c\n")
    H = hr.read(tmp_path / "t.csv", edge="o", node="p")
    assert (H.annotations.edge_ids, H.edges) == ((1, 2), [("a", "b"), ("?", "NA")])
    assert "--missing NA" in " ".join(H.annotations.notes)
    (tmp_path / "t.csv").write_text("x,m\n1,none;a\n2,none\n")
    assert load(tmp_path / "t.csv", members="m", missing="none").edges == [("a",), ()]
    with pytest.raises(hr.InputError, match="lists records"):
        hr.from_pandas(pd.DataFrame({"m": ["[{'id': 1}, {'id': 2}]"]}), members="m")
