import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hedgerow as hr
from hedgerow import io
from hedgerow.core.hypergraph import Annotations, Hypergraph, Incidences
from hedgerow.errors import InputError
from hedgerow.io.convert import as_hypergraph

pytestmark = pytest.mark.filterwarnings("error::hedgerow.io.LossWarning")

NOTES = {
    "edge_ids": ("e", 7, "f"),
    "nodes": {7: {"colour": "red", "tags": [1, 2]}},
    "edges": {1: {"year": 1999}},
    "node_weights": {"007": 2.5, 7: 1, "7": 1},
    "metadata": {"name": "example"},
}
EDGES = [["007", 7], [7, "7"], ["007", 7]]
PLAIN = Hypergraph(EDGES, None, [2, 0.5, 1], ["p", None, 3], Annotations(**NOTES))
DIRECTED = Hypergraph(
    [["a", "b"]],
    annotations=Annotations(
        network_type="directed",
        incidences=Incidences([0] * 3, [0, 1, 0], ["tail", "head", "head"], [None] * 3, [None] * 3),
    ),
)
DETAILED = Hypergraph(
    [["a", "b"]],
    annotations=Annotations(
        incidences=Incidences([0, 0], [0, 1], [None] * 2, [-2, 3], [{"role": "x"}, None])
    ),
)
LONERS = Hypergraph([[1], []], [2, 1])


def content(H, path):
    """All that a hypergraph holds, in no order."""
    io.write(H, path / "content.json")
    document = json.loads((path / "content.json").read_text(), parse_int=float)
    for part in ("nodes", "edges", "incidences"):
        document[part] = sorted(json.dumps(record, sort_keys=True) for record in document[part])
    return document


@pytest.mark.parametrize(
    ("library", "H"),
    [
        *(("xgi", H) for H in (PLAIN, DIRECTED, LONERS, Hypergraph([]))),
        *(("hypernetx", H) for H in (PLAIN, DETAILED, Hypergraph([]))),
        *(("networkx", H) for H in (PLAIN, DIRECTED, DETAILED, LONERS, Hypergraph([]))),
        *(("pandas", H) for H in (DIRECTED, LONERS, Hypergraph(EDGES, None, [2, 0.5, 1]))),
    ],
)
def test_round_trips_keep_everything(library, H, tmp_path):
    pytest.importorskip(library)
    again = getattr(io, f"from_{library}")(getattr(io, f"to_{library}")(H))
    assert content(again, tmp_path) == content(H, tmp_path)


@pytest.mark.parametrize(
    ("library", "H", "lost"),
    [
        ("xgi", DETAILED, "incidence weights, incidence attributes"),
        ("hypernetx", LONERS, "empty hyperedges, isolated nodes"),
        ("hypernetx", DIRECTED, "a node twice"),
        ("pandas", PLAIN, "node attributes"),
    ],
)
def test_losses_are_named(library, H, lost):
    pytest.importorskip(library)
    with pytest.warns(io.LossWarning, match=lost):
        getattr(io, f"to_{library}")(H)


def test_xgi_sees_what_we_give_it(tmp_path):
    xgi = pytest.importorskip("xgi")
    io.write(PLAIN, tmp_path / "h.json")
    for graph in (io.to_xgi(PLAIN), xgi.read_hif(tmp_path / "h.json")):
        assert graph.edges.members("e") == {"007", 7}
        assert graph.edges.attrs("weight").asdict() == {"e": 2, 7: 0.5, "f": 1}
    assert io.to_xgi(DIRECTED).edges.dimembers(0) == ({"a"}, {"a", "b"})
    complex_ = as_hypergraph(xgi.SimplicialComplex([[1, 2, 3]]))
    assert (complex_.annotations.network_type, len(complex_.edges)) == ("asc", 4)


def test_hypernetx_sees_what_we_give_it():
    hypernetx = pytest.importorskip("hypernetx")
    graph = io.to_hypernetx(PLAIN)
    assert (graph.edges["e"].weight, graph.nodes[7].colour) == (2, "red")
    H = as_hypergraph(hypernetx.Hypergraph({"x": [1, 2], "y": [2]}))
    assert dict(zip(H.annotations.edge_ids, H.edges, strict=True)) == {"x": (1, 2), "y": (2,)}


def test_other_values_are_no_hypergraphs():
    assert as_hypergraph(PLAIN) is PLAIN
    assert [as_hypergraph(x) for x in (EDGES, np.eye(2), pd.DataFrame())] == [None] * 3


def test_a_networkx_graph_is_refused_with_a_remedy_that_works():
    graph = pytest.importorskip("networkx").path_graph(3)
    for task in (hr.cluster, hr.roles, hr.HypergraphClustering().fit):
        with pytest.raises(InputError, match=r"NetworkX graph .* Hypergraph\(list\(graph.edges"):
            task(graph)
    assert Hypergraph(list(graph.edges())).edges == [(0, 1), (1, 2)]


def test_networkx_needs_the_two_sides():
    networkx = pytest.importorskip("networkx")
    path = networkx.path_graph(3)
    assert io.from_networkx(path, edges=[1]).edges == [(0, 2)]
    with pytest.raises(InputError, match="'bipartite'"):
        io.from_networkx(path)
    with pytest.raises(InputError, match="not bipartite"):
        io.from_networkx(path, edges=[0, 1])


def test_incidence_matrix():
    matrix = io.to_incidence_matrix(LONERS)
    assert matrix.toarray().tolist() == [[0, 0], [1, 0]]
    assert io.from_incidence_matrix(matrix, LONERS.nodes).edges == LONERS.edges
    stored_zero = sparse.csc_array(([0.0, 3.0], [0, 1], [0, 2]))
    H = io.from_incidence_matrix(stored_zero)
    assert (H.edges, H.annotations.incidences.weights, stored_zero.nnz) == ([(1,)], [3], 2)
    with pytest.raises(InputError, match="2 distinct ids"):
        io.from_incidence_matrix(matrix, "aa")


def test_pandas_columns_by_name():
    frame = pd.DataFrame({"who": ["a", "b"], "paper": 1, "cites": 4, "field": "maths"})
    H = io.from_pandas(frame, edge="paper", node="WHO", weight="cites", property="field")
    assert (H.edges, H.weights.tolist(), H.properties) == ([("a", "b")], [4], ("maths",))
