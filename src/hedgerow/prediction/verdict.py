"""What the labels follow, in a word and in a sentence, and how much each source gave."""

import numpy as np

from hedgerow.prediction.selection import Scores
from hedgerow.prediction.task import BY_FEATURES, BY_HYPEREDGES, Task

_FOLLOWED = {
    "groups": "The labels follow groups, as nodes that meet share them",
    "company": "The labels follow company, as nodes that meet the same kinds of node share them",
    "roles": "The labels follow roles, as nodes with like counts of hyperedges share them",
    "features": "The labels follow the features more than the hyperedges",
}
IN_WORDS = {
    "propagation": "letting labels spread to neighbours",
    "label_profiles": "learning from the labels of a node's company",
    "memberships": "learning from which hyperedges a node is in",
    "knn_all": "a vote of the nodes with the most similar counts",
    "knn_one": "a vote of a few nodes with the most similar counts",
    "columns": "a regression on the columns",
    "blend": "a regression averaged with the neighbours' labels",
    "features": "learning from the features alone",
    "smoothed": "learning from the features of a node and its company",
    "combined": "pooling hyperedges and features",
    "majority": "always answering the commonest",
}
CLOSE = 0.7  # A simpler method that has this share of the lead explains it.


def verdict(scores: Scores, task: Task, method: str) -> tuple[str, str]:
    """A key of `_FOLLOWED` or "neither", and a sentence with the figures of the method used."""
    if task.known.n_labels < 2:
        return "neither", "Only one label is known, so there is nothing to tell apart."
    if not len(scores):
        same = f"The labelled {task.data.noun}s are all the same"
        return "neither", f"{same}, so the predictions could not be tested."
    top, baseline = scores.accuracy(method), scores.baseline
    right = "a right first label for" if task.known.owners is not None else "the label right for"
    figures = (
        f"{IN_WORDS[method]} (method {method}) gets {right} {top:.0%} of {len(scores):,} "
        f"held-out {task.data.noun}s, against {baseline:.0%} for {IN_WORDS['majority']}"
    )
    if not scores.beats_baseline(method):
        return "neither", (
            f"As far as the known labels show, this is no better than a guess: {figures}. "
            "Do not rely on the predictions."
        )
    if task.data.kind == "table":
        return "groups", f"The labels follow groups of similar rows: {figures}."

    def explains(name: str) -> bool:
        lead = scores.beats_baseline(name) and scores.accuracy(name) - baseline
        return lead >= CLOSE * (alone(scores).get("hyperedges", top) - baseline)

    if (share := sources(scores).get("features", 0)) > CLOSE:
        follows = "features"
    elif method in ("knn_all", "knn_one"):
        follows = "roles"
    else:
        follows = "company" if method != "memberships" and not explains("propagation") else "groups"
    also = ", and the features too" * (1 - CLOSE < share <= CLOSE)
    return follows, f"{_FOLLOWED[follows]}{also}: {figures}."


def alone(scores: Scores) -> dict[str, float]:
    """With features, the accuracy of the best method that uses each source alone."""
    sides = {"hyperedges": BY_HYPEREDGES, "features": BY_FEATURES}
    tried = {side: [x for x in names if x in scores.held] for side, names in sides.items()}
    if not len(scores) or not all(tried.values()):
        return {}
    return {side: max(map(scores.accuracy, names)) for side, names in tried.items()}


def sources(scores: Scores) -> dict[str, float]:
    """Each source's share of the lead over the baseline: the mean of what it gains alone, and of
    what it adds to the other."""
    if not (each := alone(scores)):
        return {}
    gains = np.array([*each.values(), max(map(scores.accuracy, scores.held))]) - scores.baseline
    gains = gains.clip(0)
    first = (gains[0] + gains[2] - gains[1]) / 2 / gains[2] if gains[2] else 0.5
    return {"hyperedges": float(first), "features": float(1 - first)}
