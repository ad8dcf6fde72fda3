"""Multinomial logistic regression with a unit ridge penalty.

It is not scikit-learn's, which warns and fails on the tiny, one-label training sets that
cross-validation can make, and takes 0.6 s to import.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from hedgerow.parallel import serial_libraries
from hedgerow.prediction.known import Known

MAX_TRAINING = 20_000


def logistic_shares(
    features: np.ndarray, known: Known, sites: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The probability of each label at `sites`, learned from the known sites' features."""
    slopes = logistic_slopes(features, known, random)
    with serial_libraries():
        return softmax(features[sites] @ slopes[:-1] + slopes[-1], axis=1)


def logistic_slopes(features: np.ndarray, known: Known, random: np.random.Generator) -> np.ndarray:
    """A column for each label, with its intercept last: -inf for a label that is not among them."""
    if len(known) > MAX_TRAINING:
        known = known[np.sort(random.choice(len(known), MAX_TRAINING, replace=False))]
    present, codes = np.unique(known.codes, return_inverse=True)
    rows, each = features[known.sites].astype(np.float64), np.arange(len(known))
    shape = (features.shape[1] + 1, len(present))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, intercepts = flat.reshape(shape)[:-1], flat.reshape(shape)[-1]
        logs = log_softmax(rows @ slopes + intercepts, axis=1)
        errors = np.exp(logs)
        errors[each, codes] -= 1
        gradient = np.vstack([rows.T @ errors + slopes, errors.sum(axis=0)])
        value = (slopes**2).sum() / 2 - logs[each, codes].sum()
        return value / len(known), gradient.ravel() / len(known)

    solution = np.zeros((shape[0], known.n_labels))
    solution[-1] = -np.inf
    with serial_libraries():
        options = {"maxiter": 100, "gtol": 1e-4}
        fit = minimize(loss, np.zeros(shape).ravel(), method="L-BFGS-B", jac=True, options=options)
    solution[:, present] = fit.x.reshape(shape)
    return solution
