"""Results as node attributes, and the graph for Gephi."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.core.hypergraph import Annotations


def test_results_reach_hif_and_xgi_and_overwrite_nothing(tmp_path):
    own = {"a": {"role": "nurse", "job": "x"}}
    H = hr.Hypergraph([["a", 2], [2, "c"]], weights=[2, 3], annotations=Annotations(nodes=own))
    results = pd.DataFrame({"role": [0, 1], "score": [np.nan, 0.5], "job": ["x", "y"]}, ["a", 2])
    with pytest.warns(UserWarning, match="hedgerow_role"):
        marked = hr.with_node_attributes(H, results)
    expected = {
        "a": {"role": "nurse", "job": "x", "hedgerow_role": 0},
        2: {"hedgerow_role": 1, "score": 0.5, "job": "y"},
    }
    hr.write(marked, tmp_path / "out.json")
    back = hr.read(tmp_path / "out.json")
    assert (back.annotations.nodes, back.weights.tolist()) == (expected, [2, 3])
    assert hr.to_xgi(marked).nodes[2] == expected[2]
    assert H.annotations.nodes == {"a": {"role": "nurse", "job": "x"}}


@pytest.mark.parametrize(("index", "words"), [([0, 1], "no such node"), (["a", "a"], "twice")])
def test_results_must_be_by_node(index, words):
    with pytest.raises(hr.InputError, match=words):
        hr.with_node_attributes(hr.Hypergraph([["a", "b"]]), pd.DataFrame({"x": [1, 2]}, index))


def test_networkx_reads_the_gexf_of_awkward_ids_and_attributes(tmp_path):
    markup = "<a b='c'>&\"\n東"
    attributes = {
        1: {"name": markup, "mixed": 1, "list": [1, "x"], "count": 3, "size": 1, "label": "L"},
        "1": {"mixed": "two", "count": None, "size": np.float64(2.5), "odd": True, "big": 2**70},
        "edge 0": {"size": float("nan"), "bipartite": "no", markup: "bell\a"},
    }
    edges = [[1, "1", "edge 0"], [markup, (1, 2), "\0"], []]
    H = hr.Hypergraph(
        edges, ["alone"], [2.5, 1, 1], ["a", "c", None], Annotations(nodes=attributes)
    )
    with pytest.warns(hr.LossWarning, match="control characters.*same as text.*NaN"):
        hr.write(H, tmp_path / "out.gexf")
    graph = nx.read_gexf(tmp_path / "out.gexf")
    assert (len(graph), graph.number_of_edges()) == (10, 6)
    first = {"label": markup, "name": markup, "label.1": "L", "list": '[1, "x"]', "mixed": "1"}
    assert graph.nodes["1"] == first | {"bipartite": 0, "count": 3, "size": 1.0}
    second = {"label": "1", "mixed": "two", "size": 2.5, "odd": True, "big": str(2**70)}
    assert graph.nodes["1.1"] == second | {"bipartite": 0}
    assert graph.nodes["edge 0"][markup] == "bell\ufffd"
    assert graph.nodes["edge 0.1"] == {"label": "0", "bipartite": 1, "weight": 2.5, "property": "a"}
    assert dict.fromkeys(["1", "1.1", "edge 0"], 2.5) == {
        node: link["weight"] for node, link in graph["edge 0.1"].items()
    }


def test_arcs_run_from_tails_to_heads(tmp_path):
    (tmp_path / "in.csv").write_text("edge,node,direction\nr,a,tail\nr,b,head\n")
    hr.write(hr.read(tmp_path / "in.csv"), tmp_path / "out.gexf")
    graph = nx.read_gexf(tmp_path / "out.gexf")
    assert graph.is_directed() and set(graph.edges) == {("a", "edge r"), ("edge r", "b")}
