"""What each rule of the default method on tables gains: the change when it is switched off.

    python benchmarks/ablation.py [RULE ...]

Every variant gets the same tables, so the changes are paired. A table's score is its mean ARI
with and without the count; a table of noise scores 1 if no structure is claimed. See
ablation_hypergraphs.py and outliers.py for the other methods.
"""

import sys
from contextlib import ExitStack
from dataclasses import replace
from math import inf
from unittest.mock import patch

import numpy as np
import planted_tables
import tables
from common import show, with_error
from quality import score

import hedgerow as hr
from hedgerow.clustering.table import (
    columns,
    embedding,
    gaps,
    peaks,
    repetitions,
    segments,
    structure,
    valleys,
)
from hedgerow.clustering.table.settings import SETTINGS
from hedgerow.inputs import as_dataset

SEEDS = range(500, 520)
MODULES = [x for name, x in sys.modules.items() if name.startswith("hedgerow.clustering.table.")]


def setting(**changes):
    changed = replace(SETTINGS, **changes)
    return [patch.object(x, "SETTINGS", changed) for x in MODULES if hasattr(x, "SETTINGS")]


def step(owner, name, replacement):
    return [patch.object(owner, name, replacement)]


def no_pairs(values, *_):
    return np.zeros((values.shape[1],) * 2, bool)


WITHOUT = {
    "unrelated-columns": setting(column_chance=inf),
    "shared-trends": step(columns, "_share_trends", lambda *_: False),
    "modes": step(columns, "has_modes", lambda *_: False),
    "same-order": step(repetitions, "_same_order", no_pairs),
    "determined": step(repetitions, "_determined", no_pairs),
    "one-hot": step(repetitions, "_exclusive", no_pairs),
    "dithering": step(structure, "dithered", lambda values, _: values),
    "local-scale": setting(scaling_rounds=0),
    "imputing": step(embedding, "_imputed", np.nan_to_num),
    "own-units": step(gaps, "_may_share_a_unit", lambda _: False),
    "shifts": setting(least_shift=inf),
    "islands": setting(empty_gap=inf),
    "dips": step(peaks._Basins, "strengths", lambda self: np.full(len(self.borders), -1.0)),
    "valleys": step(peaks, "valley", lambda *_: valleys.Valley()),
    "ripple": setting(ripple=-inf),
    "flat": setting(flat=0),
    "doubt": setting(doubt=0),
    "leaks": setting(most_leak=1),
    "borders": step(gaps, "_with_better_borders", lambda rows, near, groups: groups),
    "minor-groups": setting(minor=0),
    "walk": setting(walk_steps=0),
    "mixture": step(segments, "redrawn", lambda numbers, categories, labels, _: labels),
    "fewest-that-explain": setting(clean_cut=-1),
    "valley-within": step(structure.Structure, "_has_valley", lambda *_: True),
}


def collections():
    planted = [
        x for family in planted_tables.FAMILIES for x in planted_tables.problems(family, SEEDS)
    ]
    found = {
        "planted": [(frame, [truth]) for frame, truth in planted],
        "shapes": [x[1:] for each in (tables.shapes, tables.drawn) for x in each()],
        "real": [
            x[1:] for each in (tables.assorted, tables.labelled, tables.paper) for x in each()
        ],
        "generated": [x[1:] for x in tables.generated()],
    }
    return {
        name: [(as_dataset(frame).suited, truths) for frame, truths in x]
        for name, x in found.items()
    }


def scored(data, truths):
    """By the method's stages, so that both counts share their work."""
    found = structure.find_structure(data.recipe, data.sample, data)
    if truths[0] is None:
        return float(not found.exists)
    counts = [int(truths[0].max()) + 1, found.best_count() if found.exists else 1]
    scores = {x: score(truths, data.points.to_rows(found.clusters(x, 0), -1)) for x in set(counts)}
    return np.mean([scores[x] for x in counts])


def rows(rules, problems):
    def all_scores():
        return [np.array([scored(*problem) for problem in each]) for each in problems.values()]

    base = all_scores()
    yield "nothing", *(x.mean() for x in base)
    for rule in rules:
        with ExitStack() as stack:
            for change in WITHOUT[rule]:
                stack.enter_context(change)
            yield (
                rule,
                *(with_error(new - old) for new, old in zip(all_scores(), base, strict=True)),
            )


if __name__ == "__main__":
    problems = collections()
    header = ["Without", *(f"{name} ({len(x)})" for name, x in problems.items())]
    with hr.parallel_config(jobs=1):
        show("Change in the score", header, rows(sys.argv[1:] or WITHOUT, problems))
