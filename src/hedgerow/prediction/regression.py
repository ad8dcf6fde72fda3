"""Regressions with a unit ridge penalty, on dense or sparse rows: logistic, or linear for amounts.

The logistic one is not scikit-learn's, which warns and fails on the tiny, one-label training sets
that cross-validation can make. Its L-BFGS is not SciPy's, which took three times as long with a
slope for each word and label: it works in double precision, and attends to bounds.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from hedgerow.parallel import serial_libraries
from hedgerow.prediction.known import Known

MAX_TRAINING = 20_000  # Dense rows. Sparse ones have more slopes, and get five times as many.
ROUNDS = 100
MEMORY = 8


def regression_shares(
    features: Any, known: Known, vertices: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The share of each label at `vertices`, learned from the known vertices' features."""
    slopes = regression_slopes(features, known, random)
    with serial_libraries():
        scores = features[vertices] @ slopes[:-1] + slopes[-1]
    return softmax(scores, axis=1) if known.amounts is None else scores


def regression_slopes(features: Any, known: Known, random: np.random.Generator) -> np.ndarray:
    """A column for each label, with its intercept last."""
    known = known.sample(MAX_TRAINING * (5 if sparse.issparse(features) else 1), random)
    if known.amounts is None:
        return _logistic_slopes(features, known)
    from sklearn.linear_model import Ridge  # Slow to load, and only amounts need it.

    with serial_libraries():
        line = Ridge().fit(features[known.vertices].astype(float), known.amounts)
    return np.vstack([np.outer(line.coef_, [-1, 1]), [1 - line.intercept_, line.intercept_]])


def _logistic_slopes(features: Any, known: Known) -> np.ndarray:
    """The intercept is -inf for a label that is not among the known ones."""
    present, codes = np.unique(known.codes, return_inverse=True)
    rows, each = features[known.vertices].astype(np.float32), np.arange(len(known))
    # Centred rows, and each slope in units of its column's length, take far fewer rounds.
    mean = np.asarray(rows.mean(axis=0), np.float32)
    squares = np.append((rows * rows).sum(axis=0) - len(known) * mean**2, len(known)).clip(0)
    units = ((1 + squares / len(present) / 4) ** -0.5).astype(np.float32)[:, None]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = (point := point * units)[:-1], point[-1]
        scores = rows @ slopes + (intercepts - mean @ slopes)
        scores -= scores.max(axis=1, keepdims=True)
        errors = np.exp(scores.clip(-30))
        totals = errors.sum(axis=1)
        errors /= totals[:, None]
        errors[each, codes] -= 1
        sums = errors.sum(axis=0)
        gradient = np.vstack([rows.T @ errors - np.outer(mean, sums) + slopes, sums]) * units
        value = (np.log(totals) - scores[each, codes]).sum(dtype=float)
        return value + np.square(slopes).sum(dtype=float) / 2, gradient

    with serial_libraries():
        best = _minimum(loss, np.zeros((len(units), len(present)), np.float32)) * units
        best[-1] -= mean @ best[:-1]
    solution = np.zeros((len(units), known.n_labels))
    solution[-1] = -np.inf
    solution[:, present] = best
    return solution


def _minimum(loss: Callable[[np.ndarray], tuple[float, np.ndarray]], point: np.ndarray) -> Any:
    """Limited-memory BFGS with a backtracking search, for a loss that is convex."""
    value, gradient = loss(point)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=MEMORY)
    for _ in range(ROUNDS):
        step, shares = -gradient, []
        for moved, change, product in reversed(history):
            shares.append(np.vdot(moved, step) / product)
            step -= shares[-1] * change
        if history:
            step *= history[-1][2] / np.vdot(history[-1][1], history[-1][1])
        for (moved, change, product), share in zip(history, reversed(shares), strict=True):
            step += (share - np.vdot(change, step) / product) * moved
        if (slope := -float(np.vdot(gradient, step))) <= 1e-5 * value + 1e-9:
            break
        for _ in range(20):
            new_value, new_gradient = loss(point + step)
            if new_value <= value - 1e-4 * slope:
                break
            step, slope = step / 4, slope / 4
        if (product := np.vdot(step, change := new_gradient - gradient)) <= 0:
            break
        history.append((step, change, product))
        point, value, gradient = point + step, new_value, new_gradient
    return point
