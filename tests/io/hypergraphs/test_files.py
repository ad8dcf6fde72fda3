import json
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.columns.table import Table
from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.errors import InputError, LimitError
from hedgerow.io import LossWarning, load, read, write

EDGES = [(1, 2, 3), (3, 4), (1, 2, 4, 5)]
LINES = "1,2,3\n3,4\n1,2,4,5\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="h.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        LINES.replace(",", "  "),
        LINES.replace(",", ", "),
        LINES.replace(",", ";"),
        LINES.replace("\n", ",\n"),
        "# three hyperedges, 5 nodes\n\n" + LINES.replace("3,4", "#another\n3,4"),
        "1 2 3\n3\t4\n1 2 4 5\n",
    ],
)
def test_one_hyperedge_a_line(saved, content):
    assert load(saved(content)).edges == EDGES


def test_ids_are_integers_only_if_all_are(saved):
    assert load(saved("007,7,8\n7,NA\n")).nodes == ("007", "7", "8", "NA")
    assert load(saved("olive oil,salt,egg\nsalt,sea bass\n")).sizes.tolist() == [3, 2]
    assert load(saved("a,b,c\n1,2\n1,2,3,4\nc,5\n"), kind="edges").nodes[3] == "1"


@pytest.mark.parametrize(
    "content",
    [
        "1,2,3\n2,3,4\n4,5,6\n",
        "ann,bo\nbo,cy\ncy,di\n",
        "1,2,3\n3,4,\n1,5,\n",
        "1.1,1.2,1.3\n1.2,2.1\n2.1,1.1,3.1,3.2\n",
        "".join(f"{n},{n + 1},{n + 2}\n" for n in range(20)) + "1,2\n",
    ],
)
def test_a_doubtful_file_is_never_guessed(saved, content):
    with pytest.raises(InputError, match="--as table or --as edges"):
        load(saved(content))
    assert len(load(saved(content), kind="edges").edges) == content.count("\n")
    assert len(read(saved(content)).edges) == content.count("\n")


@pytest.mark.parametrize(
    "content",
    [
        "x,y\n1,2\n3,4\n",
        "1.5,2\n3,4\n",
        "0,0,1\n1,0,1\n2,2,0\n",
        "hue,size\nred,big\nred,small\nblue,big\nblue,big\n",
    ],
)
def test_a_clear_table_is_a_table(saved, content):
    assert isinstance(load(saved(content)), Table)
    with pytest.raises(InputError, match="looks like a table"):
        read(saved(content))


def test_notes(saved):
    H = read(saved("3 4\n1 1 2\n2 1\n3\n", "h.hgr"))
    assert H.edges == [(1, 2), (2, 1), (3,)]
    starts = [" ".join(note.split()[:3]) for note in H.annotations.notes]
    assert starts == ["1 repeated member", "1 repeated hyperedge", "1 isolated node"]


def test_hashtags_are_not_comments(saved):
    H = load(saved("# posts\n#a,#b,#c\n#A\n#b,#d\n"))
    assert H.edges == [("#a", "#b", "#c"), ("#A",), ("#b", "#d")]
    assert "'#a' and '#A'" in H.annotations.notes[-1]


def test_incidence_table(saved):
    content = (
        "Node;Edge;Weight;property;role\n007;a;2,5;x;p\n7;b;1;y;q\n7;a;2,5;x;r\n9;;;;\n;c;3;;\n"
    )
    H = load(saved(content, "h.csv"))
    assert (H.nodes, H.edges) == (("007", "7", "9"), [("007", "7"), ("7",), ()])
    assert (H.weights.tolist(), H.properties) == ([2.5, 1, 3], ("x", "y", None))
    assert H.annotations.incidences.attributes == [{"role": "p"}, {"role": "q"}, {"role": "r"}]


def test_weights_that_vary_within_a_hyperedge_belong_to_incidences(saved):
    H = load(saved("edge,node,weight\na,1,2\na,2,3\n"))
    assert (H.weights.tolist(), H.annotations.incidences.weights) == ([1], [2, 3])
    assert "ignore the incidence weights" in H.annotations.notes[0]


@pytest.mark.parametrize("header", ["", "paper,author\n"])
def test_incidences_under_other_names(saved, header):
    assert load(saved(header + "5,1\n5,2\n6,2\n"), kind="incidences").edges == [(1, 2), (2,)]


@pytest.mark.parametrize(
    ("content", "weights", "node_weights"),
    [
        ("% a comment\n2 3\n1 2\n% another\n2 3\n", [1, 1], {}),
        ("2 3 1\n5 1 2\n6 2 3\n", [5, 6], {}),
        ("2 3 10\n1 2\n2 3\n7\n8\n9\n", [1, 1], {1: 7, 2: 8, 3: 9}),
        ("2 3 11\r\n5 1 2\r\n6 2 3\r\n7\r\n8\r\n9", [5, 6], {1: 7, 2: 8, 3: 9}),
    ],
)
def test_hmetis_codes(saved, tmp_path, content, weights, node_weights):
    write(read(saved(content, "h.hgr")), tmp_path / "again.hgr")
    for H in (read(tmp_path / "h.hgr"), read(tmp_path / "again.hgr")):
        assert (H.edges, H.weights.tolist()) == ([(1, 2), (2, 3)], weights)
        assert H.annotations.node_weights == node_weights


def test_benson_folder(saved, tmp_path):
    saved(LINES, "hyperedges-x.txt")
    saved("1\n2\n1,2\n1\n2\n2\n", "node-labels-x.txt")
    saved("cat\ndog\n", "label-names-x.txt")
    saved("a\nb\nc\nd\ne\nf\n", "node-names-x.txt")
    saved("2\n1\n2\n", "hyperedge-labels.txt")
    saved("tea\nrice\n", "hyperedge-label-identities.txt")
    H = load(tmp_path)
    assert (H.nodes, H.edges, H.properties) == ((1, 2, 3, 4, 5, 6), EDGES, ("rice", "tea", "rice"))
    assert H.annotations.nodes[3] == {"label": ("cat", "dog"), "name": "c"}
    assert H.annotations.edges[1] == {"label": "tea"}
    saved("2\n1\n", "hyperedge-labels.txt")
    with pytest.raises(InputError, match="2 entries for 3 hyperedges"):
        load(tmp_path)


def test_benson_simplices(saved, tmp_path):
    saved("2\n1\n", "x-nverts.txt")
    saved("1\n3\n3\n", "x-simplices.txt")
    saved("10\n20\n", "x-times.txt")
    H = load(tmp_path)
    assert (H.nodes, H.edges, H.annotations.edges[1]) == ((1, 2, 3), [(1, 3), (3,)], {"time": 20})
    saved("1\n3\n", "x-simplices.txt")
    with pytest.raises(InputError, match="cut off"):
        load(tmp_path)
    saved("1\n3\n1000000000\n", "x-simplices.txt")
    with pytest.raises(LimitError, match="1,000,000,000 nodes"):
        load(tmp_path)


def test_xgi_json(saved):
    document = {
        "hypergraph-data": {"name": "n"},
        "node-data": {"9": {"job": "x"}},
        "edge-data": {"e": {"weight": 2}},
        "edge-dict": {"e": ["1", 2]},
    }
    H = read(saved(json.dumps(document), "h.json"))
    assert (H.nodes, H.edges, H.weights.tolist()) == (("9", "1", "2"), [("1", "2")], [2])
    assert (H.annotations.nodes, H.annotations.metadata) == ({"9": {"job": "x"}}, {"name": "n"})


def hif(**parts):
    return json.dumps({"incidences": [{"edge": "e", "node": 1}]} | parts)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("h.hgr", "1 1000000000\n1 2\n", "claims 1,000,000,000 nodes"),
        ("h.hgr", "1000000000 5\n1 2\n", "promises 1,000,000,000.*cut off"),
        ("h.hgr", "1 2\n1 3\n", "line 2: there is no node 3"),
        ("h.hgr", "1 2\n0 1\n", "line 2: there is no node 0"),
        ("h.hgr", "1 2\n1 x\n", "line 2: 'x' is not an integer"),
        ("h.hgr", "1 2 7\n1 2\n", "line 1: an hMETIS header"),
        ("h.json", "[" * 100_000 + "]" * 100_000, "nested deeper"),
        ("h.json", hif()[:-4], "cut off"),
        ("h.json", '{"incidences": [], "x": ' + "1" * 9999 + "}", "digits"),
        ("h.json", hif(edges=[{"edge": "e", "weight": -1}]), r"h\.json: hyperedge 'e' has weight"),
        ("h.json", hif(edges=[{"edge": "e", "weight": np.nan}]), "edges.0..weight.*number"),
        ("h.json", hif(edges=[{"edge": "e", "weight": 10**400}]), "must be finite"),
        ("h.json", hif(nodes=[{"node": True}]), r"nodes\[0\].node, true"),
        ("h.csv", "edge,node,weight\ne,1,x\n", "line 2, column 'weight'"),
        ("h.csv", "edge,node,property\ne,1,x\ne,2,y\n", "line 3.*another property"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        load(saved(content, name))


def test_brackets_in_json_text_are_not_nesting(saved):
    metadata = {"a": "\\", "b": '"' + "[" * 999}
    assert read(saved(hif(metadata=metadata))).annotations.metadata == metadata


@pytest.mark.parametrize("record", [{"weight": 2}, {"attrs": {"weight": 2}}])
def test_hif_weights_are_read_from_either_place_and_written_to_both(saved, capsys, record):
    write(read(saved(hif(edges=[{"edge": "e"} | record]))), "-")
    written = json.loads(capsys.readouterr().out)
    assert written["edges"] == [{"edge": "e", "weight": 2, "attrs": {"weight": 2}}]
    assert written["nodes"] == [{"node": 1}]


def test_hif_writes_numpy_values_plainly_and_warns_of_the_rest(tmp_path):
    notes = Annotations(nodes={7: {"n": np.int8(1), "x": np.nan}})
    H = Hypergraph([["007", np.int64(7), "7", (1, 2)]], annotations=notes)
    with pytest.warns(LossWarning, match="ids other than.*NaN"):
        write(H, tmp_path / "h.json")
    again = read(tmp_path / "h.json")
    assert again.nodes == ("007", 7, "7", "(1, 2)")
    assert again.annotations.nodes == {7: {"n": 1, "x": None}}


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("h.txt", "weights, hyperedge properties, empty hyperedges, isolated nodes, metadata"),
        ("h.hgr", "properties, empty hyperedges, metadata, node ids.*not integers"),
        ("h.csv", "cannot hold metadata$"),
    ],
)
def test_a_format_says_what_it_cannot_hold(tmp_path, name, lost):
    H = Hypergraph([["a"], []], "z", [0.5, 1], ["p", "q"], Annotations(metadata={"k": 1}))
    with pytest.warns(LossWarning, match=lost):
        write(H, tmp_path / name)


def test_a_refused_write_leaves_the_old_file(saved):
    path = saved("old")
    with pytest.raises(InputError, match="cannot tell the ids 7 and '7' apart"):
        write(Hypergraph([[7, "7"]]), path)
    with pytest.raises(InputError, match="cannot tell a format"):
        write(Hypergraph([]), path.with_suffix(".docx"))
    assert path.read_text() == "old"


AWKWARD = ["007", "NA", "=1+1", "-x", "'=a", "a,b", "a b", 'q"', "#", "# c", "%", "{}", "é", "x\ny"]
WORDS = st.sampled_from(
    [*AWKWARD, "?", "1.5", "id", "edge", "node", "source", "target", "Total", "a;b", "a\tb", "a|b"]
)
INTEGERS = st.integers(-5, 5) | st.integers()
WEIGHTS = st.floats(0, 1e300)


@st.composite
def hypergraphs(draw, ids, smallest=0, weights=WEIGHTS, properties=WORDS):
    nodes = draw(st.lists(ids, min_size=1, max_size=7, unique=True))
    members = st.lists(st.sampled_from(nodes), min_size=smallest, max_size=5)
    edges = draw(st.lists(members, max_size=6))

    def each(values):
        return [draw(values) for _ in edges]

    return Hypergraph(
        edges, None if smallest else nodes, each(weights), each(st.none() | properties)
    )


def round_trip(H, factory, name):
    path = factory.getbasetemp() / name
    with warnings.catch_warnings(action="error"):
        write(H, path)
    again = load(path)
    assert read(path).edges == again.edges
    assert (again.edges, set(again.nodes)) == (H.edges, set(H.nodes))
    assert (again.weights.tolist(), again.properties) == (H.weights.tolist(), H.properties)
    return again


@given(hypergraphs(st.text() | INTEGERS, properties=st.text() | INTEGERS | st.tuples(WORDS)))
def test_hif_round_trip(tmp_path_factory, H):
    assert round_trip(H, tmp_path_factory, "h.hif.json.gz").nodes == H.nodes


@pytest.mark.parametrize("name", ["h.csv", "h.tsv"])
@given(hypergraphs(WORDS) | hypergraphs(INTEGERS, properties=INTEGERS))
def test_incidence_round_trip(tmp_path_factory, name, H):
    round_trip(H, tmp_path_factory, name)


@pytest.mark.parametrize("name", ["h.txt", "h.edges"])
@given(st.one_of(hypergraphs(ids, 1, st.just(1), st.none()) for ids in (WORDS, INTEGERS)))
def test_edge_list_round_trip(tmp_path_factory, name, H):
    round_trip(H, tmp_path_factory, name)


@given(hypergraphs(st.integers(1, 9), 1, st.integers(0, 10**12), st.none()))
def test_hmetis_round_trip(tmp_path_factory, H):
    round_trip(Hypergraph(H.edges, range(9, 0, -1), H.weights), tmp_path_factory, "h.hgr")
