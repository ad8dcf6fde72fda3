"""What else belongs in a group.

Each node is regressed on the others, over the hyperedges (EASE: Steck, 2019), so that two given
nodes that always come together count once. That takes the inverse of a dense matrix, so a pair
with a rarer node scores what the regression gives without rivals: a shrunk conditional frequency.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from hedgerow.core.checks import check_count
from hedgerow.core.distinct import first_equal
from hedgerow.core.ids import id_index, is_missing
from hedgerow.core.vertices import Vertices
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.inputs import as_dataset
from hedgerow.parallel import map_blocks, serial_libraries

COMMON = 3000
PENALTY = 10  # Times the mean size of a hyperedge, since a pair in a large one says less.
HELD_OUT = 1000
LEAST_HELD = 10


@dataclass(frozen=True, eq=False)
class Completer:
    """The regression among the common vertices, and the hyperedges for the rest."""

    members: sparse.csr_array
    edges: sparse.csr_array
    degrees: np.ndarray
    penalty: float
    common: np.ndarray
    slopes: np.ndarray

    @classmethod
    def fit(cls, incidence: sparse.csr_array, weights: np.ndarray) -> "Completer":
        weights = weights / (np.median(weights) if len(weights) else 1)
        edges = (incidence.T @ sparse.diags_array(weights)).tocsr()
        degrees = edges.sum(axis=1)
        sizes = np.diff(incidence.indptr)
        penalty = PENALTY * float(sizes.mean()) if len(sizes) else 1.0
        common = np.sort(np.argsort(-degrees, kind="stable")[:COMMON])
        gram = (edges[common] @ incidence[:, common]).toarray()
        gram[np.diag_indices_from(gram)] += penalty
        with serial_libraries():
            factor = linalg.cholesky(gram.T, overwrite_a=True, check_finite=False)
            inverse = linalg.lapack.dpotri(factor, overwrite_c=True)[0]
        inverse += np.triu(inverse, 1).T
        return cls(incidence, edges, degrees, penalty, common, -inverse / inverse.diagonal())

    def best(self, given: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The other vertices that score highest, and their scores. Ties go to the commoner."""
        shrunk, slots = 1 / (self.degrees[given] + self.penalty), np.isin(given, self.common)
        parts = (
            sparse.csr_array([shrunk * slots, shrunk * ~slots]) @ self.edges[given] @ self.members
        )
        scores, rare = parts.toarray()
        met = scores + rare > 0
        scores[self.common] = self.slopes[np.searchsorted(self.common, given[slots])].sum(axis=0)
        # A node that never met a given one comes after all that did.
        scores = np.where(met, scores + rare, 0).round(10)
        met[given] = False
        near = np.flatnonzero(met)
        if len(near) > count:
            near = near[scores[near] >= np.partition(scores[near], -count)[-count]]
        near = near[np.lexsort((-self.degrees[near], -scores[near]))][:count]
        if len(near) < count:
            near = np.append(near, self.popular(np.append(given, near), count - len(near)))
        return near, scores[near]

    def popular(self, given: np.ndarray, count: int) -> np.ndarray:
        """The commonest other vertices."""
        pool = (
            self.common if count + len(given) <= len(self.common) else np.arange(len(self.degrees))
        )
        pool = pool[~np.isin(pool, given) & (self.degrees[pool] > 0)]
        return pool[np.argsort(-self.degrees[pool], kind="stable")[:count]]


def complete(
    H: Any, groups: Iterable[Iterable[Hashable]], count: int = 10, seed: int = 0, test: bool = True
) -> pd.DataFrame:
    """For each group of nodes, the others that most likely belong with them.

    Args:
        H: A hypergraph.
        groups: Each a collection of node ids or names.
        count: Offers for each group.
        seed: For the hyperedges that are held out.
        test: Whether to score the offers, which doubles the time. Up to 1,000 hyperedges are held
            out, each with its copies, and one member of each is hidden.

    Returns:
        Best first within each group: `query`, the group's position; `node`; `score`, which ranks;
        `with_any` and `with_all`, how many hyperedges hold the node with any and with all of the
        group; `hyperedges`, how many hold it at all; and `why`. `attrs` has `held_out`, and the
        share of those whose hidden member is among the first `count`: `found`, and `popularity`
        for always offering the commonest.

    >>> from hedgerow import Hypergraph
    >>> complete(Hypergraph([[1, 2], [1, 2, 3], [2, 4]]), [[1]], 2)["node"].tolist()
    [2, 3]
    """
    check_count("count", count)
    check_count("the seed", seed, 0)
    data = as_dataset(H, tables=False)
    vertices, queries = data.vertices, []
    for group in groups if pd.api.types.is_list_like(groups) else [groups]:
        if not pd.api.types.is_list_like(group):
            raise InputError(f"each group must be a collection of nodes, as in [[{group!r}]]")
        positions = [data.position(node) for node in group if not is_missing(node)]
        queries.append(np.unique(vertices.of_node[positions]))
    if not len(vertices.weights):
        raise InputError("the hypergraph has no hyperedge to learn from")
    jobs: list[Any] = [(Completer.fit, vertices.incidence, vertices.weights)]
    jobs += [(_tested, vertices, count, seed)] * test
    model, *score = map_blocks(
        lambda job, *arguments: job(*arguments), jobs, step="Learning what goes together"
    )
    node_at, rows = np.argsort(vertices.of_node), []
    for query, given in enumerate(queries):
        rows += [(query, *offer) for offer in _offers(data, node_at, model, given, count)]
    columns = ["query", "node", "score", "with_any", "with_all", "hyperedges", "why"]
    frame = pd.DataFrame(rows, columns=columns).assign(node=id_index(row[1] for row in rows))
    if data.names:
        frame["name"] = [data.names.get(row[1]) for row in rows]
    frame.attrs = score[0] if score else {}
    return frame


def _offers(
    data: Dataset, node_at: np.ndarray, model: Completer, given: np.ndarray, count: int
) -> Iterable[tuple[Any, ...]]:
    best, scores = model.best(given, count)
    own, theirs = ((model.edges[x] != 0).astype(np.int64) for x in (given, best))
    shared, held, sizes = (theirs @ own.T).toarray(), own.sum(axis=0), np.diff(own.indptr)
    with_any, with_all = theirs @ (held > 0), theirs @ (held == len(given))
    names = [data.names.get(node := data.nodes[at], node) for at in node_at[given]]
    for at, vertex in enumerate(best):
        tops = np.argsort(-shared[at] / (sizes + model.penalty), kind="stable")[:2]
        parts = [
            f"{shared[at, x]:,} of the {sizes[x]:,} with {names[x]}" for x in tops if shared[at, x]
        ]
        why = f"in {' and '.join(parts)}" if parts else "only common: it never met these"
        counts = with_any[at], with_all[at], theirs.indptr[at + 1] - theirs.indptr[at]
        yield data.nodes[node_at[vertex]], scores[at], *counts, why


def _tested(vertices: Vertices, count: int, seed: int) -> dict[str, Any]:
    incidence, random = vertices.incidence, np.random.default_rng(seed)
    first = first_equal(incidence.indptr, incidence.indices)
    distinct = np.flatnonzero((first == np.arange(len(first))) & (np.diff(incidence.indptr) > 1))
    held = random.permutation(distinct)[: min(HELD_OUT, len(distinct) // 5)]
    if len(held) < LEAST_HELD:
        return {"held_out": 0, "found": np.nan, "popularity": np.nan}
    kept = ~np.isin(first, held)
    model, hits = Completer.fit(incidence[kept], vertices.weights[kept]), []
    for edge in held:
        hidden, *rest = random.permutation(
            incidence.indices[slice(*incidence.indptr[edge : edge + 2])]
        )
        given = np.sort(rest)
        hits.append(
            [hidden in x for x in (model.best(given, count)[0], model.popular(given, count))]
        )
    found, popularity = np.mean(hits, axis=0).tolist()
    return {"held_out": len(held), "found": found, "popularity": popularity}
