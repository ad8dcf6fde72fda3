"""What clusters are described by: numbers, and flags that a row has or lacks."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.columns.forms import Form
from hedgerow.columns.matrix import Matrix
from hedgerow.columns.table import Table
from hedgerow.columns.units import TICK_WORDS, Units
from hedgerow.columns.words import are_common
from hedgerow.core.names import distinct, folded
from hedgerow.core.once import once
from hedgerow.core.sampling import evenly
from hedgerow.core.sorting import argsort_rows
from hedgerow.core.words import abridged
from hedgerow.dataset import Dataset
from hedgerow.parallel import map_blocks

BINS = 32
QUESTION_WORDS = 6
BLOCK_CELLS = 2**20
MOST_VALUES = 30  # A node attribute with more is likelier an id than a kind.


class Flags(NamedTuple):
    """Categories, the two values of a yes-or-no column, gaps, sparse columns and terms.

    Attributes:
        held: 0/1, of shape (rows, flags).
        columns, values: What each flag stands for. The value is `GAP` or `PRESENT` if it has none.
        gap_of: The flag of the rows in which a flag is unknown, or -1.
    """

    held: sparse.csc_array
    columns: list[Hashable]
    values: list[Any]
    gap_of: np.ndarray


GAP, PRESENT = object(), object()


class Term(NamedTuple):
    """A word of a column of text, or an item of a column of lists."""

    column: Hashable
    word: str

    def __str__(self) -> str:
        return f'{title(self.column)} has "{self.word}"'


@dataclass(frozen=True, eq=False)
class Columns:
    """Every column of a table, or all that is known of a hypergraph's nodes."""

    frame: pd.DataFrame
    forms: Mapping[Hashable, Form]
    matrix: Matrix | None
    terms: Sequence[Matrix] = ()
    _units: dict[int, Units] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset) -> "Columns":
        if data.kind == "table":
            return cls(
                data.table.features, data.table.schema.forms, data.table.matrix, _terms(data.table)
            )
        frame = _of_nodes(data)
        if data.features is None:
            return cls(frame, {}, None)
        table = data.features.table
        rows = np.array([data.positions[node] for node in table.nodes])
        own = table.features.set_axis(rows).reindex(frame.index)
        frame = pd.concat([own, frame], axis=1)
        frame.columns = pd.Index(distinct(frame.columns), tupleize_cols=False)
        cells = (np.ones(len(rows)), (rows, np.arange(len(rows))))
        to_nodes = sparse.csr_array(cells, (len(frame), len(rows)))
        matrix = table.matrix and Matrix(to_nodes @ table.matrix.values, table.matrix.columns)
        terms = [Matrix(to_nodes @ x.values, x.columns) for x in _terms(table)]
        return cls(frame, table.schema.forms, matrix, terms)

    @once
    def _numeric(self) -> tuple[list[Hashable], np.ndarray, np.ndarray]:
        frame = self.frame.select_dtypes(exclude="category")
        values = frame.to_numpy(np.float64).T
        some = evenly(values.T, 50).T
        suspects = np.flatnonzero(((some == 0) | (some == 1) | np.isnan(some)).all(axis=1))
        binary = np.zeros(len(values), bool)
        for at in suspects:
            cells, form = values[at], self.forms.get(frame.columns[at], Form())
            binary[at] = (
                form.kind in ("number", "tick") and np.isin(cells[cells == cells], (0, 1)).all()
            )
        return frame.columns.tolist(), values, binary

    @once
    def names(self) -> list[Hashable]:
        """Of the numbers."""
        names, _, binary = self._numeric
        return [names[at] for at in np.flatnonzero(~binary)]

    @once
    def numbers(self) -> np.ndarray:
        """Of shape (columns, rows). A column of 0 and 1 is not among them."""
        _, values, binary = self._numeric
        return values[~binary] if binary.any() else values

    def blocks(self) -> list[tuple[slice]]:
        """Runs of the numbers, each small enough to copy."""
        width = max(4, BLOCK_CELLS // len(self.frame))
        return [(slice(at, at + width),) for at in range(0, max(1, len(self.names)), width)]

    @once
    def order(self) -> np.ndarray:
        """For each number, the rows by its value, the missing ones last."""
        order = np.empty(self.numbers.shape, np.int32)

        def of_block(part: slice) -> None:
            order[part] = argsort_rows(np.ascontiguousarray(self.numbers[part]))

        list(map_blocks(of_block, self.blocks()))
        return order

    def ordered(self, at: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows in which a number is known, by its value, and those values."""
        values = np.ascontiguousarray(self.numbers[at])[self.order[at]]
        known = np.searchsorted(values, np.inf)
        return self.order[at, :known], values[:known]

    @once
    def bins(self) -> np.ndarray:
        """Which of `BINS` equally full bins each number is in; `BINS` if it is missing."""
        order = self.order

        def of_block(part: slice) -> np.ndarray:
            values = np.ascontiguousarray(self.numbers[part])
            gaps = np.isnan(values)
            known = values.shape[1] - gaps.sum(axis=1, keepdims=True)
            bins = np.zeros(values.shape, np.uint8)
            cuts = np.take_along_axis(order[part], known * np.arange(1, BINS) // BINS, axis=1)
            for cut in np.take_along_axis(values, cuts, axis=1).T:
                bins += values > cut[:, None]
            bins[gaps] = BINS
            return bins

        return np.concatenate(list(map_blocks(of_block, self.blocks())))

    def units(self, at: int) -> Units:
        if at not in self._units:
            self._units[at] = Units.of(self.forms.get(self.names[at], Form()), self.ordered(at)[1])
        return self._units[at]

    @once
    def flags(self) -> Flags:
        """In the order of the table's columns."""
        names, numbers, binary = self._numeric
        number_of, gapped = dict(zip(names, range(len(names)), strict=True)), np.isnan(numbers)
        wanted = binary | gapped.any(axis=1)
        rows: list[np.ndarray] = [np.zeros(0, int)]
        columns: list[Hashable] = []
        sizes, values, gap_of = [0], [], []
        for name in self.frame.columns:
            if (at := number_of.get(name)) is None:
                cells = self.frame[name].cat
                levels, codes = cells.categories.tolist(), cells.codes.to_numpy()
            elif wanted[at]:
                levels = [0, 1] if binary[at] else []
                codes = np.where(gapped[at], -1, (numbers[at] == 1) & binary[at]).astype(np.int8)
            else:
                continue
            counts = np.bincount(codes.astype(int) + 1, minlength=len(levels) + 1 + (not levels))
            rows.append(np.argsort(codes, kind="stable")[: counts[: len(levels) + 1].sum()])
            sizes += counts[: len(levels) + 1].tolist()
            gap_of += [-1] + [len(columns)] * len(levels)
            columns += [name] * (len(levels) + 1)
            values += [GAP, *levels]
        arrays = (np.ones(sum(sizes), np.float32), np.concatenate(rows), np.cumsum(sizes))
        held = sparse.csc_array(arrays, (len(self.frame), len(columns)))
        for matrix in filter(None, (self.matrix, *self.terms)):
            used = np.flatnonzero(matrix.users)
            present = (matrix.values[:, used] != 0).astype(np.float32).tocsc()
            held = sparse.hstack([held, present], "csc")
            columns += matrix.columns[used].tolist()
            values += [PRESENT] * len(used)
            gap_of += [-1] * len(used)
        return Flags(held, columns, values, np.array(gap_of, int))

    def flag_to_tell(self, at: int) -> int:
        """The flag itself, unless it is a bare 0, which means nothing to a reader."""
        name, value = self.flags.columns[at], self.flags.values[at]
        if value == 0 and not self._is_tick(name) and self.frame[name].dtype != "category":
            return at + 1  # The column's 1.
        return at

    def _is_tick(self, name: Hashable) -> bool:
        return self.forms.get(name, Form()).kind == "tick"

    def flag_words(self, at: int) -> str:
        """What is true of the rows with a flag."""
        name, value = self.flags.columns[at], self.flags.values[at]
        if value is PRESENT:
            is_named = isinstance(name, Term) or (self.matrix is not None and self.matrix.named)
            return str(name) if is_named else f"column {name}"
        if self._is_tick(name):
            value = value if value is GAP else TICK_WORDS[value]
        return f"{title(name)} is {'missing' if value is GAP else value}"


def title(name: Hashable) -> str:
    """A column's name in a sentence. An array's columns have only numbers."""
    return f"column {name}" if isinstance(name, int) else abridged(name)


def qualified(name: Hashable, word: str) -> str:
    """Such as "higher income". A survey's question cannot follow the word, and so comes first."""
    is_question = "?" in str(name) or str(name).count(" ") >= QUESTION_WORDS
    return f"{title(name)} is {word}" if is_question else f"{word} {title(name)}"


def busy_names(data: Dataset) -> tuple[str, str]:
    """What a node's degree and the size of its hyperedges are called."""
    node, edge = data.listed.annotations.nouns
    size = "mean hyperedge size" if edge == "hyperedge" else f"number of {node}s per {edge}"
    return f"number of {edge}s", size


def _terms(table: Table) -> list[Matrix]:
    """Of each text or list, with a `Term` for a column's name. None is rare."""
    found = []
    for name, counts in table.blocks.items():
        if isinstance(counts, Matrix):
            common = are_common(counts)
            terms = [Term(name, word) for word in counts.columns[common]]
            found.append(Matrix(counts.values[:, common], pd.Index(terms, tupleize_cols=False)))
    return found


def _of_nodes(data: Dataset) -> pd.DataFrame:
    """How busy each node is, and its attributes that are kinds; never the labels."""
    incidence, of_node = data.vertices.incidence, data.vertices.of_node
    degrees, sizes = incidence.sum(axis=0)[of_node], np.diff(incidence.indptr) @ incidence
    degree, edge_size = busy_names(data)
    columns = {degree: degrees, edge_size: sizes[of_node] / np.where(degrees, degrees, 1)}
    attributes = [data.listed.annotations.nodes.get(node, {}) for node in data.nodes]
    for name in sorted({name for own in attributes for name in own} - {"name"}, key=str):
        cells = [own.get(name) for own in attributes]
        kinds = pd.Categorical([str(x) if isinstance(x, str | int) else None for x in cells])
        if folded(name) != folded(data.label_name) and 1 < len(kinds.categories) <= min(
            MOST_VALUES, len(cells) / 3
        ):
            columns.setdefault(name, kinds)
    return pd.DataFrame(columns)
