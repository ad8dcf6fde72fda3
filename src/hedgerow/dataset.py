"""One input, and all that the tasks derive from it, each part computed once on demand."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.columns.counts import as_counts
from hedgerow.columns.labels import labelled_table, labels_by_position
from hedgerow.columns.table import Table
from hedgerow.construction.encoding import Encoder
from hedgerow.construction.hyperedges import PointEdges, Recipe, hyperedges, to_hypergraph
from hedgerow.construction.neighbors import Neighbours
from hedgerow.construction.points import Points, as_points
from hedgerow.construction.reduction import Reduced, Reduction, reduce
from hedgerow.construction.sample import Sample
from hedgerow.construction.search import Space
from hedgerow.construction.sparse_pairs import SparseSpace
from hedgerow.core.congruence import CongruenceHypergraph
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.ids import position_of
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.once import once
from hedgerow.core.sites import Sites
from hedgerow.errors import InputError
from hedgerow.io.convert import as_hypergraph
from hedgerow.io.formats import load
from hedgerow.io.labels import is_label_file, node_labels
from hedgerow.metric.counting import count_profiles
from hedgerow.metric.profile import Profiles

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
    """

    kind: str
    source: Any
    labels: dict[int, Hashable] = field(default_factory=dict)
    recipe: Recipe = field(default_factory=Recipe)
    properties: Hashable | None = None
    notes: tuple[str, ...] = ()
    _neighbours: Neighbours | None = None
    _profiles: dict[str, Profiles] = field(default_factory=dict)

    @property
    def nodes(self) -> Sequence[Hashable]:
        """The ids, in input order."""
        return self.source.nodes

    @property
    def noun(self) -> str:
        return "row" if self.kind == "table" else "node"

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
        return Dataset("table", table, self.labels, self.recipe, self.properties, self.notes)

    @once
    def reduced(self) -> Reduced | None:
        """A sparse table on its leading axes."""
        return None if self.table.matrix is None else reduce(self.table.matrix)

    @property
    def reduction(self) -> Reduction | None:
        return None if self.reduced is None else self.reduced.reduction

    @once
    def compared(self) -> Table:
        """The table whose columns the tasks compare: the input, or a sparse one's axes."""
        if self.reduced is None:
            return self.table
        return self.table.with_numbers(pd.DataFrame(self.reduced.places, copy=False))

    @once
    def points(self) -> Points:
        """The distinct rows that hold anything, scaled."""
        if self.reduced is None:
            return as_points(self.table, self.recipe.scaling)
        # The axes keep their common scale, on which the widest spans 1, as any scaled column does.
        points = as_points(self.compared, "none")
        scale = np.ptp(points.values, axis=0).max() or 1
        return replace(points, values=points.values / scale, are_axes=True)

    @once
    def row_space(self) -> Space:
        """The table's own columns under the recipe's distance, with a point for blank rows too."""
        points, matrix = vars(self).get("points"), self.table.matrix
        if points is None or (points.of_row < 0).any() or matrix is not None:
            table = self.table if matrix is None else self.table.with_numbers(matrix.to_frame())
            points = as_points(table, self.recipe.scaling, keep_blank=True)
        return Space.of(points, self.recipe.measure)

    @once
    def sparse_space(self) -> SparseSpace | None:
        """In place of `row_space`, for a sparse table whose zeros are too many to write out."""
        matrix = self.table.matrix
        if matrix is None or matrix.values.shape[0] * len(matrix.columns) <= DENSE_CELLS:
            return None
        return SparseSpace.of(matrix, self.recipe.scaling, self.recipe.measure)

    @once
    def sample(self) -> Sample:
        """The points that a model is fitted on: all, unless they are many."""
        return Sample.of(self.compared, self.points)

    @once
    def encoder(self) -> Encoder:
        return self.sample.encoder()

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
    def sites(self) -> Sites:
        """The hyperedges in canonical order."""
        if self.kind != "table":
            return Sites.of(self.listed)
        edges = self.point_edges
        return Sites(edges.incidence, edges.weights, self.points.counts, self.points.of_row)

    @once
    def laplacian(self) -> Laplacian:
        """Over the sites."""
        return Laplacian.of(self.sites.incidence, self.sites.weights, self.sites.counts)

    def profiles(self, counting: str = "contained") -> Profiles:
        """The profiles counted in this way, unless they are the input."""
        if self.kind == "profiles":
            return self.source
        if counting not in self._profiles:
            self._profiles[counting] = count_profiles(self.hypergraph, counting)
        return self._profiles[counting]


def as_dataset(
    X: Any,
    labels: Any = None,
    properties: Any = None,
    tables: bool = True,
    missing: Any = (),
    **construction: Any,
) -> Dataset:
    """The one place that asks what kind of input this is. A Dataset stays as it is.

    Args:
        X: A table, a hypergraph of any library, the path of either, rules, or profiles.
        labels: The name of a column, node attribute or file; a mapping; or one for each node.
        properties: The column or hyperedge attribute that gives hyperedges their properties.
        tables: Whether a table will do. Where not, a nested list is likelier meant as hyperedges.
        missing: Labels in a file or an attribute that mean "unknown".
        construction: The fields of a `Recipe`.
    """
    if isinstance(X, Dataset):
        return X
    recipe, named = Recipe(**construction), isinstance(labels, str | os.PathLike)
    notes: list[str] = []
    if isinstance(X, str | os.PathLike):
        X = load(X, labels=labels if named and not is_label_file(labels) else None)
    if isinstance(X, Profiles | CongruenceHypergraph):
        kind = "profiles" if isinstance(X, Profiles) else "rules"
        if properties is not None:
            raise InputError("a congruence hypergraph takes its properties from its rules")
    elif (hypergraph := as_hypergraph(X)) is not None:
        kind = "hypergraph"
        X = hypergraph if properties is None else hypergraph.with_properties(properties)
    elif tables or isinstance(X, Table):
        if named and (isinstance(X, Table) or is_label_file(labels)):
            X = labelled_table(X, None)
            labels = node_labels(X, labels, missing=missing, notes=notes)
        table = labelled_table(X, labels)
        known = {} if table.labels is None else table.labels.reset_index(drop=True).dropna()
        return Dataset("table", table, dict(known.items()), recipe, properties, (*notes,))
    else:
        raise InputError(
            f"expected a hypergraph, not a {type(X).__name__}; make one with "
            "Hypergraph(edges), read(path) or build_hypergraph(table)"
        )
    if construction:
        raise InputError(f"{next(iter(construction))} applies to tables only")
    data = Dataset(kind, X)
    if labels is not None:
        labels = node_labels(X, labels, missing=missing, notes=notes) if named else labels
        data.labels = labels_by_position(X.nodes, labels, data.names)
        data.notes = (*notes,)
    return data
