"""Clustering a hypergraph's nodes by their hyperedges and their features together.

The features are smoothed by a walk over both layers, and their leading axes are clustered as a
table's are. The more a node's features resemble its company's, the more of the walk is along
hyperedges. Where the hyperedges by themselves give firm clusters, those are kept.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hedgerow.clustering.fit import Fit, Request
from hedgerow.clustering.graph.default import fit_hypergraph, fit_vertices
from hedgerow.clustering.graph.spectral import unit_rows
from hedgerow.clustering.graph.verdict import are_separated
from hedgerow.clustering.tables import fit_table, is_structured
from hedgerow.clustering.trust import FAIRLY, Verdict
from hedgerow.columns.emphasis import SOURCES
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.construction.features.axes import subspace_iteration
from hedgerow.construction.layers import Layers
from hedgerow.construction.search.nearest import nearest
from hedgerow.core.words import counted
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.model.exemplars import VOTERS, elected, vote_shares
from hedgerow.parallel import serial_libraries

RELATED = 4  # Standard errors.
FULL = 0.08  # The agreement that earns the hyperedges their full share. Noise keeps it low.
ONWARD, BY_COMPANY = 0.9, 0.7  # The chance that the walk goes on, and that share.
FAINT_ONWARD = 0.8  # With features that show nothing by themselves, all of it along hyperedges.
FIRM = 0.85  # The stability at which hyperedges need no help from features with structure.
AXES, ROUNDS = 24, 6
MOST_VOTERS = 20_000


def fit_with_features(data: Dataset, request: Request) -> Fit:
    """Every node with a hyperedge or with features gets a cluster, if either source reaches it."""
    layers, table = data.layers, data.features
    assert layers is not None and table is not None
    asked = table.table.emphasis
    if (is_asked := not set(SOURCES).isdisjoint(asked)) or request.method != "auto":
        hyperedges, features = (asked.get(source, 1) for source in SOURCES)
        joined = layers.joined(share := hyperedges / (hyperedges + features))
        fit = fit_vertices(joined, request)
        return _noted(
            fit, share, "by both, with the emphasis given" if is_asked else "as equal layers"
        )
    agreement, errors = layers.agreement()
    related, structured = errors > RELATED, is_structured(table)
    if structured and not related and (request.n_clusters or 1) <= len(table.points):
        fit = fit_table(table, request)
        # Any cloud can be cut into stable segments, so a dense table must show a gap as well.
        plain = table.points.are_axes or fit.trust.separated or fit.trust.gap_groups > 1
        if (plain and fit.trust.stability >= FAIRLY) or not _firm(data, request, FAIRLY):
            why = "by the features, in which nodes that meet are no more alike than others"
            return _noted(_completed_by_company(fit, layers), 0, why)
    alone = _firm(data, request, FAIRLY if related else -np.inf)
    if alone and structured and related and alone.trust.stability < FIRM:
        # Features help unless they are the shakier source by themselves.
        as_many = replace(request, n_clusters=min(alone.n_clusters, len(table.points)))
        theirs = fit_table(table, as_many).trust.stability
        alone = alone if theirs < min(FAIRLY, alone.trust.stability - 0.1) else None
    if alone:
        why = (
            "which give firm clusters" if structured or related else "as the features show nothing"
        )
        return _noted(_completed_by_features(alone, layers), 1, f"by the hyperedges, {why}")
    if not related:
        fit = _completed_by_company(fit_table(table, request), layers)
        return _noted(fit, 0, "by the features, though neither source shows much")

    # Neighbours by features that are mostly noise would only spread that noise.
    company = ONWARD * BY_COMPANY * min(1, agreement / FULL) if structured else FAINT_ONWARD
    neighbours = min(ONWARD * (1 - BY_COMPANY), company) * structured
    fit = _of_embedding(_embed(layers, company, neighbours, request.n_clusters), request)
    judge = partial(_judge, layers, company, fit)
    fit = replace(fit, evidence=replace(fit.evidence, judge=judge))
    why = f"by both, as the features of nodes that meet agree ({agreement:.2f} out of 1)"
    return _noted(fit, company, why)


def _firm(data: Dataset, request: Request, least: float) -> Fit | None:
    """The clusters by the hyperedges alone, if they cover most nodes and are this stable."""
    if np.count_nonzero(data.laplacian.null) < max(request.n_clusters or 2, len(data.nodes) / 2):
        return None
    fit = fit_hypergraph(data, request)
    firm = fit.trust.structured and fit.trust.stability >= least
    return fit if firm and np.mean(fit.labels >= 0) > 0.5 else None


def _completed_by_company(fit: Fit, layers: Layers) -> Fit:
    """From clusters of the features' points. A vertex without features goes with its company."""
    fit = fit.taken(layers.point_of)
    if (fit.labels < 0).any():
        strays, finest = np.flatnonzero(fit.labels < 0), fit.levels[:, -1]
        own = finest[:, None] == np.arange(finest.max() + 1)
        votes = layers.smoothing(0, 0).matmat(own.astype(np.float32))[strays]
        reached = votes.any(axis=1)
        levels_of = fit.levels[own.argmax(axis=0)]  # Of each finest cluster.
        shares = votes[reached] @ np.eye(fit.n_clusters)[levels_of[:, fit.evidence.chosen]]
        fit = _joined(fit, strays[reached], levels_of[votes[reached].argmax(axis=1)], shares)
    return _of_nodes(fit, "Nodes that no features reach")


def _completed_by_features(fit: Fit, layers: Layers) -> Fit:
    """A vertex that the hyperedges leave out goes with those nearest to it in the features."""
    featured = layers.point_of >= 0
    strays = np.flatnonzero(featured & (fit.labels < 0))
    voters = np.flatnonzero(featured & (fit.labels >= 0))
    if not len(strays) or not len(voters):
        return fit
    voters = voters[:: 1 + len(voters) // MOST_VOTERS]
    known, wanted = (layers.embedding[layers.point_of[x]] for x in (voters, strays))
    near = nearest(known, wanted, min(VOTERS, len(voters)))[0]
    votes = fit.labels[voters[near]]
    first_winner = (votes == elected(fit.labels[voters], near)[:, None]).argmax(axis=1)
    levels = fit.levels[voters[near[np.arange(len(near)), first_winner]]]
    fit = _joined(fit, strays, levels, vote_shares(votes, fit.n_clusters))
    note = f"{counted(len(strays), 'node')} that the hyperedges leave out went by their features."
    return _of_nodes(replace(fit, notes=(*fit.notes, note)), "Nodes with neither")


def _joined(fit: Fit, strays: np.ndarray, levels: np.ndarray, shares: Any) -> Fit:
    """With these levels and memberships for some vertices that had no cluster."""
    completed = fit.levels.copy()
    completed[strays] = levels
    scales = 1 / np.asarray(shares.sum(axis=1), float)
    rows = sparse.csr_array((scales, (strays, range(len(strays)))), (len(completed), len(strays)))
    memberships = fit.memberships + rows @ sparse.csr_array(shares)
    return replace(fit, levels=completed, memberships=memberships)


def _of_nodes(fit: Fit, unassigned: str) -> Fit:
    """Without what only a table's rows have."""
    evidence = replace(fit.evidence, judge=partial(_in_words_for_nodes, fit.evidence.judge))
    return replace(
        fit, evidence=evidence, odd_in=None, model=None, unassigned={unassigned: fit.labels < 0}
    )


def _in_words_for_nodes(judge: Callable[[], Verdict]) -> Verdict:
    return judge()._replace(of_hypergraph=True)


def _noted(fit: Fit, share: float, why: str) -> Fit:
    note = f"Clustered {why}: {share:.0%} hyperedges, {1 - share:.0%} features."
    if share in (0, 1):
        note += f" --emphasis {SOURCES[int(share)]}=2 would use both, two parts to one."
    sources = {"hyperedges": share, "features": 1 - share}
    return replace(fit, notes=(note, *fit.notes), sources=sources)


def _embed(layers: Layers, company: float, neighbours: float, clusters: int | None) -> np.ndarray:
    """Each vertex's direction on the leading axes of the smoothed features; NaN if it has none."""
    smoothing = layers.smoothing(company, neighbours)
    rows, copies = layers.coordinates, layers.copies
    reached = smoothing.matmat((layers.point_of[:, None] >= 0).astype(np.float32))
    scale = np.where(reached > 0, 1 / reached.clip(1e-30), 0).astype(np.float32)
    if neighbours:  # The features' own axes are sound.
        embedding = smoothing.matmat(copies @ layers.embedding) * scale
    else:  # What is too faint in each node may show in the mean of its company.
        weights = scale * layers.has_company[:, None]

        def scatter(axes: np.ndarray) -> np.ndarray:
            smoothed = smoothing.matmat(copies @ (rows @ axes.astype(np.float32))) * weights
            back = copies.T @ smoothing.rmatmat((smoothed - smoothed.mean(axis=0)) * weights)
            return (rows.T @ back).astype(float)

        shape = (rows.shape[1], min(AXES, rows.shape[1]))
        with serial_libraries():
            axes = subspace_iteration(scatter, shape, ROUNDS)[0].astype(np.float32)
            embedding = smoothing.matmat(copies @ (rows @ axes[:, : max(8, clusters or 0)])) * scale
    embedding = embedding.astype(float) - embedding[reached[:, 0] > 0].mean(axis=0)
    longest = abs(embedding).max() or 1
    embedding = unit_rows(embedding) if embedding.shape[1] >= 8 else embedding / longest
    return np.where(reached > 0, embedding, np.nan)


def _of_embedding(embedding: np.ndarray, request: Request) -> Fit:
    frame = pd.DataFrame(embedding)
    data = Dataset("table", Table(frame, Schema({}, {}, 0)).with_numbers(frame), smoothed=True)
    try:
        fit = fit_table(data, request)
    except InputError:
        raise InputError(
            f"{request.n_clusters} clusters were asked for, but fewer nodes differ"
        ) from None
    return _of_nodes(fit.taken(data.points.of_row), "Nodes that no features reach")


def _judge(layers: Layers, share: float, fit: Fit) -> Verdict:
    """Smoothing opens gaps of its own, so the layers themselves must show them too."""
    apart = fit.evidence.judge().separated and are_separated(layers.joined(share), fit.labels)
    return Verdict(True, apart, of_hypergraph=True)
