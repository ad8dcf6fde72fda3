"""Sparse counts, beside scikit-learn's TF-IDF, truncated SVD and k-means.

python benchmarks/sparse_tables.py [topics] [cells]
"""

import numpy as np
from common import data_folder, isolated, run, show, timed
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

import hedgerow as hr
from hedgerow.io import load


def documents(rows, width=50_000, topics=20, draws=115):
    """About 100 values a row: three in ten from its topic's 1,000 words, the rest by Zipf's law."""
    random = np.random.default_rng(0)
    truth, row_of = random.integers(topics, size=rows), np.repeat(np.arange(rows), draws)
    odds = np.cumsum(1 / np.arange(1, width + 1))
    words = np.searchsorted(odds, odds[-1] * random.random(len(row_of)))
    own = random.random(len(row_of)) < 0.3
    vocabularies = random.integers(width, size=(topics, 1000))
    words[own] = vocabularies[truth[row_of[own]], random.integers(1000, size=own.sum())]
    cells = row_of.astype(np.int32), words.astype(np.int32)
    return sparse.csr_array((np.ones(len(row_of)), cells), (rows, width)), truth


def by_peer(X, count, axes):
    steps = TfidfTransformer(), TruncatedSVD(axes, random_state=0), KMeans(count, random_state=0)
    return make_pipeline(*steps).fit_predict(X)


def one_run(axes, count):
    X, truth = documents(100_000)
    method = (
        (lambda X: by_peer(X, count, axes)) if axes else (lambda X: hr.cluster(X, count).labels)
    )
    method(X[:13_000])
    seconds, labels = timed(method, X, repeats=2)
    return seconds, hr.cluster_scores(truth, labels).adjusted_rand


def topics():
    runs = {"hedgerow": (0, 20), "hedgerow, no count": (0, None)}
    runs |= {f"scikit-learn, {axes} axes": (axes, 20) for axes in (20, 50, 100)}
    rows = (
        (name, *found, peak)
        for name, how in runs.items()
        for found, peak in [isolated(one_run, *how)]
    )
    show("100,000 x 50,000 counts, 20 topics", ["", "s", "ARI", "peak GB"], rows)


def cells():
    table = load(data_folder() / "files" / "pbmc.h5ad", labels="bulk_labels")
    count = table.labels.nunique()
    methods = {
        "hedgerow": lambda seed: hr.cluster(table, count, seed=seed).labels,
        "hedgerow, no count": lambda seed: hr.cluster(table, seed=seed).labels,
        "scikit-learn, 50 axes": lambda seed: by_peer(table.matrix.values, count, 50),
    }

    def row(name, method):
        scores = [hr.cluster_scores(table.labels, method(seed)).adjusted_rand for seed in range(5)]
        return name, scores[0], min(scores), max(scores)

    header = ["", "ARI", "least of 5 seeds", "greatest"]
    show("pbmc against its cell types", header, (row(*each) for each in methods.items()))


if __name__ == "__main__":
    run(topics, cells)
