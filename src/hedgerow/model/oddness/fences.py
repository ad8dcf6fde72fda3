"""Where the usual values of any measure end: the one rule behind every `odd`."""

import numpy as np

BULK = 0.95  # So many of the values are usual, whatever they are.
MOST = 0.99  # No later value moves the fence, so that one error cannot hide the next.
STEPS = 2.5, 10  # The least and the greatest leap that parts odd values from usual ones.
FEW = 10  # Among so few values chance makes wide leaps, and it takes two steps.
WIDENING = 0.75  # Ten times the columns give a heavy tail ten times the chances to leap.


def fences(deviations: np.ndarray) -> np.ndarray:
    """For each column of deviations, the greatest that is not odd; infinite if all are 0 or NaN.

    The sorted deviations are followed outward until one is a whole step beyond the last. The step
    is their 90th percentile over their median, so a heavy tail gets a far fence. Zeros are left
    out, so a column that is mostly zeros is judged by its other cells.
    """
    ordered = np.sort(np.where(deviations > 0, deviations, np.inf), axis=0)
    counts, columns = np.isfinite(ordered).sum(axis=0), np.arange(ordered.shape[1])
    half, most, start, stop = (
        (share * (counts - 1)).astype(int) for share in (0.5, 0.9, BULK, MOST)
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        step = (ordered[most, columns] / ordered[half, columns]).clip(*STEPS)
        chances = (step / STEPS[0]) ** (WIDENING * np.log10(len(columns)))
        step = step ** (1 + FEW / counts) * chances
    ranks = np.arange(len(ordered))[:, None]
    leaps = np.roll(ordered, -1, axis=0) > step * ordered
    last = ((ranks >= start) & leaps | (ranks >= stop)).argmax(axis=0)
    return np.where(counts > 0, step * ordered[last, columns], np.inf)


def by_chance(worst: np.ndarray) -> float:
    """How many times past its fence a cell may lie, from that of each row's `worst` cell.

    Among many columns most rows have some cell that is far out, the more so if tails are heavy.
    """
    half, most = np.quantile(worst, [0.5, 0.8], method="lower").tolist()
    return max(1, most * np.clip((most / (half or 1)) ** 3, *STEPS))
