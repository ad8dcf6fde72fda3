"""Jobs of everyday sizes, each as a ratio to a peer or to a plainer job.

python benchmarks/everyday.py [PART ...]
"""

import numpy as np
import pandas as pd
from commands import groups
from common import blobs, data_folder, run, show, timed
from scipy import sparse
from sklearn.cluster import HDBSCAN
from sklearn.ensemble import IsolationForest

import hedgerow as hr


def compare(title, wanted, plain, ours, repeats=5):
    """The least time of each, so the first run, which may compile, does not count."""
    one, other = (timed(job, repeats=repeats)[0] for job in (plain, ours))
    show(title, ["against, s", "job, s", "ratio", "wanted"], [(one, other, other / one, wanted)])


def trusted(source):
    return lambda: hr.cluster(source).trust


def orders(count):
    """Baskets from 3,000 products in 12 aisles, a few of which are in very many baskets."""
    random = np.random.default_rng(0)
    sizes = random.zipf(2, count).clip(1, 40) + 1
    aisles = random.integers(12, size=count).repeat(sizes)
    aisles = np.where(random.random(len(aisles)) < 0.8, aisles, random.permutation(aisles))
    products = (250 * random.random(len(aisles)) ** 3).astype(int) * 12 + aisles
    lines = pd.DataFrame({"order": np.arange(count).repeat(sizes), "product": products})
    return hr.from_pandas(lines, edge="order", node="product")


def duals():
    jobs = (trusted(orders(count).dual()) for count in (10_000, 100_000))
    compare("The dual of 100,000 orders, with trust, against 10,000", 12, *jobs)


def features():
    H = groups(20_000)
    random, kinds = np.random.default_rng(0), np.array(H.nodes) % 12
    columns = random.normal(size=(12, 20))[kinds] + 2 * random.normal(size=(len(kinds), 20))
    frame, known = pd.DataFrame(columns, H.nodes), {x: f"k{x % 12}" for x in H.nodes[::3]}
    jobs = (lambda: hr.predict(H, known), lambda: hr.predict(H, known, features=frame))
    compare("predict on 20,000 nodes with 20 feature columns, against none", 6, *jobs)


def categories():
    random, (table, labels) = np.random.default_rng(0), blobs(10_000, 10)
    plain = pd.DataFrame(table).add_prefix("x")
    codes = {x: pd.Categorical(random.zipf(1.3, 10_000) % 400) for x in ("town", "shop", "sku")}
    jobs = (lambda X=X: hr.tune(X, labels=labels) for X in (plain, plain.assign(**codes)))
    compare("tune on 10,000 rows with three columns of 400 categories, against none", 2, *jobs, 1)


def tables():
    for rows, wanted in ((5000, 1), (20_000, 0.2)):
        table = blobs(rows, 20)[0]
        jobs = (lambda X=table: HDBSCAN(copy=True).fit(X), lambda X=table: hr.cluster(X))
        compare(f"cluster of {rows:,} x 20, against HDBSCAN", wanted, *jobs)


def trust():
    table = blobs(5000, 20)[0]
    compare(
        "5,000 x 20 with trust, against without", 1.7, lambda: hr.cluster(table), trusted(table)
    )


def outliers():
    table = blobs(20_000, 20)[0]
    jobs = (lambda: IsolationForest().fit(table).score_samples(table), lambda: hr.outliers(table))
    compare("outliers of 20,000 x 20, against Isolation Forest", 0.5, *jobs)


def walmart():
    import igraph

    H = hr.read(data_folder() / "hypergraphs" / "walmart-trips")

    def leiden():
        incidence = H.incidence()
        pairs = sparse.triu(incidence.T @ (incidence / (H.sizes[:, None] - 1).clip(1)), 1).tocoo()
        graph = igraph.Graph(len(H.nodes), np.column_stack([pairs.row, pairs.col]))
        return graph.community_leiden("modularity", weights=pairs.data)

    compare("walmart-trips with trust, against igraph's graph and Leiden", 0.5, leiden, trusted(H))


if __name__ == "__main__":
    run(duals, features, categories, tables, trust, outliers, walmart)
