import numpy as np
import pytest

import hedgerow as hr
from hedgerow import profiles, roles, similar
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.datasets import congruence_example_1
from hedgerow.errors import InputError
from hedgerow.io import read

TRANSFORMS = ["balanced", "share", "log", "raw"]


def office():
    """Hubs in many pairs, their leaves, members of large teams, and one isolated node."""
    pairs = [(f"hub{hub}", f"leaf{hub}.{at}") for hub in range(12) for at in range(20 + hub)]
    teams = [[f"member{team}.{at}" for at in range(9 + team)] for team in range(8)]
    return Hypergraph(pairs + teams, nodes=["alone"])


def tangle():
    random = np.random.default_rng(0)
    edges = [random.choice(200, random.integers(1, 9)) for _ in range(200)]
    return Hypergraph(edges, properties=random.integers(3, size=200))


def test_planted_roles_are_found_and_described():
    found = roles(office(), 4)
    frame = found.to_frame()
    assert list(frame) == ["class", "role"]
    kinds = frame.groupby(frame.index.str.rstrip("0123456789."))["role"].agg(set).to_dict()
    assert (kinds["hub"], kinds["alone"]) == ({0}, {3})
    assert sorted([*kinds["leaf"], *kinds["member"]]) == [1, 2]
    assert found.typical.loc[0].to_dict() == pytest.approx({"size 2": 25.5, "size 9-16": 0})
    assert found.descriptions[0].startswith(
        "Very busy: typically in 25 hyperedges (mostly from 21 to 30"
    )
    assert "lean to size 9-16 (100%" in found.descriptions[min(kinds["member"])]
    assert found.descriptions[3] == "Isolated: in no hyperedge."
    assert found.summary().loc[0].tolist()[:2] == [12, 12]
    assert found.examples[0].startswith("hub")


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_neither_order_nor_ids_matter(transform):
    H = tangle()
    renamed = Hypergraph([[-a for a in e] for e in H.edges[::-1]], properties=H.properties[::-1])
    one = dict(zip(H.nodes, roles(H, transform=transform).role_of, strict=True))
    other = zip(renamed.nodes, roles(renamed, transform=transform).role_of, strict=True)
    assert len(set(one.values())) > 1
    assert {-node: role for node, role in other} == one


def test_cuts_are_nested_and_explain_what_they_say():
    P = profiles(tangle())
    coarse, fine = roles(P, 3, "raw", "exact"), roles(P, 7, "raw", "exact")
    assert len(set(zip(coarse.role_of, fine.role_of, strict=True))) == fine.n_roles == 7
    X = P.to_matrix().toarray()
    left = ((X - fine.typical.to_numpy()[fine.role_of]) ** 2).sum()
    assert fine.explained == pytest.approx(1 - left / ((X - X.mean(axis=0)) ** 2).sum())


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_no_more_roles_than_profiles(transform):
    assert roles(Hypergraph([[1, 2], [3, 4]]), 5, transform).n_roles == 1
    assert roles(Hypergraph([], nodes=[1, 2]), 5, transform).n_roles == 1
    assert similar(Hypergraph([], nodes=[1]), 1, transform=transform).empty


def test_counts_past_int64():
    P = profiles(congruence_example_1(6000))
    assert roles(P, 3).n_roles == 3
    found = similar(P, 162, 6000, "raw")
    assert found["distance"].tolist() == sorted(P.distance(162, b) for b in P.nodes if b != 162)


@pytest.mark.parametrize("transform", ["share", "log"])
def test_similar_equals_the_plain_search(transform):
    P = profiles(tangle(), "incident")
    X = P.to_matrix().toarray()
    X = np.log1p(X) if transform == "log" else X / X.sum(axis=1, keepdims=True)
    gaps = abs(X - X[0]).sum(axis=1)
    found = similar(P, P.nodes[0], 15, transform, "exact")
    assert found["distance"].tolist() == pytest.approx(np.sort(gaps[1:])[:15])
    assert found["distance"].tolist() == pytest.approx(gaps[[*map(P.position, found["node"])]])


def test_similar_breaks_ties_by_total_and_says_why():
    found = similar(office(), "hub0", 2, by="role")
    assert found["node"].tolist() == ["hub1", "hub2"]
    assert found["why"][0] == "size 2: 21 (100%) and 20 (100%)"


def test_soy_sauce_is_near_its_own_kinds(data):
    H = read(data / "hypergraphs" / "cooking")
    names = {node: H.annotations.nodes.get(node, {}).get("name", node) for node in H.nodes}
    found = similar(H, next(node for node in H.nodes if names[node] == "soy sauce"), by="role")
    assert sum("soy sauce" in names[node] for node in found["node"]) >= 2
    assert "chinese" in found["why"][0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda H: roles(H, 0), "at least 1"),
        (lambda H: roles(H, 10**6), "at most"),
        (lambda H: roles(H, transform="cube"), "transform"),
        (lambda H: roles(H, size_bins=[4, 2]), "size_bins"),
        (lambda H: roles(Hypergraph([])), "no nodes"),
        (lambda H: similar(H, "nobody"), "no node 'nobody'"),
        (lambda H: similar(H, "hub0", 0), "at least 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call(office())


def test_frames_with_a_row_a_node_are_indexed_by_node():
    H = hr.Hypergraph([[3, 2, 1], [2, 1], [1, 0], [0, 5, 4], [5, 4]])
    found = hr.roles(H, 3)
    joined = hr.cluster(H, 2).to_frame().join(found.to_frame())
    assert joined["role"].to_dict() == dict(zip(H.nodes, found.role_of, strict=True))
    for frame in (found.to_frame(), found.profiles.to_frame(), hr.analyze(H).to_frame()):
        assert (frame.index.name, tuple(frame.index)) == ("node", H.nodes)


def test_a_small_busy_core_is_a_role_by_counts():
    random = np.random.default_rng(0)
    chances = np.where(np.arange(300) < 12, 14.0, 1.0)
    edges = [random.choice(300, 3, replace=False, p=chances / chances.sum()) for _ in range(1500)]
    found = hr.roles(hr.Hypergraph(edges, range(300)), 2)
    assert np.flatnonzero(found.role_of == 0).tolist() == list(range(12))
