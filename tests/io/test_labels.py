import pandas as pd
import pytest

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.errors import InputError
from hedgerow.io import as_table, node_labels
from hedgerow.io.labels import find_node

H = Hypergraph(
    [[1, 2, "007", "=x"]], annotations=Annotations(nodes={1: {"Job": "a"}, 2: {"Job": None}})
)


def test_attribute():
    assert node_labels(H, "job") == {1: "a"}
    with pytest.raises(InputError, match=r"no file 'jobs'.*did you mean 'Job'"):
        node_labels(H, "jobs")


def test_column():
    table = as_table(pd.DataFrame({"id": [5, 6], "x": [1, 2], "y": ["a", ""]}), labels="y")
    assert node_labels(table, "y") == {5: "a"}


@pytest.mark.parametrize(
    "content",
    [
        "node,label\n1,NA\n2,\n007,b\n'=x,b\n",
        "1,NA\n007,b\n=x,b\n",
        "node,label\n1.0,NA\n007,b\n=x,b\n",
        "Known labels\n\nPerson;Party\n1;NA\n2;?\n007; b\n=x;b\n1;NA\n",
        "confidence,label,node\n1,NA,1\n1,b,007\n1,b,=x\n",
        "1 NA\n007 b\n=x b\n",
    ],
)
def test_file(tmp_path, content):
    (tmp_path / "l.csv").write_text(content)
    assert node_labels(H, tmp_path / "l.csv") == {1: "NA", "007": "b", "=x": "b"}


def test_numbers_stay_integers(tmp_path):
    (tmp_path / "l.csv").write_text("node,label\n1,0\n2,\n007,1.0\n")
    assert repr(node_labels(H, tmp_path / "l.csv")) == "{1: 0, '007': 1}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("node,label\n1,a\n7,b\n", "line 3: the input has no node '7'"),
        ("9,a\n1,b\n", "line 1: the input has no node '9'"),
        ("1,a\n1,b\n", "line 2: node 1 already has the label 'a'"),
        ("1,a\n2,b,c\n", "line 2: there are 3 cells"),
        ("a\nb\n", "two columns"),
    ],
)
def test_refusals(tmp_path, content, message):
    (tmp_path / "l.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        node_labels(H, tmp_path / "l.csv")


def test_find_node():
    assert [find_node(H.nodes, word) for word in ("1", "007")] == [1, "007"]
    with pytest.raises(InputError, match="did you mean 'Valjean'"):
        find_node(["Valjean"], "valjan")
    with pytest.raises(InputError, match="could be the node 7 or '7'"):
        find_node([7, "7"], "7")
