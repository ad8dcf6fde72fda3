"""From held-out answers: how to weigh the methods, and how wide an amount's interval is."""

import numpy as np
from scipy.special import logit, softmax

from hedgerow.model.answers import MOST_IN_A_SET, Calibration, Pool, log_shares
from hedgerow.parallel import serial_libraries
from hedgerow.prediction.known import Known
from hedgerow.prediction.regression import regression_slopes

# With few labels the weights stay near these, which suit most real tables. Others share 1 evenly.
USUAL_WEIGHTS: dict[tuple[str, ...], tuple[float, ...]] = {
    ("propagation", "columns", "trees"): (0.25, 0.3, 0.6)
}
PULL = 4  # Towards the usual weights, in log likelihood for a squared unit.
LEAST_WEIGHT = 0.01  # So that even a useless method still breaks ties.
POOLED_CELLS = 500_000
COVERAGE = 0.9
ERRORS_IN_A_BAND, BANDS = 150, 8
BREADTHS = (1, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1)


def fit_pool(
    shares: dict[str, np.ndarray],
    hidden: Known,
    worth: np.ndarray,
    prior: np.ndarray,
) -> Pool:
    """The pool under which the hidden labels are likeliest.

    Args:
        shares: By method, a row for each entry of `hidden`.
        hidden: The labels that the methods did not see.
        worth: How much of an independent observation each entry is.
        prior: The share of each label.
    """
    from scipy.optimize import minimize  # Slow to load, and most commands predict nothing.

    methods, linear = tuple(shares), hidden.amounts is not None
    some = slice(None, None, 1 + len(hidden) * len(prior) // POOLED_CELLS)
    stack, worth = np.array([own[some] for own in shares.values()], float), worth[some]
    usual = np.array(USUAL_WEIGHTS.get(methods, [1 / len(methods)] * len(methods)))
    bounds: list[tuple[float | None, float | None]] = [(LEAST_WEIGHT, None)] * len(methods)
    if hidden.amounts is not None:
        usual /= usual.sum()
        moves, truth = stack[:, :, 1] - prior[1], hidden.amounts[some] - prior[1]

        def misfit(weights: np.ndarray) -> tuple[float, np.ndarray]:  # Gaussian, of any variance.
            errors = weights @ moves - truth
            squares, count = worth @ errors**2 + 1e-30, worth.sum()
            return count / 2 * np.log(squares), count / squares * moves @ (worth * errors)
    else:
        usual, bounds = np.append(usual, 0), [*bounds, (None, None)]
        of_prior = np.broadcast_to(np.log(prior.clip(1e-12)), stack.shape[1:])
        logs = np.concatenate([log_shares(stack), of_prior[None]])
        true = np.arange(len(worth)), hidden.codes[some]

        def misfit(weights: np.ndarray) -> tuple[float, np.ndarray]:
            errors = softmax(np.tensordot(weights, logs, 1), axis=1)
            value = -worth @ np.log(errors[true].clip(1e-300))
            errors[true] -= 1
            return value, np.tensordot(logs, errors * worth[:, None], 2)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient), gap = misfit(weights), weights - usual
        # The pull slackens with distance, so that plain evidence can overrule it.
        return value + PULL * np.log1p(gap @ gap), gradient + 2 * PULL * gap / (1 + gap @ gap)

    with serial_libraries():
        weights = minimize(loss, usual, jac=True, bounds=bounds, tol=1e-7).x
    return Pool(methods, weights.round(6), prior, linear)


def fit_votes(method: str, shares: np.ndarray, hidden: Known) -> Pool:
    """For the paper's votes, which must keep their winner: the best mix with even chances."""
    even = np.full(hidden.n_labels, 1 / hidden.n_labels)
    moves = shares - even
    # Least squares, with one more answer that was half right.
    weight = (moves[np.arange(len(hidden)), hidden.codes].sum() + 0.5) / (
        np.square(moves).sum() + 1
    )
    return Pool((method,), np.clip([weight], LEAST_WEIGHT, 1 - LEAST_WEIGHT), even, linear=True)


def error_bands(predicted: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """`Scale.errors`: conformal quantiles in bands of the prediction, as errors grow with it."""
    if not len(errors):
        return np.array([[0], [np.nan], [np.nan]])
    count = np.clip(len(errors) // ERRORS_IN_A_BAND, 1, BANDS)
    tails, bands = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], []
    for band in np.array_split(np.argsort(predicted, kind="stable"), count):
        low, high = np.quantile(errors[band], tails, method="weibull")
        bands.append((np.median(predicted[band]), min(low, 0), max(high, 0)))
    return np.transpose(bands)


def fit_sets(shares: np.ndarray, hidden: Known) -> tuple[Calibration, float]:
    """For sets of labels: Platt's scaling of the leading shares, and the breadth of best F1."""
    node_of, has = hidden.nodes()[1], np.zeros(shares.shape, bool)
    has[node_of, hidden.codes] = True

    def f1(breadth: float) -> float:
        given = shares >= breadth * shares.max(axis=1, keepdims=True)
        return float((2 * (given & has).sum(axis=1) / (given.sum(axis=1) + has.sum(axis=1))).sum())

    doubt = 1 / (2 * len(shares) + 3)
    count = min(MOST_IN_A_SET, shares.shape[1])
    leading = np.argpartition(-shares, count - 1, axis=1)[:, :count]
    odds = logit(np.take_along_axis(shares, leading, 1).clip(doubt, 1 - doubt)).ravel()
    # One sure hit and one sure miss, so that there is always a line.
    odds = np.append(odds, logit([doubt, 1 - doubt]).clip(-9, 9))
    hits = np.append(np.take_along_axis(has, leading, 1), [0, 1])
    pairs = Known(np.arange(len(hits)), hits, 2)
    slope, shift = np.diff(regression_slopes(odds[:, None], pairs, np.random.default_rng(0)))[:, 0]
    return Calibration(float(slope), float(shift), doubt), max(BREADTHS, key=f1)
