"""Counting the hyperedges of families without listing them.

A family is "r nodes from each of some disjoint blocks", here a tuple of (block, r) pairs with
blocks given by number. An atom is a set of nodes that no block tells apart, and a node set is
described by how many nodes it takes from each atom.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import comb, prod

import numpy as np
from scipy.sparse.csgraph import connected_components

from hedgerow.errors import LimitError

Parts = tuple[tuple[int, int], ...]

MAX_STATES = 100_000


class FamilyGroup:
    """Families of one size that may share hyperedges. A shared hyperedge is counted once.

    Args:
        families: The families.
        in_block: Whether each atom lies in each block, of shape (blocks, atoms).
    """

    def __init__(self, families: Sequence[Parts], in_block: np.ndarray) -> None:
        self.size = family_size(families[0])
        self._needs = tuple(tuple(take for _, take in parts) for parts in families)
        part_of = np.full((in_block.shape[1], len(families)), -1)
        for at, parts in enumerate(families):
            for part, (block, _) in enumerate(parts):
                part_of[in_block[block], at] = part
        # A cell merges the atoms that these families do not tell apart.
        self._atoms = np.flatnonzero((part_of >= 0).any(axis=1))
        cells, self._cell_of = np.unique(part_of[self._atoms], axis=0, return_inverse=True)
        self._cells = cells.tolist()
        self._known: dict[tuple[int, ...], int] = {}

    def count(self, atom_sizes: np.ndarray) -> int:
        """The number of hyperedges inside a node set."""
        totals = np.bincount(self._cell_of.ravel(), atom_sizes[self._atoms], len(self._cells))
        sizes = tuple(totals.astype(np.int64).tolist())
        if sizes not in self._known:
            self._known[sizes] = self._count(sizes)
        return self._known[sizes]

    def _count(self, sizes: tuple[int, ...]) -> int:
        if len(self._needs) == 1:
            return prod(map(comb, sizes, self._needs[0]))
        # Choose nodes cell by cell. A state is what each family still needs, or None for a
        # family that the choice has broken; every node set follows exactly one path.
        states: dict[tuple[int, tuple], int] = {(self.size, self._needs): 1}
        for cell, size in zip(self._cells, sizes, strict=True):
            following = defaultdict(int, states)
            for (left, needs), ways in states.items():
                for take in range(1, min(left, size) + 1):
                    after = tuple(map(_after_taking, needs, cell, [take] * len(cell)))
                    if not any(after):
                        break
                    following[left - take, after] += ways * comb(size, take)
            states = following
            if len(states) > MAX_STATES:
                raise LimitError(
                    f"the {len(self._needs)} families of size {self.size} overlap in too many "
                    "ways to count; state them as families that share no hyperedge"
                )
        return sum(ways for (left, _), ways in states.items() if left == 0)


def _after_taking(need: tuple[int, ...] | None, part: int, take: int) -> tuple[int, ...] | None:
    if need is None or part < 0 or need[part] < take:
        return None
    return (*need[:part], need[part] - take, *need[part + 1 :])


def family_size(parts: Parts) -> int:
    """The number of nodes in each hyperedge of a family."""
    return sum(take for _, take in parts)


def overlapping_groups(families: Sequence[Parts], in_block: np.ndarray) -> list[FamilyGroup]:
    """Group the families so that no hyperedge belongs to two groups."""
    by_size = defaultdict(list)
    for parts in families:
        by_size[family_size(parts)].append(parts)
    groups = []
    for _, alike in sorted(by_size.items()):
        cover = np.array([in_block[[b for b, _ in parts]].any(axis=0) for parts in alike], "f4")
        count, group_of = connected_components(cover @ cover.T > 0, directed=False)
        for group in range(count):
            chosen = [alike[at] for at in np.flatnonzero(group_of == group)]
            groups.append(FamilyGroup(chosen, in_block))
    return groups
