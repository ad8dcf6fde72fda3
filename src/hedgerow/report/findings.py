"""Results in plain words, for the report and for the command's summary."""

import shlex
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.analysis import Results
from hedgerow.clustering.result import Clustering
from hedgerow.clustering.scores import Scores
from hedgerow.columns import label_sets
from hedgerow.columns.cells import MISSING
from hedgerow.columns.table import Table
from hedgerow.core.hypergraph import Hypergraph
from hedgerow.core.words import counted, few, short
from hedgerow.dataset import Dataset
from hedgerow.metric.role import Roles
from hedgerow.topology import Barcode

_UNKNOWN_WORDS = ("-1", "-99", "-999", "unknown", "unlabeled", "unlabelled")
_USES = {
    "id": "Id",
    "label": "Labels, never used as a feature",
    "numeric": "Numeric",
    "categorical": "Categorical",
    "ignored": "Ignored",
}


def reading(source: Any, most: int = 100) -> list[str]:
    """How the input was read, and what was left out."""
    if isinstance(source, Table):
        columns = defaultdict(list)
        for name, use in source.uses.items():
            columns[use].append(name if str(name) else "(unnamed)")
        rows, width = counted(len(source.nodes), "row"), counted(len(source.uses), "column")
        lines = [f"A table of {rows} and {width}."]
        if (matrix := source.matrix) is not None:
            lines = [
                f"A sparse table of {rows} and {counted(len(matrix.columns), 'column')}, with "
                f"{counted(matrix.values.nnz, 'value')}. Rows are compared by their shares of each "
                "column, so a row's total does not count."
            ]
        lines += [
            f"{_USES.get(use, f'Left out as {use}')} ({len(names):,}): {few(names, most)}."
            for use, names in columns.items()
        ]
        if "id" not in columns and source.nodes.equals(pd.RangeIndex(len(source.nodes))):
            lines.append("There is no id column, so rows are numbered from 0.")
        if gaps := int(source.features.isna().to_numpy().sum()) - len(source.nodes) * len(
            columns["empty"]
        ):
            lines.append(f"Missing cells: {gaps:,}. Their rows are kept.")
        return [*lines, *source.notes]
    edges = sum(source.size_counts().values())
    lines = [
        f"A hypergraph of {counted(len(source.nodes), 'node')} and {counted(edges, 'hyperedge')}."
    ]
    return [*lines, *source.annotations.notes] if isinstance(source, Hypergraph) else lines


def on_features(data: Dataset) -> list[str]:
    """How the features beside a hypergraph were read, and which nodes lack either source."""
    features: Any = data.features
    first, *rest = (x for x in reading(features.table) if "no id column" not in x)
    lines = [f"Features: {first[0].lower()}{first[1:]}", *rest]
    layers: Any = data.layers
    if lacking := int(np.count_nonzero(layers.point_of < 0)):
        lines.append(f"Without features: {counted(lacking, 'node')}.")
    return lines


def on_labels(data: Dataset) -> list[str]:
    """Which labels are known, and any that may have been meant as "unknown"."""
    if not data.labels:
        return []
    tally = label_sets.tally(data.labels.values())
    ranked = sorted(tally, key=lambda label: (-tally[label], str(label)))
    known = f"{len(data.labels):,} of {counted(len(data.nodes), data.noun)}"
    lines = [f"Labels are known for {known}: {few([f'{x} ({tally[x]:,})' for x in ranked], 6)}."]
    for label in ranked[:100]:
        text = str(label)
        if text in MISSING or text.casefold() in _UNKNOWN_WORDS:
            lines.append(
                f"{text} counts as a label; --missing {shlex.quote(text)} makes it unknown."
            )
    return lines


def on_members(data: Dataset, clustering: Clustering) -> list[str]:
    """The busiest nodes of a hypergraph's first clusters."""
    order, lines = np.lexsort((data.sites.of_node, -data.listed.degrees)), []
    for number, size in enumerate(clustering.sizes[:20] if clustering.n_clusters > 1 else ()):
        nodes = [data.nodes[at] for at in order[clustering.labels[order] == number][:4]]
        lines.append(
            f"  {number} ({size:,}): {'; '.join(str(data.names.get(x, x)) for x in nodes)}"
        )
    return lines


def on_clusters(clustering: Clustering, noun: str) -> str:
    """How many clusters, how large, and how far to trust them."""
    trust, sizes = clustering.trust, clustering.sizes
    if len(sizes) == 1:
        return f"The {noun}s form a single cluster." + f" {trust.verdict}" * (not trust.structured)
    spread = f"{sizes[-1]:,} to {sizes[0]:,}" if sizes[-1] < sizes[0] else f"{sizes[0]:,}"
    spread = f"{sizes[0]:,} and {sizes[1]:,}" if len(set(sizes)) == len(sizes) == 2 else spread
    outside = len(clustering.labels) - int(sizes.sum())
    rest = f", with {outside:,} in none" if outside else ""
    return (
        f"The {noun}s fall into {len(sizes):,} clusters of {spread} {noun}s{rest}. {trust.verdict}"
    )


def on_levels(clustering: Clustering) -> list[str]:
    """The alternatives to the chosen count."""
    others = [
        f"{count} (stability {stability:.2f})"
        for count, stability in clustering.trust.level_stability.items()
        if count != clustering.n_clusters
    ]
    return [f"Other counts, nested with this one: {', '.join(others)}."] if others else []


def on_outliers(clustering: Clustering) -> list[str]:
    """The oddest rows of a table, and the columns to blame."""
    oddest = clustering.outliers(3)
    words = [
        f"{row.Index} ({row.outlier:.1f}, in {row.odd_in})"
        for row in oddest[oddest["outlier"] > 2].itertuples()
    ]
    lead = "The oddest rows, by how many times the usual distance they lie from their neighbours"
    return [f"{lead}: {'; '.join(words)}."] if words else []


def on_scores(scores: Scores) -> str:
    levels = (
        (0.75, "match the labels closely"),
        (0.4, "partly match the labels"),
        (0.1, "match the labels weakly"),
    )
    words = next(
        (words for least, words in levels if scores.adjusted_rand >= least),
        "do not follow the labels",
    )
    return (
        f"The clusters {words}: adjusted Rand index (ARI) {scores.adjusted_rand:.3f}, where 1 is a "
        f"perfect match and 0 is chance; purity {scores.purity:.3f}; NMI {scores.nmi:.3f}."
    )


def on_roles(roles: Roles, noun: str) -> str:
    classes = roles.profiles.n_classes
    if classes == 1:
        return f"All {noun}s have the same surroundings, so there is a single role."
    return (
        f"By their surroundings, the {noun}s play {counted(roles.n_roles, 'role')}, covering "
        f"{roles.explained:.0%} of the differences between them. Counted exactly, they form "
        f"{counted(classes, 'class')} of {noun}s that look the same."
    )


def on_longest_bars(bars: Barcode, names: Mapping[Hashable, Any]) -> list[str]:
    """The longest bar of each dimension with its nodes, and what outlasts the shuffles."""
    lines, kinds = [], {0: "gap between groups", 1: "loop"}
    for at, (each, ends) in enumerate(zip(bars.bars, bars.ends, strict=True)):
        if ended := [pair for pair in zip(each, ends, strict=True) if pair[1][1]]:
            (birth, death), pairs = max(ended, key=lambda pair: pair[0][1] - pair[0][0])
            opens, closes = (x and " and ".join(str(names.get(y, y)) for y in x) for x in pairs)
            start = f"forms at {short(birth)}, when {opens} join, and " * bool(at)
            lines.append(
                f"The longest {kinds.get(at, 'hollow')} (H{at}) {start}ends at {short(death)}, "
                f"when {closes} join."
            )
    if bars.null_lengths is not None:
        frame = bars.to_frame()
        counts = frame[frame["beyond_null"]].groupby("dimension").size().items()
        found = ", ".join(f"{count:,} in H{at}" for at, count in counts) or "none"
        lines.append(f"Bars that clearly outlast those of shuffled hypergraphs: {found}.")
    return lines


def on_barcode(bars: Barcode) -> list[str]:
    """What a reader must know to take the bars rightly."""
    lines = []
    if bars.cut_off:
        lines.append(f"Cut off at {bars.cutoff:,}: a bar without an end may end beyond that.")
    if bars.landmarks:
        lines.append(
            f"H0 is exact. Higher dimensions use a sample of {len(bars.landmarks):,} of the "
            f"{bars.n_classes:,} classes, so their ends may be off by up to {bars.error_bound:,}."
        )
    return lines


def findings(analysis: Results) -> list[str]:
    """The main results."""
    noun, lines = "node" if analysis.table is None else "row", []
    if analysis.clustering is not None and analysis.clusters is not None:
        lines.append(on_clusters(analysis.clustering, noun))
        if len(analysis.clusters) > 1 and analysis.clustering.trust.structured:
            lines.append(f"The largest cluster: {analysis.clusters['description'].iloc[0]}.")
    if analysis.scores is not None:
        lines.append(on_scores(analysis.scores))
    lines.append(on_roles(analysis.roles, noun))
    if analysis.prediction is not None:
        lines.append(analysis.prediction.verdict)
    return lines
