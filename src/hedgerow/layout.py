"""A place in the plane for every node, so that like rows, or nodes that meet, lie close.

Nodes start on the two leading axes, which keeps large gaps, and then follow UMAP's objective
(McInnes, Healy and Melville, 2018): each is drawn toward a random companion, and pushed from a few
random strangers. The clusters have no say in it.
"""

import numpy as np
from scipy import sparse

from hedgerow.construction.features.axes import principal_axes
from hedgerow.construction.features.sample import unscaled
from hedgerow.construction.features.views import View
from hedgerow.construction.search.nearest import nearest, neighbours_among
from hedgerow.core.distinct import mix
from hedgerow.core.jit import flat_kernel, inner_kernel
from hedgerow.core.laplacian import Laplacian
from hedgerow.core.tree import renumbered
from hedgerow.core.walk import Walk
from hedgerow.dataset import AXES, Dataset
from hedgerow.parallel import report_progress, serial_libraries

STEPS = 8_000_000
STEPS_PER_CALL = 500_000
STRANGERS = 4
COMPANIONS = 10
START_RADIUS = 6  # About that of a settled cloud: a wider start tears one cloud into clumps.
MOST_GAIN = 10  # A column's gaps count up to so many times its spread within its modes.
STEP_WEIGHT = 0.5  # Of categories and codes, which at full weight shatter every cloud.
RELATED, MOST_RELATED = 0.4, 2000  # The correlation that earns that weight; the most columns tried.
MANY_STEPS = 4
SMALL = 0.02  # A component with less of the nodes may be drawn in at the rim.
STRAYS = 600  # Beside the sample, the rows farthest from it, so that a rare group has its place.
TRIES = 2  # The nearer of so many companions pulls, or chance meetings would make one ball.
WALKS, WALK_STEPS = 16, 25
BLOCK_CELLS = 2**22


def layout(data: Dataset, seed: int = 0) -> np.ndarray:
    """Coordinates in [0, 1], of shape (nodes, 2); NaN for a blank row or a node that meets none."""
    random = np.random.default_rng(seed)
    with serial_libraries():
        if data.kind == "table":
            positions, of_node = _of_rows(data, random), data.points.of_row
            positions = _framed(positions, positions)
        elif data.layers is None:
            positions = _of_vertices(data.vertices.incidence, data.laplacian, random)
            of_node = data.vertices.of_node
        else:
            joined = data.layers.joined(0.5)
            positions = _of_vertices(joined.incidence, joined.laplacian(), random)
            of_node = joined.of_node
    return np.vstack([positions, [np.nan, np.nan]])[of_node]


def _of_rows(data: Dataset, random: np.random.Generator) -> np.ndarray:
    """A sample is laid out, and each other point goes beside its nearest in that."""
    spots, chosen = _spots(data, random), data.sample.chosen
    if spots.shape[1] == 2:
        return spots.astype(float)
    if len(chosen) < len(spots):
        near, squares = nearest(spots[chosen], spots, 2)
        strays = np.setdiff1d(np.argsort(-squares[:, 0], kind="stable")[:STRAYS], chosen)
        more, further = nearest(spots[strays], spots, 1) if len(strays) else (near, squares + 1)
        near = np.where(further[:, :1] < squares[:, :1], more[:, :1] + len(chosen), near)
        chosen = np.append(chosen, strays)
    if len(chosen) < 2:
        return np.zeros((len(spots), 2))
    members = np.column_stack(
        [np.arange(len(chosen)), neighbours_among(spots[chosen], COMPANIONS)[0]]
    )
    arrays = np.ones(members.size), members.ravel(), np.arange(len(chosen) + 1) * members.shape[1]
    positions = _settled(sparse.csr_array(arrays), spots[chosen], random, START_RADIUS, 1)
    if len(chosen) == len(spots) and (chosen[1:] > chosen[:-1]).all():
        return positions
    first, step = positions[near[:, 0]], positions[near[:, 1]] - positions[near[:, 0]]
    spacing = np.sqrt(2 * np.pi * START_RADIUS**2 / len(chosen))
    step *= np.hypot(*step.T)[:, None] < 1  # Never into a gap.
    return (
        first
        + step * random.random((len(spots), 1)) / 2
        + random.normal(0, spacing / 2, first.shape)
    )


def _spots(data: Dataset, random: np.random.Generator) -> np.ndarray:
    """Every point on a few leading axes. Ranks would close the gaps, so values count as such."""
    encoder, points = data.encoder, data.points
    steps = ~encoder.continuous[encoder.column_of]
    gains, known = encoder.gain[encoder.continuous], np.nan_to_num(data.sample.raw)
    counts = (
        (known == known.round()).all(axis=0)
        & (2 * encoder.span >= MANY_STEPS)
        & ~encoder.categorical
    )

    def coordinates(raw: np.ndarray) -> np.ndarray:
        raw = raw.copy()  # Each whole number is spread over its step, or it would be a strand.
        raw[:, counts] += random.random((len(raw), counts.sum())) - 0.5
        masked = encoder.masked(raw)
        opened = encoder.open(masked) * (gains.clip(max=MOST_GAIN) / gains).astype(np.float32)
        if not steps.any():
            return opened
        return np.hstack([opened, encoder.bounded(masked)[:, steps]])

    fitted = coordinates(data.sample.raw)
    columns = np.append(np.flatnonzero(encoder.continuous), encoder.column_of[steps])
    view = View.fit(fitted, _weights(fitted, columns, len(gains)), AXES).leading(AXES)
    if len(fitted) == len(points):
        return view(fitted)
    parts = np.array_split(np.arange(len(points)), 1 + len(points) * fitted.shape[1] // BLOCK_CELLS)
    return np.concatenate([view(coordinates(unscaled(data.compared, points, x))) for x in parts])


def _weights(coordinates: np.ndarray, columns: np.ndarray, first_step: int) -> np.ndarray:
    """A category that goes with no other column would only split every cloud alike, so it fades."""
    weights = np.where(np.arange(len(columns)) < first_step, 1, STEP_WEIGHT)
    if first_step < len(columns) <= MOST_RELATED:
        centred = np.nan_to_num(coordinates)
        centred -= centred.mean(axis=0)
        centred /= np.linalg.norm(centred, axis=0).clip(1e-30)
        links = abs(centred[:, first_step:].T @ centred) * (columns[first_step:, None] != columns)
        weights[first_step:] *= (links.max(axis=1) / RELATED).clip(0.1, 1)
    return weights


def _of_vertices(
    incidence: sparse.csr_array, laplacian: Laplacian, random: np.random.Generator
) -> np.ndarray:
    """The start is noise that a walk has smoothed, in which nodes of one group come to agree."""
    incidence = incidence[np.diff(incidence.indptr) > 1]
    linked = np.flatnonzero(incidence.sum(axis=0) * laplacian.null)
    positions = np.full((incidence.shape[1], 2), np.nan)
    if not len(linked):
        return positions
    incidence, laplacian = incidence[:, linked], laplacian.restricted(linked)
    walk, degrees = Walk.of(laplacian, np.float32), laplacian.null**2
    part = renumbered(laplacian.components())
    shares = (degrees / np.bincount(part, degrees)[part]).astype(np.float32)
    means = sparse.csr_array((shares, (part, np.arange(len(part)))))
    values = random.standard_normal((len(linked), WALKS), np.float32)
    for _ in range(WALK_STEPS):
        values = walk.step(values)
        values -= (means @ values)[part]
    counts = np.bincount(part)
    large = counts >= min(SMALL * len(part), counts.max())
    # Each large component starts on its own side.
    apart = random.standard_normal((len(counts), WALKS), np.float32) * large[:, None]
    values = values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-30) + apart[part]
    values[~large[part]] = values[large[part]][:: 1 + len(part) // 1000].mean(axis=0)
    found = _settled(incidence, values, random, START_RADIUS / 3, TRIES)
    positions[linked] = _framed(found, found[large[part]])
    return positions


def _settled(
    incidence: sparse.csr_array,
    spots: np.ndarray,
    random: np.random.Generator,
    radius: float,
    tries: int,
) -> np.ndarray:
    """Positions for vertices that each have a companion."""
    centred, positions = spots - spots.mean(axis=0), np.zeros((len(spots), 2))
    axes = principal_axes(centred, 2)[0]
    positions[:, : axes.shape[1]] = centred @ axes
    positions *= radius / (np.sqrt(2 * np.square(positions).mean()) or 1)
    positions += random.normal(0, 0.1, positions.shape)
    by_node, steps = incidence.T.tocsr(), int(np.clip(STEPS, 60 * len(spots), 1500 * len(spots)))
    parts = (incidence.indptr, incidence.indices, by_node.indptr, by_node.indices)
    arrays = [part.astype(np.int32) for part in parts]
    for start in range(0, steps, STEPS_PER_CALL):
        stop = min(steps, start + STEPS_PER_CALL)
        _relax(*arrays, positions, tries, start, stop, steps, np.uint64(random.integers(2**63)))
        report_progress("Drawing the map", stop, steps)
    return positions


def _framed(positions: np.ndarray, main: np.ndarray) -> np.ndarray:
    """Within the unit square. What lies far beyond the `main` ones is drawn in, but stays out."""
    centre = np.quantile(main, [0.002, 0.998], axis=0).mean(axis=0)
    offsets = positions - centre
    radii = np.hypot(*offsets.T).clip(1e-30)
    edge = np.quantile(np.hypot(*(main - centre).T), 0.998) or 1
    drawn = edge * (1 + 0.4 * np.tanh((radii / edge - 1) / 0.4))
    offsets *= np.where(radii > edge, drawn / radii, 1)[:, None]
    low, high = offsets.min(axis=0), offsets.max(axis=0)
    return 0.5 + (offsets - (low + high) / 2) / ((high - low).max() or 1)


@flat_kernel
def _relax(
    edge_offsets: np.ndarray,
    members: np.ndarray,
    node_offsets: np.ndarray,
    edges: np.ndarray,
    positions: np.ndarray,
    tries: int,
    start: int,
    stop: int,
    steps: int,
    state: np.uint64,
) -> None:
    for step in range(start, stop):
        node, rate = step % len(positions), 1 - step / steps
        for draw in range(1 + STRANGERS):
            other, least = node, np.inf
            for _ in range(0 if draw else tries):
                state, first = mix(state), node_offsets[node]
                edge = edges[first + _below(state, node_offsets[node + 1] - first)]
                first = edge_offsets[edge]
                met = members[first + _below(mix(~state), edge_offsets[edge + 1] - first)]
                x = positions[node, 0] - positions[met, 0]
                y = positions[node, 1] - positions[met, 1]
                if met != node and x * x + y * y < least:
                    other, least = met, x * x + y * y
            if draw:
                state = mix(state)
                other = _below(state, len(positions))
            x = positions[node, 0] - positions[other, 0]
            y = positions[node, 1] - positions[other, 1]
            square = x * x + y * y
            force = rate * (2 / (0.1 + square) if draw else -2) / (1 + square)
            positions[node, 0] += force * x
            positions[node, 1] += force * y
            if not draw:
                positions[other, 0] -= force * x / 2
                positions[other, 1] -= force * y / 2


@inner_kernel
def _below(word: np.uint64, limit: int) -> int:
    return np.int64(((word >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))  # type: ignore[return-value]
