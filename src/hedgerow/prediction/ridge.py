"""Kernel ridge regression on node features, as they are or smoothed over the layers.

Two nodes are alike by the product of their features, and by a Gaussian of their distance on the
leading axes. No n x n matrix is made: conjugate gradients need only products with it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator
from scipy.special import softmax

from hedgerow.construction.layers import Layers
from hedgerow.core.kmeans import squared_distances
from hedgerow.parallel import map_blocks, serial_libraries
from hedgerow.prediction.known import Known

LANDMARKS = 1000
MAX_CELLS = 2**26  # Points times landmarks.
JITTER = 1e-4  # Keeps the landmarks' kernel invertible, despite rounding in single precision.
POINTS_PER_TASK = 4096
GAUSSIAN, SELF = 0.5, 0.3  # Beside 1 for the product. Smoothed, the last likens nodes that meet.
PENALTY = 0.5
ROUNDS = 40
PROBES = 32  # More than the leading axes of the features.
SHARPNESS = 6  # From scores of about 0 to 1, to log odds. Calibration settles the rest.


@dataclass(frozen=True, eq=False)
class Likeness:
    """The kernel between points, as factors. The Gaussian's is `to_landmarks @ whitening`."""

    copies: sparse.csr_array
    rows: Any
    mean: np.ndarray
    squares: float
    to_landmarks: np.ndarray
    whitening: np.ndarray

    @classmethod
    def of(cls, layers: Layers) -> "Likeness":
        rows, embedding = layers.coordinates, layers.embedding - layers.embedding.mean(axis=0)
        mean = np.asarray(rows.mean(axis=0), np.float32)
        squares = float((rows * rows).sum(dtype=float) / len(embedding) - mean @ mean)
        count = min(len(embedding), LANDMARKS, max(100, MAX_CELLS // len(embedding)))
        chosen = np.linspace(0, len(embedding) - 1, count).astype(int)
        width = np.square(embedding).sum(axis=1).mean() or 1
        # Nystroem's approximation. scikit-learn's takes a whole SVD, several times as long.
        near = np.empty((len(embedding), count), np.float32)

        def fill(part: slice) -> None:
            squares = squared_distances(embedding[part], embedding[chosen])
            np.exp((squares / -width).clip(-30), out=near[part])

        with serial_libraries():
            _by_parts(fill, len(near))
            among = near[chosen].astype(np.float64)
            among += np.eye(count) * JITTER * among.sum(axis=1).max() / np.sqrt(count)
            inverse_root = linalg.lapack.dtrtri(linalg.cholesky(among))[0]
        whitening = (np.sqrt(GAUSSIAN) * inverse_root).astype(np.float32)
        return cls(layers.copies, rows, mean, max(squares, 1e-9), near, whitening)

    def among(self, vertices: np.ndarray) -> "Likeness":
        """The kernel between these vertices alone."""
        copies = self.copies[vertices]
        points = np.unique(copies.indices)
        rows, near = self.rows[points], self.to_landmarks[points]
        return replace(self, copies=copies[:, points], rows=rows, to_landmarks=near)

    def times(self, values: np.ndarray) -> np.ndarray:
        """The kernel between vertices, times a column of values for each."""
        rows, copies, near = self.rows, self.copies, self.to_landmarks
        summed = copies.T @ values
        slopes = rows.T @ summed - np.outer(self.mean, summed.sum(axis=0))
        slopes /= np.float32(self.squares)
        at_landmarks = sum(_by_parts(lambda part: near[part].T @ summed[part], len(near)))
        weights = self.whitening @ (self.whitening.T @ at_landmarks)
        image = np.vstack(_by_parts(lambda part: near[part] @ weights, len(near)))
        image += rows @ slopes - self.mean @ slopes
        return copies @ image + np.float32(SELF) * values


def _by_parts(function: Callable[[slice], Any], count: int) -> list[Any]:
    """The parts do not depend on the number of threads, so no sum does."""
    starts = range(0, count or 1, POINTS_PER_TASK)
    return list(map_blocks(function, [(slice(at, at + POINTS_PER_TASK),) for at in starts]))


@dataclass(frozen=True, eq=False)
class Ridge:
    """A likeness, perhaps after a smoothing.

    Attributes:
        scale: What makes a node's likeness to itself 1 on average.
        leading: A few columns whose products are most of the scaled likeness.
    """

    likeness: Likeness
    smoothing: LinearOperator | None
    scale: float
    leading: np.ndarray

    @classmethod
    def of(cls, likeness: Likeness, smoothing: LinearOperator | None = None) -> "Ridge":
        signs = np.array([-1, 1], np.float32)
        probes = np.random.default_rng(0).choice(signs, (likeness.copies.shape[0], PROBES))
        plain = cls(likeness, smoothing, 1, probes[:, :0])
        with serial_libraries():
            # The probes give the trace, and one more product the leading directions.
            image = plain._times(probes)
            scale, basis = float((probes * image).mean()), np.linalg.qr(image)[0]
            image = plain._times(basis) / np.float32(scale)
            values, vectors = np.linalg.eigh(basis.T @ image)
            kept = values > 1e-4 * values[-1]
            leading = image @ (vectors[:, kept] / np.sqrt(values[kept]))
        return cls(likeness, smoothing, scale, leading)

    def _times(self, values: np.ndarray) -> np.ndarray:
        if self.smoothing is None:
            image = self.likeness.times(values)
        else:
            image = self.smoothing.matmat(self.likeness.times(self.smoothing.rmatmat(values)))
        return image / np.float32(self.scale)

    def _preconditioner(self, labelled: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """A rough solver, from the leading columns alone (Frangella, Tropp and Udell, 2023)."""
        leading = self.leading[labelled].astype(np.float64)
        even = PENALTY + max(0, 1 - np.square(leading).sum() / len(labelled))
        inverse = np.linalg.inv(leading.T @ leading + even * np.eye(leading.shape[1]))
        return lambda rest: (rest - leading @ (inverse @ (leading.T @ rest))).astype(np.float32)

    def shares(self, known: Known, vertices: np.ndarray) -> np.ndarray:
        """The share of each label at `vertices`."""
        used = np.union1d(known.vertices, vertices)
        if self.smoothing is None and len(used) < len(self.leading):  # No other vertex has a say.
            part = replace(self, likeness=self.likeness.among(used), leading=self.leading[used])
            known = replace(known, vertices=np.searchsorted(used, known.vertices))
            return part.shares(known, np.searchsorted(used, vertices))
        count, labelled = len(self.leading), np.unique(known.vertices)
        targets = known.tally(count)[labelled].toarray().astype(np.float32)
        targets /= targets.sum(axis=1, keepdims=True)
        prior = targets.mean(axis=0)
        rest, direction = targets - prior, np.zeros((count, known.n_labels), np.float32)
        scores, enough = np.tile(prior, (len(vertices), 1)), 1e-3 * np.square(rest).sum()
        squares = np.ones(known.n_labels, np.float32)
        with serial_libraries():
            roughly = self._preconditioner(labelled)
            for _ in range(ROUNDS):
                guess = roughly(rest)
                before, squares = squares, (rest * guess).sum(axis=0) + np.float32(1e-20)
                direction[labelled] = guess + squares / before * direction[labelled]
                image = self._times(direction)
                moved = image[labelled] + np.float32(PENALTY) * direction[labelled]
                length = squares / (direction[labelled] * moved).sum(axis=0).clip(1e-20)
                scores += length * image[vertices]
                rest -= length * moved
                if np.square(rest).sum() <= enough:
                    break
        shares = scores.astype(np.float64)
        return softmax(SHARPNESS * shares, axis=1) if known.amounts is None else shares
