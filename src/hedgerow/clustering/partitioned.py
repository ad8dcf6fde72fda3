"""Clustering a table that does not fit in memory: fit on a sample, and place the rest in parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.clustering.default.second_look import ODDEST, rare_copies
from hedgerow.clustering.drawing import Drawn, draw, merge
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.trust import Trust
from hedgerow.columns.grid import Grid
from hedgerow.columns.parts import DaskParts, Parts, Piece
from hedgerow.construction.sample import SAMPLE_ROWS, heap_size
from hedgerow.core.ids import id_index
from hedgerow.core.once import once
from hedgerow.dataset import Dataset
from hedgerow.model.clusters import ClusterModel
from hedgerow.parallel import cluster_client

MOST_ROWS = 200_000  # In the sample, with its copies.
Fit = Callable[[Grid, Any], tuple[Dataset, Clustering]]


@dataclass(frozen=True, eq=False, repr=False)
class PartitionedClustering:
    """Clusters of a Parquet folder or a Dask DataFrame, numbered by falling size in the sample.

    Attributes:
        parts: The table.
        n_rows: Its length.
        data, sample: The rows that were drawn, and their `Clustering`.
    """

    parts: Parts | DaskParts
    n_rows: int
    data: Dataset
    sample: Clustering

    def __repr__(self) -> str:
        return f"<PartitionedClustering: {self.n_rows:,} rows in {self.n_clusters} clusters>"

    @property
    def n_clusters(self) -> int:
        return self.sample.n_clusters

    @property
    def trust(self) -> Trust:
        return self.sample.trust

    @property
    def notes(self) -> tuple[str, ...]:
        return self.sample.notes

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.sample.parameters

    @property
    def model(self) -> ClusterModel:
        assert self.sample.model is not None
        return self.sample.model

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row."""
        return self.model.predict(X)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model, for `load_model` and `hedgerow apply`."""
        self.model.save(path)

    def to_frame(self, levels: bool = False) -> Any:
        """`cluster`, `confidence`, `outlier` and perhaps each level, by row.

        For a Dask DataFrame this is one too, and nothing is placed until it is computed.
        """
        columns = self.sample.to_frame(levels).iloc[:0]
        if isinstance(self.parts, DaskParts):
            columns.index = self.parts.frame._meta.index
            place = partial(_of_partition, self.model, columns)
            return self.parts.frame.map_partitions(place, meta=columns)
        pieces = self.parts.map(partial(_placed, self.model, list(columns)), "Placing rows")
        frame = pd.concat(pieces)
        vars(self)["labels"] = frame["cluster"].to_numpy(copy=True)  # So they are placed once.
        return frame

    @once
    def labels(self) -> np.ndarray:
        """The cluster of every row, which brings eight bytes for each into memory."""
        if isinstance(self.parts, DaskParts):
            return self.to_frame()["cluster"].compute(scheduler=cluster_client()).to_numpy()
        pieces = self.parts.map(partial(_placed, self.model, ["cluster"]), "Placing rows")
        return np.concatenate([piece["cluster"].to_numpy() for piece in pieces])

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows in each cluster."""
        return np.bincount(self.labels[self.labels >= 0])


def _placed(model: ClusterModel, columns: list[str], piece: Piece) -> pd.DataFrame:
    return model.answers(piece.grid, drift=False)[0][columns]


def _of_partition(model: ClusterModel, empty: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    """On the frame's own index, so that the result can be assigned to it."""
    if not len(frame):
        return empty
    return _placed(model, list(empty), Piece(0, Grid.of(frame))).set_axis(frame.index)


def cluster_parts(parts: Parts | DaskParts, fit: Fit) -> PartitionedClustering:
    """`fit` clusters some rows, given the column that merely counts the rows, if there is one."""
    drawn = _draw(parts, SAMPLE_ROWS, None, "Drawing a sample")
    first, rows = drawn.frame.iloc[:, 0], drawn.rows
    # A sample of row numbers no longer looks like them.
    is_counter = drawn.ends[1] - drawn.ends[0] + 1 == rows > SAMPLE_ROWS and first.is_unique
    counts = drawn.keys["count"].to_numpy()
    copies = np.ceil(counts * min(1, MOST_ROWS / counts.sum())).astype(int)

    def fitted(frame: pd.DataFrame) -> tuple[Dataset, Clustering]:
        grid = Grid.of(_with_distinct_ids(frame))
        place = replace(grid.place, name=parts.name, row=lambda _: "a row of the sample")
        return fit(replace(grid, place=place), first.name if is_counter else None)

    sample = drawn.frame.take(np.repeat(np.arange(len(copies)), copies))
    (data, result), rare = fitted(sample), np.zeros(0, int)
    if counts.sum() < rows and (model := result.model) is not None:
        odd = _draw(parts, ODDEST, partial(_oddness, model), "Looking for rare groups")
        thinning, heaps = rows / len(sample), odd.keys["count"].to_numpy()
        raw, heaped = model.rows_of(Grid.of(odd.frame)).raw, heaps >= heap_size(counts)
        found = rare_copies(model.anchors, raw, heaped, thinning)
        # An odd row with very many copies keeps its share of the table.
        rare = np.repeat(np.arange(len(heaps)), np.maximum(found, heaps // thinning).astype(int))
        if len(rare):
            data, result = fitted(pd.concat([sample, odd.frame.take(rare)]))
        second = f", {len(rare):,} of them from a second look at the oddest" * bool(len(rare))
        note = (
            f"The clusters were found on {len(sample) + len(rare):,} of the {rows:,} rows{second}."
        )
        result = replace(
            result, notes=(*(x for x in result.notes if "were found on" not in x), note)
        )
    return PartitionedClustering(parts, rows, data, result)


def _with_distinct_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """A row keeps its id in the table. Its copies were counted, but their ids are not known."""
    if frame.index.is_unique:
        return frame
    ids = frame.index.to_flat_index()
    copies = pd.Series(ids).groupby(pd.factorize(ids)[0]).cumcount().tolist()
    pairs = zip(ids.tolist(), copies, strict=True)
    return frame.set_axis(id_index(f"copy {n} of {x}" if n else x for x, n in pairs))


def _draw(parts: Parts | DaskParts, size: int, ranking: Any, step: str) -> Drawn:
    return parts.fold(partial(draw, size, ranking), partial(merge, size), step)


def _oddness(model: ClusterModel, piece: Piece) -> np.ndarray:
    """The odder, the lower; but last of all for a row that the sample has."""
    found = model.anchors.find(model.rows_of(piece.grid).raw)
    return np.where(found.own < 0, -found.outlier, 1)
