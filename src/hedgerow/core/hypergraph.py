"""The hypergraph: immutable data, and little else."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.core.ids import is_missing, plain, whole
from hedgerow.core.once import once
from hedgerow.errors import InputError

NAMING = 0.8  # With more distinct values than this share of the nodes, labels are names.

Attributes = Mapping[str, Any]
Properties = Iterable[Hashable] | str | Callable[[tuple[Hashable, ...]], Hashable] | None
Sizes = Sequence[int | None] | None
NOUNS = ("node", "hyperedge")
LINE_WEIGHTS = "line_weights"  # In the metadata: the name of members' weights that are to count.


@dataclass(frozen=True)
class Incidences:
    """Every (hyperedge, node) pair as the source listed it, with what it said of the pair.

    A pair may come twice: a node can be both a head and a tail. All sequences are equally long,
    and hold None where the source said nothing.

    Attributes:
        edges: Positions of hyperedges.
        nodes: Positions of nodes.
        directions: "head" or "tail".
        weights: Any finite numbers.
        attributes: All the rest.
    """

    edges: Sequence[int]
    nodes: Sequence[int]
    directions: Sequence[str | None]
    weights: Sequence[float | None]
    attributes: Sequence[Attributes | None]


@dataclass(frozen=True)
class Annotations:
    """What a file or another library holds beyond the structure. Analyses do not need it.

    Attributes:
        edge_ids: An id for each hyperedge, if the source had them.
        nodes: Attributes by node id.
        edges: Attributes by the hyperedge's position.
        metadata: Facts about the whole hypergraph.
        notes: Sentences for the summary on how the input was read.
        network_type: "undirected", "directed" or "asc" (an abstract simplicial complex).
        node_weights: Weights by node id.
        incidences: Directions, weights and attributes of members, if the source had any.
        weighted: Whether the source gave hyperedge weights, even if all are 1.
        nouns: What a summary calls a node and a hyperedge, such as "product" and "order".
        selected: Whether a part of the source was left out, which other files may still name.
    """

    edge_ids: Sequence[Hashable] | None = None
    nodes: Mapping[Hashable, Attributes] = field(default_factory=dict)
    edges: Mapping[int, Attributes] = field(default_factory=dict)
    metadata: Attributes = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    network_type: str = "undirected"
    node_weights: Mapping[Hashable, float] = field(default_factory=dict)
    incidences: Incidences | None = None
    weighted: bool = False
    nouns: tuple[str, str] = NOUNS
    selected: bool = False


class Hypergraph:
    """Nodes, and hyperedges that are sets of them.

    Args:
        edges: Each an iterable of node ids; or a dict, Series or frame of them by hyperedge id. A
            repeated member counts once, None and NaN are padding, and a repeated hyperedge is kept.
        nodes: Ids to put first, in this order, isolated ones included. Other nodes follow in
            order of appearance.
        weights: A finite number of at least 0 for each hyperedge. By default 1.
        properties: A hashable value for each hyperedge, the name of a hyperedge attribute, or a
            function of the hyperedge's members. By default None.
        annotations: Ids, attributes and metadata to carry along.

    It cannot be changed, and keeps each of these as an attribute of the same name.

    >>> H = Hypergraph([[0, 1], [1, 2]], weights=[2, 3])
    >>> H.degrees.tolist()
    [2.0, 5.0, 3.0]
    """

    nodes: tuple[Hashable, ...]
    weights: np.ndarray
    properties: tuple[Hashable, ...]
    annotations: Annotations
    offsets: np.ndarray  # Hyperedge e holds the node positions members[offsets[e]:offsets[e + 1]].
    members: np.ndarray

    def __init__(
        self,
        edges: Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]],
        nodes: Iterable[Hashable] | None = None,
        weights: Iterable[float] | None = None,
        properties: Properties = None,
        annotations: Annotations | None = None,
    ) -> None:
        positions = {
            node: at for at, node in enumerate(dict.fromkeys(() if nodes is None else nodes))
        }
        edges, ids = _with_ids(edges)
        if ids is not None and (annotations is None or annotations.edge_ids is None):
            annotations = replace(annotations or Annotations(), edge_ids=ids)
            weights = [weights.get(x, 1) for x in ids] if isinstance(weights, Mapping) else weights
            if isinstance(properties, Mapping):
                properties = list(map(properties.get, ids))
        members: list[int] = []
        offsets = [0]
        for edge in edges:
            if isinstance(edge, str | bytes) or not isinstance(edge, Iterable):
                raise InputError(
                    f"hyperedge {len(offsets) - 1} is {edge!r}, not a collection of node ids"
                )
            members.extend(
                positions.setdefault(node, len(positions)) for node in dict.fromkeys(edge)
            )
            offsets.append(len(members))
        found = list(map(plain, positions))
        arrays: Any = (offsets, members)
        if not set(map(type, found)) <= {int, str} and any(map(is_missing, found)):
            real = ~np.array(list(map(is_missing, found)))
            kept = real[np.array(members, int)]
            arrays = (
                np.append(0, kept.cumsum())[offsets],
                (real.cumsum() - 1)[np.array(members, int)][kept],
            )
            found = list(map(whole, compress(found, real)))  # NaN made floats of the integers.
        built = self.from_arrays(found, arrays[0], arrays[1], weights, properties, annotations)
        vars(self).update(vars(built))

    @classmethod
    def from_arrays(
        cls,
        nodes: Iterable[Hashable],
        offsets: Any,
        members: Any,
        weights: Iterable[float] | None = None,
        properties: Properties = None,
        annotations: Annotations | None = None,
    ) -> "Hypergraph":
        """Build from CSR arrays of node positions, which must not repeat within a hyperedge."""
        hypergraph = cls.__new__(cls)
        state = vars(hypergraph)
        state["nodes"] = tuple(nodes)
        state["offsets"] = _frozen(offsets, np.int64)
        state["members"] = _frozen(members, np.int32)
        state["annotations"] = annotations or Annotations()
        state["weights"] = _frozen(hypergraph._checked_weights(weights), np.float64)
        state["properties"] = hypergraph._checked_properties(properties)
        return hypergraph

    def _checked_weights(self, weights: Iterable[float] | None) -> np.ndarray:
        count = len(self.edges)
        if weights is None:
            return np.ones(count)
        try:
            values = np.array(weights if isinstance(weights, np.ndarray) else list(weights), float)
        except (TypeError, ValueError) as error:
            raise InputError(f"weights must be numbers: {error}") from None
        if values.shape != (count,):
            raise InputError(f"there are {count} hyperedges but {values.size} weights")
        for edge in np.flatnonzero(~np.isfinite(values) | (values < 0))[:1]:
            ids = self.annotations.edge_ids
            raise InputError(
                f"hyperedge {int(edge) if ids is None else ids[edge]!r} has weight {values[edge]}; "
                "a weight must be finite and not negative"
            )
        return values

    def _checked_properties(self, properties: Properties) -> tuple[Hashable, ...]:
        count = len(self.edges)
        if properties is None:
            return (None,) * count
        if isinstance(properties, str):
            name, attributes = properties, self.annotations.edges
            known = {key for values in attributes.values() for key in values}
            if name not in known:
                each = self.annotations.incidences
                if each and any(name in values for values in each.attributes if values):
                    raise InputError(f"{name!r} varies within a hyperedge, so it is no property")
                raise InputError(
                    f"no hyperedge has the attribute {name!r}; "
                    f"the attributes are: {', '.join(sorted(map(str, known))) or 'none'}"
                )
            properties = (attributes.get(edge, {}).get(name) for edge in range(count))
        elif callable(properties):
            properties = map(properties, self.edges)
        values = tuple(properties)
        if not set(map(type, values)) <= {type(None), str, int}:
            # NaN differs from itself, so each one would be a property of its own.
            values = tuple(
                None if isinstance(value, float) and value != value else value
                for value in map(plain, values)
            )
        if len(values) != count:
            raise InputError(f"there are {count} hyperedges but {len(values)} properties")
        try:
            hash(values)
        except TypeError as error:
            raise InputError(f"a property must be a single value: {error}") from None
        return values

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("a Hypergraph cannot be changed; make a new one")

    def __repr__(self) -> str:
        return f"<Hypergraph: {len(self.nodes):,} nodes, {len(self.edges):,} hyperedges>"

    @property
    def edges(self) -> "Edges":
        """The hyperedges, each a tuple of node ids."""
        return Edges(self)

    @property
    def sizes(self) -> np.ndarray:
        """The number of nodes in each hyperedge."""
        return np.diff(self.offsets)

    @property
    def degrees(self) -> np.ndarray:
        """For each node, the total weight of its hyperedges."""
        return np.bincount(self.members, np.repeat(self.weights, self.sizes), len(self.nodes))

    @once
    def positions(self) -> Mapping[Hashable, int]:
        """The position of each id in `nodes`."""
        return {node: at for at, node in enumerate(self.nodes)}

    def size_counts(self) -> dict[int, int]:
        """The number of hyperedges of each size."""
        return _tally(self.sizes)

    def degree_counts(self) -> dict[int, int]:
        """The number of nodes that lie in each number of hyperedges."""
        return _tally(np.bincount(self.members, minlength=len(self.nodes)))

    def node_names(self) -> dict[Hashable, Any]:
        """The attribute `name`, or one such as `FullName`, or a `label` that differs by node."""
        keys = {key for has in self.annotations.nodes.values() for key in has}
        named = (x for x in keys if str(x).lower().endswith("name"))
        key = min(named, key=lambda x: (x != "name", x), default="label")
        names = {
            node: has[key]
            for node, has in self.annotations.nodes.items()
            if isinstance(has.get(key), str | int) and node in self.positions
        }
        texts = {x for x in names.values() if isinstance(x, str)}
        return names if key != "label" or len(texts) > NAMING * len(self.nodes) else {}

    def incidence(self) -> sparse.csr_array:
        """A new 0/1 matrix of shape (hyperedges, nodes)."""
        return sparse.csr_array(
            (np.ones(len(self.members)), self.members.copy(), self.offsets.copy()),
            shape=(len(self.edges), len(self.nodes)),
        )

    def dual(self) -> "Hypergraph":
        """The hypergraph whose nodes are the hyperedges, in their order, and the other way round.

        Ids, attributes and weights change sides. A property becomes the node attribute `property`.

        >>> Hypergraph({"soup": ["leek", "salt"], "bread": ["salt"]}).dual().edges
        [('soup',), ('soup', 'bread')]
        """
        notes, turned = self.annotations, self.incidence().T.tocsr()
        ids = tuple(range(len(self.edges)) if notes.edge_ids is None else notes.edge_ids)
        of_nodes = {ids[at]: values for at, values in notes.edges.items()}
        for one, value in zip(ids, self.properties, strict=True):
            if value is not None:
                of_nodes[one] = {**of_nodes.get(one, {}), "property": value}
        node, edge = notes.nouns
        each, weighted = notes.incidences, notes.weighted or (self.weights != 1).any()
        annotations = Annotations(
            edge_ids=self.nodes,
            nodes=of_nodes,
            edges={at: notes.nodes[x] for at, x in enumerate(self.nodes) if x in notes.nodes},
            metadata=notes.metadata,
            network_type="directed" if notes.network_type == "directed" else "undirected",
            node_weights=dict(zip(ids, self.weights.tolist(), strict=True)) if weighted else {},
            incidences=each and replace(each, edges=each.nodes, nodes=each.edges),
            nouns=(edge if edge != NOUNS[1] else NOUNS[0], node if node != NOUNS[0] else NOUNS[1]),
            selected=notes.selected,
        )
        weights = [notes.node_weights.get(node, 1) for node in self.nodes]
        properties = (notes.nodes.get(node, {}).get("property") for node in self.nodes)
        return Hypergraph.from_arrays(
            ids, turned.indptr, turned.indices, weights, properties, annotations
        )

    def select(
        self,
        *,
        sizes: Sizes = None,
        min_degree: int = 0,
        distinct: bool = False,
        largest: bool = False,
        where: str | Iterable[str] | None = None,
    ) -> "Hypergraph":
        """The part that meets all these conditions at once, whatever the input's order.

        Args:
            sizes: The least and the greatest size of a hyperedge; None is no limit.
            min_degree: Nodes in fewer hyperedges go, and their hyperedges stay without them.
            distinct: Keep only the heaviest of hyperedges with the same members and directions.
            largest: Keep only the connected component with the most nodes.
            where: Conditions on hyperedges' attributes or `weight`, such as "year>=2020".

        Returns:
            That part with its ids, weights and attributes, and a note on what was left out. A
            node that loses all its hyperedges goes too.

        Raises:
            InputError: If a condition makes no sense, or no hyperedge is left.

        >>> Hypergraph([[1, 2, 3], [2, 1], [2, 1], [4]]).select(sizes=(2, 25), distinct=True).edges
        [(1, 2, 3), (2, 1)]
        """
        from hedgerow.io.hypergraphs.filters import select  # It reads values as the readers do.

        return select(self, sizes, min_degree, distinct, largest, where)

    def annotated(self, **changes: Any) -> "Hypergraph":
        """The same hypergraph with some fields of its annotations replaced."""
        copy = Hypergraph.__new__(Hypergraph)
        vars(copy).update(vars(self), annotations=replace(self.annotations, **changes))
        return copy

    def noting(self, *notes: str) -> "Hypergraph":
        """The same hypergraph with more sentences for the summary, put first."""
        return self.annotated(notes=notes + self.annotations.notes)

    def with_properties(self, properties: Properties) -> "Hypergraph":
        """The same hypergraph with other hyperedge properties."""
        return Hypergraph.from_arrays(
            self.nodes, self.offsets, self.members, self.weights, properties, self.annotations
        )


class Edges(Sequence[tuple[Hashable, ...]]):
    """A hypergraph's hyperedges as tuples of ids, made only when asked for."""

    def __init__(self, hypergraph: Hypergraph) -> None:
        self._hypergraph = hypergraph

    def __len__(self) -> int:
        return len(self._hypergraph.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        edge = range(len(self))[index]
        if isinstance(edge, range):
            return [self[at] for at in edge]
        graph = self._hypergraph
        members = graph.members[graph.offsets[edge] : graph.offsets[edge + 1]]
        return tuple(map(graph.nodes.__getitem__, members.tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(self[:10]) if len(self) <= 10 else f"{repr(self[:10])[:-1]}, ...]"


def _with_ids(edges: Any) -> tuple[Any, tuple[Hashable, ...] | None]:
    if isinstance(edges, Mapping):
        return edges.values(), tuple(map(plain, edges))
    if isinstance(edges, pd.Series | pd.DataFrame):
        ids = tuple(edges.index.tolist()) if edges.index.is_unique else None
        return edges.to_numpy(object), ids
    return edges, None


def _tally(values: np.ndarray) -> dict[int, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _frozen(values: Any, dtype: type) -> np.ndarray:
    array: np.ndarray = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array


class HypergraphLike(Protocol):
    """A hypergraph of ours, XGI's or HyperNetX's."""

    @property
    def nodes(self) -> Iterable[Hashable]: ...

    @property
    def edges(self) -> Iterable[Any]: ...
