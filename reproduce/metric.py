"""The tables and figures of the metric paper."""

import numpy as np
import pandas as pd

import hedgerow as hr
from hedgerow.datasets import congruence_example_1, congruence_example_2, sign_labels

SIZES = [100, 300, 500, 700]
REPRESENTATIVES = [1, 2, 3, 4, 5, 6, 7, 8, 12, 15, 22, 27, 36, 57, 127, 162]
Z_1 = """29 43 71 85 113 155 169 211 239 253 281 295 323 365 379 421 449 463 491 505 533 575 589 631
659 673 701 715 743 785 799 841 869 883 911 925 953 995"""
# Mean error rates for k = 1 to 5.
TABLE_1 = {
    "knn_all": (0.3372, 0.3164, 0.2841, 0.3221, 0.3278),
    "knn_one": (0.4626, 0.2641, 0.4098, 0.2866, 0.3946),
}
TABLE_2 = {
    "knn_all": (0.3715, 0.3523, 0.3555, 0.3465, 0.3463),
    "knn_one": (0.3748, 0.3419, 0.3777, 0.3460, 0.3587),
}


def classes(page):
    """Section 3.3 and Figures 1 and 2."""
    P = hr.profiles(congruence_example_1(1000))
    first = hr.nested_barcodes(congruence_example_1(700), SIZES)
    drawn = 1 + np.random.default_rng(0).choice(1000, 700, replace=False)
    # Each Y_k gets quantiles of its own: under those of Y_3, the small sets hold no hyperedge.
    each = tuple(hr.barcode(congruence_example_2(np.sort(drawn)[:size])) for size in SIZES)
    second = hr.NestedBarcodes(tuple(SIZES), each, "subhypergraph", "contained")
    page.figure("figure-1-barcodes", hr.plots.nested_barcodes, first)
    page.figure("figure-2-barcodes", hr.plots.nested_barcodes, second)

    def listed(found, printed):
        return f"{len(found)} nodes, {'the same' if found == printed else 'not the same'}"

    def long_loops(bars):
        """Those before the steepest drop in length, among bars of over 1% of the longest."""
        lengths = np.sort([float(death - birth) for birth, death in bars.intervals(1)])[::-1]
        lengths = lengths[lengths > lengths.max(initial=0) / 100]
        return 1 + int(np.argmax(lengths[:-1] / lengths[1:])) if len(lengths) > 1 else len(lengths)

    rows = {
        "Hyperedges in N(1)": (f"{sum(P.counts(1).values()):,}", "about 2.3685e11"),
        "Z_1": (listed(P.z_set(1), [*map(int, Z_1.split())]), "38 nodes"),
        "Representatives": (listed(P.representatives, REPRESENTATIVES), "16 nodes"),
        "Finite H0 bars, X_0 to X_3": (
            [count - 1 for count in first.class_counts],
            [13, 15, 15, 15],
        ),
        "Long H1 bars, X_1 to X_3": ([*map(long_loops, first.barcodes[1:])], [5, 5, 5]),
        "Classes, Y_0 to Y_3": (second.class_counts, "not given"),
    }
    page.table("Classes and barcodes", pd.DataFrame(rows, ["ours", "paper"]).T)


def prediction(page):
    """Tables 1 and 2, with 70% of the nodes for training and ten repeats, and Figure 3."""
    examples = {
        "Table 1: error rate on example 1": (congruence_example_1(2000), TABLE_1),
        "Table 2: error rate on example 2": (congruence_example_2(5000), TABLE_2),
    }
    for title, (H, paper) in examples.items():
        P, labels = hr.profiles(H), sign_labels(H)
        errors = {
            f"k = {k}": 1 - hr.evaluate(P, labels, list(paper), k=k).accuracy.mean()
            for k in range(1, 6)
        }
        page.beside(title, pd.DataFrame(errors), pd.DataFrame(paper, list(errors)).T)
    H = congruence_example_1(2000)
    labels = sign_labels(H)
    training = np.random.default_rng(0).choice(H.nodes, 1400, replace=False).tolist()
    predicted = hr.predict_labels(H, {node: labels[node] for node in training}, "knn_all", k=3)
    page.figure("figure-3-signs", hr.plots.signs, labels, predicted)
