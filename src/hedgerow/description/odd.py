"""Why a row or a node is odd, in the user's terms."""

from collections.abc import Hashable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainc

from hedgerow.clustering.result import Clustering
from hedgerow.columns.units import Units, percent
from hedgerow.construction.features.blocks import Embedded
from hedgerow.dataset import Dataset
from hedgerow.description.columns import qualified
from hedgerow.model.base import rows_at
from hedgerow.model.oddness.detector import BLAMED, UNUSUAL, Detector
from hedgerow.parallel import map_blocks

MOST = 50
AT_ONCE = 400  # Cells, whose distances from the sample stay in the processor's cache.
USUAL = "a usual one"  # What is expected of a text, a list or a vector.
LOOSE = 0.5  # A node with less of its company in its own cluster is hardly held by it.
STRAY = 0.05  # Of its hyperedges, any node may have so many elsewhere.
CHANCE = 0.001  # Of so loose a hold, under which a node is odd.


class _Blamed(NamedTuple):
    """A cell to blame, in words. `row` counts the rows that were asked about."""

    row: int
    column: Hashable
    side: str
    value: str
    expected: str


def oddest(data: Dataset, clustering: Clustering, values: bool) -> pd.DataFrame:
    """By node, the oddest first: `position`, `outlier` and `reason`.

    A reason gives a row's own values only with `values`.
    """
    scores, placed = clustering.outlier, clustering.labels >= 0
    listed = scores > UNUSUAL if data.kind == "table" else clustering.confidence < LOOSE
    rows = np.flatnonzero(listed & placed)
    rows = rows[np.lexsort((data.vertices.of_node[rows], -scores[rows]))[:MOST]]
    if clustering.model is None:
        reasons = _hold_in_words(clustering, _usual_hold(clustering), rows)
    else:
        chosen = np.isin(np.arange(len(scores)), rows)
        why = of_rows(data, clustering.model.scorer, scores * chosen, values)
        reasons = why["reason"][rows].tolist()
    frame = pd.DataFrame({"position": rows, "outlier": scores[rows], "reason": reasons})
    return frame.set_axis(
        pd.Index([data.nodes[at] for at in rows.tolist()], name="node", tupleize_cols=False)
    )


def of_nodes(data: Dataset, clustering: Clustering) -> pd.DataFrame:
    """The columns of `outliers`, by position.

    A node is odd if its cluster holds it less than half as much as it holds most of its nodes, in
    too many hyperedges for chance: a binomial test.
    """
    held, usual, placed = clustering.confidence, _usual_hold(clustering), clustering.labels >= 0
    degrees = data.vertices.incidence.sum(axis=0)[data.vertices.of_node]
    chance = betainc((degrees * (1 - held)).clip(1e-9), degrees * held + 1, (1 - usual).clip(STRAY))
    odd = placed & (held < usual / 2) & (chance < CHANCE)
    reasons = _hold_in_words(clustering, usual, np.arange(len(held)))
    blamed = placed & (held < LOOSE)
    frame = pd.DataFrame({"score": clustering.outlier, "odd": odd})
    return frame.assign(
        odd_in=np.where(blamed, "neighbourhood", ""),
        expected=np.where(blamed, list(map(cache(percent), usual.tolist())), ""),
        reason=np.where(placed, reasons, "it is in no cluster"),
    )


def _usual_hold(clustering: Clustering) -> np.ndarray:
    """For each node, the median confidence in its cluster."""
    held = pd.Series(clustering.confidence)
    return held.groupby(clustering.labels).transform("median").to_numpy()


def _hold_in_words(clustering: Clustering, usual: np.ndarray, nodes: np.ndarray) -> list[str]:
    words = cache(percent)
    return [
        f"{words(own)} of its company is in its own cluster, against the usual {words(other)}"
        for own, other in np.column_stack([clustering.confidence, usual])[nodes].tolist()
    ]


def of_rows(
    data: Dataset, detector: Detector, scores: np.ndarray, values: bool = True
) -> pd.DataFrame:
    """`odd_in`, `expected` and `reason`, by the position of each row whose score is unusual."""
    rows = np.flatnonzero(scores > UNUSUAL)
    points, inverse = np.unique(data.points.of_row[rows], return_inverse=True)
    blamed: list[list[_Blamed]] = [[] for _ in points]
    for cell in _cells(data, detector, points):
        blamed[cell.row] = [*blamed[cell.row], cell][:BLAMED]

    def reason(x: _Blamed) -> str:
        differs = values and x.value != x.expected  # A rare category may be its own best guess.
        return qualified(x.column, x.side) + f" ({x.value} against {x.expected})" * differs

    words = [
        (
            ", ".join(str(cell.column) for cell in cells),
            "; ".join(cell.expected for cell in cells),
            ", ".join(map(reason, cells)) or "no single column",
        )
        for cells in blamed
    ]
    return pd.DataFrame(words, None, ["odd_in", "expected", "reason"]).take(inverse).set_axis(rows)


def _cells(data: Dataset, detector: Detector, points: np.ndarray) -> Iterator[_Blamed]:
    if not len(points):
        return
    asked, names = rows_at(data, points), data.points.columns.tolist()
    raw, block_of = asked.raw, data.points.block_of
    blame = np.concatenate(list(asked.map(lambda x: detector.score(x.raw, x.strains)[1])))
    forms = [data.compared.schema.forms[name] for name in names]
    units = cache(lambda c: Units.of(forms[c], np.sort(pd.Series(data.sample.raw[:, c]).dropna())))
    cells = np.argwhere(blame >= 0)
    parts = [(x[:, 0], blame[tuple(x.T)]) for x in np.array_split(cells, 1 + len(cells) // AT_ONCE)]
    expected = map_blocks(lambda rows, columns: detector.expected(raw[rows], columns), parts)
    for (rows, columns), found in zip(parts, expected, strict=True):
        for row, c, usual in zip(rows.tolist(), columns.tolist(), found.tolist(), strict=True):
            if block_of[c] >= 0:
                yield from _of_block(data, data.blocks[block_of[c]], points[row], row)
                continue
            own = raw[row, c]
            if forms[c].kind == "category":
                side, words = "unusual", [str(forms[c].levels[int(x)]) for x in (own, usual)]
            else:
                is_flag = units(c).whole and units(c).spread == 1 and own in (0, 1)  # Yes or no.
                has_side = abs(own - usual) > 0 and not is_flag
                side = units(c).sides[int(own > usual)] if has_side else "unusual"
                words = [units(c).words(own), units(c).words(usual)]
            yield _Blamed(row, names[c], side, *words)


def _of_block(data: Dataset, embedded: Embedded, point: int, at: int) -> Iterator[_Blamed]:
    """Its column; or a sparse row's heaviest, beside what the average row of its total has."""
    block, matrix, row = embedded.block, data.table.matrix, data.points.first_row[point]
    if block.kind != "sparse" or matrix is None or block.reduction is None:
        yield _Blamed(at, block.name, "unusual", USUAL, USUAL)
        return
    own = matrix.values[[row]]
    for name in block.blamed(embedded.weighted, row):
        share = block.reduction.usual[block.reduction.columns.index(name)]
        usual, value = (
            float(f"{share * abs(own.data).sum():.2g}"),
            own[0, matrix.columns.get_loc(name)],
        )
        side = "higher" if value > usual else "lower"
        yield _Blamed(at, name, side, f"{value:g}", f"{usual:g}")
