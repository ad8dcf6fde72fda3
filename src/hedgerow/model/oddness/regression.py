"""Each column as a linear function of the others, to find a cell that its row contradicts."""

from dataclasses import dataclass

import numpy as np

from hedgerow.construction.features.axes import project

LEVELS = 32  # A column's rarer categories count as missing.
PREDICTED = 0.5  # The others predict a term if they explain this share of its variance.
REACH = 4  # Spans from its median, within which a missing cell is taken to lie.
SLIGHT = 0.1  # Spans by which missing cells may move a prediction.
MOST_TERMS, ROWS_EACH = 200, 5  # It costs the square of the terms, and needs rows for each.


@dataclass(frozen=True, eq=False)
class Regression:
    """On terms: a number in spans, or 1 if a cell holds a certain category.

    Attributes:
        columns, codes: Each term's column, in order, and its category, or -1 for a number.
        slopes: Column t gives the residual of term t, from the terms and a last 1.
    """

    columns: np.ndarray
    codes: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(cls, spans: np.ndarray, levels: list[int]) -> "Regression | None":
        """All at once, by the inverse of the covariance; None if nothing is predicted."""
        sizes = np.clip(levels, 1, LEVELS)
        if sizes.sum() > min(MOST_TERMS, len(spans) / ROWS_EACH):
            return None
        columns = np.repeat(np.arange(len(sizes)), sizes)
        codes = np.concatenate([np.arange(min(x, LEVELS)) if x else [-1] for x in levels])
        terms = _terms(spans, columns, codes)
        mean = np.nansum(terms, axis=0, dtype=float) / (terms == terms).sum(axis=0).clip(1)
        centred = np.nan_to_num(terms - mean)
        covariance = centred.T @ centred / len(terms)
        variances = covariance.diagonal()
        precision = np.linalg.inv(covariance + np.diag(1e-3 * variances + 1e-12))
        # A column's categories do not predict each other.
        unexplained = np.linalg.inv(precision * (columns == columns[:, None]))
        predicted = unexplained.diagonal() < (1 - PREDICTED) * variances
        slopes = precision @ unexplained * predicted
        slopes = np.vstack([slopes, -mean @ slopes]).astype(np.float32)
        return cls(columns, codes, slopes) if predicted.any() else None

    def residuals(self, spans: np.ndarray) -> np.ndarray:
        """How far each cell lies above what the others predict; NaN if they do not."""
        terms = _terms(spans, self.columns, self.codes)
        residuals = project(terms, self.slopes[:-1]) + self.slopes[-1]
        # A missing cell might lie anywhere in reach, and that could account for the residual.
        doubt = project(np.isnan(terms), abs(self.slopes[:-1]))
        sure = (doubt < np.maximum(abs(residuals) / REACH, SLIGHT)) & (terms == terms)
        residuals = np.where(sure & (self.slopes.diagonal() > 0), residuals, np.nan)
        residuals = np.where(self.codes < 0, residuals, abs(residuals))
        return np.fmax.reduceat(residuals, np.unique(self.columns, return_index=True)[1], axis=1)


def _terms(spans: np.ndarray, columns: np.ndarray, codes: np.ndarray) -> np.ndarray:
    cells = spans[:, columns]
    held = np.where((cells >= 0) & (cells < LEVELS), cells == codes, np.nan)
    return np.where(codes < 0, cells, held)
