"""The one way to thin out rows that are already in an order set by their content."""

import numpy as np


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """All of the rows or, if they are more, `most` at even steps."""
    if len(rows) <= most:
        return rows
    return rows[np.linspace(0, len(rows) - 1, most).round().astype(np.int64)]
