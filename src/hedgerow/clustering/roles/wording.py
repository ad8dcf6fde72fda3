"""Names and sentences that are true of a role's members."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hedgerow.core.hypergraph import NOUNS, Hypergraph
from hedgerow.core.words import short
from hedgerow.metric.features import amount_in_words

LEVELS = (5, "Very busy"), (1.4, "Busy"), (0.7, "Ordinary"), (0.35, "Quiet"), (0, "Very quiet")


class Activity(NamedTuple):
    """How busy each node is, and a phrase such as "in {} {edge}{s}" for an amount."""

    amounts: np.ndarray
    phrase: str
    edge: str = NOUNS[1]

    @classmethod
    def of(cls, graph: Hypergraph, weighted: bool) -> "Activity":
        edge = graph.annotations.nouns[1]
        if weighted and (graph.weights != 1).any():
            return cls(graph.degrees, "in {edge}s that weigh {} in all", edge)
        return cls(np.bincount(graph.members, minlength=len(graph.nodes)), "in {} {edge}{s}", edge)

    def busiest_first(self, role_of: np.ndarray) -> np.ndarray:
        """New numbers for the roles, by their median node as `in_words` is. -1 stays."""
        members = (self.amounts[role_of == role] for role in range(role_of.max() + 1))
        keys = np.array([(np.sort(own).mean(), _median(own)) for own in members])
        return np.append(np.argsort(np.lexsort(-keys.T)), -1)

    def in_words(self, members: np.ndarray) -> tuple[str, str]:
        """A word such as "Quiet" for these nodes, and the figures behind it."""
        if not (own := self.amounts[members]).any():
            return "Isolated", f"in no {self.edge}."
        low, middle, high = np.quantile(own, [0.1, 0.5, 0.9], method="inverted_cdf")
        # The least amount is added to both, so that one hyperedge more or less is no other level.
        usual, least = _median(self.amounts), self.amounts[self.amounts > 0].min()
        level = next(word for bar, word in LEVELS if (middle + least) / (usual + least) > bar)
        amount = self.phrase.format(_number(middle), edge=self.edge, s="s" * int(middle != 1))
        span = f"mostly from {_number(low)} to {_number(high)}, " * int(low < high)
        return level, f"typically {amount} ({span}against the usual {_number(usual)})."


def described(words: Sequence[tuple[str, str, str]]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Names that differ, and descriptions, from each role's (name, detail, sentence).

    Namesakes get their detail if that tells them apart, and are otherwise counted off.
    """
    plain, detailed = Counter(x[0] for x in words), Counter(x[:2] for x in words)
    names = [
        f"{name}, {detail}" if detail and detailed[name, detail] < plain[name] else name
        for name, detail, _ in words
    ]
    for name, uses in Counter(names).items():
        for number in range(1, uses + 1) if uses > 1 else ():
            names[names.index(name)] = f"{name} ({number} of {uses})"
    return tuple(names), tuple(f"{name}: {x[2]}" for name, x in zip(names, words, strict=True))


def _median(amounts: np.ndarray) -> float:
    return np.quantile(amounts, 0.5, method="inverted_cdf")


def _number(amount: float) -> str:
    return short(amount) if amount % 1 else amount_in_words(amount)
