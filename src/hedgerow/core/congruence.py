"""Hypergraphs stated by rules, whose hyperedges are counted and never stored."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from itertools import chain, combinations, product
from numbers import Integral
from typing import Any

import numpy as np

from hedgerow.core.families import FamilyGroup, Parts, family_size, overlapping_groups
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.once import once
from hedgerow.errors import InputError, LimitError

Block = Collection[int] | Callable[[np.ndarray], np.ndarray]
Family = Sequence[tuple[Block, int]]
Counts = dict[tuple[int, Hashable], int]

MAX_NODES = 50_000_000
MAX_ATOM_BLOCKS = 10_000_000
MAX_LISTED = 2_000_000


class CongruenceHypergraph:
    """Integer nodes, and every set of them that fits one of some families.

    Args:
        nodes: Distinct integers.
        families: Each a list of (block, r) pairs, meaning "r nodes from each of these disjoint
            blocks". A block is a collection of nodes, or a function from an array of nodes to a
            boolean mask. A set that fits several families is one hyperedge.
        marked: A block that decides the hyperedges' properties. By default they are all None.
        properties: The property of a hyperedge with an unmarked member, and that of a hyperedge
            whose members are all marked.

    >>> evens = lambda nodes: nodes % 2 == 0
    >>> CongruenceHypergraph(range(1000), [[(evens, 9)]]).edge_count
    5006325637513057000
    """

    def __init__(
        self,
        nodes: Iterable[int],
        families: Iterable[Family],
        marked: Block | None = None,
        properties: tuple[Hashable, Hashable] = (0, 1),
    ) -> None:
        self.values = integer_nodes(nodes)
        self.values.flags.writeable = False
        self._properties = (None, None) if marked is None else properties
        blocks: list[Block] = [() if marked is None else marked]
        self._families: list[Parts] = []
        for at, family in enumerate(families):
            parts = _checked_family(family, at)
            self._families.append(tuple(enumerate((r for _, r in parts), len(blocks))))
            blocks.extend(block for block, _ in parts)
        self.atom_of, self._in_block = _atoms(self.values, blocks)
        self.atom_sizes = np.bincount(self.atom_of, minlength=self._in_block.shape[1])
        for at, numbered in enumerate(self._families):
            if (self._in_block[[block for block, _ in numbered]].sum(axis=0) > 1).any():
                raise InputError(f"the blocks of family {at} overlap; they must be disjoint")

    def __repr__(self) -> str:
        return f"<CongruenceHypergraph: {len(self.values):,} nodes, {self.edge_count:,} hyperedges>"

    @once
    def nodes(self) -> tuple[int, ...]:
        """The node ids."""
        return tuple(self.values.tolist())

    def node_names(self) -> dict[Hashable, Any]:
        """Rules give nodes no names."""
        return {}

    @property
    def edge_count(self) -> int:
        """The exact number of hyperedges."""
        return sum(self.size_counts().values())

    def size_counts(self) -> dict[int, int]:
        """The exact number of hyperedges of each size."""
        totals: Counter[int] = Counter()
        for (size, _), count in self.counts_inside(self.atom_sizes).items():
            totals[size] += count
        return dict(totals)

    def degree_counts(self) -> dict[int, int]:
        """The number of nodes that lie in each number of hyperedges."""
        return dict(Counter(self.degrees.tolist()))

    @property
    def degrees(self) -> np.ndarray:
        """For each node, the exact number of its hyperedges, as Python integers."""
        by_atom = [sum(self.counts_at(atom).values()) for atom in range(len(self.atom_sizes))]
        return np.array(by_atom, dtype=object)[self.atom_of]

    def counts_inside(self, atom_sizes: np.ndarray) -> Counts:
        """Hyperedges by (size, property) inside a set with so many nodes from each atom."""
        counts: Counter[tuple[int, Hashable]] = Counter()
        marked_sizes = atom_sizes * self._in_block[0]
        for group in self._groups:
            marked = group.count(marked_sizes)
            counts[group.size, self._properties[0]] += group.count(atom_sizes) - marked
            counts[group.size, self._properties[1]] += marked
        return dict(+counts)

    def counts_at(self, atom: int) -> Counts:
        """Hyperedges by (size, property) that contain one given node of an atom."""
        without = self.atom_sizes.copy()
        without[atom] -= 1
        return dict(self._all_counts - Counter(self.counts_inside(without)))

    def neighbourhood_sizes(self, atom: int) -> np.ndarray:
        """How many nodes of each atom lie in the neighbourhood of one node of an atom."""
        reached = self._joined[self._in_block[:, atom]].any(axis=0)
        sizes = self.atom_sizes * self._in_block[reached].any(axis=0)
        sizes[atom] = max(sizes[atom], 1)
        return sizes

    def restrict(self, nodes: Iterable[int]) -> "CongruenceHypergraph":
        """Some of the nodes, with the hyperedges that lie wholly among them."""
        values = integer_nodes(nodes)
        for node in values[~np.isin(values, self.values)][:1]:
            raise InputError(f"there is no node {node}")
        families = [[(self._members(b), r) for b, r in parts] for parts in self._families]
        return CongruenceHypergraph(values, families, self._members(0), self._properties)

    def to_hypergraph(self, limit: int = MAX_LISTED) -> Hypergraph:
        """List every hyperedge, unless there are more than `limit`."""
        if self.edge_count > limit:
            raise LimitError(
                f"this hypergraph has {self.edge_count:,} hyperedges, and at most {limit:,} can "
                "be listed; use fewer nodes"
            )
        edges = list(dict.fromkeys(chain.from_iterable(map(self._listed, self._possible))))
        marked = set(self._members(0).tolist())
        properties = [self._properties[marked.issuperset(edge)] for edge in edges]
        return Hypergraph(edges, self.nodes, properties=properties)

    def _listed(self, parts: Parts) -> Iterator[tuple[int, ...]]:
        choices = (combinations(self._members(block).tolist(), take) for block, take in parts)
        return (tuple(sorted(chain.from_iterable(choice))) for choice in product(*choices))

    def _members(self, block: int) -> np.ndarray:
        return self.values[self._in_block[block][self.atom_of]]

    @once
    def _possible(self) -> list[Parts]:
        """The families whose blocks are large enough to make a hyperedge."""
        sizes = self._in_block @ self.atom_sizes
        return [parts for parts in self._families if all(sizes[b] >= r for b, r in parts)]

    @once
    def _groups(self) -> list[FamilyGroup]:
        return overlapping_groups(sorted(self._possible, key=family_size), self._in_block)

    @once
    def _all_counts(self) -> Counter[tuple[int, Hashable]]:
        return Counter(self.counts_inside(self.atom_sizes))

    @once
    def _joined(self) -> np.ndarray:
        """Whether a family makes neighbours of the nodes of two blocks."""
        joined = np.zeros((len(self._in_block),) * 2, bool)
        for parts in self._possible:
            for (block, take), (other, _) in product(parts, parts):
                joined[block, other] = block != other or take > 1
        return joined


def integer_nodes(nodes: Iterable[int]) -> np.ndarray:
    """Distinct integers as a new array, or an error that says what is wrong with them."""
    if isinstance(nodes, range):
        check_node_count((nodes.stop - nodes.start) // nodes.step)
        return np.arange(nodes.start, nodes.stop, nodes.step, dtype=np.int64)
    if not isinstance(nodes, Iterable):
        raise InputError(f"nodes must be a collection of integers, not {nodes!r}")
    values = np.array(nodes if isinstance(nodes, np.ndarray) else list(nodes))
    if values.size and (
        values.ndim != 1 or values.dtype.kind not in "iu" or int(values.max()) >= 2**63
    ):
        raise InputError("the nodes of a congruence hypergraph must be 64-bit integers")
    check_node_count(len(values))
    ordered = np.sort(values)
    for node in ordered[1:][ordered[1:] == ordered[:-1]][:1]:
        raise InputError(f"node {node} is given twice")
    return values.astype(np.int64)


def check_node_count(count: int) -> None:
    """Refuse a number of nodes whose ids alone would fill the memory."""
    if count > MAX_NODES:
        raise LimitError(f"a congruence hypergraph has at most {MAX_NODES:,} nodes, not {count:,}")


def _checked_family(family: Family, at: int) -> list[tuple[Block, int]]:
    try:
        parts = [(block, take) for block, take in family]
    except (TypeError, ValueError):
        parts = []
    if not parts or not all(isinstance(take, Integral) and take >= 1 for _, take in parts):
        raise InputError(f"family {at} must be a list of (block, r) pairs, with r at least 1")
    return [(block, int(take)) for block, take in parts]


def _mask(values: np.ndarray, block: Block) -> np.ndarray:
    if not callable(block):
        return np.isin(values, block if isinstance(block, np.ndarray) else list(block))
    mask = np.asarray(block(values))
    if mask.dtype != bool or mask.shape != values.shape:
        raise InputError("a block's function must return one boolean for each node of its array")
    return mask


def _atoms(values: np.ndarray, blocks: list[Block]) -> tuple[np.ndarray, np.ndarray]:
    """Each node's atom, and whether each atom lies in each block."""
    atom_of = np.zeros(len(values), np.intp)
    count, masks = 1, []
    for block in blocks:
        mask = _mask(values, block)
        masks.append(np.packbits(mask, bitorder="little"))
        atom_of *= 2
        atom_of += mask
        used = np.zeros(2 * count, bool)
        used[atom_of] = True
        count = int(used.sum())
        np.take(np.cumsum(used) - 1, atom_of, out=atom_of, mode="clip")
        if count * len(blocks) > MAX_ATOM_BLOCKS:
            raise LimitError(
                f"{len(blocks) - 1:,} blocks tell at least {count:,} kinds of node apart; "
                f"blocks times kinds may be at most {MAX_ATOM_BLOCKS:,}"
            )
    example = np.zeros(count, np.intp)
    example[atom_of] = np.arange(len(values))
    return atom_of, np.array([bits[example // 8] >> example % 8 & 1 for bits in masks], bool)
