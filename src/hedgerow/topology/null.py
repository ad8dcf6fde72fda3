"""Shuffled copies of a hypergraph, with the same degrees and the same sizes and properties."""

from collections.abc import Iterator

import numpy as np

from hedgerow.core.distinct import row_hashes
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import id_order

REPAIRS = 30


def shuffles(graph: Hypergraph, count: int, seed: int) -> Iterator[Hypergraph]:
    """The same ones whatever the order of the nodes and hyperedges."""
    incidence = graph.incidence()[:, id_order(graph.nodes)].sorted_indices()
    kinds = list(dict.fromkeys(graph.properties))
    rank = {kinds[at]: place for place, at in enumerate(id_order(kinds))}
    hashes = row_hashes(incidence.indptr, incidence.indices)
    order = np.lexsort((hashes, np.array([rank[value] for value in graph.properties])))
    incidence, properties = incidence[order], [graph.properties[at] for at in order]
    edge_of, width = np.repeat(np.arange(len(order)), np.diff(incidence.indptr)), len(graph.nodes)
    random = np.random.default_rng(seed)
    for _ in range(count):
        members = random.permutation(incidence.indices)
        for _ in range(REPAIRS):  # A node that is dealt twice to a hyperedge trades places.
            firsts = np.sort(np.unique(edge_of * width + members, return_index=True)[1])
            twice = np.delete(np.arange(len(members)), firsts)
            others = random.choice(firsts, min(len(twice), len(firsts)), replace=False)
            if not len(twice := twice[: len(others)]):
                break
            members[twice], members[others] = members[others], members[twice]
        firsts = np.sort(np.unique(edge_of * width + members, return_index=True)[1])
        offsets = np.append(0, np.bincount(edge_of[firsts], minlength=len(order)).cumsum())
        yield Hypergraph.from_arrays(range(width), offsets, members[firsts], None, properties)
