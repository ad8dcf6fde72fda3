"""From held-out answers: how often a share of the vote is right, and how to pool methods."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from hedgerow.model.labels import Calibration
from hedgerow.parallel import serial_libraries

# Over two dozen real tables, the line from a share's log odds to those of being right has about
# this shift, and a slope of 1: or of 2 for a blend, since the mean of two shares is timid.
USUAL_SHIFT = 0.3
SPREADS = np.array([0.7, 0.6])
FLOOR = 0.05  # Over the number of labels, added to a share, so that no one method has a veto.
POOLED_CELLS = 500_000


def calibrate(
    shares: np.ndarray, right: np.ndarray, weights: np.ndarray, blend: bool
) -> Calibration:
    """Platt's scaling of the winners' shares. With few answers it stays near the usual line."""
    doubt = 1 / (2 * weights.sum() + 3)
    odds, usual = logit(shares.clip(doubt, 1 - doubt)), np.array([1.0 + blend, USUAL_SHIFT])

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        scores, gaps = line[0] * odds + line[1], (line - usual) / SPREADS
        errors = weights * (expit(scores) - right)
        fit = -(weights * log_expit(np.where(right, scores, -scores))).sum()
        # A prior with long tails, which labels that are noise can overrule.
        pull = 4 * gaps / (3 + gaps**2) / SPREADS
        slopes = np.array([(errors * odds).sum(), errors.sum()])
        return fit + 2 * np.log1p(gaps**2 / 3).sum(), slopes + pull

    slope, shift = _least(loss, usual)
    return Calibration(float(slope), float(shift), float(doubt))


def evidence(shares: Sequence[np.ndarray], prior: np.ndarray) -> np.ndarray:
    """What `pooled` weighs: the log odds by each method, and last by the labels' frequency."""
    return np.log(np.array([*shares, np.broadcast_to(prior, shares[0].shape)]) + FLOOR / len(prior))


def pooled(logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return softmax(np.einsum("v,vij->ij", weights, logs), axis=1)


def pool_weights(logs: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The weights under which these labels are likeliest. No method's may be negative."""
    some = slice(None, None, 1 + logs[0].size // POOLED_CELLS)
    logs, codes = logs[:, some], codes[some]
    own = logs[:, np.arange(len(codes)), codes].sum(axis=1)
    start = np.append(np.full(len(logs) - 1, 1 / (len(logs) - 1)), 0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        shares, gap = pooled(logs, weights), weights - start
        value = -np.log(shares[np.arange(len(codes)), codes].clip(1e-300)).sum() + gap @ gap
        return value, np.einsum("ij,vij->v", shares, logs) - own + 2 * gap

    with serial_libraries():
        return _least(loss, start, 1e-6)


def _least(loss: Any, start: np.ndarray, tolerance: float | None = None) -> np.ndarray:
    """Where a loss that gives its gradient too is least. Only the last part may be negative."""
    from scipy.optimize import minimize  # Slow to load, and most commands predict nothing.

    bounds = [(0, None)] * (len(start) - 1) + [(None, None)]
    return np.round(minimize(loss, start, jac=True, bounds=bounds, tol=tolerance).x, 6)
