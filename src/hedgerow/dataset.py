"""One input, and all that the tasks derive from it, each part computed once on demand."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.counts import as_counts
from hedgerow.columns.table import Table
from hedgerow.construction.features.blocks import Embedded, Weighted, embed_blocks, side_by_side
from hedgerow.construction.features.encoding import Encoder
from hedgerow.construction.features.points import Axes, Points, as_points
from hedgerow.construction.features.sample import SAMPLE_ROWS, Sample, unscaled
from hedgerow.construction.features.views import View
from hedgerow.construction.hyperedges import PointEdges, Recipe, hyperedges, to_hypergraph
from hedgerow.construction.layers import Layers
from hedgerow.construction.search.exact import Space
from hedgerow.construction.search.neighbors import Neighbours
from hedgerow.construction.search.sparse_pairs import SparseSpace
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import position_of
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.once import once
from hedgerow.core.vertices import Vertices
from hedgerow.errors import InputError
from hedgerow.metric.counting import count_profiles
from hedgerow.metric.profile import Profiles
from hedgerow.parallel import serial_libraries

AXES = 20
DENSE_CELLS = 2**21  # Up to here the dense search is the quicker, and its memory is slight.


@dataclass(eq=False)
class Dataset:
    """What every task takes. Made by `as_dataset`.

    Attributes:
        kind: "table", "hypergraph", "rules" (a congruence hypergraph) or "profiles".
        source: The input, of that kind.
        labels: The known labels, by position.
        recipe, properties: How a table becomes a hypergraph.
        notes: Sentences on how the labels were read.
        features: Beside a hypergraph, a table with the ids of some or all of its nodes.
        label_name: The column or attribute that the labels came from.
        smoothed: Whether a table's columns are the axes of smoothed features.
        sample_rows: The most distinct rows that a model is fitted on.
    """

    kind: str
    source: Any
    labels: dict[int, Hashable] = field(default_factory=dict)
    recipe: Recipe = field(default_factory=Recipe)
    properties: Hashable | None = None
    notes: tuple[str, ...] = ()
    features: "Dataset | None" = None
    label_name: Hashable | None = None
    smoothed: bool = False
    sample_rows: int = SAMPLE_ROWS
    _neighbours: Neighbours | None = None
    _profiles: dict[str, Profiles] = field(default_factory=dict)

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The ids, in input order."""
        return self.source.nodes

    @property
    def nouns(self) -> tuple[str, str]:
        """What the user calls a node and a hyperedge."""
        if self.kind == "hypergraph":
            return self.source.annotations.nouns
        return "row" if self.kind == "table" else "node", "hyperedge"

    @property
    def noun(self) -> str:
        return self.nouns[0]

    @once
    def names(self) -> Mapping[Hashable, Any]:
        """The names of the nodes that have one."""
        if self.kind in ("table", "profiles"):
            return getattr(self.source, "names", {})
        return self.source.node_names()

    @once
    def positions(self) -> Mapping[Hashable, int]:
        return {node: at for at, node in enumerate(self.nodes)}

    def position(self, node: Any) -> int:
        """The position of a node, by its id or its name."""
        return position_of(node, self.positions, self.names)

    @property
    def table(self) -> Table:
        if self.kind != "table":
            raise InputError("this takes a table, not a hypergraph")
        return self.source

    @once
    def suited(self) -> "Dataset":
        """For the default methods: a dense table of counts as the sparse one that it is."""
        if (
            self.kind != "table"
            or self.recipe != Recipe()
            or (table := as_counts(self.table)) is None
        ):
            return self
        return replace(self, source=table, _neighbours=None, _profiles={})

    @once
    def blocks(self) -> list[Embedded]:
        """A table's texts, lists, vectors and sparse columns, each on its leading axes."""
        return embed_blocks(self.table)

    @property
    def reduced(self) -> Embedded | None:
        """A block of counts, if that is all that tells the rows apart."""
        return self.blocks[0] if len(self.blocks) == 1 and self.points.are_axes else None

    @once
    def owners(self) -> dict[Hashable, Hashable]:
        """The user's column behind each axis."""
        return {axis: x.block.name for x in self.blocks for axis in x.block.axes}

    @once
    def compared(self) -> Table:
        """The table whose columns the tasks compare: the plain ones, and the axes of each block."""
        if not self.blocks:
            return self.table
        axes, owners = side_by_side([x.embedding for x in self.blocks]), self.owners
        table = self.table.with_numbers(pd.DataFrame(axes, columns=list(owners), copy=False))
        by_axis = {axis: table.emphasis.get(name, 1.0) for axis, name in owners.items()}
        return replace(table, emphasis={**table.emphasis, **by_axis})

    @once
    def points(self) -> Points:
        """The distinct rows that hold anything, scaled."""
        return replace(self._points(keep_blank=False), smoothed=self.smoothed)

    def _points(self, keep_blank: bool) -> Points:
        blocks = [x.axes for x in self.blocks]
        blocks += [Axes(tuple(self.table.features.columns))] * self.smoothed
        return as_points(self.compared, self.recipe.scaling, keep_blank, tuple(blocks))

    @once
    def row_space(self) -> Space:
        """The table's own columns under the recipe's distance, with a point for blank rows too."""
        points, table = vars(self).get("points"), self.table
        if table.matrix is not None and table.is_matrix:
            table = table.with_numbers(table.matrix.to_frame())
            points = as_points(table, self.recipe.scaling, keep_blank=True)
        elif points is None or (points.of_row < 0).any():
            points = self._points(keep_blank=True)
        return Space.of(points, self.recipe.measure)

    @once
    def sparse_space(self) -> SparseSpace | None:
        """In place of `row_space`, for a sparse table whose zeros are too many to write out."""
        matrix = self.table.matrix if self.table.is_matrix else None
        if matrix is None or matrix.values.shape[0] * len(matrix.columns) <= DENSE_CELLS:
            return None
        return SparseSpace.of(matrix, self.recipe.scaling, self.recipe.measure)

    @once
    def sample(self) -> Sample:
        """The points that a model is fitted on: all, unless they are many."""
        return Sample.of(self.compared, self.points, most=self.sample_rows)

    @once
    def encoder(self) -> Encoder:
        return self.sample.encoder()

    @once
    def coordinates(self) -> tuple[Weighted, np.ndarray]:
        """Every feature of each point as a regression takes it, and what each was divided by.

        The plain columns come first, and then all the values of each block, and not just its axes.
        """
        plain = (self.points.block_of < 0)[self.encoder.column_of]
        parts = []
        if plain.any():
            rows = self._bounded()[:, slice(None) if plain.all() else plain]
            # One scale for all columns, so that a rare category is not blown up.
            spread = float(np.sqrt(np.square(rows[self.sample.chosen], dtype=float).mean())) or 1
            parts.append((rows, spread))
        for one in self.blocks:
            rows, spread = one.regressors(self.points.first_row)
            parts.append((rows, spread / self.table.emphasis.get(one.block.name, 1)))
        spreads = np.concatenate([np.full(rows.shape[1], spread) for rows, spread in parts])
        return side_by_side([rows / np.float32(spread) for rows, spread in parts]), spreads

    def _bounded(self) -> np.ndarray:
        rows = np.zeros((len(self.points), len(self.encoder.mean)), np.float32)
        for part in np.array_split(np.arange(len(rows)), 1 + rows.size // 2**22):
            raw = unscaled(self.compared, self.points, part)
            rows[part] = np.nan_to_num(self.encoder.bounded(self.encoder.masked(raw)), copy=False)
        return rows

    @once
    def layers(self) -> Layers | None:
        """With features: the hyperedges beside the features' neighbours."""
        if (table := self.features) is None:
            return None
        points, coordinates = table.points, table.coordinates[0]
        point_of = np.full(len(self.nodes), -1)
        point_of[self.vertices.of_node[[self.positions[x] for x in table.nodes]]] = points.of_row
        embedding = points.values.astype(np.float32)
        if table.reduced is None:
            rows = table._bounded() if table.blocks else coordinates
            with serial_libraries():
                view = View.fit(rows[table.sample.chosen], np.ones(rows.shape[1]), AXES)
            embedding = view.leading(AXES)(rows)
        near = table.neighbours().points[:, : table.recipe.k]
        return Layers(self.vertices, point_of, coordinates, embedding, near)

    def neighbours(self, at_least: int = 1) -> Neighbours:
        """The nearest of each point: enough for the recipe, and `at_least` if there are so many."""
        wanted = min(at_least, len(self.points) - 1)
        if self._neighbours is None or self._neighbours.points.shape[1] < wanted:
            self._neighbours = self.recipe.neighbours(self.points, at_least)
        return self._neighbours

    @once
    def point_edges(self) -> PointEdges:
        return hyperedges(self.neighbours(), self.recipe)

    @once
    def hypergraph(self) -> Hypergraph | CongruenceHypergraph:
        """The input, or the hypergraph over a table's rows."""
        if self.kind == "profiles":
            raise InputError("this needs the hypergraph itself, not its profiles")
        if self.kind != "table":
            return self.source
        edges = self.point_edges
        return to_hypergraph(self.table, self.neighbours(), edges, self.recipe, self.properties)

    @property
    def listed(self) -> Hypergraph:
        """The hypergraph, for a task that goes through its hyperedges."""
        if not isinstance(self.hypergraph, Hypergraph):
            raise InputError(
                "a congruence hypergraph is counted, never listed, so it has roles but no "
                "clusters; list a small one with `hedgerow build` or to_hypergraph()"
            )
        return self.hypergraph

    @once
    def vertices(self) -> Vertices:
        """The hyperedges in canonical order."""
        if self.kind != "table":
            return Vertices.of(self.listed)
        edges = self.point_edges
        return Vertices(edges.incidence, edges.weights, self.points.counts, self.points.of_row)

    @once
    def laplacian(self) -> Laplacian:
        """Over the vertices. A table's stand for all their identical rows."""
        return self.vertices.laplacian()

    def profiles(self, counting: str = "contained") -> Profiles:
        """The profiles counted in this way, unless they are the input."""
        if self.kind == "profiles":
            return self.source
        if counting not in self._profiles:
            self._profiles[counting] = count_profiles(self.hypergraph, counting)
        return self._profiles[counting]
