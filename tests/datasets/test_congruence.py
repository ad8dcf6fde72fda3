import json
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow import neighbourhood, profiles, subhypergraph
from hedgerow.core import families as counting_of_families
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.datasets import (
    CongruenceHypergraph,
    congruence_example_1,
    congruence_example_2,
    congruence_hypergraph,
    example,
    sign_labels,
)
from hedgerow.errors import InputError, LimitError
from hedgerow.topology import nested_barcodes

NODES = range(9)


@st.composite
def families(draw):
    takes = draw(st.lists(st.integers(1, 3), min_size=1, max_size=3))
    block_of = draw(st.lists(st.integers(0, len(takes)), min_size=9, max_size=9))
    return [({a for a in NODES if block_of[a] == at}, take) for at, take in enumerate(takes)]


def sets_that_fit(rules):
    return [
        edge
        for size in range(1, 10)
        for edge in combinations(NODES, size)
        if any(
            size == sum(r for _, r in rule) and all(len(b & set(edge)) == r for b, r in rule)
            for rule in rules
        )
    ]


def assert_same(implicit, listed):
    for counting in ("contained", "incident"):
        assert profiles(implicit, counting).to_dict() == profiles(listed, counting).to_dict()
    assert implicit.size_counts() == Counter(listed.sizes.tolist())
    assert implicit.degrees.tolist() == listed.degrees.tolist()
    assert all(neighbourhood(implicit, a) == neighbourhood(listed, a) for a in listed.nodes)


@settings(max_examples=120)
@given(st.lists(families(), max_size=6), st.sets(st.sampled_from(NODES)), st.permutations(NODES))
def test_closed_form_equals_enumeration(rules, marked, order):
    implicit = CongruenceHypergraph(NODES, rules, marked)
    edges = sets_that_fit(rules)
    listed = Hypergraph(edges, NODES, properties=lambda edge: int(marked.issuperset(edge)))
    assert_same(implicit, listed)
    assert_same(implicit.restrict(order[:6]), subhypergraph(listed, order[:6]))
    made = implicit.to_hypergraph()
    assert dict(zip(made.edges, made.properties, strict=True)) == dict(
        zip(edges, listed.properties, strict=True)
    )


def test_a_set_that_fits_two_families_is_one_hyperedge():
    rules = [[({0, 1, 2, 3}, 2)], [({2, 3, 4}, 2)], [({0, 2}, 1), ({3, 5}, 1)]]
    implicit = CongruenceHypergraph(NODES, rules)
    assert implicit.edge_count == 10
    assert_same(implicit, Hypergraph(sets_that_fit(rules), NODES))


def test_the_papers_values():
    P = profiles(congruence_example_1(1000))
    assert sum(P.counts(1).values()) == 236_852_057_105
    assert P.representatives == [1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 22, 27, 36, 57, 127, 162]
    pattern = [j for j in range(2, 1001) if j % 3 and j % 5 != 2 and j % 2 and j % 7 == 1]
    assert P.z_set(1) == pattern
    assert (len(pattern), pattern[:3], pattern[-1]) == (38, [29, 43, 71], 995)


def test_a_million_nodes_stay_exact():
    P = profiles(congruence_example_1(10**6))
    distance = 7065948043201010715354129448513554992752
    assert P.distance(1, 162) == P.class_distances()[0, 15] == distance
    assert P.class_frame()["total"][15] == 7112135666105554185959414197714342527292
    assert P.to_dict(distances=True)["distances"][0][15] == str(distance)


@pytest.mark.parametrize("n", [3800, 4200, 4815, 5200])
def test_distances_on_both_sides_of_int64(n):
    P = profiles(congruence_example_1(n))
    expected = [[P.distance(a, b) for b in P.representatives] for a in P.representatives]
    assert P.class_distances().tolist() == expected


def test_example_2_follows_its_definition():
    nodes = np.random.default_rng(1).choice(np.arange(1, 60), 26, replace=False)
    moduli, edges = (2, 3, 2), []
    for size, modulus in enumerate(moduli, 2):
        cuts = np.quantile(nodes, np.arange(1, size) / size)
        fitting = sorted(nodes[nodes % modulus == 1].tolist())
        edges += [
            edge
            for edge in combinations(fitting, size)
            if np.searchsorted(cuts, edge).tolist() == list(range(size))
        ]
    listed = Hypergraph(
        edges, sorted(nodes), properties=lambda e: -1 if all(a % 5 in (0, 3, 4) for a in e) else 1
    )
    assert set(listed.sizes) == {2, 3, 4}
    assert_same(congruence_example_2(nodes, moduli, beta=5), listed)


def test_the_general_construction():
    H = congruence_hypergraph([(range(7), {3: (3, [0, 3])}), ([9, 10, 11, 13], {2: (2, [1])})])
    assert list(H.to_hypergraph().edges) == [(0, 3, 6), (9, 11), (9, 13), (11, 13)]


def test_named_examples():
    assert example("breast-cancer")["diagnosis"].value_counts()["malignant"] == 212
    assert example("breast-cancer").shape == (569, 31)
    assert example("congruence-1", 30).nodes == tuple(range(1, 31))
    assert len(example("congruence-2").nodes) == 5000
    assert sign_labels(example("congruence-1", 3)) == {1: 1, 2: -1, 3: 1}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: congruence_example_1(100).to_hypergraph(10), LimitError, r"has [\d,]+ hyperedges"),
        (lambda: congruence_example_1(10**12), LimitError, "at most"),
        (lambda: congruence_example_2(10**12), LimitError, "at most"),
        (lambda: congruence_example_1(0), InputError, "at least 1"),
        (lambda: congruence_example_1(9).restrict([10]), InputError, "no node 10"),
        (lambda: congruence_example_2([1, 1]), InputError, "twice"),
        (lambda: congruence_example_2([1.5]), InputError, "integers"),
        (lambda: congruence_example_2([1], beta=4), InputError, "odd"),
        (lambda: CongruenceHypergraph(NODES, [[({1}, 1), ({1}, 1)]]), InputError, "disjoint"),
        (lambda: CongruenceHypergraph(NODES, [[({1}, 0)]]), InputError, "pairs"),
        (lambda: CongruenceHypergraph(NODES, [[(lambda a: a % 2, 1)]]), InputError, "boolean"),
        (lambda: example("iris"), InputError, "congruence-1"),
        (lambda: example("breast-cancer", 5), InputError, "fixed size"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_too_many_overlaps_are_refused(monkeypatch):
    monkeypatch.setattr(counting_of_families, "MAX_STATES", 10)
    rules = [[(lambda a, m=m: a % m > 0, 5)] for m in (2, 3, 5)]
    with pytest.raises(LimitError, match="overlap"):
        profiles(CongruenceHypergraph(range(100), rules))


def recomputed(H, counting, expected):
    """Our values, in the shape of one entry of the reference file."""
    P = profiles(H, counting)
    pairs = {key: map(int, key.split(",")) for key in expected["distances"]}
    found = {
        "n_classes": P.n_classes,
        "representatives": P.representatives,
        "class_sizes": P.class_sizes.tolist(),
        "profiles": {
            node: [
                {"size": s, "property": p, "count": n} for (s, p), n in P.counts(int(node)).items()
            ]
            for node in expected["profiles"]
        },
        "totals": {node: sum(P.counts(int(node)).values()) for node in expected["totals"]},
        "distances": {key: P.distance(*pair) for key, pair in pairs.items()},
        "Z_1": P.z_set(1),
        "class_distance_matrix": P.class_distances().tolist(),
        "barcodes": {name: {"n": e["n"]} for name, e in expected.get("barcodes", {}).items()},
    }
    sizes = [entry["n"] for entry in found["barcodes"].values()]
    for mode in ("subspace", "subhypergraph") if sizes else ():
        nested = nested_barcodes(H, sizes, mode, counting)
        for entry, bars in zip(found["barcodes"].values(), nested.barcodes, strict=True):
            entry[mode] = {
                "n_classes": bars.n_classes,
                "h0_finite_deaths": [death for _, death in bars.intervals(0)[:-1]],
                "h1_bars": [list(bar) for bar in bars.intervals(1)],
            }
    return {key: found[key] for key in expected}


def test_every_reference_value(data):
    path = data.parent / "reference" / "congruence.json"
    if not path.exists():
        pytest.skip("the independently computed values are absent")

    def with_integers(entry):
        return {k: int(v) if isinstance(v, str) and v.isdigit() else v for k, v in entry.items()}

    reference = json.loads(path.read_text(), object_hook=with_integers)
    del reference["notes"]
    assert len(reference) >= 4
    for name, entry in reference.items():
        if "vertices" in entry:
            H = congruence_example_2(entry.pop("vertices"))
        else:
            H = congruence_example_1(int(name.removeprefix("example1_n")))
        for counting, expected in entry.items():
            assert recomputed(H, counting, expected) == expected, (name, counting)
