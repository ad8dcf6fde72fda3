"""Inputs that once were slow, each as a ratio to a plain one.

python benchmarks/corners.py [PART ...]
"""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
import pandas as pd
from common import blobs, run, show, timed
from sklearn.neighbors import NearestNeighbors

import hedgerow as hr

HEDGEROW = os.path.join(os.path.dirname(sys.executable), "hedgerow")


def compare(title, wanted, plain, hard, repeats=2):
    """The least time of each, so the first run, which may compile, does not count."""
    one, other = (timed(job, repeats=repeats)[0] for job in (plain, hard))
    show(title, ["plain s", "hard s", "ratio", "wanted"], [(one, other, other / one, wanted)])


def trusted(source, count=None):
    return lambda: hr.cluster(source, count).trust


def counts():
    table = blobs(20_000, 20)[0]
    compare("10 and 200 clusters, with trust", 4, trusted(table, 10), trusted(table, 200))


def labels():
    def job(count):
        random, kinds = np.random.default_rng(0), count // 10
        edges = kinds * random.integers(10, size=(2 * count, 3)) + random.integers(
            kinds, size=(2 * count, 1)
        )
        edges = np.where(
            random.random(edges.shape) < 0.1, random.integers(count, size=edges.shape), edges
        )
        H = hr.Hypergraph(edges, range(count))
        return lambda: hr.predict(H, {node: node % kinds for node in range(count // 2)})

    compare("predict on 2,000 and 20,000 nodes, a label for every ten", 20, job(2000), job(20_000))


def building():
    small, large = (blobs(rows, 20)[0] for rows in (25_000, 250_000))
    jobs = (lambda: hr.build_hypergraph(small), lambda: hr.build_hypergraph(large))
    compare("build on 25,000 and 250,000 rows", 30, *jobs)


def groups(count, size, hub):
    edges = [
        [size * at + x for x in range(size) if x != out]
        for at in range(count)
        for out in range(size)
    ]
    return hr.Hypergraph(edges + [[-1, size * at] for at in range(count * hub)])


def hub():
    jobs = (trusted(groups(count, 5, hub=True)) for count in (400, 4000))
    compare("400 and 4,000 groups that touch one hub, with trust", 15, *jobs)


def components():
    H = groups(5000, 4, hub=False)
    compare("5,000 components, without and with trust", 6, lambda: hr.cluster(H), trusted(H))


def categories():
    random = np.random.default_rng(0)
    codes = {"city": random.zipf(1.5, 10_000) % 300, "sku": random.integers(2000, size=10_000)}
    frame = pd.DataFrame({name: [f"{name}{x}" for x in own] for name, own in codes.items()})
    compare(
        "A numeric table and one of two categories",
        1,
        trusted(blobs(10_000, 10)[0]),
        trusted(frame),
    )


def survey():
    answers = np.random.default_rng(0).integers(5, size=(100_000, 5))
    jobs = (partial(hr.analyze, table) for table in (blobs(100_000, 5)[0], answers))
    compare("Analysing 100,000 x 5 numbers, and answers from 1 to 5", 1, *jobs, repeats=1)


def wide():
    table = blobs(1000, 20_000)[0]
    peer = NearestNeighbors(n_neighbors=10, algorithm="brute")
    jobs = (lambda: peer.fit(table).kneighbors(), lambda: hr.nearest_neighbors(table))
    compare("scikit-learn's search and ours in 1,000 x 20,000", 2, *jobs, repeats=3)


def first_run():
    imports = [sys.executable, "-c", "import matplotlib.pyplot, numba, pandas, sklearn.cluster"]
    plain = timed(subprocess.run, imports, check=True, repeats=3)[0]
    with tempfile.TemporaryDirectory() as folder:
        report = [HEDGEROW, "report", "example:breast-cancer", "-q", "-o", f"{folder}/report.html"]
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": folder}, "check": True}
        first, later = (timed(subprocess.run, report, repeats=x, **options)[0] for x in (1, 3))
    rows = [("first", plain, first, first / plain, 6), ("later", plain, later, later / plain, 1.5)]
    show(
        "The example's report, beside the imports",
        ["run", "imports s", "report s", "ratio", "wanted"],
        rows,
    )


if __name__ == "__main__":
    run(counts, labels, building, hub, components, categories, survey, wide, first_run)
