"""An analysis as JSON data: all that the page shows, but for the columns by node."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import asdict
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.analysis import Results
from hedgerow.central import ranked
from hedgerow.clustering.roles.result import Roles
from hedgerow.columns.label_sets import is_yes
from hedgerow.columns.units import percent
from hedgerow.core.ids import id_index
from hedgerow.core.json_values import jsonable
from hedgerow.core.words import counted
from hedgerow.description.columns import GAP, PRESENT, title
from hedgerow.description.comparison import Comparison
from hedgerow.description.levels import FEW_ROWS
from hedgerow.description.odd import oddest
from hedgerow.description.outcome import Rates
from hedgerow.description.summary import NOTHING
from hedgerow.prediction.verdict import in_words
from hedgerow.report import findings
from hedgerow.report.groupings import folded, followed
from hedgerow.report.reading import on_input
from hedgerow.report.tracks import through_time

COMPARED_CLUSTERS = 60
COMPARED_CELLS = 12_000  # At one level. Of more columns, those that differ most are given.
COMPARED_VALUES = 12  # Of one column. The rest are counted.
SOME_GAPS = 0.05  # The excess of missing cells in some cluster that earns them a row.
SHOWN_LABELS = 24
MOST_CENTRAL = 20
BARS = 30  # The longest of each dimension.


def document(analysis: Results, for_page: bool = False) -> dict[str, Any]:
    """Integers past 2^53 are decimal strings. Every id must pass through `shown_id`.

    The page gets only the longest bars, and has the predicted labels in a shorter form.
    """
    clustering, prediction, outcome = analysis.clustering, analysis.prediction, analysis.outcome
    hypergraph, central, odd = analysis.hypergraph, analysis.centrality, analysis.oddest
    card = prediction and prediction.scorecard
    result = {
        "name": analysis.name,
        "noun": analysis.data.noun,
        "edge_noun": analysis.data.nouns[1],
        "findings": findings.findings(analysis),
        "folded": folded(analysis),
        "labels_follow": followed(analysis),
        "input": on_input(analysis.data),
        "clusters": analysis.clusters,
        "clusters_finding": clustering and findings.on_clusters(clustering, analysis.data.noun),
        "method": clustering and clustering.method,
        "notes": clustering and clustering.notes,
        "trust": clustering and asdict(clustering.trust) | {"verdict": clustering.trust.verdict},
        "levels": [_level(analysis, count) for count in analysis.levels],
        "outcome": outcome
        and {
            "name": outcome.name,
            "kind": outcome.kind,
            "values": [str(value) for value in outcome.values[:SHOWN_LABELS]],
            "count": len(outcome.values),
        },
        "scores": analysis.scores and analysis.scores._asdict(),
        "oddest": None if odd is None else analysis.with_shown_ids(odd),
        **_roles(analysis, "role", analysis.roles),
        **_roles(analysis, "company_role", analysis.company_roles),
        "central": None
        if central is None
        else _with_positions(analysis, ranked(central, "pagerank").head(MOST_CENTRAL)),
        "time": through_time(analysis),
        "sizes": sorted(hypergraph.size_counts().items()),
        "degrees": sorted(hypergraph.degree_counts().items()),
        "barcode": _barcode(analysis, for_page),
        "prediction": prediction
        and {
            "method": prediction.method,
            "verdict": prediction.verdict,
            "notes": prediction.notes,
            "scored": prediction.n_scored,
            "scores": prediction.scores.assign(
                words=[in_words(x, analysis.data) for x in prediction.scores.index]
            ),
            "figures": card and card.figures,
            "by_label": card and card.by_label,
            "importance": [
                [title(x), share] for x, share in prediction.importance.head(SHOWN_LABELS).items()
            ],
            "labels": None if for_page else analysis.with_shown_ids(prediction.labels),
        },
        "left_out": analysis.left_out,
        "parameters": analysis.parameters,
        "versions": analysis.versions,
        "command": analysis.command,
    }
    return dict(jsonable(result))


def _barcode(analysis: Results, for_page: bool) -> dict[str, Any] | None:
    if analysis.barcode is None:
        return None
    bars = analysis.barcode.renamed(analysis.shown_id) if analysis.hides_ids else analysis.barcode
    notes = findings.on_longest_bars(bars, analysis.data.names) + findings.on_barcode(bars)
    if not for_page:
        return bars.to_dict() | {"notes": notes}
    longest = [sorted(each, key=lambda bar: bar[1] - bar[0])[::-1][:BARS] for each in bars.bars]
    return {"bars": longest, "counts": list(map(len, bars.bars)), "notes": notes}


def _roles(analysis: Results, key: str, roles: Roles | None) -> dict[str, Any]:
    """The table of one kind of role, and its details."""
    if roles is None:
        return {f"{key}s": [], f"{key}_details": None}
    details: dict[str, Any] = {
        "structured": roles.trust.structured,
        "stability": np.round(roles.trust.role_stability, 2) if roles.trust.structured else None,
        "examples": [roles.profiles.position(node) for node in roles.examples],
        "outcome": _rates(analysis.rates.get(key), "role"),
    }
    if roles.by == "counts":
        kinds = roles.shares.max().nlargest(SHOWN_LABELS).index
        details |= {"kinds": kinds.tolist(), "shares": roles.shares[kinds].round(3).to_numpy()}
        details["counting"] = roles.profiles.counting
    for name, lifts in (("meets", roles.meets), ("sends", roles.sends)):
        details[name] = None if lifts is None else lifts.round(2).to_numpy()
    examples = id_index(map(analysis.shown_id, roles.examples))
    return {f"{key}s": roles.summary().assign(example=examples), f"{key}_details": details}


def _with_positions(analysis: Results, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(position=[analysis.data.positions[node] for node in frame.index])


def _level(analysis: Results, count: int) -> dict[str, Any]:
    level, with_rows = analysis.levels[count], analysis.parameters["with_rows"]
    comparison, own = level.comparison, analysis.by_level.get(count)
    # A row is as odd at every level, and a node is odd beside its cluster.
    odd = oddest(analysis.data, own, with_rows) if own and analysis.table is None else None
    rows, total = _compared(comparison, 0 if with_rows else FEW_ROWS)
    return {
        "count": len(comparison.sizes),
        "findings": findings.on_level(analysis, count),
        "oddest": odd,
        "bridges": _with_positions(analysis, analysis.bridges[count]) if analysis.bridges else [],
        "sizes": comparison.sizes,
        "stability": np.round(level.stability, 2),
        "descriptions": [[x.description for x in own] or [NOTHING] for own in level.traits],
        "outcome": _rates(level.rates, "cluster"),
        "columns": rows,
        "columns_in_all": total,
    }


def _rates(rates: Rates | None, group: str) -> dict[str, Any] | None:
    """For each group its leading value, with the interval, and the shares of the commonest."""
    if rates is None:
        return None
    outcome, groups = rates.outcome, []
    for at, known in enumerate(rates.known):
        value = rates.leading(at)
        figures = {
            "value": rates.means[at, value],
            "low": rates.low[at, value],
            "high": rates.high[at, value],
        }
        words = {"words": outcome.words(figures["value"]), "interval": rates.interval(at, value)}
        groups.append({"known": known, "of": str(outcome.values[value])} | figures | words)
        if outcome.kind == "shares":
            groups[-1]["counts"] = (
                np.nan_to_num(rates.means[at, :SHOWN_LABELS] * known).round().astype(int)
            )
    return {
        "finding": findings.on_outcome(rates, group),
        "overall": rates.overall[0],
        "groups": groups,
    }


def _compared(comparison: Comparison, least: int) -> tuple[list[dict[str, Any]], int]:
    """A row for a number or a category, those that differ most first; and the number of columns.

    A cell is its text, the middle half if it is a median, and its lead over the other clusters.
    Nothing is given of fewer than `least` rows.
    """
    columns, sizes = comparison.columns, comparison.sizes[:COMPARED_CLUSTERS]
    if len(sizes) < 2:
        return [], 0
    flags, overall = columns.flags, comparison.overall_shares()
    leads = np.array([comparison.leads(at) for at in range(len(sizes))])
    inside, outside = np.swapaxes([comparison.shares(at) for at in range(len(sizes))], 0, 1)
    gaps = np.nan_to_num(inside - outside)
    known = np.array([comparison.known(at)[0] for at in range(len(sizes))])
    shown, filled = known >= max(least, 1), np.minimum(2 * known / sizes[:, None], 1)
    # Each cluster's strongest column counts, however small the cluster.
    strengths = np.sqrt(np.sqrt(sizes) @ (filled * np.hstack([leads, gaps])) ** 2).round(9)
    is_gap = np.array([value is GAP for value in flags.values], bool)
    worth = (comparison.totals >= max(least, 1)) & (~is_gap | (gaps.max(axis=0) >= SOME_GAPS))
    held = Counter(compress(flags.columns, comparison.totals * ~is_gap))  # Each column's values.
    groups: dict[Any, list[int]] = {}
    for at in np.argsort(-strengths, kind="stable").tolist():
        flag = at - len(columns.names)
        if flag < 0 or worth[flag]:
            name = columns.names[at] if flag < 0 else flags.columns[flag]
            groups.setdefault(name, []).append(flag)

    def of_number(at: int) -> dict[str, Any]:
        words = columns.units(at).words
        sides = leads[:, at].round(2) * (not columns.units(at).form.circle)  # A circle has none.
        cells = [
            [words(middle), f"{words(low)} to {words(high)}" * (words(low) != words(high)), lead]
            for (_, low, middle, high, _), lead in zip(
                comparison.quantiles[:, : len(sizes), at].T, sides, strict=True
            )
        ]
        cells = [x if ok else [] for x, ok in zip(cells, shown[:, at], strict=True)]
        return {"column": title(columns.names[at]), "value": None, "cells": cells}

    def of_flag(at: int) -> dict[str, Any]:
        value = flags.values[at]
        cells = zip(
            inside[:, at], gaps[:, at].round(2), shown[:, len(columns.names) + at], strict=True
        )
        return {
            "column": title(flags.columns[at]),
            "value": "missing" if value is GAP else "present" if value is PRESENT else str(value),
            "cells": [[percent(x), "", gap] if ok else [] for x, gap, ok in cells],
        }

    def of_column(name: Hashable, own: list[int]) -> Iterator[dict[str, Any]]:
        yield from (of_number(at + len(columns.names)) for at in own if at < 0)
        values = [at for at in own if at >= 0 and not is_gap[at]][:COMPARED_VALUES]
        lacking = held[name] - len(values)
        if len(values) == 2 and overall[values].sum() > 1 - 1e-9:  # One of two says it all.
            values.remove(min(values, key=lambda at: (is_yes(flags.values[at]), -overall[at], at)))
        yield from map(of_flag, sorted(values) + [at for at in own if at >= 0 and is_gap[at]])
        if lacking:
            rest = f"{counted(lacking, 'more value')} left out"
            yield {"column": title(name), "value": rest, "cells": [["", "", 0]] * len(sizes)}

    rows: list[dict[str, Any]] = []
    for name, own in groups.items():
        if len(rows) * len(sizes) < COMPARED_CELLS:
            rows += of_column(name, own)
    return rows, len(groups)
