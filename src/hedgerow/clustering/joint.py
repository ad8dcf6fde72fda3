"""Clustering a hypergraph's nodes by their hyperedges and their features together.

The features are smoothed by a walk over both layers, and their leading axes are clustered as a
table's are. The more a node's features resemble its company's, the more of the walk is along
hyperedges. Where the hyperedges by themselves give firm clusters, those are kept.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from hedgerow.clustering.hypergraphs import are_separated, cluster_hypergraph
from hedgerow.clustering.result import Clustering, numbering
from hedgerow.clustering.spectral import unit_rows
from hedgerow.clustering.tables import cluster_table, is_structured
from hedgerow.clustering.trust import FAIRLY
from hedgerow.columns.schema import Schema
from hedgerow.columns.table import Table
from hedgerow.construction.layers import Layers
from hedgerow.construction.nearest import nearest
from hedgerow.core.words import counted, few
from hedgerow.dataset import Dataset
from hedgerow.errors import InputError
from hedgerow.model.anchors import VOTERS, majority
from hedgerow.parallel import serial_libraries

RELATED = 4  # Standard errors.
FULL = 0.08  # The agreement that earns the hyperedges their full share. Noise keeps it low.
ONWARD, BY_COMPANY = 0.9, 0.7  # The chance that the walk goes on, and that share.
FAINT_ONWARD = 0.8  # With features that show nothing by themselves, all of it along hyperedges.
FIRM = 0.85  # The stability at which hyperedges need no help from features with structure.
AXES, ROUNDS = 24, 6


def cluster_jointly(data: Dataset, clusters: int | None, method: str, seed: int) -> Clustering:
    """Every node with a hyperedge or with features gets a cluster, if either source reaches it."""
    layers, table = data.layers, data.features
    assert layers is not None and table is not None
    if method != "auto":
        joined = replace(data, features=None)
        vars(joined)["sites"] = layers.joined(0.5)
        return _noted(cluster_hypergraph(joined, clusters, method, seed), 0.5, "as equal layers")
    agreement, errors = layers.agreement()
    related, structured = errors > RELATED, is_structured(table, seed)
    if structured and not related and (clusters or 1) <= len(table.points):
        found = cluster_table(table, clusters, method, seed)
        # Any cloud can be cut into stable segments, so a dense table must show a gap as well.
        plain = table.reduced is not None or found.trust.separated or found.trust.gap_groups > 1
        if (plain and found.trust.stability >= FAIRLY) or not _firm(data, clusters, seed, FAIRLY):
            why = "by the features, in which nodes that meet are no more alike than others"
            return _noted(_by_node(_by_site(found, data), data), 0, why)
    alone = _firm(data, clusters, seed, FAIRLY if related else -np.inf)
    if alone and structured and related and alone.trust.stability < FIRM:
        # Features help unless they are the shakier source by themselves.
        theirs = cluster_table(table, min(alone.n_clusters, len(table.points)), method, seed)
        alone = alone if theirs.trust.stability < min(FAIRLY, alone.trust.stability - 0.1) else None
    if alone:
        why = (
            "which give firm clusters" if structured or related else "as the features show nothing"
        )
        return _noted(_with_strays(alone, layers), 1, f"by the hyperedges, {why}")
    if not related:
        found = _by_site(cluster_table(table, clusters, method, seed), data)
        return _noted(_by_node(found, data), 0, "by the features, though neither source shows much")

    # Neighbours by features that are mostly noise would only spread that noise.
    company = ONWARD * BY_COMPANY * min(1, agreement / FULL) if structured else FAINT_ONWARD
    neighbours = min(ONWARD * (1 - BY_COMPANY), company) * structured
    found = _of_places(_places(layers, company, neighbours, clusters), clusters, seed)
    judge = partial(_judge, layers, company, found, seed)
    found = replace(found, _evidence=replace(found._evidence, judge=judge))
    why = f"by both, as the features of nodes that meet agree ({agreement:.2f} out of 1)"
    return _noted(_by_node(found, data), company, why)


def _firm(data: Dataset, clusters: int | None, seed: int, least: float) -> Clustering | None:
    """The clusters by the hyperedges alone, if they cover most nodes and are this stable."""
    if np.count_nonzero(data.laplacian.null) < max(clusters or 2, len(data.nodes) / 2):
        return None
    found = cluster_hypergraph(data, clusters, "auto", seed)
    firm = found.trust.structured and found.trust.stability >= least
    return found if firm and np.mean(found.labels >= 0) > 0.5 else None


def _by_site(found: Clustering, data: Dataset) -> Clustering:
    """Clusters of the features' rows. A site without features goes with its company."""
    layers: Any = data.layers
    row_of = np.full(len(data.nodes), -1)
    row_of[data.sites.of_node[[data.positions[x] for x in found.nodes]]] = range(len(found.nodes))
    row_of[layers.point_of < 0] = -1
    finest, held = found._levels[row_of, -1], np.ones(len(row_of))
    if len(strays := np.flatnonzero(row_of < 0)):
        own = (finest[:, None] == np.arange(finest.max() + 1)) & (row_of >= 0)[:, None]
        votes = layers.smoothing(0, 0).matmat(own.astype(np.float32))[strays]
        row_of[strays] = np.where(
            votes.any(axis=1), row_of[own.argmax(axis=0)[votes.argmax(axis=1)]], -1
        )
        held[strays] = votes.max(axis=1)
    levels = np.where(row_of[:, None] < 0, -1, found._levels[row_of])
    outlier = np.where(layers.point_of < 0, 0, found.outlier[row_of])
    return replace(
        found, confidence=found.confidence[row_of] * held, outlier=outlier, _levels=levels
    )


def _by_node(found: Clustering, data: Dataset) -> Clustering:
    """From the order of the sites to that of the nodes."""
    found, positions = _renumbered(found, found._levels), data.sites.of_node
    notes = [x for x in found.notes if "(-1)" not in x]
    if left := [data.nodes[at] for at in np.flatnonzero(found.labels[positions] < 0).tolist()]:
        notes.append(f"Nodes that no features reach are in no cluster (-1): {few(left)}.")
    arrays = {
        x: getattr(found, x)[positions] for x in ("labels", "confidence", "outlier", "_levels")
    }
    return replace(
        found,
        nodes=data.nodes,
        odd_in=None,
        notes=tuple(notes),
        model=None,
        _names=data.names,
        **arrays,
    )


def _renumbered(found: Clustering, levels: np.ndarray, order: Any = slice(None)) -> Clustering:
    """With these levels, each numbered by falling size. `order` is that of the sites."""
    evidence, ones = found._evidence, np.ones(len(levels))
    numbers = [numbering(labels[order], ones) for labels in levels.T]
    levels, sampled = (
        np.column_stack([new[old] for new, old in zip(numbers, each.T, strict=True)])
        for each in (levels, evidence.levels)
    )
    labels = levels[:, evidence.chosen].copy()
    return replace(
        found, labels=labels, _levels=levels, _evidence=replace(evidence, levels=sampled)
    )


def _noted(result: Clustering, share: float, why: str) -> Clustering:
    note = f"Clustered {why}: {share:.0%} hyperedges, {1 - share:.0%} features."
    sources = {"hyperedges": share, "features": 1 - share}
    return replace(result, notes=(note, *result.notes), sources=sources)


def _places(layers: Layers, company: float, neighbours: float, clusters: int | None) -> np.ndarray:
    """Each site's direction on the leading axes of the smoothed features; NaN if it has none."""
    smoothing = layers.smoothing(company, neighbours)
    rows = layers.coordinates
    copies = layers.copies
    reached = smoothing.matmat((layers.point_of[:, None] >= 0).astype(np.float32))
    scale = np.where(reached > 0, 1 / reached.clip(1e-30), 0).astype(np.float32)
    if neighbours:  # The features' own axes are sound.
        places = smoothing.matmat(copies @ layers.places) * scale
    else:  # What is too faint in each node may show in the mean of its company.
        random, weights = np.random.default_rng(0), scale * layers.has_company[:, None]
        axes = random.standard_normal((rows.shape[1], min(AXES, rows.shape[1])), np.float32)
        with serial_libraries():
            for _ in range(ROUNDS):
                places = smoothing.matmat(copies @ (rows @ axes)) * weights
                back = copies.T @ smoothing.rmatmat((places - places.mean(axis=0)) * weights)
                axes = linalg.svd(rows.T @ back, full_matrices=False)[0]
            places = smoothing.matmat(copies @ (rows @ axes[:, : max(8, clusters or 0)])) * scale
    places = places.astype(float) - places[reached[:, 0] > 0].mean(axis=0)
    places = unit_rows(places) if places.shape[1] >= 8 else places / (abs(places).max() or 1)
    return np.where(reached > 0, places, np.nan)


def _of_places(places: np.ndarray, clusters: int | None, seed: int) -> Clustering:
    frame = pd.DataFrame(places)
    table = Table(frame, Schema({}, {}, 0)).with_numbers(frame)
    try:
        return cluster_table(Dataset("table", table, smoothed=True), clusters, "auto", seed)
    except InputError:
        raise InputError(f"{clusters} clusters were asked for, but fewer nodes differ") from None


def _with_strays(result: Clustering, layers: Layers) -> Clustering:
    """A node that the hyperedges leave out goes with those nearest to it in the features."""
    point_of = layers.point_of[layers.sites.of_node]
    order = np.argsort(layers.sites.of_node)
    strays, placed = (
        order[((result.labels < 0) == side)[order] & (point_of[order] >= 0)]
        for side in (True, False)
    )
    if not len(strays) or not len(placed):
        return result
    placed = placed[:: 1 + len(placed) // 20_000]
    near = nearest(
        layers.places[point_of[placed]], layers.places[point_of[strays]], min(VOTERS, len(placed))
    )[0]
    votes = result.labels[placed[near]]
    agree = votes == majority(votes)[:, None]
    levels, confidence = result._levels.copy(), result.confidence.copy()
    levels[strays] = levels[placed[near[np.arange(len(near)), agree.argmax(axis=1)]]]
    confidence[strays] = agree.mean(axis=1)
    notes = [x for x in result.notes if "(-1)" not in x]
    notes.append(
        f"{counted(len(strays), 'node')} that the hyperedges leave out went by their features."
    )
    if left := int(np.count_nonzero(levels[:, 0] < 0)):
        notes.append(f"{counted(left, 'node')} with neither are in no cluster (-1).")
    return replace(_renumbered(result, levels, order), confidence=confidence, notes=tuple(notes))


def _judge(layers: Layers, share: float, found: Clustering, seed: int) -> tuple[bool, bool, int]:
    """Smoothing opens gaps of its own, so the layers themselves must show them too."""
    apart = found._evidence.judge()[1] and are_separated(layers.joined(share), found.labels, seed)
    return True, apart, 1
