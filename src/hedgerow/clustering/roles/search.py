"""The search for roles by company: the count by held-out likelihood, and the test of chance."""

from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np
from scipy import sparse

from hedgerow.clustering.graph.chance import distinct, effective_count, shuffled_by_weight
from hedgerow.clustering.graph.modularity import MOST_RINGS, link_graph
from hedgerow.clustering.roles.blocks import BlockModel, Held
from hedgerow.core.once import once
from hedgerow.metric.sides import Sided
from hedgerow.parallel import map_blocks, serial_libraries

# A link is log(1 + time together / unit), in typical hyperedges. With the first, to meet at all
# says more than to meet again. The second is for data in which only the weights tell.
UNITS = 0.2, 3
EVEN = 0.8  # Weights whose effective count is this share of their number tell nothing.
WIDEST = 1e12  # A weight over the typical one, or under it.
FOLDS = 5
ENOUGH_HELD = 20_000  # Members of held-out hyperedges, after which more folds add little.
MOST_BY_DEFAULT = 32
PATIENCE = 3  # Counts past the best that are still tried.
PARSIMONY = 0.12  # Real data rewards ever finer roles a little: 10% more must gain 1.2% more.
MARGIN = 2  # Standard errors by which a gain must pass that of chance.


@dataclass(eq=False)
class Search:
    """The block models of one hypergraph, whose hyperedges are distinct and in random order."""

    edges: Sided
    seed: int

    @classmethod
    def of(cls, edges: Sided, seed: int) -> "Search":
        incidence, weights = distinct((edges.incidence, edges.weights))
        if len(weights):
            # Rounded, so that a weight and as many copies give the very same links.
            weights = (weights / np.median(weights)).clip(1 / WIDEST, WIDEST).astype(np.float32)
        edges = edges._replace(incidence=incidence, weights=weights.astype(float))
        return cls(edges.take(np.argsort(edges.draws(seed))), seed)

    def roles(self, count: int) -> np.ndarray:
        """Each vertex's role, or -1 if it has no company."""
        roles = np.full(len(self.edges.of_node), -1)
        models = [BlockModel(x, self.seed) for x in self._links(self._time_together(self.edges))]
        with serial_libraries():
            fits = list(map_blocks(BlockModel.fit, [(model, count) for model in models]))
        roles[models[0].has_company] = max(fits, key=lambda fit: fit.likelihood).roles
        return roles

    @once
    def best(self) -> tuple[int, float]:
        """The count that best predicts held-out links, and its gain; 1 if none clearly does."""
        best, most, tried = 1, 0.0, 1
        while counts := range(tried + 1, min(best + PATIENCE, MOST_BY_DEFAULT) + 1):
            for count, gain in zip(counts, self._gains(counts), strict=True):
                if gain / count**PARSIMONY > most / best**PARSIMONY:
                    best, most = count, gain
            tried = counts[-1]
        return (best, most) if self._passes(most, 0) else (1, 0.0)

    def beats_shuffle(self) -> bool:
        """Whether roles predict held-out links clearly better than they do after a shuffle."""
        (count, gain), edges = self.best, self.edges
        if count == 1:
            return False
        members = shuffled_by_weight(edges.undirected(), edges.weights, self.seed)
        return self._passes(gain, Search(edges.dealt(members, self.seed), self.seed)._gain(count))

    def _passes(self, gain: float, chance: float) -> bool:
        # The log of a likelihood ratio has a variance of about twice its mean.
        pairs = max(1, min(self.edges.incidence.nnz, FOLDS * ENOUGH_HELD)) / 2
        return bool(gain - chance > MARGIN * np.sqrt(2 * (gain + max(chance, 0)) / pairs))

    def _gains(self, counts: range) -> list[float]:
        """Side by side. The vectors come first, or they would depend on which thread asked."""
        with serial_libraries():
            for model, _ in chain(*self._folds):
                model.leading(min(counts[-1], model.size))
        return list(map_blocks(self._gain, [(count,) for count in counts]))

    def _gain(self, count: int) -> float:
        """The held-out gain, under the unit that gives most evidence."""
        gains = np.zeros(len(UNITS))
        with serial_libraries():
            for fold in self._folds:
                for unit, (model, held) in enumerate(fold):
                    worth = model.evidence / fold[0][0].evidence
                    gains[unit] += worth * model.held_out_gain(model.fit(count, 3).roles, held)
        return float(gains.max() / max(1, len(self._folds)))

    @once
    def _folds(self) -> list[list[tuple[BlockModel, Held]]]:
        """For each fold and unit, a model of most links, and the rest.

        A pair is held out with the fold of hyperedges in which it meets most. Then neither its own
        repeats nor the other members of its hyperedge give it away.
        """
        count, members = len(self.edges.weights), self.edges.incidence.nnz
        if count < FOLDS:
            return []
        each = [self.edges.take(np.arange(fold, count, FOLDS)) for fold in range(FOLDS)]
        parts = list(map_blocks(self._time_together, [(edges,) for edges in each]))
        total, most = sum(parts[1:], parts[0]), reduce(sparse.csr_array.maximum, parts)
        folds = []
        for part in parts[: int(np.ceil(FOLDS * ENOUGH_HELD / members))]:
            rest = total * (most > part)
            if rest.nnz:
                models = [BlockModel(links, self.seed) for links in self._links(rest)]
                pairs = zip(models, self._links(total - rest), strict=True)
                folds.append([(model, model.held_out(links)) for model, links in pairs])
        return folds

    def _time_together(self, edges: Sided) -> sparse.csr_array:
        """A member's time in a hyperedge is shared among the others, or a sample of them."""
        links = link_graph(edges.incidence, edges.weights, self.seed, MOST_RINGS)
        return links * edges.weights.max(initial=0)

    def _links(self, time: sparse.csr_array) -> list[sparse.csr_array]:
        """For each unit, a row a vertex. The log keeps a few close pairs from deciding all."""
        count, weights = len(self.edges.of_node), self.edges.weights
        by_side = [time[start : start + count] for start in range(0, time.shape[0], count)]
        time = sparse.hstack(by_side, format="csr")
        is_even = effective_count(weights) >= EVEN * len(weights)
        return [(time / unit).log1p() for unit in (UNITS[:1] if is_even else UNITS)]
