"""`subset` and `Hypergraph.select`."""

import random
from collections import Counter

import pandas as pd
import pytest

import hedgerow as hr
from hedgerow.core.selection import subset

REACTIONS = pd.DataFrame(
    {
        "edge": ["on", "on", "back", "back", "again", "again", "far", "far"],
        "node": ["a", "b", "a", "b", "b", "a", "c", "d"],
        "direction": ["tail", "head", "head", "tail", "head", "tail", "tail", "head"],
        "weight": [2, 2, 1, 1, 1, 1, 3, 3],
        "seen": ["2024-01-05"] * 4 + ["2024-03-05"] * 4,
        "name": list("ABABBACD"),
    }
)


def plainly(edges, least, most, degree):
    edges = {frozenset(edge) for edge in edges if len(edge) <= most}
    while True:
        counts = Counter(node for edge in edges for node in edge)
        cut = {frozenset(x for x in edge if counts[x] >= degree) for edge in edges}
        if (cut := {edge for edge in cut if len(edge) >= least}) == edges:
            break
        edges = cut
    pieces = []
    for edge in edges:
        pieces = [x for x in pieces if not x & edge] + [
            edge.union(*(x for x in pieces if x & edge))
        ]
    largest = min(pieces, key=lambda piece: (-len(piece), min(piece)))
    return {edge for edge in edges if edge <= largest}


@pytest.mark.parametrize("seed", range(12))
def test_all_conditions_hold_at_once_in_any_order(seed):
    draw = random.Random(seed)
    edges = {at: draw.sample(range(at % 2, 30, 2), draw.randint(1, 5)) for at in range(40)}
    asked = {"sizes": (2, 4), "min_degree": 2, "distinct": True, "largest": True}
    part = hr.Hypergraph(edges).select(**asked)
    expected = plainly(edges.values(), 2, 4, 2)
    assert len(part.edges) == len(expected) and set(map(frozenset, part.edges)) == expected
    assert set(part.nodes) == set().union(*expected)
    turned = hr.Hypergraph(dict(reversed(edges.items()))).select(**asked)
    assert set(turned.annotations.edge_ids) == set(part.annotations.edge_ids)


def test_a_reaction_and_its_reverse_are_no_repeat():
    H = hr.from_pandas(REACTIONS)
    part = H.select(distinct=True, largest=True)
    assert part.annotations.edge_ids == ("on", "back") and part.weights.tolist() == [2, 1]
    assert part.annotations.incidences.directions == ["tail", "head", "head", "tail"]
    assert part.node_names() == {"a": "A", "b": "B"}
    assert "1 repeated hyperedge kept." in H.annotations.notes
    assert "left out 2 of 4 nodes and 2 of 4 hyperedges" in part.annotations.notes[-1]
    assert "1 repeated hyperedge kept." not in part.annotations.notes


def test_conditions_on_attributes_and_weights(tmp_path):
    hr.write(hr.from_pandas(REACTIONS), tmp_path / "h.json")
    where = ["seen>=1 Feb 2024", "weight>1"]
    for part in (
        hr.read(tmp_path / "h.json", where=where),
        hr.from_pandas(REACTIONS).select(where=where),
    ):
        assert (part.edges, part.nodes) == ([("c", "d")], ("c", "d"))


def test_a_subset_in_another_order():
    part = subset(hr.from_pandas(REACTIONS).with_properties("seen"), [3, 0], [3, 0, 2])
    assert (part.nodes, part.edges) == (("d", "a", "c"), [("c", "d"), ("a",)])
    assert part.properties == ("2024-03-05", "2024-01-05")
    assert part.annotations.edges[0] == {"seen": "2024-03-05"}
    each = part.annotations.incidences
    assert (each.edges, each.nodes) == ([1, 0, 0], [1, 2, 0])


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"sizes": (3, None)}, "nothing is left"),
        ({"sizes": (3, 2)}, "greatest size"),
        ({"sizes": 3}, "such as 2,25"),
        ({"min_degree": -1}, "least degree"),
        ({"where": "year>1"}, "no column 'year'"),
        ({"where": "weight>9"}, "no hyperedge"),
    ],
)
def test_refusals(asked, words):
    with pytest.raises(hr.InputError, match=words):
        hr.from_pandas(REACTIONS).select(**asked)
