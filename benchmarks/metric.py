"""Profiles and barcodes beside plain versions. Run with the names of parts, or with none."""

from collections import Counter, defaultdict

import numpy as np
from common import data_folder, isolated, run, show, timed
from scipy import sparse

from hedgerow import profiles, roles, similar
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.datasets import congruence_example_1
from hedgerow.io import read
from hedgerow.topology import barcode


def load(name):
    return read(data_folder() / "hypergraphs" / name)


def by_sparse_products(H):
    """The definition in SciPy: a hyperedge is inside if all its members are neighbours."""
    B, sizes = H.incidence().astype(np.int32), H.sizes
    by_node, width, blocks = B.T.tocsr(), sizes.max() + 1, []
    for start in range(0, len(H.nodes), 2000):
        hits = (by_node[start : start + 2000] @ B).sign() @ by_node
        inside = np.flatnonzero(hits.data == sizes[hits.indices])
        rows = np.searchsorted(hits.indptr, inside, "right") - 1
        cells = np.ones(len(inside), int), (rows, hits.data[inside])
        blocks.append(sparse.csr_array(cells, (hits.shape[0], width)))
    return sparse.vstack(blocks).sum(axis=1).tolist()


def by_sets(H):
    """Python sets with the kernel's main idea: test a hyperedge only from its rarest member."""
    around, waiting = defaultdict(list), defaultdict(list)
    edges = [frozenset(edge) for edge in H.edges if edge]
    for edge in edges:
        for node in edge:
            around[node].append(edge)
    for edge in edges:
        waiting[min(edge, key=lambda node: len(around[node]))].append(edge)
    totals = []
    for node in H.nodes:
        near = set().union(*around[node])
        counts = Counter([len(e) for other in near for e in waiting[other] if e <= near])
        totals.append(counts.total())
    return totals


def counting():
    H = load("walmart-trips")
    ours, P = timed(profiles, H, repeats=4)

    def rows():
        yield "hedgerow", ours, 1.0
        for name, peer in ("Python sets", by_sets), ("SciPy products", by_sparse_products):
            seconds, totals = timed(peer, H)
            assert totals == P.rows.totals()[P.class_of].tolist()
            yield name, seconds, seconds / ours

    show("Contained profiles of walmart-trips", ["Method", "Seconds", "Times ours"], rows())


def local_hypergraph(incidences):
    """Hyperedges of 2 to 8 nodes from windows of 50 around a ring; ids and order are random."""
    random, nodes = np.random.default_rng(0), incidences // 10
    sizes = random.integers(2, 9, incidences // 5)
    places = random.integers(nodes, size=(len(sizes), 1))
    places = places + random.integers(1, 7, (len(sizes), 8)).cumsum(axis=1)
    members = random.permutation(nodes)[places[np.arange(8) < sizes[:, None]] % nodes]
    return Hypergraph.from_arrays(range(nodes), np.append(0, sizes.cumsum()), members)


def scaling():
    def row(name, function, small, large):
        one, ten = timed(function, small, repeats=5)[0], timed(function, large, repeats=3)[0]
        return name, one, ten, ten / one

    def rows():
        yield row("1 and 10 million incidences", profiles, *map(local_hypergraph, (10**6, 10**7)))
        name = "Example 1, 100,000 and 1,000,000 nodes"
        yield row(name, lambda n: profiles(congruence_example_1(n)), 10**5, 10**6)

    show("Profiles at ten times the size", ["Input", "Small, s", "Large, s", "Ratio"], rows())


def persistence():
    from ripser import ripser

    ours, _ = timed(lambda: barcode(congruence_example_1(500)), repeats=5)
    matrix = profiles(congruence_example_1(500)).distance_matrix().astype(float)
    peer, _ = timed(ripser, matrix, distance_matrix=True)
    rows = [("hedgerow, from the rules", ours, 1.0), ("ripser, 500 x 500", peer, peer / ours)]
    show("The barcode of X_2", ["Method", "Seconds", "Times ours"], rows)


def _job(job, name):
    if name == "a hyperedge of 20,000":
        H = Hypergraph([*local_hypergraph(300_000).edges, range(20_000)])
    else:
        H = load(name)
    jobs = {"profiles": profiles, "roles": roles, "barcode": barcode}
    jobs["similar"] = lambda H: similar(H, H.nodes[0])
    return timed(jobs[job], H)[0]


def memory():
    jobs = [("profiles", name) for name in ("mathoverflow-answers", "a hyperedge of 20,000")]
    jobs += [(job, "walmart-trips") for job in ("profiles", "roles", "similar", "barcode")]
    rows = ((*job, *isolated(_job, *job)) for job in jobs)
    show("Each job in a new process", ["Job", "Input", "Seconds", "Peak GB"], rows)


if __name__ == "__main__":
    run(counting, scaling, persistence, memory)
