"""Hyperedges with node features; duals; completion; company.

python benchmarks/features.py [labels] [clusters] [cooking] [completion] [company]
"""

import numpy as np
from common import data_folder, isolated, run, show, timed
from scipy.io import mmread

import hedgerow as hr

SETS = {"cora-coauthorship": "cora", "cora-cocitation": "cora", "query": "query"}


def attributed(name):
    H = hr.read(data_folder() / "hypergraphs" / name)
    X = mmread(data_folder() / "features" / f"{SETS[name]}.mtx.gz", spmatrix=False)
    return H, X, np.array(list(hr.node_labels(H, "label").values()))


def labels():
    def split(H, X, truth, seed):
        known = np.random.default_rng(seed).permutation(len(truth)) < len(truth) // 2
        given = np.where(known, truth, None)
        seconds, both = timed(hr.predict_labels, H, given, features=X)
        found = (both, hr.predict_labels(H, given), hr.predict_labels(X, given))
        return *(np.mean(x["label"] == truth[~known]) for x in found), seconds

    rows = (
        (x, *np.mean([split(*attributed(x), seed) for seed in range(10)], axis=0)) for x in SETS
    )
    header = ["Set", "Both", "Hyperedges alone", "Features alone", "Seconds"]
    show("Accuracy with half the labels, ten splits; no label counts as wrong", header, rows)


def clusters():
    def row(name):
        H, X, truth = attributed(name)
        count = len(set(truth))
        seconds, both = timed(hr.cluster, H, count, features=X)
        found = (both, hr.cluster(H, count), hr.cluster(X, count), hr.cluster(H, features=X))
        return name, *(hr.cluster_scores(truth, x.labels + 1).adjusted_rand for x in found), seconds

    header = ["Set", "Both", "Hyperedges alone", "Features alone", "Both, no count", "Seconds"]
    show("ARI with the count, every node counted", header, map(row, SETS))


def cooking():
    recipes = hr.read(data_folder() / "hypergraphs" / "cooking").dual()
    seconds, found = timed(hr.evaluate, recipes, "label", ["auto", "propagation"], 0.2, 3)
    rows = [(*found.accuracy.mean(), seconds / 3)]
    show("Cuisine, a fifth held out", ["auto", "propagation", "majority", "Seconds"], rows)


def _completed(name):
    H = hr.read(data_folder() / "hypergraphs" / name)
    runs = [timed(hr.complete, H, [H.edges[0]], seed=seed) for seed in range(5)]
    return np.mean(
        [(x.attrs["found"], x.attrs["popularity"], seconds) for seconds, x in runs], axis=0
    )


def completion():
    names = ("cooking", "walmart-trips", "senate-bills", "contact-high-school")
    rows = ((name, *found, peak) for name in names for found, peak in [isolated(_completed, name)])
    header = ["Set", "hedgerow", "Popularity", "Seconds", "Peak GB"]
    show("A hidden member among ten offers, five draws of 1,000 hyperedges", header, rows)


def company():
    def row(name, attribute):
        H = hr.read(data_folder() / "hypergraphs" / name)
        kind = hr.node_labels(H, attribute)
        return name, *(
            np.mean(
                [
                    kind[x] == kind[node]
                    for node in H.nodes
                    for x in hr.similar(H, node, 5, by=by)["node"]
                ]
            )
            for by in ("company", "role")
        )

    rows = [row("hospital-lyon.json", "type"), row("contact-high-school", "label")]
    show("The five most similar nodes that share a node's label", ["Set", "Company", "Role"], rows)


if __name__ == "__main__":
    run(labels, clusters, cooking, completion, company)
