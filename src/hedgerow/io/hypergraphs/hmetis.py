"""hMETIS: a line `hyperedges nodes [code]`, a line for each hyperedge, then node weights.

Code 1 puts a weight before each hyperedge, 10 adds a line for each node's weight, and 11 both.
"""

from typing import IO

import numpy as np

from hedgerow.core.hypergraph import Annotations, Hypergraph
from hedgerow.core.ids import whole
from hedgerow.errors import InputError
from hedgerow.io.files import Source
from hedgerow.io.hypergraphs.assembly import assemble, edge_of_each, numbered_nodes
from hedgerow.io.hypergraphs.number_lines import Line, parse_members, parse_numbers, split_lines
from hedgerow.io.hypergraphs.writing import warn_of_loss


def read_hmetis(source: Source) -> Hypergraph:
    """The nodes are the integers 1..n."""
    name, lines = source.name, split_lines(source)
    if not lines:
        raise InputError(f"{name} is empty")
    edge_count, node_count, code = _header(lines[0], name)
    expected = edge_count + (node_count if code >= 10 else 0)
    if len(lines) - 1 != expected:
        cause = "is it cut off?" if len(lines) <= expected else f"see line {lines[expected + 1][0]}"
        raise InputError(
            f"{name}: the header promises {expected:,} lines of hyperedges"
            f"{' and node weights' if code >= 10 else ''}, but {len(lines) - 1:,} follow; {cause}"
        )
    edges, tail = lines[1 : edge_count + 1], lines[edge_count + 1 :]
    weights = None
    if code % 10:
        weights = parse_numbers([(number, words[:1]) for number, words in edges], name, float)
        edges = [(number, words[1:]) for number, words in edges]
    members = parse_members(edges, name, node_count)
    nodes = numbered_nodes(node_count, len(members) + len(tail), name)
    node_weights = parse_numbers(tail, name, float).tolist()
    for (number, words), weight in zip(tail, node_weights, strict=False):
        if len(words) != 1 or not np.isfinite(weight):
            raise InputError(f"{name}, line {number}: a node's weight must be one finite number")
    annotations = Annotations(node_weights=dict(enumerate(map(whole, node_weights), 1)))
    edge_of = edge_of_each([len(words) for _, words in edges])
    return assemble(name, nodes, edge_count, edge_of, members, annotations, weights)


def _header(line: Line, name: str) -> tuple[int, int, int]:
    fields = [*parse_numbers([line], name).tolist(), 0]
    if len(fields) not in (3, 4) or min(fields) < 0 or fields[2] not in (0, 1, 10, 11):
        raise InputError(
            f"{name}, line {line[0]}: an hMETIS header is the number of hyperedges, the number "
            "of nodes, and perhaps the code 1, 10 or 11"
        )
    return fields[0], fields[1], fields[2]


def write_hmetis(H: Hypergraph, stream: IO[str]) -> None:
    """Nodes keep their ids if those are 1..n in any order; else they are numbered in order."""
    count, given = len(H.nodes), H.annotations.node_weights
    numbers = np.arange(1, count + 1)
    lost = []
    if set(map(type, H.nodes)) <= {int} and set(H.nodes) == set(range(1, count + 1)):
        numbers = np.array(H.nodes, np.int64)
    else:
        lost.append("node ids (the nodes are numbered from 1, in order)")
    node_weights = [whole(given.get(H.nodes[at], 1)) for at in np.argsort(numbers)] if given else []
    weights = [whole(weight) for weight in H.weights.tolist()] if (H.weights != 1).any() else []
    for part, values in (("hyperedge", weights), ("node", node_weights)):
        if any(isinstance(value, float) for value in values):
            lost.append(f"{part} weights that are not integers (all are left out)")
            values.clear()
    warn_of_loss(H, "hMETIS", ("isolated nodes", "hyperedge weights", "node weights"), lost)

    filled = np.flatnonzero(H.sizes).tolist()
    code = bool(weights) + 10 * bool(node_weights)
    stream.write(f"{len(filled)} {count}{f' {code}' if code else ''}\n")
    members, offsets = numbers[H.members].tolist(), H.offsets.tolist()
    for at in filled:
        row = weights[at : at + 1] + members[offsets[at] : offsets[at + 1]]
        stream.write(" ".join(map(str, row)) + "\n")
    stream.write("".join(f"{weight}\n" for weight in node_weights))
