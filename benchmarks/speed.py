"""Neighbour search and clustering of tables, beside scikit-learn, FAISS and PyNNDescent."""

import os
import subprocess
import sys
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import blobs, data_folder, isolated, run, show, timed
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import hedgerow as hr


def mixed(rows):
    """Blobs in 48 numeric and 16 categorical columns, with 5% of the cells missing."""
    table, labels = blobs(rows)
    frame = pd.DataFrame(table).mask(np.random.default_rng(1).random(table.shape) < 0.05)
    for column in range(48, 64):
        frame[column] = pd.cut(frame[column], [-np.inf, -0.7, 0, 0.7, np.inf], labels=list("abcd"))
    return frame, labels


def brute(table):
    return NearestNeighbors(n_neighbors=10, algorithm="brute").fit(table).kneighbors()


def _search(who):
    """The seconds of a search, and how many cores it kept busy."""
    table, _ = blobs(50_000)
    if who == "FAISS":
        # Never beside scikit-learn: the BLAS that FAISS brings holds its search to one core.
        import faiss

        table = table.astype(np.float32)
        find = partial(faiss.knn, table, table, 11)
    elif who == "scikit-learn":
        find = partial(brute, table)
    else:
        find = partial(hr.nearest_neighbors, table, search="exact")
    find()
    start = time.process_time()
    seconds = [timed(find)[0] for _ in range(3)]
    return min(seconds), (time.process_time() - start) / sum(seconds)


def search():
    found = {who: isolated(_search, who)[0] for who in ("hedgerow", "scikit-learn", "FAISS")}
    rows = ((who, t, t / found["hedgerow"][0], cores) for who, (t, cores) in found.items())
    show("Exact 10 neighbours, 50,000 x 64", ["", "seconds", "ratio to ours", "cores busy"], rows)


def _cluster(rows, method):
    table, labels = blobs(rows)
    if method in ("auto", "spectral"):
        hr.cluster(table[:13_000], 10, method)
        model = hr.HypergraphClustering(10, method)
    else:
        warnings.simplefilter("ignore")
        options = {"eigen_solver": "lobpcg", "assign_labels": method, "n_jobs": -1}
        model = SpectralClustering(10, affinity="nearest_neighbors", random_state=0, **options)
    seconds, found = timed(model.fit_predict, table)
    return seconds, adjusted_rand_score(labels, found)


def clustering():
    cases = [
        ("hedgerow, spectral", 100_000, "spectral"),
        ("hedgerow, auto", 100_000, "auto"),
        ("SpectralClustering, lobpcg and k-means", 100_000, "kmeans"),
        ("SpectralClustering, lobpcg and QR", 100_000, "cluster_qr"),
        ("hedgerow, auto", 1_000_000, "auto"),
        ("hedgerow, spectral", 1_000_000, "spectral"),
    ]
    results = ((name, rows, isolated(_cluster, rows, how)) for name, rows, how in cases)
    table = ((name, f"{rows:,}", *scores, peak) for name, rows, (scores, peak) in results)
    show("Ten blobs in 64 columns", ["", "rows", "seconds", "ARI", "peak GB"], table)


def shapes():
    def row(name, table):
        some = table[:300]
        hr.cluster(some, 10), hr.cluster(some, 10, "spectral"), hr.nearest_neighbors(some)
        plain = pd.get_dummies(table).fillna(0).to_numpy(float) if hasattr(table, "loc") else table
        peer = timed(lambda: NearestNeighbors(n_neighbors=10, n_jobs=-1).fit(plain).kneighbors())
        ours = timed(hr.nearest_neighbors, table, search="exact")[0]
        clusters = (timed(hr.cluster, table, 10, method)[0] for method in ("spectral", "auto"))
        return name, ours, peer[0], *clusters

    picks = np.random.default_rng(0).integers(20, size=100_000)
    tables = {
        "mixed, with gaps, 50,000 x 64": mixed(50_000)[0],
        "wide, 500 x 20,000": blobs(500, 20_000)[0],
        "narrow, 1,000,000 x 3": blobs(1_000_000, 3)[0],
        "narrow, 100,000 x 2": blobs(100_000, 2)[0],
        "100,000 copies of 20 rows": blobs(20, 8)[0][picks],
    }
    header = ["", "exact search", "scikit-learn's Euclidean search", "spectral", "auto"]
    show("Other shapes, seconds", header, (row(*case) for case in tables.items()))


def approximate():
    from pynndescent import NNDescent

    def recall(found, truth):
        return float((truth[:, :, None] == found[:, None]).any(axis=2).mean())

    def descend(table):
        return NNDescent(table, n_neighbors=11, random_state=0, n_jobs=-1).neighbor_graph[0]

    def row(name, table):
        exact, (truth, _) = timed(hr.nearest_neighbors, table, search="exact")
        ours, found = timed(hr.nearest_neighbors, table, search="approximate")
        peer, theirs = timed(descend, table)
        some = np.arange(0, len(table), 1 + len(table) // 5000)
        euclidean = NearestNeighbors(n_neighbors=11).fit(table).kneighbors(table[some])[1][:, 1:]
        own = recall(found[0], truth)
        return name, exact, ours, own, found.recall, peer, recall(theirs[some], euclidean)

    folder = data_folder() / "tables" / "labelled"
    tables = {
        name: hr.read_table(folder / f"{name}.csv").drop(columns="label").to_numpy(float)
        for name in ("pendigits", "optdigits")
    }
    tables["blobs, 200,000 x 64"] = blobs(200_000)[0]
    hr.nearest_neighbors(tables["optdigits"], search="approximate")
    print(f"\nPyNNDescent's first call took {timed(descend, tables['optdigits'])[0]:.0f} s.")
    header = [
        "",
        "exact s",
        "approximate s",
        "recall",
        "own estimate",
        "PyNNDescent s",
        "its recall",
    ]
    show("Approximate search", header, (row(*case) for case in tables.items()))


def dask():
    from distributed import Client, LocalCluster

    table, _ = blobs(100_000)

    def row(workers):
        options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
        with LocalCluster(n_workers=workers, **options) as cluster, Client(cluster):
            hr.nearest_neighbors(table[:10_000])
            return timed(hr.nearest_neighbors, table, search="exact", repeats=2)[0]

    def threads(jobs):
        with hr.parallel_config(jobs):
            return timed(hr.nearest_neighbors, table, search="exact", repeats=2)[0]

    # Threads show how much of a second core the machine really gives.
    pairs = {"Dask workers": (row(1), row(2)), "threads": (threads(1), threads(2))}
    rows = ((name, one, two, one / two) for name, (one, two) in pairs.items())
    show("Exact search, 100,000 x 64", ["", "one, s", "two, s", "ratio"], rows)


def start():
    command = os.path.join(os.path.dirname(sys.executable), "hedgerow")
    lines = {
        "hedgerow --help": [command, "--help"],
        "import numpy": [sys.executable, "-c", "import numpy"],
    }
    rows = (
        (name, timed(subprocess.run, line, capture_output=True, check=True, repeats=10)[0])
        for name, line in lines.items()
    )
    show("Start-up", ["", "seconds"], rows)


if __name__ == "__main__":
    run(search, clustering, shapes, approximate, dask, start)
