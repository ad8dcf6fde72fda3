"""The quality of default clustering, beside the usual tools. Rows are shuffled first."""

import random
import warnings
from functools import partial, update_wrapper

import numpy as np
import pandas as pd
import tables
from common import run, show
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import kneighbors_graph

import hedgerow as hr


def encoded(frame):
    """What the peers need: one-hot columns and no gaps. Standardised, and as ranks."""
    numbers = pd.get_dummies(frame).astype(float).dropna(axis=1, how="all")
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


def compare(collection):
    for title, methods in (("given", with_count), ("not given", without_count)):
        scores = {}
        for name, frame, truths in collection():
            standard, ranks = encoded(frame)
            if collection in (tables.shapes, tables.drawn):  # Their columns share a unit.
                standard = frame.to_numpy(float)
            found = methods(frame, int(truths[0].max()) + 1, standard, ranks)
            scores[name] = {method: score(truths, labels) for method, labels in found.items()}
        frame = pd.DataFrame(scores).T
        frame.loc["**mean**"] = frame.mean()
        show(f"{collection.__name__}, count {title}: ARI", ["", *frame.columns], frame.itertuples())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    names = ("shapes", "drawn", "labelled", "errors", "more", "paper", "generated")
    run(*(update_wrapper(partial(compare, getattr(tables, x)), getattr(tables, x)) for x in names))
