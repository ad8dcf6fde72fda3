"""Columns and files that are easily misread give the right values, and the summary says how."""

import warnings
from datetime import date, datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hedgerow as hr
from hedgerow.io import load

X = np.random.default_rng(0).normal(size=40).round(2).tolist()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t.csv", encoding="utf-8"):
        path = tmp_path / name
        if isinstance(content, dict):
            pd.DataFrame(content).to_csv(path, index=False)
        else:
            path.write_bytes(content.encode(encoding))
        return path

    return save


def said(source):
    return " ".join(source.notes if hasattr(source, "notes") else source.annotations.notes)


def day(*parts):
    return (datetime(*parts) - datetime(1970, 1, 1)) / timedelta(days=1)


@pytest.mark.parametrize(
    "codes",
    [
        ["113803", "PC 17599", "A/5 21171", "373450", "330877", "SC/Paris 2123", "17463", "2649"],
        ["545220", "545221", "C545277", "545223"],
        ["21955", "85123A", "22633", "84029G", "22745"],
    ],
)
def test_numbers_among_codes_are_codes(saved, codes):
    table = load(saved({"x": X, "code": np.resize(codes, 40)}))
    assert set(table.features["code"]) == set(codes)
    assert "'code' has codes" in said(table)


@pytest.mark.parametrize(
    "strays", [["12kg"], ["12KG", "14KG", "9KG"], ["O5"], ["45O00"], ["about 3"] * 3]
)
def test_strays_among_measurements_are_still_refused(saved, strays):
    with pytest.raises(hr.InputError, match=strays[0]):
        load(saved({"x": X, "mass": [*strays, *range(10_010, 10_050 - len(strays))]}))


@pytest.mark.parametrize("name", ["rownames", "Nr", "anything"])
@pytest.mark.parametrize("first", [0, 1, 892])
def test_row_numbers_are_no_feature_in_any_order(saved, name, first):
    numbers = np.random.default_rng(0).permutation(40) + first
    path = saved({name: numbers, "x": X})
    for table in (load(path), hr.as_table(pd.read_csv(path))):
        assert table.features.columns.tolist() == ["x"]
        assert table.nodes.tolist() == numbers.tolist()
    assert load(path, numeric=name).features.columns.tolist() == [name, "x"]


def test_an_arrays_or_a_later_column_that_counts_stays():
    assert hr.as_table(np.column_stack([range(40), X])).features.shape[1] == 2
    assert hr.as_table(pd.DataFrame({"x": X, "week": range(40)})).features.shape[1] == 2


def test_an_id_with_repeats_is_no_feature_unless_asked_for(saved):
    path = saved({"x": X, "CustomerID": [14620.0, 14740.0, None, 13880.0] * 10, "grid_id": X[::-1]})
    for table in (load(path), hr.as_table(pd.read_csv(path))):
        assert table.features.columns.tolist() == ["x", "grid_id"]  # Fractions are no ids.
    assert load(path, categorical="CustomerID").features["CustomerID"].nunique() == 3


@pytest.mark.parametrize("title", ["", "Weights, March\n"])
@pytest.mark.parametrize("mark", [";", "\t", "|"])
def test_commas_in_every_cell_are_not_the_separator(saved, mark, title):
    table = load(
        saved(title + "Mass, kg;Height, cm\n1,5;2,5\n3,5;4,25\n5,5;6,5\n".replace(";", mark))
    )
    assert table.features.to_dict("list") == {
        "Mass, kg": [1.5, 3.5, 5.5],
        "Height, cm": [2.5, 4.25, 6.5],
    }
    assert "decimal comma" in said(table)


def test_a_semicolon_in_every_cell_is_not_the_separator(saved):
    assert hr.read_table(saved("n,tags\n5,a;b\n7,c;d\n9,a;d\n")).columns.tolist() == ["n", "tags"]


@pytest.mark.parametrize(("last", "rows"), [("6.6,60", 3), ("6.7,60", 3), ("5.5,12", 4)])
def test_a_total_goes_only_if_it_is_the_sum(saved, last, rows):
    table = load(saved(f"firm,x,y\nShell,1.1,10\nBP,2.2,20\nEni,3.3,30\nTotal,{last}\n"))
    assert len(table.nodes) == rows and "total" in said(table)


def test_a_first_row_of_dashes_is_kept_and_bare_separators_are_counted(saved):
    table = load(saved("id,x,y\na,-,-\nb,1.5,2\n,,\nc,2.5,3\nd,3,1\n"))
    assert table.nodes.tolist() == list("abcd") and "1 row of bare separators" in said(table)
    assert len(load(saved("x,y\n-,-\n1.5,2\n2.5,3\n3,1\n")).nodes) == 4


def workbook(path, rows, merged=(), formats=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for column, kind in (formats or {}).items():
        for cell in book.active[column][1:]:
            cell.number_format = kind
    book.save(path)
    return path


def test_merged_cells_fill_their_range_but_a_title_stays_one(tmp_path):
    rows = [["Orders"], ["order", "item", "note"], [1, "tea", "x"], [None, "jam"], [2, "tea", "y"]]
    path = workbook(tmp_path / "t.xlsx", rows, ["A1:C1", "A3:A4", "B4:C4"])
    H = hr.read(path, edge="order", node="item")
    assert H.edges == [("tea", "jam"), ("tea",)] and "merged" in said(H)
    assert hr.read_table(path)["note"].tolist() == ["x", "jam", "y"]


@pytest.mark.parametrize("kind", ["h:mm", "[h]:mm:ss"])
def test_workbook_times_past_a_day(tmp_path, kind):
    days = [0.25, 1, 1.5, 70.5]
    path = workbook(tmp_path / "t.xlsx", [["t", "x"], *zip(days, X, strict=False)], (), {"A": kind})
    assert load(path).features["t"].tolist() == days


@pytest.mark.parametrize(
    ("cells", "order", "expected"),
    [
        (["31-Jan-70", "01-Feb-68"], None, [day(1970, 1, 31), day(2068, 2, 1)]),
        (["24-Jan-31", "24-Feb-01"], "ymd", [day(2024, 1, 31), day(2024, 2, 1)]),
        (["24-Jan-31", "24-Feb-01"], "mdy", [day(2031, 1, 24), day(2001, 2, 24)]),
        (["70-Jan-31", "85-Feb-01"], None, [day(1970, 1, 31), day(1985, 2, 1)]),
        (["9999-12-31", "1 Jan 1600"], None, [day(9999, 12, 31), day(1600, 1, 1)]),
        (
            ["2024-01-01T12:00+06:00", "2024-01-01 12:00"],
            None,
            [day(2024, 1, 1, x) for x in (6, 12)],
        ),
        (["36:00:00", "6:00 pm"], None, [1.5, 0.75]),
        (["0.00000000000000001", "1"], None, [1e-17, 1]),
    ],
)
def test_dates_and_small_numbers(saved, cells, order, expected):
    table = load(saved({"x": X[:2], "t": cells}), date_order=order)
    assert table.features["t"].tolist() == expected


@pytest.mark.parametrize("bad", ["32 Jan 24", "32-Jan-24", "30 Feb 2024", "2024-01-01 25:00"])
def test_a_day_that_never_was_is_refused(saved, bad):
    with pytest.raises(hr.InputError, match=bad):
        load(saved({"x": X[:3], "t": ["30-Jan-24", bad, "02-Feb-24"]}))


def test_arrows_dates_anywhere(tmp_path):
    days = pa.array([date(9999, 12, 31), None, date(2024, 1, 1)])
    stored = pa.table({"d": days, "t": days.cast(pa.timestamp("us")), "clock": [time(6)] * 3})
    pq.write_table(stored, tmp_path / "t.parquet")
    backed = stored.to_pandas(types_mapper=pd.ArrowDtype)
    for table in (
        load(tmp_path / "t.parquet"),
        *map(hr.as_table, (stored, backed, pl.from_arrow(stored))),
    ):
        ends = [day(9999, 12, 31), np.nan, day(2024, 1, 1)]
        np.testing.assert_array_equal(table.features.T, [ends, ends, [0.25] * 3])


@pytest.mark.parametrize("suffix", ["parquet", "feather"])
def test_an_index_lists_and_large_integers_as_stored(tmp_path, suffix):
    path, big = tmp_path / f"t.{suffix}", 2**53 + 1
    frame = pd.DataFrame(
        {"who": pd.array([big, None, big + 2], "Int64"), "tags": [[big, 2], None, [2]], "x": X[:3]},
        pd.Index(["a", "b", "c"], name="order"),
    )
    stored = pa.Table.from_pandas(frame)
    if suffix == "parquet":
        pq.write_table(stored, path)
    else:
        with pa.ipc.new_file(path, stored.schema) as writer:
            writer.write(stored)
    table = load(path, id="order")
    assert table.nodes.tolist() == ["a", "b", "c"] == load(path).nodes.tolist()
    assert table.uses["tags"] == "lists" and "--members tags" in said(table)
    assert hr.read(path, edge="order", node="who").edges == [(big,), (), (big + 2,)]
    assert hr.read(path, members="tags").edges == [(big, 2), (), (2,)]
    bare = pa.table(
        {"edge": [1, 1, 2], "node": [big, None, big + 2], "tags": [[big, None], [], [1]]}
    )
    assert hr.from_pandas(bare).nodes == (big, big + 2)
    assert hr.from_pandas(bare, members="tags", edge=None).edges[0] == (big,)


def test_loose_quotes_in_tsv_are_text_and_sound_ones_are_quotes(saved):
    rows = ["id\tsize\tx", 'a\t"big\t1.5', "b\tsmall\t2", 'c\t12"\t3', 'd\t"Al" Oak\t4']
    frame = hr.read_table(saved("\n".join(rows), "t.tsv"))
    assert frame["size"].tolist() == ['"big', "small", '12"', '"Al" Oak']
    frame = hr.read_table(saved('x\tnote\n1.5\t"two\nlines"\n2\t"a\tb"\n', "t.tsv"))
    assert frame["note"].tolist() == ["two\nlines", "a\tb"]


def test_codes_that_are_one_number_stay_apart(saved):
    codes = ["250.1", "250.10", "1E3", "1000"]
    path = saved({"x": X, "code": codes * 10, "y": codes * 10, "z": ["1", "1.0", "2", "NA"] * 10})
    table = load(path, categorical=["code", "z"], labels="y")
    assert table.features["code"].tolist() == codes * 10 == table.labels.tolist()
    assert table.features["z"].nunique() == 2 and "'1' = '1.0'" in said(table)
    assert load(path, ignore="code").others["code"].tolist() == codes * 10


def test_missing_is_about_the_labels_if_they_hold_it(saved):
    path = saved({"x": [-1, -999, 2.5, 1], "z": [-999, 1, 2, 5], "y": [-1, -1, 0, 1]})
    table = load(path, labels="y", missing=[-1, -999])
    assert table.labels.dropna().tolist() == [0, 1]
    assert table.features.isna().sum().tolist() == [1, 1] and table.features["x"][0] == -1
    assert load(path, missing="z=-999").features.isna().sum().tolist() == [0, 1, 0]
    model = hr.cluster(load(path, ignore="y", missing=-999), 2).model
    assert model.predict(pd.DataFrame({"x": [-999], "z": [-999]})).tolist() == [-1]


def test_ordered_categories_keep_their_order():
    sizes = ["small", "medium", "large", "huge"]
    frame = pd.DataFrame({"size": pd.Categorical(sizes[::-1] * 5, sizes, ordered=True)})
    assert hr.as_table(frame).features["size"].tolist() == [3, 2, 1, 0] * 5
    result = hr.cluster(frame, 2)
    assert (
        result.predict(pd.DataFrame({"size": sizes[::-1]})).tolist() == result.labels[:4].tolist()
    )


def test_free_text_is_called_so_and_names_are_ids(saved):
    remarks = [f"the parcel came {at} days late" for at in range(40)]
    names = [f"Oak{at}, Mrs. Anna Maria" for at in range(40)]
    table = load(saved({"remark": remarks, "name": names, "x": X, "mood": remarks[:2] * 20}))
    assert list(table.uses.values()) == ["free text", "id", "numeric", "categorical"]


def test_an_encoding_that_was_inferred_is_named(saved):
    path = saved("name,x\n" + "Иван" + ",1.5\nOlga,2\n", encoding="cp1251")
    assert "Windows-1252, as in 'Èâàí'" in said(load(path))
    assert "1252" in said(hr.read(saved("é,b\nc\n", "t.txt", "cp1252")))
    assert not said(load(path, encoding="cp1251")) + said(load(saved("a,x\nb,1.5\nc,2\n")))


@pytest.mark.parametrize(
    ("text", "edges", "note"),
    [
        ("#a #b\n#b #c #d\n#a\n", [("#a", "#b"), ("#b", "#c", "#d"), ("#a",)], "space"),
        ("# shop\n#2 pencil,glue\nink\n", [("#2 pencil", "glue"), ("ink",)], "1 comment line"),
        ("1,2\n#1,3\n% end\n3\n", [(1, 2), (3,)], "2 comment lines"),
        ("Oak, A.; Elm, B.\nAsh, C.\n", [("Oak, A.", "Elm, B."), ("Ash, C.",)], "semicolon"),
        ("Ash, C.\nOak, A.; Elm, B.\n", [("Ash, C.",), ("Oak, A.", "Elm, B.")], "semicolon"),
        ("a,b,c\na,NA,NA\nb,d,NA\n", [("a", "b", "c"), ("a",), ("b", "d")], "pads"),
    ],
)
def test_lists_of_hyperedges(saved, text, edges, note):
    H = hr.read(saved(text, "t.txt"))
    assert H.edges == edges and note in said(H)


@pytest.mark.parametrize("header", ["source,target,weight\n", "From,To,Weight\n", ""])
def test_an_edge_list_is_weighted_pairs(saved, header):
    path = saved(header + "1,2,0.5\n2,3,2\n")
    for H in (hr.read(path), load(path, kind="edges"), *[load(path)] * bool(header)):
        assert H.edges == [(1, 2), (2, 3)] and H.weights.tolist() == [0.5, 2]


def test_gene_sets(saved):
    H = load(saved("UP\thttp://a.example/up\tTP53\tEGFR\t\nDOWN\t\tMYC\tTP53\n", "sets.gmt"))
    assert H.edges == [("TP53", "EGFR"), ("MYC", "TP53")]
    assert H.annotations.edge_ids == ("UP", "DOWN")
    assert H.annotations.edges == {0: {"description": "http://a.example/up"}}


ARFF = """% A comment
@RELATION 'a test'
@attribute 'body mass' NUMERIC
@attribute grade {1, 2, 3}
@attribute seen date "yyyy-MM-dd"
@attribute kind {'red, dark', "it's"}
@data
1.5,1,2024-01-01,'red, dark'
% Another
?, 3, "2024-01-03", 'it\\'s', {2}
2.5,?,?,?
"""


def test_arff(saved):
    features = load(saved(ARFF, "t.txt")).features
    np.testing.assert_array_equal(features["body mass"], [1.5, np.nan, 2.5])
    assert features["seen"].tolist()[:2] == [day(2024, 1, 1), day(2024, 1, 3)]
    assert features["grade"].cat.categories.tolist() == [1, 3]
    assert features["kind"].tolist()[:2] == ["red, dark", "it's"]
    assert hr.read_table(saved(ARFF, "t.arff"))["grade"].dtype == "category"
    with pytest.raises(hr.InputError, match="line 12: there are 2 values"):
        load(saved(ARFF + "1,2\n", "t.arff"))


@pytest.mark.parametrize(
    ("declared", "cell", "expected"),
    [
        ("yy/MM/dd", "23/12/31", day(2023, 12, 31)),
        ('"MM/dd/yyyy" % as in the US', "01/02/2024", day(2024, 1, 2)),
        ("yyyyMMdd", "20240102", day(2024, 1, 2)),
        ("\"dd.MM.yy'T'HH:mmZ\"", "02.01.24T07:00+0100", day(2024, 1, 2) + 0.25),
        ("'EEE, d MMM yyyy h a'", "'Tue, 2 Jan 2024 6 PM'", day(2024, 1, 2) + 0.75),
        ("HHmm", "1800", 0.75),
    ],
)
def test_arffs_dates_are_as_declared(saved, declared, cell, expected):
    text = f"@relation r\n@attribute x real\n@attribute t date {declared}\n@data\n1,?\n5,{cell}\n"
    np.testing.assert_array_equal(load(saved(text, "t.arff")).features["t"], [np.nan, expected])
    with pytest.raises(hr.InputError, match=r"line 7, column 't'.* declared format"):
        load(saved(text + "3,soon\n", "t.arff"))


def test_arffs_levels_are_as_declared(saved):
    text = "@relation r\n@attribute g {AA,Aa,aa}\n@attribute y {B,b}\n@data\n"
    path = saved(text + "AA,B\nAa,b\naa,b\nAa,B\n", "t.arff")
    for table in (load(path, labels="y"), hr.as_table(hr.read_table(path), labels="y")):
        assert table.features["g"].tolist() == ["AA", "Aa", "aa", "Aa"]
        assert table.labels.tolist() == ["B", "b", "b", "B"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("start", "words"),
    [
        ("FN Clarivate Analytics Web of Science\r\nVR 1.0", "Web of Science"),
        ("FN Thomson Reuters Web of Knowledge\nVR 1.0", "Web of Science"),
        ("\nTY  - JOUR", "RIS"),
        ("PMID- 123", "PubMed"),
        ("Scopus\r\nEXPORT DATE: 1 May 2024", "Scopus"),
    ],
)
def test_tagged_references_are_refused_by_name(saved, encoding, start, words):
    path = saved(f"{start}\nAU Oak, A\n   Elm, B\nPY 2010\nER\n", "savedrecs.txt", encoding)
    for read in (load, hr.read, hr.read_table):
        with pytest.raises(hr.InputError, match=words):
            read(path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.sav", "$FL2", "SPSS"),
        ("t.csv", "SQLite format 3\0", "SQLite"),
        ("t.graphml", "<?xml ?>", "GraphML"),
        ("t.json", '[{"a": 1}]', "list of records"),
    ],
)
def test_a_format_that_is_not_read_is_named(saved, name, content, words):
    with pytest.raises(hr.InputError, match=words) as refusal:
        load(saved(content, name))
    assert "--" not in str(refusal.value).removeprefix(str(saved(content, name)))


def test_padding_is_no_node_and_keys_are_ids():
    baskets = pd.DataFrame([[1, 2, 3], [2, None, None]], ["a", "b"])
    for edges in (baskets, baskets.to_numpy(), [[1, 2, 3, pd.NA], [2, None, float("nan")]]):
        assert repr(hr.Hypergraph(edges).edges) == "[(1, 2, 3), (2,)]"
    H = hr.Hypergraph({"a": [1, 2], "b": {2}}, weights={"b": 3})
    assert H.annotations.edge_ids == ("a", "b") and H.weights.tolist() == [1, 3]
    assert H.edges == [(1, 2), (2,)]


def test_bensons_simplex_labels_and_names_that_start_with_numbers(saved, tmp_path):
    saved("2\n1\n", "a-nverts.txt"), saved("1\n2\n3\n", "a-simplices.txt")
    saved("5 Alive\n9 Lives\n", "a-simplex-labels.txt")
    saved("7 Eleven\n3 Musketeers\n1 Direction\n", "a-node-labels.txt")
    H = hr.read(tmp_path)
    assert H.properties == (None, None) and H.annotations.edges[1] == {"label": "9 Lives"}
    assert H.node_names() == {1: "7 Eleven", 2: "3 Musketeers", 3: "1 Direction"}


def test_an_unusable_polars_column_can_be_ignored():
    odd = {
        "o": pl.Series([object()] * 40, dtype=pl.Object),
        "i": pl.Series(range(40), dtype=pl.Int128),
    }
    table = hr.as_table(pl.DataFrame({"x": X} | odd), ignore=list(odd))
    assert table.features["x"].tolist() == X


def test_xgi_does_not_overwrite_a_hyperedge():
    pytest.importorskip("xgi")
    graph = hr.to_xgi(hr.Hypergraph([[1, 2]]))
    graph.add_edge([3, 4])
    assert hr.from_xgi(graph).edges == [(1, 2), (3, 4)]


def test_a_bipartite_graph_of_unknown_convention_warns():
    graph = hr.to_networkx(hr.Hypergraph({"e": [1, 2]}))
    with warnings.catch_warnings(action="error"):
        assert hr.from_networkx(graph).edges == [(1, 2)]
        assert hr.from_networkx(graph.copy(), edges=0).edges == [("e",), ("e",)]
    with pytest.warns(UserWarning, match="dual"):
        hr.from_networkx(graph.copy())
