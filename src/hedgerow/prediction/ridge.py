"""Kernel ridge regression on node features, as they are or smoothed over the layers.

Two nodes are alike by the product of their features, and by a Gaussian of their distance on the
leading axes. No n x n matrix is made: conjugate gradients need only products with it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from hedgerow.construction.layers import Layers
from hedgerow.core.kmeans import squared_distances
from hedgerow.parallel import serial_libraries
from hedgerow.prediction.known import Known

LANDMARKS = 1000
MAX_CELLS = 2**26  # Points times landmarks.
GAUSSIAN, SELF = 0.5, 0.3  # Beside 1 for the product. Smoothed, the last likens nodes that meet.
PENALTY = 0.5
ROUNDS = 40
SHARPNESS = 6  # From scores of about 0 to 1, to log odds. Calibration settles the rest.


@dataclass(frozen=True, eq=False)
class Likeness:
    """The kernel between points, as factors."""

    layers: Layers
    mean: np.ndarray
    squares: float
    gaussian: np.ndarray

    @classmethod
    def of(cls, layers: Layers) -> "Likeness":
        rows, embedding = layers.coordinates, layers.embedding - layers.embedding.mean(axis=0)
        mean = np.asarray(rows.mean(axis=0), np.float32)
        squares = float((rows * rows).sum(dtype=float) / len(embedding) - mean @ mean)
        count = min(len(embedding), LANDMARKS, max(100, MAX_CELLS // len(embedding)))
        chosen = np.linspace(0, len(embedding) - 1, count).astype(int)
        # Nystroem's approximation. scikit-learn's takes twice as long, and keeps null directions.
        with serial_libraries():
            near = squared_distances(embedding, embedding[chosen])
            near = np.exp(
                -near.clip(max=30 * (width := np.square(embedding).sum(axis=1).mean() or 1)) / width
            )
            values, vectors = np.linalg.eigh(near[chosen].astype(np.float64))
            kept = values > 1e-4 * values[-1] / np.sqrt(count)
            gaussian = near @ (vectors[:, kept] / np.sqrt(values[kept] / GAUSSIAN)).astype(
                np.float32
            )
        return cls(layers, mean, max(squares, 1e-9), gaussian)

    def times(self, values: np.ndarray) -> np.ndarray:
        """The kernel between vertices, times a column of values for each."""
        rows, copies = self.layers.coordinates, self.layers.copies
        summed = copies.T @ values
        slopes = (rows.T @ summed - np.outer(self.mean, summed.sum(axis=0))) / np.float32(
            self.squares
        )
        image = rows @ slopes - self.mean @ slopes + self.gaussian @ (self.gaussian.T @ summed)
        return copies @ image + np.float32(SELF) * values


@dataclass(frozen=True, eq=False)
class Ridge:
    """A likeness after a smoothing, scaled so that a node's likeness to itself is 1 on average."""

    likeness: Likeness
    smoothing: Any
    scale: float = 1

    @classmethod
    def of(cls, likeness: Likeness, by_company: float, by_neighbours: float) -> "Ridge":
        plain = cls(likeness, likeness.layers.smoothing(by_company, by_neighbours))
        probes = np.random.default_rng(0).choice(
            np.array([-1, 1], np.float32), (plain.smoothing.shape[0], 32)
        )
        with serial_libraries():
            return cls(likeness, plain.smoothing, float((probes * plain._times(probes)).mean()))

    def _times(self, values: np.ndarray) -> np.ndarray:
        image = self.smoothing.matmat(self.likeness.times(self.smoothing.rmatmat(values)))
        return image / np.float32(self.scale)

    def shares(self, known: Known, vertices: np.ndarray) -> np.ndarray:
        """The share of each label at `vertices`."""
        count, labelled = self.smoothing.shape[0], np.unique(known.vertices)
        targets = known.tally(count)[labelled].toarray().astype(np.float32)
        targets /= targets.sum(axis=1, keepdims=True)
        prior = targets.mean(axis=0)
        rest, direction = targets - prior, np.zeros((count, known.n_labels), np.float32)
        direction[labelled], scores = rest, np.tile(prior, (len(vertices), 1))
        squares = start = np.square(rest).sum(axis=0) + np.float32(1e-20)
        with serial_libraries():
            for _ in range(ROUNDS):
                image = self._times(direction)
                moved = image[labelled] + np.float32(PENALTY) * direction[labelled]
                length = squares / (direction[labelled] * moved).sum(axis=0).clip(1e-20)
                scores += length * image[vertices]
                rest -= length * moved
                before, squares = squares, np.square(rest).sum(axis=0) + np.float32(1e-20)
                if squares.sum() <= 1e-3 * start.sum():
                    break
                direction[labelled] = rest + squares / before * direction[labelled]
        shares = scores.astype(np.float64)
        return softmax(SHARPNESS * shares, axis=1) if known.amounts is None else shares
