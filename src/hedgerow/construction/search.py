"""Exact neighbour search over blocks of points, in memory that grows with n x k."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import starmap
from typing import Any

import numpy as np

from hedgerow.construction.blocks import Block, block_rows, box_bounds, make_block, outer_box
from hedgerow.construction.measure import Measure, Rule
from hedgerow.construction.points import Points
from hedgerow.construction.scan import (
    Nearest,
    merge,
    no_neighbours,
    scan_all,
    scan_nearest,
    worst_limit,
)
from hedgerow.construction.tiles import TILE
from hedgerow.parallel import map_blocks, report_progress, share

Plan = Callable[[int, int], np.ndarray]


@dataclass(frozen=True, eq=False)
class Space:
    """Points under a measure: the values that are compared, and the rule that compares them."""

    points: Points
    measure: Measure
    values: np.ndarray
    rule: Rule

    @classmethod
    def of(cls, points: Points, measure: Measure) -> "Space":
        values = _compared_values(points, measure, points.values)
        categorical = points.categorical if measure.is_set_pair else np.zeros(values.shape[1], bool)
        return cls(points, measure, values, measure.rule(values, categorical))

    def place(self, scaled: np.ndarray) -> np.ndarray:
        """Other scaled rows as values of this space."""
        return _compared_values(self.points, self.measure, scaled)

    def blocks(self, ids: np.ndarray | None = None, size: int | None = None) -> list[Block]:
        """The points, or those with these ids in this order, laid out in blocks."""
        values = self.values if ids is None else self.values[ids]
        return _split(values, np.arange(len(values)) if ids is None else ids, self.rule, size)

    def own_costs(self) -> np.ndarray:
        """The cost between two copies of each point: not zero where cells are missing."""
        return (np.isnan(self.values) | (self.rule.near <= 0)).sum(axis=1) * self.rule.weights[0]

    def costs(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """The matrix of costs from some points to others, by default to all."""
        parts, others = self.blocks(rows), self.blocks(columns)
        tasks = [(part, other, self.rule) for part in parts for other in others]
        costs = map_blocks(scan_all, tasks, step="Measuring distances")
        return np.block([[next(costs) for _ in others] for _ in parts])


def _compared_values(points: Points, measure: Measure, scaled: np.ndarray) -> np.ndarray:
    if measure.is_set_pair:
        return scaled
    values = points.coordinates(scaled, whole=True)
    if measure.distance == "euclidean":
        return values
    # Half the squared distance between unit vectors is 1 - cosine. A zero row gets an axis of its
    # own, at right angles to every other row.
    norms = np.sqrt((values * values).sum(axis=1, keepdims=True))
    return np.hstack([values / np.where(norms > 0, norms, 1), norms == 0])


def _split(values: np.ndarray, ids: np.ndarray, rule: Rule, size: int | None) -> list[Block]:
    size = size or block_rows(values.shape[1], len(values))
    parts = [slice(at, at + size) for at in range(0, len(values), size)]
    return list(map_blocks(make_block, [(ids[part], values[part], rule) for part in parts]))


def _empty_lists(rows: int, k: int, rule: Rule) -> Nearest:
    return no_neighbours(k, np.full(rows, rule.weights[2]), np.full(rows, np.inf))


class Search:
    """The k nearest of each point among the pairs of tiles scanned so far.

    Attributes:
        nearest: The lists, with rows in the order of the blocks.
        farthest: The greatest cost met, if `farthest` asked for it.
    """

    def __init__(self, space: Space, blocks: list[Block], k: int, farthest: bool) -> None:
        self.rule, self.blocks, self.k = space.rule, blocks, k
        self.starts = np.cumsum([0] + [len(block.ids) for block in blocks])
        self.nearest = _empty_lists(self.starts[-1], k, self.rule)
        self.farthest = self._far_pair(space) if farthest else self.rule.weights[2]
        self._boxes = np.array([outer_box(block) for block in blocks])
        self._shared = share(blocks)

    def _far_pair(self, space: Space) -> float:
        """A large cost to begin with, without which no tile could be skipped."""
        point, cost = 0, 0
        for _ in range(2 if len(self.blocks) > 1 else 0):
            row = space.blocks(np.array([point]))[0]
            tasks = [(row, block, self.rule) for block in self.blocks]
            costs = np.hstack(list(map_blocks(scan_all, tasks)))[0]
            ids = np.concatenate([block.ids for block in self.blocks])
            costs[ids == point] = 0
            point, cost = ids[costs.argmax()], costs.max()
        return cost

    def scan(self, plan: Plan | None = None) -> None:
        """Scan every pair of tiles, or those that `plan(block, other_block)` marks."""
        count = len(self.blocks)
        pairs = [(a, a + apart) for apart in range(count) for a in range(count - apart)]
        running: deque[int] = deque()

        def tasks(positions: range) -> Iterator[tuple[Any, ...]]:
            for position in positions:
                a, b = pairs[position]
                if self._out_of_reach(a, b):
                    continue
                shape = len(self.blocks[a].boxes), len(self.blocks[b].boxes)
                wanted = np.ones(shape, bool) if plan is None else plan(a, b)
                if wanted.any():
                    running.append(position)
                    limits = [self.limits(block) for block in dict.fromkeys((a, b))]
                    one, other = self._shared[a], self._shared[b]
                    yield one, other, self.rule, self.k, limits, wanted, self.farthest

        # Each block meets itself before any other, so that no later scan starts without limits.
        for positions in (range(count), range(count, len(pairs))):
            for found, farthest in map_blocks(scan_nearest, tasks(positions), remote=True):
                position = running.popleft()
                a, b = pairs[position]
                size = len(self.blocks[a].boxes) * TILE
                merge(self.nearest, found, self.starts[a], size, self.starts[b])
                self.farthest = max(self.farthest, farthest)
                report_progress("Finding neighbours", position + 1, len(pairs))

    def limits(self, block: int) -> tuple[np.ndarray, np.ndarray]:
        """The cost and L1 distance of the k-th neighbour so far of each row of a block."""
        rows = slice(self.starts[block], self.starts[block + 1])
        return self.nearest.cost_limits[rows].copy(), self.nearest.length_limits[rows].copy()

    def _out_of_reach(self, a: int, b: int) -> bool:
        least, length, most = box_bounds(self._boxes, a, self._boxes, b, self.rule)
        return most <= self.farthest and all(
            (least, length) > worst_limit(self.nearest, self.starts[at], self.starts[at + 1])
            for at in (a, b)
        )


def nearest_to(values: np.ndarray, blocks: list[Block], rule: Rule, k: int) -> Nearest:
    """The k nearest points to each of some other rows, given as values of the points' space."""
    parts = _split(values, np.arange(len(values)), rule, block_rows(len(rule.cap), 2 * len(values)))
    nearest = _empty_lists(len(values), k, rule)
    pairs = [(part, block) for block in blocks for part in parts]

    def task(part: Block, block: Block) -> tuple[Any, ...]:
        limits = [
            (nearest.cost_limits[at], nearest.length_limits[at]) for at in (part.ids, part.ids[:0])
        ]
        wanted = np.ones((len(part.boxes), len(block.boxes)), bool)
        return part, block, rule, k, limits, wanted, rule.weights[2]

    results = map_blocks(scan_nearest, starmap(task, pairs), total=len(pairs), step="Placing rows")
    for (found, _), (part, _) in zip(results, pairs, strict=True):
        merge(nearest, found, int(part.ids[0]), len(part.ids), 0)
    return nearest
