"""How well clusters keep each row with its neighbours."""

from collections.abc import Iterator

import numpy as np

from hedgerow.clustering.table.settings import SETTINGS


def leak(near: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The share of neighbours that the labels separate, and the share that chance would."""
    shares = np.bincount(labels) / len(labels)
    return float((labels[near] != labels[:, None]).mean()), float(1 - shares @ shares)


def merit(near: np.ndarray, labels: np.ndarray) -> float:
    """Modularity, partly normalised."""
    separated, chance = leak(near, labels)
    return float((chance - separated) / max(chance, 1e-9) ** SETTINGS.evenness)


def links_between(near: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How many neighbours join each two clusters, in either direction."""
    count = int(labels.max()) + 1
    ends = labels[:, None].astype(np.int64) * count + labels[near]
    links = np.bincount(ends.ravel(), minlength=count**2).reshape(count, count)
    return links + links.T


def touching_pairs(
    near: np.ndarray, labels: np.ndarray, allowed: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The rows of each cluster, and of the one that it touches most among those `allowed` to it."""
    links = (links_between(near, labels) + 1) * allowed
    np.fill_diagonal(links, 0)
    for one in np.flatnonzero(links.any(axis=1)):
        yield labels == one, labels == links[one].argmax()
