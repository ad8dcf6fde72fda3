"""The tables and figures of the set pair paper."""

import sys

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

import hedgerow as hr
from hedgerow.inputs import as_dataset
from hedgerow.plots.style import COLOURS

DISTANCES = ("euclidean", "cosine", "set_pair")
# The file, its label column, and the columns that the paper leaves out.
TABLES = {
    "conversion_predictors": ("conversion_predictors", "group", ["Initial_EDSS", "Final_EDSS"]),
    "dermatology": ("dermatology", "Classification", []),
    "breast_cancer": ("breast_cancer", "diagnosis", []),
    "cortex_nuclear": ("cortex_nuclear", "class", []),
    "cortex_nuclear, proteins only": (
        "cortex_nuclear",
        "class",
        ["Genotype", "Treatment", "Behavior"],
    ),
}
# Tables 2 to 4, in the order of DISTANCES.
PAPER = {
    "purity": {
        "conversion_predictors": (0.623, 0.630, 0.729),
        "dermatology": (0.860, 0.905, 0.866),
        "breast_cancer": (0.944, 0.856, 0.902),
        "cortex_nuclear": (0.875, 0.810, 0.920),
    },
    "score": {
        "conversion_predictors": (0.055, 0.063, 0.207),
        "dermatology": (0.851, 0.868, 0.869),
        "breast_cancer": (0.786, 0.505, 0.640),
        "cortex_nuclear": (0.838, 0.754, 0.900),
    },
    "nmi": {
        "conversion_predictors": (0.065, 0.076, 0.203),
        "dermatology": (0.911, 0.929, 0.842),
        "breast_cancer": (0.720, 0.417, 0.597),
        "cortex_nuclear": (0.901, 0.887, 0.945),
    },
}
# The peaks of Figures 6 to 8: k alone, the radius alone, and both.
PAPER_PEAKS = {
    "conversion_predictors": (0.568, 0.722, 0.729),
    "dermatology": (0.352, 0.838, 0.866),
    "breast_cancer": (0.645, 0.791, 0.902),
    "cortex_nuclear": (0.270, 0.632, 0.920),
}
KS = (0, 1, 2, 3, 5, 9, 15)
EPSILONS = (0.03, 0.06, 0.12, 0.2, 0.4)


def contrast(page):
    """Figure 3: 500 random points in 2 to 50 dimensions."""
    random, rows = np.random.default_rng(0), {}
    for columns in range(2, 51):
        table = random.random((500, columns))
        rows[columns] = {one: hr.distance_contrast(table, one, scaling="none") for one in DISTANCES}
        # The paper's curve needs a least distance above 0, which normalising takes away.
        distances = hr.set_pair_distances(table, scaling="none")
        least = distances[distances > 0].min()
        rows[columns]["set_pair, normalised, zeros skipped"] = np.log10((1 - least) / least)
    frame = pd.DataFrame(rows).T.rename_axis("dimensions")
    page.figure("figure-3-contrast", lambda ax: frame.plot(ax=ax, color=COLOURS, ylabel="contrast"))
    page.table("Figure 3: distance contrast", frame.loc[[2, 5, 10, 25, 50]].round(2))


def _swept(folder, name):
    print(f"Sweeping {name}", file=sys.stderr)
    file, label, ignored = TABLES[name]
    frame = hr.read_table(folder / f"{file}.csv").drop(columns=ignored).dropna(axis=1, how="all")
    if file != "conversion_predictors":  # The paper keeps complete rows, but all 273 of these.
        frame = frame.dropna()
    table = hr.as_table(frame, labels=label)
    options = {
        "k": KS,
        "alpha": (0.05, 0.1, 0.2, 0.4),
        "beta": (0.3, 0.5, 0.8),
        "i": (0, 1),
        "scaling": "minmax",
    }
    parts = []
    for distance in DISTANCES:
        radii = np.array(EPSILONS)
        if distance != "set_pair":  # As a share of the range of distances, like the set pair ones.
            apart = pdist(as_dataset(table, scaling="minmax").points.coordinates(), distance)
            radii = apart.min() + radii * np.ptp(apart)
        parts.append(hr.tune(table, epsilon=[None, *radii], distance=[distance], **options))
    return pd.concat(parts).assign(table=name)


def clustering(page, folder):
    """Tables 2 to 4 and Figures 6 to 8. As in the paper, every setting is chosen on the labels."""
    swept = pd.concat((_swept(folder, name) for name in TABLES), ignore_index=True)
    titles = {"purity": "Table 2: purity", "score": "Table 3: adjusted Rand", "nmi": "Table 4: NMI"}
    for score, title in titles.items():
        best = swept.pivot_table(score, "table", "distance", "max").loc[
            list(TABLES), list(DISTANCES)
        ]
        page.beside(title, best, pd.DataFrame(PAPER[score], DISTANCES).T)
    own = swept[swept["distance"] == "set_pair"]
    kinds = {
        "k alone": (own[own["epsilon"].isna()], "figure-6-k", ["k"]),
        "radius alone": (own[own["k"] == 0], "figure-7-radius", ["epsilon"]),
        "both": (own[own["epsilon"].notna() & (own["k"] > 0)], "figure-8-both", ["k", "epsilon"]),
    }
    for rows, name, parameters in kinds.values():
        for parameter in parameters:
            page.figure(
                f"{name}-{parameter}",
                hr.plots.sweep,
                rows,
                parameter=parameter,
                score="purity",
                by="table",
            )
    peaks = pd.DataFrame(
        {kind: rows.groupby("table")["purity"].max() for kind, (rows, *_) in kinds.items()}
    )
    paper = pd.DataFrame(PAPER_PEAKS, list(kinds)).T
    page.beside(
        "Figures 6 to 8: best set pair purity by construction", peaks.loc[list(TABLES)], paper
    )
