"""The quality of default clustering, beside the usual tools. Rows are shuffled first."""

import random
import warnings
from functools import partial, update_wrapper

import numpy as np
import pandas as pd
import planted_tables
import tables
from common import run, show, with_error
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

import hedgerow as hr

SEEDS = range(1000, 1100)


def encoded(frame):
    """What the peers need: one-hot columns and no gaps. Standardised, and as ranks."""
    numbers = pd.get_dummies(frame).apply(pd.to_numeric).astype(float).dropna(axis=1, how="all")
    numbers = numbers.fillna(numbers.mean())
    standard = (numbers - numbers.mean()) / numbers.std().replace(0, 1)
    return standard.to_numpy(), numbers.rank().to_numpy()


def kmeans(rows, count):
    return cluster.KMeans(count, n_init=10, random_state=0).fit_predict(rows)


def leiden(rows):
    import igraph

    links = kneighbors_graph(rows, 15).tocoo()
    graph = igraph.Graph(len(rows), np.c_[links.row, links.col].tolist()).simplify()
    random.seed(0)  # igraph draws from Python's generator.
    return graph.community_leiden("modularity", n_iterations=3).membership


def with_count(frame, count, standard, ranks):
    from lumbermark import Lumbermark

    covariance = "full" if standard.shape[1] <= 200 else "diag"
    mixture = GaussianMixture(count, covariance_type=covariance, random_state=0)
    return {
        "auto": hr.cluster(frame, count).labels,
        "spectral": hr.cluster(frame, count, "spectral").labels,
        "k-means": kmeans(standard, count),
        "k-means on ranks": kmeans(ranks, count),
        "Ward": cluster.AgglomerativeClustering(count).fit_predict(standard),
        "Gaussian mixture": mixture.fit_predict(standard),
        "Lumbermark": Lumbermark(count).fit_predict(standard),
    }


def without_count(frame, _, standard, __):
    from fast_plscan import PLSCAN

    def silhouette(labels):
        return silhouette_score(standard, labels, sample_size=1500, random_state=0)

    options = (cluster.KMeans(x, random_state=0).fit_predict(standard) for x in range(2, 16))
    return {
        "auto": hr.cluster(frame).labels,
        "k-means by silhouette": max(options, key=silhouette),
        "HDBSCAN": cluster.HDBSCAN(copy=True).fit_predict(standard),
        "PLSCAN": PLSCAN().fit_predict(standard),
        "Leiden": leiden(standard),
    }


def score(truths, found):
    """The best over the reference labellings, without the rows that each calls noise."""
    return max(adjusted_rand_score(x[x >= 0], np.asarray(found)[x >= 0]) for x in truths)


def summarise(title, scores):
    """Each table's scores by method, their means, and each one's paired difference from ours."""
    frame = pd.DataFrame(scores).T
    means = ["**mean**", *(with_error(x, "") for _, x in frame.items())]
    leads = ["**less auto**", *(with_error(x - frame["auto"]) for _, x in frame.items())]
    show(title, ["", *frame.columns], [*frame.itertuples(), means, leads])


def compare(collection):
    for title, methods in (("given", with_count), ("not given", without_count)):
        scores = {}
        for name, frame, truths in collection():
            standard, ranks = encoded(frame)
            if collection in (tables.shapes, tables.drawn):  # Their columns share a unit.
                standard = frame.to_numpy(float)
            found = methods(frame, int(truths[0].max()) + 1, standard, ranks)
            scores[name] = {method: score(truths, labels) for method, labels in found.items()}
        summarise(f"{collection.__name__}, count {title}: ARI", scores)


def refit():
    """How far a fit on 70% of the rows agrees with one on all of them, over three draws."""
    methods = {
        "auto": lambda frame, count: hr.cluster(frame, count).labels,
        "k-means on ranks": lambda frame, count: kmeans(encoded(frame)[1], count),
    }
    scores = {}
    for name, frame, truths in tables.assorted():
        count, scores[name] = int(truths[0].max()) + 1, {}
        parts = [frame.sample(frac=0.7, random_state=seed) for seed in range(3)]
        for method, fit in methods.items():
            whole = fit(frame, count)
            agreements = [adjusted_rand_score(whole[x.index], fit(x, count)) for x in parts]
            scores[name][method] = np.mean(agreements)
    summarise("assorted, refitted on 70% of the rows: ARI", scores)


def planted():
    """The share of problems that are solved without the count: ARI 0.9, or one cluster in noise."""

    def solved(frame, truth):
        found = hr.cluster(frame), cluster.HDBSCAN(copy=True).fit_predict(encoded(frame)[0])
        if truth is None:
            return not found[0].trust.structured, found[1].max() < 1
        return [adjusted_rand_score(truth, x) >= 0.9 for x in (found[0].labels, found[1])]

    rows = (
        (name, *np.mean([solved(*x) for x in planted_tables.problems(name, SEEDS)], axis=0))
        for name in planted_tables.FAMILIES
    )
    show(f"Share solved of {len(SEEDS)} planted tables", ["", "auto", "HDBSCAN"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    names = ("assorted", "shapes", "drawn", "labelled", "errors", "more", "paper", "generated")
    collections = (getattr(tables, name) for name in names)
    run(planted, refit, *(update_wrapper(partial(compare, x), x) for x in collections))
