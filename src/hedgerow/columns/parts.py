"""A table that is never in memory as a whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from hedgerow.columns.grid import Grid
from hedgerow.errors import InputError
from hedgerow.parallel import cluster_client, map_blocks, report_progress, share

T = TypeVar("T")
PIECE_CELLS = 2**20


class Piece(NamedTuple):
    """Some rows, the position of the first and, if they came from Arrow, their batch."""

    start: int
    grid: Grid
    batch: Any = None


def is_numbered(index: pd.Index, start: int) -> bool:
    """Whether a piece's index says no more than where its rows stand."""
    return not any(index.names) and index.equals(pd.RangeIndex(start, start + len(index)))


@dataclass(frozen=True, eq=False)
class Parts:
    """Each of `parts`, when called, reads its pieces in order, on whichever machine that is."""

    name: str
    parts: Sequence[Callable[[], Iterable[Piece]]]
    rows: int | None = None

    def map(self, function: Callable[[Piece], T], step: str) -> Iterator[T]:
        """`function` of each piece, in order. With a cluster, the workers read the pieces."""
        if self.rows is None or cluster_client() is None:
            pieces = ((piece,) for piece in self._pieces(step))
            return map_blocks(function, pieces)
        shared = share([function])[0]
        found = map_blocks(_mapped, [(shared, x) for x in self.parts], step=step, remote=True)
        return (one for each in found for one in each)

    def fold(self, function: Callable[[Piece], T], merge: Callable[[T, T], T], step: str) -> T:
        """The results of all pieces, merged. `merge` must not care about their order."""
        if cluster_client() is None:
            return reduce(merge, self.map(function, step))
        shared = share([function, merge])
        tasks = [(*shared, part) for part in self.parts]
        return reduce(merge, map_blocks(_folded, tasks, step=step, remote=True))

    def _pieces(self, step: str) -> Iterator[Piece]:
        for piece in (piece for part in self.parts for piece in part()):
            report_progress(step, piece.start, self.rows or 2 * piece.start + 1)
            yield piece


def _mapped(function: Callable[[Piece], T], part: Callable[[], Iterable[Piece]]) -> list[T]:
    return list(map(function, part()))


def _folded(function: Any, merge: Any, part: Callable[[], Iterable[Piece]]) -> Any:
    return reduce(merge, map(function, part()))


@dataclass(frozen=True, eq=False)
class DaskParts:
    """A Dask DataFrame, whose own scheduler runs the work."""

    frame: Any
    name: str = "the table"

    def fold(self, function: Callable[[Piece], T], merge: Callable[[T, T], T], step: str) -> T:
        """As for `Parts`. The results are merged where they lie."""
        import dask

        def of_partition(frame: Any) -> list[T]:
            size = max(1, PIECE_CELLS // frame.shape[1])
            pieces = (
                Piece(0, Grid.of(frame.iloc[at : at + size])) for at in range(0, len(frame), size)
            )
            return [reduce(merge, map(function, pieces))] if len(frame) else []

        def merged(*results: list[T]) -> list[T]:
            return (
                [reduce(merge, found)] if (found := [x for each in results for x in each]) else []
            )

        level = list(map(dask.delayed(of_partition), self.frame.to_delayed()))
        while len(level) > 1:
            level = [dask.delayed(merged)(*level[at : at + 8]) for at in range(0, len(level), 8)]
        if not (found := level[0].compute(scheduler=cluster_client())):
            raise InputError(f"{self.name} has no rows")
        return found[0]
